//! A plugin that wraps an existing engine, and runs it on a package.
//!
//! A package is `.rego` files, any `data.json` files and an optional `policy.json`, so a bundle from `opa build` is one.
//! Regorus is built without its clock, randomness and network, so a policy that calls for one of them fails instead of
//! giving an answer that would not repeat.

use std::collections::BTreeSet;

use answerd_plugin::form::{Form, Wanted};
use answerd_plugin::prelude::*;
use answerd_plugin::{File, Settings};
use regorus::Engine;
use serde_json::{Map, Value};

const MANIFEST: &str = "policy.json";

struct Policy {
    engine: Engine,
    /// The Rego package whose `allow` and `deny` rules decide.
    entry: String,
    form: Option<Form>,
}

/// `policy.json`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Manifest {
    name: String,
    version: String,
    title: String,
    entry: String,
    /// Only the policy knows what its `input` holds, so it brings its own form.
    form: Option<Form>,
}

/// Decides whether a policy allows a request, and gives the reasons for a denial.
///
/// It is allowed when the policy's rule `allow` is true and its set `deny` is empty.
#[derive(Deserialize, JsonSchema)]
struct Request {
    /// What the policy sees as `input`.
    input: Map<String, Value>,
}

#[derive(Serialize, JsonSchema)]
struct Decision {
    allowed: bool,
    reasons: Vec<String>,
}

impl Package for Policy {
    fn load(files: &Files, _dependencies: &[Files]) -> Result<Load<Self>> {
        let mut engine = Engine::new();
        let mut packages = BTreeSet::new();
        let mut deciding = BTreeSet::new();
        for file in files.iter().filter(|file| file.path.ends_with(".rego")) {
            let text = file.text()?;
            let decides = text.lines().any(|line| line.trim_start_matches("default ").starts_with("allow"));
            let package = engine.add_policy(file.path.clone(), text)?.replacen("data.", "", 1);
            deciding.extend(decides.then(|| package.clone()));
            packages.insert(package);
        }

        let Manifest { name, version, title, entry, form } = match files.get(MANIFEST) {
            Some(file) => serde_json::from_str(&file.text()?).map_err(|error| Refusal::from(error).at(MANIFEST))?,
            None if packages.is_empty() => return Ok(Load::NotMine),
            None => Manifest::of_bundle(deciding)?,
        };
        if !packages.contains(&entry) {
            return Err(Refusal::new("no .rego file has the package that `entry` names").at(MANIFEST));
        }
        for file in files.iter() {
            add_data(&mut engine, file).map_err(|refusal| refusal.at(&file.path))?;
        }

        let policy = Self { engine, entry: format!("data.{entry}"), form };
        Ok(Load::Ready(PackageInfo { name, version, title, ..PackageInfo::default() }, policy))
    }

    fn forms(&self, wanted: &Wanted) -> Vec<Form> {
        match wanted {
            Wanted::List { .. } | Wanted::Open { .. } => Vec::from_iter(self.form.clone()),
            Wanted::Fit { .. } => Vec::new(),
        }
    }
}

impl Manifest {
    /// A bundle is named after its one Rego package that has a rule `allow`.
    fn of_bundle(mut deciding: BTreeSet<String>) -> Result<Self> {
        let Some(entry) = deciding.pop_first().filter(|_| deciding.is_empty()) else {
            return Err(Refusal::new(
                "exactly one Rego package must have a rule `allow`, or policy.json must name the entry",
            ));
        };
        Ok(Self { name: entry.to_lowercase(), version: "1.0.0".to_owned(), title: entry.clone(), entry, form: None })
    }
}

/// As in OPA, `lists/data.json` is `data.lists`. Other data is refused, since a policy without it could allow too much.
fn add_data(engine: &mut Engine, file: &File) -> Result<()> {
    let (folder, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
    if name == "data.json" {
        let inside = |data, key: &str| Value::Object(Map::from_iter([(key.to_owned(), data)]));
        let data = folder.rsplit('/').filter(|key| !key.is_empty()).fold(serde_json::from_str(&file.text()?)?, inside);
        return Ok(engine.add_data_json(&data.to_string())?);
    }
    let is_data = [".json", ".yaml", ".yml"].iter().any(|ending| name.ends_with(ending));
    if is_data && ![MANIFEST, Settings::FILE].contains(&name) {
        return Err(Refusal::new("data is read only from files named data.json; convert or remove this one"));
    }
    Ok(())
}

fn policy_decide(policy: &Policy, request: Request) -> Result<Reply<Decision>> {
    let mut engine = policy.engine.clone();
    engine.set_input_json(&serde_json::to_string(&request.input)?)?;
    let rules = serde_json::to_value(engine.eval_query(policy.entry.clone(), false)?)?;
    let rules = &rules["result"][0]["expressions"][0]["value"];
    let Ok(mut reasons) = Option::<Vec<String>>::deserialize(&rules["deny"]).map(Option::unwrap_or_default) else {
        return Err(Refusal::new("the policy's `deny` must be a set of strings"));
    };
    if rules["allow"] != true && reasons.is_empty() {
        reasons.push("No rule allows it.".to_owned());
    }
    let allowed = reasons.is_empty();
    let verdict = if allowed { "The policy allows this request." } else { "The policy denies this request." };
    let view = View::new()
        .verdict(verdict, Mark::from(allowed))
        .checklist("Reasons", reasons.iter().map(|reason| Step::new(reason).mark(Mark::No)).collect())
        .facts(request.input.iter().map(|(name, value)| Step::new(format!("{name}: {value}"))).collect());
    Ok(Reply::new(Decision { allowed, reasons }).view(view))
}

plugin!(package = Policy; policy_decide);
