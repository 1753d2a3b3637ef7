//! The types of expressions.

use answerd_law_ask::{PERIOD_UNITS, Type, Value, clean_name};
use answerd_plugin::Result;

use super::vocabulary::{amount, is_option};
use super::{Scope, one_of};
use crate::model::{FUNCTIONS, Function, Operator, ROUNDINGS, Term};
use crate::syntax::{Condition, Expression, Form, Name};

impl Scope<'_> {
    /// An expression that must fit `wanted`.
    pub fn term_of(&mut self, expression: &Expression, wanted: &Type) -> Result<Term> {
        let (term, found) = self.term(expression)?;
        let fits = match (wanted, &found) {
            (Type::Entity(_), Type::Text) => matches!(expression.form, Form::Text(_)),
            (Type::Integer | Type::Natural | Type::Decimal, Type::Integer | Type::Natural) => true,
            _ => *wanted == found,
        };
        if fits { Ok(term) } else { Err(expression.at.error(format!("type error: expected {wanted}, found {found}"))) }
    }

    /// A value that is written out, as in an example or a table.
    pub fn plain(&mut self, expression: &Expression, wanted: &Type) -> Result<Value> {
        if let Form::Name(name) = &expression.form
            && !is_option(name)
        {
            let message = format!("no variable can stand here; write a name in quotes, as in \"{}\"", name.text);
            return Err(name.at.error(message));
        }
        match self.term_of(expression, wanted)? {
            Term::Constant(value) => Ok(value),
            _ => Err(expression.at.error("only plain values can stand here, not calculations")),
        }
    }

    pub fn term(&mut self, expression: &Expression) -> Result<(Term, Type)> {
        let constant = |value, kind| Ok((Term::Constant(value), kind));
        match &expression.form {
            Form::Boolean(holds) => constant(Value::Boolean(*holds), Type::Boolean),
            Form::Date(date) => constant(Value::Date(*date), Type::Date),
            Form::Text(text) => constant(Value::Text(clean_name(text)), Type::Text),
            Form::Number { value, has_point, unit: None } => {
                constant(Value::Number(*value), if *has_point { Type::Decimal } else { Type::Integer })
            }
            Form::Number { has_point: true, unit: Some(unit), .. } if amount(unit) == Type::Period => {
                Err(expression.at.error("a period is a whole number of its unit"))
            }
            Form::Number { value, unit: Some(unit), .. } => {
                constant(Value::Amount(*value, unit.text.clone()), amount(unit))
            }
            Form::Name(name) if &*name.text == "legal_time" => Ok((Term::LegalTime, Type::Date)),
            Form::Name(name) if is_option(name) => {
                let choices = &self.law.choices;
                let choice = choices.iter().find(|choice| choice.options.contains(&name.text));
                let known = choices.iter().flat_map(|choice| &choice.options).map(|option| &**option);
                constant(
                    Value::Text(name.text.clone()),
                    Type::Choice(choice.ok_or_else(|| name.unknown("option", known))?.clone()),
                )
            }
            Form::Name(name) => self.read(name).map(|(slot, kind)| (Term::Variable(slot), kind)),
            Form::Call(name, args) if &*name.text == "round" => self.round(name, args),
            Form::Call(name, args) => self.call(name, args),
            Form::Aggregate(name, ..) => Err(name
                .at
                .error(format!("give this aggregate a name of its own first, as in `total = {}(…)`", name.text))),
            Form::If(tests, then, otherwise) => self.choice(tests, then, otherwise),
            Form::Binary(left, operator, right) => {
                let (left, a) = self.term(left)?;
                let (right, b) = self.term(right)?;
                let kind = arithmetic(&a, *operator, &b).ok_or_else(|| {
                    let hint = if a == Type::Date {
                        format!("; a date takes a period in {}", PERIOD_UNITS.join(", "))
                    } else {
                        String::new()
                    };
                    expression.at.error(format!("type error: this operator does not combine {a} and {b}{hint}"))
                })?;
                Ok((Term::Binary(Box::new(left), *operator, Box::new(right)), kind))
            }
        }
    }

    fn choice(&mut self, tests: &[Condition], then: &Expression, otherwise: &Expression) -> Result<(Term, Type)> {
        let tests = self.tests(tests)?;
        let (first, first_kind) = self.term(then)?;
        let (second, second_kind) = self.term(otherwise)?;
        let kind = common(&first_kind, &second_kind).ok_or_else(|| {
            otherwise.at.error(format!("type error: `then` gives {first_kind}, and `else` gives {second_kind}"))
        })?;
        Ok((Term::If(tests, Box::new(first), Box::new(second)), kind))
    }

    fn round(&mut self, name: &Name, args: &[Expression]) -> Result<(Term, Type)> {
        let usage =
            || name.at.error("write round(value, places, mode), as in round(wage, 2, half_up), with 0 to 12 places");
        let [
            value,
            Expression { form: Form::Number { value: places, unit: None, .. }, .. },
            Expression { form: Form::Name(mode), .. },
        ] = args
        else {
            return Err(usage());
        };
        let places = places.integer().filter(|places| (0..=12).contains(places)).ok_or_else(usage)? as u32;
        let (term, kind) = self.term(value)?;
        if !is_numeric(&kind) {
            return Err(value.at.error(format!("type error: {kind} cannot be rounded")));
        }
        let kind = if kind == Type::Decimal && places == 0 { Type::Integer } else { kind };
        Ok((Term::Round(Box::new(term), places, one_of("rounding mode", mode, &ROUNDINGS)?), kind))
    }

    fn call(&mut self, name: &Name, args: &[Expression]) -> Result<(Term, Type)> {
        use Type::{Boolean, Date, Decimal, Integer, Money, Natural, Percent, Period, Quantity, Text};
        let function = one_of("function", name, &FUNCTIONS)?;
        let (terms, kinds): (Vec<_>, Vec<_>) =
            args.iter().map(|argument| self.term(argument)).collect::<Result<Vec<_>>>()?.into_iter().unzip();

        let kind = match (function, &kinds[..]) {
            (Function::Min | Function::Max, [a, b]) => common(a, b).filter(is_ordered),
            (Function::Abs, [a]) => Some(a.clone()).filter(is_numeric),
            (Function::Number, [Period]) => Some(Integer),
            (Function::Number, [Money(_) | Quantity(_) | Percent]) => Some(Decimal),
            (Function::Unit, [Period]) => Some(Text),
            (Function::Date, [Integer | Natural, Integer | Natural, Integer | Natural]) => Some(Date),
            (Function::Year | Function::Month | Function::Day | Function::Weekday, [Date]) => Some(Integer),
            (Function::EndOfMonth | Function::NextBusinessDay, [Date]) | (Function::Easter, [Integer | Natural]) => {
                Some(Date)
            }
            (Function::DaysBetween, [Date, Date]) => Some(Integer),
            (Function::IsBusinessDay, [Date]) => Some(Boolean),
            _ => None,
        };

        let shown = || kinds.iter().map(Type::to_string).collect::<Vec<_>>().join(", ");
        let kind =
            kind.ok_or_else(|| name.at.error(format!("type error: there is no function {}({})", name.text, shown())))?;
        Ok((Term::Call(function, terms), kind))
    }
}

fn arithmetic(left: &Type, operator: Operator, right: &Type) -> Option<Type> {
    use Operator::{Minus, Over, Plus, Times};
    use Type::{Date, Decimal, Integer, Money, Natural, Percent, Period, Quantity};
    match (left, operator, right) {
        (Date, Plus | Minus, Period) => Some(Date),
        (Period, Times, Integer | Natural) | (Integer | Natural, Times, Period) => Some(Period),
        (Integer | Natural | Decimal, Times | Over, Percent) | (Percent, Times, Integer | Natural | Decimal) => {
            Some(Decimal)
        }
        (Money(_) | Quantity(_), Times | Over, Percent) | (Percent, Over, Integer | Natural | Decimal) => {
            Some(left.clone())
        }
        (Percent, Times, Money(_) | Quantity(_)) => Some(right.clone()),
        (Money(_) | Quantity(_), Times | Over, Integer | Natural | Decimal) => Some(left.clone()),
        (Integer | Natural | Decimal, Times, Money(_) | Quantity(_)) => Some(right.clone()),
        (Money(_) | Quantity(_), Times, _) => None,
        (_, Over, _) => common(left, right).filter(is_numeric).map(|_| Decimal),
        _ => common(left, right).filter(is_numeric),
    }
}

/// The type that holds values of both.
pub fn common(a: &Type, b: &Type) -> Option<Type> {
    use Type::{Decimal, Integer, Natural};
    match (a, b) {
        (Integer | Natural, Integer | Natural) => Some(Integer),
        (Integer | Natural | Decimal, Integer | Natural | Decimal) => Some(Decimal),
        _ => (a == b).then(|| a.clone()),
    }
}

pub fn is_numeric(kind: &Type) -> bool {
    matches!(kind, Type::Integer | Type::Natural | Type::Decimal | Type::Percent | Type::Money(_) | Type::Quantity(_))
}

/// Periods have no order, since a month is no fixed number of days.
pub fn is_ordered(kind: &Type) -> bool {
    is_numeric(kind) || *kind == Type::Date
}
