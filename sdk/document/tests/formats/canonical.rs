//! A JSON value has one canonical form, however it was spelt.

use answerd_document::json::{self, MAX_DEPTH, MAX_INTEGER};
use fastrand::Rng;
use serde_json::Value;

/// Each with its canonical spelling. The last four sort differently in UTF-8 and in UTF-16.
const LETTERS: [(char, &str); 12] = [
    ('a', "a"),
    ('B', "B"),
    ('/', "/"),
    ('"', "\\\""),
    ('\\', "\\\\"),
    ('\n', "\\n"),
    ('\u{1f}', "\\u001f"),
    ('\u{7f}', "\u{7f}"),
    ('\u{e000}', "\u{e000}"),
    ('\u{fb33}', "\u{fb33}"),
    ('\u{10000}', "\u{10000}"),
    ('\u{1f602}', "\u{1f602}"),
];

#[test]
fn any_order_spacing_and_escaping_gives_the_one_canonical_form() {
    let mut random = Rng::with_seed(8785);
    for _ in 0..3000 {
        let Spelt { loose, canonical } = any_value(&mut random, 3);
        let value = json::parse(loose.as_bytes(), MAX_DEPTH).unwrap();
        assert_eq!(String::from_utf8(json::canonical(&value)).unwrap(), canonical, "{loose}");
        assert_eq!(json::parse(canonical.as_bytes(), MAX_DEPTH).unwrap(), value, "{loose}");
    }
}

#[test]
fn every_double_is_read_back_exactly_or_refused_as_too_large() {
    let mut random = Rng::with_seed(754);
    for number in (0..20_000).map(|_| f64::from_bits(random.u64(..))).filter(|number| number.is_finite()) {
        let read = json::parse(&json::canonical(&Value::from(number)), 1).ok().and_then(|value| value.as_f64());
        assert_eq!(read, (number.abs() <= MAX_INTEGER as f64).then_some(number));
    }
}

/// One value, written twice without the code under test.
struct Spelt {
    loose: String,
    canonical: String,
}

fn any_value(random: &mut Rng, levels: usize) -> Spelt {
    let spelt = match random.u8(..if levels == 0 { 4 } else { 8 }) {
        0 => {
            let word = ["null", "true", "false"][random.usize(..3)];
            Spelt { loose: word.into(), canonical: word.into() }
        }
        1 => {
            let (number, suffix) = (random.i32(..), ["", ".0", "e0", ".00E+0"][random.usize(..4)]);
            Spelt { loose: format!("{number}{suffix}"), canonical: number.to_string() }
        }
        2 => {
            let whole = random.u32(1..1000);
            Spelt { loose: format!("{whole}250e-3"), canonical: format!("{whole}.25") }
        }
        3 => any_text(random).1,
        4 => {
            let (loose, canonical): (Vec<_>, Vec<_>) =
                (0..random.u8(..4)).map(|_| any_value(random, levels - 1)).map(|it| (it.loose, it.canonical)).unzip();
            Spelt { loose: format!("[{}]", loose.join(",")), canonical: format!("[{}]", canonical.join(",")) }
        }
        _ => any_object(random, levels - 1),
    };
    let space = ["", " ", "\n\t", "\r"][random.usize(..4)];
    Spelt { loose: format!("{space}{}{space}", spelt.loose), ..spelt }
}

fn any_object(random: &mut Rng, levels: usize) -> Spelt {
    let mut keys: Vec<_> = (0..random.u8(..5)).map(|_| any_text(random)).collect();
    keys.sort_by(|one, other| one.0.cmp(&other.0));
    keys.dedup_by(|one, other| one.0 == other.0);
    let (mut loose, mut canonical) = (Vec::new(), Vec::new());
    for (_, key) in keys {
        let value = any_value(random, levels);
        loose.push(format!("{}:{}", key.loose, value.loose));
        canonical.push(format!("{}:{}", key.canonical, value.canonical));
    }
    random.shuffle(&mut loose);
    Spelt { loose: format!("{{{}}}", loose.join(",")), canonical: format!("{{{}}}", canonical.join(",")) }
}

/// With its UTF-16 code units.
fn any_text(random: &mut Rng) -> (Vec<u16>, Spelt) {
    let (mut units, mut loose, mut canonical) = (Vec::new(), String::new(), String::new());
    for _ in 0..random.u8(..3) {
        let (letter, spelling) = LETTERS[random.usize(..LETTERS.len())];
        let own = letter.encode_utf16(&mut [0; 2]).to_vec();
        if random.bool() {
            loose.extend(own.iter().map(|unit| format!("\\u{unit:04X}")));
        } else {
            loose.push_str(spelling);
        }
        canonical.push_str(spelling);
        units.extend(own);
    }
    (units, Spelt { loose: format!("\"{loose}\""), canonical: format!("\"{canonical}\"") })
}
