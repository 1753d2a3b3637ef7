//! Asking the client's user to approve a publication, through elicitation.

use std::time::Duration;

use answerd_api::text::shortened;
use answerd_api::tools::Pending;
use answerd_document::{Digest, Instant, json};
use answerd_render::inert;
use rmcp::model::{CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ServerRequest};
use serde_json::{Value, json};

use super::{Context, is_from_2026};

/// The name of the question, and of its one field.
const KEY: &str = "publish";
const PATIENCE: Duration = Duration::from_secs(600);
const MOST_NOTICES: usize = 12;

pub enum Asked {
    Confirmed,
    /// The user said no, or the client cannot ask. The operator can still approve.
    NotConfirmed,
    /// From 2026-07-28 on, the client asks and then calls again.
    Later(InputRequiredResult),
}

pub async fn ask(context: &Context, pending: &Pending, now: Instant) -> Asked {
    if !can_show_form(context) {
        return Asked::NotConfirmed;
    }
    let question = question(pending, now);
    if is_from_2026(context) {
        let requests = [(KEY.to_owned(), InputRequest::Elicitation(question))].into();
        return Asked::Later(InputRequiredResult::new(Some(requests), Some(pending.terms.to_string())));
    }

    let answer = tokio::time::timeout(PATIENCE, context.peer.send_request(ServerRequest::ElicitRequest(question)));
    match context.ct.run_until_cancelled(answer).await {
        Some(Ok(Ok(answer))) if is_yes(&json::to_value(&answer)) => Asked::Confirmed,
        _ => Asked::NotConfirmed,
    }
}

/// The terms that the user confirmed between two rounds of one call. They count only if they are still the terms.
pub fn answered(request: &CallToolRequestParams) -> Option<Digest> {
    if !is_yes(request.input_responses.as_ref()?.get(KEY)?) {
        return None;
    }
    request.request_state.as_ref()?.parse().ok()
}

/// A client that names neither kind of elicitation means forms.
fn can_show_form(context: &Context) -> bool {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    elicitation.is_some_and(|kinds| kinds.form.is_some() || kinds.url.is_none())
}

fn question(pending: &Pending, now: Instant) -> ElicitRequest {
    let (asked, yes) = match &pending.batch {
        Some(batch) => (
            format!("Publish these {} answers, with all their facts, to anyone who has their addresses?", batch.count),
            "Publish them all",
        ),
        None if pending.renews => ("Give this public answer a new expiry?".to_owned(), "Renew it"),
        None => ("Publish this answer, with all its facts, to anyone who has its address?".to_owned(), "Publish it"),
    };
    let mut lines = vec![
        asked,
        pending.terms_in_words(now),
        format!("Read the {} first: {}", if pending.renews { "page" } else { "preview" }, pending.preview_url),
        format!("Its question, in the agent's words: {:?}", shortened(pending.question.clone(), 400)),
    ];
    for notice in pending.notices.iter().take(MOST_NOTICES) {
        lines.push(format!("Notice: {}", inert(&notice.text, &[])));
    }
    for other in pending.batch.iter().flat_map(|batch| &batch.documents).skip(1) {
        lines.push(format!("Another of them: {}", other.preview_url));
    }

    let schema = json!({
        "type": "object",
        "properties": {KEY: {"type": "boolean", "title": yes, "default": false}},
        "required": [KEY],
    });
    let params = json!({"mode": "form", "message": lines.join("\n"), "requestedSchema": schema});
    ElicitRequest::new(serde_json::from_value(params).expect("this is a form as MCP defines one"))
}

fn is_yes(answer: &Value) -> bool {
    answer["action"] == "accept" && answer["content"][KEY] == true
}
