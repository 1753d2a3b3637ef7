//! The profile: the tools that the operator withholds from everyone.

use super::{GROUPS, Tool};
use crate::config::Config;
use crate::error::{Code, Error, Result};

impl Tool<'_> {
    /// Fails if the profile withholds it, or its group.
    pub fn check_offered(self, config: &Config) -> Result<()> {
        if let Some((group, _)) = GROUPS.iter().find(|(_, scope)| Some(*scope) == self.scope()) {
            check_profile(config, group)?;
        }
        check_profile(config, self.name())
    }
}

/// `name` is a tool or a group.
pub fn check_profile(config: &Config, name: &str) -> Result<()> {
    config
        .withhold
        .get(name)
        .map_or(Ok(()), |reason| Err(Error::new(Code::Forbidden, format!("this server withholds {name}: {reason}"))))
}

/// A misspelt name in a profile would withhold nothing, so it stops the start.
pub fn check_profile_names(config: &Config, catalog: &crate::catalog::Catalog) -> anyhow::Result<()> {
    for name in config.withhold.keys() {
        if super::builtin(name).is_some_and(|tool| tool.takes_secret()) {
            anyhow::bail!("withhold.{name} is refused: a publisher can always withdraw a page");
        }
        if !super::is_reserved(name) && !catalog.producers.contains_key(name) {
            anyhow::bail!("withhold.{name} is neither a group (ask, prepare, publish) nor an installed tool");
        }
    }
    Ok(())
}
