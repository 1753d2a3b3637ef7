//! Counting days, months and working days.

use std::rc::Rc;

use jiff::SignedDuration;
use jiff::civil::Date;

use super::{Evaluation, Flow, Frame, Halt};
use crate::model::{Calendar, MonthEnd};

const MISSING_CALENDAR: &str = "MISSING_CALENDAR";

impl Evaluation<'_> {
    /// The date `count` units later, or earlier if negative. The day itself is not counted.
    pub(super) fn shift(&self, from: Date, count: i64, unit: &str, frame: &Frame) -> Flow<Date> {
        let out_of_range = || frame.error("a date is outside the years 1 to 9999");
        match unit {
            "calendar_day" => add_days(from, count).ok_or_else(out_of_range),
            "calendar_week" => add_days(from, count * 7).ok_or_else(out_of_range),
            "business_day" => (0..count.abs()).try_fold(from, |mut day, _| {
                loop {
                    day = add_days(day, count.signum()).ok_or_else(out_of_range)?;
                    if self.is_business_day(day)? {
                        return Ok(day);
                    }
                }
            }),
            _ => {
                let months = i64::from(from.year()) * 12
                    + i64::from(from.month() - 1)
                    + count * if unit == "calendar_year" { 12 } else { 1 };
                let first = date(months.div_euclid(12), months.rem_euclid(12) + 1, 1).ok_or_else(out_of_range)?;
                match (Date::new(first.year(), first.month(), from.day()), frame.about.month_end) {
                    (Ok(same_day), _) => Ok(same_day),
                    (_, Some(MonthEnd::LastDay)) => Ok(first.last_of_month()),
                    (_, Some(MonthEnd::NextMonth)) => add_days(first.last_of_month(), 1).ok_or_else(out_of_range),
                    (_, None) => Err(Halt {
                        status: "MISSING_POLICY",
                        ..frame.error(format!(
                            "the month reached from {from} has no such day, and no `month_end` policy is declared"
                        ))
                    }),
                }
            }
        }
    }

    pub(super) fn is_business_day(&self, day: Date) -> Flow<bool> {
        self.budget.spend(1)?;
        let unknown =
            || Halt { status: MISSING_CALENDAR, message: format!("the package has no calendar that covers {day}") };
        let calendar =
            self.law.calendar.as_ref().filter(|calendar| calendar.about.is_in_force(day)).ok_or_else(unknown)?;
        if calendar.workdays.contains(&day) {
            return Ok(true);
        }
        Ok(!calendar.weekend.contains(&day.weekday()) && !self.holidays(calendar, day.year())?.contains(&day))
    }

    fn holidays(&self, calendar: &Calendar, year: i16) -> Flow<Rc<[Date]>> {
        // An empty entry stands in meanwhile, so that a holiday may itself be counted in working days.
        if let Some(known) = self.holidays.borrow().get(&year) {
            return Ok(known.clone());
        }
        self.holidays.borrow_mut().insert(year, Rc::default());
        let frame = Frame::given(&calendar.about, [Some(i64::from(year).into())]);
        let days =
            calendar.holidays.iter().filter_map(|(_, day)| self.date(day, &frame).transpose()).collect::<Flow<Rc<_>>>();
        match &days {
            Ok(days) => self.holidays.borrow_mut().insert(year, days.clone()),
            Err(_) => self.holidays.borrow_mut().remove(&year),
        };
        days
    }
}

pub fn date(year: i64, month: i64, day: i64) -> Option<Date> {
    Date::new(year.try_into().ok().filter(|&year| year > 0)?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// Easter Sunday of the Western churches, by the anonymous Gregorian algorithm.
pub fn easter(year: i64) -> Option<Date> {
    let (cycle, century, rest) = (year % 19, year / 100, year % 100);
    let moon = (19 * cycle + century - century / 4 - (century - (century + 8) / 25 + 1) / 3 + 15) % 30;
    let sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - moon - rest % 4) % 7;
    let days = moon + sunday - 7 * ((cycle + 11 * moon + 22 * sunday) / 451) + 114;
    date(year, days / 31, days % 31 + 1)
}

fn add_days(from: Date, days: i64) -> Option<Date> {
    from.checked_add(SignedDuration::from_secs(days.checked_mul(86_400)?)).ok().filter(|date| date.year() > 0)
}
