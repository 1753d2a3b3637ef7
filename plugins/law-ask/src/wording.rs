//! The sentences that every law engine's view shares.

use answerd_plugin::view::{Mark, Step, View};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Acceptance, Case, Fact, Truth, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Ru,
    De,
}

/// Formats the English, Russian or German text.
#[macro_export]
macro_rules! say {
    ($language:expr, $en:literal, $ru:literal, $de:literal $(,)?) => {
        match $language {
            $crate::Language::En => std::fmt::format(format_args!($en)),
            $crate::Language::Ru => std::fmt::format(format_args!($ru)),
            $crate::Language::De => std::fmt::format(format_args!($de)),
        }
    };
}

/// The most items that a view lists. The result holds them all.
pub const MOST_SHOWN: usize = 100;

impl Language {
    pub fn tag(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Ru => "ru",
            Self::De => "de",
        }
    }

    pub fn view(self) -> View {
        View { language: Some(self.tag().to_owned()), blocks: Vec::new() }
    }

    /// Restates the proposition with what was found about it.
    pub fn verdict(self, truth: Truth, statement: &str) -> String {
        match truth {
            Truth::TrueOnly => {
                say!(self, "It follows that {statement}.", "Вывод: {statement}.", "Es folgt: {statement}.")
            }
            Truth::FalseOnly => say!(
                self,
                "It is not the case that {statement}.",
                "Неверно: {statement}.",
                "Es trifft nicht zu: {statement}."
            ),
            Truth::Both => say!(
                self,
                "The facts and rules conflict on whether {statement}.",
                "Факты и правила противоречат друг другу: {statement}.",
                "Tatsachen und Regeln widersprechen sich: {statement}."
            ),
            Truth::Neither => say!(
                self,
                "It is undetermined whether {statement}.",
                "Не установлено: {statement}.",
                "Es bleibt offen: {statement}."
            ),
        }
    }

    pub fn denial(self, statement: &str) -> String {
        say!(self, "it is not the case that {statement}", "неверно, что {statement}", "es trifft nicht zu: {statement}")
    }

    pub fn reasoning(self) -> String {
        say!(self, "Reasoning", "Ход рассуждения", "Begründung")
    }

    pub fn law_as_of(self, date: impl std::fmt::Display) -> String {
        say!(self, "Under the law as of {date}.", "По праву на {date}.", "Nach dem Rechtsstand vom {date}.")
    }

    pub fn period_ends(self, period: &str, start: impl std::fmt::Display, end: impl std::fmt::Display) -> String {
        say!(
            self,
            "A period of {period} from {start} ends on {end}.",
            "Срок {period} от {start} истекает {end}.",
            "Eine Frist ({period}) ab {start} endet am {end}."
        )
    }

    /// The first [`MOST_SHOWN`] of `total` items, and a last one that counts the rest.
    pub fn shorten(self, items: impl IntoIterator<Item = Step>, total: usize) -> Vec<Step> {
        let mut shown: Vec<_> = items.into_iter().take(MOST_SHOWN).collect();
        if let rest @ 1.. = total.saturating_sub(shown.len()) {
            shown.push(Step::new(say!(
                self,
                "… and {rest} more, which the document holds in full.",
                "… и ещё {rest}; все они есть в документе.",
                "… und {rest} weitere, die das Dokument vollständig enthält."
            )));
        }
        shown
    }

    pub fn outside_editions(self, view: View, date: impl std::fmt::Display) -> View {
        let text = say!(
            self,
            "The date of law, {date}, is outside the package's editions, so its rules say nothing about that date.",
            "Дата права {date} не входит в редакции пакета, поэтому его правила на эту дату не действуют.",
            "Der Rechtsstand {date} liegt außerhalb der Fassungen des Pakets; seine Regeln sagen dazu nichts."
        );
        view.notice("OUTSIDE_EDITIONS", text)
    }

    pub fn given_as_fact(self, view: View) -> View {
        let text = say!(
            self,
            "The asker stated this conclusion, or its opposite, as a fact. That statement does not come from the law.",
            "Этот вывод или его отрицание заявитель указал как факт. Это утверждение не выведено из норм права.",
            "Dieses Ergebnis oder sein Gegenteil wurde als Tatsache vorgegeben. Diese Angabe stammt nicht aus dem Recht."
        );
        view.notice("GIVEN_AS_FACT", text)
    }

    /// Adds the case's facts as claims, and a notice if the answer does not need them all.
    pub fn facts(
        self,
        view: View,
        case: &Case,
        sentence: impl Fn(usize) -> String,
        used: impl Fn(usize) -> bool,
    ) -> View {
        let total = case.facts.len();
        let (needed, unneeded): (Vec<_>, Vec<_>) = (0..total).partition(|&index| used(index));
        let step = |&index: &usize| {
            let unused = (!used(index)).then(|| say!(self, "not used", "не использован", "nicht verwendet"));
            let note: Vec<_> = unused.into_iter().chain(self.provenance(case, &case.facts[index])).collect();
            Step::new(capitalize(&sentence(index))).note(note.join(" · "))
        };
        let view = view.facts(self.shorten(needed.iter().chain(&unneeded).map(step), total));
        let unused @ 1.. = unneeded.len() else { return view };
        let text = say!(
            self,
            "The answer does not use {unused} of the {total} facts. A published document discloses them all.",
            "Не использовано фактов: {unused} из {total}. Опубликованный документ раскрывает их все.",
            "Die Antwort verwendet {unused} von {total} Tatsachen nicht. Ein veröffentlichtes Dokument legt alle offen."
        );
        view.notice("UNUSED_FACTS", text)
    }

    fn provenance(self, case: &Case, fact: &Fact) -> Vec<String> {
        let Some(provenance) = &fact.provenance else { return Vec::new() };
        let document = case.evidence.iter().find(|document| Some(&document.id) == provenance.evidence.as_ref());
        let span = provenance.span.as_ref();
        let extractor = provenance.extractor.as_ref().map(|extractor| {
            let confidence = extractor.confidence.map(|confidence| format!("({confidence})"));
            let parts: Vec<_> =
                [Some(extractor.name.clone()), extractor.version.clone(), confidence].into_iter().flatten().collect();
            let name = parts.join(" ");
            say!(self, "read by {name}", "извлечено: {name}", "gelesen von {name}")
        });
        let parts = [
            provenance.origin.clone().filter(|origin| origin != "case_input"),
            document.map(|document| document.title.clone().unwrap_or_else(|| document.id.clone())),
            span.and_then(|span| span.page).map(|page| say!(self, "page {page}", "стр. {page}", "Seite {page}")),
            span.and_then(|span| span.quote.as_deref()).map(quoted),
            extractor,
        ];
        parts.into_iter().flatten().collect()
    }

    /// A value in a sentence. The asker's own names and texts stand in quotes that they cannot close.
    pub fn value(self, value: &Value) -> String {
        match value {
            Value::Boolean(true) => say!(self, "yes", "да", "ja"),
            Value::Boolean(false) => say!(self, "no", "нет", "nein"),
            Value::Text(text) => quoted(text),
            Value::Amount(size, unit) => {
                let (count, s, e) =
                    if size.integer() == Some(1) { ("1".to_owned(), "", "") } else { (size.text(0), "s", "e") };
                match &**unit {
                    "calendar_day" => say!(self, "{count} day{s}", "{count} календ. дн.", "{count} Tag{e}"),
                    "calendar_week" => say!(self, "{count} week{s}", "{count} нед.", "{count} Woche(n)"),
                    "calendar_month" => say!(self, "{count} month{s}", "{count} мес.", "{count} Monat{e}"),
                    "calendar_year" => say!(self, "{count} year{s}", "{count} г.", "{count} Jahr{e}"),
                    "business_day" => say!(self, "{count} working day{s}", "{count} раб. дн.", "{count} Arbeitstag{e}"),
                    _ => value.to_string(),
                }
            }
            other => other.to_string(),
        }
    }
}

pub fn quoted(text: &str) -> String {
    format!("“{}”", text.replace(['“', '”', '"'], "'"))
}

pub fn capitalize(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

impl From<Truth> for Mark {
    fn from(truth: Truth) -> Self {
        match truth {
            Truth::TrueOnly => Self::Yes,
            Truth::FalseOnly => Self::No,
            Truth::Both => Self::Conflict,
            Truth::Neither => Self::Unknown,
        }
    }
}

impl Acceptance {
    /// `None` is a search that was cut short.
    pub fn words(acceptance: Option<Self>) -> (&'static str, Mark) {
        match acceptance {
            Some(Self::SkepticallyAccepted) => ("Accepted on every defensible reading", Mark::Yes),
            Some(Self::CredulouslyAccepted) => {
                ("Accepted on some defensible readings, and not on others", Mark::Conflict)
            }
            Some(Self::Rejected) => ("Rejected, since no argument for it survives", Mark::No),
            Some(Self::NoArgument) => ("No argument supports it", Mark::Unknown),
            None => ("Not decided, since the search reached its limits", Mark::Unknown),
        }
    }
}
