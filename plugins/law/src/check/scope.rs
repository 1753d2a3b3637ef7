//! The variables of one provision, and the conditions that bind them from left to right.

use answerd_law_ask::{PERCENT, Parameter, Type, Value, Vocabulary};
use answerd_plugin::Result;

use super::one_of;
use super::terms::{common, is_numeric, is_ordered};
use super::vocabulary::{is_option, placeholders_in};
use crate::model::{
    Aggregate, Comparison, Condition, FOLDS, FUNCTIONS, Fold, Law, Literal, Proviso, Term, literals, nested,
};
use crate::syntax::{self, At, Expression, Form, Name};

/// Solving recurses for each condition and each variable, so their number is bounded.
const LARGEST: usize = 512;

pub struct Scope<'a> {
    pub law: &'a Law,
    /// By slot.
    variables: Vec<Parameter>,
    /// The slots that a name can refer to here.
    visible: Vec<usize>,
    /// The slots that earlier alternatives of an `or` bound. A later one binds the same slot for the same name.
    shared: Vec<usize>,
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
            shared: Vec::new(),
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
        let shared = std::mem::take(&mut self.shared);
        let checked = check(self);
        self.visible.truncate(outer);
        self.shared = shared;
        checked
    }

    /// Conditions that only test what is already bound.
    pub fn tests(&mut self, conditions: &[syntax::Condition]) -> Result<Vec<Condition>> {
        conditions.iter().map(|condition| self.test(condition)).collect()
    }

    /// A proviso's tests may also name values for its label.
    pub fn proviso(&mut self, proviso: &syntax::Proviso) -> Result<Proviso> {
        self.local(|scope| {
            let when = scope.conditions(&proviso.when)?;
            if nested(&when).iter().any(|it| !matches!(it, Condition::Compare(..) | Condition::Any(_))) {
                return Err(proviso.when[0].at().error("only comparisons can stand after `when`"));
            }
            for name in placeholders_in(&proviso.label)? {
                scope.read(&name)?;
            }
            Ok(Proviso { label: proviso.label.clone(), when, is_presumption: proviso.is_presumption })
        })
    }

    /// With `binds`, a new name among the arguments is bound by the literal.
    pub fn literal(&mut self, literal: &syntax::Literal, binds: bool) -> Result<Literal> {
        let law = self.law;
        let name = &literal.name;
        let relation = law.find(&name.text).ok_or_else(|| name.unknown("relation", law.names()))?;
        let signature = law.signature(relation);
        if literal.args.len() != signature.parameters.len() {
            return Err(name.at.error(format!(
                "{signature} takes {} arguments, not {}",
                signature.parameters.len(),
                literal.args.len()
            )));
        }

        // `not` of a single-valued or closed relation holds for endlessly many values, so it can only test one. With
        // `_name`, that of a closed one says that there is none at all.
        let relation_is = &law.relations[relation];
        let only_tests = literal.negated && (relation_is.is_functional() || relation_is.closed);
        let may_bind = |name: &&Name| binds && (!only_tests || (relation_is.closed && name.text.starts_with('_')));
        let mut args = Vec::new();
        for (argument, parameter) in literal.args.iter().zip(&signature.parameters) {
            args.push(match self.new_name(argument).filter(may_bind) {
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
            let cause = match self.variables.iter().any(|variable| variable.name == name.text) {
                true => {
                    "every alternative of an `or` must bind it, with one type, and what `where` or `unless` binds is local"
                }
                false => "no earlier condition gives it a value",
            };
            let message = format!("the variable `{}` is unbound: {cause}.{hint}", name.text);
            return Err(answerd_plugin::Refusal { message, ..refusal });
        };
        self.reads.push(slot);
        Ok((slot, self.variables[slot].kind.clone()))
    }

    pub fn bind(&mut self, name: &Name, kind: Type) -> usize {
        let is_alike = |known: &Parameter| known.name == name.text && common(&known.kind, &kind).is_some();
        if let Some(slot) = self.shared.iter().copied().find(|&slot| is_alike(&self.variables[slot])) {
            let known = &mut self.variables[slot].kind;
            *known = common(known, &kind).expect("it is alike");
            self.visible.push(slot);
            return slot;
        }

        let slot = self.variables.len();
        self.variables.push(Parameter::new(name.text.clone(), kind));
        if !name.text.starts_with('_') {
            self.visible.push(slot);
            self.bindings.push((slot, name.at.clone()));
        }
        slot
    }

    fn condition(&mut self, condition: &syntax::Condition) -> Result<Condition> {
        self.conditions += 1;
        if self.conditions + self.variables.len() > LARGEST {
            let message = format!("this provision has more than {LARGEST} conditions and variables; split it");
            return Err(condition.at().error(message));
        }
        match condition {
            syntax::Condition::Any(_, alternatives) => self.alternatives(alternatives),
            syntax::Condition::AsOf(literal, day) => self.as_of(literal, day),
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

    fn test(&mut self, condition: &syntax::Condition) -> Result<Condition> {
        let misplaced =
            || condition.at().error("only comparisons can stand here; move this after the provision's `if`");
        match condition {
            syntax::Condition::Compare(left, comparison, right) => self.comparison(left, *comparison, right),
            syntax::Condition::Any(_, alternatives) => {
                alternatives.iter().map(|tests| self.tests(tests)).collect::<Result<_>>().map(Condition::Any)
            }
            syntax::Condition::Literal(literal) => self.function_test(literal)?.ok_or_else(misplaced),
            syntax::Condition::AsOf(..) => Err(misplaced()),
        }
    }

    /// Only a variable that every alternative binds has a value after them.
    fn alternatives(&mut self, alternatives: &[Vec<syntax::Condition>]) -> Result<Condition> {
        let outer = self.visible.len();
        let outer_shared = self.shared.len();
        let mut checked = Vec::new();
        let mut in_all: Option<Vec<usize>> = None;
        for alternative in alternatives {
            checked.push(self.conditions(alternative)?);
            let bound = self.visible.split_off(outer);
            self.shared.extend(&bound);
            in_all.get_or_insert_with(|| bound.clone()).retain(|slot| bound.contains(slot));
        }

        self.shared.truncate(outer_shared);
        self.visible.extend(in_all.into_iter().flatten());
        Ok(Condition::Any(checked))
    }

    fn as_of(&mut self, literal: &syntax::Literal, day: &Expression) -> Result<Condition> {
        let day = self.term_of(day, &Type::Date)?;
        let row = self.literal(literal, true)?;
        if !self.law.relations[row.relation].is_table {
            let message = format!("`as of` reads a table, and `{}` is not given by one alone", literal.name.text);
            return Err(literal.name.at.error(message));
        }
        Ok(Condition::AsOf(row, day))
    }

    fn comparison(&mut self, left: &Expression, comparison: Comparison, right: &Expression) -> Result<Condition> {
        let (a, a_kind) = self.term(left)?;
        let (b, b_kind) = self.term(right)?;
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
        let outer = self.variables.len();
        let earlier_reads = self.reads.len();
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

        let is_closed = literals(&conditions).iter().any(|literal| self.law.relations[literal.relation].closed);
        let zero = (is_closed && matches!(fold, Fold::Sum | Fold::Count)).then(|| zero_of(&kind));
        let target = self.bind(target, kind);
        Ok(Condition::Aggregate(Aggregate { target, fold, value, conditions, inputs, is_closed, zero }))
    }

    fn new_name<'e>(&self, expression: &'e Expression) -> Option<&'e Name> {
        let Form::Name(name) = &expression.form else { return None };
        (self.find(name).is_none() && !is_option(name) && &*name.text != "legal_time").then_some(name)
    }

    fn find(&self, name: &Name) -> Option<usize> {
        self.visible.iter().copied().find(|&slot| self.variables[slot].name == name.text)
    }
}

fn zero_of(kind: &Type) -> Value {
    match kind {
        Type::Money(Some(unit)) | Type::Quantity(Some(unit)) => Value::Amount(0.into(), unit.clone()),
        Type::Percent => Value::Amount(0.into(), PERCENT.into()),
        _ => 0.into(),
    }
}
