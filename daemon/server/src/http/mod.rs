//! The HTTP front.

mod api;
mod app;
mod body;
mod closed;
mod connections;
mod console;
mod copies;
mod cors;
mod documents;
mod health;
mod links;
mod log;
mod mcp;
mod mcp_endpoints;
mod openapi;
mod public;
mod replies;
mod reserve;
mod routes;
mod server;
mod stream;

pub use reserve::RESERVED_CONNECTIONS;
pub use server::start;
