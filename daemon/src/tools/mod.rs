//! The one table of tools that HTTP, MCP and the command line share.

mod ask;
mod builtin;
mod call;
mod inline;
mod profile;

use answerd_storage::Scope;
pub use ask::{Answered, Asker};
pub use builtin::{BUILTINS, Builtin, Discarded, Listed, Revoked};
pub use inline::Root;
pub use profile::{check_profile, check_profile_names};
use serde_json::{Value, json};

use crate::catalog::{Catalog, Producer};
use crate::error::{Code, Error, Result};

/// The groups that a profile can withhold. Revoking is in none, so withdrawing stays possible.
pub const GROUPS: [(&str, Scope); 3] = [("ask", Scope::Ask), ("prepare", Scope::Prepare), ("publish", Scope::Publish)];

#[derive(Clone, Copy)]
pub enum Tool<'a> {
    Builtin(&'static Builtin),
    Producer(&'a Producer),
}

/// The hints that MCP clients show to people.
#[derive(Clone, Copy)]
pub struct Hints {
    pub read_only: bool,
    pub destructive: bool,
    pub idempotent: bool,
    /// It reaches people beyond the caller.
    pub open_world: bool,
}

const PURE: Hints = Hints { read_only: true, destructive: false, idempotent: true, open_world: false };

/// A producer that is only declared is listed by `law_answer_capabilities`, and is no tool.
pub fn all(catalog: &Catalog) -> impl Iterator<Item = Tool<'_>> {
    let producers = catalog.producers.values().filter(|producer| !producer.plugins.is_empty());
    producers.map(Tool::Producer).chain(BUILTINS.iter().map(Tool::Builtin))
}

pub fn find<'a>(catalog: &'a Catalog, name: &str) -> Result<Tool<'a>> {
    let found = catalog.producers.get(name).map(Tool::Producer).or_else(|| builtin(name).map(Tool::Builtin));
    found.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no tool {name:?}")).suggest(name, all(catalog).map(Tool::name))
    })
}

pub fn builtin(name: &str) -> Option<&'static Builtin> {
    BUILTINS.iter().find(|tool| tool.name == name)
}

pub fn is_reserved(name: &str) -> bool {
    builtin(name).is_some() || GROUPS.iter().any(|(group, _)| *group == name)
}

impl<'a> Tool<'a> {
    pub fn name(self) -> &'a str {
        match self {
            Self::Builtin(tool) => tool.name,
            Self::Producer(producer) => &producer.info.id,
        }
    }

    pub fn description(self) -> &'a str {
        match self {
            Self::Builtin(tool) => &tool.description,
            Self::Producer(producer) => &producer.info.description,
        }
    }

    /// `None` when the arguments hold their own credential.
    pub fn scope(self) -> Option<Scope> {
        if let Self::Builtin(tool) = self { tool.scope } else { Some(Scope::Ask) }
    }

    pub fn hints(self) -> Hints {
        if let Self::Builtin(tool) = self { tool.hints } else { PURE }
    }

    pub fn input_schema(self) -> Value {
        let mut schema = match self {
            Self::Builtin(tool) => return tool.input.json.clone(),
            Self::Producer(producer) => producer.schema.json.clone(),
        };
        schema["properties"]["proof"] =
            json!({"type": "boolean", "description": "Also return the full result, as evaluation. It can be large."});
        schema
    }

    pub fn output_schema(self) -> Value {
        if let Self::Builtin(tool) = self { tool.output.clone() } else { answerd_plugin::schema::result::<Answered>() }
    }
}
