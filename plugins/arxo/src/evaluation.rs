//! The engine's document: kept whole as the result, and read only as far as the view needs.

use std::collections::{BTreeMap, BTreeSet};

use answerd_plugin::Result;
use answerd_plugin::abi::RUNTIME_ERROR;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::canon::parsed;

/// The engine's evaluation document, without its resultHash.
#[derive(Serialize, JsonSchema)]
pub struct Document(#[schemars(with = "BTreeMap<String, Value>")] BTreeMap<String, Box<RawValue>>);

pub struct Evaluation {
    pub document: Document,
    /// The first result, or null after a fatal issue.
    pub result: Value,
    pub issues: Vec<Issue>,
    pub positions: Vec<Value>,
    pub nodes: Vec<ProofNode>,
}

#[derive(Deserialize)]
pub struct Issue {
    pub code: String,
    pub severity: String,
    pub message: String,
    #[serde(default)]
    pub details: Value,
}

#[derive(Deserialize)]
pub struct ProofNode {
    pub id: String,
    pub kind: String,
    pub rule: Option<String>,
    #[serde(default)]
    pub premises: Vec<String>,
    /// Most nodes do not support the answer, so these are read only when one does.
    pub conclusion: Option<Box<RawValue>>,
    pub attributes: Option<Box<RawValue>>,
}

#[derive(Default, Deserialize)]
struct Graph {
    nodes: Vec<ProofNode>,
}

impl Evaluation {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut document = Document(serde_json::from_slice(bytes)?);
        document.0.remove("resultHash");
        let result = document.part::<Vec<Value>>("results")?.into_iter().next().unwrap_or_default();
        let issues = document.part("issues")?;
        let positions = document.part("positions")?;
        let graph = document.part::<Graph>("proofGraph")?;
        Ok(Self { document, result, issues, positions, nodes: graph.nodes })
    }

    /// The `evaluationStatus`. With no result, it is the code of the issue that stopped the engine.
    pub fn status(&self) -> &str {
        let fatal =
            || self.issues.iter().find(|issue| issue.severity == "fatal").map_or(RUNTIME_ERROR, |issue| &issue.code);
        self.result["evaluationStatus"].as_str().unwrap_or_else(fatal)
    }

    /// The nodes that the result rests on, each after its premises. The proof graph holds every derivation besides.
    pub fn support(&self) -> Vec<&ProofNode> {
        let by_id: BTreeMap<_, _> = self.nodes.iter().map(|node| (&*node.id, node)).collect();
        let statuses = self.result["normativeStatusSupports"].as_array().into_iter().flatten();
        let roots = statuses.flat_map(|status| status["proof"].as_array()).flatten().chain([&self.result["proof"]]);
        let mut open: Vec<_> =
            roots.filter_map(Value::as_str).filter_map(|id| Some((*by_id.get(id)?, false))).collect();

        // The result names no premise for a conclusion that was defeated, though the defeat is what explains it.
        let asked = self.result["proof"]
            .as_str()
            .and_then(|id| by_id.get(id))
            .map(|node| parsed(&node.conclusion))
            .unwrap_or_default();
        let defeats =
            self.nodes.iter().filter(|node| node.kind == "defeat" && parsed(&node.conclusion) == asked["literal"]);
        open.extend(defeats.map(|node| (node, false)));

        let mut seen = BTreeSet::new();
        let mut ordered = Vec::new();
        while let Some((node, is_ready)) = open.pop() {
            if is_ready {
                ordered.push(node);
            } else if seen.insert(&node.id) {
                open.push((node, true));
                open.extend(node.premises.iter().rev().filter_map(|id| Some((*by_id.get(&**id)?, false))));
            }
        }
        ordered
    }
}

impl Document {
    fn part<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        Ok(self.0.get(name).map(|raw| serde_json::from_str(raw.get())).transpose()?.unwrap_or_default())
    }
}

/// The items of an array, or none of anything else.
pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
