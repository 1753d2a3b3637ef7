//! The handlers of the tools that need the store.

use std::collections::HashSet;
use std::sync::Arc;

use answerd_api::tools::{
    Capture, Captured, Discard, Discarded, Filter, HandOver, HandedOver, Heading, HeldCalculation, ListPublications,
    Listed, Prepare, Prepared, ProducerRun, Publish, Published, Renew, Renewed, Revoke, Revoked, Withdraw, Withdrawn,
};
use answerd_api::{Error, Result, Scope};
use answerd_document::{Assistant, Control, Digest};

use crate::catalog::Catalog;
use crate::engine::{Asker, Claim};
use crate::gate::{Caller, Gate};
use crate::publications::{Framing, Publications};
use crate::tasks::detached;
use crate::tokens::Tokens;

/// What a handler has beside its arguments.
pub struct Call {
    pub caller: Caller,
    pub asker: Asker,
    pub gate: Arc<Gate>,
    pub publications: Arc<Publications>,
    pub tokens: Arc<Tokens>,
    /// The terms that an MCP client says its user confirmed.
    pub confirmed: Option<Digest>,
}

pub async fn capture(call: Call, Capture { producer, request }: Capture) -> Result<Captured> {
    call.asker.catalog.producer(&producer).map_err(|error| error.at("producer"))?;
    // A capture gives the answer, so it is withheld whenever asking is.
    call.asker.settings().withhold.check_tool(&producer, Some(Scope::Ask))?;

    let asked = call.asker.ask(&producer, request, Control::PRODUCER).await.map_err(|error| error.within("request"))?;
    if asked.control.is_some() {
        call.publications.note_capture(&call.caller, producer).await?;
    }
    Ok(Captured { answer: asked.answer, producer_control: asked.control, view: asked.view })
}

pub async fn prepare(call: Call, arguments: Prepare) -> Result<Prepared> {
    let Prepare { question, calculations, producer_runs, assistant, language, reference, dry_run } = arguments;
    let claims = claims(calculations, producer_runs)?;
    let assistant = assistant.unwrap_or_default();
    check_ids(&claims, &assistant)?;
    if question.trim().is_empty() {
        return Err(Error::invalid("the question is empty").at("question"));
    }

    let replayed = call.asker.replay(claims).await?;
    let language = language.unwrap_or_else(|| "en".to_owned());
    let framing = Framing { language, question, assistant, reference, row_key: None };
    call.publications.prepare(call.caller, framing, replayed, dry_run).await
}

pub async fn discard(call: Call, arguments: Discard) -> Result<Discarded> {
    call.publications.discard(&call.caller, arguments).await
}

pub async fn publish(call: Call, arguments: Publish) -> Result<Published> {
    call.publications.publish(&call.caller, arguments, call.confirmed).await
}

pub async fn revoke(publications: Arc<Publications>, arguments: Revoke) -> Result<Revoked> {
    publications.revoke(arguments).await
}

pub async fn renew(call: Call, arguments: Renew) -> Result<Renewed> {
    call.publications.renew(&call.caller, arguments, call.confirmed).await
}

pub async fn list(call: Call, mut arguments: ListPublications) -> Result<Listed> {
    resolve_alias(&call.asker.catalog, &mut arguments.filter);
    call.publications.list(&call.caller, arguments).await
}

pub async fn withdraw(call: Call, mut arguments: Withdraw) -> Result<Withdrawn> {
    resolve_alias(&call.asker.catalog, &mut arguments.filter);
    call.publications.withdraw(&call.caller, arguments).await
}

pub async fn replace_token(call: Call, arguments: HandOver) -> Result<HandedOver> {
    detached(async move {
        let handed = call.tokens.hand_over(call.caller.author(), arguments).await?;
        call.gate.note_replacement().await;
        Ok(handed)
    })
    .await
}

/// Puts a package's own name, which documents hold, in the place of an alias. A name that is not installed stays.
fn resolve_alias(catalog: &Catalog, filter: &mut Filter) {
    let Some(named) = &mut filter.package else { return };
    let name_end = named.find('@').unwrap_or(named.len());
    if let Ok(package) = catalog.package(&named[..name_end]) {
        named.replace_range(..name_end, &package.info.name);
    }
}

/// The calculations that a prepare claims, in whichever of its two lists.
fn claims(held: Option<Vec<HeldCalculation>>, runs: Option<Vec<ProducerRun>>) -> Result<Vec<Claim>> {
    let mut claims = Vec::new();
    match (held, runs) {
        (Some(held), None) => {
            let list = List { name: "calculations", control_schema: Control::REPLAY };
            for HeldCalculation { heading, replay_control } in held {
                claims.push(list.claim(claims.len(), heading, replay_control.producer.clone(), replay_control)?);
            }
        }
        (None, Some(runs)) => {
            let list = List { name: "producerRuns", control_schema: Control::PRODUCER };
            for ProducerRun { heading, producer, producer_control } in runs {
                let producer = producer.unwrap_or_else(|| producer_control.producer.clone());
                claims.push(list.claim(claims.len(), heading, producer, producer_control)?);
            }
        }
        _ => return Err(Error::invalid("give either calculations or producerRuns, and not both").at("calculations")),
    }
    Ok(claims)
}

/// One of a prepare's two lists.
struct List {
    name: &'static str,
    control_schema: &'static str,
}

impl List {
    fn claim(&self, index: usize, heading: Heading, producer: String, control: Control) -> Result<Claim> {
        let path = format!("{}[{index}]", self.name);
        if control.schema_version != self.control_schema {
            let message = format!(
                "{} takes controls of {}: an ask's replayControl goes in calculations, a capture's producerControl in \
                 producerRuns",
                self.name, self.control_schema
            );
            return Err(Error::invalid(message).at(path));
        }
        let id = heading.id.unwrap_or_else(|| (index + 1).to_string());
        let request = heading.request.unwrap_or_else(|| control.request.clone());
        Ok(Claim { id, label: heading.label.unwrap_or_default(), producer, request, control, path })
    }
}

/// Ids are distinct, and each explanation names one.
fn check_ids(claims: &[Claim], assistant: &Assistant) -> Result<()> {
    let mut ids = HashSet::new();
    for claim in claims {
        if !ids.insert(&*claim.id) {
            return Err(Error::invalid("two calculations have this id").at(format!("{}.id", claim.path)));
        }
    }

    for (index, explanation) in assistant.explanations.iter().enumerate() {
        if !ids.contains(&*explanation.calculation_id) {
            let path = format!("assistant.explanations[{index}].calculationId");
            return Err(Error::invalid("no calculation has this id")
                .at(path)
                .suggest(&explanation.calculation_id, ids));
        }
    }
    Ok(())
}
