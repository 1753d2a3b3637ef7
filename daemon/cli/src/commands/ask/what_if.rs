//! `ask --bundle`: a published calculation on other facts, by the very code that it pins.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use answerd_api::Error;
use answerd_client::Verifier;
use answerd_core::catalog::{Schema, fitted_form};
use answerd_core::settings::Settings;
use answerd_document::verify::{Conclusion, NoReplay, Outcome, PackageFiles, Replay, Replayed, Report};
use answerd_document::{Bundle, Calculation, json};
use answerd_plugin::form::Form;
use answerd_plugin::view::View;
use answerd_render::{Words, report};
use answerd_sandbox::{self as sandbox, Cancel, Pinned, Sandbox};
use anyhow::{Context as _, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::describe;
use crate::commands::verify::inputs;
use crate::context::Context;
use crate::fields;
use crate::output::{UNSURE, progress, usage};

const UNSIGNED: &str = "Your own calculation. It is not signed, and no part of the published answer.";

#[derive(clap::Args)]
#[command(next_help_heading = "What if")]
pub struct WhatIf {
    /// Answer with the plugin and packages of this bundle, in this process. Alone, it lists the facts that can be changed
    #[arg(long, value_name = "BUNDLE", conflicts_with_all = ["save", "plugin", "corpus", "root"])]
    pub bundle: Option<PathBuf>,
    /// Change a fact of the bundle's calculation. An empty value means that it is not known
    #[arg(long, value_name = "FIELD=VALUE", requires = "bundle", conflicts_with = "file")]
    set: Vec<String>,
    /// Which of the bundle's calculations, counted from 1
    #[arg(long, value_name = "NUMBER", requires = "bundle")]
    calculation: Option<usize>,
    /// A plugin or package that the bundle does not carry
    #[arg(long, value_name = "PATH", requires = "bundle")]
    with: Vec<PathBuf>,
}

/// What the rest of the command line says.
pub struct Asking<'a> {
    pub request: Option<Value>,
    pub producer: Option<&'a str>,
    pub wants_proof: bool,
}

/// One of the bundle's calculations, which has just given its signed answer again.
struct Original {
    calculation: Calculation,
    code: Pinned,
}

/// A sandbox that keeps what it re-executes.
struct Keeping {
    sandbox: Sandbox,
    originals: RefCell<Vec<Original>>,
}

#[derive(Serialize)]
struct Changed {
    /// Always false.
    signed: bool,
    request: Value,
    answer: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    evaluation: Option<Value>,
    view: Value,
}

impl WhatIf {
    /// It blocks.
    pub fn run(&self, bundle: &Path, asking: Asking, context: &Context) -> Result<()> {
        let originals = self.re_execute(bundle, &context.settings)?;
        let original = self.choose(&originals, asking.request.as_ref()).map_err(usage)?;
        let request = match asking.request {
            Some(request) => request,
            None if self.set.is_empty() => return list_fields(&original.form()?, context),
            None => self.changed_request(&original.form()?).map_err(usage)?,
        };

        let producer = asking.producer.unwrap_or(&original.calculation.producer);
        let changed = original.ask(producer, request, asking.wants_proof)?;
        let view = View::deserialize(&changed.view)?;
        context.out.print(&changed, |out| {
            out.styled(UNSURE, UNSIGNED);
            describe(out, &changed.answer, &view);
        })
    }

    fn re_execute(&self, path: &Path, settings: &Settings) -> Result<Vec<Original>> {
        let keeping = Keeping { sandbox: settings.local_sandbox(None)?, originals: RefCell::default() };
        let verifier = Verifier {
            with: inputs::read_supplied(&self.with, settings.limits.package.0).map_err(usage)?,
            answer_limit: settings.limits.document.0.max(Bundle::ANSWER_LIMIT),
            ..Verifier::new(&keeping)
        };

        let _spinner = progress("Re-executing");
        let report = match inputs::read_bundle(path, verifier.answer_limit).map_err(usage)? {
            Ok(bundle) => verifier.verify_bundle(&bundle),
            Err(finding) => Report::unopened(finding, (verifier.clock)()),
        };
        let has_run = report.findings().re_executed.outcome == Outcome::Ok;
        if !has_run || report.conclusion() == Conclusion::False {
            let is_the_cause = !has_run && report.shown().is_some();
            let cause = if is_the_cause { &report.findings().re_executed } else { report.reason() };
            bail!("the bundle's own answer could not be confirmed. {}", report::detail(cause, Words::english()));
        }
        Ok(keeping.originals.take())
    }

    /// Without a number: the only one, or the first that is about the package of the reader's request.
    fn choose<'a>(&self, originals: &'a [Original], request: Option<&Value>) -> Result<&'a Original> {
        let count = originals.len();
        match (self.calculation, request, originals) {
            (Some(number), ..) => {
                let chosen = number.checked_sub(1).and_then(|index| originals.get(index));
                chosen.with_context(|| format!("--calculation is from 1 to {count} for this bundle"))
            }
            (None, Some(request), [first, ..]) => Ok(originals.iter().find(|it| it.is_about(request)).unwrap_or(first)),
            (None, None, [only]) => Ok(only),
            _ => {
                let titled = |(number, it): (u32, &Original)| Ok(format!("{number} for {:?}", it.form()?.title));
                let titles = (1..).zip(originals).map(titled).collect::<Result<Vec<_>>>()?;
                bail!("the bundle has {count} calculations; give --calculation {}", titles.join(", or "))
            }
        }
    }

    fn changed_request(&self, form: &Form) -> Result<Value> {
        let mut values = form.values();
        for setting in &self.set {
            let (id, text) = setting.split_once('=').ok_or_else(|| anyhow!("--set takes FIELD=VALUE"))?;
            let Some(field) = form.fields.iter().find(|field| field.id == id.trim()) else {
                let error = Error::invalid(format!("there is no field {id:?}; without --set, all are listed"));
                return Err(error.suggest(id, form.fields.iter().map(|field| &*field.id)).into());
            };
            match fields::read(field, text)? {
                Some(value) => values.insert(field.id.clone(), value),
                None => values.remove(&field.id),
            };
        }
        Ok(form.fill(&values))
    }
}

impl Original {
    fn form(&self) -> Result<Form> {
        let language = self.calculation.view["language"].as_str().unwrap_or("en");
        Ok(fitted_form(&self.code.program, &self.code.producer, &self.calculation.request, language)?)
    }

    fn is_about(&self, request: &Value) -> bool {
        self.code.asked_as(request).is_ok()
    }

    fn ask(&self, producer: &str, mut request: Value, wants_proof: bool) -> Result<Changed> {
        let own = &self.code.producer;
        let mut producers = self.code.plugin.manifest().producers.iter();
        let info = producers.find(|it| it.id == producer && !it.declared_only && it.package_at == own.package_at);
        let info = info.ok_or_else(|| usage(anyhow!("the bundle's plugin cannot run {producer} here")))?;

        if let Some(fields) = request.as_object_mut() {
            fields.remove("proof");
        }
        Schema::new(info.request_schema.clone()).map_err(anyhow::Error::msg)?.accept(&mut request)?;
        if !self.is_about(&request) {
            return Err(usage(anyhow!("the request names another package than the bundle's")));
        }

        match self.code.program.run(producer, &request, &Cancel::default()).outcome {
            sandbox::Outcome::Answered(response) => Ok(Changed {
                signed: false,
                request,
                answer: response.answer,
                evaluation: wants_proof.then_some(response.result),
                view: response.view,
            }),
            sandbox::Outcome::Refused(refusal) => Err(Error::from(refusal).into()),
            sandbox::Outcome::Stopped(stop) => Err(anyhow!(stop).context("no answer was computed")),
        }
    }
}

impl Replay for Keeping {
    fn replay(
        &self,
        calculation: &Calculation,
        wasm: &[u8],
        packages: Vec<PackageFiles>,
    ) -> Result<Replayed, NoReplay> {
        let code = self.sandbox.pinned(calculation, wasm, &packages)?;
        let replayed = code.replay(calculation)?;
        self.originals.borrow_mut().push(Original { calculation: calculation.clone(), code });
        Ok(replayed)
    }
}

fn list_fields(form: &Form, context: &Context) -> Result<()> {
    context.out.print(&json::to_value(form), |out| {
        out.line(&form.title);
        out.line("");
        fields::describe(out, &form.fields);
        out.line("");
        out.line("Change any of them with --set FIELD=VALUE.");
    })
}
