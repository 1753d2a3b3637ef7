//! MCP on rmcp, from the one table of tools.

mod confirm;
mod handler;
mod listing;
mod local;
mod message;
mod stdio;

pub(crate) use handler::{Admitted, Handler};
pub use local::Local;
pub(crate) use message::{Screened, screen, tool_result};
pub use stdio::serve_stdio;

type Context = rmcp::service::RequestContext<rmcp::RoleServer>;

/// Whether the client speaks 2026-07-28 or a later revision.
fn is_from_2026(context: &Context) -> bool {
    let first = rmcp::model::ProtocolVersion::V_2026_07_28;
    context.protocol_version().is_some_and(|version| version.as_str() >= first.as_str())
}
