//! Having a checkpoint cosigned (C2SP tlog-witness).

use answerd_document::Digest;
use answerd_document::tlog::NoteKey;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::outside::{Service, Trouble};

pub struct Witness {
    pub key: NoteKey,
    service: Service,
}

pub enum Reply {
    /// A line to add to the note. Its signature has been checked.
    Cosigned(String),
    /// The last checkpoint that it cosigned has this size, and not the one that was named.
    Knows(u64),
    /// The checkpoint does not continue that one.
    Inconsistent,
    /// It knows no such log, or its address is wrong.
    UnknownLog,
    /// It knows no key that signed the checkpoint.
    UnknownKey,
}

impl Witness {
    pub fn new(key: NoteKey, submission_prefix: &str) -> Result<Self, Trouble> {
        Ok(Self { key, service: Service::new(&format!("{}/add-checkpoint", submission_prefix.trim_end_matches('/')))? })
    }

    /// `proof` leads from the size `old` to the checkpoint in `note`.
    pub async fn add_checkpoint(&self, old: u64, proof: &[Digest], note: &str) -> Result<Reply, Trouble> {
        let proof: String = proof.iter().map(|hash| BASE64_STANDARD.encode(hash.0) + "\n").collect();
        let (status, body) = self.service.post("text/plain", format!("old {old}\n{proof}\n{note}").into()).await?;
        let body = String::from_utf8_lossy(&body);
        match (status, body.trim_end().parse::<u64>()) {
            (200, _) => match self.key.cosignature_in(&format!("{note}{body}")) {
                Some(cosignature) => Ok(Reply::Cosigned(format!("{}\n", cosignature.line))),
                None => Err(Trouble("its reply has no cosignature by the key in the policy".into())),
            },
            (409, Ok(size)) if size != old => Ok(Reply::Knows(size)),
            // Older witnesses answer 409, and not 422, to another root of the same size.
            (409, Ok(_)) | (422, _) if old > 0 => Ok(Reply::Inconsistent),
            (404, _) => Ok(Reply::UnknownLog),
            (403, _) => Ok(Reply::UnknownKey),
            _ => Err(Trouble(format!("it answers {status}"))),
        }
    }
}
