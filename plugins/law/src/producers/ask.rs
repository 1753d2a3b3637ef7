//! `law_ask` in its six kinds, and the two producers that ask the same questions in another form.

use answerd_law_ask::wording::{MOST_SHOWN, capitalize};
use answerd_law_ask::{
    Argument, AskRequest, Case, DeadlineUnit, Ground, Kind, Language, Query, Question, Truth, Value, say,
};
use answerd_plugin::view::{Mark, Step, View};
use answerd_plugin::{Refusal, Reply};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::candidates::Candidate;
use super::duties::DutyReport;
use super::{Answered, Trouble, compute};
use crate::check::Scope;
use crate::eval::{Evaluation, Frame, Halt};
use crate::explain::{Explanation, Grounds, Words, is_given};
use crate::model::{Law, Pattern, Provision};
use crate::syntax;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    kind: Kind,
    legal_time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    truth_status: Option<Truth>,
    /// For collect, the values; for why_not, the candidate rules; for deadline, the date; for calc, the value; for
    /// positions, the duties.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Json>,
    #[serde(flatten)]
    explanation: Explanation,
}

/// What one kind contributes. Its view starts with the verdict.
struct Found {
    truth: Option<Truth>,
    value: Option<Json>,
    view: View,
    grounds: Grounds,
}

pub fn law_ask(law: &Law, request: AskRequest) -> Answered<Finding> {
    ask(law, &request.query, &request.case, request.language, None)
}

/// Asks a saved query of a saved case that pins its package. Both are frozen in the document.
///
/// On the command line and in `answerd mcp`, case and query may each be the path of a JSON file.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("x-package-at" = "/case/package"))]
pub struct CaseAskRequest {
    /// The facts, the date of law, and the package as name@version.
    #[schemars(extend("x-file" = true))]
    case: Case,
    /// The question, with the fields of law_ask.
    #[schemars(extend("x-file" = true))]
    query: Query,
    /// The language of the view. The default is en.
    #[serde(default)]
    language: Language,
}

pub fn law_case_ask(law: &Law, request: CaseAskRequest) -> Answered<Finding> {
    if !request.case.package.contains('@') {
        return Err(Refusal::new(format!("a saved case pins its package; write \"{}@{}\"", law.name, law.version))
            .at("case.package"));
    }
    ask(law, &request.query, &request.case, request.language, Some(("query", "case")))
}

/// Gives the proof of a statement as numbered steps, each with its rule and provision. It takes the fields of a law_ask
/// of the kind truth; answer.value holds the steps.
#[derive(Deserialize, JsonSchema)]
pub struct ExplainRequest {
    /// Only truth, so that a law_ask request can be passed as it is.
    #[allow(dead_code)]
    kind: Option<OnlyTruth>,
    predicate: String,
    args: Vec<Argument>,
    #[serde(flatten)]
    case: Case,
    /// The language of the steps. The default is en.
    #[serde(default)]
    language: Language,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum OnlyTruth {
    Truth,
}

pub fn law_explain(law: &Law, request: ExplainRequest) -> Answered<Finding> {
    let query = Query { predicate: Some(request.predicate), args: Some(request.args), ..Query::default() };
    let reply = ask(law, &query, &request.case, request.language, None)?;
    let proof = reply.result.outcome.iter().flat_map(|finding| &finding.explanation.proof).take(MOST_SHOWN);
    let steps: Vec<_> = (1..)
        .zip(proof)
        .map(|(number, step)| {
            let from: Vec<_> = step.premises.iter().map(|premise| premise + 1).collect();
            json!({"step": number, "text": step.statement.text, "rule": step.rule, "anchors": step.anchors, "from": from, "defeated": step.defeated})
        })
        .collect();
    Ok(reply.answer("value", steps))
}

/// `places` are the fields that hold the query and the case, when those are not the request itself.
fn ask(law: &Law, query: &Query, case: &Case, language: Language, places: Option<(&str, &str)>) -> Answered<Finding> {
    let place = |refusal: Refusal, field: Option<&str>| field.into_iter().fold(refusal, Refusal::within);
    let question = query.check(law).map_err(|refusal| place(refusal, places.map(|places| places.0)))?;
    let checked = case.check(law).map_err(|refusal| place(refusal, places.map(|places| places.1)))?;
    let policy = case.context.as_ref().and_then(|context| context.deadline_policy.as_deref());
    let policies = law.deadline_policies.iter().map(|known| &*known.about.name);
    if let Some(name) = policy.filter(|name| !policies.clone().any(|known| known == *name)) {
        let refusal =
            Refusal::fact(format!("the package has no deadline policy {name:?}")).at("context.deadlinePolicy");
        return Err(place(refusal.suggest(name, policies), places.map(|places| places.1)));
    }
    compute(law, language, |budget| {
        let (mut evaluation, words) =
            (Evaluation::new(law, checked.legal_time, &checked.facts, budget), Words { law, language });
        let found = match question {
            Question::Truth(goal) => truth(&mut evaluation, words, &goal)?,
            Question::WhyNot(goal) => why_not(&mut evaluation, words, &goal)?,
            Question::Collect { relation, args, free } => {
                collect(&mut evaluation, words, Pattern { relation, args }, free)?
            }
            Question::Deadline { date, days, unit } => deadline(&evaluation, words, (date, days, unit), policy)?,
            Question::Calc(term) => calc(&evaluation, words, term)?,
            Question::Positions => {
                let positions = evaluation.positions(|_| true)?;
                let (duties, view, grounds) = DutyReport::of_all(&evaluation, words, &positions, checked.decision_day)?;
                Found { truth: None, value: Some(json!(duties)), view, grounds }
            }
        };
        let explanation = found.grounds.explain(&evaluation, words)?;
        let view = explanation.complete(found.view, &evaluation, words, (case, &checked));
        let (rules, missing) =
            (explanation.rules(), explanation.missing.iter().take(MOST_SHOWN).cloned().collect::<Vec<_>>());
        let (legal_time, value) = (checked.legal_time.to_string(), found.value.clone());
        let finding = Finding { kind: query.kind, legal_time, truth_status: found.truth, value, explanation };
        let mut reply = Reply::new(finding).view(view).answer("rules", rules).answer("missing", missing);
        if let Some(truth) = found.truth {
            reply = reply.answer("truthStatus", truth);
        }
        Ok(found.value.into_iter().fold(reply, |reply, value| reply.answer("value", value)))
    })
}

fn truth(evaluation: &mut Evaluation, words: Words, goal: &Ground) -> Result<Found, Halt> {
    evaluation.derive([goal.relation])?;
    let (truth, involved) = evaluation.truth(goal);
    let language = words.language;
    let mut view = language.view().verdict(language.verdict(truth, &words.ground(goal)), Mark::from(truth));
    if truth == Truth::FalseOnly && !words.law.relations[goal.relation].denial.0.is_empty() {
        view = view.text(capitalize(&words.ground(&Ground { negated: true, ..goal.clone() })) + ".");
    }
    if is_given(evaluation, &involved) {
        view = words.language.given_as_fact(view);
    }
    let mut grounds = Grounds::of(involved);
    if truth == Truth::Neither {
        grounds.add_missing(evaluation, &goal.into())?;
        if grounds.missing.is_empty() && words.law.covers(evaluation.legal_time) {
            view = view.text(say!(
                language,
                "No rule decides it on these facts, and no further fact would. The kind why_not shows each rule.",
                "На этих фактах ни одно правило не даёт ответа, и новые факты этого не изменят. Подробности покажет why_not.",
                "Keine Regel entscheidet diesen Fall, auch nicht mit weiteren Tatsachen. why_not zeigt jede Regel."
            ));
        }
    }
    Ok(Found { truth: Some(truth), value: None, view, grounds })
}

fn why_not(evaluation: &mut Evaluation, words: Words, goal: &Ground) -> Result<Found, Halt> {
    let mut found = truth(evaluation, words, goal)?;
    let mut candidates = Vec::new();
    for (index, _) in words.law.rules_for(goal.relation, evaluation.legal_time) {
        candidates.extend(Candidate::of(evaluation, words, index, &goal.into(), &mut found.grounds)?);
    }
    let title = say!(
        words.language,
        "Each rule that could decide it",
        "Правила, которые могли бы это решить",
        "Regeln, die es entscheiden könnten"
    );
    let view = found.view.checklist(title, candidates.iter().map(Candidate::step).collect());
    Ok(Found { value: Some(json!(candidates)), view, ..found })
}

fn collect(evaluation: &mut Evaluation, words: Words, goal: Pattern, free: usize) -> Result<Found, Halt> {
    evaluation.derive([goal.relation])?;
    let (language, kind) = (words.language, words.law.relations[goal.relation].kind(free));
    let (atoms, disputed) =
        (evaluation.established(goal.relation, &goal.args), evaluation.disputed(goal.relation, &goal.args));
    let statement = |atom: &usize| &evaluation.atoms[*atom].statement;
    let (open, total) = (words.pattern(&goal, false), atoms.len());
    let mut view = match &atoms[..] {
        [] if disputed.is_empty() => language.view().verdict(
            say!(
                language,
                "No value is established for: {open}.",
                "Значение не установлено: {open}.",
                "Kein Wert steht fest für: {open}."
            ),
            Mark::Unknown,
        ),
        [] => language.view().verdict(language.verdict(Truth::Both, &open), Mark::Conflict),
        [only] => language.view().verdict(language.verdict(Truth::TrueOnly, &words.ground(statement(only))), Mark::Yes),
        _ => {
            let verdict = say!(
                language,
                "{total} values follow for: {open}.",
                "Найдено значений: {total}. Вопрос: {open}.",
                "{total} Werte folgen für: {open}."
            );
            let each = atoms.iter().map(|atom| Step::new(capitalize(&words.ground(statement(atom)))).mark(Mark::Yes));
            language
                .view()
                .verdict(verdict, Mark::Yes)
                .checklist(say!(language, "Values", "Значения", "Werte"), language.shorten(each, total))
        }
    };
    if !disputed.is_empty() {
        let text = say!(
            language,
            "Values on which the facts and rules conflict are left out.",
            "Значения, по которым есть противоречие, не включены.",
            "Widersprüchliche Werte sind ausgelassen."
        );
        view = view.notice("DISPUTED_VALUES", text);
    }
    if is_given(evaluation, &atoms) {
        view = language.given_as_fact(view);
    }
    let value = atoms.iter().map(|atom| kind.write(&statement(atom).args[free])).collect();
    let mut grounds = Grounds::of([atoms, disputed].concat());
    if grounds.atoms.is_empty() {
        grounds.add_missing(evaluation, &goal)?;
    }
    Ok(Found { truth: None, value: Some(value), view, grounds })
}

fn deadline(
    evaluation: &Evaluation,
    words: Words,
    (start, days, unit): (Date, u32, DeadlineUnit),
    name: Option<&str>,
) -> Result<Found, Halt> {
    let all = &words.law.deadline_policies;
    let policy =
        all.iter().find(|policy| name.map_or(policy.default || all.len() == 1, |name| *policy.about.name == *name));
    let policy = policy.filter(|policy| policy.about.is_in_force(evaluation.legal_time)).ok_or_else(|| {
        let in_force = all.iter().filter(|policy| policy.about.is_in_force(evaluation.legal_time));
        let message = match &in_force.map(|policy| &*policy.about.name).collect::<Vec<_>>()[..] {
            [] => format!("the package does not say how periods are counted on {}", evaluation.legal_time),
            names => format!("set context.deadlinePolicy to one of {}", names.join(", ")),
        };
        Halt { status: "MISSING_POLICY", message }
    })?;
    let period = Value::Amount(i64::from(days).into(), unit.name().into());
    let frame = Frame::given(&policy.about, [Some(Value::Date(start)), Some(period.clone())]);
    let end = evaluation.date(&policy.ends, &frame)?.expect("both variables of a policy are bound");
    let (language, period) = (words.language, words.language.value(&period));
    let verdict = language.period_ends(&period, start, end);
    let step = Step::new(format!("{end} = {}", words.term(&policy.ends, &frame))).note(words.heading(&frame));
    let mut grounds = Grounds::default();
    words
        .law
        .calendar
        .iter()
        .map(|calendar| &calendar.about)
        .chain([&policy.about])
        .for_each(|about| grounds.cite(about));
    let view = language.view().verdict(verdict, None).steps(language.reasoning(), vec![step]);
    Ok(Found { truth: None, value: Some(end.to_string().into()), view, grounds })
}

fn calc(evaluation: &Evaluation, words: Words, term: &Json) -> Result<Found, Trouble> {
    let text = term.as_str().ok_or_else(|| {
        Refusal::new("for this package a term is text, such as \"2026-01-31 + 1 calendar_month\"").at("term")
    })?;
    let expression = syntax::parse_expression("term", text)?;
    let (term, kind) = Scope::new(words.law, Vec::new()).term(&expression)?;
    let about = Provision::ad_hoc(words.law, "term", expression.at, Vec::new());
    let frame = Frame::new(&about);
    let value = evaluation.value(&term, &frame)?.expect("a term without variables has a value");
    if matches!(&value, Value::Number(size) | Value::Amount(size, _) if size.decimal(0).is_none()) {
        return Err(frame
            .error(format!("{value} has no exact decimal form; say how to round it, as in round(…, 2, half_up)"))
            .into());
    }
    // A rounded value keeps its places: 1.10, not 1.1.
    let places = if let crate::model::Term::Round(_, places, _) = term { places as usize } else { 0 };
    let (written, shown) = match &value {
        Value::Number(size) if places > 0 => (size.text(places).into(), size.text(places)),
        other => (kind.write(other), words.language.value(other)),
    };
    let view = words.language.view().verdict(format!("{} = {shown}", words.term(&term, &frame)), None);
    Ok(Found { truth: None, value: Some(written), view, grounds: Grounds::default() })
}
