//! One call on the daemon, from any front.

use std::collections::HashSet;
use std::sync::Arc;

use answerd_document::json::to_value;
use answerd_document::{Content, Control, Digest, State};
use answerd_storage::{Change, Record};
use serde_json::{Value, json};

use super::builtin::{
    Builtin, CaptureArguments, DiscardArguments, Discarded, Kind, ListArguments, Listed, PrepareArguments,
    PublishArguments, RevokeArguments, Revoked, Summary,
};
use super::{Asker, Tool};
use crate::error::{Error, Result};
use crate::gate::{Caller, Permit};
use crate::lifecycle::decide::Ask;
use crate::lifecycle::{self, Item};
use crate::service::Service;

impl Service {
    /// `confirmed` are the terms that an MCP client says its user confirmed. No argument can supply them.
    pub async fn call(self: &Arc<Self>, permit: Permit, arguments: Value, confirmed: Option<Digest>) -> Result<Value> {
        let builtin = super::builtin(permit.tool());
        let work = async {
            let Some(caller) = self.redeem(&permit).await? else {
                let tool = builtin.expect("only revoking needs no caller");
                let RevokeArguments { public_id, revoke_secret, dry_run } = tool.read(arguments)?;
                return Ok(to_value(&Revoked::new(self.revoke(&public_id, &revoke_secret, dry_run).await?, dry_run)));
            };

            let catalog = self.catalog(&caller.registry).await?;
            let asker = Asker { config: &self.config, catalog: &catalog, runner: &self.runner, caller: caller.id };
            match super::find(&catalog, permit.tool())? {
                Tool::Builtin(tool) if !tool.is_local() => {
                    self.call_stateful(&caller, asker, tool, arguments, confirmed).await
                }
                tool => asker.call(tool, arguments).await,
            }
        };

        let limit = self.config.limits.call_time;
        tokio::time::timeout(limit, work).await.unwrap_or_else(|_| {
            let error = Error::timeout(limit);
            Err(if builtin.is_some_and(|tool| !tool.hints.read_only) { error.of_unknown_effect() } else { error })
        })
    }

    async fn call_stateful(
        self: &Arc<Self>,
        caller: &Caller,
        asker: Asker<'_>,
        tool: &Builtin,
        arguments: Value,
        confirmed: Option<Digest>,
    ) -> Result<Value> {
        Ok(match tool.kind {
            Kind::Capture => {
                let CaptureArguments { producer, request } = tool.read(arguments)?;
                let asked = asker.catalog.producer(&producer).map_err(|error| error.at("producer"))?;
                // A capture gives the answer, so it is withheld whenever asking is.
                Tool::Producer(asked).check_offered(&self.config)?;
                let (captured, _) =
                    asker.run(&producer, request, Control::PRODUCER).await.map_err(|error| error.within("request"))?;
                if captured.producer_control.is_some() {
                    self.record(caller.author(), Change::Captured { caller: caller.id, producer }).await?;
                }
                to_value(&captured)
            }
            Kind::Prepare => {
                let arguments: PrepareArguments = tool.read(arguments)?;
                let dry_run = arguments.dry_run;
                let (content, items) = arguments.split()?;
                to_value(&self.prepare(caller, asker.catalog, content, items, dry_run).await?)
            }
            Kind::Discard => {
                let DiscardArguments { preparation_id } = tool.read(arguments)?;
                to_value(&Discarded { preparation_id: self.discard(caller, &preparation_id).await?, discarded: true })
            }
            Kind::Publish => {
                let PublishArguments { preparation_id, ttl_seconds, indexable, dry_run } = tool.read(arguments)?;
                let ask = Ask { ttl_seconds, indexable, approval: caller.approval, confirmed };
                to_value(&self.publish(caller, &preparation_id, ask, dry_run).await?)
            }
            Kind::List => {
                let ListArguments { page } = tool.read(arguments)?;
                let (records, total) = self.store.publications(caller.id, page.offset(), page.limit()).await?;
                to_value(&Listed {
                    publications: records.iter().filter_map(|record| self.summary(record)).collect(),
                    paging: page.paging(total, json!({})),
                })
            }
            Kind::Capabilities | Kind::Packages | Kind::Revoke => unreachable!("`call` answers these itself"),
        })
    }

    fn summary(&self, record: &Record) -> Option<Summary> {
        let (publication, state) = (record.publication.as_ref()?, lifecycle::state(record));
        Some(Summary {
            public_id: publication.public_id,
            public_url: self.public_url(publication.public_id),
            preparation_id: record.id,
            state,
            revoked: state == State::Revoked,
            published_at: publication.at,
            expires_at: publication.expires_at(),
            indexable: publication.options.indexable,
        })
    }
}

impl PrepareArguments {
    /// The caller's own words, and the calculations that they claim.
    fn split(self) -> Result<(Content, Vec<Item>)> {
        let (field, schema, runs): (_, _, Vec<_>) = match (self.calculations, self.producer_runs) {
            (Some(held), None) => (
                "calculations",
                Control::REPLAY,
                held.into_iter()
                    .map(|it| (it.heading, it.replay_control.producer.clone(), it.replay_control))
                    .collect(),
            ),
            (None, Some(runs)) => (
                "producerRuns",
                Control::PRODUCER,
                runs.into_iter().map(|it| (it.heading, it.producer, it.producer_control)).collect(),
            ),
            _ => {
                return Err(Error::invalid("give either calculations or producerRuns, and not both").at("calculations"));
            }
        };
        let (mut items, mut ids) = (Vec::new(), HashSet::new());
        for (index, (heading, producer, control)) in runs.into_iter().enumerate() {
            let path = format!("{field}[{index}]");
            if control.schema_version != schema {
                let message = format!(
                    "{field} takes controls of {schema}: an ask's replayControl goes in calculations, a capture's producerControl in producerRuns"
                );
                return Err(Error::invalid(message).at(path));
            } else if !ids.insert(heading.id.clone()) {
                return Err(Error::invalid("two calculations have this id").at(format!("{path}.id")));
            }
            items.push(Item {
                id: heading.id,
                label: heading.label.unwrap_or_default(),
                producer,
                request: heading.request,
                control,
                path,
            });
        }
        let assistant = self.assistant.unwrap_or_default();
        if let Some((index, it)) =
            assistant.explanations.iter().enumerate().find(|(_, it)| !ids.contains(&it.calculation_id))
        {
            let error = Error::invalid("no calculation has this id")
                .at(format!("assistant.explanations[{index}].calculationId"));
            return Err(error.suggest(&it.calculation_id, ids.iter().map(String::as_str)));
        } else if self.question.trim().is_empty() {
            return Err(Error::invalid("the question is empty").at("question"));
        }
        let language = self.language.unwrap_or_else(|| "en".to_owned());
        Ok((
            Content {
                format_version: Content::FORMAT_VERSION,
                language,
                question: self.question,
                assistant,
                calculations: Vec::new(),
            },
            items,
        ))
    }
}
