//! The handlers of the tools that edit saved cases and draft rules.

mod case_text;

use std::sync::Arc;

use answerd_api::tools::{CheckDraft, DraftChecked, EditCase, FailedExample, FileText, ReadFile, WriteDraft, Written};
use answerd_api::{Error, Result};
use answerd_document::{Control, json};
use answerd_sandbox::{Cancel, PackageFiles};
use serde_json::{Value, json};
use tokio::task::block_in_place;

use self::case_text::CaseText;
use crate::catalog::{Catalog, Rigour, Tested};
use crate::engine::Asker;
use crate::settings::Limits;
use crate::workspace::{Workspace, unusable};
use crate::{archives, bundled, files};

const CASE: &str = ".json";
const RULES: &str = ".rules";

pub struct Editor {
    pub asker: Asker,
    pub workspace: Arc<Workspace>,
}

pub async fn read(editor: Editor, ReadFile { path }: ReadFile) -> Result<FileText> {
    require_ending(&path, &[CASE, RULES])?;
    let file = block_in_place(|| editor.workspace.read(&path))?.ok_or_else(|| unusable(&path, &"it does not exist"))?;
    if path.ends_with(CASE) {
        CaseText::read(&file.text).map_err(|problem| unusable(&path, &problem))?;
    }
    Ok(FileText { text: file.text, revision: file.hash })
}

pub async fn edit_case(Editor { asker, workspace }: Editor, edit: EditCase) -> Result<Written> {
    let path = &edit.file.path;
    require_ending(path, &[CASE])?;
    let old = block_in_place(|| workspace.read_target(&edit.file))?;
    let start = match (&old, &edit.package, &edit.legal_time) {
        (Some(old), None, None) => old.text.clone(),
        (None, Some(package), Some(date)) => {
            let package = asker.catalog.package(package).map_err(|error| error.at("package"))?;
            CaseText::blank(&package.reference(), date)
        }
        (Some(_), ..) => return Err(Error::invalid("the case exists, so give no package or legalTime").at("package")),
        (None, ..) => return Err(unusable(path, &"it does not exist; give package and legalTime to start it")),
    };

    let mut case = CaseText::read(&start).map_err(|problem| unusable(path, &problem))?;
    for (index, pattern) in edit.retract.iter().enumerate() {
        if !case.retract(pattern) {
            return Err(Error::invalid("the case has no such fact").at(format!("retract[{index}]")));
        }
    }
    for fact in edit.add {
        case.add(fact);
    }

    let text = case.to_string();
    require_askable(&asker, &text).await?;
    block_in_place(|| workspace.write(edit.file, old, &text))
}

pub async fn write_draft(editor: Editor, WriteDraft { file, text }: WriteDraft) -> Result<Written> {
    require_ending(&file.path, &[RULES])?;
    block_in_place(|| {
        let old = editor.workspace.read_target(&file)?;
        editor.workspace.write(file, old, &text)
    })
}

pub async fn check_draft(Editor { asker, workspace }: Editor, CheckDraft { path }: CheckDraft) -> Result<DraftChecked> {
    let settings = asker.engine.settings.clone();
    let files = block_in_place(|| {
        let tree = files::tree(&workspace.locate(&path)?, settings.limits.package.0);
        tree.map(archives::into_package).map_err(|error| unusable(&path, &error.root_cause()))
    })?;

    let catalog = Catalog::clone(&asker.catalog);
    asker.in_turn(move |cancel| try_out(catalog, files, &settings.limits, cancel)).await
}

/// Loads a draft and runs its examples. The catalog is a copy, so nothing else can ask the draft.
fn try_out(mut catalog: Catalog, files: PackageFiles, limits: &Limits, cancel: &Cancel) -> Result<DraftChecked> {
    let package = match catalog.add_package(files.into(), None) {
        Ok(package) => package,
        Err(error) if error.is_systems() => return Err(error),
        Err(mistakes) => return Ok(DraftChecked { mistakes: Some(mistakes.to_string()), ..DraftChecked::default() }),
    };
    let mut checked = DraftChecked {
        package: Some(package.reference()),
        mistakes: package.problem().map(str::to_owned),
        notes: package.info.notes.clone(),
        ..DraftChecked::default()
    };
    if checked.mistakes.is_some() {
        return Ok(checked);
    }

    for example in package.info.examples.iter().take_while(|_| !cancel.is_cancelled()) {
        match catalog.test(example, limits, Rigour::Expectations) {
            Tested { problem: Some(problem), name, at, found, .. } => {
                checked.failed.push(FailedExample { name, at, problem, found });
            }
            _ => checked.passed += 1,
        }
    }
    checked.notes.extend(package.info.reviews.iter().flat_map(|review| catalog.review(review, limits)));
    Ok(checked)
}

/// Fails if the plugin refuses this case's facts.
async fn require_askable(asker: &Asker, case: &str) -> Result<()> {
    let query: Value = serde_json::from_str(bundled::ANY_CASES_QUERY).expect("it is JSON");
    let request = json!({"case": json::parse(case.as_bytes(), json::MAX_DEPTH)?, "query": query});
    asker.ask(bundled::CASE_PRODUCER, request, Control::REPLAY).await.map(drop)
}

fn require_ending(path: &str, endings: &[&str]) -> Result<()> {
    if endings.iter().any(|ending| path.ends_with(ending)) {
        return Ok(());
    }
    Err(unusable(path, &format_args!("its name must end in {}", endings.join(" or "))))
}
