//! The grammar of declarations.

use answerd_plugin::Result;

use super::cursor::{Cursor, DECLARATIONS};
use super::{
    About, Calendar, DeadlinePolicy, Declaration, Duty, Edition, Example, Expected, Header, Label, Name, Parameter,
    Procedure, Relation, Rule, Source, Span, StepDeadline, Transition, Window,
};

impl Cursor {
    pub fn declaration(&mut self) -> Result<Declaration> {
        Ok(match DECLARATIONS.into_iter().find(|keyword| self.eat(keyword)) {
            Some("package") => Declaration::Package(self.header()?),
            Some("edition") => Declaration::Edition(Edition { name: self.path()?, span: self.span()? }),
            Some("source") => Declaration::Source(self.source()?),
            Some("entity") => Declaration::Entity(self.name()?),
            Some("choice") => {
                Declaration::Choice(self.name()?, self.expect(":").and_then(|()| self.list(",", Self::name))?)
            }
            Some("relation") => Declaration::Relation(self.relation()?),
            Some("rule") => Declaration::Rule(self.rule()?),
            Some("duty") => Declaration::Duty(self.duty()?),
            Some("procedure") => Declaration::Procedure(self.procedure()?),
            Some("calendar") => Declaration::Calendar(self.calendar()?),
            Some("deadline_policy") => Declaration::DeadlinePolicy(self.deadline_policy()?),
            Some("example") => Declaration::Example(self.example()?),
            _ => return Err(self.expected(&format!("another clause, or a declaration ({})", DECLARATIONS.join(", ")))),
        })
    }

    fn header(&mut self) -> Result<Header> {
        let name = self.path()?;
        self.expect("version")?;
        let (version, title, description) = (self.path()?.text, Label::default(), Label::default());
        let mut header = Header { name, version, aliases: Vec::new(), title, description, month_end: None };
        while let Some(clause) = self.clause(&["alias", "title", "description", "month_end"]) {
            match clause {
                "alias" => header.aliases.extend(self.list(",", Self::path)?),
                "title" => header.title.0.extend(self.label()?.0),
                "description" => header.description.0.extend(self.label()?.0),
                _ => header.month_end = Some(self.name()?),
            }
        }
        Ok(header)
    }

    fn source(&mut self) -> Result<Source> {
        let mut source = Source {
            anchor: self.path()?,
            citation: Label::default(),
            text: Label::default(),
            verbatim: false,
            url: None,
        };
        while let Some(clause) = self.clause(&["citation", "summary", "quote", "url"]) {
            match clause {
                "citation" => source.citation.0.extend(self.label()?.0),
                "url" => source.url = Some(self.string()?),
                _ if !source.text.0.is_empty() => {
                    return Err(self.at().error("a source has one `summary` or one `quote`"));
                }
                _ => (source.text, source.verbatim) = (self.label()?, clause == "quote"),
            }
        }
        Ok(source)
    }

    fn relation(&mut self) -> Result<Relation> {
        let name = self.name()?;
        self.expect("(")?;
        let mut parameters = if self.is_at_name() { self.list(",", Self::parameter)? } else { Vec::new() };
        let key = self.eat("->").then_some(parameters.len());
        if key.is_some() {
            parameters.extend(self.list(",", Self::parameter)?);
        }
        self.expect(")")?;
        let mut relation =
            Relation { name, parameters, key, label: Label::default(), denial: Label::default(), stated: false };
        while let Some(clause) = self.clause(&["label", "denial", "stated"]) {
            match clause {
                "label" => relation.label.0.extend(self.label()?.0),
                "denial" => relation.denial.0.extend(self.label()?.0),
                _ => relation.stated = true,
            }
        }
        Ok(relation)
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let name = self.name()?;
        self.expect(":")?;
        Ok(Parameter { name, kind: self.name()?, unit: self.bracketed(Self::name)? })
    }

    fn rule(&mut self) -> Result<Rule> {
        let mut about = About::new(self.name()?);
        let mut overrides = Vec::new();
        self.about(&mut about)?;
        while self.eat("overrides") {
            overrides.extend(self.list(",", Self::name)?);
            self.about(&mut about)?;
        }
        let conditions = self.after("if", Self::conditions)?.unwrap_or_default();
        if !self.eat("then") {
            return Err(self.expected(if conditions.is_empty() { "`if` or `then`" } else { "`and` or `then`" }));
        }
        let (defeasible, conclusion) = (self.eat("normally"), self.literal()?);
        let deciders = self
            .after("exactly", |cursor| cursor.expect("when").and_then(|()| cursor.conditions()))?
            .unwrap_or_default();
        let exceptions = self.each("unless", Self::conditions)?;
        Ok(Rule { about, overrides, conditions, defeasible, conclusion, deciders, exceptions })
    }

    fn duty(&mut self) -> Result<Duty> {
        let mut about = About::new(self.name()?);
        let parties = self.bracketed(|cursor| cursor.list(",", Self::name))?.unwrap_or_default();
        self.about(&mut about)?;
        let conditions = self.after("if", Self::conditions)?.unwrap_or_default();
        self.expect("requires")?;
        let requires = self.literal()?;
        let window = self.after("on", |cursor| {
            Ok(Window {
                day: cursor.name()?,
                from: cursor.after("from", Self::expression)?,
                until: cursor.after("until", Self::expression)?,
            })
        })?;
        let breaches = self.each("breached", |cursor| cursor.expect("if").and_then(|()| cursor.conditions()))?;
        Ok(Duty { about, parties, conditions, requires, window, breaches })
    }

    fn procedure(&mut self) -> Result<Procedure> {
        let mut about = About::new(self.name()?);
        let parameters = self.bracketed(|cursor| cursor.list(",", Self::parameter))?.unwrap_or_default();
        self.about(&mut about)?;
        self.expect("states")?;
        let states = self.list(",", Self::name)?;
        let steps = self.each("step", |cursor| {
            let mut about = About::new(cursor.name()?);
            let from = cursor.expect("from").and_then(|()| cursor.list(",", Self::name))?;
            let to = cursor.expect("to").and_then(|()| cursor.name())?;
            cursor.about(&mut about)?;
            Ok(Transition { about, from, to, conditions: cursor.after("if", Self::conditions)?.unwrap_or_default() })
        })?;
        let deadlines = self.each("deadline", |cursor| {
            let mut about = About::new(cursor.name()?);
            cursor.about(&mut about)?;
            let step = cursor.expect("requires").and_then(|()| cursor.name())?;
            Ok(StepDeadline { about, step, until: cursor.expect("until").and_then(|()| cursor.expression())? })
        })?;
        Ok(Procedure { about, parameters, states, steps, deadlines })
    }

    fn calendar(&mut self) -> Result<Calendar> {
        let mut calendar = Calendar {
            about: About::new(self.name()?),
            weekend: Vec::new(),
            holidays: Vec::new(),
            workdays: Vec::new(),
        };
        self.about(&mut calendar.about)?;
        while let Some(clause) = self.clause(&["weekend", "holiday", "workday"]) {
            match clause {
                "weekend" => calendar.weekend.extend(self.list(",", Self::name)?),
                "workday" => calendar.workdays.extend(self.list(",", Self::date)?),
                _ => {
                    let label = self.label()?;
                    calendar
                        .holidays
                        .extend(self.list(",", Self::expression)?.into_iter().map(|day| (label.clone(), day)));
                }
            }
        }
        Ok(calendar)
    }

    fn deadline_policy(&mut self) -> Result<DeadlinePolicy> {
        let (mut about, default) = (About::new(self.name()?), self.eat("default"));
        self.about(&mut about)?;
        self.expect("ends")?;
        Ok(DeadlinePolicy { about, default, ends: self.expression()? })
    }

    fn example(&mut self) -> Result<Example> {
        let name = self.string()?;
        self.expect("on")?;
        let on = self.date()?;
        let facts = self.each("given", |cursor| cursor.list("and", Self::literal))?.concat();
        let expectations = self.each("expect", |cursor| {
            use Expected::{Conflict, Holds, Met, Undetermined, Unknown, Violated};
            let words = [
                ("unknown", Unknown),
                ("conflict", Conflict),
                ("met", Met),
                ("violated", Violated),
                ("undetermined", Undetermined),
            ];
            let is_call = cursor.rest()[cursor.peek().len()..].starts_with('(');
            let expected = words
                .into_iter()
                .find(|(word, _)| !is_call && cursor.eat(word))
                .map_or(Holds, |(_, expected)| expected);
            Ok((expected, cursor.literal()?))
        })?;
        if expectations.is_empty() {
            return Err(self.expected("`given` or `expect`"));
        }
        Ok(Example { name, on, facts, expectations })
    }

    fn about(&mut self, about: &mut About) -> Result<()> {
        loop {
            if matches!(self.peek(), "from" | "until") {
                about.span = about.span.clip(self.span()?);
                continue;
            }
            match self.clause(&["label", "under", "during", "month_end"]) {
                Some("label") => about.label.0.extend(self.label()?.0),
                Some("under") => about.anchors.extend(self.list(",", Self::path)?),
                Some("during") => about.editions.extend(self.list(",", Self::path)?),
                Some(_) => about.month_end = Some(self.name()?),
                None => return Ok(()),
            }
        }
    }

    fn span(&mut self) -> Result<Span> {
        let at = self.at();
        let span = Span { from: self.after("from", Self::date)?, until: self.after("until", Self::date)? };
        if span.is_empty() { Err(at.error("this span ends before it begins")) } else { Ok(span) }
    }

    fn clause(&mut self, keywords: &[&'static str]) -> Option<&'static str> {
        keywords.iter().copied().find(|keyword| self.eat(keyword))
    }

    /// Any number of clauses that start with `keyword`.
    fn each<T>(&mut self, keyword: &str, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| self.after(keyword, &read).transpose()).collect()
    }

    fn bracketed<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.after("(", |cursor| read(cursor).and_then(|inner| cursor.expect(")").map(|()| inner)))
    }
}

impl About {
    fn new(name: Name) -> Self {
        Self {
            name,
            label: Label::default(),
            anchors: Vec::new(),
            editions: Vec::new(),
            span: Span::default(),
            month_end: None,
            written: "".into(),
        }
    }
}
