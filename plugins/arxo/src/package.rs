//! Recognising the makers' wheels, checking a canon against its own hashes, and loading it into the engine.

use std::collections::{BTreeMap, HashSet};

use answerd_law_ask::Language;
use answerd_law_ask::reference::Relation;
use answerd_plugin::abi::PackageInfo;
use answerd_plugin::form::{Form, Wanted};
use answerd_plugin::{File, Files, Load, Package, Refusal, Result};
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use sha2::{Digest, Sha256};

use crate::canon::{Canon, Node};
use crate::engine::Engine;
use crate::forms;

const ENGINE: &str = "arxo-engine";
const MODULE: &str = "law_wasm_core.wasm";
const META: &str = "package-meta.json";

/// The engine's own package holds no law, so it loads as `None`.
pub struct Arxo(Option<Loaded>);

pub struct Loaded {
    pub canon: Canon,
    pub engine: Engine,
    pub handle: i64,
    pub semantic_version: String,
    /// The calendar's file as one JSON string, since the engine hashes it byte for byte.
    pub calendar: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Meta {
    name: String,
    version: String,
    namespace: String,
    clir: String,
    calendar: Option<String>,
    content_hash: String,
    /// By `name@version`.
    #[serde(default)]
    imports: BTreeMap<String, String>,
    #[serde(default)]
    import_hashes: BTreeMap<String, String>,
    host_key: Option<String>,
}

/// The parts of a program's file that linking needs.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Program<'a> {
    semantic_version: String,
    #[serde(default)]
    imports: Vec<Import>,
    #[serde(default)]
    features: Vec<String>,
    #[serde(borrow)]
    nodes: Vec<&'a RawValue>,
}

#[derive(Deserialize)]
struct Import {
    package: Identity,
}

#[derive(Deserialize)]
struct Identity {
    name: String,
    version: String,
    namespace: String,
}

impl Arxo {
    pub fn loaded(&self) -> Result<&Loaded> {
        self.0.as_ref().ok_or_else(|| Refusal::new(format!("{ENGINE} holds no law; name a canon")).at("package"))
    }
}

impl Package for Arxo {
    fn load(files: &Files, dependencies: &[Files]) -> Result<Load<Self>> {
        if let Some(module) = named(files, MODULE) {
            Engine::open(module)?;
            return Ok(Load::Ready(engine_info(files)?, Self(None)));
        }

        let Some(meta_file) = named(files, META) else { return Ok(Load::NotMine) };
        let Ok(meta) = serde_json::from_str::<Meta>(&meta_file.text()?) else { return Ok(Load::NotMine) };
        let folder = meta_file.path.strip_suffix(META).unwrap_or_default();
        let read = |path: &str, hash: Option<&String>| read_checked(files, &format!("{folder}{path}"), hash);
        let root = read(&meta.clir, Some(&meta.content_hash))?;

        let mut info = PackageInfo {
            name: meta.name.clone(),
            version: meta.version.clone(),
            aliases: meta.host_key.iter().cloned().collect(),
            dependencies: vec![ENGINE.to_owned()],
            description: "The engine is the wheel of the Python package arxo: pip download --no-deps --python-version 3.12 --only-binary=:all: arxo==0.2.0".to_owned(),
            ..PackageInfo::default()
        };
        let Some(module) = dependencies.iter().find_map(|files| named(files, MODULE)) else {
            return Ok(Load::Needs(info));
        };

        let program: Program = serde_json::from_str(&root).map_err(|error| Refusal::from(error).at(&meta.clir))?;
        let (world, nodes) = link(&root, &program, |import| {
            let key = format!("{}@{}", import.name, import.version);
            read(
                meta.imports.get(&key).ok_or_else(|| format!("the canon imports {key} and does not hold it"))?,
                meta.import_hashes.get(&key),
            )
        })?;

        let engine = Engine::open(module)?;
        let canon = Canon::new(format!("{}@{}", meta.name, meta.version), meta.namespace.clone(), nodes);
        let calendar =
            meta.calendar.as_ref().map(|path| Ok::<_, Refusal>(to_raw_value(&read(path, None)?)?)).transpose()?;
        describe(&mut info, &canon);
        let handle = engine.load(&world)?;
        let loaded = Loaded { canon, engine, handle, semantic_version: program.semantic_version, calendar };
        Ok(Load::Ready(info, Self(Some(loaded))))
    }

    fn forms(&self, wanted: &Wanted) -> Vec<Form> {
        self.0.as_ref().map(|loaded| forms::forms(loaded, wanted)).unwrap_or_default()
    }
}

/// Joins the root and then its direct imports into one program for the engine, and gives its nodes too. Of several
/// nodes with one id, the first is kept.
fn link(root: &str, program: &Program, read: impl Fn(&Identity) -> Result<String>) -> Result<(String, Vec<Node>)> {
    let mut ids = HashSet::new();
    let mut nodes = Vec::new();
    let mut raw = Vec::new();
    let mut features = Vec::new();
    let mut add = |part: &Program, nodes: &mut Vec<Node>| -> Result<()> {
        for written in &part.nodes {
            let node: Node = serde_json::from_str(written.get())?;
            if ids.insert(node.id.clone()) {
                nodes.push(node);
                raw.push((*written).to_owned());
            }
        }
        features.extend(part.features.iter().filter(|it| !features.contains(*it)).cloned().collect::<Vec<_>>());
        Ok(())
    };

    add(program, &mut nodes)?;
    let is_inside = |import: &Import| nodes.iter().any(|node| node.package == import.package.namespace);
    if !program.imports.iter().all(is_inside) {
        for import in &program.imports {
            add(&serde_json::from_str(&read(&import.package)?)?, &mut nodes)?;
        }
    }

    let raw = to_raw_value(&raw)?;
    let features = to_raw_value(&features)?;
    let mut world: BTreeMap<&str, &RawValue> = serde_json::from_str(root)?;
    world.extend([("nodes", &*raw), ("features", &*features)]);
    Ok((serde_json::to_string(&world)?, nodes))
}

fn read_checked(files: &Files, path: &str, expected: Option<&String>) -> Result<String> {
    let bytes =
        files.get(path).ok_or_else(|| Refusal::new("the canon names this file and does not hold it").at(path))?.bytes();
    if let Some(expected) = expected {
        let actual = hex::encode(Sha256::digest(&bytes));
        if expected.trim_start_matches("sha256:") != actual {
            return Err(Refusal::new(format!(
                "its hash is sha256:{actual}, and the canon's contentHash is {expected}; get the wheel again"
            ))
            .at(path));
        }
    }
    String::from_utf8(bytes.into_owned()).map_err(|error| Refusal::from(error).at(path))
}

fn engine_info(files: &Files) -> Result<PackageInfo> {
    let version = files.iter().find_map(|file| file.path.strip_prefix("arxo-")?.strip_suffix(".dist-info/METADATA"));
    Ok(PackageInfo {
        name: ENGINE.to_owned(),
        version: version.ok_or("the engine's version is in its wheel; add the whole wheel")?.to_owned(),
        title: "The Arxo law engine".to_owned(),
        description: "It evaluates Arxo canons, and holds no law of its own.".to_owned(),
        ..PackageInfo::default()
    })
}

fn describe(info: &mut PackageInfo, canon: &Canon) {
    let works = canon.of_kind("source_work").filter(|work| work.package == canon.namespace);
    info.title = works.map(|work| work.label(Language::En)).collect::<Vec<_>>().join("; ");
    info.description =
        "An Arxo canon, evaluated by its makers' engine. It is a model of the law, not legal advice.".to_owned();

    let concluded: HashSet<_> = canon.of_kind("rule").filter_map(Node::concludes).collect();
    let relations = canon.relations.iter().map(|it| {
        let node = &canon.nodes[it.node];
        Relation::brief(&it.signature, node.label(Language::En).into_owned(), concluded.contains(&node.id))
    });
    info.signatures = relations
        .chain(canon.of_kind("deadline_policy").map(|policy| serde_json::json!({"deadlinePolicy": policy.id})))
        .collect();
}

fn named<'a>(files: &'a Files, name: &str) -> Option<&'a File> {
    files.iter().find(|file| file.path.rsplit('/').next() == Some(name))
}
