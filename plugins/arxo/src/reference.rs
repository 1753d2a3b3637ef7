//! `law_rules` and `law_sources`, from the canon alone.

use answerd_law_ask::reference::{Contract, Listing, Provision, RuleInWords, Rules, RulesRequest, SourcesRequest};
use answerd_law_ask::{Vocabulary, find_relation};
use answerd_plugin::{Refusal, Reply, Result};

use crate::canon::{Node, local};
use crate::package::Arxo;
use crate::words::Words;

pub fn law_rules(arxo: &Arxo, request: RulesRequest) -> Result<Reply<Rules>> {
    let (canon, language) = (&arxo.loaded()?.canon, request.language);
    let goal = request.predicate.as_deref().map(|name| find_relation(canon, name)).transpose()?;
    if request.legal_time.is_some() {
        return Err(Refusal::new("only the engine knows which of a canon's rules are in force; leave legalTime out")
            .at("legalTime"));
    }
    let contract = request.contract_for(goal)?.map(|goal| {
        let inputs = canon
            .cone(&canon.declaration(goal).id)
            .into_iter()
            .filter(|id| !canon.is_derived(id))
            .filter_map(|id| canon.find(id));
        let inputs = inputs.map(|input| (canon.signature(input), canon.declaration(input).label(language).to_owned()));
        Contract::new(&canon.reference, None, canon.signature(goal), inputs.collect())
    });
    let concluded = goal.map(|goal| canon.declaration(goal).id.clone());
    let rules = canon.of_kind("rule").filter(|rule| concluded.is_none() || rule.concludes() == concluded).collect();
    let row = |rule: &Node| RuleInWords {
        name: local(&rule.id).to_owned(),
        text: Words { canon, language }.rule(rule),
        anchors: rule.anchors.iter().map(|anchor| local(anchor).to_owned()).collect(),
        citation: canon.citation(rule, language),
    };
    Ok(Rules { rules: request.page.of(rules, row), contract }.reply())
}

pub fn law_sources(arxo: &Arxo, request: SourcesRequest) -> Result<Reply<Listing<Provision>>> {
    let canon = &arxo.loaded()?.canon;
    let is_wanted = |fragment: &&Node| {
        request.anchor.as_ref().is_none_or(|anchor| *anchor == fragment.id || anchor == local(&fragment.id))
    };
    let chosen: Vec<_> = canon.of_kind("fragment").filter(is_wanted).collect();
    if let Some(anchor) = request.anchor.as_ref().filter(|_| chosen.is_empty()) {
        let known = canon.of_kind("fragment").map(|fragment| local(&fragment.id));
        return Err(Refusal::fact(format!("the canon has no provision {anchor:?}"))
            .at("anchor")
            .suggest(anchor, known));
    }
    Ok(request
        .page
        .of(chosen, |fragment| Provision {
            anchor: local(&fragment.id).to_owned(),
            source: canon.source(fragment, request.language),
        })
        .reply())
}
