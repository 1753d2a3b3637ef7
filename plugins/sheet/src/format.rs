//! Numbers in a cell's format.
//!
//! The engine's formatter rounds a half to even, cuts a time off where it should round it, and loses the sign of the
//! smallest amount. So it is only ever given a number that is rounded already.

use ironcalc::base::formatter::format::format_number;
use ironcalc::base::formatter::parser::{ParsePart, Parser};
use ironcalc::base::locale::{get_default_locale, get_locale};

/// The format that a spreadsheet replaces with its user's own short date.
const SHORT_DATE: &str = "mm-dd-yy";
const SECONDS_IN_A_DAY: f64 = 86_400.0;
/// Of a day. It lifts a whole second clear of the error that a fraction has.
pub const HAIR: f64 = 1e-8;

/// What one section of a format shows of a number.
#[derive(Clone, Copy)]
pub enum Precision {
    /// After the point, of the number itself.
    Digits(i32),
    Seconds,
    Whole,
}

/// With the separators of `language` where the engine has them.
pub fn shown(number: f64, format: &str, language: &str) -> String {
    let format = if format == SHORT_DATE { "yyyy-mm-dd" } else { format };
    let sections = sections_of(format);
    let rounded = match sections.get(usize::from(number < 0.0)).or(sections.first()) {
        Some(&Precision::Digits(digits)) => round(number, digits),
        Some(Precision::Seconds) => (number * SECONDS_IN_A_DAY).round() / SECONDS_IN_A_DAY + HAIR,
        _ => number,
    };

    let signs_itself = rounded < 0.0 && matches!(sections[..], [Precision::Digits(_)]);
    let locale = get_locale(language).unwrap_or(get_default_locale());
    let formatted = format_number(if signs_itself { -rounded } else { rounded }, format, locale);
    match formatted.text.trim() {
        // A format can hide a number, or be one that the engine does not know.
        text if text.is_empty() || formatted.error.is_some() => number.to_string(),
        text if signs_itself => format!("-{text}"),
        text => text.to_owned(),
    }
}

/// The first is for positive numbers, and any second for negative ones.
pub fn sections_of(format: &str) -> Vec<Precision> {
    let mut parser = Parser::new(format);
    parser.parse();
    let precision = |part: &ParsePart| match part {
        ParsePart::Number(it) if !it.is_scientific => Precision::Digits(it.precision + 2 * it.percent - 3 * it.comma),
        ParsePart::Date(_) => Precision::Seconds,
        _ => Precision::Whole,
    };
    parser.parts.iter().map(precision).collect()
}

/// As a spreadsheet does: its 15 decimal digits count, and a half goes away from zero.
fn round(number: f64, digits: i32) -> f64 {
    let shifted = |number: f64, places: i32| -> Option<f64> {
        let written = format!("{number:.14e}");
        let (mantissa, exponent) = written.split_once('e')?;
        format!("{mantissa}e{}", exponent.parse::<i32>().ok()? + places).parse().ok()
    };
    shifted(number, digits).and_then(|scaled| shifted(scaled.round(), -digits)).unwrap_or(number)
}
