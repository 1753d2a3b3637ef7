//! Building the arguments that bear on a conclusion, and the attacks among them.

use std::collections::BTreeSet;

use answerd_law_ask::Ground;
use rustc_hash::FxHashSet;

use crate::eval::{AtomId, Evaluation, Flow, Premise, SupportId};

/// One way of deriving a statement, or an exception to one.
pub struct Argument {
    pub support: SupportId,
    pub is_exception: bool,
    pub premises: Vec<usize>,
    /// Itself, and every argument inside it.
    pub parts: BTreeSet<usize>,
}

/// Every argument that bears on the goal, and whether `most` was enough.
pub fn build(evaluation: &Evaluation, goal: &Ground, most: usize) -> Flow<(Vec<Argument>, bool)> {
    let mut relevant = BTreeSet::new();
    let mut open = evaluation.rivals(goal.relation, &goal.args).to_vec();
    let mut recipes = Vec::new();
    while let Some(id) = open.pop() {
        if !relevant.insert(id) {
            continue;
        }
        let atom = &evaluation.atoms[id];
        open.extend(evaluation.rivals(atom.statement.relation, &atom.statement.args));
        for (index, support) in atom.supports.iter().enumerate() {
            let exceptions = support.exceptions.iter().map(|it| (true, it));
            for (is_exception, premises) in [(false, &support.premises)].into_iter().chain(exceptions) {
                let premises: Vec<AtomId> = premises.iter().flat_map(Premise::atoms).copied().collect();
                open.extend(&premises);
                recipes.push(((id, index), is_exception, premises));
            }
        }
    }
    recipes.sort_by_key(|(support, is_exception, _)| (evaluation.support(*support).sequence, *is_exception));

    let mut arguments = Vec::<Argument>::new();
    let mut seen = FxHashSet::default();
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
pub fn attacks(evaluation: &Evaluation, arguments: &[Argument]) -> Vec<(usize, usize, bool)> {
    let mut attacks = Vec::new();
    for (to, target) in arguments.iter().enumerate().filter(|(_, target)| !target.is_exception) {
        let statement = &evaluation.atoms[target.support.0].statement;
        let rivals = evaluation.rivals(statement.relation, &statement.args);
        for (from, attacker) in arguments.iter().enumerate() {
            if attacker.is_exception {
                if attacker.support == target.support {
                    attacks.push((from, to, true));
                }
            } else if rivals.contains(&attacker.support.0)
                && evaluation.contradict(attacker.support.0, target.support.0)
            {
                attacks.push((from, to, !evaluation.is_stronger(target.support, attacker.support)));
            }
        }
    }
    attacks
}
