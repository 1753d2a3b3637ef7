//! The evaluator on generated programs.

use std::collections::BTreeSet;

use answerd_plugin::Files;
use fastrand::Rng;

use crate::naive::Model;
use crate::program::{Program, Statement};
use crate::support::{law, load, run};

#[test]
fn the_evaluator_agrees_with_a_naive_one() {
    let mut reached = BTreeSet::new();
    for seed in 0..150 {
        let program = Program::random(&mut Rng::with_seed(seed));
        let text = program.text();
        let (package, model) = (law(&text), Model::of(&program, &program.facts));
        for statement in Statement::derivable() {
            let (request, truth) = (program.request(statement.json()), model.truth(statement));
            assert_eq!(run(&package, "law_ask", &request)["truthStatus"], truth, "seed {seed}\n{text}\n{request}");
            // Only what rules conclude counts as reached.
            if program.facts.iter().all(|fact| fact.relation != statement.relation) {
                reached.insert((statement.relation, truth));
            }
        }
    }
    assert_eq!(reached.len(), 4 * 4, "each derived relation must reach each status: {reached:?}");
}

#[test]
fn the_order_of_facts_rules_and_files_changes_no_answer() {
    let mut reached = BTreeSet::new();
    for seed in 1000..1040 {
        let mut random = Rng::with_seed(seed);
        let program = Program::random(&mut random);
        let text = program.text();
        let mut lines: Vec<_> = text.lines().collect();
        random.shuffle(&mut lines);
        let (first, second) = lines.split_at(random.usize(..lines.len()));
        let files = Files::from_iter([("a.rules", first.join("\n")), ("b.rules", second.join("\n"))]);
        let (ordered, shuffled) = (law(&text), load(&files).unwrap().1);
        for statement in Statement::derivable() {
            let mut request = program.request(statement.json());
            let expected = run(&ordered, "law_ask", &request);
            random.shuffle(request["facts"].as_array_mut().unwrap());
            let found = run(&shuffled, "law_ask", &request);
            for field in ["truthStatus", "rules", "missing", "notices"] {
                assert_eq!(found[field], expected[field], "{field}, seed {seed}\n{text}\n{request}");
            }
            reached.insert(expected["truthStatus"].as_str().unwrap().to_owned());
        }
    }
    assert_eq!(Vec::from_iter(reached), ["BOTH", "FALSE_ONLY", "NEITHER", "TRUE_ONLY"]);
}
