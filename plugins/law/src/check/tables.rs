//! A table of values by date is one rule for each row, which lasts until the next row with its key.

use std::collections::{BTreeMap, BTreeSet};

use answerd_law_ask::{Value, Vocabulary};
use answerd_plugin::Result;

use super::vocabulary::{is_option, plain_arguments};
use super::{Mistakes, all};
use crate::model::{Law, Span};
use crate::syntax::{About, Declaration, Expression, Form, Literal, Name, Row, Rule, Table};

/// Puts rules in the place of every table, and marks the relations that only such rules give.
pub fn expand(law: &mut Law, declarations: &mut Vec<Declaration>, mistakes: &mut Mistakes) {
    let mut rules = Vec::new();
    for table in all!(declarations, Table) {
        match mistakes.keep_named(&table.about.name, rules_of(law, table)) {
            Some(rows) => rules.extend(rows),
            // So that reading it is no second mistake.
            None => {
                if let Some(index) = law.find(&table.relation.text) {
                    law.relations[index].is_table = true;
                }
            }
        }
    }
    declarations.retain(|declaration| !matches!(declaration, Declaration::Table(_)));
    declarations.extend(rules.into_iter().map(Declaration::Rule));

    let concluded = |rule: &Rule| law.find(&rule.conclusion.name.text);
    let by_rows: BTreeSet<_> = all!(declarations, Rule).filter(|rule| is_row(rule)).filter_map(concluded).collect();
    let by_others: BTreeSet<_> = all!(declarations, Rule).filter(|rule| !is_row(rule)).filter_map(concluded).collect();
    for &index in by_rows.difference(&by_others) {
        law.relations[index].is_table = true;
    }
}

fn rules_of(law: &Law, table: &Table) -> Result<Vec<Rule>> {
    let index = law.find(&table.relation.text).ok_or_else(|| table.relation.unknown("relation", law.names()))?;
    let relation = &law.relations[index];
    if !relation.is_functional() {
        return Err(table.relation.at.error("a table gives values, so its relation needs a `->`"));
    }

    let mut by_key = BTreeMap::<Vec<Value>, Vec<&Row>>::new();
    for row in &table.rows {
        let values = plain_arguments(law, &relation.signature, &conclusion(table, row))?;
        let rows = by_key.entry(values[..relation.key].to_vec()).or_default();
        if rows.iter().any(|earlier| earlier.from == row.from) {
            return Err(row.at.error("the table already has this row's date"));
        }
        rows.push(row);
    }

    let mut rules = Vec::new();
    for (key, mut rows) in by_key {
        rows.sort_by_key(|row| row.from);
        for (position, row) in rows.iter().enumerate() {
            let until = rows.get(position + 1).and_then(|next| next.from.yesterday().ok());
            let span = table.about.span.clip(Span { from: Some(row.from), until });
            if !span.is_empty() {
                rules.push(rule(table, &key, row, span));
            }
        }
    }
    Ok(rules)
}

fn rule(table: &Table, key: &[Value], row: &Row, span: Span) -> Rule {
    let name: String = key.iter().fold(table.about.name.text.to_string(), |name, value| format!("{name}/{value}"));
    let until = span.until.map(|day| format!(" until {day}")).unwrap_or_default();
    let written =
        format!("table {} of {}{until} {}: {}", table.about.name.text, table.relation.text, row.from, row.written);
    Rule {
        about: About {
            name: Name { text: name.into(), at: row.at.clone() },
            span,
            written: written.into(),
            ..table.about.clone()
        },
        overrides: Vec::new(),
        conditions: Vec::new(),
        defeasible: false,
        conclusion: conclusion(table, row),
        deciders: Vec::new(),
        exceptions: Vec::new(),
    }
}

fn conclusion(table: &Table, row: &Row) -> Literal {
    let name = Name { text: table.relation.text.clone(), at: row.at.clone() };
    Literal { negated: false, name, args: row.values.clone() }
}

fn is_row(rule: &Rule) -> bool {
    let is_plain = |argument: &Expression| match &argument.form {
        Form::Boolean(_) | Form::Number { .. } | Form::Date(_) | Form::Text(_) => true,
        Form::Name(name) => is_option(name),
        _ => false,
    };
    let is_unconditional = rule.conditions.is_empty() && rule.deciders.is_empty() && !rule.defeasible;
    is_unconditional && !rule.conclusion.negated && rule.conclusion.args.iter().all(is_plain)
}
