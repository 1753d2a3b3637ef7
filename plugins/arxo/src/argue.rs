//! `law_argue`, through the engine's `argumentation` query.

use std::collections::BTreeSet;

use answerd_law_ask::{Acceptance, ArgueRequest, Ground, check_ground};
use answerd_plugin::{Refusal, Reply, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::canon::{Canon, Node, local};
use crate::evaluation::{Document, list};
use crate::package::Arxo;
use crate::views::{self, Inquiry};
use crate::words::Words;

/// What the engine's graph of arguments says about one conclusion.
pub struct Debate<'a> {
    pub graph: &'a Value,
    /// The arguments for the conclusion, with their parts and their attackers. The engine also lists every other.
    pub arguments: Vec<&'a Value>,
    /// The rules that bear on it, and from which the engine builds no argument.
    pub skipped: Vec<&'a Node>,
    pub acceptance: Option<Acceptance>,
}

pub fn law_argue(arxo: &Arxo, request: ArgueRequest) -> Result<Reply<Document>> {
    let loaded = arxo.loaded()?;
    let canon = &loaded.canon;
    let goal = Ground { negated: request.negated, ..check_ground(canon, &request.predicate, &request.args)? };
    let checked = request.case.check(canon)?;
    if request.limits.max_steps.is_some() {
        let message = "the Arxo engine has no limit of steps; give maxArguments alone";
        return Err(Refusal::new(message).at("limits.maxSteps"));
    }

    let predicate = &canon.declaration(goal.relation).id;
    let literal = canon.ground_literal(&goal, &request.args);
    let query = json!({"kind": "argumentation", "literal": literal});
    let options = json!({"limits": {"maxArguments": request.limits.arguments()}});
    let evaluation = loaded.evaluate(&request.case, &checked, local(predicate), query, options)?;
    let debate = Debate::read(&evaluation.result["value"]["value"], predicate, canon);

    let words = Words::new(canon, request.language);
    let inquiry = Inquiry { words, case: &request.case, checked: &checked, evaluation: &evaluation };
    let view = views::argue::view(inquiry, &debate, &goal, &literal);

    let acceptance = debate.acceptance;
    let status = evaluation.status().to_owned();
    let reply = Reply::new(evaluation.document).status(&status).view(view).listing_notices();
    Ok(reply.answer("value", acceptance).answer("exhaustive", acceptance.is_some()))
}

impl<'a> Debate<'a> {
    fn read(graph: &'a Value, predicate: &str, canon: &'a Canon) -> Self {
        let cone = canon.cone(predicate);
        let skipped = list(&graph["skippedRules"]).filter_map(|it| canon.node(it["rule"].as_str()?));
        let skipped: Vec<_> = skipped.filter(|rule| rule.concludes().is_some_and(|it| cone.contains(&*it))).collect();

        // A rule that was left out might have argued for the conclusion, or against it.
        let acceptance = Acceptance::deserialize(&graph["answer"]["class"]).ok().filter(|_| skipped.is_empty());
        Self { graph, arguments: relevant(graph), skipped, acceptance }
    }
}

fn relevant(graph: &Value) -> Vec<&Value> {
    let mut open: Vec<_> = list(&graph["answer"]["argumentsFor"]).collect();
    let mut reached = BTreeSet::new();
    while let Some(id) = open.pop() {
        if reached.insert(id.as_str()) {
            let argument = list(&graph["arguments"]).filter(|it| it["id"] == *id);
            open.extend(argument.flat_map(|it| list(&it["structure"]["subArguments"])));
            open.extend(list(&graph["attacks"]).filter(|it| it["target"] == *id).map(|it| &it["attacker"]));
        }
    }
    list(&graph["arguments"]).filter(|it| reached.contains(&it["id"].as_str())).collect()
}
