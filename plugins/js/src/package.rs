//! An npm package as one of ours: its identity, its dependencies, and running its top level.

use answerd_plugin::abi::{Example, PackageInfo};
use answerd_plugin::form::{Field, Form, Kind, Wanted};
use answerd_plugin::{Files, Load, Package, Refusal, Result};
use serde_json::json;

use crate::engine::{Engine, MODEL_STACK, SCRIPT_STACK, Stage, Tree};
use crate::functions::{self, Exported};
use crate::npm::{Npm, PUBLICODES, package_name, unreadable};
use crate::publicodes::{self, Model};

const EXAMPLES: &str = "examples.json";

pub struct Script {
    pub engine: Engine,
    /// As `name@version`.
    pub reference: String,
    pub content: Content,
}

pub enum Content {
    Functions(Vec<Exported>),
    Model,
}

impl Package for Script {
    fn load(files: &Files, dependencies: &[Files]) -> Result<Load<Self>> {
        let Some(npm) = Npm::read(files)? else { return Ok(Load::NotMine) };
        let mut info = info_of(&npm, files)?;
        if dependencies.is_empty() && !info.dependencies.is_empty() {
            info.description = "That takes what `npm pack NAME` saves. In a folder, `npm install` does too.".into();
            return Ok(Load::Needs(info));
        }

        let stack = if npm.is_model() { MODEL_STACK } else { SCRIPT_STACK };
        let engine = Engine::start(tree_of(&npm, files, dependencies)?, stack)?;
        let content = if npm.is_model() {
            let settings = files.settings()?;
            let Model { signatures, note } =
                engine.call(Stage::Loading, "loadModel", &json!({"outputs": settings.get("outputs")}))?;
            info.signatures = signatures;
            info.notes.push(note);
            Content::Model
        } else {
            let exported: Vec<Exported> = engine.call(Stage::Loading, "loadFunctions", &())?;
            info.signatures = exported.iter().map(Exported::signature).collect();
            Content::Functions(exported)
        };
        engine.settle();
        let reference = format!("{}@{}", info.name, info.version);
        Ok(Load::Ready(info, Self { engine, reference, content }))
    }

    fn forms(&self, wanted: &Wanted) -> Vec<Form> {
        match &self.content {
            Content::Functions(exported) => functions::forms(exported, &self.reference, wanted),
            Content::Model => publicodes::forms(self, wanted),
        }
    }
}

fn info_of(npm: &Npm, files: &Files) -> Result<PackageInfo> {
    let producer = if npm.is_model() { "publicodes_evaluate" } else { "js_run" };
    let outputs = Field {
        help: Some("Their names, with semicolons between. Empty takes those that the model summarises.".to_owned()),
        ..Field::new("outputs", "The rules that get a form", Kind::Text)
    };
    Ok(PackageInfo {
        name: package_name(&npm.name),
        version: npm.version.to_lowercase(),
        title: if npm.description.is_empty() { npm.name.clone() } else { npm.description.clone() },
        dependencies: npm.lacking(files),
        credits: npm.credits(),
        examples: examples_of(files)?,
        // The engine alone answers nothing.
        producers: Some(Vec::from_iter((npm.name != PUBLICODES).then(|| producer.to_owned()))),
        settings: Vec::from_iter(npm.is_model().then_some(outputs)),
        ..PackageInfo::default()
    })
}

/// A library's file of this name is its own affair, unless it names a producer.
fn examples_of(files: &Files) -> Result<Vec<Example>> {
    match files.get(EXAMPLES).map(|file| file.text()).transpose()? {
        Some(text) if text.contains("\"producer\"") => {
            serde_json::from_str(&text).map_err(|error| unreadable(EXAMPLES, &error))
        }
        _ => Ok(Vec::new()),
    }
}

fn tree_of(npm: &Npm, files: &Files, dependencies: &[Files]) -> Result<Tree> {
    let mut tree: Tree = files.iter().map(|file| (file.path.clone(), file.clone())).collect();
    for files in dependencies {
        let dependency = Npm::read(files)?.ok_or_else(|| Refusal::new("one of its dependencies is no npm package"))?;
        npm.check_version_of(&dependency)?;
        tree.extend(files.iter().map(|file| (format!("node_modules/{}/{}", dependency.name, file.path), file.clone())));
    }
    Ok(tree)
}
