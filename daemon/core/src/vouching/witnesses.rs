//! Cosignatures for each new checkpoint, from the witnesses of a policy. Only a checkpoint that meets its quorum is kept.

use std::sync::Arc;
use std::time::Duration;

use answerd_api::Error;
use answerd_client::witness::{Reply, Witness};
use answerd_document::tlog::{Checkpoint, Policy, ProofPlan};
use answerd_storage::{self as storage, Hex, Vouched, Voucher};
use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use tokio::sync::Mutex;

use super::{Ground, Health};
use crate::event_log::RolledBack;
use crate::keyring::SignedCheckpoint;

const EVERY: Duration = Duration::from_secs(2);
/// Other replicas may move a witness on between two requests.
const ATTEMPTS: usize = 4;

pub struct Witnesses {
    policy: Arc<Policy>,
    all: Vec<Asked>,
    ground: Ground,
}

struct Asked {
    witness: Witness,
    health: Health,
    state: Mutex<State>,
}

/// What this process last heard from a witness.
#[derive(Default)]
struct State {
    size: u64,
    /// Its cosignature at that size, unless another replica got that.
    line: Option<String>,
}

enum Answer {
    Cosigned(String),
    /// It has cosigned a later checkpoint of this log, and so signs no earlier one.
    FurtherOn,
    None,
}

enum Stop {
    RolledBack(RolledBack),
    /// The store or the key file has failed, and has logged that.
    Interrupted,
}

impl Witnesses {
    pub fn new(policy: Arc<Policy>, ground: Ground) -> anyhow::Result<Self> {
        let mut all = Vec::new();
        for listed in policy.witnesses() {
            let Some(url) = &listed.url else { continue };
            let name = &listed.key.name;
            let witness = Witness::new(listed.key.clone(), url).with_context(|| name.clone())?;
            all.push(Asked { witness, health: Health::of(name), state: Mutex::default() });
        }
        ensure!(!all.is_empty(), "it has no witness with a URL, so there is nobody to ask");
        Ok(Self { policy, all, ground })
    }

    pub async fn keep(&self) -> RolledBack {
        loop {
            tokio::time::sleep(EVERY).await;
            if let Err(alarm) = self.round().await {
                return alarm;
            }
        }
    }

    pub async fn round(&self) -> Result<(), RolledBack> {
        match self.catch_up().await {
            Err(Stop::RolledBack(alarm)) => Err(alarm),
            Ok(()) | Err(Stop::Interrupted) => Ok(()),
        }
    }

    async fn catch_up(&self) -> Result<(), Stop> {
        for checkpoint in self.due().await? {
            if !self.have_cosigned(checkpoint).await? {
                break;
            }
        }
        self.ground.metrics.leaves_unwitnessed.set(self.ground.waiting_for(Voucher::Witnesses).await? as i64);
        Ok(())
    }

    /// The present checkpoint, with the witness keys' signatures too. A retired key's last one comes before it, since
    /// the bundles of that key prove against no later one.
    async fn due(&self) -> Result<Vec<SignedCheckpoint>, Stop> {
        let Ground { log, keyring, .. } = &self.ground;
        let signer = keyring.signer().await?;
        let present = signer.checkpoint(&log.store).await?;
        let registry = log.store.registry().await?;
        if keyring.signer().await?.key != signer.key {
            return Err(Stop::Interrupted);
        }

        let covered = log.store.last_vouched(Voucher::Witnesses).await?.map_or(0, |last| last.size);
        let retired = registry.keys.iter().filter(|key| key.origin == signer.origin);
        let retired = retired.filter_map(|key| key.last_checkpoint.clone()).filter(|(size, _)| *size > covered);
        let mut due: Vec<_> = retired.map(|(size, note)| SignedCheckpoint { size, note }).chain([present]).collect();
        for SignedCheckpoint { note, .. } in &mut due {
            let checkpoint = Checkpoint::claimed_in(note).map_err(|_| Stop::Interrupted)?;
            note.extend(keyring.keys().witness_keys(&registry).iter().map(|key| checkpoint.signature_line(key)));
        }
        Ok(due)
    }

    /// Asks every witness to cosign a checkpoint, and records it if enough do.
    ///
    /// Gives whether to go on to a later checkpoint, after which this one could no longer be cosigned.
    async fn have_cosigned(&self, checkpoint: SignedCheckpoint) -> Result<bool, Stop> {
        let answers = try_join_all(self.all.iter().map(|asked| self.ask(asked, &checkpoint))).await?;
        let last = self.ground.log.store.last_vouched(Voucher::Witnesses).await?;
        let size = checkpoint.size;

        // Earlier cosignatures of the same checkpoint stay, since their times say more.
        let earlier = last.filter(|last| last.size == size).map(|last| last.note);
        let mut note = earlier.clone().unwrap_or(checkpoint.note);
        for (asked, answer) in self.all.iter().zip(&answers) {
            if let Answer::Cosigned(line) = answer
                && asked.witness.key.cosignature_in(&note).is_none()
                && asked.witness.key.cosignature_in(&format!("{note}{line}")).is_some()
            {
                note.push_str(line);
            }
        }

        let is_enough = self.policy.cosigned(&note).at.is_some();
        if is_enough && size > 0 && earlier.as_ref() != Some(&note) {
            self.ground.record(Voucher::Witnesses, Vouched { size, note, token: Hex(Vec::new()) }).await?;
        }
        Ok(is_enough || answers.iter().any(|answer| matches!(answer, Answer::FurtherOn)))
    }

    async fn ask(&self, asked: &Asked, checkpoint: &SignedCheckpoint) -> Result<Answer, Stop> {
        let Ground { log, keyring, metrics } = &self.ground;
        let alarm = |knows: String| {
            let name = &asked.witness.key.name;
            Stop::RolledBack(RolledBack(format!("the witness {name}, of witness_policy, has cosigned {knows}")))
        };
        let mut state = asked.state.lock().await;
        for _ in 0..ATTEMPTS {
            if state.size == checkpoint.size
                && let Some(line) = state.line.clone()
            {
                return Ok(Answer::Cosigned(line));
            }
            if state.size > checkpoint.size {
                let own = log.store.head().await?.tree.size();
                if state.size > own {
                    return Err(alarm(format!("a log of {} leaves, and this one has {own}", state.size)));
                }
                return Ok(Answer::FurtherOn);
            }

            let proof = log.store.prove(ProofPlan::consistency(state.size, checkpoint.size)).await?;
            let why = match asked.witness.add_checkpoint(state.size, &proof, &checkpoint.note).await {
                Ok(Reply::Cosigned(line)) => {
                    asked.health.succeed();
                    *state = State { size: checkpoint.size, line: Some(line.clone()) };
                    return Ok(Answer::Cosigned(line));
                }
                Ok(Reply::Knows(size)) => {
                    *state = State { size, line: None };
                    continue;
                }
                Ok(Reply::Inconsistent) => return Err(alarm(format!("another log of {} leaves", state.size))),
                Ok(Reply::UnknownLog) => {
                    let key = keyring.witness_key().await?.verifier_key;
                    format!(
                        "it answers 404; check its URL, which ends before /add-checkpoint, or give its operator {key}"
                    )
                }
                Ok(Reply::UnknownKey) => {
                    format!("it answers 403; give its operator {}", keyring.witness_key().await?.verifier_key)
                }
                Err(trouble) => trouble.0,
            };
            asked.health.fail(metrics, &why);
            break;
        }
        Ok(Answer::None)
    }
}

impl From<Error> for Stop {
    fn from(_: Error) -> Self {
        Self::Interrupted
    }
}

impl From<storage::Error> for Stop {
    fn from(failure: storage::Error) -> Self {
        Error::from(failure).into()
    }
}
