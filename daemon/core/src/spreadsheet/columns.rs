//! The header of a form's file: which row it is, and what each column holds.

use std::collections::HashMap;

use answerd_api::text::shortened;
use answerd_api::tools::Column;
use answerd_api::{Code, Error, Result};
use answerd_plugin::form::{Field, Kind};
use answerd_render::Words;

use super::records::{Record, records};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// The header may stand below a title, within this many rows that are not empty.
const HEADER_WITHIN: usize = 20;
const MOST_COLUMNS: usize = 1000;
/// The most entries of a group that one row can have.
const MOST_ENTRIES: u32 = 50;

pub struct Header<'a> {
    pub delimiter: u8,
    pub row: u64,
    pub roles: Vec<Role<'a>>,
    headings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Whole(&'a Field),
    /// One field of a group's entry. Entries count from 1.
    Part {
        group: &'a Field,
        entry: u32,
        part: &'a Field,
    },
    Question,
    Reference,
    /// Its heading starts with `#`. It goes into the results, and nowhere else.
    Passed,
    Unheaded,
}

/// The columns of a new file.
pub fn template(fields: &[Field]) -> Vec<Column> {
    let (headings, roles) = headings_of(fields, 1).into_iter().unzip();
    Header { delimiter: b',', row: 1, roles, headings }.columns()
}

/// Whether every case must give this field.
fn is_needed(field: &Field) -> bool {
    field.required && field.default.is_none() && field.value.is_none()
}

impl<'a> Header<'a> {
    /// Finds the header: the row, and the delimiter, with which the most headings are known.
    pub fn find(text: &str, fields: &'a [Field], words: &Words) -> Result<Self> {
        let names = Names::of(fields);
        let mut best: Option<(usize, u8, Record)> = None;
        for delimiter in DELIMITERS {
            for record in records(text, delimiter).take(HEADER_WITHIN) {
                let known = record.cells.iter().filter(|heading| names.role_of(heading).is_some()).count();
                if known > best.as_ref().map_or(0, |(most, ..)| *most) {
                    best = Some((known, delimiter, record));
                }
            }
        }
        let (_, delimiter, Record { number: row, cells: mut headings, .. }) =
            best.ok_or_else(|| Error::invalid(words.text("sheet.noHeader")))?;
        headings.truncate(headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1));
        if headings.len() > MOST_COLUMNS {
            let message = words.say("sheet.tooManyColumns", &[("most", &MOST_COLUMNS.to_string())]);
            return Err(Error::new(Code::TooLarge, message));
        }

        let mut roles = Vec::new();
        let mut problems = Vec::new();
        for (index, heading) in headings.iter().enumerate() {
            let role = names.read(heading, &roles, words).unwrap_or_else(|problem| {
                let place = [
                    ("row", &*row.to_string()),
                    ("letter", &letter_of(index)),
                    ("heading", &shortened(heading.clone(), 80)),
                ];
                problems.push(format!("{}: {problem}", words.say("sheet.cell", &place)));
                Role::Passed
            });
            roles.push(role);
        }

        for heading in &lacking(fields, &roles) {
            problems.push(words.say("sheet.noColumn", &[("heading", heading)]));
        }
        if !problems.is_empty() {
            return Err(Error::invalid(problems.join("\n")));
        }
        Ok(Self { delimiter, row, roles, headings })
    }

    pub fn columns(&self) -> Vec<Column> {
        let column = |(index, (heading, role)): (usize, (&String, &Role))| {
            let field = match role {
                Role::Whole(field) | Role::Part { group: field, .. } => Some(field.id.clone()),
                _ => None,
            };
            Column { heading: heading.clone(), letter: letter_of(index), field }
        };
        self.headings.iter().zip(&self.roles).enumerate().map(column).collect()
    }
}

impl<'a> Role<'a> {
    /// The field whose value a cell is.
    pub fn field(&self) -> Option<&'a Field> {
        match *self {
            Self::Whole(field) | Self::Part { part: field, .. } => Some(field),
            _ => None,
        }
    }

    /// The id of its group, and the number of its entry.
    pub fn entry(&self) -> Option<(&'a String, u32)> {
        if let Self::Part { group, entry, .. } = *self { Some((&group.id, entry)) } else { None }
    }

    /// Whether its cell must be filled. `is_begun` says whether another cell of its group's entry is.
    pub fn is_required(&self, is_begun: impl FnOnce() -> bool) -> bool {
        match *self {
            Self::Whole(field) => is_needed(field),
            Self::Part { group, entry, part } => is_needed(part) && (is_begun() || (entry == 1 && is_needed(group))),
            _ => false,
        }
    }
}

/// What a heading may be.
struct Names<'a> {
    exact: HashMap<String, Role<'a>>,
    /// By the letters and digits of a heading or of a field's label. `None` where two have the same.
    loose: HashMap<String, Option<Role<'a>>>,
    usual: Vec<String>,
}

impl<'a> Names<'a> {
    fn of(fields: &'a [Field]) -> Self {
        let exact: HashMap<_, _> = headings_of(fields, MOST_ENTRIES).into_iter().collect();
        let usual = headings_of(fields, 1);
        let labels = usual.iter().filter_map(|(_, role)| match *role {
            Role::Whole(field) => Some((&field.label, role)),
            Role::Part { group, .. } if group.fields.len() == 1 => Some((&group.label, role)),
            _ => None,
        });

        let mut loose = HashMap::new();
        for (name, &role) in &exact {
            loose.entry(loosened(name)).and_modify(|known| *known = None).or_insert(Some(role));
        }
        let mut by_label = HashMap::new();
        for (label, &role) in labels {
            by_label.entry(loosened(label)).and_modify(|known| *known = None).or_insert(Some(role));
        }
        for (label, role) in by_label {
            loose.entry(label).or_insert(role);
        }
        loose.remove("");
        Self { exact, loose, usual: usual.iter().map(|(heading, _)| heading.clone()).collect() }
    }

    fn role_of(&self, heading: &str) -> Option<Role<'a>> {
        if heading.starts_with('#') {
            return None;
        }
        self.exact.get(heading).copied().or_else(|| *self.loose.get(&loosened(heading))?)
    }

    /// A misspelt heading is refused, since passing over a fact would change the answer.
    fn read(&self, heading: &str, earlier: &[Role], words: &Words) -> Result<Role<'a>, String> {
        match self.role_of(heading) {
            Some(role) if earlier.contains(&role) => Err(words.text("sheet.repeatedColumn").to_owned()),
            Some(role) => Ok(role),
            None if heading.is_empty() => Ok(Role::Unheaded),
            None if heading.starts_with('#') => Ok(Role::Passed),
            None => {
                let nearest = answerd_plugin::nearest(heading, self.usual.iter().map(String::as_str));
                let hint = nearest.first().map(|name| format!(" {}", words.say("sheet.nearest", &[("heading", name)])));
                Err(format!("{}{}", words.text("sheet.unknownColumn"), hint.unwrap_or_default()))
            }
        }
    }
}

/// A group has a column for each of its fields: `salary.amount`, and `salary.2.amount` in its second entry. With only
/// one field, they are `bonus` and `bonus.2`.
fn headings_of(fields: &[Field], most_entries: u32) -> Vec<(String, Role<'_>)> {
    let own = |name: &str| {
        let is_taken = fields.iter().any(|field| loosened(&field.id) == name);
        if is_taken { format!("page_{name}") } else { name.to_owned() }
    };
    let mut headings = vec![(own("reference"), Role::Reference), (own("question"), Role::Question)];
    for field in fields {
        if field.kind != Kind::Group {
            headings.push((field.id.clone(), Role::Whole(field)));
            continue;
        }
        for entry in 1..=field.most_rows.unwrap_or(u32::MAX).min(most_entries) {
            let stem = if entry == 1 { field.id.clone() } else { format!("{}.{entry}", field.id) };
            for part in &field.fields {
                let heading = if field.fields.len() == 1 { stem.clone() } else { format!("{stem}.{}", part.id) };
                headings.push((heading, Role::Part { group: field, entry, part }));
            }
        }
    }
    headings
}

/// The headings of the required columns that are not among `roles`.
fn lacking(fields: &[Field], roles: &[Role]) -> Vec<String> {
    let is_required = |role: &Role| role.is_required(|| roles.iter().any(|other| other.entry() == role.entry()));
    let all = headings_of(fields, MOST_ENTRIES).into_iter();
    all.filter(|(_, role)| is_required(role) && !roles.contains(role)).map(|(heading, _)| heading).collect()
}

fn loosened(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A to Z, and then AA.
fn letter_of(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.to_string() } else { format!("{}{last}", letter_of(index / 26 - 1)) }
}
