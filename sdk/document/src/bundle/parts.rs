//! Reading the files that the format names, each under a limit of its own.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Read};

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::VerifyingKey;
use ed25519_dalek::pkcs8::DecodePublicKey;

use super::{ANSWER, Bundle, ENVELOPE, KEY, PROOF, Sizes, TIMESTAMP, TIMESTAMP_PROOF, Timestamp};
use crate::verify::{Finding, Found};
use crate::{Artifacts, Digest, Envelope, Invalid, json};

const SMALL: u64 = 64 << 10;
const MAX_ARTIFACT_BYTES: u64 = 256 << 20;

/// `read_file` is given a path and its size, and only once that size is known to be within the limit.
pub fn read(
    sizes: &Sizes,
    root: &str,
    answer_limit: u64,
    mut read_file: impl FnMut(&str, u64) -> io::Result<Vec<u8>>,
) -> Result<Bundle, Finding> {
    let size_of = |name: &str| sizes.get(&format!("{root}{name}")).copied();
    let mut part = |name: &str, limit: u64| {
        let size = size_of(name).ok_or_else(|| Found::Incomplete { name: name.to_owned() })?;
        if size > limit {
            return Err(too_large(name, limit));
        }
        read_file(&format!("{root}{name}"), size).map_err(damaged)
    };

    let answer = part(ANSWER, answer_limit)?;
    let envelope = part(ENVELOPE, SMALL)?;
    let key = part(KEY, SMALL)?;
    let as_text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
    let proof = as_text(part(PROOF, SMALL)?);
    let timestamp = part(TIMESTAMP, SMALL).ok().zip(part(TIMESTAMP_PROOF, SMALL).ok());
    let timestamp = timestamp.map(|(token, proof)| Timestamp { token, proof: as_text(proof) });
    let envelope = read_envelope(&envelope).map_err(|problem| Found::malformed(ENVELOPE, problem))?;
    let key = read_key(&key).ok_or_else(|| Found::malformed(KEY, "it is not an Ed25519 public key"))?;

    let name_of = |digest: Digest| format!("artifacts/{}", digest.hex());
    let mentioned: BTreeMap<_, _> =
        hashes_in(&answer).filter_map(|digest| Some((digest, size_of(&name_of(digest))?))).collect();
    if mentioned.values().copied().fold(0, u64::saturating_add) > Bundle::MAX_BYTES {
        return Err(too_large("artifacts/", Bundle::MAX_BYTES));
    }
    let mut artifacts = Artifacts::default();
    for digest in mentioned.into_keys() {
        let name = name_of(digest);
        if artifacts.add(part(&name, MAX_ARTIFACT_BYTES)?) != digest {
            return Err(Found::WrongArtifact { name }.into());
        }
    }
    Ok(Bundle { answer, envelope, key, proof, timestamp, artifacts })
}

/// Reads a file to its end, which must be where its listing says.
pub fn exactly(file: impl Read, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(size + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 != size {
        return Err(io::Error::other("a file does not have the size that is listed for it"));
    }
    Ok(bytes)
}

pub fn damaged(cause: impl Display) -> Finding {
    Found::Damaged.because(cause)
}

fn too_large(name: &str, limit: u64) -> Finding {
    Found::TooLarge { name: name.to_owned(), limit: limit.to_string() }.into()
}

fn read_envelope(bytes: &[u8]) -> Result<Envelope, Invalid> {
    Envelope::read(&json::parse(bytes, json::MAX_DEPTH)?)
}

/// Takes the three lines that format.md specifies, and no other form of PEM.
fn read_key(pem: &[u8]) -> Option<VerifyingKey> {
    let lines: Vec<_> = std::str::from_utf8(pem).ok()?.lines().filter(|line| !line.is_empty()).collect();
    let ["-----BEGIN PUBLIC KEY-----", body, "-----END PUBLIC KEY-----"] = lines[..] else { return None };
    VerifyingKey::from_public_key_der(&BASE64_STANDARD.decode(body).ok()?).ok()
}

/// Every hash that a document mentions. Its signature is not yet checked, so it is searched and not parsed.
fn hashes_in(answer: &[u8]) -> impl Iterator<Item = Digest> {
    const PREFIX: &[u8] = b"sha256:";
    let candidates = answer.windows(PREFIX.len() + 64).filter_map(|window| window.strip_prefix(PREFIX));
    candidates.filter_map(|hex| Digest::from_hex(std::str::from_utf8(hex).ok()?))
}
