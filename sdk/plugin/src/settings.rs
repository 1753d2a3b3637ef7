//! What a package's owner says about files that have no place for it, such as a workbook.

use std::collections::BTreeMap;

use crate::abi::{Credits, PackageInfo};
use crate::{Files, Refusal, Result};

const CREDITS: [&str; 3] = ["author", "license", "source"];

/// Texts by name, from a file of the package.
#[derive(Default)]
pub struct Settings(BTreeMap<String, String>);

impl Files {
    /// Empty if the package has no such file.
    pub fn settings(&self) -> Result<Settings> {
        let Some(file) = self.get(Settings::FILE) else { return Ok(Settings::default()) };
        serde_json::from_str(&file.text()?).map(Settings).map_err(|error| Refusal::from(error).at(Settings::FILE))
    }
}

impl Settings {
    pub const FILE: &str = "answerd.json";

    /// `None` if it is absent or empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|text| text.trim()).filter(|text| !text.is_empty())
    }

    /// Gives the package these credits in place of its own, and refuses a setting that nothing reads.
    #[doc(hidden)]
    pub fn applied_to(&self, info: PackageInfo) -> Result<PackageInfo> {
        let known: Vec<_> = info.settings.iter().map(|field| &*field.id).chain(CREDITS).collect();
        if let Some(name) = self.0.keys().find(|name| !known.contains(&name.as_str())) {
            let message = format!("there is no setting {name:?}; this package has {}", known.join(", "));
            return Err(Refusal::new(message).at(Self::FILE).suggest(name, known));
        }

        let own = info.credits.clone().unwrap_or_default();
        let [author, license, source] = CREDITS.map(|name| self.get(name));
        let credits =
            Credits::of(author.or(Some(&own.author)), license.or(Some(&own.license)), source.or(Some(&own.source)));
        Ok(PackageInfo { credits, ..info })
    }
}
