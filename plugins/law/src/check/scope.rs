//! The variables of one provision, and the conditions that bind them from left to right.

use answerd_law_ask::{Parameter, Type, Value, Vocabulary};
use answerd_plugin::Result;

use super::one_of;
use super::terms::{common, is_numeric, is_ordered};
use super::vocabulary::is_option;
use crate::model::{Aggregate, Comparison, Condition, FOLDS, FUNCTIONS, Fold, Law, Literal, Term};
use crate::syntax::{self, At, Expression, Form, Name};

/// Solving recurses for each condition and each variable, so their number is bounded.
const LARGEST: usize = 512;

pub struct Scope<'a> {
    pub law: &'a Law,
    /// By slot.
    variables: Vec<Parameter>,
    /// The slots that a name can refer to here.
    visible: Vec<usize>,
    /// Each slot, each time that it is read.
    reads: Vec<usize>,
    /// Where conditions bound a variable, which must then be read.
    bindings: Vec<(usize, At)>,
    /// How many conditions it has, nested ones included.
    conditions: usize,
}

impl<'a> Scope<'a> {
    /// `given` are bound from the start.
    pub fn new(law: &'a Law, given: Vec<Parameter>) -> Self {
        Self {
            law,
            visible: (0..given.len()).collect(),
            variables: given,
            reads: Vec::new(),
            bindings: Vec::new(),
            conditions: 0,
        }
    }

    /// Gives the variables. One that is bound and never read is usually a misspelling of another, which would quietly
    /// join unrelated facts, so it is refused.
    pub fn finish(self) -> Result<Vec<Parameter>> {
        match self.bindings.iter().find(|(slot, _)| !self.reads.contains(slot)) {
            None => Ok(self.variables),
            Some((slot, at)) => {
                let name = &self.variables[*slot].name;
                Err(at.error(format!(
                    "`{name}` is used only once; correct its spelling, or write `_{name}` if any value will do"
                )))
            }
        }
    }

    pub fn conditions(&mut self, conditions: &[syntax::Condition]) -> Result<Vec<Condition>> {
        conditions.iter().map(|condition| self.condition(condition)).collect()
    }

    /// Conditions whose own variables mean nothing after them.
    pub fn local<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.visible.len();
        let checked = check(self);
        self.visible.truncate(outer);
        checked
    }

    /// Conditions that only test what is already bound.
    pub fn tests(&mut self, conditions: &[syntax::Condition]) -> Result<Vec<Condition>> {
        let test = |condition: &syntax::Condition| match condition {
            syntax::Condition::Compare(left, comparison, right) => self.comparison(left, *comparison, right),
            syntax::Condition::Literal(literal) => self
                .function_test(literal)?
                .ok_or_else(|| literal.name.at.error("only comparisons can stand here; move this after `if`")),
        };
        conditions.iter().map(test).collect()
    }

    /// With `binds`, a new name among the arguments is bound by the literal.
    pub fn literal(&mut self, literal: &syntax::Literal, binds: bool) -> Result<Literal> {
        let (law, name) = (self.law, &literal.name);
        let relation = law.find(&name.text).ok_or_else(|| name.unknown("relation", law.names()))?;
        let signature = law.signature(relation);
        if literal.args.len() != signature.parameters.len() {
            return Err(name.at.error(format!(
                "{signature} takes {} arguments, not {}",
                signature.parameters.len(),
                literal.args.len()
            )));
        }
        // `not` of a single-valued relation holds for endlessly many values, so it can only test one.
        let binds = binds && !(literal.negated && law.relations[relation].is_functional());
        let mut args = Vec::new();
        for (argument, parameter) in literal.args.iter().zip(&signature.parameters) {
            args.push(match self.new_name(argument).filter(|_| binds) {
                Some(name) => Term::Variable(self.bind(name, parameter.kind.clone())),
                None => self.term_of(argument, &parameter.kind)?,
            });
        }
        Ok(Literal { relation, negated: literal.negated, args })
    }

    /// The slot and type of a bound variable.
    pub fn read(&mut self, name: &Name) -> Result<(usize, Type)> {
        let Some(slot) = self.find(name) else {
            let refusal = name.unknown("variable", self.visible.iter().map(|&slot| &*self.variables[slot].name));
            let hint = refusal.nearest.first().map(|nearest| format!(" Did you mean `{nearest}`?")).unwrap_or_default();
            let message =
                format!("the variable `{}` is unbound: no earlier condition gives it a value.{hint}", name.text);
            return Err(answerd_plugin::Refusal { message, ..refusal });
        };
        self.reads.push(slot);
        Ok((slot, self.variables[slot].kind.clone()))
    }

    pub fn bind(&mut self, name: &Name, kind: Type) -> usize {
        let slot = self.variables.len();
        self.variables.push(Parameter { name: name.text.clone(), kind });
        if !name.text.starts_with('_') {
            self.visible.push(slot);
            self.bindings.push((slot, name.at.clone()));
        }
        slot
    }

    fn condition(&mut self, condition: &syntax::Condition) -> Result<Condition> {
        self.conditions += 1;
        if self.conditions + self.variables.len() > LARGEST {
            let (syntax::Condition::Literal(syntax::Literal { name: Name { at, .. }, .. })
            | syntax::Condition::Compare(Expression { at, .. }, ..)) = condition;
            return Err(at.error(format!("this provision has more than {LARGEST} conditions and variables; split it")));
        }
        match condition {
            syntax::Condition::Literal(literal) => match self.function_test(literal)? {
                Some(test) => Ok(test),
                None => self.literal(literal, true).map(Condition::Literal),
            },
            syntax::Condition::Compare(left, comparison, right) => {
                match (self.new_name(left).filter(|_| *comparison == Comparison::Equal), &right.form) {
                    (Some(target), Form::Aggregate(fold, value, inner)) => {
                        self.aggregate(target, fold, value.as_deref(), inner)
                    }
                    (Some(target), _) => {
                        let (value, kind) = self.term(right)?;
                        Ok(Condition::Compare(Term::Variable(self.bind(target, kind)), Comparison::Equal, value))
                    }
                    (None, _) => self.comparison(left, *comparison, right),
                }
            }
        }
    }

    fn comparison(&mut self, left: &Expression, comparison: Comparison, right: &Expression) -> Result<Condition> {
        let ((a, a_kind), (b, b_kind)) = (self.term(left)?, self.term(right)?);
        let names_entity =
            |kind: &Type, other: &Expression| matches!((kind, &other.form), (Type::Entity(_), Form::Text(_)));
        if common(&a_kind, &b_kind).is_none() && !names_entity(&a_kind, right) && !names_entity(&b_kind, left) {
            return Err(right.at.error(format!("type error: {a_kind} cannot be compared with {b_kind}")));
        }
        if !matches!(comparison, Comparison::Equal | Comparison::NotEqual) && !is_ordered(&a_kind) {
            return Err(left.at.error(format!("type error: values of {a_kind} have no order; use = or !=")));
        }
        Ok(Condition::Compare(a, comparison, b))
    }

    /// A yes-or-no function standing as a condition.
    fn function_test(&mut self, literal: &syntax::Literal) -> Result<Option<Condition>> {
        if !FUNCTIONS.iter().any(|(function, _)| *function == &*literal.name.text) {
            return Ok(None);
        }
        let call =
            Expression { at: literal.name.at.clone(), form: Form::Call(literal.name.clone(), literal.args.clone()) };
        let expected = Term::Constant(Value::Boolean(!literal.negated));
        Ok(Some(Condition::Compare(self.term_of(&call, &Type::Boolean)?, Comparison::Equal, expected)))
    }

    fn aggregate(
        &mut self,
        target: &Name,
        name: &Name,
        value: Option<&Expression>,
        inner: &[syntax::Condition],
    ) -> Result<Condition> {
        let fold = one_of("aggregate", name, &FOLDS)?;
        let (outer, earlier_reads) = (self.variables.len(), self.reads.len());
        let (conditions, (value, kind)) = self.local(|scope| {
            let conditions = scope.conditions(inner)?;
            match (fold, value) {
                (Fold::Count, None) => Ok((conditions, (Term::Constant(1.into()), Type::Integer))),
                (Fold::Count, Some(value)) => Err(value.at.error("count takes no value; write count(where …)")),
                (_, Some(value)) => Ok((conditions, scope.term(value)?)),
                (_, None) => Err(name.at.error(format!("{0} needs a value, as in {0}(hours where …)", name.text))),
            }
        })?;
        if !(is_numeric(&kind) || (fold != Fold::Sum && is_ordered(&kind))) {
            return Err(name.at.error(format!("type error: there is no {} of {kind}", name.text)));
        }
        let mut inputs: Vec<_> = self.reads[earlier_reads..].iter().copied().filter(|&slot| slot < outer).collect();
        inputs.sort_unstable();
        inputs.dedup();
        Ok(Condition::Aggregate(Aggregate { target: self.bind(target, kind), fold, value, conditions, inputs }))
    }

    fn new_name<'e>(&self, expression: &'e Expression) -> Option<&'e Name> {
        let Form::Name(name) = &expression.form else { return None };
        (self.find(name).is_none() && !is_option(name) && &*name.text != "legal_time").then_some(name)
    }

    fn find(&self, name: &Name) -> Option<usize> {
        self.visible.iter().copied().find(|&slot| self.variables[slot].name == name.text)
    }
}
