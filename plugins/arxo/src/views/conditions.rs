//! What the engine presumes without saying so. The verdict says it instead.

use answerd_law_ask::{Case, Checked, Question, Value, say};

use crate::canon::{Canon, local, parsed};
use crate::words::Words;

/// The sentences that must follow the verdict on `question`.
pub fn of(question: &Question, case: &Case, checked: &Checked, words: Words) -> Vec<String> {
    let mut conditions = Vec::new();
    if has_default_day(question, case) {
        conditions.push(say!(
            words.language,
            "They are judged as of 2026-01-01, since the case names no day of decision.",
            "Они оценены на 2026-01-01, так как день решения в деле не указан.",
            "Sie sind zum 2026-01-01 beurteilt, da der Fall keinen Tag der Entscheidung nennt."
        ));
    }
    if counts_first_day(case, words.canon) && has_period_of_days(question, checked) {
        conditions.push(say!(
            words.language,
            "Under the chosen deadline policy, the day on which a period of days starts counts as its first day.",
            "По выбранным правилам исчисления день начала срока в днях считается его первым днём.",
            "Nach der gewählten Fristregel zählt bei einer Frist in Tagen der Tag ihres Beginns als erster Tag."
        ));
    }
    conditions
}

/// Whether the engine judges positions on a fixed day of its own.
pub fn has_default_day(question: &Question, case: &Case) -> bool {
    let decision_time = case.context.as_ref().and_then(|context| context.decision_time.as_ref());
    matches!(question, Question::Positions) && decision_time.is_none()
}

/// Whether the chosen policy counts the day on which a period starts. One that was made for months does, and so ends
/// a period of days one day early.
fn counts_first_day(case: &Case, canon: &Canon) -> bool {
    let Some(name) = case.context.as_ref().and_then(|context| context.deadline_policy.as_ref()) else { return false };
    let policy = canon.of_kind("deadline_policy").find(|policy| policy.id == *name || local(&policy.id) == name);
    policy.is_some_and(|policy| parsed(&policy.policy)["start_count"] == "same_day")
}

fn has_period_of_days(question: &Question, checked: &Checked) -> bool {
    let is_days = |unit: &str| unit.ends_with("_day");
    let is_asked = match question {
        Question::Deadline { unit, .. } => is_days(unit.name()),
        Question::Calc(term) => term.to_string().contains("_day\""),
        _ => false,
    };
    let mut stated = checked.facts.iter().flat_map(|fact| fact.args.iter());
    is_asked || stated.any(|value| matches!(value, Value::Amount(_, unit) if is_days(unit)))
}
