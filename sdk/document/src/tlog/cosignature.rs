//! Verifier keys, and witnesses' signatures (C2SP tlog-cosignature).

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, VerifyingKey};

use super::checkpoint::{key_hint, split_note};
use crate::Instant;

/// The signature type byte of an Ed25519 cosignature.
pub(super) const COSIGNATURE: u8 = 4;

/// A key with the name under which it signs notes.
#[derive(Clone, Debug, PartialEq)]
pub struct NoteKey {
    pub name: String,
    pub key: VerifyingKey,
}

pub struct Cosignature<'a> {
    /// As the note has it, without its line feed.
    pub line: &'a str,
    /// The witness's own time.
    pub at: Instant,
}

impl NoteKey {
    /// Reads `name+hint+key`, if it is for signatures of this type.
    pub(super) fn parse(text: &str, kind: u8) -> Option<Self> {
        let [name, hint, encoded] = text.splitn(3, '+').collect::<Vec<_>>()[..] else { return None };
        let key = VerifyingKey::try_from(BASE64_STANDARD.decode(encoded).ok()?.strip_prefix(&[kind])?).ok()?;
        (hex::encode(key_hint(name, kind, &key)) == hint).then(|| Self { name: name.to_owned(), key })
    }

    /// Its first sound cosignature in a note.
    pub fn cosignature_in<'a>(&self, note: &'a str) -> Option<Cosignature<'a>> {
        let (text, lines) = split_note(note).ok()?;
        let hint = key_hint(&self.name, COSIGNATURE, &self.key);
        lines.iter().filter(|line| line.name == self.name).find_map(|line| {
            let (seconds, signature) = line.bytes.strip_prefix(&hint)?.split_first_chunk()?;
            let seconds = u64::from_be_bytes(*seconds);
            let message = format!("cosignature/v1\ntime {seconds}\n{text}");
            self.key.verify_strict(message.as_bytes(), &Signature::from_slice(signature).ok()?).ok()?;
            (seconds > 0)
                .then(|| Cosignature { line: line.line, at: Instant::from_millis(seconds.saturating_mul(1000)) })
        })
    }
}
