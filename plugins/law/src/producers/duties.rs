//! `compliance`, and the `positions` kind of `law_ask`.

use std::rc::Rc;

use answerd_law_ask::{Argument, Case, Language, say};
use answerd_plugin::view::{Mark, Step, View};
use answerd_plugin::{Refusal, Reply};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answered, compute, named};
use crate::eval::{DutyStatus, Evaluation, Flow, Position};
use crate::explain::{Explanation, Grounds, Statement, Words};
use crate::model::Law;

/// Lists every duty that a case raises as MET, VIOLATED or UNDETERMINED, with the facts that would decide it.
///
/// answer.overall is the worst of them, or null when no duty is raised. A duty that the facts do not raise is not
/// listed.
#[derive(Deserialize, JsonSchema)]
pub struct Request {
    #[serde(flatten)]
    case: Case,
    /// Only this duty.
    duty: Option<String>,
    /// With duty: only for these parties.
    args: Option<Vec<Argument>>,
    /// The language of the view. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Serialize, JsonSchema)]
pub struct Compliance {
    duties: Vec<DutyReport>,
    #[serde(flatten)]
    explanation: Explanation,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct DutyReport {
    duty: Rc<str>,
    args: Vec<serde_json::Value>,
    text: String,
    status: DutyStatus,
    anchors: Vec<Rc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    window: Option<Window>,
    /// The facts that would decide it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    missing: Vec<Statement>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Window {
    from: Option<String>,
    until: Option<String>,
    /// On the day of decision.
    state: WindowState,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum WindowState {
    NotYetOpen,
    Open,
    Closed,
}

pub fn compliance(law: &Law, request: Request) -> Answered<Compliance> {
    let checked = request.case.check(law)?;
    let only = request
        .duty
        .as_ref()
        .map(|name| named(&law.duties, |duty| &duty.about, "duty", name, checked.legal_time))
        .transpose()?;
    let parties = match (only, &request.args) {
        (Some(duty), Some(args)) => Some(duty.signature().read(args)?),
        (None, Some(_)) => return Err(Refusal::new("args names the parties of one duty; give duty as well").at("args")),
        (_, None) => None,
    };
    compute(law, request.language, |budget| {
        let (mut evaluation, words) = (
            Evaluation::new(law, checked.legal_time, &checked.facts, budget),
            Words { law, language: request.language },
        );
        let mut positions = evaluation.positions(|name| only.is_none_or(|duty| *duty.about.name == *name))?;
        positions.retain(|position| parties.as_ref().is_none_or(|parties| position.parties == *parties));
        let (duties, view, grounds) = DutyReport::of_all(&evaluation, words, &positions, checked.decision_day)?;
        let explanation = grounds.explain(&evaluation, words)?;
        let view = explanation.complete(view, &evaluation, words, (&request.case, &checked));
        let overall = duties.iter().map(|duty| duty.status).min();
        Ok(Reply::new(Compliance { duties: duties.clone(), explanation })
            .answer("overall", overall)
            .answer("value", duties)
            .view(view))
    })
}

impl DutyReport {
    /// The reports, a view that starts with their verdict, and what they rest on.
    pub fn of_all(
        evaluation: &Evaluation,
        words: Words,
        positions: &[Position],
        today: Date,
    ) -> Flow<(Vec<Self>, View, Grounds)> {
        let (language, mut grounds, mut reports) = (words.language, Grounds::default(), Vec::new());
        for position in positions {
            let mut own = Grounds::of(position.grounds.clone());
            if position.status == DutyStatus::Undetermined {
                own.add_missing(evaluation, &position.required)?;
            }
            reports.push(Self::new(words, position, &own, today));
            grounds.atoms.extend(own.atoms);
            grounds.cite(&position.duty.about);
        }
        let count = |status| reports.iter().filter(|report| report.status == status).count();
        let (violated, met, open) =
            (count(DutyStatus::Violated), count(DutyStatus::Met), count(DutyStatus::Undetermined));
        let verdict = match reports.len() {
            0 => say!(
                language,
                "These facts raise no duty.",
                "Из этих фактов обязанности не возникают.",
                "Aus diesen Tatsachen folgt keine Pflicht."
            ),
            _ => say!(
                language,
                "Of the duties that these facts raise: {violated} violated, {met} met, {open} undetermined.",
                "Обязанности по этим фактам: нарушено {violated}, исполнено {met}, не установлено {open}.",
                "Pflichten nach diesen Tatsachen: {violated} verletzt, {met} erfüllt, {open} offen."
            ),
        };
        let mut listed: Vec<_> = reports.iter().zip(positions).collect();
        listed.sort_by_key(|(report, _)| report.status);
        let mark = listed.first().map(|(worst, _)| worst.status.into());
        let items =
            language.shorten(listed.iter().map(|(report, position)| report.step(words, position)), listed.len());
        let view = language
            .view()
            .verdict(verdict, mark)
            .checklist(say!(language, "Duties", "Обязанности", "Pflichten"), items);
        Ok((reports, view, grounds))
    }

    fn new(words: Words, position: &Position, grounds: &Grounds, today: Date) -> Self {
        let (about, kinds) = (&position.duty.about, position.duty.signature().parameters);
        let window = position.window.map(|span| Window {
            from: span.from.map(|day| day.to_string()),
            until: span.until.map(|day| day.to_string()),
            state: match span.contains(today) {
                true => WindowState::Open,
                false if span.until.is_some_and(|until| until < today) => WindowState::Closed,
                false => WindowState::NotYetOpen,
            },
        });
        Self {
            duty: about.name.clone(),
            args: kinds.iter().zip(&position.parties).map(|(party, value)| party.kind.write(value)).collect(),
            text: words.title(&position.frame),
            status: position.status,
            anchors: words.anchors(about),
            window,
            missing: grounds.missing.iter().map(|fact| words.statement(fact, false)).collect(),
        }
    }

    fn step(&self, words: Words, position: &Position) -> Step {
        let (language, required) = (words.language, words.literal(&position.duty.requires, &position.frame));
        let status = match self.status {
            DutyStatus::Met => say!(language, "Met", "Исполнено", "Erfüllt"),
            DutyStatus::Violated => say!(language, "Violated", "Нарушено", "Verletzt"),
            DutyStatus::Undetermined => say!(language, "Open", "Открыто", "Offen"),
        };
        let mut step = Step::new(format!("{status}: {}", self.text))
            .mark(Mark::from(self.status))
            .note(words.citation(&position.duty.about));
        step =
            step.detail(say!(language, "Required: {required}", "Требуется: {required}", "Geboten: {required}"), None);
        if let Some(Window { from, until, state }) = &self.window {
            let (from, until) = (from.as_deref().unwrap_or("…"), until.as_deref().unwrap_or("…"));
            let passed = if *state == WindowState::Closed {
                say!(language, ", which has passed", ", срок истёк", ", abgelaufen")
            } else {
                String::new()
            };
            step = step.detail(
                say!(
                    language,
                    "In the time from {from} until {until}{passed}",
                    "В срок с {from} по {until}{passed}",
                    "In der Zeit von {from} bis {until}{passed}"
                ),
                None,
            );
        }
        let missing = self.missing.iter().map(|Statement { text, .. }| {
            say!(language, "It is not known whether {text}", "Неизвестно: {text}", "Unbekannt: {text}")
        });
        missing.fold(step, |step, text| step.detail(text, Mark::Unknown))
    }
}

impl From<DutyStatus> for Mark {
    fn from(status: DutyStatus) -> Self {
        match status {
            DutyStatus::Met => Self::Yes,
            DutyStatus::Violated => Self::No,
            DutyStatus::Undetermined => Self::Unknown,
        }
    }
}
