//! Exact numbers. Nothing is rounded unless a rule says how.

use std::hash::{Hash, Hasher};

use num_rational::Ratio;
use num_traits::{CheckedAdd, CheckedDiv, CheckedMul, CheckedSub, Signed};

/// A fraction in lowest terms. Each operation gives `None` rather than an inexact result.
#[derive(Clone, Copy, Debug, Eq, PartialOrd, Ord)]
pub struct Number(Ratio<i128>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rounding {
    /// To the nearest; a half goes away from zero.
    HalfUp,
    /// To the nearest; a half goes to the even digit.
    HalfEven,
    /// Towards zero.
    Down,
    /// Away from zero.
    Up,
    Floor,
    Ceiling,
}

/// The most digits that a written number may have.
const DIGITS: usize = 30;

impl Number {
    /// Reads `-12.50`: digits, with an optional sign and decimal point.
    pub fn parse(text: &str) -> Option<Self> {
        let (negative, digits) = text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let all = || whole.bytes().chain(fraction.bytes());
        if whole.is_empty()
            || digits.ends_with('.')
            || all().count() > DIGITS
            || !all().all(|digit| digit.is_ascii_digit())
        {
            return None;
        }
        let size = all().fold(0i128, |size, digit| size * 10 + i128::from(digit - b'0'));
        Some(Self(Ratio::new(if negative { -size } else { size }, 10i128.pow(fraction.len() as u32))))
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_add(&other.0)?)
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_sub(&other.0)?)
    }

    pub fn times(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_mul(&other.0)?)
    }

    pub fn over(self, other: Self) -> Option<Self> {
        Self::bounded(self.0.checked_div(&other.0)?)
    }

    pub fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub fn round(self, places: u32, mode: Rounding) -> Option<Self> {
        let scale = 10i128.checked_pow(places)?;
        let scaled = self.times(Self(scale.into()))?.0;
        let numerator = *scaled.numer();
        let denominator = *scaled.denom();
        let whole = numerator / denominator;
        let twice_rest = (numerator % denominator).abs() * 2;

        let away = twice_rest != 0
            && match mode {
                Rounding::HalfUp => twice_rest >= denominator,
                Rounding::HalfEven => twice_rest > denominator || (twice_rest == denominator && whole % 2 != 0),
                Rounding::Down => false,
                Rounding::Up => true,
                Rounding::Floor => numerator < 0,
                Rounding::Ceiling => numerator > 0,
            };
        Some(Self(Ratio::new(whole + if away { numerator.signum() } else { 0 }, scale)))
    }

    /// `None` for a fraction, and beyond what JSON holds exactly.
    pub fn integer(self) -> Option<i64> {
        (self.0.is_integer() && self.0.numer().abs() < 1 << 53).then(|| *self.0.numer() as i64)
    }

    /// Its decimal digits, with at least `places` after the point. `None` when they never end.
    pub fn decimal(self, places: usize) -> Option<String> {
        let size = self.0.numer().abs();
        let denominator = *self.0.denom();
        let mut rest = size % denominator;
        let mut fraction = String::new();
        while rest != 0 || fraction.len() < places {
            if fraction.len() == DIGITS {
                return None;
            }
            fraction.push(char::from(b'0' + (rest * 10 / denominator) as u8));
            rest = rest * 10 % denominator;
        }

        let sign = if self.0.is_negative() { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        Some(format!("{sign}{}{point}{fraction}", size / denominator))
    }

    /// Its decimal digits, or else the fraction.
    pub fn text(self, places: usize) -> String {
        self.decimal(places).unwrap_or_else(|| self.0.to_string())
    }

    /// Leaves room for the long division of [`decimal`](Self::decimal).
    fn bounded(ratio: Ratio<i128>) -> Option<Self> {
        const BOUND: u128 = 1 << 122;
        (ratio.numer().unsigned_abs() < BOUND && ratio.denom().unsigned_abs() < BOUND).then_some(Self(ratio))
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self(Ratio::from_integer(integer.into()))
    }
}

/// Lowest terms make these cheaper than the library's, which allow for any terms.
impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.0.into_raw() == other.0.into_raw()
    }
}

impl Hash for Number {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.into_raw().hash(hasher);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Rounding::*;
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn each_mode_rounds_as_its_name_says() {
        let rounded = |text| {
            [HalfUp, HalfEven, Down, Up, Floor, Ceiling].map(|mode| number(text).round(2, mode).unwrap().text(2))
        };
        assert_eq!(rounded("1.005"), ["1.01", "1.00", "1.00", "1.01", "1.00", "1.01"]);
        assert_eq!(rounded("-1.015"), ["-1.02", "-1.02", "-1.01", "-1.02", "-1.02", "-1.01"]);
        assert_eq!(rounded("2.5"), ["2.50"; 6]);
    }

    #[test]
    fn only_plain_decimals_are_read() {
        for text in ["", "-", ".5", "5.", "1e3", "1,5", "1 000", "+1", "1.2.3", "١"] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_third_has_no_decimal_and_nothing_is_divided_by_zero() {
        assert_eq!(number("1").over(number("3")).unwrap().decimal(0), None);
        assert_eq!(number("1").over(number("0")), None);
    }

    /// Never zero.
    fn any_number() -> impl Strategy<Value = Number> {
        (any::<i32>(), 1..10_000).prop_map(|(whole, fraction)| number(&format!("{whole}.{fraction:04}")))
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(2000))]

        #[test]
        fn arithmetic_is_exact(a in any_number(), b in any_number()) {
            assert_eq!(a.over(b).unwrap().times(b), Some(a));
            assert_eq!(a.plus(b).unwrap().minus(b), Some(a));
        }

        #[test]
        fn the_text_of_a_product_reads_back(a in any_number(), b in any_number()) {
            let product = a.times(b).unwrap();
            assert_eq!(number(&product.decimal(0).unwrap()), product);
        }
    }
}
