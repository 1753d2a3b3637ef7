//! Dates, in the forms that spreadsheets show in the languages of the pages.

use answerd_api::tools::DateOrder;
use chrono::NaiveDate;

use super::Fault;

/// A word names a month if it is at least three letters from the start of one of its names.
const MONTHS: [&str; 12] = [
    "january januar января январь",
    "february februar февраля февраль",
    "march märz mrz марта",
    "april апреля апрель",
    "may mai мая май",
    "june juni июня июнь",
    "july juli июля июль",
    "august августа",
    "september сентября сентябрь",
    "october oktober октября октябрь",
    "november ноября ноябрь",
    "december dezember декабря декабрь",
];

/// Words that may stand in a date and say nothing.
const FILLERS: [&str; 7] = ["of", "st", "nd", "rd", "th", "г", "года"];

/// How a spreadsheet shows a day in a cell that is formatted with a time.
const MIDNIGHTS: [&str; 7] = [" 00:00:00", " 0:00:00", " 00:00", " 0:00", " 12:00:00 am", "t00:00:00", "t00:00:00z"];

/// Reads a date, and gives it as `YYYY-MM-DD`.
pub fn read(text: &str, habit: Option<DateOrder>) -> Result<String, Fault> {
    let (numbers, names) = pieces_of(text);
    let numbers: Vec<_> = numbers.iter().map(String::as_str).collect();
    let (year, month, day) = match (&numbers[..], &names[..]) {
        (&[year, day], [name]) if year.len() == 4 => (year, month_named(name)?, day),
        (&[day, year], [name]) => (year, month_named(name)?, day),
        (&[year, month, day], []) if year.len() == 4 => (year, number(month)?, day),
        (&[_, _, year], []) if year.len() != 4 => return Err(Fault::ShortYear),
        (&[first, second, year], []) => {
            // With points, the day comes first everywhere.
            let is_settled = text.contains('.') || number(first)? == number(second)?;
            let order = if is_settled { Some(DateOrder::Dmy) } else { habit.or(order_shown(text)) };
            match order.ok_or(Fault::UnclearDate)? {
                DateOrder::Dmy => (year, number(second)?, first),
                DateOrder::Mdy => (year, number(first)?, second),
            }
        }
        _ => return Err(Fault::NotDate),
    };

    if year.len() != 4 {
        return Err(Fault::ShortYear);
    }
    let date = NaiveDate::from_ymd_opt(number(year)? as i32, month, number(day)?);
    Ok(date.ok_or(Fault::NoSuchDay)?.to_string())
}

/// The order of day and month, if the text is a date in only one of the two.
pub fn order_shown(text: &str) -> Option<DateOrder> {
    let (numbers, names) = pieces_of(text);
    let ([first, second, year], []) = (&numbers[..], &names[..]) else { return None };
    if year.len() != 4 || text.contains('.') {
        return None;
    }
    match (number(first).ok()? > 12, number(second).ok()? > 12) {
        (true, false) => Some(DateOrder::Dmy),
        (false, true) => Some(DateOrder::Mdy),
        _ => None,
    }
}

/// Its numbers, and its words in lower case.
fn pieces_of(text: &str) -> (Vec<String>, Vec<String>) {
    let text = text.to_lowercase();
    let day = MIDNIGHTS.iter().find_map(|midnight| text.strip_suffix(midnight)).unwrap_or(&text);
    let numbers = day.split(|letter: char| !letter.is_ascii_digit()).filter(|piece| !piece.is_empty());
    let words = day.split(|letter: char| !letter.is_alphabetic()).filter(|it| !it.is_empty() && !FILLERS.contains(it));
    (numbers.map(str::to_owned).collect(), words.map(str::to_owned).collect())
}

fn month_named(word: &str) -> Result<u32, Fault> {
    let is_its_name = |names: &&str| word.chars().count() >= 3 && names.split(' ').any(|name| name.starts_with(word));
    MONTHS.iter().position(is_its_name).map(|index| index as u32 + 1).ok_or(Fault::NotDate)
}

fn number(digits: &str) -> Result<u32, Fault> {
    digits.parse().map_err(|_| Fault::NotDate)
}
