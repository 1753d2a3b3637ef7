//! Saying no to an input.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

pub type Result<T, E = Refusal> = std::result::Result<T, E>;

/// Why an input was not accepted. Any error or string converts into one, so `?` works.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    #[serde(default)]
    pub code: RefusalCode,
    pub message: String,
    /// The field at fault, such as `facts[0].args[1]`; for a package, `file:line:column`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Known names close to the one that was given.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nearest: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum RefusalCode {
    /// The request has the wrong shape.
    #[default]
    InvalidInput,
    /// The request states something that the package does not accept.
    FactError,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: RefusalCode::InvalidInput, message: message.into(), path: None, nearest: Vec::new() }
    }

    pub fn fact(message: impl Into<String>) -> Self {
        Self { code: RefusalCode::FactError, ..Self::new(message) }
    }

    pub fn at(self, path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// Places the path inside `parent`, for a refusal that came from checking one part of a request.
    pub fn within(self, parent: impl Display) -> Self {
        let path = match &self.path {
            Some(path) if path.starts_with('[') => format!("{parent}{path}"),
            Some(path) => format!("{parent}.{path}"),
            None => parent.to_string(),
        };
        self.at(path)
    }

    /// Offers the `known` names that are closest to `given`.
    pub fn suggest<'a>(self, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        Self { nearest: nearest(given, known), ..self }
    }
}

impl<E: Display> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self::new(error.to_string())
    }
}

/// Up to three of `known`, closest to `given` first.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let given = given.chars().take(128).collect::<String>().to_lowercase();
    let score = |name: &str| strsim::normalized_damerau_levenshtein(&given, &name.to_lowercase());
    let mut scored: Vec<(f64, &str)> = known.into_iter().map(|name| (score(name), name)).collect();
    scored.retain(|(score, _)| *score >= 0.3);
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    scored.into_iter().take(3).map(|(_, name)| name.to_owned()).collect()
}
