//! The handlers of the tools that take one form and many cases.

use std::pin::pin;

use answerd_api::tools::{
    AskBatch, Case, Cases, Gist, Outcome, Outcomes, PrepareBatch, PublishBatch, PublishedBatch, ReadBatch, Refused,
    Table,
};
use answerd_api::{Code, Error, Result, Scope};
use answerd_document::{Assistant, Control, Digest};
use answerd_plugin::form::{Form, Values};
use answerd_plugin::view::{Block, View};
use answerd_render::Words;
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::Value;

use super::filling::{field_at, misfit};
use super::forms;
use super::storing::Call;
use crate::engine::{Asker, Replayed};
use crate::publications::{Framing, verdict_of};
use crate::spreadsheet::{self, Sheet, plain};
use crate::tasks::sized;

/// How many cases are under way together, so that their writes share a sync.
const AT_ONCE: usize = 64;
/// About how many times its bytes a file takes once it is read.
const GROWTH: u64 = 64;

pub async fn read(asker: Asker, ReadBatch { form, csv, language, habits }: ReadBatch) -> Result<Table> {
    let words = Words::among(language.as_deref().unwrap_or_default());
    let form = forms::open(&asker, &form, words.tag()).await?;
    let Some(csv) = csv else {
        return Ok(Table { delimiter: ',', columns: spreadsheet::template(&form.fields), rows: Vec::new() });
    };

    asker.share.grow(csv.len() as u64 * GROWTH)?;
    sized(csv.len(), || {
        let sheet = Sheet::open(&csv, &form.fields, habits, words).map_err(|error| error.at("csv"))?;
        Ok(Table { delimiter: sheet.delimiter(), columns: sheet.columns(), rows: sheet.rows().collect() })
    })
}

pub async fn ask(call: Call, AskBatch { cases }: AskBatch) -> Result<Outcomes> {
    answer_all(&call, cases, false).await
}

pub async fn prepare(call: Call, PrepareBatch { cases }: PrepareBatch) -> Result<Outcomes> {
    if !call.caller.has(Scope::Ask) {
        return Err(Error::new(Code::Forbidden, "this gives answers, so the token needs the scope ask too"));
    }
    answer_all(&call, cases, true).await
}

pub async fn publish(call: Call, arguments: PublishBatch) -> Result<PublishedBatch> {
    call.publications.publish_batch(&call.caller, arguments, call.confirmed).await
}

/// Answers as many of the first cases as the caller's rate and the call's time allow, and at least one.
async fn answer_all(call: &Call, Cases { form, language, mut cases }: Cases, prepares: bool) -> Result<Outcomes> {
    let settings = call.asker.settings();
    let deadline = tokio::time::Instant::now() + settings.limits.call_time / 2;
    let language = Words::among(language.as_deref().unwrap_or_default()).tag();
    let form = forms::open(&call.asker, &form, language).await?;
    settings.withhold.check_tool(&form.producer, Some(Scope::Ask))?;

    // Each case counts as a call. The gate has counted the first.
    let granted = 1 + (1..cases.len()).take_while(|_| call.gate.count(&call.caller).is_ok()).count();
    cases.truncate(granted);
    let batch = Batch { call, form: &form, language, prepares };
    let mut answers = pin!(stream::iter(cases).map(|case| batch.answer(case)).buffered(AT_ONCE));

    let mut outcomes = Vec::from_iter(answers.next().await.transpose()?);
    // What fails here fails again as the first of the rest, and is told then.
    while let Ok(Some(Ok(outcome))) = tokio::time::timeout_at(deadline, answers.next()).await {
        outcomes.push(outcome);
    }
    Ok(Outcomes { outcomes })
}

struct Batch<'a> {
    call: &'a Call,
    form: &'a Form,
    language: &'static str,
    prepares: bool,
}

impl Batch<'_> {
    /// Answers one case. What is wrong with the case is a refusal in the outcome, and any other failure is an error.
    async fn answer(&self, mut case: Case) -> Result<Outcome> {
        let mut values = self.form.values();
        values.append(&mut case.values);
        if let Some(refusal) = misfit(&self.form.fields, &values) {
            return Ok(Outcome { refusal: Some(refusal), ..Outcome::default() });
        }

        // With a share of its own, which ends with it.
        let asker = self.call.asker.with_share(self.call.gate.budget().share());
        let response_hash = match case.response_hash {
            Some(known) if self.prepares => known,
            _ => match self.ask(&asker, &values).await? {
                Outcome { response_hash: Some(found), .. } if self.prepares => found,
                outcome => return Ok(outcome),
            },
        };
        match asker.repeat(&self.form.producer, self.form.fill(&values), response_hash).await {
            Ok(replayed) => self.prepare(case, replayed).await,
            Err(error) => self.refusal_for(error, &values),
        }
    }

    async fn ask(&self, asker: &Asker, values: &Values) -> Result<Outcome> {
        let asked = match asker.ask(&self.form.producer, self.form.fill(values), Control::REPLAY).await {
            Ok(asked) => asked,
            Err(error) => return self.refusal_for(error, values),
        };
        let gist = gist_of(&asked.answer, &asked.view);
        let Some(control) = asked.control else {
            let message = [vec![gist.verdict], gist.notices].concat().join(" ");
            return Ok(Outcome { refusal: Some(Refused { field: None, message }), ..Outcome::default() });
        };
        self.answered(gist, control.response_hash)
    }

    async fn prepare(&self, Case { question, reference, key, .. }: Case, replayed: Replayed) -> Result<Outcome> {
        let calculation = &replayed.calculations[0];
        let outcome = self.answered(gist_of(&calculation.answer, &calculation.view), calculation.response_hash)?;
        let framing = Framing {
            language: self.language.to_owned(),
            question: question.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| self.form.title.clone()),
            assistant: Assistant::default(),
            reference,
            row_key: Some(key.unwrap_or_default()),
        };
        let prepared = self.call.publications.prepare(self.call.caller.clone(), framing, replayed, false).await?;
        Ok(Outcome { preparation_id: prepared.preparation_id, preview_url: prepared.preview_url, ..outcome })
    }

    fn answered(&self, gist: Gist, response_hash: Digest) -> Result<Outcome> {
        self.call.asker.share.grow(answerd_document::json::write(&gist).len() as u64)?;
        Ok(Outcome { answer: Some(gist), response_hash: Some(response_hash), ..Outcome::default() })
    }

    fn refusal_for(&self, error: Error, values: &Values) -> Result<Outcome> {
        if !matches!(error.code, Code::InvalidInput | Code::FactError | Code::TooLarge) {
            return Err(error);
        }
        let field = error.path.as_deref().and_then(|path| field_at(self.form, values, path));
        Ok(Outcome { refusal: Some(Refused { field, message: error.message.clone() }), ..Outcome::default() })
    }
}

fn gist_of(answer: &Value, view: &Value) -> Gist {
    let view = View::deserialize(view).unwrap_or_default();
    let notice = |block: &Block| if let Block::Notice { text, .. } = block { Some(text.clone()) } else { None };
    let value = [&answer["value"], &answer["truthStatus"]].into_iter().find(|value| !value.is_null());
    Gist {
        status: answer["evaluationStatus"].as_str().unwrap_or_default().to_owned(),
        value: value.map(in_one_cell).unwrap_or_default(),
        verdict: verdict_of(&view),
        needs: Vec::deserialize(&answer["needs"]).unwrap_or_default(),
        may_need: Vec::deserialize(&answer["mayNeed"]).unwrap_or_default(),
        notices: view.blocks.iter().filter_map(notice).collect(),
    }
}

/// A value as a cell's text. A list of none or one needs no brackets.
fn in_one_cell(value: &Value) -> String {
    match value.as_array().map(Vec::as_slice) {
        Some([]) => String::new(),
        Some([only]) => in_one_cell(only),
        _ => plain(value),
    }
}
