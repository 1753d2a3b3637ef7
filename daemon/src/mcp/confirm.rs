//! Asking the client's user to approve a publication, through elicitation.

use std::time::Duration;

use answerd_document::Digest;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
};
use serde_json::{Value, json};

use super::Context;
use crate::error::Pending;
use crate::service::now;
use crate::text::{self, inert};

const KEY: &str = "publish";
const PATIENCE: Duration = Duration::from_secs(600);

pub enum Asked {
    Confirmed,
    /// The user said no, or the client cannot ask. The operator can still approve.
    NotConfirmed,
    /// From 2026-07-28 on, the client asks and then calls again.
    Later(InputRequiredResult),
}

pub async fn ask(context: &Context, pending: &Pending) -> Asked {
    let can_ask = context
        .client_capabilities()
        .and_then(|it| it.elicitation)
        .is_some_and(|it| it.form.is_some() || it.url.is_none());
    let Some(question) = question(pending).filter(|_| can_ask) else { return Asked::NotConfirmed };
    if context.protocol_version().is_some_and(|version| version.as_str() >= ProtocolVersion::V_2026_07_28.as_str()) {
        let requests = [(KEY.to_owned(), InputRequest::Elicitation(question))].into();
        return Asked::Later(InputRequiredResult::new(Some(requests), Some(pending.terms.to_string())));
    }
    let answer = tokio::time::timeout(PATIENCE, context.peer.send_request(ServerRequest::ElicitRequest(question)));
    match context.ct.run_until_cancelled(answer).await {
        Some(Ok(Ok(answer))) if is_yes(&json!(answer)) => Asked::Confirmed,
        _ => Asked::NotConfirmed,
    }
}

/// The terms that the user confirmed between two rounds of one call. They count only if they are still the terms.
pub fn answered(request: &CallToolRequestParams) -> Option<Digest> {
    request.input_responses.as_ref()?.get(KEY).filter(|answer| is_yes(answer))?;
    request.request_state.as_ref()?.parse().ok()
}

fn question(pending: &Pending) -> Option<ElicitRequest> {
    let notices: String =
        pending.notices.iter().take(12).map(|notice| format!("\nNotice: {}", inert(&notice.text))).collect();
    let message = format!(
        "Publish this answer, with all its facts, to anyone who has its address?\n{}\nRead the preview first: {}\nIts question, in the agent's words: {:?}{notices}",
        pending.terms_in_words(),
        pending.preview_url,
        text::shortened(pending.question.clone(), 400),
    );
    let schema = json!({"type": "object", "properties": {KEY: {"type": "boolean", "title": "Publish it", "default": false}}, "required": [KEY]});
    serde_json::from_value(json!({"method": "elicitation/create", "params": {"mode": "form", "message": message, "requestedSchema": schema}})).ok()
}

fn is_yes(answer: &Value) -> bool {
    answer["action"] == "accept" && answer["content"][KEY] == true
}

impl Pending {
    pub fn terms_in_words(&self) -> String {
        let life = text::lifetime(self.ttl_seconds.map(|seconds| (seconds, now() + Duration::from_secs(seconds))));
        format!(
            "Published now, it stands {life}, and search engines {} index it.",
            if self.indexable { "may" } else { "are asked not to" }
        )
    }
}
