//! JSON with one meaning: a strict reader, and the canonical writer of RFC 8785.

use std::cell::Cell;
use std::fmt;

use serde::Serialize;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

/// The largest integer that every JSON reader holds exactly.
pub const MAX_INTEGER: u64 = (1 << 53) - 1;

/// The deepest nesting of any file or message that answerd reads.
pub const MAX_DEPTH: usize = 120;

/// serde_json takes an object that starts with this key for the JSON in its text, wherever it reads or copies a value.
const RESERVED_KEY: &str = "$serde_json::private::RawValue";

/// A value as its RFC 8785 text, which a larger value that holds it only copies.
#[derive(Clone, Debug, Serialize)]
pub struct Canonical(Box<RawValue>);

impl Canonical {
    pub fn of(value: &Value) -> Self {
        let written = if prints_canonically(value) {
            to_raw_value(value)
        } else {
            serde_json_canonicalizer::to_string(value).and_then(RawValue::from_string)
        };
        Self(written.expect("a JSON value can be written"))
    }

    pub fn text(&self) -> &str {
        self.0.get()
    }

    pub fn bytes(&self) -> &[u8] {
        self.text().as_bytes()
    }

    /// The value must be one that [`parse`] could have given.
    pub fn to_value(&self) -> Value {
        serde_json::from_str(self.0.get()).expect("it was written from a value")
    }
}

#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    #[error("the JSON is nested more than {0} levels deep")]
    TooDeep(usize),
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
}

/// Reads JSON, refusing repeated keys and numbers beyond ±(2^53−1). `25.0` is read as `25`.
pub fn parse(bytes: &[u8], max_depth: usize) -> Result<Value, JsonError> {
    let too_deep = Cell::new(false);
    let mut reader = serde_json::Deserializer::from_slice(bytes);
    let value = Strict { levels: max_depth, too_deep: &too_deep }.deserialize(&mut reader);
    if too_deep.get() {
        return Err(JsonError::TooDeep(max_depth));
    }
    let whole = value.and_then(|value| reader.end().map(|()| value));
    whole.map_err(|error| with_likely_cause(error, bytes).into())
}

fn with_likely_cause(error: serde_json::Error, bytes: &[u8]) -> serde_json::Error {
    let lines_before = bytes.split_inclusive(|&byte| byte == b'\n').take(error.line().saturating_sub(1));
    // The column counts bytes, from 1.
    let at = (lines_before.map(<[u8]>::len).sum::<usize>() + error.column()).saturating_sub(1);
    match crate::typing::likely_cause(bytes, at).filter(|_| error.is_syntax()) {
        Some(cause) => de::Error::custom(format!("{error}; {cause}")),
        None => error,
    }
}

/// About how many bytes JSON takes as a [`Value`]. It does not parse, so signs inside strings count too.
pub fn parsed_size(json: &[u8]) -> u64 {
    /// A node of a B-tree, with room for eleven fields.
    const OBJECT: usize = 640;
    /// A list starts with room for four values of 32 bytes, and doubles.
    const LIST: usize = 128;
    const ITEM: usize = 64;

    let signs = [(b'{', OBJECT), (b'[', LIST), (b',', ITEM)];
    let beyond_own_byte = signs.map(|(sign, cost)| memchr::memchr_iter(sign, json).count() * (cost - 1));
    (json.len() + beyond_own_byte.iter().sum::<usize>()) as u64
}

/// The JSON name of an enum's variant.
pub fn name_of(variant: &impl Serialize) -> String {
    to_value(variant).as_str().unwrap_or_default().to_owned()
}

/// [`parse`], then into a type.
pub fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, JsonError> {
    Ok(serde_json::from_value(parse(bytes, MAX_DEPTH)?)?)
}

/// Like [`read`], but a struct must be written as an object, and a variant as a string. serde alone also takes a list
/// for the one and an object for the other, which a verifier in another language would refuse.
pub fn read_exactly<T: DeserializeOwned + Serialize>(value: &Value) -> Result<T, serde_json::Error> {
    let read = T::deserialize(value)?;
    if !has_shape_of(value, &to_value(&read)) {
        return Err(de::Error::custom("a value is a list or an object where the format has none"));
    }
    Ok(read)
}

fn has_shape_of(given: &Value, written: &Value) -> bool {
    match (given, written) {
        (Value::Object(given), Value::Object(written)) => {
            written.iter().all(|(name, field)| given.get(name).is_none_or(|given| has_shape_of(given, field)))
        }
        (Value::Array(given), Value::Array(written)) => given.iter().zip(written).all(|(a, b)| has_shape_of(a, b)),
        _ => std::mem::discriminant(given) == std::mem::discriminant(written),
    }
}

/// The RFC 8785 bytes of a value.
pub fn canonical(value: &Value) -> Vec<u8> {
    Box::<str>::from(Canonical::of(value).0).into_string().into_bytes()
}

/// The RFC 8785 bytes of one of our own types.
pub fn write(value: &impl Serialize) -> Vec<u8> {
    canonical(&to_value(value))
}

pub fn to_value(value: &impl Serialize) -> Value {
    serde_json::to_value(value).expect("our types have string keys and finite numbers")
}

/// How many arrays and objects enclose the deepest value.
pub fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// serde_json's much faster writer differs from RFC 8785 only in fractions, huge numbers and key order.
fn prints_canonically(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_i64().is_some_and(|number| number.unsigned_abs() <= MAX_INTEGER),
        Value::Array(items) => items.iter().all(prints_canonically),
        Value::Object(fields) => {
            fields.keys().is_sorted_by(|a, b| if a.is_ascii() { a <= b } else { a.encode_utf16().le(b.encode_utf16()) })
                && fields.values().all(prints_canonically)
        }
        _ => true,
    }
}

#[derive(Clone, Copy)]
struct Strict<'a> {
    levels: usize,
    too_deep: &'a Cell<bool>,
}

impl Strict<'_> {
    fn inside<E: de::Error>(self) -> Result<Self, E> {
        self.too_deep.set(self.levels == 0);
        Ok(Self { levels: self.levels.checked_sub(1).ok_or_else(|| E::custom("too deep"))?, ..self })
    }
}

fn inexact<E: de::Error>(number: impl fmt::Debug) -> E {
    E::custom(format_args!(
        "the number {number:?} is beyond ±(2^53−1), where JSON readers disagree; send it as a string"
    ))
}

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        if value > MAX_INTEGER { Err(inexact(value)) } else { Ok(value.into()) }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        if value.unsigned_abs() > MAX_INTEGER { Err(inexact(value)) } else { Ok(value.into()) }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        if value.abs() > MAX_INTEGER as f64 {
            return Err(inexact(value));
        }
        Ok(if value.fract() == 0.0 { (value as i64).into() } else { value.into() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let inner = self.inside()?;
        let mut items = Vec::new();
        while let Some(item) = input.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut input: A) -> Result<Value, A::Error> {
        let inner = self.inside()?;
        let mut fields = Map::new();
        while let Some(key) = input.next_key::<String>()? {
            match fields.entry(key) {
                serde_json::map::Entry::Vacant(slot) => slot.insert(input.next_value_seed(inner)?),
                serde_json::map::Entry::Occupied(slot) => {
                    return Err(de::Error::custom(format_args!("the key {:?} is repeated", slot.key())));
                }
            };
        }
        if fields.keys().next().is_some_and(|first| first == RESERVED_KEY) {
            return Err(de::Error::custom(format_args!("the key {RESERVED_KEY:?} is reserved")));
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn clean(text: &str) -> String {
        String::from_utf8(canonical(&parse(text.as_bytes(), 64).unwrap())).unwrap()
    }

    #[test]
    fn spellings_of_one_value_share_their_bytes() {
        assert_eq!(clean(r#"{"b": 25.0, "a": 2e-6, "c": -0.0}"#), r#"{"a":0.000002,"b":25,"c":0}"#);
    }

    #[test]
    fn keys_sort_by_utf16() {
        assert_eq!(clean(r#"{"Ａ":1,"📜":2}"#), r#"{"📜":2,"Ａ":1}"#);
    }

    #[test]
    fn ambiguous_input_is_refused() {
        let refusal = |text: &str| parse(text.as_bytes(), 3).unwrap_err().to_string();
        assert!(refusal(r#"{"x":{"a":1,"\u0061":2}}"#).contains(r#""a" is repeated"#));
        for number in ["9007199254740992", "-9007199254740995", "1e30", "123456789012345678901234567890"] {
            assert!(refusal(number).contains("as a string"), "{number}");
        }
        assert!(refusal("[[[[]]]]").contains("3 levels"));
        assert!(parse(b"[[[9007199254740991]]]", 3).is_ok());
    }

    #[test]
    fn an_object_that_serde_json_would_read_as_something_else_is_refused() {
        let text = format!(r#"{{"{RESERVED_KEY}": "7"}}"#);
        assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), 7);
        assert!(parse(text.as_bytes(), 3).unwrap_err().to_string().contains("is reserved"));
    }

    fn any_value() -> impl Strategy<Value = Value> {
        const TEXT: &str = r#"[ab"\\\n\x01\x7fé\u2028Ａ📜]{0,2}"#;
        let scalar = prop_oneof![
            any::<bool>().prop_map(Value::from),
            (-(1_i64 << 52)..1 << 52).prop_map(Value::from),
            (0.0..1.0, -9..9).prop_map(|(digits, power)| Value::from(digits * 10_f64.powi(power))),
            TEXT.prop_map(Value::from),
        ];
        scalar.prop_recursive(3, 30, 4, |value| {
            let array = vec(value.clone(), 0..4).prop_map(Value::from);
            let object = vec((TEXT, value), 0..4).prop_map(Value::from_iter);
            prop_oneof![1 => array, 2 => object]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(5000))]

        #[test]
        fn the_fast_writer_agrees_with_the_full_one_and_reads_back(value in any_value()) {
            let bytes = canonical(&value);
            assert_eq!(bytes, serde_json_canonicalizer::to_vec(&value).unwrap());
            assert_eq!(canonical(&parse(&bytes, 8).unwrap()), bytes);
            assert_eq!(Canonical::of(&value).to_value(), parse(&bytes, 8).unwrap());
        }
    }
}
