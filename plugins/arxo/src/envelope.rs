//! A checked request in the engine's own form. Every detail here is in the `resultHash`.

use answerd_law_ask::{
    Argument, Case, Checked, Ground, Type, Value as Typed, Vocabulary, clean_name, normalize, read_date,
};
use answerd_plugin::{Refusal, Result};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::canon::{Canon, STANDARD, local};
use crate::evaluation::Evaluation;
use crate::package::Loaded;

impl Loaded {
    /// Puts a query about a case to the engine. `name` ends the query's id.
    pub fn evaluate(
        &self,
        case: &Case,
        checked: &Checked,
        name: &str,
        mut query: Value,
        options: Value,
    ) -> Result<Evaluation> {
        query["queryId"] = format!("{}#case/Case/query/{name}", self.canon.namespace).into();

        let mut assertions = Vec::new();
        for (index, (fact, ground)) in case.facts.iter().zip(&checked.facts).enumerate() {
            let origin =
                fact.provenance.as_ref().and_then(|provenance| provenance.origin.as_deref()).unwrap_or("case_input");
            let mut assertion = json!({
                "kind": "assertion", "id": self.canon.assertion_id(ground, index), "package": self.canon.namespace,
                "literal": self.canon.ground_literal(ground, &fact.args), "origin": origin, "evidence": [],
            });
            assertion["contentHash"] =
                format!("sha256:{}", hex::encode(Sha256::digest(self.engine.canonical(&assertion)?))).into();
            assertions.push(assertion);
        }
        assertions.sort_by(|a, b| a["id"].as_str().cmp(&b["id"].as_str()));

        let case = json!({"context": self.context(case, checked)?, "options": options, "assertions": Value::Array(assertions)});
        let calendar = self.calendar.as_ref().map(|text| format!(",\"calendar\":{text}")).unwrap_or_default();
        let version = json!(self.semantic_version);
        let envelope = format!(
            r#"{{"schemaVersion":"law.core.evaluation-request/0.2","semanticVersion":{version},"case":{case},"query":{query}{calendar}}}"#
        );
        Evaluation::read(&self.engine.evaluate(self.handle, &envelope)?)
    }

    fn context(&self, case: &Case, checked: &Checked) -> Result<Value> {
        let given = case.context.clone().unwrap_or_default();
        if given.region.is_some() {
            let message = "a canon knows no regions, so its answer would not be for this one; leave the region out";
            return Err(Refusal::fact(message).at("context.region"));
        }

        let mut context = json!({"legalTime": checked.legal_time.to_string(), "timezone": given.timezone.as_deref().unwrap_or("UTC")});
        for (field, time) in [("decisionTime", &given.decision_time), ("knowledgeTime", &given.knowledge_time)] {
            if let Some(time) = time {
                // The engine takes only an instant. Noon in UTC is on that day nearly everywhere.
                let time = read_date(time, field).map_or_else(|_| time.clone(), |day| format!("{day}T12:00:00Z"));
                let instant =
                    Type::Instant.read(&time.into()).map_err(|refusal| refusal.at(format!("context.{field}")))?;
                context[field] = instant.to_string().into();
            }
        }

        if let Some(name) = &given.deadline_policy {
            let ids = || self.canon.of_kind("deadline_policy").map(|policy| &*policy.id);
            let unknown = || {
                Refusal::fact(format!("the canon has no deadline policy {name:?}"))
                    .at("context.deadlinePolicy")
                    .suggest(local(name), ids().map(local))
            };
            context["deadlinePolicy"] = ids().find(|id| id == name || local(id) == name).ok_or_else(unknown)?.into();
        }
        Ok(context)
    }
}

impl Canon {
    pub fn assertion_id(&self, fact: &Ground, index: usize) -> String {
        format!("{}#assert-{}-{}", self.namespace, local(&self.declaration(fact.relation).id), index + 1)
    }

    pub fn ground_literal(&self, ground: &Ground, written: &[Argument]) -> Value {
        self.literal(ground.relation, ground.negated, ground.args.iter().map(Some), written)
    }

    /// A statement in the engine's form. An open argument is the variable `v0`.
    pub fn literal<'a>(
        &self,
        relation: usize,
        negated: bool,
        values: impl Iterator<Item = Option<&'a Typed>>,
        written: &[Argument],
    ) -> Value {
        let declaration = self.declaration(relation);
        let parameters = &self.signature(relation).parameters;
        let argument = |(position, value): (usize, Option<&Typed>)| match value {
            Some(value) => self.argument(
                &declaration.parameters[position].kind.name,
                &parameters[position].kind,
                value,
                &written[position].0,
            ),
            None => json!({"kind": "var", "var": "v0"}),
        };
        let polarity = if negated { "negative" } else { "positive" };
        json!({"kind": "literal", "predicate": declaration.id, "polarity": polarity, "args": Value::from_iter(values.enumerate().map(argument))})
    }

    fn argument(&self, type_name: &str, kind: &Type, value: &Typed, written: &Value) -> Value {
        // The engine hashes a decimal as it was spelt, trailing zeros and all.
        let digits = || {
            written.as_str().map_or_else(
                || written.to_string(),
                |text| clean_name(text).split_whitespace().next().unwrap_or_default().to_owned(),
            )
        };

        let mut argument = json!({"kind": "value", "type": {"name": type_name}});
        match (kind, value) {
            (Type::Entity(_), Typed::Text(id)) if id.contains(':') => return json!({"kind": "entity_ref", "id": id}),
            (Type::Entity(_), _) => {
                return json!({"kind": "entity_ref", "id": format!("{}:entity:{value}", self.namespace)});
            }
            (Type::Choice(_), _) => {
                return json!({"kind": "const_ref", "id": format!("{}#{value}", type_name.split('#').next().unwrap_or_default())});
            }
            (Type::Decimal, _) => argument["value"] = digits().into(),
            (Type::Money(_), Typed::Amount(_, currency)) => {
                argument["value"] = digits().into();
                argument["currency"] = json!(currency);
            }
            (_, Typed::Amount(_, unit)) => {
                argument["value"] = digits().into();
                argument["unit"] = json!(unit);
            }
            _ => argument["value"] = kind.write(value),
        }
        argument
    }

    /// The engine takes any value inside a term on trust, so each is read as a fact's argument would be.
    pub fn check_term(&self, term: &mut Value) -> Result<()> {
        if let Some(type_name) =
            term["type"]["name"].as_str().filter(|name| term["kind"] == "value" && name.starts_with(STANDARD))
        {
            let kind = self.kind(type_name);
            let unit = term["currency"].as_str().or(term["unit"].as_str());
            let written = unit
                .zip(term["value"].as_str())
                .map_or_else(|| term["value"].clone(), |(unit, size)| format!("{size} {unit}").into());
            let value = kind.read(&written).map_err(|refusal| refusal.at("value"))?;
            *term = self.argument(type_name, &kind, &value, &written);
            return Ok(());
        }

        match term {
            Value::String(text) => *text = normalize(text).to_string(),
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.check_term(item).map_err(|it| it.within(format!("[{index}]")))?;
                }
            }
            Value::Object(fields) => {
                for (name, field) in fields.iter_mut() {
                    self.check_term(field).map_err(|it| it.within(name))?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
