use answerd_api::tools::{DateOrder, DecimalMark};
use answerd_plugin::form::{Choice, Kind};
use proptest::prelude::*;
use serde_json::json;

use super::*;

fn fields() -> Vec<Field> {
    let money = |id| Field { units: vec![Choice::new("USD", "USD")], ..Field::new(id, "Amount paid", Kind::Decimal) };
    let per =
        Field { required: true, choices: vec![Choice::new("Week", "a week")], ..Field::new("per", "", Kind::Choice) };
    let amount = Field { required: true, ..money("amount") };
    vec![
        Field { required: true, ..Field::new("day", "Date of law", Kind::Date) },
        Field::new("name", "Name", Kind::Text),
        Field::new("covered", "Is it covered?", Kind::Boolean),
        Field { max: Some("125".into()), ..Field::new("age", "Age", Kind::Integer) },
        money("paid"),
        Field { fields: vec![per, amount.clone()], ..Field::new("salary", "Salary", Kind::Group) },
        Field { fields: vec![amount], ..Field::new("bonus", "Bonus", Kind::Group) },
    ]
}

fn rows_with(text: &str, habits: Habits) -> Result<Vec<Row>> {
    Ok(Sheet::open(text, &fields(), habits, Words::english())?.rows().collect())
}

fn rows(text: &str) -> Vec<Row> {
    rows_with(text, Habits::default()).unwrap()
}

fn cases(text: &str) -> Vec<Case> {
    let sound = |row: Row| {
        assert_eq!(row.problems, [], "{text}");
        row.case
    };
    rows(text).into_iter().map(sound).collect()
}

/// Each problem as its row, its column and its words.
fn problems(text: &str) -> Vec<String> {
    let of_row =
        |row: Row| row.problems.into_iter().map(move |it| format!("{} {:?} {}", row.number, it.column, it.message));
    rows(text).into_iter().flat_map(of_row).collect()
}

fn refusal(text: &str) -> String {
    rows_with(text, Habits::default()).unwrap_err().message.clone()
}

#[test]
fn a_row_gives_the_values_of_its_fields() {
    let text = "reference,day,age,salary.per,salary.amount,bonus.2,bonus,#note\n7,2024-06-03,30,a week,600,20,10,x";
    let [case] = &cases(text)[..] else { panic!() };
    let bonuses = json!([{"amount": "10 USD"}, {"amount": "20 USD"}]);
    let salary = json!([{"per": "Week", "amount": "600 USD"}]);
    assert_eq!(json!(case.values), json!({"day": "2024-06-03", "age": 30, "salary": salary, "bonus": bonuses}));
    assert_eq!(case.reference.as_deref(), Some("7"));
}

#[test]
fn every_way_of_saving_gives_the_same_cases() {
    let clean = cases("day,name,covered,paid\n2024-06-13,\"Lee, Ann\",yes,1250.5\n2024-02-01,Bo,no,1500\n");
    let saved = [
        "\u{feff}day,name,covered,paid\r\n6/13/2024,\"Lee, Ann\",TRUE,\"$1,250.50\"\r\n2/1/2024,Bo,FALSE,\"$1,500\"\r\n,,,\r\n",
        "sep=;\nWages;;;\n\nDay;Name;Covered;Paid;\n13.06.2024;Lee, Ann;WAHR;1.250,50 $;\n1.2.2024;Bo;FALSCH;1.500;\n",
        "Date of law\tName\tIs it covered?\tAmount paid\r13 июня 2024 г.\tLee, Ann\tда\t1\u{a0}250,5\r1-Feb-2024\t Bo \tнет\t1 500 usd",
        "paid|covered|name|day\n1250.500|x|Lee, Ann|13/06/2024 00:00\n1500.00|0|Bo|01/02/2024 00:00\n",
    ];
    for text in saved {
        assert_eq!(cases(text), clean, "{text}");
    }
}

#[test]
fn what_has_two_readings_is_refused_until_the_file_or_its_owner_says_which() {
    let text = "day;paid\n01/02/2024;1,500\n";
    let told = problems(text);
    assert!(told[0].starts_with("2 Some(0) “01/02/2024”: Day and month"), "{told:?}");
    assert!(told[1].starts_with("2 Some(1) “1,500”: This could be thousands"), "{told:?}");

    let habits = Habits { decimal_mark: Some(DecimalMark::Comma), date_order: Some(DateOrder::Mdy) };
    assert_eq!(json!(rows_with(text, habits).unwrap()[0].case.values), json!({"day": "2024-01-02", "paid": "1.5 USD"}));

    let of_two_minds = format!("{text}13/02/2024;1,5\n02/13/2024;1.5\n");
    assert_eq!(problems(&of_two_minds), told);
}

#[test]
fn a_problem_has_the_row_that_a_spreadsheet_shows() {
    for line_break in ["\n", "\r\n", "\r"] {
        let text = "Title\n\nday,name\n2024-01-01,\"two\nlines\"\n\n\n,nobody\n".replace('\n', line_break);
        assert_eq!(problems(&text), ["7 Some(0) This is needed."]);
    }
}

#[test]
fn no_fact_is_passed_over() {
    let cells = [
        ("day,age\n2024-01-01,126", "The most that it can be is 125"),
        ("day,age\n2024-01-01,1.5", "whole number"),
        ("day,paid\n2024-01-01,5 EUR", "one of these units: USD"),
        ("day,paid\n2024-01-01,1.23457E+11", "may have lost digits"),
        ("day,paid\n2024-01-01,1,250.50", "more cells than there are headings"),
        ("day,,age\n2024-01-01,7,", "no heading"),
        ("day,covered\n2024-01-01,maybe", "yes or no"),
        ("day,salary.per,salary.amount\n2024-01-01,,600", "This is needed"),
        ("day,name\n2024-01-01,\"Ann\n2024-01-02,Bo\n", "never closed"),
        ("day\n1/2/24", "four digits"),
        ("day\n45446", "Write a date"),
        ("day\n30.02.2024", "no such day"),
    ];
    for (text, words) in cells {
        assert!(problems(text).concat().contains(words), "{text}: {:?}", problems(text));
    }

    assert!(refusal("day,coverd\n2024-01-01,yes").contains("column B (coverd): The form has no such field"));
    assert!(refusal("day,age,Age\n2024-01-01,1,2").contains("column C (Age): An earlier column"));
    assert!(refusal("name,salary.amount\nAnn,1").contains("day is needed, and is missing.\nThe column salary.per"));
    assert!(refusal("a,b\n1,2").starts_with("No row has this form’s headings"));
    assert!(refusal(&format!("day{}", "\n2024-01-01".repeat(MOST_ROWS + 1))).contains("at most 20000 rows"));
}

#[test]
fn equal_rows_have_different_keys_and_sorting_changes_none() {
    let keys = |text| {
        let mut keys: Vec<_> = cases(text).into_iter().map(|case| case.key.unwrap()).collect();
        keys.sort();
        keys.dedup();
        keys
    };
    let first = keys("day,name\n2024-01-01,Ann\n2024-01-01,Bo\n2024-01-01,Ann");
    assert_eq!(first.len(), 3);
    assert_eq!(first, keys("day,name\n2024-01-01,Bo\n2024-01-01,Ann\n2024-01-01,Ann"));
}

#[test]
fn the_template_is_a_header() {
    let headings: Vec<_> = template(&fields()).into_iter().map(|column| column.heading).collect();
    assert_eq!(cases(&format!("{}\n,,2024-01-01", headings.join(","))).len(), 1);
}

proptest! {
    #[test]
    fn an_amount_is_read_back_however_it_is_grouped(cents in 0u64..100_000_000_000, style in 0usize..4) {
        let (grouping, mark) = [(",", "."), (".", ","), ("\u{202f}", ","), ("", ".")][style];
        let whole = (cents / 100).to_string();
        let groups: Vec<_> = whole.as_bytes().rchunks(3).rev().map(|group| str::from_utf8(group).unwrap()).collect();
        let read = number::read(&format!("{}{mark}{:02}", groups.join(grouping), cents % 100), None).unwrap();
        prop_assert_eq!((read.parse::<f64>().unwrap() * 100.0).round() as u64, cents);
    }

    #[test]
    fn any_cell_comes_back_as_it_was_written(names in prop::collection::vec("[a-zä]([a-z,;\"\t\n ]{0,6}[a-z\"])?", 1..5)) {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["day", "name"]).unwrap();
        for name in &names {
            writer.write_record(["2024-01-01", name]).unwrap();
        }
        let read = rows(str::from_utf8(&writer.into_inner().unwrap()).unwrap());
        let expected: Vec<_> = (2..).zip(names.iter().map(|name| json!(name))).collect();
        prop_assert_eq!(read.iter().map(|row| (row.number, row.case.values["name"].clone())).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn no_text_makes_it_panic(text in "[0-9a-zE+,;\"\r\n./() ä$−-]{0,60}") {
        let _ = rows_with(&format!("day,paid,age\n{text}"), Habits::default());
    }
}
