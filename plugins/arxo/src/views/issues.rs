//! The engine's statuses and issues, as notices in the reader's language. Its own messages are in Russian.

use std::collections::BTreeSet;

use answerd_law_ask::{Checked, Language, say};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::{Step, View};

use crate::evaluation::{Evaluation, Issue, list};
use crate::words::Words;

pub fn add(mut view: View, evaluation: &Evaluation, words: Words, case: &Checked) -> View {
    let language = words.language;
    let status = Some(evaluation.status()).filter(|status| explain(status, language).is_some());
    let mut seen = BTreeSet::new();
    for code in status.into_iter().chain(reported(evaluation).map(|issue| &*issue.code)) {
        if seen.insert(code) {
            view = view.notice(code, explain(code, language).unwrap_or_else(|| unexplained(language)));
        }
    }

    let requests = list(&evaluation.result["judgmentRequests"]);
    for predicate in requests.filter_map(|request| request["predicate"].as_str()).collect::<BTreeSet<_>>() {
        let label = words.label(predicate);
        view = view.notice(
            "JUDGMENT",
            say!(
                language,
                "Left to a court or tribunal: {label}",
                "На усмотрение суда: {label}",
                "Einem Gericht überlassen: {label}"
            ),
        );
    }
    editions(view, evaluation, words, case)
}

/// The status, and each kind of issue in the engine's own words.
pub fn technical(evaluation: &Evaluation) -> Vec<Step> {
    let mut lines = Vec::new();
    match evaluation.status() {
        COMPUTED => {}
        "MISSING_POLICY" => lines.push(Step::new("MISSING_POLICY: context.deadlinePolicy")),
        status => lines.push(Step::new(format!("evaluationStatus: {status}"))),
    }

    let mut seen = BTreeSet::new();
    for Issue { code, message, .. } in reported(evaluation).filter(|issue| seen.insert(&issue.code)) {
        lines.push(Step::new(format!("{code}: {message}")));
    }
    lines
}

pub fn unexplained(language: Language) -> String {
    say!(
        language,
        "The engine reports a problem. The technical details have its own words, in Russian.",
        "Движок сообщает о проблеме. Его сообщение приведено в технических сведениях.",
        "Die Engine meldet ein Problem. Ihr russischer Wortlaut steht in den technischen Angaben."
    )
}

fn reported(evaluation: &Evaluation) -> impl Iterator<Item = &Issue> {
    let issues = evaluation.issues.iter();
    issues.filter(|issue| !matches!(&*issue.code, "CONTEXT_FIELD_DEFAULTED" | "EDITION_NOT_APPLICABLE"))
}

/// Adds a notice for each work that has no edition in force. An edition that a later one has replaced gets none.
fn editions(mut view: View, evaluation: &Evaluation, words: Words, case: &Checked) -> View {
    let Words { canon, language, .. } = words;
    let closed = evaluation.issues.iter().filter(|issue| issue.code == "EDITION_NOT_APPLICABLE");
    let closed: BTreeSet<_> = closed.filter_map(|issue| issue.details["edition"].as_str()).collect();
    let works: BTreeSet<_> = closed.iter().filter_map(|edition| Some(&*canon.node(edition)?.work)).collect();
    let is_silent =
        |work: &&str| canon.of_kind("source_edition").filter(|it| it.work == *work).all(|it| closed.contains(&*it.id));

    for work in works.into_iter().filter(is_silent) {
        let date = case.legal_time;
        let title = words.label(work);
        view = match canon.node(work).is_some_and(|work| work.package == canon.namespace) {
            true => language.outside_editions(view, date),
            false => view.notice(
                "OUTSIDE_EDITIONS",
                say!(
                    language,
                    "On {date} the canon has no edition of a source that it uses: {title}.",
                    "На {date} в каноне нет редакции используемого источника: {title}.",
                    "Für den {date} fehlt dem Kanon eine Fassung einer verwendeten Quelle: {title}."
                ),
            ),
        };
    }
    view
}

pub fn explain(code: &str, language: Language) -> Option<String> {
    Some(match code {
        "REQUIRES_JUDGMENT" => say!(
            language,
            "The outcome depends on an assessment that only a court or tribunal can make.",
            "Итог зависит от оценки, которую может дать только суд.",
            "Das Ergebnis hängt von einer Wertung ab, die nur ein Gericht treffen kann."
        ),
        "NON_EXECUTABLE" => say!(
            language,
            "Some rule could not be evaluated on these facts, so the answer may be incomplete.",
            "Часть правил на этих фактах вычислить не удалось, поэтому ответ может быть неполным.",
            "Eine Regel ließ sich nicht auswerten; die Antwort kann unvollständig sein."
        ),
        "MISSING_INPUT" => say!(
            language,
            "Something that a rule needs was not supplied.",
            "Не передано то, что нужно одному из правил.",
            "Etwas, das eine Regel braucht, fehlt."
        ),
        "MISSING_POLICY" => say!(
            language,
            "The question does not say how the period is counted, or names a way that does not fit its unit.",
            "В вопросе не указано, как исчислять срок, или указан способ, не подходящий к его единице.",
            "Die Frage sagt nicht, wie die Frist zu berechnen ist, oder nennt eine Art, die nicht zur Einheit passt."
        ),
        "MISSING_CALENDAR" => say!(
            language,
            "The canon has no calendar, so it counts no deadlines.",
            "В каноне нет календаря, поэтому сроки не исчисляются.",
            "Dem Kanon fehlt ein Kalender; er berechnet keine Fristen."
        ),
        "KEY_CONFLICT" => say!(
            language,
            "Something that can have one value was given or derived with two.",
            "У однозначной величины оказалось два значения.",
            "Etwas Eindeutiges hat zwei Werte erhalten."
        ),
        "INEXACT_DIVISION" => say!(
            language,
            "A division has no exact result, and the canon does not say how to round it.",
            "Деление не даёт точного результата, а округление в каноне не задано.",
            "Eine Division geht nicht auf, und der Kanon regelt keine Rundung."
        ),
        "CURRENCY_MISMATCH" => say!(
            language,
            "Amounts in different currencies cannot be combined.",
            "Суммы в разных валютах несопоставимы.",
            "Beträge in verschiedenen Währungen lassen sich nicht verrechnen."
        ),
        "DIVISION_BY_ZERO" => {
            say!(language, "There is a division by zero.", "Деление на ноль.", "Es wird durch null geteilt.")
        }
        "TYPE_ERROR" => say!(
            language,
            "The term combines values that do not fit, or names something unknown.",
            "В терме несовместимые значения или неизвестное имя.",
            "Der Term verbindet unpassende Werte oder nennt Unbekanntes."
        ),
        "RESOURCE_LIMIT" => say!(
            language,
            "The engine reached one of its limits and stopped.",
            "Движок достиг своего предела и остановился.",
            "Die Engine hat eine ihrer Grenzen erreicht."
        ),
        _ => return None,
    })
}
