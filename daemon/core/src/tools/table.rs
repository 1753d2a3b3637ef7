//! The built-in tools: for each, its scope, its hints and its handler. Names and schemas come from the handler's types.

use std::pin::Pin;
use std::sync::{Arc, LazyLock};

use answerd_api::tools::Arguments;
use answerd_api::{Error, Result, Scope};
use answerd_plugin::schema;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value};

use super::editing::{self, Editor};
use super::storing::{self, Call};
use super::{asking, batches, forms};
use crate::catalog::Schema;
use crate::engine::Asker;
use crate::gate::SMALL_BODY;
use crate::publications::Publications;
use crate::settings::Limits;

pub static BUILT_IN: LazyLock<Vec<BuiltIn>> = LazyLock::new(|| {
    let writes = Hints { read_only: false, ..Hints::PURE };
    let erases = Hints { destructive: true, ..writes };
    vec![
        BuiltIn::computing(asking::capabilities),
        BuiltIn::computing(asking::packages),
        BuiltIn::computing(forms::list),
        BuiltIn::computing(forms::ask),
        BuiltIn::storing(storing::capture, Scope::Prepare, Hints { idempotent: false, ..writes }),
        BuiltIn {
            body_limit: |limits| limits.document.0,
            ..BuiltIn::storing(storing::prepare, Scope::Prepare, writes)
        },
        BuiltIn::storing(storing::discard, Scope::Prepare, erases),
        BuiltIn::storing(storing::publish, Scope::Publish, Hints { open_world: true, ..writes }),
        BuiltIn::withdrawing(storing::revoke, Hints { open_world: true, ..erases }),
        BuiltIn::storing(storing::renew, Scope::Publish, Hints { open_world: true, idempotent: false, ..writes }),
        BuiltIn::storing(storing::list, Scope::Publish, Hints::PURE),
        BuiltIn::storing(storing::withdraw, Scope::Publish, Hints { open_world: true, ..erases }),
        BuiltIn::computing(batches::read),
        BuiltIn::storing(batches::ask, Scope::Ask, Hints::PURE),
        BuiltIn::storing(batches::prepare, Scope::Prepare, writes),
        BuiltIn::storing(batches::publish, Scope::Publish, Hints { open_world: true, ..writes }),
        BuiltIn::storing(storing::replace_token, Scope::Admin, Hints { idempotent: false, ..erases }),
    ]
});

pub static EDITING: LazyLock<Vec<BuiltIn>> = LazyLock::new(|| {
    let overwrites = Hints { read_only: false, destructive: true, ..Hints::PURE };
    vec![
        BuiltIn::new(editing::read, Handler::Edits, None, Hints::PURE),
        BuiltIn::new(editing::edit_case, Handler::Edits, None, overwrites),
        BuiltIn::new(editing::write_draft, Handler::Edits, None, overwrites),
        BuiltIn::new(editing::check_draft, Handler::Edits, None, Hints::PURE),
    ]
});

pub struct BuiltIn {
    pub name: &'static str,
    pub description: String,
    pub scope: Option<Scope>,
    pub hints: Hints,
    pub input: Arc<Schema>,
    pub output: Value,
    pub named: NamedSchemas,
    pub body_limit: fn(&Limits) -> u64,
    pub handler: Handler,
}

/// Each adds a type, and the types within it, to a generator's definitions, and gives a reference to it.
#[derive(Clone, Copy)]
pub struct NamedSchemas {
    pub arguments: fn(&mut SchemaGenerator) -> schemars::Schema,
    pub reply: fn(&mut SchemaGenerator) -> schemars::Schema,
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

/// A handler, by what it needs.
pub enum Handler {
    /// No store, so `answerd mcp` runs it itself.
    Computes(Untyped<Asker>),
    Stores(Untyped<Call>),
    /// No token, since its arguments hold their own credential.
    Withdraws(Untyped<Arc<Publications>>),
    /// A user's own folder, which no daemon has.
    Edits(Untyped<Editor>),
}

/// A handler as a front needs it: from the arguments as they were sent to the reply as JSON.
type Untyped<Context> =
    Box<dyn Fn(Context, Value) -> Pin<Box<dyn Future<Output = Result<Vec<u8>>> + Send>> + Send + Sync>;

impl Hints {
    pub const PURE: Self = Self { read_only: true, destructive: false, idempotent: true, open_world: false };
}

/// The arguments of a tool whose schemas can be described.
trait Described: Arguments<Reply: JsonSchema> + JsonSchema + 'static {}

impl<A: Arguments<Reply: JsonSchema> + JsonSchema + 'static> Described for A {}

impl BuiltIn {
    fn computing<A: Described, F>(handler: fn(Asker, A) -> F) -> Self
    where
        F: Future<Output = Result<A::Reply>> + Send + 'static,
    {
        Self::new(handler, Handler::Computes, Some(Scope::Ask), Hints::PURE)
    }

    fn storing<A: Described, F>(handler: fn(Call, A) -> F, scope: Scope, hints: Hints) -> Self
    where
        F: Future<Output = Result<A::Reply>> + Send + 'static,
    {
        Self::new(handler, Handler::Stores, Some(scope), hints)
    }

    fn withdrawing<A: Described, F>(handler: fn(Arc<Publications>, A) -> F, hints: Hints) -> Self
    where
        F: Future<Output = Result<A::Reply>> + Send + 'static,
    {
        Self { body_limit: |_| SMALL_BODY, ..Self::new(handler, Handler::Withdraws, None, hints) }
    }

    fn new<Context: 'static, A: Described, F>(
        handler: fn(Context, A) -> F,
        kind: fn(Untyped<Context>) -> Handler,
        scope: Option<Scope>,
        hints: Hints,
    ) -> Self
    where
        F: Future<Output = Result<A::Reply>> + Send + 'static,
    {
        let (description, input) = describe::<A>();
        let schema = input.clone();
        let untyped: Untyped<Context> = Box::new(move |context, arguments| {
            let work = read(&schema, arguments).map(|arguments| handler(context, arguments));
            Box::pin(async { Ok(serde_json::to_vec(&work?.await?).expect("replies are plain data")) })
        });
        Self {
            name: A::TOOL,
            description,
            scope,
            hints,
            input,
            output: schema::result::<A::Reply>(),
            named: NamedSchemas {
                arguments: SchemaGenerator::subschema_for::<A>,
                reply: SchemaGenerator::subschema_for::<A::Reply>,
            },
            body_limit: |limits| limits.request.0 + SMALL_BODY,
            handler: kind(untyped),
        }
    }
}

/// A tool's description, which is the doc comment of its arguments, and their schema.
fn describe<A: JsonSchema>() -> (String, Arc<Schema>) {
    let Value::Object(mut schema) = schema::request::<A>() else { unreachable!("arguments are an object") };
    let description = schema.remove("description").unwrap_or_default();
    schema.entry("properties").or_insert(Map::new().into());
    schema.insert("additionalProperties".to_owned(), false.into());

    let schema = Schema::new(schema.into()).expect("our schemas are valid");
    (description.as_str().unwrap_or_default().to_owned(), Arc::new(schema))
}

fn read<A: Arguments>(schema: &Schema, mut arguments: Value) -> Result<A> {
    schema.accept(&mut arguments)?;
    serde_path_to_error::deserialize(arguments)
        .map_err(|error| Error::invalid(error.inner().to_string()).at(error.path().to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_tool_of_the_api_has_a_handler() {
        assert_eq!(BUILT_IN.iter().map(|tool| tool.name).collect::<Vec<_>>(), answerd_api::tools::BUILT_IN);
        assert_eq!(EDITING.iter().map(|tool| tool.name).collect::<Vec<_>>(), answerd_api::tools::EDITING);
    }
}
