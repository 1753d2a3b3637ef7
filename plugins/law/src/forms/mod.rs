//! A package's questions as forms: one for each question, procedure, the deadlines and the duties.

mod headings;
mod menus;
mod phrasebook;

use answerd_law_ask::forms::CaseForm;
use answerd_law_ask::{Language, Vocabulary, say};
use answerd_plugin::form::{Choice, Field, Form, Kind, Wanted};
use serde_json::{Value as Json, json};

use crate::model::{Law, Place, Procedure};
use crate::words::Words;

/// What a form asks.
#[derive(Clone, Copy)]
enum Topic<'a> {
    Question(usize),
    Deadline,
    Procedure(&'a Procedure),
    Duties,
}

struct Builder<'a> {
    words: &'a Words<'a>,
    form: CaseForm<'a, Words<'a>>,
}

pub fn forms(law: &Law, wanted: &Wanted) -> Vec<Form> {
    let words = Words::new(law, Language::nearest(wanted.language()));
    let mut topics = topics(law).into_iter();
    match wanted {
        Wanted::List { .. } => topics.map(|topic| topic.listed(words)).collect(),
        Wanted::Open { id, .. } => {
            Vec::from_iter(topics.find(|topic| topic.id(law) == id).map(|topic| open(topic, &words)))
        }
        Wanted::Fit { producer, request, .. } => Vec::from_iter(fit(producer, request, &words)),
    }
}

pub fn ids(law: &Law) -> Vec<&str> {
    topics(law).into_iter().map(|topic| topic.id(law)).collect()
}

fn topics(law: &Law) -> Vec<Topic<'_>> {
    let mut topics: Vec<_> = (0..law.relations.len()).filter(|&it| law.is_question(it)).map(Topic::Question).collect();
    if !law.deadline_policies.is_empty() {
        topics.push(Topic::Deadline);
    }
    let latest = law.procedures.chunk_by(|a, b| a.about.name == b.about.name).filter_map(<[_]>::last);
    topics.extend(latest.map(Topic::Procedure));
    if !law.duties.is_empty() {
        topics.push(Topic::Duties);
    }
    topics
}

fn open(topic: Topic, words: &Words) -> Form {
    let law = words.law;
    let mut form = CaseForm::new(words, &law.reference());
    match topic {
        Topic::Question(relation) => form.ask_about(relation),
        Topic::Deadline => {}
        Topic::Procedure(procedure) => {
            form.request["procedure"] = json!(procedure.about.name);
            form.request["args"] = form.arguments(&procedure.signature.parameters).into();
        }
        Topic::Duties => {
            let widest = law.duties.iter().map(|duty| duty.signature().parameters).max_by_key(Vec::len);
            let mut parties = widest.unwrap_or_default();
            parties.retain(|party| matches!(party.kind, answerd_law_ask::Type::Entity(_)));
            form.arguments(&parties);
        }
    }
    Builder { words, form }.complete(topic, topic.heading(*words))
}

/// For a request that states facts, or counts a period.
fn fit(producer: &str, request: &Json, words: &Words) -> Option<Form> {
    let law = words.law;
    let named = |field: &str| request[field].as_str();
    let topic = match (producer, named("kind")) {
        ("law_ask", Some("deadline")) => Topic::Deadline,
        ("law_ask", Some("positions")) | ("compliance" | "law_screen", _) => Topic::Duties,
        ("law_ask" | "law_explain" | "law_argue", _) => Topic::Question(law.find(named("predicate")?)?),
        ("rule_application", _) => {
            Topic::Question(law.rules.iter().find(|rule| named("rule") == Some(&rule.about.name))?.conclusion.relation)
        }
        ("law_process_run", _) => {
            Topic::Procedure(law.procedures.iter().rfind(|it| named("procedure") == Some(&it.about.name))?)
        }
        _ => return None,
    };

    let mut form = CaseForm::on(words, request.clone());
    if let Topic::Procedure(procedure) = topic {
        let parameters = &procedure.signature.parameters;
        form.fix_parties(parameters, |position| parameters[position].kind.read(&request["args"][position]).ok());
    }
    form.fix_stated_parties();
    let heading = Form { producer: producer.to_owned(), ..topic.heading(*words) };
    Some(Builder { words, form }.complete(topic, heading))
}

impl Topic<'_> {
    /// The relations that it reads directly.
    fn reads(self, law: &Law) -> Vec<usize> {
        let literals = match self {
            Self::Question(relation) => return vec![relation],
            Self::Deadline => Vec::new(),
            Self::Procedure(procedure) => procedure.reads(),
            Self::Duties => law.duties.iter().flat_map(|duty| duty.reads()).collect(),
        };
        literals.into_iter().map(|literal| literal.relation).collect()
    }
}

impl Builder<'_> {
    /// Adds all but the question and its parties.
    fn complete(mut self, topic: Topic, heading: Form) -> Form {
        let law = self.words.law;
        match topic {
            Topic::Deadline => self.add_period(),
            Topic::Procedure(procedure) => self.add_events(procedure),
            Topic::Question(_) | Topic::Duties => {}
        }

        let is_asked = |relation| matches!(topic, Topic::Question(asked) if asked == relation);
        let cone = law.cone(topic.reads(law)).into_iter();
        let mut inputs: Vec<_> = cone.filter(|&it| law.relations[it].is_input() && !is_asked(it)).collect();
        inputs.sort_by_key(|&relation| std::cmp::Reverse(law.relations[relation].weight));
        self.form.add_facts(inputs);
        self.add_regions();

        let form = self.form.finish(heading);
        Form { menus: menus::of(&form, self.words), ..form }
    }

    fn add_period(&mut self) {
        let words = self.words;
        self.form.add_period();
        if let policies @ [_, _, ..] = &words.law.deadline_policies[..] {
            let choices = policies.iter().map(|it| Choice::new(&*it.about.name, words.title_of(&it.about)));
            self.form.add_policies(choices.collect(), false);
        }
    }

    fn add_events(&mut self, procedure: &Procedure) {
        let language = self.words.language;
        let required = |id, label, kind| Field { required: true, ..Field::new(id, label, kind) };
        let choices = procedure.events.iter().map(|event| Choice::new(&**event, self.words.word(event))).collect();
        let event =
            Field { choices, ..required("event", say!(language, "Event", "Событие", "Ereignis"), Kind::Choice) };
        let date = required("date", say!(language, "Date", "Дата", "Datum"), Kind::Date);
        let item = json!({"event": event.hole(), "date": date.hole()});

        let label = say!(language, "What has happened", "Что произошло", "Was geschehen ist");
        let value = self.form.request.get("events").cloned();
        let events = Field { fields: vec![event, date], value, ..Field::new("the.events", label, Kind::Group) };
        self.form.request["events"] = json!([events.each(item)]);
        self.form.fields.push(events);

        if !self.form.request["context"]["decisionTime"].as_str().is_some_and(|time| time.contains('T')) {
            let help = say!(
                language,
                "Only a day after the last event counts. Without one, it is judged on the day of the last event.",
                "Учитывается только день после последнего события. Без него оценка даётся на день последнего события.",
                "Nur ein Tag nach dem letzten Ereignis zählt. Sonst wird am Tag des letzten Ereignisses beurteilt."
            );
            self.form.add_decision_day(false, Some(help));
        }
    }

    fn add_regions(&mut self) {
        let Words { law, language, .. } = *self.words;
        let Some(country) = law.code_of(Place::Country) else { return };
        let regions =
            law.regions.iter().enumerate().map(|(index, it)| Choice::new(&*it.code, self.words.region(index)));
        let nationwide =
            say!(language, "Nationwide holidays only", "Только общие праздники", "Nur landesweite Feiertage");
        let choices = regions.chain([Choice::new(country, nationwide)]).collect();

        if let Some(place) = self.form.request["context"]["region"].as_str().and_then(|code| law.place(code.trim())) {
            self.form.request["context"]["region"] = law.code_of(place).into();
        }
        let label = say!(language, "Whose holidays count", "Чьи праздники учитываются", "Wessen Feiertage zählen");
        let field = Field { choices, when_needed: true, ..Field::new("context.region", label, Kind::Choice) };
        self.form.add_at(&["context", "region"], field);
    }
}
