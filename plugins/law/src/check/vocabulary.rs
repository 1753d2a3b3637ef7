//! Sources, types and relations: the words that rules use.

use std::rc::Rc;

use answerd_law_ask::{Choice, PERCENT, PERIOD_UNITS, Parameter, Range, Signature, Type, Value};
use answerd_plugin::Result;
use answerd_plugin::view::is_web_address;

use super::terms::is_ordered;
use super::{Mistakes, Scope, distinct, position};
use crate::model::{FUNCTIONS, Label, Law, Relation, Source};
use crate::syntax::{self, Declaration, Name};

const PLAIN: [&str; 9] = ["Boolean", "Integer", "Natural", "Decimal", "Date", "Text", "Period", "Money", "Quantity"];
/// An index's key is a bit for each parameter.
const MOST_PARAMETERS: usize = 32;

pub fn source(law: &Law, source: &syntax::Source) -> Result<Source> {
    if let Some(url) = source.url.as_ref().filter(|url| !is_web_address(&url.text)) {
        return Err(url.at.error("a url starts with https:// or http://"));
    }
    let part = source.anchor.at.part();
    let anchor = anchor_in(law, part, &source.anchor);
    if law.sources.iter().any(|known| known.anchor == anchor) {
        return Err(source.anchor.at.error(format!("the source `{anchor}` is declared twice")));
    }
    Ok(Source {
        anchor,
        part,
        citation: source.citation.clone(),
        summary: source.summary.clone(),
        quote: source.quote.clone(),
        checked: source.checked.or(law.parts[part].checked),
        url: source.url.as_ref().map(|url| url.text.clone()),
    })
}

/// Packages often number their sources alike, so those of an imported one go by its name too.
pub fn anchor_in(law: &Law, part: usize, anchor: &Name) -> Rc<str> {
    if part == 0 { anchor.text.clone() } else { format!("{}/{}", law.parts[part].name, anchor.text).into() }
}

/// A key that puts `article/82` before `article/135`, in whichever files they are declared.
pub fn in_reading_order(anchor: &str) -> Vec<(Option<u64>, String)> {
    anchor.split(['/', '.', '-']).map(|part| (part.parse().ok(), part.to_owned())).collect()
}

/// Entities of one name in several packages are one type.
pub fn types(law: &mut Law, declarations: &[Declaration], mistakes: &mut Mistakes) {
    let mut names: Vec<&Name> = Vec::new();
    let mut options = Vec::new();
    for declaration in declarations {
        match declaration {
            Declaration::Entity(name) => {
                let is_elsewhere = |known: &&Name| known.text == name.text && known.at.part() != name.at.part();
                if !(law.entities.contains(&name.text) && names.iter().any(is_elsewhere)) {
                    law.entities.push(name.text.clone());
                    names.push(name);
                }
            }
            Declaration::Choice(name, own) => {
                let own_options = own.iter().map(|option| option.text.clone()).collect();
                law.choices.push(Rc::new(Choice { name: name.text.clone(), options: own_options }));
                names.push(name);
                options.extend(own);
            }
            _ => {}
        }
    }

    for name in names.iter().filter(|name| PLAIN.contains(&&*name.text)) {
        mistakes.add(name.at.error(format!("`{}` is a built-in type", name.text)));
    }
    for option in options.iter().filter(|option| !is_option(option)) {
        mistakes.add(option.at.error("an option starts with a capital letter, which tells it from a variable"));
    }
    mistakes.keep(distinct("type", names));
    mistakes.keep(distinct("option", options));
}

pub fn is_option(name: &Name) -> bool {
    name.text.starts_with(char::is_uppercase)
}

pub fn relations(law: &mut Law, mut declared: Vec<&syntax::Relation>, mistakes: &mut Mistakes) {
    declared.sort_by_key(|relation| &relation.name.text);
    for namesakes in declared.chunk_by(|a, b| a.name.text == b.name.text) {
        let name = &namesakes[0].name;
        let is_alone = distinct("relation", namesakes.iter().map(|relation| &relation.name));
        if let Some(relation) = mistakes.keep_named(name, is_alone.and_then(|()| relation(law, namesakes[0]))) {
            law.relation_by_name.insert(name.text.clone(), law.relations.len());
            law.relations.push(relation);
        }
    }
}

fn relation(law: &Law, relation: &syntax::Relation) -> Result<Relation> {
    let name = &relation.name;
    if &*name.text == "round" || FUNCTIONS.iter().any(|(function, _)| *function == &*name.text) {
        return Err(name.at.error(format!("`{}` is a built-in function; choose another name", name.text)));
    }
    let signature = signature(law, name, &relation.parameters)?;
    for label in [&relation.label, &relation.denial, &relation.presumes] {
        placeholders(label, &signature.parameters)?;
    }

    let names = signature.parameters.iter().map(|parameter| &parameter.name);
    let controller = relation.controlled_by.as_ref().map(|party| position("parameter", party, names)).transpose()?;
    Ok(Relation {
        key: relation.key.unwrap_or(signature.parameters.len()),
        signature,
        label: relation.label.clone(),
        denial: relation.denial.clone(),
        presumes: relation.presumes.clone(),
        stated: relation.stated,
        closed: relation.closed,
        question: relation.question,
        asked_as: relation.asked_as.clone(),
        controller,
        is_table: false,
        is_added_up: false,
        rules: Vec::new(),
        stratum: 0,
        weight: 0,
    })
}

pub fn signature(law: &Law, name: &Name, parameters: &[syntax::Parameter]) -> Result<Signature> {
    distinct("parameter", parameters.iter().map(|parameter| &parameter.name))?;
    if parameters.len() > MOST_PARAMETERS {
        return Err(name.at.error(format!("at most {MOST_PARAMETERS} parameters are allowed")));
    }
    let parameters = parameters.iter().map(|it| parameter(law, it)).collect::<Result<_>>()?;
    Ok(Signature { name: name.text.clone(), parameters })
}

/// The arguments of `literal`, which are all written out and within their ranges.
pub fn plain_arguments(law: &Law, signature: &Signature, literal: &syntax::Literal) -> Result<Vec<Value>> {
    let wanted = signature.parameters.len();
    if literal.args.len() != wanted {
        return Err(literal.name.at.error(format!("{signature} takes {wanted} arguments, not {}", literal.args.len())));
    }

    let mut values = Vec::new();
    for (argument, parameter) in literal.args.iter().zip(&signature.parameters) {
        let value = Scope::new(law, Vec::new()).plain(argument, &parameter.kind)?;
        parameter.check_range(&value).map_err(|refusal| argument.at.error(refusal.message))?;
        values.push(value);
    }
    Ok(values)
}

fn parameter(law: &Law, written: &syntax::Parameter) -> Result<Parameter> {
    let mut parameter = Parameter::new(written.name.text.clone(), kind(law, written)?);
    let Some(first_end) = written.from.as_ref().or(written.to.as_ref()) else { return Ok(parameter) };
    if !is_ordered(&parameter.kind) && parameter.kind != Type::Period {
        return Err(first_end.at.error(format!("values of {} have no order, and so no range", parameter.kind)));
    }

    let end = |end: Option<_>| end.map(|end| Scope::new(law, Vec::new()).plain(end, &parameter.kind)).transpose();
    let range = Range { from: end(written.from.as_ref())?, to: end(written.to.as_ref())? };
    if range.is_empty() {
        return Err(first_end.at.error("this range ends before it begins"));
    }
    parameter.range = Some(Box::new(range));
    Ok(parameter)
}

/// The type of an amount in `unit`. Three capital letters are a currency.
pub fn amount(unit: &Name) -> Type {
    if PERIOD_UNITS.contains(&&*unit.text) {
        Type::Period
    } else if &*unit.text == PERCENT {
        Type::Percent
    } else if unit.text.len() == 3 && unit.text.bytes().all(|letter| letter.is_ascii_uppercase()) {
        Type::Money(Some(unit.text.clone()))
    } else {
        Type::Quantity(Some(unit.text.clone()))
    }
}

fn kind(law: &Law, parameter: &syntax::Parameter) -> Result<Type> {
    let name = &parameter.kind;
    Ok(match (&*name.text, parameter.unit.as_ref().map(amount)) {
        ("Money", Some(money @ Type::Money(_))) => money,
        ("Quantity", Some(quantity @ Type::Quantity(_))) => quantity,
        ("Money", _) => return Err(name.at.error("Money needs a currency of three capital letters, as in Money(USD)")),
        ("Quantity", _) => {
            return Err(name.at.error("Quantity needs a unit, as in Quantity(hour); days and months are a Period"));
        }
        (_, Some(_)) => return Err(name.at.error("only Money and Quantity take a unit")),
        ("Boolean", _) => Type::Boolean,
        ("Integer", _) => Type::Integer,
        ("Natural", _) => Type::Natural,
        ("Decimal", _) => Type::Decimal,
        ("Date", _) => Type::Date,
        ("Text", _) => Type::Text,
        ("Period", _) => Type::Period,
        _ if law.entities.contains(&name.text) => Type::Entity(name.text.clone()),
        _ => {
            let declared = law.entities.iter().chain(law.choices.iter().map(|choice| &choice.name)).map(|name| &**name);
            let choice = law.choices.iter().find(|choice| choice.name == name.text);
            match choice {
                Some(choice) => Type::Choice(choice.clone()),
                // A package's own type of this name comes first.
                None if &*name.text == "Percent" => Type::Percent,
                None => return Err(name.unknown("type", declared.chain(PLAIN).chain(["Percent"]))),
            }
        }
    })
}

/// Each `{name}` in a label must be one of `known`.
pub fn placeholders(label: &Label, known: &[Parameter]) -> Result<()> {
    for name in placeholders_in(label)? {
        position("placeholder", &name, known.iter().map(|parameter| &parameter.name))?;
    }
    Ok(())
}

pub fn placeholders_in(label: &Label) -> Result<Vec<Name>> {
    let mut names = Vec::new();
    for (_, text) in &label.0 {
        for opened in text.text.split('{').skip(1) {
            let (inner, _) = opened.split_once('}').ok_or_else(|| text.at.error("this label has a `{` with no `}`"))?;
            names.push(Name { text: inner.into(), at: text.at.clone() });
        }
    }
    Ok(names)
}
