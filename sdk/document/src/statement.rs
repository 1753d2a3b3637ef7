//! What publishing signs: an in-toto Statement v1 about `answer.json`.

use serde_json::{Value, json};

use crate::tlog::{Leaf, LeafKind};
use crate::{Digest, FormatError, Instant, Invalid};

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub document: Digest,
    /// The name of the publisher's log.
    pub origin: String,
    /// The SHA-256 of the public id. The id itself opens the page, so a bundle never holds it.
    pub public_id_hash: Digest,
    pub published_at: Instant,
    pub expires_at: Option<Instant>,
}

impl Statement {
    pub const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

    pub fn to_bytes(&self) -> Vec<u8> {
        crate::json::canonical(&json!({
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [{"name": "answer.json", "digest": {"sha256": self.document.hex()}}],
            "predicateType": "urn:answerd:publication:v1",
            "predicate": {
                "origin": self.origin,
                "publicIdHash": self.public_id_hash,
                "publishedAt": self.published_at,
                "expiresAt": self.expires_at,
            },
        }))
    }

    /// Accepts exactly the bytes that [`to_bytes`](Self::to_bytes) writes.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        let value = crate::json::parse(bytes, crate::json::MAX_DEPTH).map_err(Invalid::from)?;
        if let Some(version) = version_of(&value).filter(|&version| version > 1) {
            return Err(FormatError::Newer(version));
        }

        let read = |mut value: Value| {
            let document = Digest::from_hex(value.pointer("/subject/0/digest/sha256")?.as_str()?)?;
            let mut field = |name| value.get_mut("predicate")?.get_mut(name).map(Value::take);
            Some(Self {
                document,
                origin: serde_json::from_value(field("origin")?).ok()?,
                public_id_hash: serde_json::from_value(field("publicIdHash")?).ok()?,
                published_at: serde_json::from_value(field("publishedAt")?).ok()?,
                expires_at: serde_json::from_value(field("expiresAt")?).ok()?,
            })
        };
        let statement = read(value).filter(|read| read.to_bytes() == bytes);
        Ok(statement
            .ok_or_else(|| Invalid::new("its payload is not a canonical urn:answerd:publication:v1 statement"))?)
    }

    pub fn digest(&self) -> Digest {
        Digest::of(self.to_bytes())
    }

    /// The log's entry for this publication.
    pub fn leaf(&self) -> Leaf {
        Leaf { kind: LeafKind::Publish, statement: self.digest(), time: self.published_at }
    }
}

/// The number that ends the `predicateType`: up to nine digits, with no leading zero.
fn version_of(statement: &Value) -> Option<u64> {
    let digits = statement["predicateType"].as_str()?.strip_prefix("urn:answerd:publication:v")?;
    digits.parse().ok().filter(|version: &u64| digits.len() <= 9 && version.to_string() == digits)
}
