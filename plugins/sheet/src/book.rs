//! A workbook as a package: loading it, and what its owner is told.

use std::borrow::Cow;
use std::cell::RefCell;

use answerd_plugin::abi::PackageInfo;
use answerd_plugin::form::{Field, Form, Kind, Wanted};
use answerd_plugin::{File, Files, Load, Package, Result, Settings};
use ironcalc::base::Model;
use ironcalc::base::expressions::parser::Node;
use ironcalc::base::types::{Cell, Workbook};
use ironcalc::import::load_from_xlsx_bytes;

use crate::cells::Cells;
use crate::check::{Checked, check};
use crate::formula::Formulas;
use crate::markup::{Markup, Validation};
use crate::place::{Area, At};
use crate::precedents::Precedents;
use crate::value::{Value, computed_cells};
use crate::{file, form};

const MOST_NOTED: usize = 10;

pub struct Book {
    /// As `name@version`.
    pub reference: String,
    pub title: String,
    /// A run changes it, and every run starts from a fresh copy.
    pub model: RefCell<Model<'static>>,
    pub formulas: Formulas,
    pub checked: Checked,
    pub cells: Cells,
    pub validations: Vec<Validation>,
    pub has_macros: bool,
    /// The outputs of the form that can be answered, and whether one of them rests on the clock.
    pub sound_outputs: Vec<At>,
    pub needs_date: bool,
}

impl Package for Book {
    fn load(files: &Files, _dependencies: &[Files]) -> Result<Load<Self>> {
        let Some(file) = file::find(files)? else { return Ok(Load::NotMine) };
        let settings = files.settings()?;
        let (model, markup) = open(file).map_err(|refusal| refusal.at(&file.path))?;

        let title = settings.get("title").unwrap_or(file::title_of(&file.path));
        let name = settings.get("name").map_or_else(|| file::package_name(file::title_of(&file.path)), str::to_owned);
        let version = settings.get("version").unwrap_or("1.0.0");
        let (book, refused) = Self::new(format!("{name}@{version}"), title, model, markup, &settings)?;

        let info = PackageInfo {
            name,
            version: version.to_owned(),
            title: title.to_owned(),
            signatures: form::signatures(&book),
            notes: book.notes(refused),
            disclosure: Some(disclosure(&book.model.borrow().workbook)),
            settings: offered_settings(),
            ..PackageInfo::default()
        };
        Ok(Load::Ready(info, book))
    }

    fn forms(&self, wanted: &Wanted) -> Vec<Form> {
        Vec::from_iter(form::form(self, wanted))
    }
}

impl Book {
    /// Also gives why each other output of the form is refused.
    fn new(
        reference: String,
        title: &str,
        mut model: Model<'static>,
        markup: Markup,
        settings: &Settings,
    ) -> Result<(Self, Vec<String>)> {
        let cells = Cells::new(&model.workbook, settings.get("inputs"), settings.get("outputs"))?;
        let formulas = Formulas::survey(&model);
        let checked = check(&mut model, &formulas, &markup);

        let mut precedents = Precedents::new(&model.workbook, &formulas, &checked);
        let mut sound_outputs = Vec::new();
        let mut refused = Vec::new();
        for &output in &cells.outputs.cells {
            match precedents.follow(output) {
                Ok(()) => sound_outputs.push(output),
                Err(why) => refused.push(format!("{} is never answered: {why}.", cells.id_of(output, &model.workbook))),
            }
        }

        let needs_date = precedents.clocked.is_some();
        let Markup { validations, has_macros, .. } = markup;
        let book = Self {
            reference,
            title: title.to_owned(),
            model: model.into(),
            formulas,
            checked,
            cells,
            validations,
            has_macros,
            sound_outputs,
            needs_date,
        };
        Ok((book, refused))
    }

    fn notes(&self, refused: Vec<String>) -> Vec<String> {
        let workbook = &self.model.borrow().workbook;
        let Checked { count, faults, origins, unchecked, .. } = &self.checked;
        let agreeing = count - faults.len() - unchecked.iter().filter(|at| !faults.contains_key(at)).count();
        let mut notes = Vec::new();
        if unchecked.len() == *count && *count > 0 {
            notes.push(
                "It is unchecked: the file has no saved values. Save it from a spreadsheet to have them compared."
                    .into(),
            );
        } else {
            notes.push(format!("Checked: {agreeing} of {count} computed cells give the value that was saved."));
            notes.extend(unchecked.first().map(|at| {
                let (count, first) = (unchecked.len(), at.address(workbook));
                format!("Unchecked: {count}, such as {first}. They have no saved value, or one from an unknown day.")
            }));
        }

        let named = origins.iter().chain(faults.keys().take(usize::from(origins.is_empty()))).take(MOST_NOTED);
        notes.extend(
            named.map(|at| format!("{} {}. What rests on it is not answered.", at.address(workbook), faults[at])),
        );
        notes.extend(refused.into_iter().take(MOST_NOTED));
        if self.has_macros {
            notes.push("Its macros are never run.".into());
        }

        let ids = |cells: &[At]| {
            let ids: Vec<_> = cells.iter().map(|&at| self.cells.id_of(at, workbook)).collect();
            if ids.is_empty() { "none".to_owned() } else { ids.join(", ") }
        };
        notes.push(match self.cells.outputs.cells.is_empty() {
            true => "It has no form, since no formula has a defined name. Name its cells in the spreadsheet, or list \
                     them in the settings inputs and outputs."
                .into(),
            false => format!("Inputs: {}. Outputs: {}.", ids(&self.cells.inputs.cells), ids(&self.sound_outputs)),
        });
        notes
    }
}

fn open(file: &File) -> Result<(Model<'static>, Markup)> {
    let bytes = file.bytes();
    file::check_format(&bytes)?;
    let mut workbook = load_from_xlsx_bytes(&bytes, "workbook", "en", "UTC").map_err(file::not_a_workbook)?;
    let markup = Markup::read(&bytes, &workbook)?;
    // The engine would compute these too, and they change no value.
    workbook.worksheets.iter_mut().for_each(|sheet| sheet.conditional_formatting.clear());
    let mut model = Model::from_workbook(workbook, "en").map_err(file::not_a_workbook)?;
    settle_booleans(&mut model)?;
    Ok((model, markup))
}

/// LibreOffice saves a TRUE or FALSE that was typed as a formula, which could be no input.
fn settle_booleans(model: &mut Model) -> Result<()> {
    let typed = |(at, cell): (At, Cow<Cell>)| {
        let (formula, _) = model.parsed_formulas[at.sheet as usize].get(cell.get_formula()? as usize)?;
        let Node::FunctionKind { kind, args } = &**formula else { return None };
        let holds: bool = kind.to_xlsx_string().to_lowercase().parse().ok().filter(|_| args.is_empty())?;
        Some((at, holds))
    };
    let booleans: Vec<_> = computed_cells(&model.workbook).filter_map(typed).collect();
    Ok(booleans.into_iter().try_for_each(|(at, holds)| Value::Boolean(holds).write(model, at))?)
}

fn disclosure(workbook: &Workbook) -> String {
    let sheets = (0..).zip(&workbook.worksheets).filter(|(index, _)| Area::whole(*index).first.is_hidden(workbook));
    let hidden: Vec<_> = sheets.map(|(_, sheet)| &*sheet.name).collect();
    let named = if hidden.is_empty() { String::new() } else { format!(" ({})", hidden.join(", ")) };
    format!(
        "The whole workbook becomes public with its first page: every cell, hidden sheets too{named}, its comments \
         and the names of its authors."
    )
}

fn offered_settings() -> Vec<Field> {
    let field = |id, label, help: &str| Field { help: Some(help.to_owned()), ..Field::new(id, label, Kind::Text) };
    vec![
        field("inputs", "The cells that people fill in", "Such as B2, B3, Rates!C4:C6. Empty takes the named cells."),
        field("outputs", "The cells with the results", "Empty takes the formulas that have a defined name."),
        field("title", "Title", "Empty takes the file's name."),
        field("name", "Name", "Lowercase letters, digits and dashes. Empty takes the file's name."),
        field("version", "Version", "Empty means 1.0.0."),
    ]
}
