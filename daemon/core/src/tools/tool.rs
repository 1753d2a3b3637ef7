//! One tool, built in or a plugin's, as the gate and the fronts see it.

use std::sync::Arc;

use answerd_api::tools::Answered;
use answerd_api::{Code, Error, Result, Scope};
use answerd_plugin::schema;
use serde_json::{Value, json};

use super::table::{BUILT_IN, BuiltIn, EDITING, Handler, Hints, NamedSchemas};
use crate::catalog::{Catalog, Producer};
use crate::gate::Action;
use crate::settings::Settings;

pub struct Tool(Kind);

enum Kind {
    BuiltIn(&'static BuiltIn),
    Producer(Arc<Producer>),
}

impl Tool {
    /// A producer that is only declared is listed by `law_answer_capabilities`, and is not among these.
    pub fn all(catalog: &Catalog) -> impl Iterator<Item = Self> {
        let producers = catalog.producers.values().filter(|producer| !producer.is_declared_only());
        let producers = producers.cloned().map(Kind::Producer);
        producers.chain(BUILT_IN.iter().map(Kind::BuiltIn)).map(Self)
    }

    pub fn editing() -> impl Iterator<Item = Self> {
        EDITING.iter().map(Kind::BuiltIn).map(Self)
    }

    pub fn find(catalog: &Catalog, name: &str) -> Result<Self> {
        if let Some(producer) = catalog.producers.get(name) {
            return Ok(Self(Kind::Producer(producer.clone())));
        }
        Self::built_in(name).ok_or_else(|| {
            let known: Vec<_> = Self::all(catalog).collect();
            Error::new(Code::NotFound, format!("there is no tool {name:?}")).suggest(name, known.iter().map(Self::name))
        })
    }

    pub fn built_in(name: &str) -> Option<Self> {
        BUILT_IN.iter().find(|tool| tool.name == name).map(Kind::BuiltIn).map(Self)
    }

    pub fn name(&self) -> &str {
        match &self.0 {
            Kind::BuiltIn(tool) => tool.name,
            Kind::Producer(producer) => &producer.info.id,
        }
    }

    pub fn description(&self) -> &str {
        match &self.0 {
            Kind::BuiltIn(tool) => &tool.description,
            Kind::Producer(producer) => &producer.info.description,
        }
    }

    pub fn hints(&self) -> Hints {
        match &self.0 {
            Kind::BuiltIn(tool) => tool.hints,
            Kind::Producer(_) => Hints::PURE,
        }
    }

    pub fn input_schema(&self) -> Value {
        match &self.0 {
            Kind::BuiltIn(tool) => tool.input.json.clone(),
            Kind::Producer(producer) => {
                let description = "Also return the full result, as evaluation. It can be large.";
                let mut schema = producer.schema.json.clone();
                schema["properties"]["proof"] = json!({"type": "boolean", "description": description});
                schema
            }
        }
    }

    pub fn output_schema(&self) -> Value {
        match &self.0 {
            Kind::BuiltIn(tool) => tool.output.clone(),
            Kind::Producer(_) => schema::result::<Answered>(),
        }
    }

    /// `None` for a producer, whose request is no type of ours.
    pub fn named_schemas(&self) -> Option<NamedSchemas> {
        match &self.0 {
            Kind::BuiltIn(tool) => Some(tool.named),
            Kind::Producer(_) => None,
        }
    }

    /// Whether it can be answered without a store.
    pub fn only_computes(&self) -> bool {
        matches!(self.handler(), None | Some(Handler::Computes(_) | Handler::Edits(_)))
    }

    /// `None` for a built-in tool.
    pub fn producer(&self) -> Option<&Producer> {
        match &self.0 {
            Kind::BuiltIn(_) => None,
            Kind::Producer(producer) => Some(producer),
        }
    }

    /// `None` for a producer.
    pub(super) fn handler(&self) -> Option<&'static Handler> {
        match self.0 {
            Kind::BuiltIn(tool) => Some(&tool.handler),
            Kind::Producer(_) => None,
        }
    }
}

impl Action for Tool {
    fn scope(&self) -> Option<Scope> {
        match &self.0 {
            Kind::BuiltIn(tool) => tool.scope,
            Kind::Producer(_) => Some(Scope::Ask),
        }
    }

    fn check_offered(&self, settings: &Settings) -> Result<()> {
        settings.withhold.check_tool(self.name(), self.scope())
    }

    fn body_limit(&self, settings: &Settings) -> u64 {
        match &self.0 {
            Kind::BuiltIn(tool) => (tool.body_limit)(&settings.limits),
            Kind::Producer(_) => settings.limits.request.0,
        }
    }
}
