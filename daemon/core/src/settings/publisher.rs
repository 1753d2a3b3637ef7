//! What the site calls itself in the documents that it prepares.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

const LONGEST: usize = 200;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Publisher {
    pub name: Option<String>,
    pub contact: Option<String>,
}

impl Publisher {
    /// `None` while it has no name.
    pub fn as_signed(&self) -> Option<answerd_document::Publisher> {
        let [name, contact] = [&self.name, &self.contact].map(|text| text.as_deref().unwrap_or_default().trim());
        (!name.is_empty()).then(|| answerd_document::Publisher { name: name.to_owned(), contact: contact.to_owned() })
    }

    pub(super) fn check(&self) -> Result<()> {
        for (key, text) in [("name", &self.name), ("contact", &self.contact)] {
            let text = text.as_deref().unwrap_or_default().trim();
            ensure!(
                text.chars().count() <= LONGEST && !text.contains(char::is_control),
                "publisher.{key} must be one line of at most {LONGEST} characters"
            );
        }
        ensure!(self.contact.is_none() || self.as_signed().is_some(), "publisher.contact needs publisher.name");
        Ok(())
    }
}
