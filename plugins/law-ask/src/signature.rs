//! The parameters of a relation, and reading a request's arguments by them.

use std::fmt;
use std::rc::Rc;

use answerd_plugin::{Refusal, Result};

use crate::{Argument, Type, Value};

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Rc<str>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: Rc<str>,
    pub kind: Type,
    pub range: Option<Box<Range>>,
}

/// The values that a case may state. Both ends count, and an absent one is open.
#[derive(Clone, Debug)]
pub struct Range {
    pub from: Option<Value>,
    pub to: Option<Value>,
}

impl Signature {
    pub fn read(&self, args: &[Argument]) -> Result<Vec<Value>> {
        self.check_arity(args)?;
        args.iter().enumerate().map(|(index, argument)| self.read_one(index, argument)).collect()
    }

    /// Gives `None` for each argument written `"?name"`.
    pub fn read_pattern(&self, args: &[Argument]) -> Result<Vec<Option<Value>>> {
        self.check_arity(args)?;
        let read = |(index, argument): (usize, &Argument)| match argument.variable() {
            Some(_) => Ok(None),
            None => self.read_one(index, argument).map(Some),
        };
        args.iter().enumerate().map(read).collect()
    }

    fn check_arity(&self, args: &[Argument]) -> Result<()> {
        if args.len() == self.parameters.len() {
            return Ok(());
        }
        let refusal = Refusal::fact(format!("{self} takes {} arguments, not {}", self.parameters.len(), args.len()));
        Err(Refusal { nearest: vec![self.to_string()], ..refusal.at("args") })
    }

    fn read_one(&self, index: usize, argument: &Argument) -> Result<Value> {
        let parameter = &self.parameters[index];
        let read = parameter.kind.read(&argument.0).and_then(|value| parameter.check_range(&value).map(|()| value));
        read.map_err(|refusal| {
            let hint = match argument.variable() {
                Some(_) => "; give a value, or leave the fact out. Only the kind collect takes \"?name\"",
                None => "",
            };
            let message = format!("{} of {}: {}{hint}", parameter.name, self.name, refusal.message);
            Refusal { message, ..refusal.at(format!("args[{index}]")) }
        })
    }
}

impl Parameter {
    pub fn new(name: impl Into<Rc<str>>, kind: Type) -> Self {
        Self { name: name.into(), kind, range: None }
    }

    pub fn check_range(&self, value: &Value) -> Result<()> {
        match &self.range {
            Some(range) if !range.contains(value) => {
                Err(Refusal::fact(format!("{value} is out of range: it must be {range}")))
            }
            _ => Ok(()),
        }
    }

    /// As a request writes it: the value, or `"?name"` where there is none.
    pub fn write(&self, value: Option<&Value>) -> serde_json::Value {
        value.map_or_else(|| format!("?{}", self.name).into(), |value| self.kind.write(value))
    }

    /// What a value must look like.
    pub fn expected(&self) -> String {
        match &self.range {
            Some(range) => format!("{}; {range}", self.kind.expected()),
            None => self.kind.expected(),
        }
    }
}

impl Range {
    pub fn is_empty(&self) -> bool {
        self.from.as_ref().zip(self.to.as_ref()).is_some_and(|(from, to)| !is_at_most(from, to))
    }

    fn contains(&self, value: &Value) -> bool {
        self.from.as_ref().is_none_or(|from| is_at_most(from, value))
            && self.to.as_ref().is_none_or(|to| is_at_most(value, to))
    }
}

fn is_at_most(one: &Value, other: &Value) -> bool {
    match usual_days(one).zip(usual_days(other)) {
        Some((one, other)) => one <= other,
        None => one <= other,
    }
}

/// Periods of different units have no order, so a range goes by their usual length.
fn usual_days(period: &Value) -> Option<i128> {
    let Value::Amount(size, unit) = period else { return None };
    let days = match &**unit {
        "calendar_day" | "business_day" => 1,
        "calendar_week" => 7,
        "calendar_month" => 30,
        "calendar_year" => 365,
        _ => return None,
    };
    Some(i128::from(size.integer()?) * days)
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => write!(formatter, "from {from} to {to}"),
            (Some(from), None) => write!(formatter, "at least {from}"),
            (None, Some(to)) => write!(formatter, "at most {to}"),
            (None, None) => formatter.write_str("any value"),
        }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parameters: Vec<_> = self.parameters.iter().map(|it| format!("{}: {}", it.name, it.kind)).collect();
        write!(formatter, "{}({})", self.name, parameters.join(", "))
    }
}
