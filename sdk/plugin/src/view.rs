//! What a reader sees: typed blocks of plain text, never markup.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct View {
    /// The language of the text, as a BCP 47 tag.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub enum Block {
    /// The proposition that was computed, in one sentence.
    Verdict {
        text: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mark: Option<Mark>,
    },
    Text {
        text: String,
    },
    /// Something that the publisher should know before publishing, and a reader before relying on the answer.
    Notice {
        code: String,
        text: String,
    },
    /// What the asker stated. Pages show it as a claim, apart from what was computed.
    Facts {
        items: Vec<Step>,
    },
    Table {
        title: String,
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// Reasoning, in order.
    Steps {
        title: String,
        items: Vec<Step>,
    },
    /// Independent findings.
    Checklist {
        title: String,
        items: Vec<Step>,
    },
    /// Events in order. Each item's note is its date.
    Timeline {
        title: String,
        items: Vec<Step>,
    },
    Diff {
        title: String,
        changes: Vec<Change>,
    },
    Source(Source),
    /// Names and codes for programmers. Pages fold it.
    Technical {
        items: Vec<Step>,
    },
}

/// How a statement came out. Pages show it as a sign and a word, never by colour alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Mark {
    Yes,
    No,
    Unknown,
    Conflict,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
    /// A short aside, such as the provision applied.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<Detail>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Detail {
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Mark>,
}

/// Something added (no `before`), removed (no `after`) or changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub label: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub citation: String,
    pub text: String,
    /// Whether `text` is the source's own wording. Otherwise pages call it a summary.
    #[serde(default)]
    pub verbatim: bool,
    /// An `https://` or `http://` address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl View {
    pub fn new() -> Self {
        Self::default()
    }

    /// What a result is shown as when it has no view: its plain fields as the verdict, and its lists as tables.
    pub fn of_result(result: &impl Serialize) -> serde_json::Result<Self> {
        crate::default_view::of(result)
    }

    pub fn block(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    pub fn verdict(self, text: impl Into<String>, mark: impl Into<Option<Mark>>) -> Self {
        self.block(Block::Verdict { text: text.into(), mark: mark.into() })
    }

    pub fn text(self, text: impl Into<String>) -> Self {
        self.block(Block::Text { text: text.into() })
    }

    pub fn notice(self, code: &str, text: impl Into<String>) -> Self {
        self.block(Block::Notice { code: code.to_owned(), text: text.into() })
    }

    /// Adds nothing when there are no rows.
    pub fn table(self, title: impl Into<String>, columns: &[&str], rows: Vec<Vec<String>>) -> Self {
        let columns = columns.iter().map(|&column| column.to_owned()).collect();
        self.unless(rows.is_empty(), Block::Table { title: title.into(), columns, rows })
    }

    /// Adds nothing when there are no items; so do the other lists.
    pub fn facts(self, items: Vec<Step>) -> Self {
        self.unless(items.is_empty(), Block::Facts { items })
    }

    pub fn steps(self, title: impl Into<String>, items: Vec<Step>) -> Self {
        self.unless(items.is_empty(), Block::Steps { title: title.into(), items })
    }

    pub fn checklist(self, title: impl Into<String>, items: Vec<Step>) -> Self {
        self.unless(items.is_empty(), Block::Checklist { title: title.into(), items })
    }

    pub fn timeline(self, title: impl Into<String>, items: Vec<Step>) -> Self {
        self.unless(items.is_empty(), Block::Timeline { title: title.into(), items })
    }

    pub fn diff(self, title: impl Into<String>, changes: Vec<Change>) -> Self {
        self.unless(changes.is_empty(), Block::Diff { title: title.into(), changes })
    }

    pub fn technical(self, items: Vec<Step>) -> Self {
        self.unless(items.is_empty(), Block::Technical { items })
    }

    fn unless(self, empty: bool, block: Block) -> Self {
        if empty { self } else { self.block(block) }
    }

    /// The rules that the types do not express. A host treats a view that breaks one as a failed run.
    pub fn check(&self) -> Result<(), String> {
        for block in &self.blocks {
            match block {
                Block::Source(Source { url: Some(url), .. }) if !is_web_address(url) => {
                    return Err("a source's url must start with https:// or http://".into());
                }
                Block::Table { columns, rows, .. } if rows.iter().any(|row| row.len() != columns.len()) => {
                    return Err("every row of a table must have one cell for each column".into());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn is_web_address(url: &str) -> bool {
    url.starts_with("https://") || url.starts_with("http://")
}

impl Step {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn mark(self, mark: impl Into<Option<Mark>>) -> Self {
        Self { mark: mark.into(), ..self }
    }

    /// An empty note is left out.
    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()).filter(|note| !note.is_empty()), ..self }
    }

    pub fn detail(mut self, text: impl Into<String>, mark: impl Into<Option<Mark>>) -> Self {
        self.details.push(Detail { text: text.into(), mark: mark.into() });
        self
    }
}

impl From<bool> for Mark {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}
