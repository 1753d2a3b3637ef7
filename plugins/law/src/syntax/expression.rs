//! The grammar of conditions and expressions.

use answerd_law_ask::{Number, PERCENT};
use answerd_plugin::Result;

use super::cursor::Cursor;
use super::{Comparison, Condition, Expression, Form, Literal, Name, Operator};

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
    /// All of them must hold. `and` binds tighter than `or`.
    pub fn conditions(&mut self) -> Result<Vec<Condition>> {
        let at = self.at();
        let mut alternatives = self.list("or", |cursor| Ok(cursor.list("and", Self::group)?.concat()))?;
        Ok(if alternatives.len() == 1 { alternatives.remove(0) } else { vec![Condition::Any(at, alternatives)] })
    }

    pub fn literal(&mut self) -> Result<Literal> {
        let negated = self.eat("not");
        if negated && self.rest().starts_with('(') {
            return Err(self.at().error("`not` takes one statement; write `not a(…) and not b(…)` for neither of two"));
        }
        let name = self.name()?;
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

    /// One condition, or several in brackets.
    fn group(&mut self) -> Result<Vec<Condition>> {
        if !self.rest().starts_with('(') || self.after_brackets().is_at_operator() {
            return Ok(vec![self.condition()?]);
        }
        self.descend()?;
        let conditions = self.bracketed(Self::conditions)?.unwrap_or_default();
        self.depth -= 1;
        Ok(conditions)
    }

    fn is_at_operator(&self) -> bool {
        self.rest().starts_with(['+', '-', '*', '/'])
            || COMPARISONS.iter().any(|(symbol, _)| self.rest().starts_with(symbol))
    }

    fn condition(&mut self) -> Result<Condition> {
        if self.peek() == "not" {
            return self.literal().map(Condition::Literal);
        }
        let left = self.expression()?;
        if let Some(&(_, comparison)) = COMPARISONS.iter().find(|(symbol, _)| self.eat(symbol)) {
            return Ok(Condition::Compare(left, comparison, self.expression()?));
        }

        let Form::Call(name, args) = left.form else {
            return Err(self.expected("a comparison (=, !=, <, <=, >, >=), or arguments in brackets"));
        };
        let literal = Literal { negated: false, name, args };
        Ok(match self.after("as", |cursor| cursor.past("of", Self::expression))? {
            Some(day) => Condition::AsOf(literal, day),
            None => Condition::Literal(literal),
        })
    }

    /// What follows the `if` of an expression.
    fn choice(&mut self) -> Result<Form> {
        let tests = self.conditions()?;
        let outer = std::mem::replace(&mut self.awaits_else, true);
        let then = self.past("then", Self::expression)?;
        self.awaits_else = outer;
        Ok(Form::If(tests, Box::new(then), Box::new(self.past("else", Self::expression)?)))
    }

    fn chain(
        &mut self,
        operators: &[(&str, Operator)],
        operand: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let outer = self.depth;
        let earlier = std::mem::replace(&mut self.deepest, outer);

        let mut left = operand(self)?;
        loop {
            let at = self.at();
            let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.eat(symbol)) else { break };
            // Each operator also pushes all that stands before it one level down.
            self.deepest += 1;
            self.descend()?;
            left = Expression { at, form: Form::Binary(Box::new(left), operator, Box::new(operand(self)?)) };
        }

        self.depth = outer;
        self.deepest = self.deepest.max(earlier);
        Ok(left)
    }

    pub(super) fn operand(&mut self) -> Result<Expression> {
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
        } else if self.eat("if") {
            self.choice()?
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
        Ok(Form::Number { value, has_point: word.text.contains('.'), unit: self.unit() })
    }

    fn unit(&mut self) -> Option<Name> {
        if !self.is_on_same_line() || (self.awaits_else && self.peek() == "else") {
            None
        } else if self.rest().starts_with(PERCENT) {
            Some(self.take(PERCENT.len()))
        } else {
            self.is_at_name().then(|| self.take(self.peek().len()))
        }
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
