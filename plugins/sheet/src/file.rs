//! Which file of a package is its workbook, and what the package is called.

use answerd_plugin::{File, Files, Refusal, Result};

const READ: [&str; 4] = ["xlsx", "xlsm", "xltx", "xltm"];
const OTHERS: [&str; 7] = ["xls", "xlt", "xlsb", "ods", "ots", "fods", "numbers"];
/// How Excel's old files start, and its encrypted ones.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";
const SAVE_AS: &str = "Open it, choose Save as “Excel Workbook (.xlsx)”, and add that";

/// `None` if there is none.
pub fn find(files: &Files) -> Result<Option<&File>> {
    // Excel keeps a file named ~$NAME beside one that is open.
    let with = |endings: &[&str]| -> Vec<_> {
        files.iter().filter(|it| !it.path.contains("~$") && endings.contains(&&*ending_of(&it.path))).collect()
    };
    match (&with(&READ)[..], &with(&OTHERS)[..]) {
        ([], []) => Ok(None),
        ([], [other, ..]) => Err(Refusal::new(format!("this format is not read. {SAVE_AS}")).at(&other.path)),
        ([only], _) => Ok(Some(only)),
        ([first, second, ..], _) => Err(Refusal::new(format!(
            "a package has one workbook, and this has {} and {}; add each by itself",
            first.path, second.path
        ))),
    }
}

/// Refuses what is no zip archive, whatever its name says.
pub fn check_format(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(b"PK") {
        return Ok(());
    }
    let mark: Vec<_> = "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect();
    if bytes.starts_with(COMPOUND_FILE) && bytes.windows(mark.len()).any(|part| part == mark) {
        return Err(Refusal::new(
            "it is encrypted. Open it, remove the password under File, Info, Protect Workbook, and save it as .xlsx",
        ));
    }
    Err(not_a_workbook("it is in another format than its name says"))
}

pub fn not_a_workbook(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("it cannot be read as a workbook: {cause}. {SAVE_AS}"))
}

/// The file's name without its folder and ending.
pub fn title_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// `Gebühren (2026)` gives `gebuhren-2026`.
pub fn package_name(title: &str) -> String {
    let plain = deunicode::deunicode(title).to_lowercase().replace('\'', "");
    let words = plain.split(|letter: char| !letter.is_ascii_alphanumeric() && !"._".contains(letter));
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match name.trim_start_matches(['.', '_', '-']) {
        "" => "workbook".to_owned(),
        name => name.chars().take(64).collect(),
    }
}

fn ending_of(path: &str) -> String {
    path.rsplit_once('.').map(|(_, ending)| ending.to_lowercase()).unwrap_or_default()
}
