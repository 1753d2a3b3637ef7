//! The fields for a case's facts.

use answerd_plugin::form::{Field, Kind, Values};
use serde_json::{Value as Json, json};

use super::{CaseForm, Phrasebook, fields};
use crate::wording::capitalize;
use crate::{Fact, Ground, Vocabulary, check_fact};

/// The field for one relation, and its item in the template's facts.
struct Asked {
    field: Field,
    item: Json,
    /// The positions of the arguments that no party fills.
    open: Vec<usize>,
}

impl<P: Phrasebook> CaseForm<'_, P> {
    /// Adds a field for each relation. It takes over those of the request's facts that it can hold, and the rest stay.
    pub fn add_facts(&mut self, relations: impl IntoIterator<Item = usize>) {
        let written = self.request["facts"].as_array().cloned().unwrap_or_default();
        let mut stated: Vec<_> = written.into_iter().map(|fact| (self.read(&fact), fact)).collect();

        let mut items = Vec::new();
        for relation in relations {
            let mut asked = self.ask_for(relation);
            stated.retain(|(fact, _)| {
                !fact.as_ref().is_some_and(|it| it.relation == relation && self.preset(&mut asked, it))
            });
            items.push(asked.field.each(asked.item));
            self.fields.push(asked.field);
        }
        items.extend(stated.into_iter().map(|(_, written)| written));
        self.request["facts"] = items.into();
    }

    /// Takes the parties from the request's question, and then from its facts.
    pub fn fix_stated_parties(&mut self) {
        let vocabulary = self.book.vocabulary();
        if let Some(relation) = self.request["predicate"].as_str().and_then(|name| vocabulary.find(name)) {
            let parameters = &vocabulary.signature(relation).parameters;
            let args = self.request["args"].clone();
            self.fix_parties(parameters, |position| parameters[position].kind.read(&args[position]).ok());
        }

        let written = self.request["facts"].as_array().cloned().unwrap_or_default();
        for fact in written.iter().filter_map(|fact| self.read(fact)).collect::<Vec<_>>() {
            self.fix_parties(&vocabulary.signature(fact.relation).parameters, |it| Some(fact.args[it].clone()));
        }
    }

    fn read(&self, fact: &Json) -> Option<Ground> {
        check_fact(self.book.vocabulary(), &serde_json::from_value::<Fact>(fact.clone()).ok()?).ok()
    }

    fn ask_for(&self, relation: usize) -> Asked {
        let signature = self.book.vocabulary().signature(relation);
        let parameters = &signature.parameters;
        let parties = self.parties_of(parameters);
        let names: Vec<_> = parties.iter().map(|party| party.map(|party| party.name.clone())).collect();
        let open: Vec<_> = (0..parameters.len()).filter(|&position| parties[position].is_none()).collect();
        let is_single = open.first().is_none_or(|&first| first >= self.book.key(relation));

        let id = signature.name.to_string();
        let part =
            |&position: &usize| fields::of(self.book, parameters[position].name.to_string(), &parameters[position]);
        let mut item = json!({"predicate": id});
        let field = match open[..] {
            [] => {
                item["negated"] = json!({"$not": id});
                Field::new(id, "", Kind::Boolean)
            }
            [only] if is_single => Field { id, required: false, ..part(&only) },
            _ => Field {
                fields: open.iter().map(part).collect(),
                most_rows: is_single.then_some(1),
                ..Field::new(id, "", Kind::Group)
            },
        };

        let mut holes = if field.kind == Kind::Group { &field.fields[..] } else { std::slice::from_ref(&field) }.iter();
        let args = parties
            .iter()
            .filter_map(|party| party.map(|it| it.argument.clone()).or_else(|| Some(holes.next()?.hole())));
        item["args"] = args.collect();
        let label = capitalize(&self.book.prompt(relation, &names));
        Asked { field: Field { label, help: self.book.help(relation), when_needed: true, ..field }, item, open }
    }

    /// Makes a stated fact the value of the field, or one of its rows. Gives whether the field could take it.
    fn preset(&self, Asked { field, open, .. }: &mut Asked, fact: &Ground) -> bool {
        let parameters = &self.book.vocabulary().signature(fact.relation).parameters;
        let parties = self.parties_of(parameters);
        let is_about_them =
            parties.iter().zip(fact.args.iter()).all(|(party, it)| party.is_none_or(|party| party.name == *it));
        let is_full = field.value.is_some() && (field.kind != Kind::Group || field.most_rows.is_some());
        if !is_about_them || is_full || (fact.negated && !open.is_empty()) {
            return false;
        }

        let written = |position: usize| parameters[position].kind.write(&fact.args[position]);
        match open[..] {
            [] => field.value = Some((!fact.negated).into()),
            [only] if field.kind != Kind::Group => field.value = Some(written(only)),
            _ => {
                let row: Values = open.iter().map(|&it| (parameters[it].name.to_string(), written(it))).collect();
                let rows = field.value.get_or_insert_with(|| json!([]));
                rows.as_array_mut().expect("a group's value is a list").push(row.into());
            }
        }
        true
    }
}
