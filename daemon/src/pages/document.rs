//! A document as a page. What was computed and what the publisher claims never share a box.

use answerd_document::verify::Provenance;
use answerd_document::{Calculation, Content, Digest, Document, Instant};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::{Block, View};
use answerd_storage::PublicId;
use maud::{Markup, html};
use serde::Deserialize;
use serde_json::Value;

use super::blocks::block;
use super::{Language, Plain, Site};
use crate::{bundled, text};

#[derive(Clone, Copy)]
pub enum Standing {
    Preview { until: Instant },
    Published { id: PublicId, at: Instant, until: Option<Instant> },
}

pub fn document(base_url: &str, document: &Document, hash: Digest, standing: Standing) -> String {
    let (content, language) = (&document.content, Language::among(&document.content.language));
    let site = Site { base_url, language };
    let main = html! {
        (banner(standing, language))
        header.question.claimed {
            p.kicker { (language.pick("The publisher's question", "Вопрос публикатора", "Frage des Herausgebers")) }
            h1 lang=(content.language) { (Plain(&content.question)) }
        }
        @if content.calculations.len() > 1 {
            nav.contents aria-label=(language.pick("Calculations", "Расчёты", "Berechnungen")) {
                ol { @for (number, it) in (1..).zip(&content.calculations) { li { a href={ "#calculation-" (number) } { (Plain(&it.label)) } } } }
            }
        }
        @for (number, it) in (1..).zip(&content.calculations) { (calculation(number, it, content, language)) }
        @if let Some(summary) = &content.assistant.summary {
            section.summary.claimed {
                h2.kicker { (language.pick("The assistant's summary, not computed", "Итог ассистента, не вычислен", "Zusammenfassung des Assistenten, nicht berechnet")) }
                p.prose lang=(content.language) { (Plain(summary)) }
            }
        }
        @match standing {
            Standing::Preview { .. } => (banner(standing, language)),
            Standing::Published { id, .. } => (how_to_verify(site, id, hash)),
        }
    };
    let question = text::shortened(content.question.clone(), 160);
    match standing {
        Standing::Preview { .. } => site.page(
            &format!("{}: {question}", language.pick("Preview", "Предпросмотр", "Vorschau")),
            "preview",
            false,
            main,
        ),
        Standing::Published { .. } => site.page(&question, "publication", true, main),
    }
}

fn banner(standing: Standing, language: Language) -> Markup {
    match standing {
        Standing::Preview { until } => html! {
            p.banner {
                strong { (language.pick("Private preview. Not published, not signed.", "Закрытый предпросмотр. Не публикация, без подписи.", "Private Vorschau. Keine Veröffentlichung, nicht signiert.")) }
                " " (language.pick("Do not rely on it. This link ends on", "Не полагайтесь на него. Ссылка действует до", "Nicht darauf verlassen. Dieser Link endet am")) " " (time(until)) "."
            }
        },
        Standing::Published { at, until, .. } => html! {
            p.standing {
                (language.pick("Signed and published on", "Подписано и опубликовано", "Signiert und veröffentlicht am")) " " (time(at)) ". "
                @match until {
                    Some(until) => strong { (language.pick("Expires on", "Действует до", "Läuft ab am")) " " (time(until)) "." },
                    None => (language.pick("It stands until it is revoked.", "Действует до отзыва.", "Gilt bis zum Widerruf.")),
                }
            }
        },
    }
}

fn calculation(number: usize, calculation: &Calculation, content: &Content, language: Language) -> Markup {
    let view = View::deserialize(&calculation.view).unwrap_or_default();
    // The blocks that lead the view, and its notices, are the verdict's box. The rest explains it.
    let leading = view
        .blocks
        .iter()
        .take_while(|it| matches!(it, Block::Verdict { .. } | Block::Text { .. } | Block::Notice { .. }))
        .count();
    let (mut verdict, mut facts, mut reasoning) = (Vec::new(), Vec::new(), Vec::new());
    for (index, it) in view.blocks.iter().enumerate() {
        match it {
            Block::Facts { .. } => facts.push(block(it, language)),
            _ if index < leading || matches!(it, Block::Notice { .. }) => verdict.push(block(it, language)),
            _ => reasoning.push(block(it, language)),
        }
    }
    let status = calculation.answer["evaluationStatus"].as_str().filter(|status| *status != COMPUTED);
    let explanations = content.assistant.explanations.iter().filter(|it| it.calculation_id == calculation.id);
    html! {
        article.calculation id={ "calculation-" (number) } {
            header.claimed {
                p.kicker { (language.pick("The publisher's label", "Название от публикатора", "Bezeichnung des Herausgebers")) }
                h2 lang=(content.language) { (Plain(&calculation.label)) }
            }
            section.computed.result {
                h3.kicker { (language.pick("Computed", "Вычислено", "Berechnet")) }
                @if let Some(status) = status {
                    p.status { (language.pick("Status", "Статус", "Status")) ": " strong { (Plain(status)) } }
                }
                div lang=[&view.language] { @for it in &verdict { (it) } }
                (attribution(calculation, language))
            }
            @for it in explanations {
                section.explanation.claimed {
                    h3.kicker { (language.pick("The assistant's explanation, not computed", "Пояснение ассистента, не вычислено", "Erläuterung des Assistenten, nicht berechnet")) }
                    p.prose lang=(content.language) { (Plain(&it.text)) }
                }
            }
            section.inputs.claimed {
                h3.kicker { (language.pick("Stated by the publisher, not checked", "Заявлено публикатором, не проверялось", "Vom Herausgeber angegeben, nicht geprüft")) }
                div lang=[&view.language] { @for it in &facts { (it) } }
                (request(&calculation.request, facts.is_empty(), language))
            }
            @if !reasoning.is_empty() {
                section.computed.reasoning {
                    h3.kicker { (language.pick("Computed: how it follows", "Вычислено: как это следует", "Berechnet: wie es folgt")) }
                    div lang=[&view.language] { @for it in &reasoning { (it) } }
                }
            }
        }
    }
}

fn attribution(calculation: &Calculation, language: Language) -> Markup {
    let named = |name: &str, version: &str, hash| {
        let provenance = Provenance::of(name, hash, &bundled::IDENTITIES);
        let whose = match provenance {
            Provenance::Bundled => language.pick("bundled with answerd", "входит в answerd", "mit answerd geliefert"),
            Provenance::Publisher => language.pick("the publisher's own", "от публикатора", "vom Herausgeber"),
            Provenance::Lookalike => language.pick(
                "not the one of this name that this release of answerd bundles",
                "отличается от одноимённого в этой версии answerd",
                "nicht das gleichnamige dieser answerd-Version",
            ),
        };
        html! { code { (Plain(name)) " " (Plain(version)) } " " span class=(text::name_of(&provenance)) { "(" (whose) ")" } }
    };
    let plugin = &calculation.plugin;
    let is_ours = calculation
        .packages
        .iter()
        .any(|it| Provenance::of(&it.name, it.files.digest(), &bundled::IDENTITIES) == Provenance::Bundled);
    html! {
        p.attribution {
            code { (Plain(&calculation.producer)) } " · " (language.pick("Plugin", "Плагин", "Plugin")) " " (named(&plugin.name, &plugin.version, plugin.hash))
            @for package in &calculation.packages {
                " · " (language.pick("Package", "Пакет", "Paket")) " " (named(&package.name, &package.version, package.files.digest()))
            }
            @if is_ours {
                " · " (language.pick("A language model wrote this package, and no lawyer has reviewed it. It is not legal advice.", "Пакет написан языковой моделью и не проверен юристом. Это не юридическая консультация.", "Ein Sprachmodell hat dieses Paket geschrieben; es ist juristisch ungeprüft und keine Rechtsberatung."))
            }
        }
    }
}

/// Unfolded when the view has no words of its own for what was stated.
fn request(request: &Value, unfolded: bool, language: Language) -> Markup {
    const LONGEST: usize = 16 << 10;
    let fields: Vec<_> = request.as_object().into_iter().flatten().collect();
    let shown =
        |value: &Value| text::shortened(value.as_str().map_or_else(|| value.to_string(), str::to_owned), LONGEST);
    html! {
        details.request open[unfolded] {
            summary { (language.pick("The request, field by field", "Запрос по полям", "Die Anfrage, Feld für Feld")) }
            dl { @for (name, value) in fields { dt { (Plain(name)) } dd { code { (Plain(&shown(value))) } } } }
        }
    }
}

fn how_to_verify(site: Site, id: PublicId, hash: Digest) -> Markup {
    let (language, path) = (site.language, format!("{}/a/{id}", site.prefix()));
    html! {
        section.verify {
            h2 { (language.pick("Check it yourself", "Проверьте сами", "Selbst prüfen")) }
            p {
                (language.pick(
                    "Verifying checks the signature and the log, and computes the answer again on your own machine. It does not show that the stated facts are true, or that the package models its subject correctly.",
                    "Проверка сверяет подпись и журнал и заново вычисляет ответ на вашем устройстве. Она не подтверждает, что заявленные факты верны и что пакет правильно описывает предмет.",
                    "Die Prüfung kontrolliert Signatur und Log und berechnet die Antwort auf Ihrem Gerät neu. Sie zeigt nicht, dass die angegebenen Tatsachen stimmen oder das Paket seinen Gegenstand richtig abbildet.",
                ))
            }
            div #verifier data-base=(site.base_url) data-public-id=(id.to_string()) {}
            p { (language.pick("On the command line:", "В командной строке:", "Auf der Kommandozeile:")) " " code.command { "answerd verify " (site.base_url) "/a/" (id.to_string()) } }
            ul.links {
                li { a href={ (path) "/download" } { (language.pick("Download the bundle", "Скачать архив", "Bündel herunterladen")) } }
                li { a href={ (path) "/answer.json" } { "answer.json" } }
                li { a href={ (path) "/status" } { (language.pick("Signed status", "Подписанный статус", "Signierter Status")) } }
                li { a href={ (site.prefix()) "/keys" } { (language.pick("Public keys", "Открытые ключи", "Öffentliche Schlüssel")) } }
            }
            p.note { (language.pick("Document hash", "Хеш документа", "Hash des Dokuments")) ": " code { (hash.to_string()) } }
        }
    }
}

pub fn time(at: Instant) -> Markup {
    html! { time datetime=(at.to_string()) { (at.to_the_minute()) } }
}
