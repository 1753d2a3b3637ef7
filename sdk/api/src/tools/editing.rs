//! The tools that work on a user's own files.

use answerd_document::Digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Gives the text and the revision of a saved case or a .rules file in the root folder.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReadFile {
    pub path: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FileText {
    pub text: String,
    pub revision: Digest,
}

/// Changes one saved case in the root folder: retracts facts, then adds others. law_case_ask asks such a case.
///
/// Call it with dryRun first, and show the person the diff. The package must accept the result, which is saved as UTF-8.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EditCase {
    #[serde(flatten)]
    pub file: Target,
    /// Facts as law_ask takes them.
    #[serde(default)]
    pub add: Vec<Map<String, Value>>,
    /// Each takes out the facts that have all its fields, such as predicate and args.
    #[serde(default)]
    pub retract: Vec<Map<String, Value>>,
    /// Only for a new case: a name, or name@version.
    pub package: Option<String>,
    /// Only for a new case: the date of law, as YYYY-MM-DD.
    pub legal_time: Option<String>,
}

/// Creates or replaces one .rules file in the root folder. Nothing is installed.
///
/// Call it with dryRun first, and show the person the diff. Then call law_draft_check on its folder. A whole package:
///
/// package tenancy version 0.1.0 title "Tenancy Act: deposits" written_by "a model"
///
/// source section/1 citation "Tenancy Act, section 1" summary "A deposit may be at most three months' rent."
///
/// entity Flat
///
/// relation monthly_rent(flat: Flat -> rent: Money(EUR) from 0 EUR) label "the monthly rent for {flat} is {rent}"
///
/// relation deposit(flat: Flat -> amount: Money(EUR) from 0 EUR) label "the deposit for {flat} is {amount}"
///
/// relation too_high(flat: Flat) label "the deposit for {flat} is too high"
/// denial "the deposit for {flat} is within the limit" question
///
/// rule three_months label "at most three months' rent" under section/1
/// if monthly_rent(flat, rent) and deposit(flat, amount) then too_high(flat) exactly when amount > 3 * rent
///
/// example "a cent too much" on 2026-09-01
/// given monthly_rent("A", 500 EUR) and deposit("A", 1500.01 EUR) expect too_high("A")
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct WriteDraft {
    #[serde(flatten)]
    pub file: Target,
    /// The whole file.
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// From the root folder.
    pub path: String,
    /// As a read, a dry run or the last write gave it. It is needed to change a file that exists.
    pub revision: Option<Digest>,
    /// Only give the diff.
    #[serde(default)]
    pub dry_run: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Written {
    /// In the unified format. It is empty if nothing changes.
    pub diff: String,
    /// Of the file as it is now, so a dry run gives the one to write with. Null while there is no file.
    pub revision: Option<Digest>,
    pub dry_run: bool,
}

/// Loads a draft package from the root folder, and runs its examples. It changes and installs nothing.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CheckDraft {
    /// The package's folder, or its only file.
    pub path: String,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DraftChecked {
    /// Its name@version, if it loads.
    pub package: Option<String>,
    /// Why it does not load, or cannot be asked.
    pub mistakes: Option<String>,
    /// How many examples did.
    pub passed: usize,
    pub failed: Vec<FailedExample>,
    /// What else its author should know, such as the rules that no example reaches.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailedExample {
    pub name: String,
    /// Its file and line.
    pub at: Option<String>,
    pub problem: String,
    /// What the answer said.
    pub found: Vec<String>,
}
