//! A package's own examples.

use std::rc::Rc;

use answerd_law_ask::{Ground, Signature, Value, Vocabulary};
use answerd_plugin::Result;

use super::Scope;
use crate::model::{Example, Expected, Law, Subject, Term};
use crate::syntax::{self, Literal};

/// One for each `expect`.
pub fn check(law: &Law, example: &syntax::Example) -> Result<Vec<Example>> {
    let facts: Rc<[Ground]> = example.facts.iter().map(|fact| statement(law, fact)).collect::<Result<_>>()?;
    let expectation = |(expected, literal): &(Expected, Literal)| {
        if literal.negated && *expected != Expected::Holds {
            return Err(literal.name.at.error("`not` can only follow `expect` directly"));
        }
        let subject = match expected {
            Expected::Holds | Expected::Unknown | Expected::Conflict => Subject::Statement(statement(law, literal)?),
            Expected::Met | Expected::Violated | Expected::Undetermined => {
                let duty = law.duties.iter().find(|duty| duty.about.name == literal.name.text);
                let duty =
                    duty.ok_or_else(|| literal.name.unknown("duty", law.duties.iter().map(|duty| &*duty.about.name)))?;
                Subject::Duty(literal.name.text.clone(), values(law, &duty.signature(), literal)?)
            }
        };
        let (name, at) = (example.name.text.clone(), literal.name.at.clone());
        Ok(Example { name, at, on: example.on, facts: facts.clone(), expected: *expected, subject })
    };
    example.expectations.iter().map(expectation).collect()
}

fn statement(law: &Law, literal: &Literal) -> Result<Ground> {
    let relation = law.find(&literal.name.text).ok_or_else(|| literal.name.unknown("relation", law.names()))?;
    Ok(Ground { relation, negated: literal.negated, args: values(law, law.signature(relation), literal)?.into() })
}

fn values(law: &Law, signature: &Signature, literal: &Literal) -> Result<Vec<Value>> {
    if literal.args.len() != signature.parameters.len() {
        let (wanted, given) = (signature.parameters.len(), literal.args.len());
        return Err(literal.name.at.error(format!("{signature} takes {wanted} arguments, not {given}")));
    }
    let value = |(argument, parameter): (&syntax::Expression, &answerd_law_ask::Parameter)| {
        if let syntax::Form::Name(name) = &argument.form
            && !super::vocabulary::is_option(name)
        {
            return Err(name
                .at
                .error(format!("an example has no variables; write a name in quotes, as in \"{}\"", name.text)));
        }
        match Scope::new(law, Vec::new()).term_of(argument, &parameter.kind)? {
            Term::Constant(value) => Ok(value),
            _ => Err(argument.at.error("an example states plain values, not calculations")),
        }
    };
    literal.args.iter().zip(&signature.parameters).map(value).collect()
}
