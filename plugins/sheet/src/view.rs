//! What a reader sees: the results as the sheet shows them, the inputs, and the formulas between.

use std::collections::BTreeSet;

use answerd_plugin::view::{Step, View};
use ironcalc::base::Model;
use ironcalc::base::expressions::parser::stringify::to_english_string;
use ironcalc::base::expressions::types::CellReferenceRC;

use crate::book::Book;
use crate::calculate::Computed;
use crate::place::At;
use crate::value::{Value, cell_at, format_at, is_computed};
use crate::words::{self, Language};

const MOST_IN_VERDICT: usize = 4;
const MOST_FORMULAS: usize = 30;
const MOST_OPERANDS: usize = 8;
/// How many cells of a range are searched for formulas.
const MOST_OF_RANGE: usize = 100;

struct Page<'a> {
    book: &'a Book,
    model: &'a Model<'a>,
    language: Language,
}

pub fn view(book: &Book, model: &Model, computed: &Computed, language: Language) -> View {
    let page = Page { book, model, language };
    let outputs: Vec<_> = computed.outputs.iter().map(|(_, at)| *at).collect();
    let mut view = View { language: Some(language.tag().to_owned()), ..View::new() }
        .verdict(page.verdict(&outputs), None)
        .text(language.say(words::FROM, &[&book.title]));
    view = page.with_notices(view, computed);

    let stated = |at: &At| Step::new(page.statement(*at)).note(at.address(&model.workbook));
    let today = computed.date.as_ref().map(|date| Step::new(format!("{}: {date}", language.text(words::TODAY))));
    view = view.facts(computed.entered.iter().map(stated).chain(today).collect());

    if outputs.len() > MOST_IN_VERDICT {
        let row = |&at: &At| vec![page.label(at), page.shown(at), at.address(&model.workbook)];
        let columns = [words::LABEL, words::VALUE, words::CELL].map(|phrase| language.text(phrase));
        view = view.table(language.text(words::RESULTS), &columns, outputs.iter().map(row).collect());
    }

    let (formulas, is_whole) = page.nearest_formulas(&outputs);
    view = view.steps(language.text(words::FORMULAS), formulas.into_iter().map(|at| page.step(at)).collect());
    if is_whole { view } else { view.text(language.text(words::MORE_FORMULAS)) }
}

impl Page<'_> {
    fn verdict(&self, outputs: &[At]) -> String {
        let mut parts: Vec<_> = outputs.iter().take(MOST_IN_VERDICT).map(|&at| self.statement(at)).collect();
        if outputs.len() > MOST_IN_VERDICT {
            parts.push(self.language.say(words::MORE_RESULTS, &[&(outputs.len() - MOST_IN_VERDICT).to_string()]));
        }
        parts.join("; ")
    }

    fn with_notices(&self, mut view: View, computed: &Computed) -> View {
        let language = self.language;
        let unstated = self.book.cells.inputs.cells.iter().filter(|at| !computed.entered.contains(at));
        let defaults: Vec<_> = unstated.map(|&at| self.statement(at)).collect();
        if !defaults.is_empty() {
            view = view.notice("DEFAULTS_USED", language.say(words::DEFAULTS, &[&defaults.join("; ")]));
        }
        if let Some(at) = computed.unchecked {
            view = view.notice("UNCHECKED", language.say(words::UNCHECKED, &[&at.address(&self.model.workbook)]));
        }
        for (at, why) in &computed.refused {
            view = view.notice("NOT_ANSWERED", language.say(words::NOT_ANSWERED, &[&self.label(*at), why]));
        }
        if self.book.has_macros { view.notice("MACROS", language.text(words::MACROS)) } else { view }
    }

    /// Those nearest the outputs, each after what it reads, and whether they are all. Hidden sheets stay hidden.
    fn nearest_formulas(&self, outputs: &[At]) -> (Vec<At>, bool) {
        let workbook = &self.model.workbook;
        let mut chosen = Vec::new();
        let mut is_whole = true;
        let mut choose = |chosen: &mut Vec<At>, at: At| {
            if !chosen.contains(&at) && cell_at(workbook, at).is_some_and(|cell| is_computed(&cell)) {
                let has_room = chosen.len() < MOST_FORMULAS && !at.is_hidden(workbook);
                is_whole &= has_room;
                chosen.extend(has_room.then_some(at));
            }
        };
        outputs.iter().for_each(|&at| choose(&mut chosen, at));
        let mut is_searched = true;
        for next in 0.. {
            let Some(&at) = chosen.get(next) else { break };
            for area in self.book.formulas.reads_of(workbook, at) {
                area.cells().take(MOST_OF_RANGE).for_each(|read| choose(&mut chosen, read));
                is_searched &= area.cells().nth(MOST_OF_RANGE).is_none();
            }
        }

        let mut left: BTreeSet<_> = chosen.iter().copied().collect();
        let mut ordered = Vec::new();
        for &at in &chosen {
            self.order(at, &mut left, &mut ordered);
        }
        ordered.retain(|&at| self.book.formulas.at(workbook, at).is_some());
        (ordered, is_whole && is_searched)
    }

    fn order(&self, at: At, left: &mut BTreeSet<At>, ordered: &mut Vec<At>) {
        if !left.remove(&at) {
            return;
        }
        for area in self.book.formulas.reads_of(&self.model.workbook, at) {
            for read in area.among(left).collect::<Vec<_>>() {
                self.order(read, left, ordered);
            }
        }
        ordered.push(at);
    }

    fn step(&self, at: At) -> Step {
        let workbook = &self.model.workbook;
        let sheet = workbook.worksheets[at.sheet as usize].name.clone();
        let origin = CellReferenceRC { sheet, row: at.row, column: at.column };
        let written =
            self.book.formulas.at(workbook, at).map(|formula| to_english_string(&formula.as_written(), &origin));
        let formula = format!("{} = {}", at.address(workbook), written.unwrap_or_default());

        let mut seen = BTreeSet::new();
        let operands = self.book.formulas.reads_of(workbook, at).into_iter().filter_map(|area| area.single());
        let operands = operands.filter(|read| !read.is_hidden(workbook) && seen.insert(*read)).take(MOST_OPERANDS);
        operands.fold(Step::new(self.statement(at)).detail(formula, None), |step, read| {
            step.detail(format!("{} = {}", self.book.cells.id_of(read, workbook), self.shown(read)), None)
        })
    }

    fn statement(&self, at: At) -> String {
        format!("{}: {}", self.label(at), self.shown(at))
    }

    fn label(&self, at: At) -> String {
        let workbook = &self.model.workbook;
        self.book.cells.label_of(at, workbook).unwrap_or_else(|| at.address(workbook))
    }

    fn shown(&self, at: At) -> String {
        let shown = Value::at(&self.model.workbook, at).shown(&format_at(self.model, at), self.language.tag());
        if shown.is_empty() { self.language.text(words::EMPTY).to_owned() } else { shown }
    }
}
