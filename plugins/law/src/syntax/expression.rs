//! The grammar of conditions and expressions.

use answerd_law_ask::Number;
use answerd_plugin::Result;

use super::cursor::Cursor;
use super::{Comparison, Condition, Expression, Form, Literal, Operator};

/// Everything that walks an expression recurses, so its depth is bounded here, once.
const DEEPEST: usize = 64;

/// A longer symbol stands before its prefix.
const COMPARISONS: [(&str, Comparison); 9] = [
    ("<=", Comparison::AtMost),
    ("≤", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("≥", Comparison::AtLeast),
    ("!=", Comparison::NotEqual),
    ("≠", Comparison::NotEqual),
    ("=", Comparison::Equal),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

impl Cursor {
    pub fn conditions(&mut self) -> Result<Vec<Condition>> {
        self.list("and", Self::condition)
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let (negated, name) = (self.eat("not"), self.name()?);
        self.expect("(")?;
        let args = if self.rest().starts_with(')') { Vec::new() } else { self.list(",", Self::expression)? };
        self.expect(")")?;
        Ok(Literal { negated, name, args })
    }

    pub fn expression(&mut self) -> Result<Expression> {
        self.chain(&[("+", Operator::Plus), ("-", Operator::Minus)], |cursor| {
            cursor.chain(&[("*", Operator::Times), ("/", Operator::Over)], Self::operand)
        })
    }

    fn condition(&mut self) -> Result<Condition> {
        if self.peek() == "not" {
            return self.literal().map(Condition::Literal);
        }
        let left = self.expression()?;
        match (COMPARISONS.iter().find(|(symbol, _)| self.eat(symbol)), left) {
            (Some(&(_, comparison)), left) => Ok(Condition::Compare(left, comparison, self.expression()?)),
            (None, Expression { form: Form::Call(name, args), .. }) => {
                Ok(Condition::Literal(Literal { negated: false, name, args }))
            }
            (None, _) => Err(self.expected("a comparison (=, !=, <, <=, >, >=), or arguments in brackets")),
        }
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let (outer, earlier) = (self.depth, std::mem::replace(&mut self.deepest, self.depth));
        let mut left = operand(self)?;
        loop {
            let at = self.at();
            let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) else { break };
            // Each operator also pushes all that stands before it one level down.
            self.deepest += 1;
            self.descend()?;
            left = Expression { at, form: Form::Binary(Box::new(left), operator, Box::new(operand(self)?)) };
        }
        (self.depth, self.deepest) = (outer, self.deepest.max(earlier));
        Ok(left)
    }

    fn operand(&mut self) -> Result<Expression> {
        let at = self.at();
        self.descend()?;
        let form = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            inner.form
        } else if self.is_at_date() {
            Form::Date(self.date()?)
        } else if self.rest().trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit()) {
            self.number()?
        } else if self.rest().starts_with('"') {
            Form::Text(self.string()?.text)
        } else if self.eat("true") {
            Form::Boolean(true)
        } else if self.eat("false") {
            Form::Boolean(false)
        } else if self.is_at_name() {
            self.name_or_call()?
        } else {
            return Err(self.expected("a value"));
        };
        self.depth -= 1;
        Ok(Expression { at, form })
    }

    fn number(&mut self) -> Result<Form> {
        let sign = usize::from(self.rest().starts_with('-'));
        let digits = self.rest()[sign..].find(|letter: char| !letter.is_ascii_digit() && letter != '.');
        let word = self.take(digits.map_or(self.rest().len(), |digits| sign + digits));
        let value = Number::parse(&word.text)
            .ok_or_else(|| word.at.error("expected a number such as 12 or 7.25, of at most 30 digits"))?;
        let unit = (self.is_on_same_line() && self.is_at_name()).then(|| self.name()).transpose()?;
        Ok(Form::Number { value, has_point: word.text.contains('.'), unit })
    }

    fn name_or_call(&mut self) -> Result<Form> {
        let name = self.name()?;
        if !self.eat("(") {
            return Ok(Form::Name(name));
        }
        let is_empty = self.rest().starts_with(')') || self.peek() == "where";
        let mut args = if is_empty { Vec::new() } else { self.list(",", Self::expression)? };
        let form = match args.len() < 2 && self.eat("where") {
            true => Form::Aggregate(name, args.pop().map(Box::new), self.conditions()?),
            false => Form::Call(name, args),
        };
        self.expect(")").map(|()| form)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.deepest > DEEPEST {
            Err(self.at().error("this expression is too long or too deeply nested"))
        } else {
            Ok(())
        }
    }
}
