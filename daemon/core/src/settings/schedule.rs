//! The sweep's schedule, as operators write one for cron.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use answerd_document::Instant;
use chrono::DateTime;
use serde::{Deserialize, Serialize};

const WEEKDAYS: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

/// Five fields in UTC with Sunday as 0 or 7, six with seconds in front, a word such as `@daily`, or `off`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Schedule {
    text: String,
    /// It is due when any of these is.
    alternatives: Vec<cron::Schedule>,
}

impl Schedule {
    pub fn is_off(&self) -> bool {
        self.alternatives.is_empty()
    }

    pub fn next_after(&self, now: Instant) -> Option<Instant> {
        let now = DateTime::from_timestamp_millis(now.millis() as i64)?;
        let next = self.alternatives.iter().filter_map(|schedule| schedule.after(&now).next()).min()?;
        Some(Instant::from_millis(next.timestamp_millis() as u64))
    }
}

impl Default for Schedule {
    fn default() -> Self {
        "* * * * *".to_owned().try_into().expect("every minute is a schedule")
    }
}

impl TryFrom<String> for Schedule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unfit = || format!("{text:?} is not a cron schedule such as \"*/5 * * * *\", or \"off\"");
        let mut fields: Vec<_> = text.split_whitespace().collect();
        if fields.len() == 5 {
            fields.insert(0, "0");
        }
        let expressions = match fields[..] {
            ["off"] => Vec::new(),
            ["@midnight"] => vec!["@daily".to_owned()],
            ["@annually"] => vec!["@yearly".to_owned()],
            [word] => vec![word.to_owned()],
            [second, minute, hour, day, month, weekday] => {
                let names = weekday_names(weekday).ok_or_else(unfit)?;
                let expression = |day: &str, weekday: &str| format!("{second} {minute} {hour} {day} {month} {weekday}");
                // Where both are given, cron runs on either; the library would want both.
                match day.starts_with('*') || weekday.starts_with('*') {
                    true => vec![expression(day, &names)],
                    false => vec![expression(day, "*"), expression("*", &names)],
                }
            }
            _ => return Err(unfit()),
        };
        let alternatives =
            expressions.iter().map(|expression| expression.parse().map_err(|_| unfit())).collect::<Result<_, _>>()?;
        let schedule = Self { text, alternatives };
        if !schedule.is_off() && schedule.next_after(Instant::default()).is_none() {
            return Err(format!("{:?} is never due, so nothing would be erased", schedule.text));
        }
        Ok(schedule)
    }
}

impl From<Schedule> for String {
    fn from(schedule: Schedule) -> Self {
        schedule.text
    }
}

/// The days in a field, by name, since the library counts Sunday as 1.
fn weekday_names(field: &str) -> Option<String> {
    let mut days = BTreeSet::new();
    for part in field.split(',') {
        let (range, step) = match part.split_once('/') {
            Some((range, step)) => (range, Some(step.parse::<NonZeroUsize>().ok()?)),
            None => (part, None),
        };
        let numbers = match range.split_once('-') {
            None if range == "*" => 0..=6,
            None if step.is_some() => weekday(range)?..=7,
            None => weekday(range)?..=weekday(range)?,
            // As in `fri-sun`.
            Some((first, last)) if weekday(last)? == 0 && weekday(first)? != 0 => weekday(first)?..=7,
            Some((first, last)) => weekday(first)?..=weekday(last)?,
        };
        days.extend(numbers.step_by(step.map_or(1, usize::from)).map(|day| WEEKDAYS[day % 7]));
    }
    Some(Vec::from_iter(days).join(","))
}

/// A day's number from 0 to 7, which are both Sunday.
fn weekday(text: &str) -> Option<usize> {
    match text.parse() {
        Ok(number) => (number <= 7).then_some(number),
        Err(_) => WEEKDAYS.iter().position(|name| name.eq_ignore_ascii_case(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first runs after Thursday 1 January 1970.
    fn runs(text: &str, count: usize) -> Vec<String> {
        let schedule = Schedule::try_from(text.to_owned()).unwrap();
        let runs = std::iter::successors(Some(Instant::default()), |&now| schedule.next_after(now));
        runs.skip(1).take(count).map(|run| run.to_string()[8..13].to_owned()).collect()
    }

    #[test]
    fn weekdays_are_numbered_as_in_cron() {
        assert_eq!(runs("0 9 * * 1-5", 4), ["01T09", "02T09", "05T09", "06T09"]);
        for sunday in ["0 3 * * 0", "0 3 * * 7", "0 3 * * SUN", "0 3 * * sun-sun"] {
            assert_eq!(runs(sunday, 2), ["04T03", "11T03"]);
        }
        assert_eq!(runs("0 3 * * 6-7", 3), ["03T03", "04T03", "10T03"]);
        assert_eq!(runs("0 3 6 * 0", 3), ["04T03", "06T03", "11T03"]);
        assert!(runs("off", 1).is_empty());
    }

    #[test]
    fn the_words_of_cron_are_known() {
        assert_eq!(runs("@midnight", 2), ["02T00", "03T00"]);
        assert_eq!(runs("@annually", 1), ["01T00"]);
    }

    #[test]
    fn a_mistake_is_refused() {
        for text in ["", "* * * *", "0 3 * * 8", "61 * * * *", "0 3 * * 5-1", "0 3 * * */0", "0 0 31 2 *"] {
            assert!(Schedule::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
