//! The sweep's schedule, as operators write one for cron.

use std::collections::BTreeSet;

use answerd_document::Instant;
use chrono::DateTime;
use serde::{Deserialize, Serialize};

/// Five fields in UTC with Sunday as 0 or 7, six with seconds in front, a word such as `@daily`, or `off`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Schedule {
    text: String,
    /// It is due when any of these is.
    alternatives: Vec<cron::Schedule>,
}

impl Schedule {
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
        if !expressions.is_empty() && schedule.next_after(Instant::default()).is_none() {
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

/// The library counts Sunday as 1, so numbers are handed to it as names.
fn weekday_names(field: &str) -> Option<String> {
    const NAMES: [&str; 7] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
    let number = |day: &str| {
        day.parse()
            .ok()
            .filter(|&day| day <= 7)
            .or_else(|| NAMES.iter().position(|name| name.eq_ignore_ascii_case(day)))
    };
    let mut days = BTreeSet::new();
    for part in field.split(',') {
        let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => {
                (number(first)?, number(last).map(|last| if last == 0 && first != "0" { 7 } else { last })?)
            }
            None if range == "*" => (0, 6),
            None => (number(range)?, if step.is_some() { 7 } else { number(range)? }),
        };
        let step = step.map_or(Some(1), |step| step.parse().ok().filter(|&step| step > 0))?;
        days.extend((first..=last).step_by(step).map(|day| NAMES[day % 7]));
    }
    Some(Vec::from_iter(days).join(","))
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
        for sunday in ["0 3 * * 0", "0 3 * * 7", "0 3 * * SUN"] {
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
