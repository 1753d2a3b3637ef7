//! The appendix of a search: matches by meaning.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An outside model's guess. It is not computed by a plugin, and is never signed.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Neural {
    /// False when no embeddings service is set, or it failed.
    pub active: bool,
    /// Why one that is set was not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
    /// The closest first, however far they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<Match>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Match {
    /// A form's id, or a predicate's name.
    pub id: String,
    pub title: String,
    pub package: Option<String>,
    /// The cosine of its label and the query.
    pub score: f64,
}
