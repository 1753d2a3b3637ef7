//! Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note).

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

use super::{decode_hash, decode_number};
use crate::{Digest, Invalid};

/// The signature type byte of Ed25519.
pub(super) const ED25519: u8 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Digest,
}

impl Checkpoint {
    /// The three lines that signatures and timestamps cover.
    pub fn text(&self) -> String {
        format!("{}\n{}\n{}\n", self.origin, self.size, BASE64_STANDARD.encode(self.root.0))
    }

    /// The signed note.
    pub fn sign(&self, key: &SigningKey) -> String {
        format!("{}\n{}", self.text(), self.signature_line(key))
    }

    /// One signature line of the note, which can have several. The key's name is the origin.
    pub fn signature_line(&self, key: &SigningKey) -> String {
        let hint = key_hint(&self.origin, ED25519, &key.verifying_key());
        let signature = [&hint[..], &key.sign(self.text().as_bytes()).to_bytes()].concat();
        format!("— {} {}\n", self.origin, BASE64_STANDARD.encode(signature))
    }

    /// Reads a note only if `key` signed it as a checkpoint of `origin`.
    pub fn open(note: &str, origin: &str, key: &VerifyingKey) -> Result<Self, Invalid> {
        let text = open_note(note, origin, key)?;
        if text.split('\n').next() != Some(origin) {
            return Err(Invalid::new("the checkpoint is of another log"));
        }
        Self::claimed_in(text)
    }

    /// What a note says, whoever signed it.
    pub fn claimed_in(note: &str) -> Result<Self, Invalid> {
        let mut lines = note.split('\n');
        match (lines.next(), lines.next().and_then(decode_number), lines.next().and_then(decode_hash)) {
            (Some(origin), Some(size), Some(root)) => Ok(Self { origin: origin.to_owned(), size, root }),
            _ => Err(Invalid::new("the checkpoint has no size and root")),
        }
    }
}

/// One line below a note's text.
pub(crate) struct SignatureLine<'a> {
    pub line: &'a str,
    pub name: &'a str,
    /// The key's hint, and then the signature.
    pub bytes: Vec<u8>,
}

/// A note's text, and its signatures, none of which is checked.
pub(crate) fn split_note(note: &str) -> Result<(&str, Vec<SignatureLine<'_>>), Invalid> {
    let split = || {
        let (text, signatures) = note.split_at(note.rfind("\n\n")? + 1);
        let lines = signatures[1..].strip_suffix('\n')?.split('\n').map(|line| {
            let (name, encoded) = line.strip_prefix("— ")?.split_once(' ')?;
            Some(SignatureLine { line, name, bytes: BASE64_STANDARD.decode(encoded).ok()? })
        });
        Some((text, lines.collect::<Option<_>>()?))
    };
    split().ok_or_else(|| Invalid::new("the checkpoint is not a signed note"))
}

/// The text of a note that `key` signed under `name`. Other signatures, such as a witness's, are passed over.
pub fn open_note<'a>(note: &'a str, name: &str, key: &VerifyingKey) -> Result<&'a str, Invalid> {
    let (text, lines) = split_note(note)?;
    let hint = key_hint(name, ED25519, key);
    let signature = lines.iter().filter(|line| line.name == name).find_map(|line| line.bytes.strip_prefix(&hint));
    let signature = signature.ok_or_else(|| Invalid::new("the checkpoint is not signed by the expected key"))?;
    Signature::from_slice(signature)
        .and_then(|signature| key.verify_strict(text.as_bytes(), &signature))
        .map_err(|_| Invalid::new("the checkpoint's signature does not match"))?;
    Ok(text)
}

/// `name+hint+key`, as tlog tools take it.
pub fn verifier_key(name: &str, key: &VerifyingKey) -> String {
    let encoded = BASE64_STANDARD.encode([&[ED25519][..], key.as_bytes()].concat());
    format!("{name}+{}+{encoded}", hex::encode(key_hint(name, ED25519, key)))
}

pub(super) fn key_hint(name: &str, kind: u8, key: &VerifyingKey) -> [u8; 4] {
    let [a, b, c, d, ..] = Digest::of_parts(&[name.as_bytes(), b"\n", &[kind], key.as_bytes()]).0;
    [a, b, c, d]
}
