//! The languages of the pages' own text.

use answerd_plugin::view::Mark;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Language {
    #[default]
    En,
    Ru,
    De,
}

impl Language {
    /// The first that we speak, of a document's tag or an `Accept-Language` list.
    pub fn among(tags: &str) -> Self {
        let spoken = |tag: &str| {
            [Self::En, Self::Ru, Self::De].into_iter().find(|it| tag.trim().split(['-', ';']).next() == Some(it.tag()))
        };
        tags.split(',').find_map(spoken).unwrap_or_default()
    }

    pub fn tag(self) -> &'static str {
        self.pick("en", "ru", "de")
    }

    pub fn pick(self, english: &'static str, russian: &'static str, german: &'static str) -> &'static str {
        match self {
            Self::En => english,
            Self::Ru => russian,
            Self::De => german,
        }
    }

    pub fn mark(self, mark: Mark) -> &'static str {
        match mark {
            Mark::Yes => self.pick("yes", "да", "ja"),
            Mark::No => self.pick("no", "нет", "nein"),
            Mark::Unknown => self.pick("undetermined", "не установлено", "offen"),
            Mark::Conflict => self.pick("conflict", "противоречие", "Widerspruch"),
        }
    }
}
