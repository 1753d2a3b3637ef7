//! `law_draft_impact`.

use std::collections::HashSet;
use std::rc::Rc;

use answerd_law_ask::wording::{MOST_SHOWN, capitalize};
use answerd_law_ask::{Argument, Fact, Ground, Language, Vocabulary, check_facts, read_date};
use answerd_plugin::view::Step;
use answerd_plugin::{Refusal, Reply};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amend::Amendment;
use super::editions::{self, Change};
use super::subject::{Outcome, Target};
use super::{Answered, compute, count, dated, verdict};
use crate::eval::Evaluation;
use crate::explain::Words;
use crate::model::Law;

/// Runs cases under the law in force and under a draft amendment, and reports whose outcome changes, and by which rule.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    draft: Amendment,
    /// What is asked of each case: a predicate (one argument may be "?name", to compare values) or a duty.
    question: Target,
    #[schemars(length(min = 1))]
    cases: Vec<Sample>,
    /// The date on which the two are compared. The default is the day on which the draft takes effect.
    legal_time: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Sample {
    id: String,
    facts: Vec<Fact>,
    /// In place of the question's args.
    args: Option<Vec<Argument>>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Impact {
    legal_time: String,
    cases: usize,
    changed: Vec<Flip>,
    draft: Vec<Change>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Flip {
    id: String,
    before: Outcome,
    after: Outcome,
    /// The provisions of the draft that either outcome rests on.
    rules: Vec<Rc<str>>,
}

pub fn law_draft_impact(law: &Law, request: Request) -> Answered<Impact> {
    let (draft, from) = request.draft.apply(law).map_err(|refusal| refusal.within("draft"))?;
    let date = request.legal_time.as_deref().map_or(Ok(from), |text| read_date(text, "legalTime"))?;
    let mut ids = HashSet::new();
    let mut cases = Vec::new();
    for (index, case) in request.cases.iter().enumerate() {
        let own = |refusal: Refusal| refusal.within(format!("cases[{index}]"));
        if !ids.insert(&case.id) {
            return Err(own(Refusal::new("two cases have this id").at("id")));
        }
        let subject = |law| match &case.args {
            Some(args) => request.question.check(law, args, date).map_err(own),
            None => {
                request.question.check(law, &request.question.args, date).map_err(|refusal| refusal.within("question"))
            }
        };
        cases.push((
            &case.id,
            subject(law)?,
            subject(&draft)?,
            check_facts(&draft, &case.facts, "facts").map_err(own)?,
        ));
    }
    // The draft may add relations. The law in force knows nothing of facts about those.
    let in_force: Vec<_> = draft.relations.iter().map(|relation| law.find(&relation.signature.name)).collect();
    compute(law, Language::En, |budget| {
        let (changes, words) = (editions::compare((law, date), (&draft, date)), Words::english(&draft));
        let (mut changed, mut claims, mut undecided) = (Vec::new(), Vec::new(), 0);
        for (id, old_subject, new_subject, facts) in &cases {
            let old_facts: Vec<_> = facts
                .iter()
                .filter_map(|fact| Some(Ground { relation: in_force[fact.relation]?, ..fact.clone() }))
                .collect();
            let (mut old, mut new) =
                (Evaluation::new(law, date, &old_facts, budget), Evaluation::new(&draft, date, facts, budget));
            let ((before, old_grounds), (after, new_grounds)) =
                (old_subject.observe(&mut old)?, new_subject.observe(&mut new)?);
            if before == after {
                undecided += usize::from(before.is_undetermined());
                continue;
            }
            let mut used = &old_grounds.rules(&old) | &new_grounds.rules(&new);
            used.extend(request.question.duty.as_deref().map(Rc::from));
            let rules = changes.iter().map(|change| change.name.clone()).filter(|name| used.contains(name)).collect();
            changed.push(Flip { id: (*id).clone(), before, after, rules });
            if claims.len() < MOST_SHOWN {
                claims.push(
                    facts
                        .iter()
                        .take(12)
                        .fold(Step::new(*id), |step, fact| step.detail(capitalize(&words.ground(fact)), None)),
                );
            }
        }
        let (total, question) =
            (count(cases.len(), "case"), request.question.predicate.as_ref().or(request.question.duty.as_ref()));
        let open = match undecided {
            0 => String::new(),
            _ => format!(" The rules decide nothing in {}, with it or without.", count(undecided, "case")),
        };
        let view =
            verdict(format!("On {date} the draft changes the outcome of {} of {total}.{open}", changed.len()), None)
                .text(format!(
                    "Asked of each case: {}.",
                    if request.cases.iter().any(|case| case.args.is_some()) {
                        question.cloned().unwrap_or_default()
                    } else {
                        cases[0].2.words(words)
                    }
                ))
                .notice("DRAFT", "The draft is the asker's own text. It is not the law in force.");
        let row = |flip: &Flip| vec![flip.id.clone(), flip.before.words(), flip.after.words(), flip.rules.join(", ")];
        let title = if changed.len() > MOST_SHOWN {
            format!("The first {MOST_SHOWN} outcomes that change")
        } else {
            "Outcomes that change".to_owned()
        };
        let view = dated(view, law, date).table(
            title,
            &["Case", "Without the draft", "Under the draft", "By"],
            changed.iter().take(MOST_SHOWN).map(row).collect(),
        );
        let view = editions::show(view, &changes).facts(claims);
        let value = serde_json::json!({"cases": cases.len(), "changedCount": changed.len(), "changed": changed[..changed.len().min(MOST_SHOWN)]});
        Ok(Reply::new(Impact { legal_time: date.to_string(), cases: cases.len(), changed, draft: changes })
            .answer("value", value)
            .view(view))
    })
}
