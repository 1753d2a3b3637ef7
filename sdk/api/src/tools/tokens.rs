//! Replacing a token.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Secret;

/// Ends a token, and gives a new one its rights, pages and previews. Only when the operator asks for it.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HandOver {
    /// The token's name.
    pub name: String,
    pub new_name: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct HandedOver {
    pub name: String,
    /// It is given this once.
    pub token: Secret,
}
