//! From declarations to a [`Law`]: resolves names and checks types.

mod examples;
mod order;
mod provisions;
mod scope;
mod terms;
mod vocabulary;

use std::collections::HashSet;
use std::rc::Rc;

use answerd_plugin::{Refusal, Result};
pub use scope::Scope;

use crate::model::{Law, MonthEnd, Provision, Span};
use crate::syntax::{About, Declaration, Header, Name};

/// The declarations of one kind.
macro_rules! all {
    ($declarations:expr, $kind:ident) => {
        $declarations
            .iter()
            .filter_map(|declaration| if let Declaration::$kind(it) = declaration { Some(it) } else { None })
    };
}

pub fn check(declarations: Vec<Declaration>) -> Result<Law> {
    let header = header(&declarations)?;
    let month_end = month_end(&header.month_end)?;
    let mut law = Law { name: header.name.text.clone(), version: header.version.clone(), month_end, ..Law::default() };

    distinct("edition", all!(declarations, Edition).map(|edition| &edition.name))?;
    law.editions = all!(declarations, Edition).map(|edition| (edition.name.text.clone(), edition.span)).collect();
    distinct("source", all!(declarations, Source).map(|source| &source.anchor))?;
    law.sources = all!(declarations, Source).map(vocabulary::source).collect::<Result<_>>()?;
    vocabulary::types(&mut law, &declarations)?;
    vocabulary::relations(&mut law, all!(declarations, Relation).collect())?;

    if let Some(second) = all!(declarations, Calendar).nth(1) {
        return Err(second.about.name.at.error("a package has at most one calendar"));
    }
    law.calendar =
        all!(declarations, Calendar).next().map(|calendar| provisions::calendar(&law, calendar)).transpose()?;
    distinct("deadline policy", all!(declarations, DeadlinePolicy).map(|policy| &policy.about.name))?;
    if let Some(second) = all!(declarations, DeadlinePolicy).filter(|policy| policy.default).nth(1) {
        return Err(second.about.name.at.error("only one deadline policy can be the default"));
    }
    law.deadline_policies =
        all!(declarations, DeadlinePolicy).map(|it| provisions::deadline_policy(&law, it)).collect::<Result<_>>()?;

    law.rules = versions(all!(declarations, Rule).map(|rule| provisions::rule(&law, rule)), |rule| &rule.about)?;
    order::stratify(&mut law)?;
    law.rules.iter().try_for_each(|rule| order::check_overrides(&law, rule))?;
    law.duties = versions(all!(declarations, Duty).map(|duty| provisions::duty(&law, duty)), |duty| &duty.about)?;
    law.procedures = versions(all!(declarations, Procedure).map(|it| provisions::procedure(&law, it)), |it| &it.about)?;
    for example in all!(declarations, Example) {
        let expectations = examples::check(&law, example)?;
        law.examples.extend(expectations);
    }
    Ok(Law { declarations, ..law })
}

pub fn header(declarations: &[Declaration]) -> Result<&Header> {
    let mut headers = all!(declarations, Package);
    match (headers.next(), headers.next()) {
        (Some(header), None) => Ok(header),
        (_, Some(second)) => Err(second.name.at.error("a package has one `package` declaration, and this is a second")),
        _ => Err(Refusal::new("no .rules file has the declaration `package NAME version 1.0.0`")),
    }
}

/// Sorts provisions by name. Several may share a name if no two of them are ever in force together.
fn versions<T>(checked: impl Iterator<Item = Result<T>>, about: fn(&T) -> &Provision) -> Result<Vec<T>> {
    let mut all = checked.collect::<Result<Vec<_>>>()?;
    all.sort_by_key(|it| (about(it).name.clone(), about(it).spans.iter().map(|span| span.from).min()));
    for namesakes in all.chunk_by(|a, b| about(a).name == about(b).name) {
        for (index, later) in namesakes.iter().map(about).enumerate() {
            if let Some(earlier) = namesakes[..index].iter().map(about).find(|earlier| earlier.overlaps(later)) {
                let advice = "rename one, or give each its own dates";
                return Err(later.at.error(format!(
                    "`{}` is also declared at {} for the same dates; {advice}",
                    later.name, earlier.at
                )));
            }
        }
    }
    Ok(all)
}

/// Its variables are still to be filled in.
pub fn provision(law: &Law, about: &About) -> Result<Provision> {
    let anchors =
        about.anchors.iter().map(|anchor| position("source", anchor, law.sources.iter().map(|source| &source.anchor)));
    let edition = |name| Ok(law.editions[position("edition", name, law.editions.iter().map(|(name, _)| name))?].1);
    let editions: Vec<Span> = match (about.editions.is_empty(), law.editions.is_empty()) {
        (false, _) => about.editions.iter().map(edition).collect::<Result<_>>()?,
        (true, false) => law.editions.iter().map(|(_, span)| *span).collect(),
        (true, true) => vec![Span::default()],
    };
    Ok(Provision {
        name: about.name.text.clone(),
        at: about.name.at.clone(),
        label: about.label.clone(),
        anchors: anchors.collect::<Result<_>>()?,
        spans: editions.into_iter().map(|span| span.clip(about.span)).filter(|span| !span.is_empty()).collect(),
        month_end: month_end(&about.month_end)?.or(law.month_end),
        variables: Vec::new(),
        written: about.written.clone(),
    })
}

fn month_end(name: &Option<Name>) -> Result<Option<MonthEnd>> {
    let policies = [("last_day", MonthEnd::LastDay), ("next_month", MonthEnd::NextMonth)];
    name.as_ref().map(|name| one_of("month_end policy", name, &policies)).transpose()
}

fn one_of<T: Copy>(kind: &str, name: &Name, table: &[(&str, T)]) -> Result<T> {
    let found = table.iter().find(|(word, _)| *word == &*name.text);
    found.map(|(_, value)| *value).ok_or_else(|| name.unknown(kind, table.iter().map(|(word, _)| *word)))
}

fn position<'a>(kind: &str, name: &Name, known: impl Iterator<Item = &'a Rc<str>> + Clone) -> Result<usize> {
    known.clone().position(|known| *known == name.text).ok_or_else(|| name.unknown(kind, known.map(|known| &**known)))
}

fn distinct<'a>(kind: &str, names: impl IntoIterator<Item = &'a Name>) -> Result<()> {
    let mut seen = HashSet::new();
    let repeated = names.into_iter().find(|name| !seen.insert(&name.text));
    repeated.map_or(Ok(()), |name| Err(name.at.error(format!("the {kind} `{}` is declared twice", name.text))))
}
