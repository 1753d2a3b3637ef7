//! Re-executing calculations, and freezing them as a document.

use std::sync::Arc;

use answerd_document::{Checks, Content, Control, Digest, Document, Instant, json};
use answerd_storage::{self as storage, Change, Event, Guard, Pins, PreparationId, Record, random};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Notice, decide, notices};
use crate::catalog::{Catalog, Job, Ran};
use crate::error::{Code, Error, Mismatch, Result};
use crate::gate::Caller;
use crate::runner::sized;
use crate::service::{Service, now};

/// One calculation as a caller claims it.
pub struct Item {
    pub id: String,
    pub label: String,
    pub producer: String,
    pub request: Value,
    pub control: Control,
    /// Where it stands in the arguments.
    pub path: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Prepared {
    /// This and the next three are null after a dry run.
    pub preparation_id: Option<PreparationId>,
    /// Show this to a person before publishing. Anyone with the link can read it.
    pub preview_url: Option<String>,
    /// When the preview ends, and with it the chance to publish.
    pub expires_at: Option<Instant>,
    pub document_hash: Option<Digest>,
    pub content_hash: Digest,
    pub calculation_count: usize,
    pub notices: Vec<Notice>,
    /// True when you have published this very content already, so that it is public now.
    #[serde(default)]
    pub published: bool,
    pub dry_run: bool,
}

impl Service {
    /// `content` has no calculations yet: they come only from running `items` again.
    pub async fn prepare(
        self: &Arc<Self>,
        caller: &Caller,
        catalog: &Catalog,
        mut content: Content,
        items: Vec<Item>,
        dry_run: bool,
    ) -> Result<Prepared> {
        let (pins, size) = self.re_execute(caller, catalog, items, &mut content).await?;
        let (calculation_count, prepared_at) = (content.calculations.len(), now());
        let (notices, content_hash, bytes) = sized(size, || {
            let document = Document { nonce: hex::encode(random::<16>()), prepared_at, content };
            let (bytes, content_hash) = document.to_bytes();
            (notices(&document.content), content_hash, bytes)
        });
        self.check_size(bytes.len())?;
        let repeat = self.keys().repeat_key(caller.id, content_hash);
        // Once begun, the writes finish even if the caller leaves, so that no body is left without its event.
        let (service, caller) = (self.clone(), caller.clone());
        let record =
            tokio::spawn(async move { service.store_once(&caller, repeat, (bytes, pins), prepared_at, dry_run).await })
                .await??;
        let published = record.as_ref().is_some_and(|record| record.publication.is_some());
        let record = record.filter(|_| !dry_run);
        Ok(Prepared {
            preparation_id: record.as_ref().map(|record| record.id),
            preview_url: record.as_ref().map(|record| self.preview_url(record.id)),
            expires_at: record.as_ref().map(|record| record.preview_until),
            document_hash: record.as_ref().map(|record| record.document),
            content_hash,
            calculation_count,
            notices,
            published,
            dry_run,
        })
    }

    /// Gives what the calculations need, and about how many bytes they take.
    async fn re_execute(
        &self,
        caller: &Caller,
        catalog: &Catalog,
        items: Vec<Item>,
        content: &mut Content,
    ) -> Result<(Pins, usize)> {
        let (mut jobs, mut mismatches) = (Vec::new(), Vec::new());
        for mut item in items {
            let job = self.job_for(catalog, &mut item)?;
            mismatches.extend(item.differences_before_running(&job));
            jobs.push((item, job));
        }
        refuse(mismatches)?;
        let (mut pins, mut size, mut mismatches) = (Pins::default(), 0, Vec::new());
        for (item, job) in jobs {
            match self
                .runner
                .run(caller.id, |cancel| job.run(cancel))
                .await?
                .map_err(|error| error.within(format!("{}.request", item.path)))?
            {
                Ran::Stopped { status, .. } => {
                    mismatches.push(item.mismatch("evaluationStatus", "a finished run", status))
                }
                Ran::Finished(run) => {
                    let differences = Checks::differences(
                        (item.control.checks, item.control.response_hash),
                        (run.checks, run.response_hash),
                    );
                    mismatches.extend(differences.iter().map(|it| item.mismatch(it.check, it.expected, it.actual)));
                    size += run.size;
                    self.check_size(size)?;
                    content.calculations.push(run.freeze(item.id, item.label, &mut pins));
                }
            }
        }
        refuse(mismatches).map(|()| (pins, size))
    }

    fn job_for(&self, catalog: &Catalog, item: &mut Item) -> Result<Job> {
        let producer = catalog.producer(&item.producer).map_err(|error| error.at(&item.path))?;
        crate::tools::check_profile(&self.config, &item.producer)?;
        let job = catalog.job(&item.producer, item.request.take(), &self.config.limits);
        let job = job.map_err(|error| error.within(format!("{}.request", item.path)))?;
        if item.control.request != job.request {
            // A copy that is not even a valid request is just another difference.
            let _ = producer.normalize(&mut item.control.request, &self.config.limits);
        }
        Ok(job)
    }

    fn check_size(&self, size: usize) -> Result<()> {
        let limit = self.config.limits.document.0;
        if size as u64 > limit {
            Err(Error::too_large("the document", limit).with(|details| details.code = Code::AnswersTooLarge))
        } else {
            Ok(())
        }
    }

    /// Stores the document, unless the caller has the same content in an open preview. A dry run stores nothing.
    async fn store_once(
        &self,
        caller: &Caller,
        repeat: Digest,
        (bytes, pins): (Vec<u8>, Pins),
        at: Instant,
        dry_run: bool,
    ) -> Result<Option<Record>> {
        let _only_one = self.locks.repeat(repeat).lock().await;
        if let Some(id) = self.store.repeat_of(repeat).await?
            && let Some(record) = self.store.record(id).await?.filter(|record| decide::preview_is_open(record, now()))
        {
            return Ok(Some(record));
        }
        let (size, quota) = (bytes.len() as u64, caller.quota);
        let over_quota = || {
            let message = format!(
                "this token's open documents would pass its quota of {} bytes; discard or revoke some",
                quota.unwrap_or_default()
            );
            Error::new(Code::AnswersTooLarge, message)
        };
        if let Some(quota) = quota
            && self.store.usage(caller.id).await?.bytes + size > quota
        {
            return Err(over_quota());
        } else if dry_run {
            return Ok(None);
        }
        let (id, document) = (PreparationId::random(), sized(bytes.len(), || Digest::of(&bytes)));
        self.store.put_body(id, &bytes, repeat).await?;
        let (preview, preview_until) = (Digest::of(self.keys().preview_token(id)), at + self.config.preview_ttl);
        let change = Change::Prepared { id, caller: caller.id, preview, preview_until, document, size, pins };
        let outcome = match now().since(at) < super::sweep::LONGEST_WRITE {
            true => self.store.append(Event { at, change }, Guard { quota, ..caller.author().guard() }).await,
            false => Err(storage::Error::Busy),
        };
        match outcome {
            Ok(()) => Ok(self.store.record(id).await.map_err(|error| Error::from(error).of_unknown_effect())?),
            // The event may yet turn out to be durable, so its body stays until the sweep can tell.
            Err(unknown @ storage::Error::Unknown(_)) => Err(unknown.into()),
            Err(refusal) => {
                let _ = self.store.erase(&[id]).await;
                Err(if matches!(refusal, storage::Error::OverQuota) { over_quota() } else { refusal.into() })
            }
        }
    }
}

impl Item {
    /// These need no run, and would often make it fail with a less telling error.
    fn differences_before_running(&self, job: &Job) -> Vec<Mismatch> {
        let (claimed, case_hash) = (self.control.checks, Digest::of(json::canonical(&job.request)));
        let actual = Checks {
            case_hash,
            code_hash: job.plugin.hash,
            program_hash: job.program_hash,
            rust_code_hash: job.plugin.hash,
            ..claimed
        };
        let differences = Checks::differences((claimed, case_hash), (actual, case_hash));
        let copy = (self.control.request != job.request)
            .then(|| self.mismatch("request", Digest::of(json::canonical(&self.control.request)), case_hash));
        let producer = (self.control.producer != job.producer)
            .then(|| self.mismatch("producer", &self.control.producer, &job.producer));
        copy.into_iter()
            .chain(producer)
            .chain(differences.iter().map(|it| self.mismatch(it.check, it.expected, it.actual)))
            .collect()
    }

    fn mismatch(&self, check: &str, expected: impl ToString, actual: impl ToString) -> Mismatch {
        Mismatch {
            id: self.id.clone(),
            check: check.to_owned(),
            expected: expected.to_string(),
            actual: actual.to_string(),
        }
    }
}

fn refuse(mismatches: Vec<Mismatch>) -> Result<()> {
    if mismatches.is_empty() {
        return Ok(());
    }
    let named: Vec<_> = mismatches.iter().map(|it| format!("{} of {:?}", it.check, it.id)).collect();
    let message = format!(
        "a second run does not match the control: {}. Nothing was stored; ask again and use the new control",
        named.join(", ")
    );
    Err(Error::new(Code::ReplayMismatch, message).with(|details| details.mismatches = mismatches))
}
