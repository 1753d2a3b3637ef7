//! Numbers, with either decimal mark and any usual grouping.

use answerd_api::tools::DecimalMark;

use super::Fault;

/// Gives the exact number with a point, and with no grouping and no zero that says nothing.
pub fn read(text: &str, habit: Option<DecimalMark>) -> Result<String, Fault> {
    let (is_negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    if digits.contains(':') {
        return Err(Fault::ClockTime);
    }
    // A spreadsheet shows a long number so, and saves only the digits that it shows.
    if ["E+", "E-", "e+", "e-"].iter().any(|exponent| digits.contains(exponent)) {
        return Err(Fault::Exponent);
    }
    let mark = match has_two_readings(digits) {
        true => habit.ok_or(Fault::UnclearNumber)?,
        false => mark_shown(digits).unwrap_or(DecimalMark::Point),
    };
    let (whole, fraction) = split(digits, mark).ok_or(Fault::NotNumber)?;

    let whole = match whole.trim_start_matches('0') {
        "" => "0",
        trimmed => trimmed,
    };
    let size = match fraction.trim_end_matches('0') {
        "" => whole.to_owned(),
        fraction => format!("{whole}.{fraction}"),
    };
    Ok(if is_negative && size != "0" { format!("-{size}") } else { size })
}

/// The decimal mark, if the text is a number with only one of the two.
pub fn mark_shown(text: &str) -> Option<DecimalMark> {
    let digits = text.trim_start_matches('-');
    match (split(digits, DecimalMark::Point), split(digits, DecimalMark::Comma)) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// Whether the number depends on which mark is the decimal one, as with 1,500 and 1.500.
pub fn has_two_readings(digits: &str) -> bool {
    let with_point = split(digits, DecimalMark::Point);
    let with_comma = split(digits, DecimalMark::Comma);
    with_point.is_some() && with_comma.is_some() && with_point != with_comma
}

/// The digits before and after this mark. `None` if it is no number with that mark.
fn split(digits: &str, mark: DecimalMark) -> Option<(String, &str)> {
    let (decimal, grouping) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let is_digits = |text: &str| text.bytes().all(|digit| digit.is_ascii_digit());

    let groups: Vec<_> = whole.split(|it: char| it == grouping || it.is_whitespace() || "'’".contains(it)).collect();
    let is_grouped = match groups[..] {
        [_] => true,
        [first, ref rest @ ..] => {
            (1..=3).contains(&first.len()) && !first.starts_with('0') && rest.iter().all(|group| group.len() == 3)
        }
        [] => false,
    };
    let whole = groups.concat();
    let is_number = is_grouped && is_digits(&whole) && is_digits(fraction) && whole.len() + fraction.len() > 0;
    is_number.then_some((whole, fraction))
}
