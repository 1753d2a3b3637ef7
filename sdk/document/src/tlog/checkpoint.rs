//! Checkpoints (C2SP tlog-checkpoint) in signed notes (C2SP signed-note).

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};

use super::{decode_hash, decode_number};
use crate::{Digest, Invalid};

/// The signature type byte of Ed25519.
const ED25519: u8 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub origin: String,
    pub size: u64,
    pub root: Digest,
}

impl Checkpoint {
    /// The signed note. The key's name is the origin.
    pub fn sign(&self, key: &SigningKey) -> String {
        let text = format!("{}\n{}\n{}\n", self.origin, self.size, BASE64_STANDARD.encode(self.root.0));
        let signature =
            [&key_hint(&self.origin, &key.verifying_key())[..], &key.sign(text.as_bytes()).to_bytes()].concat();
        format!("{text}\n— {} {}\n", self.origin, BASE64_STANDARD.encode(signature))
    }

    /// Reads a note only if `key` signed it as a checkpoint of `origin`.
    pub fn open(note: &str, origin: &str, key: &VerifyingKey) -> Result<Self, Invalid> {
        let mut lines = open_note(note, origin, key)?.split('\n');
        if lines.next() != Some(origin) {
            return Err(Invalid::new("the checkpoint is of another log"));
        }
        match (lines.next().and_then(decode_number), lines.next().and_then(decode_hash)) {
            (Some(size), Some(root)) => Ok(Self { origin: origin.to_owned(), size, root }),
            _ => Err(Invalid::new("the checkpoint has no size and root")),
        }
    }
}

/// The text of a note that `key` signed under `name`. Other signatures, such as a witness's, are passed over.
pub fn open_note<'a>(note: &'a str, name: &str, key: &VerifyingKey) -> Result<&'a str, Invalid> {
    let malformed = || Invalid::new("the checkpoint is not a signed note");
    let (text, signatures) = note.split_at(note.rfind("\n\n").ok_or_else(malformed)? + 1);
    let mut signed = false;
    for line in signatures[1..].strip_suffix('\n').ok_or_else(malformed)?.split('\n') {
        let (signer, encoded) = line.strip_prefix("— ").and_then(|line| line.split_once(' ')).ok_or_else(malformed)?;
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|_| malformed())?;
        if let Some(signature) = bytes.strip_prefix(&key_hint(name, key)).filter(|_| signer == name && !signed) {
            Signature::from_slice(signature)
                .and_then(|signature| key.verify_strict(text.as_bytes(), &signature))
                .map_err(|_| Invalid::new("the checkpoint's signature does not match"))?;
            signed = true;
        }
    }
    if signed { Ok(text) } else { Err(Invalid::new("the checkpoint is not signed by the expected key")) }
}

/// `name+hint+key`, as tlog tools take it.
pub fn verifier_key(name: &str, key: &VerifyingKey) -> String {
    let encoded = BASE64_STANDARD.encode([&[ED25519][..], key.as_bytes()].concat());
    format!("{name}+{}+{encoded}", hex::encode(key_hint(name, key)))
}

fn key_hint(name: &str, key: &VerifyingKey) -> [u8; 4] {
    let [a, b, c, d, ..] = Digest::of_parts(&[name.as_bytes(), b"\n", &[ED25519], key.as_bytes()]).0;
    [a, b, c, d]
}
