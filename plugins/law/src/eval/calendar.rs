//! Counting days, months and working days.

use std::rc::Rc;

use jiff::SignedDuration;
use jiff::civil::Date;

use super::{Evaluation, Flow, Frame, Halt};
use crate::model::{Day, MonthEnd, Place};

const MISSING_CALENDAR: &str = "MISSING_CALENDAR";

/// The days of one year on which a holiday falls somewhere, each with its index in the calendar.
pub type Holidays = Rc<[(Date, usize)]>;

/// The index of its calendar, and its own there.
pub type HolidayId = (usize, usize);

/// A day that was looked up, and is no ordinary working day.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpecialDay {
    Weekend,
    Holiday(HolidayId),
    /// It was counted as a working day, though some region keeps a holiday.
    Elsewhere(HolidayId),
    /// It was counted as a working day, though some municipalities of the place keep a holiday.
    Local(HolidayId),
}

impl Evaluation<'_> {
    /// Gives the special days that `work` looks up.
    pub fn special_days<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<(Date, SpecialDay)>) {
        self.special_days.replace(Some(Vec::new()));
        let outcome = work();
        (outcome, self.special_days.take().unwrap_or_default())
    }

    /// The date `count` units later, or earlier if negative. The day itself is not counted.
    pub(super) fn shift(&self, from: Date, count: i64, unit: &str, frame: &Frame) -> Flow<Date> {
        let out_of_range = || frame.error("a date is outside the years 1 to 9999");
        match unit {
            "calendar_day" => add_days(from, count).ok_or_else(out_of_range),
            "calendar_week" => add_days(from, count * 7).ok_or_else(out_of_range),
            "business_day" => (0..count.abs()).try_fold(from, |mut day, _| {
                loop {
                    day = add_days(day, count.signum()).ok_or_else(out_of_range)?;
                    if self.is_business_day(day, frame)? {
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

    pub(super) fn is_business_day(&self, day: Date, frame: &Frame) -> Flow<bool> {
        self.budget.spend(1)?;
        let unknown =
            || Halt { status: MISSING_CALENDAR, message: format!("the package has no calendar that covers {day}") };
        let covers = |index: &usize| self.law.calendars[*index].about.is_in_force(day);
        let index = frame.about.calendar.filter(covers).ok_or_else(unknown)?;
        let calendar = &self.law.calendars[index];
        if calendar.workdays.contains(&day) {
            return Ok(true);
        }
        if calendar.weekend.contains(&day.weekday()) {
            self.note(day, SpecialDay::Weekend);
            return Ok(false);
        }

        let holidays = self.holidays(index, day.year())?;
        let that_day =
            holidays.iter().filter(|(date, _)| *date == day).map(|&(_, it)| ((index, it), &calendar.holidays[it]));
        let place = self.setting.place;
        let is_here = |regions: &[usize]| matches!(place, Place::Region(here) if regions.contains(&here));
        if let Some((id, _)) = that_day.clone().find(|(_, it)| it.is_nationwide() || is_here(&it.regions)) {
            self.note(day, SpecialDay::Holiday(id));
            return Ok(false);
        }

        for (id, holiday) in that_day {
            if !holiday.regions.is_empty() && !matches!(place, Place::Region(_)) {
                self.setting.met_regional_holiday.set(true);
                self.note(day, SpecialDay::Elsewhere(id));
            }
            if is_here(&holiday.in_parts_of) || (place == Place::Unknown && !holiday.in_parts_of.is_empty()) {
                self.note(day, SpecialDay::Local(id));
            }
        }
        Ok(true)
    }

    fn note(&self, day: Date, special: SpecialDay) {
        self.met_special_day.set(true);
        if let Some(days) = &mut *self.special_days.borrow_mut() {
            days.push((day, special));
        }
    }

    fn holidays(&self, calendar: usize, year: i16) -> Flow<Holidays> {
        let key = (calendar, year);
        if let Some(known) = self.holidays.borrow().get(&key) {
            return Ok(known.clone());
        }

        // An empty entry stands in meanwhile, so that a holiday may itself be counted in working days.
        self.holidays.borrow_mut().insert(key, Rc::default());
        let noted = self.special_days.take();
        let days = self.list_holidays(calendar, year);
        self.special_days.replace(noted);
        match &days {
            Ok(days) => self.holidays.borrow_mut().insert(key, days.clone()),
            Err(_) => self.holidays.borrow_mut().remove(&key),
        };
        days
    }

    fn list_holidays(&self, calendar: usize, year: i16) -> Flow<Holidays> {
        let calendar = &self.law.calendars[calendar];
        let frame = Frame::given(&calendar.about, [Some(i64::from(year).into())]);
        let easter = easter(year.into());
        let mut days = Vec::with_capacity(calendar.holidays.len());
        for (index, holiday) in calendar.holidays.iter().enumerate() {
            let day = match holiday.day {
                Day::Fixed { month, day } => Date::new(year, month, day).ok(),
                Day::AfterEaster(days) => easter.and_then(|easter| add_days(easter, days)),
                Day::Calculated(ref term) => self.date(term, &frame)?,
            };
            if let Some(day) = day.filter(|&day| holiday.span.contains(day)) {
                days.push((day, index));
            }
        }
        Ok(days.into())
    }
}

pub fn date(year: i64, month: i64, day: i64) -> Option<Date> {
    Date::new(year.try_into().ok().filter(|&year| year > 0)?, month.try_into().ok()?, day.try_into().ok()?).ok()
}

/// Easter Sunday of the Western churches, by the anonymous Gregorian algorithm.
pub fn easter(year: i64) -> Option<Date> {
    let cycle = year % 19;
    let century = year / 100;
    let rest = year % 100;
    let moon = (19 * cycle + century - century / 4 - (century - (century + 8) / 25 + 1) / 3 + 15) % 30;
    let sunday = (32 + 2 * (century % 4) + 2 * (rest / 4) - moon - rest % 4) % 7;
    let days = moon + sunday - 7 * ((cycle + 11 * moon + 22 * sunday) / 451) + 114;
    date(year, days / 31, days % 31 + 1)
}

fn add_days(from: Date, days: i64) -> Option<Date> {
    from.checked_add(SignedDuration::from_secs(days.checked_mul(86_400)?)).ok().filter(|date| date.year() > 0)
}
