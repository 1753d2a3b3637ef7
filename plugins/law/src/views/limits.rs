//! Where a package ends: its dates, what it leaves out, who stands behind it, and its languages.

use answerd_law_ask::say;
use answerd_law_ask::wording::{quoted, sentence};
use answerd_plugin::view::Mark;
use jiff::civil::Date;

use super::Draft;
use crate::model::Source;

impl Draft<'_> {
    /// `dates` are the dates of law that were asked about.
    pub(super) fn add_limits(&mut self, dates: &[Date]) {
        let law = self.words.law;
        let language = self.words.language;
        let uncovered = dates.iter().copied().find(|&date| !law.covers(date));
        if let Some(date) = uncovered {
            self.add_uncovered(date);
        }

        let is_checked = self.add_unchecked(dates.iter().copied().max().max(self.cited.latest_day));
        if let [date] = dates {
            self.remarks.push(match is_checked && uncovered.is_none() {
                true => language.law_as_of(date),
                false => say!(
                    language,
                    "Asked for the law of {date}",
                    "Запрошено право на {date}",
                    "Gefragt ist nach dem Recht vom {date}"
                ),
            });
        }

        self.add_omissions();
        for part in 0..law.parts.len() {
            self.add_authorship(part);
        }
        if !law.languages.contains(&language) {
            self.show(|view| language.other_language(view));
        }
    }

    fn add_uncovered(&mut self, date: Date) {
        let language = self.words.language;
        self.show(|view| language.outside_editions(view, date));
        if self.mark == Some(Mark::Unknown) {
            let claim = &self.claim;
            self.claim = say!(
                language,
                "{claim}; the package does not cover {date}",
                "{claim}; пакет не охватывает дату {date}",
                "{claim}; das Paket erfasst den {date} nicht"
            );
        }
    }

    /// Adds a condition and a notice if `latest` is after the day up to which the text was checked, and then gives false.
    fn add_unchecked(&mut self, latest: Option<Date>) -> bool {
        let language = self.words.language;
        let checked = self.words.law.checked_until(self.cited.anchors.iter().copied());
        let Some((date, checked)) = latest.zip(checked).filter(|(date, checked)| date > checked) else { return true };

        self.provisos.push(say!(
            language,
            "the law has not changed since {checked}",
            "закон не менялся после {checked}",
            "das Recht hat sich seit dem {checked} nicht geändert"
        ));
        let text = say!(
            language,
            "The package's text was checked only up to {checked}. It does not know whether the law was the same on {date}.",
            "Текст пакета сверен лишь по {checked}. Оставался ли закон прежним на {date}, пакету неизвестно.",
            "Der Text des Pakets ist nur bis zum {checked} geprüft. Ob das Recht am {date} noch so lautete, weiß es nicht."
        );
        self.show(|view| view.notice("NOT_CHECKED", text));
        false
    }

    fn add_omissions(&mut self) {
        let language = self.words.language;
        let topics = &self.cited.topics;
        let all = self.words.law.omissions.iter();
        let bearing = all.filter(|it| it.topics.is_empty() || it.topics.iter().any(|topic| topics.contains(topic)));
        let omitted = bearing.filter_map(|omission| omission.label.text(language)).collect::<Vec<_>>().join("; ");
        if !omitted.is_empty() {
            let text = say!(
                language,
                "The package leaves out: {omitted}",
                "Пакет не учитывает: {omitted}",
                "Das Paket lässt aus: {omitted}"
            );
            self.show(|view| view.notice("SCOPE", sentence(&text)));
        }
    }

    fn add_authorship(&mut self, index: usize) {
        let language = self.words.language;
        let law = self.words.law;
        let part = &law.parts[index];
        let mut facts = Vec::new();
        if let Some(author) = part.written_by.text(language) {
            facts.push(say!(language, "Written by: {author}", "Автор: {author}", "Verfasst von: {author}"));
        }
        match part.reviewed_by.text(language) {
            Some(who) => facts.push(say!(language, "Reviewed by: {who}", "Проверил: {who}", "Geprüft von: {who}")),
            None if facts.is_empty() => {}
            None => facts.push(say!(
                language,
                "It names no reviewer",
                "Проверяющий не указан",
                "Wer es geprüft hat, ist nicht genannt"
            )),
        }
        facts.extend(self.checked_in(index));
        if facts.is_empty() {
            return;
        }

        let name = quoted(part.title.text(language).unwrap_or(&part.name));
        let facts: Vec<_> = facts.iter().map(|fact| sentence(fact)).collect();
        let facts = facts.join(" ");
        let text = say!(language, "The package {name}. {facts}", "Пакет {name}. {facts}", "Das Paket {name}. {facts}");
        self.show(|view| view.notice("AUTHORSHIP", text));
    }

    /// How far a package is checked: the sources that this answer cites, or else all of it.
    fn checked_in(&self, part: usize) -> Option<String> {
        let language = self.words.language;
        let law = self.words.law;
        let day_of = |source: &Source| source.checked.filter(|_| source.part == part);
        if let Some(day) = self.cited.anchors.iter().filter_map(|&anchor| day_of(&law.sources[anchor])).min() {
            return Some(say!(
                language,
                "The text cited here is checked up to {day}",
                "Приведённые здесь нормы сверены по {day}",
                "Der hier angeführte Text ist geprüft bis zum {day}"
            ));
        }

        let day = law.sources.iter().filter_map(day_of).chain([law.parts[part].checked?]).min()?;
        Some(say!(
            language,
            "All its text is checked up to {day} at least",
            "Весь текст сверен как минимум по {day}",
            "Sein ganzer Text ist mindestens bis zum {day} geprüft"
        ))
    }
}
