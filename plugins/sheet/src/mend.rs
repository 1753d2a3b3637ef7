//! Mending formulas in which the engine keeps digits that a spreadsheet rounds away.
//!
//! It writes 4.35 × 3 as 13.049999999999999, and takes 114 for the whole part of 1.15 × 100. `TEXT` also has the faults
//! that `format` names.

use ironcalc::base::expressions::parser::{Node, Parser};
use ironcalc::base::expressions::types::CellReferenceRC;

use crate::format::{HAIR, Precision, sections_of};
use crate::formula::children;

/// In a template, `A1` stands for the number. A spreadsheet writes 15 digits of it.
const AS_WRITTEN: &str = "IFERROR(ROUND(A1,14-INT(LOG10(ABS(A1)))),A1)";
/// For a format that only a run knows: a half goes away from zero.
const PAST_A_HALF: &str = "A1*(1+1E-14)";
/// Adds half of the 15th digit. Unlike `ROUND`, this works on an array too.
const BEFORE_INT: &str = "A1+(ABS(A1)<1E15)*5*10^(INT(LOG10(ABS(A1)+1E-100))-15)";

/// Functions that give a text or a whole number.
const NO_FRACTION: [&str; 11] =
    ["CONCAT", "CONCATENATE", "LEFT", "LEN", "MID", "REPLACE", "RIGHT", "SUBSTITUTE", "TEXT", "TEXTJOIN", "TRIM"];

pub struct Mender<'a, 'b> {
    pub parser: &'a mut Parser<'b>,
    /// The name of any sheet.
    pub sheet: &'a str,
}

impl Mender<'_, '_> {
    pub fn mend(&mut self, node: &mut Node) {
        children(node).into_iter().for_each(|child| self.mend(child));

        let (count, rounding) = match node {
            Node::OpConcatenateKind { .. } => (2, AS_WRITTEN.to_owned()),
            Node::FunctionKind { kind, args } => match kind.to_xlsx_string().trim_start_matches("_xlfn.") {
                "CONCATENATE" | "CONCAT" | "TEXTJOIN" => (args.len(), AS_WRITTEN.to_owned()),
                "LEFT" | "RIGHT" | "MID" | "LEN" | "SUBSTITUTE" | "REPLACE" | "TRIM" => (1, AS_WRITTEN.to_owned()),
                "TEXT" if args.len() == 2 => (1, rounding_for(&mut args[1])),
                "INT" if args.len() == 1 => return self.wrap(&mut args[0], BEFORE_INT),
                _ => return,
            },
            _ => return,
        };
        for operand in children(node).into_iter().take(count).filter(|operand| may_be_a_fraction(operand)) {
            self.wrap(operand, &format!("IF(ISNUMBER(A1),{rounding},A1)"));
        }
    }

    /// `LET` computes the operand once, however often the template names it.
    fn wrap(&mut self, operand: &mut Node, template: &str) {
        let origin = CellReferenceRC { sheet: self.sheet.to_owned(), row: 1, column: 1 };
        let mut wrapped = self.parser.parse(&format!("LET(A1,0,{template})"), &origin);
        name_the_number(&mut wrapped);
        std::mem::swap(children(&mut wrapped)[1], operand);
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

/// No formula can spell this name, so it hides none of the workbook's.
fn name_the_number(template: &mut Node) {
    match template {
        Node::ReferenceKind { .. } => *template = Node::NamedVariableKind { name: "the number".to_owned(), id: None },
        _ => children(template).into_iter().for_each(name_the_number),
    }
}
