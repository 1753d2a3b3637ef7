//! The sentences that every law engine's view shares.

use answerd_plugin::view::{Mark, Step, View};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::value::is_currency;
use crate::{Case, Fact, Number, PERCENT, Range, Rounding, Truth, Value};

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

/// What the asker stated, in words.
#[derive(Default)]
pub struct Claims {
    pub items: Vec<Step>,
    /// That some of it is not needed.
    warning: Option<String>,
}

impl Language {
    pub const ALL: [Self; 3] = [Self::En, Self::Ru, Self::De];

    pub fn tag(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Ru => "ru",
            Self::De => "de",
        }
    }

    /// The one for a BCP 47 tag, or else English.
    pub fn nearest(tag: &str) -> Self {
        Self::ALL.into_iter().find(|language| tag.split('-').next() == Some(language.tag())).unwrap_or_default()
    }

    pub fn view(self) -> View {
        View { language: Some(self.tag().to_owned()), blocks: Vec::new() }
    }

    /// Restates the proposition with what was found about it. [`conclude`](Self::conclude) ends the sentence.
    pub fn claim(self, truth: Truth, statement: &str) -> String {
        match truth {
            Truth::TrueOnly => say!(self, "It follows that {statement}", "Вывод: {statement}", "Es folgt: {statement}"),
            Truth::FalseOnly => {
                say!(
                    self,
                    "It is not the case that {statement}",
                    "Неверно: {statement}",
                    "Es trifft nicht zu: {statement}"
                )
            }
            Truth::Both => say!(
                self,
                "The facts and rules conflict on whether {statement}",
                "Факты и правила противоречат друг другу: {statement}",
                "Tatsachen und Regeln widersprechen sich: {statement}"
            ),
            Truth::Neither => say!(
                self,
                "It is undetermined whether {statement}",
                "Не установлено: {statement}",
                "Es bleibt offen: {statement}"
            ),
        }
    }

    /// A verdict: one sentence that holds the claim and every condition on it.
    pub fn conclude(self, claim: &str, provisos: &[String]) -> String {
        let Some((last, earlier)) = provisos.split_last() else { return sentence(claim) };
        let all = match earlier.join("; ") {
            earlier if earlier.is_empty() => last.clone(),
            earlier => say!(self, "{earlier}; and {last}", "{earlier}; и {last}", "{earlier}; und {last}"),
        };
        sentence(&say!(
            self,
            "{claim}, provided that {all}",
            "{claim} — при условии, что {all}",
            "{claim} – vorausgesetzt, {all}"
        ))
    }

    /// The words for a run that ended with this `evaluationStatus`.
    pub fn no_answer(self, status: &str) -> String {
        let cause = match status {
            "MISSING_CALENDAR" => say!(
                self,
                "the package has no calendar for a day that had to be counted",
                "в пакете нет календаря на день, который нужно было учесть",
                "dem Paket fehlt der Kalender für einen Tag, der zu zählen war"
            ),
            "MISSING_POLICY" => say!(
                self,
                "it is not settled how this period is to be counted",
                "не определено, как исчислять этот срок",
                "es steht nicht fest, wie diese Frist zu berechnen ist"
            ),
            "NOT_IN_FORCE" => say!(
                self,
                "the procedure is not in force on the date of law",
                "на дату права процедура не действует",
                "das Verfahren gilt zum Rechtsstand nicht"
            ),
            "RESOURCE_LIMIT" => say!(
                self,
                "the calculation reached its limits",
                "расчёт достиг своих пределов",
                "die Berechnung hat ihre Grenzen erreicht"
            ),
            _ => say!(
                self,
                "a calculation is impossible on these facts",
                "на этих фактах один из расчётов невозможен",
                "eine Rechnung ist mit diesen Tatsachen nicht möglich"
            ),
        };
        say!(
            self,
            "No answer was computed, since {cause}",
            "Ответ не вычислен: {cause}",
            "Es wurde keine Antwort berechnet: {cause}"
        )
    }

    /// `a, b and c`.
    pub fn list(self, items: &[String]) -> String {
        match items {
            [] => String::new(),
            [only] => only.clone(),
            [earlier @ .., last] => {
                let earlier = earlier.join(", ");
                say!(self, "{earlier} and {last}", "{earlier} и {last}", "{earlier} und {last}")
            }
        }
    }

    /// The notice for a page whose package has some of its words only in other languages.
    pub fn other_language(self, view: View) -> View {
        let text = say!(
            self,
            "The package does not have all its words in English, so some appear in another language.",
            "Не все тексты пакета есть на русском языке, поэтому часть из них показана на другом.",
            "Das Paket hat nicht alle Texte auf Deutsch; einige erscheinen daher in einer anderen Sprache."
        );
        view.notice("OTHER_LANGUAGE", text)
    }

    /// The notice for a value that no rule of law gave.
    pub fn askers_formula(self, view: View) -> View {
        let text = say!(
            self,
            "The asker wrote this formula. The package only did the arithmetic, and does not say that the law calls for it.",
            "Формулу составил заявитель. Пакет лишь выполнил вычисление и не утверждает, что её предписывает закон.",
            "Die Formel stammt von der fragenden Person. Das Paket hat nur gerechnet und sagt nicht, dass das Recht sie vorsieht."
        );
        view.notice("ASKERS_FORMULA", text)
    }

    pub fn formula_gives(self, formula: &str, value: &str) -> String {
        say!(
            self,
            "The asker's own formula gives {value}: {formula}",
            "Собственная формула заявителя даёт {value}: {formula}",
            "Die eigene Formel der fragenden Person ergibt {value}: {formula}"
        )
    }

    /// What the asker stated in a question of the kind `deadline`.
    pub fn period_asked(self, period: &str, start: impl std::fmt::Display) -> Step {
        Step::new(say!(
            self,
            "The period lasts {period}, and is counted from {start}",
            "Срок составляет {period} и исчисляется от {start}",
            "Die Frist beträgt {period} und wird ab {start} berechnet"
        ))
    }

    /// What the asker stated in a question without facts.
    fn no_facts(self) -> Step {
        Step::new(say!(self, "No fact is stated", "Факты не указаны", "Es ist keine Tatsache angegeben"))
    }

    /// What the asker stated in a question about the package itself.
    pub fn about_package(self) -> Step {
        Step::new(say!(
            self,
            "The question is about the package, and about no case",
            "Вопрос относится к пакету, а не к делу",
            "Die Frage gilt dem Paket und keinem Fall"
        ))
    }

    /// The title of the list in a `why_not`.
    pub fn candidate_rules(self) -> String {
        say!(
            self,
            "Each rule that could decide it",
            "Правила, которые могли бы это решить",
            "Regeln, die es entscheiden könnten"
        )
    }

    /// The title of the form for the kind `deadline`.
    pub fn deadline_question(self) -> String {
        say!(
            self,
            "On which day does a deadline of some days end?",
            "В какой день истекает срок, исчисляемый днями?",
            "An welchem Tag endet eine Frist von einigen Tagen?"
        )
    }

    pub fn duties_question(self) -> String {
        say!(
            self,
            "Which duties are met, and which are violated?",
            "Какие обязанности исполнены, а какие нарушены?",
            "Welche Pflichten sind erfüllt, welche verletzt?"
        )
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
            "A period of {period} from {start} ends on {end}",
            "Срок {period} от {start} истекает {end}",
            "Eine Frist ({period}) ab {start} endet am {end}"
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

    /// The case's facts as claims, those that the answer needs first. `said` gives one in words, with any note of its own.
    pub fn claims(self, case: &Case, said: impl Fn(usize) -> Step, is_used: impl Fn(usize) -> bool) -> Claims {
        let total = case.facts.len();
        let (needed, unneeded): (Vec<_>, Vec<_>) = (0..total).partition(|&index| is_used(index));
        let claim = |&index: &usize| {
            let Step { text, note, .. } = said(index);
            let unused = (!is_used(index)).then(|| say!(self, "not used", "не использован", "nicht verwendet"));
            let notes: Vec<_> =
                unused.into_iter().chain(note).chain(self.provenance(case, &case.facts[index])).collect();
            Step::new(capitalize(&text)).note(notes.join(" · "))
        };

        let unused = unneeded.len();
        let warning = (unused > 0).then(|| {
            say!(
                self,
                "The answer does not use {unused} of the {total} facts. A published document discloses them all.",
                "Не использовано фактов: {unused} из {total}. Опубликованный документ раскрывает их все.",
                "Die Antwort verwendet {unused} von {total} Tatsachen nicht. Ein veröffentlichtes Dokument legt alle offen."
            )
        });
        Claims { items: self.shorten(needed.iter().chain(&unneeded).map(claim), total), warning }
    }

    /// Adds what the asker stated. A page shows the request's JSON when nothing is stated in words, so something always is.
    pub fn stated(self, view: View, Claims { mut items, warning }: Claims) -> View {
        if items.is_empty() {
            items.push(self.no_facts());
        }
        match warning {
            Some(text) => view.facts(items).notice("UNUSED_FACTS", text),
            None => view.facts(items),
        }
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
            Value::Number(size) => self.number(*size, 0),
            Value::Amount(size, unit) if is_currency(unit) => format!("{} {unit}", self.number(*size, 2)),
            Value::Amount(size, unit) if &**unit == PERCENT => format!("{}{PERCENT}", self.number(*size, 0)),
            Value::Amount(size, unit) => self.amount(*size, unit),
            Value::Date(date) => date.to_string(),
        }
    }

    /// With at least `places` after the point. One whose digits never end is rounded, and says so.
    pub fn number(self, number: Number, places: usize) -> String {
        let digits = number.decimal(places).unwrap_or_else(|| {
            let rounded = number.round(4, Rounding::HalfUp).unwrap_or(number).text(places);
            say!(self, "about {rounded}", "около {rounded}", "etwa {rounded}")
        });
        if self == Self::En { digits } else { digits.replace('.', ",") }
    }

    pub fn range(self, range: &Range) -> String {
        match [&range.from, &range.to].map(|end| end.as_ref().map(|end| self.value(end))) {
            [Some(from), Some(to)] => {
                say!(self, "allowed: {from} to {to}", "допустимо: от {from} до {to}", "zulässig: {from} bis {to}")
            }
            [Some(from), None] => say!(self, "allowed: {from} or more", "допустимо: от {from}", "zulässig: ab {from}"),
            [None, Some(to)] => say!(self, "allowed: up to {to}", "допустимо: до {to}", "zulässig: bis {to}"),
            [None, None] => String::new(),
        }
    }

    fn amount(self, size: Number, unit: &str) -> String {
        let count = self.number(size, 0);
        let (s, e, n) = if size == 1.into() { ("", "", "") } else { ("s", "e", "n") };
        match unit {
            "calendar_day" => say!(self, "{count} day{s}", "{count} календ. дн.", "{count} Tag{e}"),
            "calendar_week" => say!(self, "{count} week{s}", "{count} нед.", "{count} Woche{n}"),
            "calendar_month" => say!(self, "{count} month{s}", "{count} мес.", "{count} Monat{e}"),
            "calendar_year" => say!(self, "{count} year{s}", "{count} г.", "{count} Jahr{e}"),
            "business_day" => say!(self, "{count} working day{s}", "{count} раб. дн.", "{count} Arbeitstag{e}"),
            _ => format!("{count} {}", spaced(unit)),
        }
    }
}

/// The first few of `items`, and a sign that there are more.
pub fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<_> = items.by_ref().take(most).collect();
    shown.extend(items.next().map(|_| "…".to_owned()));
    shown.join("; ")
}

/// Ends a text with one full stop, also after an abbreviation.
pub fn sentence(text: &str) -> String {
    format!("{}.", text.strip_suffix('.').unwrap_or(text))
}

/// A name as words: `half month` for `half_month` and for `HalfMonth`. One in capitals, such as `II`, stays.
pub fn spaced(name: &str) -> String {
    let has_small_letters = name.contains(char::is_lowercase);
    let mut words = String::new();
    for letter in name.trim_start_matches('_').chars() {
        if letter.is_uppercase() && has_small_letters {
            if words.ends_with(char::is_lowercase) {
                words.push(' ');
            }
            words.extend(letter.to_lowercase());
        } else {
            words.push(if letter == '_' { ' ' } else { letter });
        }
    }
    words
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
