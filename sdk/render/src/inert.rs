//! Characters that must not reach a page or a terminal as themselves.

use std::borrow::Cow;

/// Whether a character could move a cursor, start an escape sequence, or reorder the text around it.
pub fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Shows unsafe characters as escapes, except those in `kept`.
pub fn inert<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let must_escape = |letter: char| is_unsafe(letter) && !kept.contains(&letter);
    if !text.contains(must_escape) {
        return text.into();
    }
    let shown = |letter| if must_escape(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() };
    text.chars().map(shown).collect()
}
