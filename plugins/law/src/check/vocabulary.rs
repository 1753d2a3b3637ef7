//! Sources, types and relations: the words that rules use.

use std::rc::Rc;

use answerd_law_ask::{Choice, PERIOD_UNITS, Parameter, Signature, Type};
use answerd_plugin::Result;
use answerd_plugin::view::is_web_address;

use super::distinct;
use crate::model::{FUNCTIONS, Label, Law, Relation, Source};
use crate::syntax::{self, Declaration, Name};

const PLAIN: [&str; 9] = ["Boolean", "Integer", "Natural", "Decimal", "Date", "Text", "Period", "Money", "Quantity"];
/// An index's key is a bit for each parameter.
const MOST_PARAMETERS: usize = 32;

pub fn source(source: &syntax::Source) -> Result<Source> {
    if let Some(url) = source.url.as_ref().filter(|url| !is_web_address(&url.text)) {
        return Err(url.at.error("a url starts with https:// or http://"));
    }
    let (anchor, citation, text) = (source.anchor.text.clone(), source.citation.clone(), source.text.clone());
    Ok(Source {
        anchor,
        citation,
        text,
        verbatim: source.verbatim,
        url: source.url.as_ref().map(|url| url.text.clone()),
    })
}

pub fn types(law: &mut Law, declarations: &[Declaration]) -> Result<()> {
    let (mut names, mut options) = (Vec::new(), Vec::new());
    for declaration in declarations {
        match declaration {
            Declaration::Entity(name) => {
                law.entities.push(name.text.clone());
                names.push(name);
            }
            Declaration::Choice(name, own) => {
                law.choices.push(Rc::new(Choice {
                    name: name.text.clone(),
                    options: own.iter().map(|it| it.text.clone()).collect(),
                }));
                names.push(name);
                options.extend(own);
            }
            _ => {}
        }
    }
    if let Some(name) = names.iter().find(|name| PLAIN.contains(&&*name.text)) {
        return Err(name.at.error(format!("`{}` is a built-in type", name.text)));
    }
    if let Some(option) = options.iter().find(|option| !is_option(option)) {
        return Err(option.at.error("an option starts with a capital letter, which tells it from a variable"));
    }
    distinct("type", names).and(distinct("option", options))
}

pub fn is_option(name: &Name) -> bool {
    name.text.starts_with(char::is_uppercase)
}

pub fn relations(law: &mut Law, mut declared: Vec<&syntax::Relation>) -> Result<()> {
    distinct("relation", declared.iter().map(|relation| &relation.name))?;
    declared.sort_by_key(|relation| &relation.name.text);
    for relation in declared {
        let name = &relation.name;
        if &*name.text == "round" || FUNCTIONS.iter().any(|(function, _)| *function == &*name.text) {
            return Err(name.at.error(format!("`{}` is a built-in function; choose another name", name.text)));
        }
        let signature = signature(law, name, &relation.parameters)?;
        placeholders(&relation.label, &signature.parameters)
            .and(placeholders(&relation.denial, &signature.parameters))?;
        law.relation_by_name.insert(name.text.clone(), law.relations.len());
        law.relations.push(Relation {
            key: relation.key.unwrap_or(signature.parameters.len()),
            signature,
            label: relation.label.clone(),
            denial: relation.denial.clone(),
            stated: relation.stated,
            rules: Vec::new(),
            stratum: 0,
        });
    }
    Ok(())
}

pub fn signature(law: &Law, name: &Name, parameters: &[syntax::Parameter]) -> Result<Signature> {
    distinct("parameter", parameters.iter().map(|parameter| &parameter.name))?;
    if parameters.len() > MOST_PARAMETERS {
        return Err(name.at.error(format!("at most {MOST_PARAMETERS} parameters are allowed")));
    }
    let parameter = |it: &syntax::Parameter| Ok(Parameter { name: it.name.text.clone(), kind: kind(law, it)? });
    Ok(Signature { name: name.text.clone(), parameters: parameters.iter().map(parameter).collect::<Result<_>>()? })
}

/// The type of an amount in `unit`. Three capital letters are a currency.
pub fn amount(unit: &Name) -> Type {
    if PERIOD_UNITS.contains(&&*unit.text) {
        Type::Period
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
            Type::Choice(choice.ok_or_else(|| name.unknown("type", declared.chain(PLAIN)))?.clone())
        }
    })
}

/// Each `{name}` in a label must be one of `known`.
pub fn placeholders(label: &Label, known: &[Parameter]) -> Result<()> {
    for (_, text) in &label.0 {
        for opened in text.text.split('{').skip(1) {
            let (inner, _) = opened.split_once('}').ok_or_else(|| text.at.error("this label has a `{` with no `}`"))?;
            if !known.iter().any(|parameter| &*parameter.name == inner) {
                let name = Name { text: inner.into(), at: text.at.clone() };
                return Err(name.unknown("placeholder", known.iter().map(|parameter| &*parameter.name)));
            }
        }
    }
    Ok(())
}
