//! What goes into rmcp and what comes out: screening a message, and wording a tool's result.

use answerd_document::json;
use answerd_plugin::view::View;
use rmcp::model::{CallToolRequestParams, CallToolResult, ContentBlock};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::text;

/// The key in a call's `_meta` under which [`screen`] tells the handler why the arguments are refused.
const REFUSED: &str = "answerd/refused";

/// A message that rmcp may see.
#[derive(Default)]
pub struct Screened {
    pub bytes: Vec<u8>,
    /// The id of the request, as JSON.
    pub id: Option<String>,
    /// The id of the request that it cancels.
    pub cancels: Option<String>,
}

/// rmcp would take a repeated key or an inexact number silently. This gives the message to hand it, or else the
/// JSON-RPC error to answer with.
pub fn screen(bytes: Vec<u8>) -> Result<Screened, Value> {
    let refusal = |id: &Value, code: i32, message: &str| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}});
    let problem = match json::parse(&bytes, json::MAX_DEPTH) {
        Ok(Value::Array(_)) => {
            return Err(refusal(&Value::Null, -32600, "batches are refused; send one message at a time"));
        }
        Ok(message) => {
            let id = message.get("method").and(message.get("id")).map(Value::to_string);
            let cancels =
                (message["method"] == "notifications/cancelled").then(|| message["params"]["requestId"].to_string());
            return Ok(Screened { bytes, id, cancels });
        }
        Err(problem) => Error::from(problem),
    };
    match serde_json::from_slice::<Value>(&bytes) {
        Ok(mut call)
            if call["method"] == "tools/call"
                && call["params"].is_object()
                && (call["params"]["_meta"].is_object() || call["params"]["_meta"].is_null()) =>
        {
            (call["params"]["arguments"], call["params"]["_meta"][REFUSED]) = (json!({}), json!(problem));
            Ok(Screened { bytes: call.to_string().into(), ..Screened::default() })
        }
        Ok(other) => Err(refusal(&other["id"], -32600, &problem.0.message)),
        Err(_) => Err(refusal(&Value::Null, -32700, &problem.0.message)),
    }
}

/// Read again by our own reader, so that `25.0` is `25` as on every other front.
pub fn arguments(request: &CallToolRequestParams, context: &super::Context) -> Result<Value> {
    if let Some(refusal) = context.meta.get(REFUSED).and_then(|refusal| Error::deserialize(refusal).ok()) {
        return Err(Error::new(
            if refusal.code() == crate::error::Code::TooLarge {
                refusal.code()
            } else {
                crate::error::Code::InvalidInput
            },
            refusal.0.message,
        ));
    }
    let text = request.arguments.as_ref().map_or_else(|| "{}".to_owned(), |arguments| json!(arguments).to_string());
    Ok(json::parse(text.as_bytes(), json::MAX_DEPTH)?)
}

/// The text and the structured content each hold all that the next step needs.
pub fn tool_result(outcome: Result<Value>) -> CallToolResult {
    let (mut result, reply) = match outcome {
        Ok(reply) => (CallToolResult::success(vec![ContentBlock::text(words(&reply))]), reply),
        Err(error) => (CallToolResult::error(vec![ContentBlock::text(json!(error).to_string())]), json!(error)),
    };
    result.structured_content = Some(reply);
    result
}

/// The view in words, and then everything else as JSON on one line.
fn words(reply: &Value) -> String {
    let (Ok(view), Some(fields)) = (View::deserialize(&reply["view"]), reply.as_object()) else {
        return reply.to_string();
    };
    let rest: std::collections::BTreeMap<_, _> = fields.iter().filter(|(name, _)| *name != "view").collect();
    format!("{}\n{}", text::view(&view), json!(rest))
}
