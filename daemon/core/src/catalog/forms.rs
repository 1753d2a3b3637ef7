//! The forms of a catalog: those that plugins describe, and one from its schema for each other producer.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use answerd_api::{Error, Result};
use answerd_plugin::abi::ProducerInfo;
use answerd_plugin::form::{Choice, Form, Wanted, from_schema};
use answerd_sandbox::{Cancel, Plugin, Program, Stop};
use serde_json::Value;

use super::{Catalog, Package, Producer, host_trouble};

/// What a loaded package has listed so far, by language.
pub(super) type Listings = Arc<Mutex<HashMap<&'static str, Arc<[Form]>>>>;

/// A form as a list has it: without its fields.
#[derive(Clone)]
pub struct Heading {
    /// Unique in the catalog.
    pub id: String,
    /// As a request names it.
    pub package: Option<String>,
    pub form: Form,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Plugin(Program),
    /// With the packages among which its form lets a person choose.
    Schema(Arc<Producer>, Vec<Arc<Package>>),
}

impl Catalog {
    /// Every form, or those that `only` can answer. It blocks, since it runs plugins.
    pub fn forms(&self, only: Option<&Package>, language: &'static str, cancel: &Cancel) -> Result<Vec<Heading>> {
        let mut headings = Vec::new();
        for package in &self.packages {
            headings.extend(self.forms_of_package(package, language, cancel)?);
        }
        for plugin in &self.plugins {
            headings.extend(forms_without_package(plugin, language, cancel)?);
        }

        for producer in self.producers.values().filter(|producer| !producer.is_declared_only()) {
            if headings.iter().all(|heading| heading.form.producer != producer.info.id) {
                headings.extend(self.form_from_schema(producer, only));
            }
        }
        if let Some(package) = only {
            let name = self.shortest_name(package);
            headings.retain(|it| it.is_from_schema() || it.package.as_ref() == Some(&name));
        }
        Ok(headings)
    }

    fn forms_of_package(&self, package: &Package, language: &'static str, cancel: &Cancel) -> Result<Vec<Heading>> {
        let Ok(loaded) = &package.loaded else { return Ok(Vec::new()) };
        let known = loaded.listings.lock().expect("not poisoned").get(language).cloned();
        let forms = match known {
            Some(forms) => forms,
            None => {
                let listed: Arc<[Form]> = list(&package.plugin, &loaded.program, language, cancel)?.into();
                loaded.listings.lock().expect("not poisoned").insert(language, listed.clone());
                listed
            }
        };

        let name = self.shortest_name(package);
        let heading = |form: &Form| Heading {
            id: format!("{name}/{}", form.id),
            package: Some(name.clone()),
            form: form.clone(),
            source: Source::Plugin(loaded.program.clone()),
        };
        Ok(forms.iter().map(heading).collect())
    }

    /// The heading of a producer's schema form. `None` when it has no package to run on, or not the one asked for.
    fn form_from_schema(&self, producer: &Arc<Producer>, only: Option<&Package>) -> Option<Heading> {
        let takes_package = producer.info.package_at.is_some();
        let can_answer = |package: &&Arc<Package>| {
            let is_its_own = producer.plugins.iter().any(|plugin| plugin.digest() == package.plugin.digest());
            let suits = package.info.producers.as_ref().is_none_or(|ids| ids.contains(&producer.info.id));
            takes_package
                && is_its_own
                && suits
                && package.loaded.is_ok()
                && only.is_none_or(|only| only.hash == package.hash)
        };
        let packages: Vec<_> = self.packages.iter().filter(can_answer).cloned().collect();
        if packages.is_empty() && (takes_package || only.is_some()) {
            return None;
        }

        let form = Form { keywords: producer.info.description.clone(), ..from_schema::heading(&producer.info) };
        Some(Heading { id: form.id.clone(), package: None, form, source: Source::Schema(producer.clone(), packages) })
    }

    /// Its name, with its version only where several are installed.
    fn shortest_name(&self, package: &Package) -> String {
        if self.package(&package.info.name).is_ok() { package.info.name.clone() } else { package.reference() }
    }
}

impl Heading {
    pub fn is_from_schema(&self) -> bool {
        matches!(self.source, Source::Schema(..))
    }

    /// The whole form. It blocks.
    pub fn open(&self, language: &str, cancel: &Cancel) -> Result<Form> {
        let program = match &self.source {
            Source::Schema(producer, packages) => {
                let choice =
                    |it: &Package| Choice::new(it.reference(), format!("{} ({})", it.info.title, it.reference()));
                return Ok(from_schema::blank(&producer.info, packages.iter().map(|it| choice(it)).collect()));
            }
            Source::Plugin(program) => program,
        };
        let wanted = Wanted::Open { language: language.to_owned(), id: self.form.id.clone() };
        let opened = unless_faulty(program.forms(&wanted, cancel))?.pop();
        opened.ok_or_else(|| Error::invalid(format!("its plugin lists the form {}, and does not give it", self.id)))
    }
}

/// A form that holds a request's values: the plugin's own, or else one from the schema. It blocks.
pub fn fitted_form(program: &Program, producer: &ProducerInfo, request: &Value, language: &str) -> Result<Form> {
    let wanted = Wanted::Fit { language: language.to_owned(), producer: producer.id.clone(), request: request.clone() };
    let own = unless_faulty(program.forms(&wanted, &Cancel::default()))?.pop();
    Ok(own.filter(|form| form.producer == producer.id).unwrap_or_else(|| from_schema::fitted(producer, request)))
}

fn forms_without_package(plugin: &Plugin, language: &str, cancel: &Cancel) -> Result<Vec<Heading>> {
    let manifest = plugin.manifest();
    if manifest.producers.iter().all(|producer| producer.package_at.is_some()) {
        return Ok(Vec::new());
    }
    let heading = |form: Form| Heading {
        id: format!("{}/{}", manifest.name, form.id),
        package: None,
        form,
        source: Source::Plugin(plugin.bare()),
    };
    Ok(list(plugin, &plugin.bare(), language, cancel)?.into_iter().map(heading).collect())
}

/// Lists a plugin's forms, without those that use a producer which it does not run itself.
fn list(plugin: &Plugin, program: &Program, language: &str, cancel: &Cancel) -> Result<Vec<Form>> {
    let mut forms = unless_faulty(program.forms(&Wanted::List { language: language.to_owned() }, cancel))?;
    let producers = &plugin.manifest().producers;
    forms.retain(|form| producers.iter().any(|producer| producer.id == form.producer && !producer.declared_only));
    Ok(forms)
}

/// A faulty plugin has no forms, so that it cannot hide those of the others.
fn unless_faulty(outcome: Result<Vec<Form>, Stop>) -> Result<Vec<Form>> {
    match outcome {
        Ok(forms) => Ok(forms),
        Err(Stop::Limit(cause) | Stop::Fault(cause)) => {
            tracing::warn!(?cause, "a plugin failed to give its forms");
            Ok(Vec::new())
        }
        Err(Stop::Host(cause)) => Err(host_trouble(&cause)),
        Err(Stop::Timeout(limit)) => Err(Error::timeout(limit)),
        Err(Stop::Cancelled) => Err(Error::overloaded()),
    }
}
