//! Mending formulas that turn a number into a text, where the engine would give another text than a spreadsheet.
//!
//! It writes all 17 digits, so that 4.35 × 3 becomes 13.049999999999999, and `TEXT` has the faults that `format` names.

use ironcalc::base::expressions::parser::{Node, Parser};
use ironcalc::base::expressions::types::CellReferenceRC;

use crate::format::{HAIR, Precision, sections_of};
use crate::formula::children;

/// In a template, `A1` stands for the number. A spreadsheet writes 15 digits of it.
const AS_WRITTEN: &str = "IFERROR(ROUND(A1,14-INT(LOG10(ABS(A1)))),A1)";
/// For a format that only a run knows: a half goes away from zero.
const PAST_A_HALF: &str = "A1*(1+1E-14)";

/// A template holds its number six times, so one inside another cannot go on without end.
const MOST_NESTED: usize = 3;
/// Functions that give a text or a whole number.
const NO_FRACTION: [&str; 11] =
    ["CONCAT", "CONCATENATE", "LEFT", "LEN", "MID", "REPLACE", "RIGHT", "SUBSTITUTE", "TEXT", "TEXTJOIN", "TRIM"];

pub struct Mender<'a, 'b> {
    pub parser: &'a mut Parser<'b>,
    /// The name of any sheet.
    pub sheet: &'a str,
}

impl Mender<'_, '_> {
    /// Tells whether it has changed anything.
    pub fn mend(&mut self, node: &mut Node) -> bool {
        self.mend_nested(node) > 0
    }

    /// Gives how many templates now lie inside one another in it.
    fn mend_nested(&mut self, node: &mut Node) -> usize {
        let depths: Vec<_> = children(node).into_iter().map(|child| self.mend_nested(child)).collect();
        let (count, template) = match node {
            Node::OpConcatenateKind { .. } => (2, AS_WRITTEN.to_owned()),
            Node::FunctionKind { kind, args } => match kind.to_xlsx_string().trim_start_matches("_xlfn.") {
                "CONCATENATE" | "CONCAT" | "TEXTJOIN" => (args.len(), AS_WRITTEN.to_owned()),
                "LEFT" | "RIGHT" | "MID" | "LEN" | "SUBSTITUTE" | "REPLACE" | "TRIM" => (1, AS_WRITTEN.to_owned()),
                "TEXT" if args.len() == 2 => (1, rounding_for(&mut args[1])),
                _ => (0, String::new()),
            },
            _ => (0, String::new()),
        };

        let mut deepest = depths.iter().copied().max().unwrap_or_default();
        for (operand, depth) in children(node).into_iter().zip(depths).take(count) {
            if depth < MOST_NESTED && may_be_a_fraction(operand) {
                self.wrap(operand, &template);
                deepest = deepest.max(depth + 1);
            }
        }
        deepest
    }

    fn wrap(&mut self, operand: &mut Node, template: &str) {
        let origin = CellReferenceRC { sheet: self.sheet.to_owned(), row: 1, column: 1 };
        let mut wrapped = self.parser.parse(&format!("IF(ISNUMBER(A1),{template},A1)"), &origin);
        fill(&mut wrapped, operand);
        *operand = wrapped;
    }
}

/// It also gives a format of one section a second, with the sign that the engine would lose.
fn rounding_for(format: &mut Node) -> String {
    let Node::StringKind(format) = format else { return PAST_A_HALF.to_owned() };
    match sections_of(&format.replace("\"\"", "\""))[..] {
        [Precision::Digits(digits)] => {
            *format = format!("{format};-{format}");
            format!("ROUND(A1,{digits})")
        }
        [Precision::Digits(above), Precision::Digits(below), ..] => format!("ROUND(A1,IF(A1<0,{below},{above}))"),
        [Precision::Seconds, ..] => format!("ROUND(A1*86400,0)/86400+{HAIR}"),
        _ => "A1".to_owned(),
    }
}

/// A range is left as it is, since a function may take its cells one by one.
fn may_be_a_fraction(node: &Node) -> bool {
    match node {
        Node::DefinedNameKind((.., definition)) => !definition.contains(':'),
        Node::ImplicitIntersection { child, .. } => may_be_a_fraction(child),
        Node::FunctionKind { kind, .. } => !NO_FRACTION.contains(&kind.to_xlsx_string().trim_start_matches("_xlfn.")),
        _ => matches!(
            node,
            Node::ReferenceKind { .. }
                | Node::NumberKind(_)
                | Node::NamedVariableKind { .. }
                | Node::OpSumKind { .. }
                | Node::OpProductKind { .. }
                | Node::OpPowerKind { .. }
                | Node::UnaryKind { .. }
        ),
    }
}

fn fill(template: &mut Node, number: &Node) {
    match template {
        Node::ReferenceKind { .. } => *template = number.clone(),
        _ => children(template).into_iter().for_each(|child| fill(child, number)),
    }
}
