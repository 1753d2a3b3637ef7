//! What a workbook's XML says that the engine does not keep.

use std::collections::BTreeMap;
use std::io::{BufReader, Cursor};

use answerd_plugin::{Refusal, Result};
use ironcalc::base::types::Workbook;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};
use zip::ZipArchive;

use crate::place::{Area, At, sheet_named};

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

#[derive(Default)]
pub struct Markup {
    /// The formulas for which the file has no value.
    pub unsaved: Vec<At>,
    /// It asks to be computed when it is opened, as programs do that write a 0 for every formula.
    pub wants_computing: bool,
    pub has_macros: bool,
    pub validations: Vec<Validation>,
}

/// A rule on what may be typed into cells.
#[derive(Default)]
pub struct Validation {
    pub areas: Vec<Area>,
    /// Such as `list`, `whole`, `decimal` or `date`.
    pub kind: String,
    pub operator: String,
    pub formulas: [String; 2],
    pub prompt: String,
    /// Otherwise it only warns.
    pub stops: bool,
}

/// An element's start, or a piece of the text in an element.
enum Piece<'a> {
    Start(&'a str, &'a BytesStart<'a>),
    Text(&'a str),
    End(&'a str),
}

/// A cell, as far as it has been read.
#[derive(Default)]
struct OpenCell {
    address: String,
    is_text: bool,
    has_formula: bool,
    has_value: bool,
}

impl Markup {
    pub fn read(bytes: &[u8], workbook: &Workbook) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes))?;
        let mut markup = Self { has_macros: zip.index_for_name("xl/vbaProject.bin").is_some(), ..Self::default() };
        let mut paths = BTreeMap::new();
        visit(&mut zip, "xl/_rels/workbook.xml.rels", |piece| {
            if let Piece::Start("Relationship", element) = piece {
                let target = attribute(element, "Target");
                let path = target.strip_prefix('/').map_or_else(|| format!("xl/{target}"), str::to_owned);
                paths.insert(attribute(element, "Id"), path);
            }
        })?;

        for (name, id) in markup.read_settings(&mut zip)? {
            if let (Some(sheet), Some(path)) = (sheet_named(&name, workbook), paths.get(&id)) {
                markup.read_sheet(&mut zip, path, sheet, workbook)?;
            }
        }
        Ok(markup)
    }

    /// Gives each sheet's name and id. It refuses settings under which the engine would compute other values.
    fn read_settings(&mut self, zip: &mut Zip) -> Result<Vec<(String, String)>> {
        let mut sheets = Vec::new();
        let mut setting = None;
        visit(zip, "xl/workbook.xml", |piece| match piece {
            Piece::Start("sheet", element) => sheets.push((attribute(element, "name"), attribute(element, "id"))),
            Piece::Start("workbookPr", element) if flag(element, "date1904") == Some(true) => {
                setting = Some("Use 1904 date system");
            }
            Piece::Start("calcPr", element) => {
                self.wants_computing = flag(element, "fullCalcOnLoad") == Some(true);
                if flag(element, "fullPrecision") == Some(false) {
                    setting = Some("Set precision as displayed");
                }
            }
            _ => {}
        })?;
        match setting {
            None => Ok(sheets),
            Some(setting) => Err(Refusal::new(format!(
                "it has the setting “{setting}”, which the engine lacks. Turn that off in the spreadsheet's options, \
                 check the results, and save it again"
            ))),
        }
    }

    fn read_sheet(&mut self, zip: &mut Zip, path: &str, sheet: u32, workbook: &Workbook) -> Result<()> {
        let areas_of = |text: &str| -> Vec<_> {
            text.split_whitespace().filter_map(|area| Area::read(area, Some(sheet), workbook)).collect()
        };
        let mut cell = OpenCell::default();
        let mut validation: Option<Validation> = None;
        let mut text = String::new();
        visit(zip, path, |piece| match (piece, &mut validation) {
            (Piece::Start("c", element), _) => {
                let is_text = attribute(element, "t") == "str";
                cell = OpenCell { address: attribute(element, "r"), is_text, ..OpenCell::default() };
            }
            (Piece::Start("f", _), None) => cell.has_formula = true,
            (Piece::Start("v" | "formula1" | "formula2" | "sqref", _), _) => text.clear(),
            (Piece::Text(more), _) => text.push_str(more),
            (Piece::End("v"), _) => cell.has_value = cell.is_text || !text.is_empty(),
            (Piece::End("is"), _) => cell.has_value = true,
            (Piece::End("c"), _) if cell.has_formula && !cell.has_value => {
                self.unsaved.extend(At::read(sheet, &cell.address));
            }
            (Piece::Start("dataValidation", element), _) => {
                validation = Some(Validation {
                    areas: areas_of(&attribute(element, "sqref")),
                    kind: attribute(element, "type"),
                    operator: attribute(element, "operator"),
                    formulas: Default::default(),
                    prompt: attribute(element, "prompt"),
                    stops: matches!(&*attribute(element, "errorStyle"), "" | "stop"),
                });
            }
            (Piece::End("formula1"), Some(open)) => open.formulas[0] = text.trim().to_owned(),
            (Piece::End("formula2"), Some(open)) => open.formulas[1] = text.trim().to_owned(),
            (Piece::End("sqref"), Some(open)) => open.areas = areas_of(&text),
            (Piece::End("dataValidation"), _) => self.validations.extend(validation.take()),
            _ => {}
        })
    }
}

/// Names are given without their prefixes.
fn visit(zip: &mut Zip, path: &str, mut visitor: impl FnMut(Piece)) -> Result<()> {
    let mut reader = Reader::from_reader(BufReader::new(zip.by_name(path)?));
    reader.config_mut().expand_empty_elements = true;
    let mut buffer = Vec::new();
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(element) => visitor(Piece::Start(element.local_name().as_ref(), &element)),
            Event::End(element) => visitor(Piece::End(element.local_name().as_ref())),
            Event::Text(text) => visitor(Piece::Text(&text)),
            Event::GeneralRef(name) => visitor(Piece::Text(&escape::unescape(&format!("&{};", &*name))?)),
            Event::Eof => return Ok(()),
            _ => {}
        }
        buffer.clear();
    }
}

/// Empty if it is absent.
fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == name);
    found.and_then(|attribute| Some(escape::unescape(&attribute.value).ok()?.into_owned())).unwrap_or_default()
}

fn flag(element: &BytesStart, name: &str) -> Option<bool> {
    match &*attribute(element, name) {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}
