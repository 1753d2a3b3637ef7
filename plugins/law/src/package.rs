//! Loading a package with those that it imports, and what it tells the host of itself.

use std::collections::BTreeMap;

use answerd_law_ask::Language;
use answerd_law_ask::reference::Relation;
use answerd_plugin::abi::PackageInfo;
use answerd_plugin::form::{Form, Wanted};
use answerd_plugin::{Files, Load, Package, Refusal, Result};
use serde_json::{Value, json};

use crate::check::{self, Mistakes};
use crate::model::Law;
use crate::syntax::{At, Declaration, Header, Import, Parsed};
use crate::words::Words;
use crate::{examples, forms};

/// The files that have been read.
#[derive(Default)]
struct Sources {
    parsed: Parsed,
    /// By the path that errors name.
    texts: BTreeMap<String, String>,
}

impl Package for Law {
    fn load(files: &Files, dependencies: &[Files]) -> Result<Load<Self>> {
        let mut sources = Sources::default();
        if !sources.read(files, 0)? {
            return Ok(Load::NotMine);
        }
        for (index, dependency) in dependencies.iter().enumerate() {
            if !sources.read(dependency, index + 1)? {
                return Err(Refusal::new("a package of rules can import only other packages of rules"));
            }
        }

        let Sources { parsed: Parsed { declarations, mistakes, lost_words }, texts } = sources;
        let own = check::header(&declarations, 0).map(|header| identity(header, &declarations));
        let is_waiting = dependencies.is_empty() && own.as_ref().is_ok_and(|info| !info.dependencies.is_empty());
        let mut mistakes = Mistakes::new(mistakes, lost_words);
        check_imports(&declarations, &mut mistakes);
        let imports = Vec::from_iter(own_imports(&declarations).map(|import| import.name.at.clone()));
        let law = if is_waiting { None } else { check::check(declarations, &mut mistakes) };
        if let Some(refusal) = mistakes.report(|path| texts.get(path).map(String::as_str)) {
            return Err(refusal);
        }

        Ok(match law {
            Some(law) => Load::Ready(describe(own?, &law), law),
            // A host adds the description to its message about a package that it lacks.
            None => Load::Needs(with_imports(own?, &imports)),
        })
    }

    fn forms(&self, wanted: &Wanted) -> Vec<Form> {
        forms::forms(self, wanted)
    }
}

impl Sources {
    /// Gives whether there were any rules among the files.
    fn read(&mut self, files: &Files, part: usize) -> Result<bool> {
        if let Some(file) = files.iter().find(|file| is_misnamed(&file.path)) {
            let message = "this file would not be read: save it as plain text, under a name that ends in .rules";
            return Err(Refusal::new(message).at(&file.path));
        }

        let known = self.texts.len();
        for file in files.iter().filter(|file| file.path.to_lowercase().ends_with(".rules")) {
            let path = if part == 0 { file.path.clone() } else { format!("(import {part}) {}", file.path) };
            let text = file.text()?.replace("\r\n", "\n").replace('\r', "\n");
            self.parsed.read(&path, &text, part);
            self.texts.insert(path, text);
        }
        Ok(self.texts.len() > known)
    }
}

/// Whether an editor has put its own ending after `.rules`, which a file manager may not show.
fn is_misnamed(path: &str) -> bool {
    let path = path.to_lowercase();
    let added = path.rsplit_once(".rules.").map(|(_, ending)| ending);
    added.is_some_and(|ending| ["txt", "rtf", "doc", "docx", "odt"].contains(&ending))
}

fn own_imports(declarations: &[Declaration]) -> impl Iterator<Item = &Import> {
    declarations.iter().filter_map(|declaration| match declaration {
        Declaration::Import(import) if import.name.at.part() == 0 => Some(import),
        _ => None,
    })
}

fn with_imports(info: PackageInfo, imports: &[At]) -> PackageInfo {
    let places = imports.iter().map(At::to_string).collect::<Vec<_>>().join(", ");
    PackageInfo {
        description: format!("Its imports are at {places}. {}", info.description).trim_end().to_owned(),
        ..info
    }
}

fn check_imports(declarations: &[Declaration], mistakes: &mut Mistakes) {
    let Ok(header) = check::header(declarations, 0) else { return };
    for import in own_imports(declarations) {
        if header.aliases.iter().chain([&header.name]).any(|own| own.text == import.name.text) {
            mistakes.add(import.name.at.error("a package cannot import itself"));
        }
    }
}

/// What can be said before its imports are there.
fn identity(header: &Header, declarations: &[Declaration]) -> PackageInfo {
    let reference = |Import { name, version }: &Import| match version {
        Some(version) => format!("{}@{}", name.text, version.text),
        None => name.text.to_string(),
    };
    let mut dependencies: Vec<_> = own_imports(declarations).map(reference).collect();
    dependencies.sort();
    dependencies.dedup();
    PackageInfo {
        name: header.name.text.to_string(),
        version: header.version.to_string(),
        aliases: header.aliases.iter().map(|alias| alias.text.to_string()).collect(),
        dependencies,
        title: header.title.text(Language::En).unwrap_or_default().to_owned(),
        description: header.description.text(Language::En).unwrap_or_default().to_owned(),
        ..PackageInfo::default()
    }
}

fn describe(identity: PackageInfo, law: &Law) -> PackageInfo {
    PackageInfo {
        signatures: signatures(law),
        examples: law.examples.iter().map(|example| examples::as_request(law, example)).collect(),
        reviews: vec![examples::coverage(law)],
        ..identity
    }
}

fn signatures(law: &Law) -> Vec<Value> {
    let words = Words::new(law, Language::En);
    let mut all = Vec::new();
    for (index, relation) in law.relations.iter().enumerate() {
        all.push(Relation::brief(&relation.signature, words.relation(index), !relation.rules.is_empty()));
    }
    for duty in &law.duties {
        all.push(json!({"duty": duty.about.name, "signature": duty.signature().to_string()}));
    }
    for it in &law.procedures {
        all.push(json!({"procedure": it.about.name, "signature": it.signature.to_string(), "events": it.events}));
    }
    for policy in &law.deadline_policies {
        all.push(json!({"deadlinePolicy": policy.about.name, "default": policy.default}));
    }
    for region in &law.regions {
        all.push(json!({"region": region.code, "label": region.label.text(Language::En)}));
    }
    all.dedup();
    all
}
