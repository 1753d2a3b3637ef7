//! The types of parameters, and reading a bare JSON value as one of them.

use std::fmt;
use std::rc::Rc;

use answerd_plugin::{Refusal, Result};
use jiff::civil::Date;
use serde_json::Value as Json;

use crate::{Number, clean_name, read_date};

/// The unit of a [`Type::Percent`].
pub const PERCENT: &str = "%";

pub const PERIOD_UNITS: [&str; 5] =
    ["calendar_day", "calendar_week", "calendar_month", "calendar_year", "business_day"];

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Boolean,
    Integer,
    Natural,
    Decimal,
    Percent,
    Date,
    Instant,
    Text,
    /// A whole number of one of [`PERIOD_UNITS`].
    Period,
    /// In this currency, or in any.
    Money(Option<Rc<str>>),
    Quantity(Option<Rc<str>>),
    Entity(Rc<str>),
    Choice(Rc<Choice>),
}

#[derive(Debug, PartialEq)]
pub struct Choice {
    pub name: Rc<str>,
    pub options: Vec<Rc<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Boolean(bool),
    Number(Number),
    /// Money, a quantity, a percentage or a period.
    Amount(Number, Rc<str>),
    Date(Date),
    /// Also an entity, an option of a choice, and an instant.
    Text(Rc<str>),
}

impl Type {
    /// Gives the value that its clean spelling would, or refuses. It never guesses.
    pub fn read(&self, json: &Json) -> Result<Value> {
        let text = json.as_str().map(clean_name);
        if let Some(text) = &text {
            self.check_grouping(text)?;
        }

        let integer = || json.as_i64().map(Number::from);
        let number = || integer().or_else(|| Number::parse(text.as_ref()?));
        let amount = |fits: &dyn Fn(Number, &str) -> bool| {
            let (size, unit) = text.as_ref()?.split_once(char::is_whitespace)?;
            let size = Number::parse(size)?;
            let unit = unit.trim_start();
            fits(size, unit).then(|| Value::Amount(size, unit.into()))
        };
        // "1.000" is a thousand to half of Europe, so a whole number has no point at all.
        let whole = || number().filter(|_| !text.as_ref().is_some_and(|text| text.contains('.')))?.integer();

        let value = match self {
            Self::Boolean => {
                json.as_bool().or_else(|| text.as_ref()?.to_ascii_lowercase().parse().ok()).map(Value::Boolean)
            }
            Self::Integer => whole().map(Value::from),
            Self::Natural => whole().filter(|&count| count >= 0).map(Value::from),
            Self::Decimal => number().map(Value::Number),
            Self::Percent => {
                let size = text.as_deref().and_then(|text| Number::parse(text.strip_suffix(PERCENT)?.trim_end()));
                size.map(|size| Value::Amount(size, PERCENT.into()))
            }
            Self::Date => text.as_deref().and_then(|text| read_date(text, "").ok()).map(Value::Date),
            Self::Instant => text.clone().filter(|text| text.parse::<jiff::Timestamp>().is_ok()).map(Value::Text),
            Self::Period => {
                amount(&|size, unit| size.integer().is_some_and(|count| count >= 0) && PERIOD_UNITS.contains(&unit))
            }
            Self::Money(Some(wanted)) | Self::Quantity(Some(wanted)) => amount(&|_, unit| unit == &**wanted),
            Self::Money(None) => amount(&|_, unit| is_currency(unit)),
            Self::Quantity(None) => amount(&|_, unit| !unit.contains(char::is_whitespace)),
            Self::Text | Self::Entity(_) => {
                text.clone().filter(|text| !text.is_empty() && !text.starts_with('?')).map(Value::Text)
            }
            Self::Choice(choice) => text.clone().filter(|text| choice.options.contains(text)).map(Value::Text),
        };

        value.ok_or_else(|| {
            let shown: String = json.to_string().chars().take(80).collect();
            let refusal = Refusal::fact(format!("{shown} is not {}", self.expected()));
            match (self, text) {
                (Self::Choice(choice), Some(text)) => {
                    refusal.suggest(&text, choice.options.iter().map(|option| &**option))
                }
                _ => refusal,
            }
        })
    }

    /// Refuses a number whose point may be meant to group thousands. Three decimals are usual in a measurement and not
    /// in money, so there only a needless last zero is suspect.
    fn check_grouping(&self, text: &str) -> Result<()> {
        let digits = text.split(' ').next().unwrap_or_default();
        let is_suspect = match self {
            Self::Money(_) => looks_grouped(digits),
            Self::Decimal | Self::Quantity(_) => looks_grouped(digits) && digits.ends_with('0'),
            _ => false,
        };
        if !is_suspect {
            return Ok(());
        }

        let fraction = if digits.ends_with('0') {
            digits.trim_end_matches('0').trim_end_matches('.')
        } else {
            &format!("{digits}0")
        };
        let thousands = digits.replace('.', "");
        Err(Refusal::fact(format!(
            "{text:?} is ambiguous: write {thousands} if the point groups thousands, or else {fraction}"
        )))
    }

    /// What a value must look like, with an example.
    pub fn expected(&self) -> String {
        let example = self.example();
        match self {
            Self::Boolean => "true or false".to_owned(),
            Self::Integer => format!("a whole number, such as {example}"),
            Self::Natural => format!("a whole number from 0, such as {example}"),
            Self::Decimal => format!("a decimal in a string, with a point and no grouping, such as {example}"),
            Self::Percent => format!("a percentage, such as {example}"),
            Self::Date => format!("a real date written as {example}"),
            Self::Instant => format!("an instant, such as {example}"),
            Self::Period => {
                format!("a period that is not negative, such as {example}, in one of {}", PERIOD_UNITS.join(", "))
            }
            Self::Money(Some(unit)) | Self::Quantity(Some(unit)) => format!("an amount in {unit}, such as {example}"),
            Self::Money(_) => format!("an amount with its currency, such as {example}"),
            Self::Quantity(_) => format!("a number with its unit, such as {example}"),
            Self::Text => "a text that is not empty and does not start with ?".to_owned(),
            Self::Entity(name) => {
                format!("a name for the {name}: a string that is not empty and does not start with ?")
            }
            Self::Choice(choice) => format!("one of {}", choice.options.join(", ")),
        }
    }

    /// A value that [`read`](Self::read) accepts.
    pub fn example(&self) -> Json {
        match self {
            Self::Boolean => true.into(),
            Self::Integer | Self::Natural => 1.into(),
            Self::Decimal => "1.5".into(),
            Self::Percent => "12.5%".into(),
            Self::Date => "2026-09-01".into(),
            Self::Instant => "2026-09-01T12:00:00Z".into(),
            Self::Period => "14 calendar_day".into(),
            Self::Money(currency) => format!("12.50 {}", currency.as_deref().unwrap_or("EUR")).into(),
            Self::Quantity(unit) => format!("14 {}", unit.as_deref().unwrap_or("calendar_day")).into(),
            Self::Text => "text".into(),
            Self::Entity(name) => format!("{}-1", name.to_lowercase()).into(),
            Self::Choice(choice) => choice.options.first().map(|option| &**option).into(),
        }
    }

    /// The JSON that [`read`](Self::read) turns back into `value`.
    pub fn write(&self, value: &Value) -> Json {
        match (self, value) {
            (_, Value::Boolean(holds)) => (*holds).into(),
            (Self::Integer | Self::Natural, Value::Number(number)) if number.integer().is_some() => {
                number.integer().into()
            }
            _ => value.to_string().into(),
        }
    }
}

/// Whether the point could be one that groups thousands, as in `1.500`.
fn looks_grouped(digits: &str) -> bool {
    let Some((whole, fraction)) = digits.trim_start_matches('-').split_once('.') else { return false };
    let are_digits = whole.bytes().chain(fraction.bytes()).all(|digit| digit.is_ascii_digit());
    are_digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3
}

pub(crate) fn is_currency(unit: &str) -> bool {
    unit.len() == 3 && unit.bytes().all(|letter| letter.is_ascii_uppercase())
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Money(Some(unit)) => write!(formatter, "Money({unit})"),
            Self::Quantity(Some(unit)) => write!(formatter, "Quantity({unit})"),
            Self::Money(None) => formatter.write_str("Money"),
            Self::Quantity(None) => formatter.write_str("Quantity"),
            Self::Entity(name) => formatter.write_str(name),
            Self::Choice(choice) => formatter.write_str(&choice.name),
            plain => write!(formatter, "{plain:?}"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Boolean(holds) => holds.fmt(formatter),
            Self::Number(number) => formatter.write_str(&number.text(0)),
            Self::Amount(size, unit) if is_currency(unit) => {
                // So that it can be read back.
                let digits = size.text(2);
                write!(formatter, "{digits}{} {unit}", if looks_grouped(&digits) { "0" } else { "" })
            }
            Self::Amount(size, unit) if &**unit == PERCENT => write!(formatter, "{}{PERCENT}", size.text(0)),
            Self::Amount(size, unit) => write!(formatter, "{} {unit}", size.text(0)),
            Self::Date(date) => date.fmt(formatter),
            Self::Text(text) => formatter.write_str(text),
        }
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Self {
        Self::Number(integer.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn money_with_three_decimals_is_written_so_that_it_reads_back() {
        let usd = Type::Money(Some("USD".into()));
        for text in ["10.8750 USD", "0.875 USD", "1000.875 USD", "-1.0050 USD"] {
            assert_eq!(usd.write(&usd.read(&json!(text)).unwrap()), text);
        }
    }

    #[test]
    fn a_pasted_name_is_the_clean_one() {
        let person = Type::Entity("Person".into());
        for pasted in ["Sam\u{a0}Lee", "Sam Lee\u{200e}", "\u{feff}Sam  Lee", "Sam Le\u{ad}e"] {
            assert_eq!(person.read(&json!(pasted)), person.read(&json!("Sam Lee")), "{pasted:?}");
        }
    }

    #[test]
    fn a_loose_spelling_gives_the_clean_value_or_a_refusal() {
        assert_eq!(Type::Boolean.read(&json!("True")), Ok(Value::Boolean(true)));
        assert_eq!(Type::Natural.read(&json!(" 14 ")), Ok(14.into()));
        assert_eq!(Type::Text.read(&json!("e\u{301}")), Type::Text.read(&json!("é")));
        let usd = Type::Money(Some("USD".into()));
        assert_eq!(usd.read(&json!("5.50\u{a0}USD")), usd.read(&json!("5.5 USD")));
        let refused = [
            (Type::Boolean, json!("yes")),
            (Type::Boolean, json!(1)),
            (Type::Natural, json!(-1)),
            (Type::Integer, json!(1.5)),
            (Type::Integer, json!("1.000")),
            (Type::Decimal, json!(1.05)),
            (Type::Decimal, json!("1,05")),
            (Type::Date, json!("2026-02-30")),
            (Type::Date, json!("06.03.2026")),
            (Type::Date, json!("2026-03-06T23:00:00-08:00")),
            (Type::Period, json!("14 days")),
            (Type::Entity("Employee".into()), json!("?x")),
            (Type::Decimal, json!("1.500")),
            (Type::Percent, json!("12.5")),
            (usd.clone(), json!("1.500 USD")),
            (usd.clone(), json!("10.875 USD")),
            (usd.clone(), json!("5.50")),
            (usd, json!("5.50 EUR")),
        ];
        for (kind, value) in refused {
            assert!(kind.read(&value).is_err(), "{kind} took {value}");
            assert!(kind.read(&kind.example()).is_ok(), "{kind}");
        }
    }
}
