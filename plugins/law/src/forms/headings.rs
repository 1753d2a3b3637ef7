//! What a form is called, and the words by which a search finds it.

use std::collections::BTreeSet;

use answerd_law_ask::forms::{heading, role};
use answerd_law_ask::{Type, Value, say};
use answerd_plugin::form::Form;

use super::Topic;
use crate::eval::Frame;
use crate::model::{Label, Law, Pattern, Provision};
use crate::words::Words;

impl<'a> Topic<'a> {
    /// The id of its form. The fixed ones have a dash, so that no relation or procedure can have their name.
    pub(super) fn id(self, law: &'a Law) -> &'a str {
        match self {
            Self::Question(relation) => &law.relations[relation].signature.name,
            Self::Procedure(procedure) => &procedure.about.name,
            Self::Deadline => "end-of-period",
            Self::Duties => "all-duties",
        }
    }

    pub(super) fn heading(self, words: Words) -> Form {
        let producer = match self {
            Self::Question(_) | Self::Deadline => "law_ask",
            Self::Procedure(_) => "law_process_run",
            Self::Duties => "compliance",
        };
        let subject = words.law.own().title.text(words.language).unwrap_or_default().to_owned();
        Form { subject, ..heading(self.id(words.law), producer, &self.title(words), String::new()) }
    }

    pub(super) fn listed(self, words: Words) -> Form {
        Form { keywords: self.keywords(words.law), ..self.heading(words) }
    }

    fn title(self, words: Words) -> String {
        let language = words.language;
        let party = |it: &answerd_law_ask::Parameter| {
            matches!(it.kind, Type::Entity(_)).then(|| Value::Text(role(&words, it).into()))
        };
        match self {
            Self::Question(index) => {
                let relation = &words.law.relations[index];
                let args = relation.signature.parameters.iter().map(party).collect();
                let plain = || words.pattern(&Pattern { relation: index, args }, false) + "?";
                relation.asked_as.text(language).map_or_else(plain, str::to_owned)
            }
            Self::Procedure(procedure) => {
                if let Some(own) = words.law.prompts.get(&procedure.about.name).and_then(|it| it.label.text(language)) {
                    return own.to_owned();
                }
                let title =
                    words.title(&Frame::given(&procedure.about, procedure.signature.parameters.iter().map(party)));
                say!(
                    language,
                    "Were the steps taken in order and in time: {title}?",
                    "Соблюдены ли порядок и сроки: {title}?",
                    "Sind Ablauf und Fristen eingehalten: {title}?"
                )
            }
            Self::Deadline => language.deadline_question(),
            Self::Duties => language.duties_question(),
        }
    }

    /// Its own labels and those of its provisions and their sources, in every language.
    fn keywords(self, law: &Law) -> String {
        let mut labels: Vec<&Label> = Vec::new();
        let provisions: Vec<&Provision> = match self {
            Self::Question(index) => {
                let relation = &law.relations[index];
                labels.extend([&relation.asked_as, &relation.label, &relation.denial]);
                relation.rules.iter().map(|&rule| &law.rules[rule].about).collect()
            }
            Self::Procedure(procedure) => {
                procedure.deadlines.iter().map(|it| &it.about).chain([&procedure.about]).collect()
            }
            Self::Deadline => law.deadline_policies.iter().map(|policy| &policy.about).collect(),
            Self::Duties => {
                labels.extend(law.duties.iter().map(|duty| &duty.about.label));
                Vec::new()
            }
        };
        for provision in provisions {
            labels.push(&provision.label);
            labels
                .extend(provision.anchors.iter().flat_map(|&it| [&law.sources[it].citation, &law.sources[it].summary]));
        }

        let texts = labels.into_iter().chain([&law.own().title]).flat_map(|label| &label.0);
        let words: BTreeSet<_> = texts.flat_map(|(_, text)| text.text.split_whitespace()).collect();
        words.into_iter().filter(|word| !word.starts_with('{')).collect::<Vec<_>>().join(" ")
    }
}
