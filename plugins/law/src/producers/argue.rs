//! `law_argue`: the arguments for and against a conclusion, and which of them survive.

use std::collections::BTreeSet;
use std::rc::Rc;

use answerd_law_ask::wording::{MOST_SHOWN, capitalize};
use answerd_law_ask::{Acceptance, ArgueRequest, Ground, Language, check_ground};
use answerd_plugin::Reply;
use answerd_plugin::view::Step;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::semantics::preferred;
use super::{Answered, compute, search_status, verdict};
use crate::eval::{AtomId, Evaluation, Flow, Frame, Origin, Premise, SupportId};
use crate::explain::{Grounds, Statement, Words, spaced};
use crate::model::Law;

#[derive(Serialize, JsonSchema)]
pub struct Debate {
    /// Null when the search was cut short.
    status: Option<Acceptance>,
    exhaustive: bool,
    arguments: Vec<Listed>,
    attacks: Vec<Attack>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    id: String,
    /// For an exception, the conclusion that it sets aside.
    conclusion: Statement,
    exception: bool,
    /// Null for a stated fact.
    rule: Option<Rc<str>>,
    /// The ids of the arguments that it rests on.
    premises: Vec<String>,
    status: Option<Acceptance>,
}

#[derive(Serialize, JsonSchema)]
struct Attack {
    from: String,
    to: String,
    /// rebut (it contradicts the conclusion) or undercut (it is an exception to the rule).
    kind: &'static str,
    /// False when the target is the stronger.
    defeats: bool,
}

/// One way of deriving a statement, or an exception to one.
struct Argument {
    support: SupportId,
    is_exception: bool,
    premises: Vec<usize>,
    /// Itself, and every argument inside it.
    parts: BTreeSet<usize>,
}

pub fn law_argue(law: &Law, request: ArgueRequest) -> Answered<Debate> {
    let goal = Ground { negated: request.negated, ..check_ground(law, &request.predicate, &request.args)? };
    let checked = request.case.check(law)?;
    compute(law, Language::En, |budget| {
        let mut ordinary = Evaluation::new(law, checked.legal_time, &checked.facts, budget);
        ordinary.derive([goal.relation])?;
        let mut evaluation = ordinary.for_arguing();
        evaluation.derive([goal.relation])?;
        let (arguments, is_complete) = build(&evaluation, &goal, request.limits.arguments())?;
        let attacks = attacks(&evaluation, &arguments);
        // Defeating a part defeats the whole.
        let defeaters = |whole: &Argument| {
            attacks.iter().filter(|(_, to, defeats)| *defeats && whole.parts.contains(to)).map(|it| it.0).collect()
        };
        let defeaters: Vec<Vec<_>> = arguments.iter().map(defeaters).collect();
        let extensions = is_complete.then(|| preferred(&defeaters, request.limits.steps())).flatten();
        let acceptance = |candidates: &[usize]| {
            let extensions = extensions.as_ref()?;
            Some(match extensions.iter().filter(|set| candidates.iter().any(|&argument| set[argument])).count() {
                _ if candidates.is_empty() => Acceptance::NoArgument,
                0 => Acceptance::Rejected,
                holding if holding == extensions.len() => Acceptance::SkepticallyAccepted,
                _ => Acceptance::CredulouslyAccepted,
            })
        };
        let concludes_goal = |argument: &Argument| {
            let found = &evaluation.atoms[argument.support.0].statement;
            let is_rival = evaluation.rivals(goal.relation, &goal.args).contains(&argument.support.0);
            !argument.is_exception
                && (*found == goal || (goal.negated && is_rival && !found.negated && found.args != goal.args))
        };
        let status =
            acceptance(&(0..arguments.len()).filter(|&index| concludes_goal(&arguments[index])).collect::<Vec<_>>());

        let (words, id) = (Words::english(law), |index: usize| format!("A{}", index + 1));
        let list = |(index, argument): (usize, &Argument)| {
            let statement = &evaluation.atoms[argument.support.0].statement;
            Listed {
                id: id(index),
                conclusion: words.statement(&statement.into(), statement.negated),
                exception: argument.is_exception,
                rule: evaluation.rule_of(evaluation.support(argument.support)).map(|rule| rule.about.name.clone()),
                premises: argument.premises.iter().copied().map(id).collect(),
                status: acceptance(&[index]),
            }
        };
        let attack = |&(from, to, defeats): &(usize, usize, bool)| Attack {
            from: id(from),
            to: id(to),
            kind: if arguments[from].is_exception { "undercut" } else { "rebut" },
            defeats,
        };
        let debate = Debate {
            status,
            exhaustive: status.is_some(),
            arguments: arguments.iter().enumerate().map(list).collect(),
            attacks: attacks.iter().map(attack).collect(),
        };

        let supports: Vec<_> = arguments.iter().map(|argument| evaluation.support(argument.support)).collect();
        let view = debate.view(&words.ground(&goal), |index| {
            let rule = evaluation.rule_of(supports[index]);
            rule.map_or("Stated as a fact".to_owned(), |rule| {
                words.heading(&Frame::given(&rule.about, supports[index].bindings.clone()))
            })
        });
        let explanation = Grounds::of(ordinary.truth(&goal).1).explain(&ordinary, words)?;
        let view = explanation.presumed(view, Language::En);
        let needed = explanation.used_facts(&ordinary).into_iter().map(Origin::Fact);
        let used: FxHashSet<_> = supports.iter().map(|support| support.origin).chain(needed).collect();
        let anchors: BTreeSet<_> = supports
            .iter()
            .filter_map(|support| evaluation.rule_of(support))
            .flat_map(|rule| rule.about.anchors.clone())
            .collect();
        let view = words
            .sources(words.case(view, (&request.case, &checked), |fact| used.contains(&Origin::Fact(fact))), anchors);
        let reply = Reply::new(debate).status(search_status(status.is_some())).answer("exhaustive", status.is_some());
        Ok(reply.answer("value", status).view(view))
    })
}

/// Every argument that bears on the goal, and whether `most` was enough.
fn build(evaluation: &Evaluation, goal: &Ground, most: usize) -> Flow<(Vec<Argument>, bool)> {
    let (mut relevant, mut open) = (BTreeSet::new(), evaluation.rivals(goal.relation, &goal.args).to_vec());
    let mut recipes = Vec::new();
    while let Some(id) = open.pop() {
        if !relevant.insert(id) {
            continue;
        }
        let atom = &evaluation.atoms[id];
        open.extend(evaluation.rivals(atom.statement.relation, &atom.statement.args));
        for (index, support) in atom.supports.iter().enumerate() {
            for (is_exception, premises) in
                [(false, &support.premises)].into_iter().chain(support.exceptions.iter().map(|it| (true, it)))
            {
                let premises: Vec<AtomId> = premises.iter().flat_map(Premise::atoms).copied().collect();
                open.extend(&premises);
                recipes.push(((id, index), is_exception, premises));
            }
        }
    }
    recipes.sort_by_key(|(support, is_exception, _)| (evaluation.support(*support).sequence, *is_exception));

    let (mut arguments, mut seen) = (Vec::<Argument>::new(), FxHashSet::default());
    loop {
        let known = arguments.len();
        for (support, is_exception, premises) in &recipes {
            // An argument may not rest on its own conclusion.
            let fits = |argument: &Argument, premise| {
                !argument.is_exception
                    && argument.support.0 == premise
                    && (*is_exception || argument.parts.iter().all(|&part| arguments[part].support.0 != support.0))
            };
            let mut choices = vec![Vec::new()];
            for &premise in premises {
                let options: Vec<_> = (0..arguments.len()).filter(|&index| fits(&arguments[index], premise)).collect();
                evaluation.budget.spend(arguments.len() + choices.len() * options.len())?;
                choices = choices
                    .iter()
                    .flat_map(|chosen| options.iter().map(|&option| [&chosen[..], &[option]].concat()))
                    .take(most + 1)
                    .collect();
            }
            for premises in
                choices.into_iter().filter(|premises| seen.insert((*support, *is_exception, premises.clone())))
            {
                if arguments.len() == most {
                    return Ok((arguments, false));
                }
                let parts = premises
                    .iter()
                    .flat_map(|&premise: &usize| arguments[premise].parts.clone())
                    .chain([arguments.len()])
                    .collect();
                arguments.push(Argument { support: *support, is_exception: *is_exception, premises, parts });
            }
        }
        if arguments.len() == known {
            return Ok((arguments, true));
        }
    }
}

/// Each direct attack: from, to, and whether it succeeds.
fn attacks(evaluation: &Evaluation, arguments: &[Argument]) -> Vec<(usize, usize, bool)> {
    let mut attacks = Vec::new();
    for (to, target) in arguments.iter().enumerate().filter(|(_, target)| !target.is_exception) {
        let statement = &evaluation.atoms[target.support.0].statement;
        let rivals = evaluation.rivals(statement.relation, &statement.args);
        for (from, attacker) in arguments.iter().enumerate() {
            if attacker.is_exception {
                attacks.extend((attacker.support == target.support).then_some((from, to, true)));
            } else if rivals.contains(&attacker.support.0)
                && evaluation.contradict(attacker.support.0, target.support.0)
            {
                attacks.push((from, to, !evaluation.is_stronger(target.support, attacker.support)));
            }
        }
    }
    attacks
}

impl Debate {
    /// `basis` says in words what an argument's last step is.
    fn view(&self, goal: &str, basis: impl Fn(usize) -> String) -> answerd_plugin::view::View {
        let judged = Acceptance::words;
        let step = |(index, argument): (usize, &Listed)| {
            let claim = if argument.exception {
                format!("An exception to: {}", argument.conclusion.text)
            } else {
                capitalize(&argument.conclusion.text)
            };
            let step =
                Step::new(format!("{}. {claim}", argument.id)).mark(judged(argument.status).1).note(basis(index));
            if argument.premises.is_empty() {
                step
            } else {
                step.detail(format!("Rests on {}", argument.premises.join(", ")), None)
            }
        };
        let name = |id: &String| {
            let rule =
                self.arguments.iter().find(|argument| argument.id == *id).and_then(|argument| argument.rule.as_deref());
            format!("{id} ({})", spaced(rule.unwrap_or("a fact")))
        };
        let row = |attack: &Attack| {
            let is_rejected =
                self.arguments.iter().any(|it| it.id == attack.from && it.status == Some(Acceptance::Rejected));
            let outcome = match (attack.defeats, is_rejected) {
                (false, _) => "fails: it is the weaker",
                (true, true) => "would defeat it, but is itself rejected",
                (true, false) => "defeats it",
            };
            let how = if attack.kind == "rebut" { "contradicts" } else { "is an exception to" };
            vec![name(&attack.from), how.to_owned(), name(&attack.to), outcome.to_owned()]
        };
        let (text, mark) = judged(self.status);
        verdict(format!("{text}. The claim: {goal}."), mark)
            .table(
                "Attacks and defeats",
                &["Argument", "Attack", "Target", "Outcome"],
                self.attacks.iter().take(MOST_SHOWN).map(row).collect(),
            )
            .checklist(
                "Arguments",
                Language::En.shorten(self.arguments.iter().enumerate().map(step), self.arguments.len()),
            )
    }
}
