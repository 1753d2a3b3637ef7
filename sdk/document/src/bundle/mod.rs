//! The download: everything that a stranger needs.

mod find;
mod parts;

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek};
use std::sync::Arc;

use ed25519_dalek::VerifyingKey;
use ed25519_dalek::pkcs8::EncodePublicKey;
use ed25519_dalek::pkcs8::spki::der::pem::LineEnding;

use crate::archive::{extend_zip, write_zip};
use crate::verify::Finding;
use crate::{Artifacts, Envelope, json};

const ANSWER: &str = "answer.json";
const ENVELOPE: &str = "envelope.json";
const KEY: &str = "key.pem";
const PROOF: &str = "answer.tlog-proof";
const TIMESTAMP: &str = "timestamp.tsr";
const TIMESTAMP_PROOF: &str = "timestamp.tlog-proof";

/// The parts of a bundle, well formed and not yet checked.
#[derive(Clone, Debug)]
pub struct Bundle {
    pub answer: Vec<u8>,
    pub envelope: Envelope,
    /// The key that claims to have signed. Being here does not make it trusted.
    pub key: VerifyingKey,
    pub proof: String,
    pub timestamp: Option<Timestamp>,
    pub artifacts: Artifacts,
}

#[derive(Clone, Debug)]
pub struct Timestamp {
    /// An RFC 3161 service's reply, about the text of a checkpoint.
    pub token: Vec<u8>,
    /// From the statement to that checkpoint.
    pub proof: String,
}

/// The part of a download that many have in common, and that takes nearly all the time to pack.
#[derive(Clone)]
pub struct ZippedArtifacts(Arc<[u8]>);

/// The size of each file in a zip or a folder, by its path there.
type Sizes = BTreeMap<String, u64>;

impl Bundle {
    /// The most that a download, or its artifacts together, may take.
    pub const MAX_BYTES: u64 = 1 << 30;
    pub const MAX_FILES: usize = 20_000;
    /// The usual limit on `answer.json`: twice what a daemon with the default settings publishes.
    pub const ANSWER_LIMIT: u64 = 64 << 20;

    pub fn from_zip(bytes: &[u8]) -> Result<Self, Finding> {
        Self::read_zip(Cursor::new(bytes), Self::ANSWER_LIMIT)
    }

    /// Finds the one bundle in a zip. Files that it does not need are never unpacked.
    pub fn read_zip(zip: impl Read + Seek, answer_limit: u64) -> Result<Self, Finding> {
        find::in_zip(zip)?.read(answer_limit)
    }

    /// Finds the one bundle in a folder, zipped or unpacked. `sizes` lists its files, with `/` between folders.
    pub fn read_folder<File: Read + Seek>(
        sizes: &BTreeMap<String, u64>,
        open: impl Fn(&str) -> io::Result<File>,
        answer_limit: u64,
    ) -> Result<Self, Finding> {
        match find::in_folder(sizes, &open)? {
            find::InFolder::Zipped(zipped) => zipped.read(answer_limit),
            find::InFolder::Unpacked(root) => {
                parts::read(sizes, &root, answer_limit, |path, size| parts::exactly(open(path)?, size))
            }
        }
    }

    /// `readme` tells a person who opens the zip how to check it. Nothing signs it, and verifiers pass over it.
    pub fn to_zip(&self, readme: &str) -> Vec<u8> {
        self.to_zip_with(&ZippedArtifacts::of(&self.artifacts), readme)
    }

    /// The same, with these artifacts in place of its own.
    pub fn to_zip_with(&self, artifacts: &ZippedArtifacts, readme: &str) -> Vec<u8> {
        let envelope = json::write(&self.envelope);
        let key = self.key.to_public_key_pem(LineEnding::LF).expect("an Ed25519 key has a PEM form");
        let parts = [
            ("README.txt", readme.as_bytes()),
            (ANSWER, &self.answer),
            (ENVELOPE, &envelope),
            (KEY, key.as_bytes()),
            (PROOF, self.proof.as_bytes()),
        ];
        let timestamp =
            self.timestamp.iter().flat_map(|it| [(TIMESTAMP, &*it.token), (TIMESTAMP_PROOF, it.proof.as_bytes())]);

        // With room for the rest, the artifacts are copied only once.
        let mut zip = Vec::with_capacity(artifacts.size() + (64 << 10));
        zip.extend_from_slice(&artifacts.0);
        extend_zip(zip, parts.into_iter().chain(timestamp))
    }
}

impl ZippedArtifacts {
    pub fn of(artifacts: &Artifacts) -> Self {
        let named: Vec<_> =
            artifacts.iter().map(|(hash, bytes)| (format!("artifacts/{}", hash.hex()), bytes)).collect();
        Self(write_zip(named.iter().map(|(name, bytes)| (name.as_str(), *bytes))).into())
    }

    /// In bytes.
    pub fn size(&self) -> usize {
        self.0.len()
    }
}
