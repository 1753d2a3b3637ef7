//! What pages and forms say around a workbook's own texts.

use schemars::JsonSchema;
use serde::Deserialize;

/// The language of the view.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    De,
    Ru,
}

/// In English, German and Russian. Each `{}` takes a value.
pub type Phrase = [&'static str; 3];

pub const FROM: Phrase =
    ["Computed by the workbook “{}”.", "Berechnet von der Arbeitsmappe „{}“.", "Рассчитано по книге «{}»."];
pub const RESULTS: Phrase = ["Results", "Ergebnisse", "Результаты"];
pub const LABEL: Phrase = ["What", "Was", "Что"];
pub const CELL: Phrase = ["Cell", "Zelle", "Ячейка"];
pub const VALUE: Phrase = ["Value", "Wert", "Значение"];
pub const EMPTY: Phrase = ["empty", "leer", "пусто"];
pub const TODAY: Phrase = ["Today’s date", "Heutiges Datum", "Сегодняшняя дата"];
pub const SAVED: Phrase = [
    "Left empty, it keeps the workbook’s own value: {}.",
    "Bleibt es leer, gilt der Wert der Arbeitsmappe: {}.",
    "Если не заполнять, останется значение из книги: {}.",
];
pub const MORE_RESULTS: Phrase =
    ["{} more are listed below", "{} weitere stehen unten", "остальные ({}) приведены ниже"];
pub const DEFAULTS: Phrase = [
    "Inputs that were not stated keep the values saved in the workbook: {}.",
    "Nicht angegebene Eingaben behalten die in der Arbeitsmappe gespeicherten Werte: {}.",
    "Для неуказанных данных взяты значения, сохранённые в книге: {}.",
];
pub const UNCHECKED: Phrase = [
    "This is unchecked: {} had no saved value to compare with, so a spreadsheet might give another result.",
    "Dies ist ungeprüft: Für {} gab es keinen gespeicherten Vergleichswert. Eine Tabellenkalkulation könnte anders rechnen.",
    "Результат не проверен: для {} не было сохранённого значения для сравнения, и табличный редактор может дать другой.",
];
pub const NOT_ANSWERED: Phrase =
    ["“{}” is not answered: {}.", "„{}“ wird nicht beantwortet: {}.", "«{}» остаётся без ответа: {}."];
pub const MACROS: Phrase = [
    "The workbook has macros, which were not run. Cells that they would fill keep their saved values.",
    "Die Arbeitsmappe enthält Makros, die nicht ausgeführt wurden. Zellen, die sie füllen würden, behalten ihre Werte.",
    "В книге есть макросы, и они не выполнялись. Ячейки, которые они заполняют, сохраняют прежние значения.",
];
pub const FORMULAS: Phrase =
    ["The formulas that led there", "Die Formeln, die dahin führen", "Формулы, которые к этому привели"];
pub const MORE_FORMULAS: Phrase = [
    "Formulas that are further from the results, or on hidden sheets, are not shown.",
    "Formeln, die weiter von den Ergebnissen entfernt sind oder auf ausgeblendeten Blättern stehen, werden nicht gezeigt.",
    "Формулы, которые дальше от результатов или находятся на скрытых листах, не показаны.",
];

impl Language {
    /// English, for a tag of any other language.
    pub fn of(tag: &str) -> Self {
        match tag.split('-').next() {
            Some("de") => Self::De,
            Some("ru") => Self::Ru,
            _ => Self::En,
        }
    }

    pub fn tag(self) -> &'static str {
        ["en", "de", "ru"][self as usize]
    }

    pub fn text(self, phrase: Phrase) -> &'static str {
        phrase[self as usize]
    }

    pub fn say(self, phrase: Phrase, values: &[&str]) -> String {
        let values = values.iter().copied().chain([""]);
        self.text(phrase).split("{}").zip(values).flat_map(|(words, value)| [words, value]).collect()
    }
}
