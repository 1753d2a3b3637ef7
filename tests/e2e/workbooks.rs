//! A workbook gives a form and answers, and never one that rests on a cell that the engine gets wrong.

use serde_json::{Value, json};

use crate::support::workbook::{fees, workbook};
use crate::support::*;

const PRODUCER: &str = "sheet_calculate";

fn add(daemon: &Daemon, file: &str, bytes: Vec<u8>, flags: &[&str]) -> Ran {
    daemon.cli(&[&["corpus", "add", &daemon.write(file, bytes)], flags].concat())
}

fn appeal() -> Value {
    let inputs = json!({"claim": 1200, "court": "Appeal", "sent": "2026-08-22"});
    json!({"package": "fees", "date": "2026-09-01", "inputs": inputs})
}

#[test]
fn a_workbook_goes_from_a_file_to_a_page_that_verifies_after_a_restart() {
    let mut daemon = Daemon::start();
    let added = add(&daemon, "Fees.xlsx", fees(), &["--share"]);
    added.says(0, "Checked: 3 of 3");
    added.says(0, "hidden sheets too (Rates)");

    let answer = &daemon.tool(PRODUCER, &appeal())["answer"];
    assert_eq!(answer["value"], json!({"total": 107.1, "days": 10}));
    assert_eq!(answer["notices"], json!(["DEFAULTS_USED"]));

    daemon.restart();
    let verified = daemon.verify(&daemon.publish(PRODUCER, &appeal()));
    for shown in ["Fee with VAT: 107.10 €", "Amount claimed: 1,200.00 €", "VAT: 19%", "Fees!B7 = ROUND(B6*(1+vat),2)"]
    {
        verified.says(0, shown);
    }
}

#[test]
fn its_form_has_the_labels_choices_and_kinds_of_the_sheet() {
    let daemon = Daemon::start();
    add(&daemon, "fees.xlsx", fees(), &[]).ok();
    let fields = &daemon.tool("law_forms", &json!({"id": "fees/calculate"}))["forms"][0]["fields"];
    let expected = json!([
        {"id": "today", "type": "date", "required": true},
        {"id": "claim", "label": "Amount claimed", "type": "number", "min": "0"},
        {"id": "court", "type": "choice", "choices": [{"value": "District"}, {"value": "Appeal"}]},
        {"id": "sent", "label": "Invoice sent on", "type": "date"},
        {"id": "vat", "type": "decimal", "units": [{"value": "%"}]},
    ]);
    assert!(has(fields, &expected), "{fields}");
}

#[test]
fn an_input_that_the_sheet_would_not_take_is_refused_by_its_name() {
    let daemon = Daemon::start();
    add(&daemon, "fees.xlsx", fees(), &[]).ok();
    let refusals = [
        ("claim", json!("=RAND()"), "cannot be a formula"),
        ("claim", json!("a lot"), "give a number"),
        ("claim", json!(-1), "at least 0.00 €"),
        ("court", json!("Supreme"), "only what its list has"),
        ("sent", json!("yesterday"), "give a date"),
        ("total", json!(1), "Fees!B7 is computed by a formula"),
        ("clam", json!(1), "neither the defined name"),
    ];
    for (name, value, words) in refusals {
        let error = daemon.call(PRODUCER, &json!({"package": "fees", "inputs": {name: value}})).json();
        assert_eq!(error["path"], format!("inputs.{name}"));
        assert!(text(&error["message"]).contains(words), "{error}");
    }
}

#[test]
fn only_what_rests_on_the_clock_needs_a_date() {
    let daemon = Daemon::start();
    add(&daemon, "fees.xlsx", fees(), &[]).ok();
    let ask = |output: &str| daemon.call(PRODUCER, &json!({"package": "fees", "outputs": [output]}));
    assert_eq!(ask("days").refused(400, "INVALID_INPUT")["path"], "date");
    assert_eq!(ask("Fees!B7").ok()["answer"]["value"], json!({"Fees!B7": 190.4}));
}

#[test]
fn nothing_is_answered_that_rests_on_a_cell_that_cannot_be_trusted() {
    let daemon = Daemon::start();
    let faults = [
        ("A1*2", "11", "was saved as 11, and gives 10 here"),
        ("MYMACRO(A1)", "10", "calls MYMACRO"),
        ("[1]Rates!B2", "10", "external link"),
        ("IF(A1=5,10,RAND())", "10", "calls RAND"),
        ("A2+1", "10", "circular"),
    ];
    // Each of these would hide the fault, and gives the value that was saved.
    let ways_to_it = ["IFERROR(A2*0,0)", "IFERROR(SUM(A1:A2)*0,0)", r#"IFERROR(INDIRECT("A"&amp;2)*0,0)"#];
    for (number, (formula, saved, cause)) in faults.into_iter().enumerate() {
        let mut rows = vec![("given", "", "5"), ("", formula, saved), ("sound", "A1+1", "6")];
        rows.extend(ways_to_it.map(|formula| ("", formula, "0")));
        let package = format!("book{number}");
        add(&daemon, &format!("{package}.xlsx"), workbook(&rows), &[]).says(0, cause);

        let ask = |output: &str| daemon.call(PRODUCER, &json!({"package": package, "outputs": [output]}));
        assert_eq!(ask("sound").ok()["answer"]["value"]["sound"], 6);
        for output in ["A2", "A4", "A5", "A6"] {
            let error = ask(output).refused(400, "FACT_ERROR");
            assert!(text(&error["message"]).contains("S!A2"), "{output}: {error}");
            assert!(text(&error["message"]).contains(cause), "{output}: {error}");
        }
    }
}

#[test]
fn an_error_value_is_no_answer() {
    let daemon = Daemon::start();
    add(&daemon, "share.xlsx", workbook(&[("people", "", "4"), ("", "100/A1", "25"), ("each", "A2+1", "26")]), &[])
        .ok();
    let error = daemon.call(PRODUCER, &json!({"package": "share", "inputs": {"people": 0}})).refused(400, "FACT_ERROR");
    assert!(text(&error["message"]).contains("S!A3 is #DIV/0!, which comes from S!A2"), "{error}");
}

#[test]
fn a_file_without_saved_values_is_said_to_be_unchecked_in_each_answer() {
    let daemon = Daemon::start();
    add(&daemon, "bare.xlsx", workbook(&[("given", "", "4"), ("twice", "A1*2", "")]), &[]).says(0, "It is unchecked");
    let answer = &daemon.tool(PRODUCER, &json!({"package": "bare", "inputs": {"given": 7}}))["answer"];
    assert_eq!(answer["value"], json!({"twice": 14}));
    assert_eq!(answer["notices"], json!(["UNCHECKED"]));
}

#[test]
fn the_owner_can_pick_cells_and_then_no_others_are_offered() {
    let daemon = Daemon::start();
    let plain = || workbook(&[("", "", "4"), ("", "", "3"), ("", "A1*A2", "12")]);
    add(&daemon, "plain.xlsx", plain(), &["--set", "input=A1"]).says(1, "there is no setting");
    add(&daemon, "plain.xlsx", plain(), &["--set", "inputs=A3"]).says(1, "cannot be an input");
    add(&daemon, "plain.xlsx", plain(), &["--set", "inputs=A1", "--set", "outputs=A3"]).says(0, "Outputs: S!A3");

    let ask = |cell: &str| daemon.call(PRODUCER, &json!({"package": "plain", "inputs": {cell: 5}}));
    assert_eq!(ask("S!A1").ok()["answer"]["value"], json!({"S!A3": 15}));
    assert!(text(&ask("S!A2").refused(400, "INVALID_INPUT")["message"]).contains("offers only S!A1"));
}

#[test]
fn other_formats_are_told_how_to_be_saved() {
    let daemon = Daemon::start();
    let compound = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1".to_vec();
    let encrypted = [compound.clone(), "EncryptedPackage".encode_utf16().flat_map(u16::to_le_bytes).collect()].concat();
    let open_document = zip(&Files::from([("mimetype".into(), b"application/vnd.oasis.opendocument".into())]));
    let refusals = [
        ("old.xls", compound.clone(), "Save as “Excel Workbook (.xlsx)”"),
        ("renamed.xlsx", compound, "another format than its name says"),
        ("free.ods", open_document, "Save as “Excel Workbook (.xlsx)”"),
        ("locked.xlsx", encrypted, "remove the password"),
        ("cut.xlsx", fees()[..3000].to_vec(), "not a sound zip archive"),
    ];
    for (file, bytes, words) in refusals {
        add(&daemon, file, bytes, &[]).says(1, words);
    }
}

#[test]
fn a_number_is_rounded_and_written_as_a_spreadsheet_does() {
    let daemon = Daemon::start();
    let cases = [
        (r#"TEXT(A1/2,"$0.00")"#, 10.25, "$5.13"),
        (r#"TEXT(A1/2,"0.00")"#, 40.15, "20.08"),
        (r#"TEXT(A1,"0.00")"#, 0.996, "1.00"),
        (r#"TEXT(A1,"0")"#, -1.0, "-1"),
        (r#"TEXT(A1,"0.0%")"#, 0.0625, "6.3%"),
        (r#"TEXT(A1,"hh:mm")"#, 0.395_833_333_333_333, "09:30"),
        (r#""Owes "&amp;A1*3"#, 4.35, "Owes 13.05"),
        (r#"LEN(A1)*4.35&amp;"""#, 123.0, "13.05"),
        (r#"VALUE(A1&amp;"")*3&amp;"""#, 4.35, "13.05"),
        (r#"VALUE(VALUE(VALUE(VALUE(A1&amp;"")&amp;"")&amp;"")&amp;"")*3&amp;"""#, 4.35, "13.05"),
        (r#"CONCATENATE(A1/3,"|",A99)"#, 200.0, "66.6666666666667|"),
        (r#"INT(A1*100)&amp;"""#, 1.15, "115"),
        (r#"INT((A1-4)*100)&amp;"""#, 4.35, "35"),
        (r#"INT(A1*100)&amp;"""#, -1.1, "-110"),
        (r#"INT(A1)&amp;"|"&amp;INT(-A1)&amp;"|"&amp;INT(A99)"#, 114.999_999_999_999, "114|-115|0"),
        (r#"INT(A1*1E15)-A1*1E15&amp;"""#, 4.0, "0"),
        (r#"SUMPRODUCT(INT(A1*{100,200}))&amp;"""#, 1.15, "345"),
        (r#"SUMPRODUCT(INT(A1:A1))&amp;"""#, 2.5, "2"),
    ];
    let rows: Vec<_> = [("given", "", "1")].into_iter().chain(cases.map(|(formula, ..)| ("", formula, ""))).collect();
    add(&daemon, "texts.xlsx", workbook(&rows), &[]).ok();
    for (row, (formula, given, expected)) in (2..).zip(cases) {
        let cell = format!("A{row}");
        let request = json!({"package": "texts", "inputs": {"given": given}, "outputs": [cell]});
        assert_eq!(daemon.tool(PRODUCER, &request)["answer"]["value"][&cell], expected, "{formula}");
    }

    add(&daemon, "fees.xlsx", fees(), &[]).ok();
    for (claim, shown) in [(5.125, "5.13 €"), (20.075, "20.08 €"), (0.996, "1.00 €")] {
        let request = json!({"package": "fees", "inputs": {"claim": claim}, "outputs": ["total"]});
        daemon
            .cli_with(&["ask", "-", "--producer", PRODUCER], &request.to_string())
            .says(0, &format!("claimed: {shown}"));
    }
}

#[test]
fn a_typed_true_or_false_that_was_saved_as_a_formula_is_an_input() {
    let daemon = Daemon::start();
    add(&daemon, "rush.xlsx", workbook(&[("urgent", "FALSE()", "0"), ("fee", "IF(A1,9,5)", "5")]), &[]).ok();
    let answer = &daemon.tool(PRODUCER, &json!({"package": "rush", "inputs": {"urgent": true}}))["answer"];
    assert_eq!(answer["value"], json!({"fee": 9}));
}
