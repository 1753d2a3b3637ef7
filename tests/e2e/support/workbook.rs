//! Workbooks of one sheet, whose saved values a test chooses.

use super::{Files, checkout, zip};

const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";

/// The example, as a spreadsheet program saved it.
pub fn fees() -> Vec<u8> {
    std::fs::read(checkout().join("plugins/examples/fees.xlsx")).unwrap()
}

/// Each row is a cell in column A of the sheet `S`: its defined name, its formula and its saved number. Any can be empty.
pub fn workbook(rows: &[(&str, &str, &str)]) -> Vec<u8> {
    let element =
        |name: &str, text: &str| if text.is_empty() { String::new() } else { format!("<{name}>{text}</{name}>") };
    let mut names = String::new();
    let mut cells = String::new();
    for (row, (name, formula, saved)) in (1..).zip(rows) {
        if !name.is_empty() {
            names += &format!(r#"<definedName name="{name}">S!$A${row}</definedName>"#);
        }
        cells += &format!(r#"<row r="{row}"><c r="A{row}">{}{}</c></row>"#, element("f", formula), element("v", saved));
    }

    let book = format!(
        r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">
           <sheets><sheet name="S" sheetId="1" r:id="rId1"/></sheets><definedNames>{names}</definedNames></workbook>"#
    );
    let relations = format!(
        r#"<Relationships><Relationship Id="rId1" Type="{RELATIONS}/worksheet" Target="worksheets/sheet1.xml"/></Relationships>"#
    );
    let sheet = format!(r#"<worksheet xmlns="{MAIN}"><sheetData>{cells}</sheetData></worksheet>"#);
    let mut parts: Files = super::unzip(&fees());
    parts.retain(|path, _| ["[Content_Types].xml", "xl/styles.xml"].contains(&&**path));
    parts.insert("xl/workbook.xml".into(), book.into());
    parts.insert("xl/_rels/workbook.xml.rels".into(), relations.into());
    parts.insert("xl/worksheets/sheet1.xml".into(), sheet.into());
    zip(&parts)
}
