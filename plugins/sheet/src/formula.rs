//! What each formula reads and needs, and the form in which the engine is given it.

use std::collections::BTreeSet;
use std::sync::Arc;

use ironcalc::base::Model;
use ironcalc::base::expressions::parser::{Node, Parser, new_parser_english};
use ironcalc::base::expressions::token::Error;
use ironcalc::base::expressions::types::CellReferenceRC;
use ironcalc::base::types::{Cell, Workbook};

use crate::check::Cause;
use crate::mend::Mender;
use crate::place::{Area, At, LAST_ROW};
use crate::value::cell_at;

/// Names can be defined by each other without end.
const MOST_NAMES: usize = 200;

/// By sheet, and then by the index that a cell has. Cells that were filled down share one.
pub struct Formulas(Vec<Vec<Formula>>);

pub struct Formula {
    written: Arc<Node>,
    /// With the names that stand for formulas filled in, since the engine knows only names of cells.
    runnable: Arc<Node>,
    reads: Vec<Read>,
    pub uses_clock: bool,
    pub trouble: Option<Cause>,
}

/// Where it is known only while computing which cells are read, this has all that could be.
enum Read {
    Cells(Span),
    /// All between these, as in `A1:INDEX(B:B, 5)`.
    Between(Vec<Span>),
    /// SUMIF reads as many cells from its third argument on as its first has.
    Resized {
        start: Span,
        like: Span,
    },
    Sheet(u32),
    Everything,
}

#[derive(Clone, Copy)]
struct Span {
    sheet: u32,
    rows: [Line; 2],
    columns: [Line; 2],
}

/// A row or a column: its number, or else its distance from the formula's own.
#[derive(Clone, Copy)]
struct Line {
    number: i32,
    is_absolute: bool,
}

/// One formula, while it is gone through.
struct Survey<'a, 'b> {
    workbook: &'a Workbook,
    parser: &'a mut Parser<'b>,
    reads: Vec<Read>,
    uses_clock: bool,
    trouble: Option<Cause>,
    /// This and the next are in lower case. A function that is no variable of a LET or a LAMBDA is unknown.
    variables: BTreeSet<String>,
    lambdas: BTreeSet<String>,
    unknown: Vec<String>,
    names: usize,
    is_in_lambda: bool,
}

impl Formulas {
    pub fn survey(model: &Model) -> Self {
        let workbook = &model.workbook;
        let names = workbook.get_defined_names_with_scope();
        let mut parser = new_parser_english(workbook.get_worksheet_names(), names, workbook.tables.clone());
        let mut of_sheet = |parsed: &Vec<(Arc<Node>, _)>| {
            parsed.iter().map(|(node, _)| Survey::new(workbook, &mut parser).finish(node.clone())).collect()
        };
        Self(model.parsed_formulas.iter().map(&mut of_sheet).collect())
    }

    pub fn of(&self, cell: &Cell, sheet: u32) -> Option<&Formula> {
        self.0[sheet as usize].get(cell.get_formula()? as usize)
    }

    pub fn at(&self, workbook: &Workbook, at: At) -> Option<&Formula> {
        self.of(&*cell_at(workbook, at)?, at.sheet)
    }

    /// The areas on which a cell rests directly. One that an array fills rests on that array's formula.
    pub fn reads_of(&self, workbook: &Workbook, at: At) -> Vec<Area> {
        let Some(cell) = cell_at(workbook, at) else { return Vec::new() };
        if let Cell::SpillCell { a: (row, column), .. } = *cell {
            let anchor = At { row, column, ..at };
            return vec![Area::around(anchor, anchor)];
        }
        let reads = self.of(&cell, at.sheet).into_iter().flat_map(|formula| &formula.reads);
        reads.flat_map(|read| read.areas(at, self.0.len() as u32)).collect()
    }

    /// Gives the engine each formula as it is to run. One that cannot run gives an error.
    pub fn install(&self, model: &mut Model) {
        self.replace(model, |formula| match formula.trouble {
            Some(_) => Some(Arc::new(Node::ErrorKind(Error::NIMPL))),
            None => Some(formula.runnable.clone()),
        });
    }

    /// `now` is the number of a day, with any time as its fraction.
    pub fn set_clock(&self, model: &mut Model, now: f64) {
        self.replace(model, |formula| {
            (formula.uses_clock && formula.trouble.is_none()).then(|| {
                let mut node = Node::clone(&formula.runnable);
                stop_clock(&mut node, now);
                Arc::new(node)
            })
        });
    }

    fn replace(&self, model: &mut Model, replacement: impl Fn(&Formula) -> Option<Arc<Node>>) {
        for (formulas, parsed) in self.0.iter().zip(&mut model.parsed_formulas) {
            for (formula, (node, _)) in formulas.iter().zip(parsed) {
                if let Some(replacement) = replacement(formula) {
                    *node = replacement;
                }
            }
        }
    }
}

impl Formula {
    /// As the file has it, without the `@` that the engine puts wherever one value is wanted.
    pub fn as_written(&self) -> Node {
        let mut node = Node::clone(&self.written);
        drop_intersections(&mut node);
        node
    }

    /// Whether it is `TODAY()` or `NOW()`, and nothing else.
    pub fn is_the_clock(&self) -> bool {
        self.uses_clock && matches!(&*self.runnable, Node::FunctionKind { args, .. } if args.is_empty())
    }
}

impl Read {
    fn areas(&self, at: At, sheets: u32) -> Vec<Area> {
        match self {
            Self::Cells(span) => vec![span.seen_from(at)],
            Self::Between(spans) => {
                let corners: Vec<_> =
                    spans.iter().map(|it| it.seen_from(at)).flat_map(|it| [it.first, it.last]).collect();
                let around = |one: &At| corners.iter().map(|other| Area::around(*one, *other)).collect::<Vec<_>>();
                corners.iter().flat_map(around).collect()
            }
            Self::Resized { start, like } => {
                let (first, like) = (start.seen_from(at).first, like.seen_from(at));
                let row = first.row + like.last.row - like.first.row;
                let column = first.column + like.last.column - like.first.column;
                vec![Area { first, last: At { row, column, ..first } }]
            }
            Self::Sheet(sheet) => vec![Area::whole(*sheet)],
            Self::Everything => (0..sheets).map(Area::whole).collect(),
        }
    }
}

impl Span {
    fn of(node: &Node) -> Option<Self> {
        let line = |number, is_absolute| Line { number, is_absolute };
        match *node {
            Node::ReferenceKind { sheet_index, absolute_row, absolute_column, row, column, .. } => Some(Self {
                sheet: sheet_index,
                rows: [line(row, absolute_row); 2],
                columns: [line(column, absolute_column); 2],
            }),
            Node::RangeKind {
                sheet_index,
                absolute_row1,
                absolute_column1,
                row1,
                column1,
                absolute_row2,
                absolute_column2,
                row2,
                column2,
                ..
            } => Some(Self {
                sheet: sheet_index,
                rows: [line(row1, absolute_row1), line(row2, absolute_row2)],
                columns: [line(column1, absolute_column1), line(column2, absolute_column2)],
            }),
            _ => None,
        }
    }

    fn seen_from(self, at: At) -> Area {
        let place = |line: Line, own: i32| if line.is_absolute { line.number } else { own + line.number };
        let corner = |which: usize| At {
            sheet: self.sheet,
            row: place(self.rows[which], at.row),
            column: place(self.columns[which], at.column),
        };
        Area::around(corner(0), corner(1))
    }

    /// The same cells wherever the formula is, for a span that was read as if it stood in A1.
    fn fixed(self) -> Self {
        let fixed = |line: Line| Line { number: line.number + i32::from(!line.is_absolute), is_absolute: true };
        Self { rows: self.rows.map(fixed), columns: self.columns.map(fixed), ..self }
    }
}

impl<'a, 'b> Survey<'a, 'b> {
    fn new(workbook: &'a Workbook, parser: &'a mut Parser<'b>) -> Self {
        Self {
            workbook,
            parser,
            reads: Vec::new(),
            uses_clock: false,
            trouble: None,
            variables: BTreeSet::new(),
            lambdas: BTreeSet::new(),
            unknown: Vec::new(),
            names: 0,
            is_in_lambda: false,
        }
    }

    fn finish(mut self, written: Arc<Node>) -> Formula {
        let mut node = Node::clone(&written);
        self.visit(&mut node);
        Mender { parser: self.parser, sheet: &self.workbook.worksheets[0].name }.mend(&mut node);
        let unknown = self.unknown.into_iter().find(|name| !self.variables.contains(&name.to_lowercase()));
        Formula {
            runnable: if node == *written { written.clone() } else { Arc::new(node) },
            written,
            reads: self.reads,
            uses_clock: self.uses_clock,
            trouble: self.trouble.or(unknown.map(Cause::UnknownFunction)),
        }
    }

    fn visit(&mut self, node: &mut Node) {
        self.reads.extend(Span::of(node).map(Read::Cells));
        match node {
            Node::FunctionKind { kind, args } => return self.visit_call(&kind.to_xlsx_string(), args),
            Node::DefinedNameKind((name, _, definition)) => {
                if let Some(formula) = self.visit_name(name, definition) {
                    *node = formula;
                }
                return;
            }
            Node::OpRangeKind { left, right } => {
                let [left, right] = [left, right].map(|end| self.spans_in(end));
                let is_known = !left.is_empty() && !right.is_empty();
                self.reads.push(if is_known { Read::Between([left, right].concat()) } else { Read::Everything });
                return;
            }
            Node::NamedFunctionKind { name, .. } => self.visit_named_call(name),
            Node::NamedVariableKind { name, .. } => drop(self.variables.insert(name.to_lowercase())),
            Node::TableNameKind(_) => self.reads.push(Read::Everything),
            Node::ParseErrorKind { formula: text, .. }
            | Node::WrongReferenceKind { sheet_name: Some(text), .. }
            | Node::WrongRangeKind { sheet_name: Some(text), .. } => {
                self.note(if names_a_workbook(text) { Cause::OtherWorkbook } else { Cause::Unreadable });
            }
            _ => {}
        }
        children(node).into_iter().for_each(|child| self.visit(child));
    }

    fn visit_call(&mut self, name: &str, arguments: &mut [Node]) {
        let name = name.trim_start_matches("_xlfn.");
        if name.starts_with("COVAR") {
            self.cut_to_used_rows(arguments);
        }
        let spans: Vec<_> = arguments.iter_mut().map(|argument| self.spans_in(argument)).collect();
        match (name, &spans[..]) {
            ("RAND" | "RANDBETWEEN" | "RANDARRAY", _) => self.note(Cause::Random(name.to_owned())),
            ("TODAY" | "NOW", _) if self.is_in_lambda => self.note(Cause::ClockInLambda),
            ("TODAY" | "NOW", _) => self.uses_clock = true,
            ("INDIRECT", _) => self.reads.push(Read::Everything),
            ("OFFSET", [start, ..]) => self.read_sheets_of(start),
            ("SUMIF" | "AVERAGEIF", [like, _, start]) | ("LOOKUP", [_, like, start]) => match (&like[..], &start[..]) {
                (&[like], &[start]) => self.reads.push(Read::Resized { start, like }),
                _ => self.read_sheets_of(start),
            },
            _ => {}
        }
    }

    fn visit_named_call(&mut self, name: &str) {
        let lower = name.to_lowercase();
        let defined = self.workbook.defined_names.iter().filter(|it| it.name.to_lowercase() == lower);
        let definitions: Vec<_> = defined.map(|it| &it.formula).collect();
        if definitions.is_empty() {
            self.unknown.push(name.to_owned());
        }
        for definition in definitions {
            self.visit_name(name, definition);
        }
    }

    /// Gives the formula to put in the name's place, if the engine would not know it.
    fn visit_name(&mut self, name: &str, definition: &str) -> Option<Node> {
        self.names += 1;
        if self.names > MOST_NAMES {
            self.note(Cause::Unreadable);
            return None;
        }
        let origin = CellReferenceRC { sheet: self.workbook.worksheets[0].name.clone(), row: 1, column: 1 };
        let mut node = self.parser.parse(definition.trim_start_matches('='), &origin);
        if let Some(span) = Span::of(&node) {
            self.reads.push(Read::Cells(span.fixed()));
            return None;
        }
        if !matches!(node, Node::LambdaDefKind { .. }) {
            self.visit(&mut node);
            return Some(node);
        }

        if self.lambdas.insert(format!("{} {definition}", name.to_lowercase())) {
            let was_in_lambda = std::mem::replace(&mut self.is_in_lambda, true);
            self.visit(&mut node);
            self.is_in_lambda = was_in_lambda;
        }
        None
    }

    /// Visits a part, and gives the cells that it names.
    fn spans_in(&mut self, node: &mut Node) -> Vec<Span> {
        let before = self.reads.len();
        self.visit(node);
        let named = |read: &Read| if let Read::Cells(span) = *read { Some(span) } else { None };
        self.reads[before..].iter().filter_map(named).collect()
    }

    fn read_sheets_of(&mut self, spans: &[Span]) {
        self.reads.extend(spans.iter().map(|span| Read::Sheet(span.sheet)));
        if spans.is_empty() {
            self.reads.push(Read::Everything);
        }
    }

    /// The engine would remember each of a whole column's million empty cells, which these functions pass over. An
    /// array could grow past the last row that is used now, so a workbook with one is left as it is.
    fn cut_to_used_rows(&self, arguments: &mut [Node]) {
        let is_whole =
            |node: &Node| matches!(node, Node::RangeKind { absolute_row1: true, row1: 1, row2: LAST_ROW, .. });
        if !arguments.iter().all(is_whole) {
            return;
        }
        let cells = || self.workbook.worksheets.iter().flat_map(|sheet| sheet.sheet_data.cells());
        if cells().any(|(.., cell)| matches!(*cell, Cell::ArrayFormula { .. })) {
            return;
        }
        let last = cells().map(|(row, ..)| row).max().unwrap_or(1);
        for argument in arguments {
            if let Node::RangeKind { row2, .. } = argument {
                *row2 = last;
            }
        }
    }

    fn note(&mut self, cause: Cause) {
        self.trouble.get_or_insert(cause);
    }
}

/// A file writes another workbook as its number in brackets: `[1]Rates!B2`.
fn names_a_workbook(text: &str) -> bool {
    let is_number = |inside: &str| !inside.is_empty() && inside.bytes().all(|digit| digit.is_ascii_digit());
    text.match_indices('[').any(|(at, _)| {
        let is_row_or_column = text[..at].ends_with(['R', 'C']);
        !is_row_or_column && text[at + 1..].split_once(']').is_some_and(|(inside, _)| is_number(inside))
    })
}

fn drop_intersections(node: &mut Node) {
    children(node).into_iter().for_each(drop_intersections);
    if let Node::ImplicitIntersection { child, .. } = node {
        *node = std::mem::replace(child, Node::EmptyArgKind);
    }
}

fn stop_clock(node: &mut Node, now: f64) {
    if let Node::FunctionKind { kind, .. } = node {
        match &*kind.to_xlsx_string() {
            "TODAY" => *node = Node::NumberKind(now.floor()),
            "NOW" => *node = Node::NumberKind(now),
            _ => {}
        }
    }
    children(node).into_iter().for_each(|child| stop_clock(child, now));
}

pub fn children(node: &mut Node) -> Vec<&mut Node> {
    match node {
        Node::OpRangeKind { left, right }
        | Node::OpConcatenateKind { left, right }
        | Node::OpSumKind { left, right, .. }
        | Node::OpProductKind { left, right, .. }
        | Node::OpPowerKind { left, right }
        | Node::CompareKind { left, right, .. } => vec![left, right],
        Node::FunctionKind { args, .. } | Node::NamedFunctionKind { args, .. } => args.iter_mut().collect(),
        Node::LambdaCallKind { lambda, args } => [&mut **lambda].into_iter().chain(args).collect(),
        Node::LambdaDefKind { body: child, .. }
        | Node::ImplicitIntersection { child, .. }
        | Node::SpillRangeOperator { child }
        | Node::UnaryKind { right: child, .. } => vec![child],
        _ => Vec::new(),
    }
}
