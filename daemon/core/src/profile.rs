//! The profile: the tools that the operator withholds from everyone.

use std::collections::BTreeMap;

use answerd_api::tools::{Arguments, BUILT_IN, EDITING, Revoke};
use answerd_api::{Code, Error, Result, Scope};
use serde::{Deserialize, Serialize};

/// The groups that a profile can withhold. Revoking is in none, so withdrawing stays possible.
const GROUPS: [(&str, Scope); 3] = [("ask", Scope::Ask), ("prepare", Scope::Prepare), ("publish", Scope::Publish)];

/// From a group or a tool to the reason that its callers are given.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Profile(BTreeMap<String, String>);

impl Profile {
    /// Fails if it withholds this tool, or the group of its scope.
    pub fn check_tool(&self, name: &str, scope: Option<Scope>) -> Result<()> {
        if let Some((group, _)) = GROUPS.iter().find(|(_, of_group)| Some(*of_group) == scope) {
            self.check_name(group)?;
        }
        self.check_name(name)
    }

    /// Fails if it withholds this very name.
    pub fn check_name(&self, name: &str) -> Result<()> {
        match self.0.get(name) {
            Some(reason) => Err(Error::new(Code::Forbidden, format!("this server withholds {name}: {reason}"))),
            None => Ok(()),
        }
    }

    /// Refuses a misspelt name, which would withhold nothing.
    pub fn check_spelling(&self, is_producer: impl Fn(&str) -> bool) -> anyhow::Result<()> {
        for name in self.0.keys() {
            if name == Revoke::TOOL {
                anyhow::bail!("withhold.{name} is refused: a publisher can always withdraw a page");
            }
            if !is_reserved(name) && !is_producer(name) {
                anyhow::bail!("withhold.{name} is neither a group (ask, prepare, publish) nor an installed tool");
            }
        }
        Ok(())
    }
}

/// Whether it is the name of a built-in tool or of a group, which no producer may have.
pub fn is_reserved(name: &str) -> bool {
    BUILT_IN.contains(&name) || EDITING.contains(&name) || GROUPS.iter().any(|(group, _)| *group == name)
}
