//! What [`plugin!`](crate::plugin) expands to. It runs natively too, so tests can speak JSON to a plugin.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::abi::{self, Credits, Manifest, ProducerInfo, RunOutput};
use crate::{Package, Refusal, Reply, Result, schema};

pub struct Plugin<P: 'static> {
    pub name: &'static str,
    pub version: &'static str,
    /// The authors, the licence and the repository, as Cargo gives them.
    pub credits: [&'static str; 3],
    pub producers: &'static [Producer<P>],
}

pub struct Producer<P> {
    pub id: &'static str,
    pub schemas: fn() -> Schemas,
    pub run: Option<Run<P>>,
}

/// Of the request, and of the result.
pub type Schemas = (Value, Option<Value>);
type Run<P> = fn(&P, &str) -> Result<Vec<u8>>;

impl<P: Package> Plugin<P> {
    pub fn describe(&self) -> Manifest {
        let [authors, license, repository] = self.credits;
        let (name, credits) = match self.name.strip_prefix("answerd-") {
            // One of this project's own. Without credits, its documents are in the format that every verifier reads.
            Some(name) => (name, None),
            None => (self.name, Credits::of(Some(&authors.replace(':', ", ")), Some(license), Some(repository))),
        };
        let producers = self.producers.iter().map(Producer::describe).collect();
        Manifest { abi: abi::VERSION, name: name.to_owned(), version: self.version.to_owned(), producers, credits }
    }

    /// Runs a producer on a JSON request, and gives the JSON of a [`RunOutput`].
    pub fn run(&self, package: &P, producer: &str, request: &str) -> Vec<u8> {
        let run = self.producers.iter().find(|known| known.id == producer).and_then(|known| known.run);
        run.ok_or_else(|| Refusal::new(format!("this plugin cannot run `{producer}`")))
            .and_then(|run| run(package, request))
            .unwrap_or_else(|refusal| to_json(&RunOutput::<(), ()>::Refused(refusal)))
    }
}

impl<P: Package> Producer<P> {
    fn describe(&self) -> ProducerInfo {
        let (mut request_schema, result_schema) = (self.schemas)();
        let mut take = |key| Some(request_schema.as_object_mut()?.remove(key)?.as_str()?.to_owned());
        let description = take("description").unwrap_or_default();
        let package_at = take(schema::PACKAGE_AT);
        if P::NEEDED && package_at.is_none() {
            require_package(&mut request_schema);
        }
        ProducerInfo {
            id: self.id.to_owned(),
            description,
            request_schema,
            result_schema,
            package_at: P::NEEDED.then(|| package_at.unwrap_or_else(|| "/package".to_owned())),
            declared_only: self.run.is_none(),
        }
    }
}

/// The host reads `package` to pick the package, so a request type need not declare it.
fn require_package(schema: &mut Value) {
    if schema["properties"].get("package").is_none() {
        schema["properties"]["package"] =
            json!({"type": "string", "description": "The package: a name, an alias or name@version."});
        let mut required = schema["required"].as_array().cloned().unwrap_or_default();
        required.push("package".into());
        schema["required"] = required.into();
    }
}

/// A function that can be a producer. `Shape` only tells the two signatures apart.
pub trait Function<P, Shape> {
    fn schemas(&self) -> Schemas;
    fn run(&self, package: &P, request: &str) -> Result<Vec<u8>>;
}

impl<P, F, Request, Out> Function<P, (Request, Out)> for F
where
    F: Fn(Request) -> Result<Out>,
    Request: DeserializeOwned + JsonSchema,
    Out: IntoReply,
{
    fn schemas(&self) -> Schemas {
        (schema::request::<Request>(), Some(schema::result::<Out::Result>()))
    }

    fn run(&self, _: &P, request: &str) -> Result<Vec<u8>> {
        self(parse(request)?).map(finish)
    }
}

impl<P, F, Request, Out> Function<P, (P, Request, Out)> for F
where
    F: Fn(&P, Request) -> Result<Out>,
    Request: DeserializeOwned + JsonSchema,
    Out: IntoReply,
{
    fn schemas(&self) -> Schemas {
        (schema::request::<Request>(), Some(schema::result::<Out::Result>()))
    }

    fn run(&self, package: &P, request: &str) -> Result<Vec<u8>> {
        self(package, parse(request)?).map(finish)
    }
}

pub trait IntoReply {
    type Result: Serialize + JsonSchema;
    fn into_reply(self) -> Reply<Self::Result>;
}

impl<T: Serialize + JsonSchema> IntoReply for T {
    type Result = T;
    fn into_reply(self) -> Reply<T> {
        Reply::new(self)
    }
}

impl<T: Serialize + JsonSchema> IntoReply for Reply<T> {
    type Result = T;
    fn into_reply(self) -> Self {
        self
    }
}

fn parse<T: DeserializeOwned>(request: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(request)).map_err(|error| {
        // The position is one in the host's canonical copy, which the asker never saw.
        let message = error.inner().to_string();
        let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
        Refusal::new(message).at(error.path().to_string())
    })
}

fn finish(out: impl IntoReply) -> Vec<u8> {
    out.into_reply().into_output().expect("a result must serialise as JSON")
}

pub(crate) fn to_json(message: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(message).expect("ABI messages are plain data")
}
