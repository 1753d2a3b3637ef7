//! The pages around the documents.

use answerd_document::Digest;
use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, PreEscaped, html};

use super::assets::{SCRIPT, STYLE};
use super::document::time;
use super::{Language, Plain, Site, frame};
use crate::lifecycle::Closed;

#[derive(Clone, Copy, PartialEq)]
pub enum RevokeOutcome {
    NotAsked,
    Closed,
    NoMatch,
    Unavailable,
}

pub fn home(site: Site, origin: &str) -> String {
    let (language, prefix) = (site.language, site.prefix());
    let title = language.pick(
        "Answers that you can check",
        "Ответы, которые можно проверить",
        "Antworten, die sich prüfen lassen",
    );
    let main = html! {
        h1 { (title) }
        p {
            (language.pick(
                "This service publishes computed answers. It signs only what it has computed itself, records each signature in a public log, and gives you what you need to compute the answer again.",
                "Этот сервис публикует вычисленные ответы. Он подписывает только то, что вычислил сам, заносит каждую подпись в открытый журнал и даёт всё нужное, чтобы повторить вычисление.",
                "Dieser Dienst veröffentlicht berechnete Antworten. Er signiert nur, was er selbst berechnet hat, trägt jede Signatur in ein öffentliches Log ein und liefert alles, um die Antwort nachzurechnen.",
            ))
        }
        p { (language.pick("Answers are listed nowhere. You reach one only through its address.", "Списка ответов нет. Открыть ответ можно только по его адресу.", "Antworten werden nirgends aufgelistet. Man erreicht sie nur über ihre Adresse.")) }
        ul.links {
            li { a href={ (prefix) "/verify" } { (language.pick("Verify a bundle", "Проверить архив", "Ein Bündel prüfen")) } }
            li { a href={ (prefix) "/revoke" } { (language.pick("Revoke an answer", "Отозвать ответ", "Eine Antwort widerrufen")) } }
            li { a href={ (prefix) "/keys" } { (language.pick("Public keys", "Открытые ключи", "Öffentliche Schlüssel")) } }
            li { a href={ (prefix) "/log/checkpoint" } { (language.pick("The log's checkpoint", "Контрольная точка журнала", "Checkpoint des Logs")) } }
            li { a href={ (prefix) "/openapi.json" } { "OpenAPI" } }
        }
        p.note { (language.pick("Name of the log", "Имя журнала", "Name des Logs")) ": " code { (Plain(origin)) } }
    };
    site.page(title, "home", false, main)
}

pub fn verify(site: Site) -> String {
    let language = site.language;
    let main = html! {
        (verifier(language, Some(site.base_url)))
        p {
            (language.pick(
                "This page comes from the publisher's server. If you do not trust that server, get the offline verifier from an answerd release of your own:",
                "Эта страница получена с сервера публикатора. Если вы ему не доверяете, возьмите автономную проверку из своей копии answerd:",
                "Diese Seite stammt vom Server des Herausgebers. Wer ihm nicht traut, nimmt die Offline-Prüfung aus einer eigenen answerd-Version:",
            ))
            " " code.command { "answerd verifier > verify.html" }
        }
        p { a href={ (site.prefix()) "/verify.html" } { (language.pick("Download this server's copy", "Скачать копию с этого сервера", "Kopie dieses Servers herunterladen")) } }
    };
    site.page(verify_title(language), "tool", true, main)
}

/// One file that makes no connection: its own policy forbids any.
pub fn offline_verifier(language: Language) -> String {
    let hash = |text: &str| BASE64_STANDARD.encode(Digest::of(text).0);
    let (script, style) = (hash(&SCRIPT), hash(STYLE));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{script}' 'wasm-unsafe-eval'; worker-src blob:; style-src 'sha256-{style}'; base-uri 'none'; form-action 'none'"
    );
    let head = html! { meta http-equiv="Content-Security-Policy" content=(policy); style { (PreEscaped(STYLE)) } };
    frame(
        language,
        verify_title(language),
        "tool",
        head,
        html! { main { (verifier(language, None)) } script { (PreEscaped(&*SCRIPT)) } },
    )
}

fn verifier(language: Language, base_url: Option<&str>) -> Markup {
    html! {
        h1 { (verify_title(language)) }
        p { (language.pick("Every check runs on your own machine. Nothing is uploaded.", "Все проверки выполняются на вашем устройстве. Ничего не отправляется.", "Alle Prüfungen laufen auf Ihrem Gerät. Nichts wird hochgeladen.")) }
        div #verifier data-base=[base_url] {}
        noscript { p { (language.pick("Without JavaScript, run:", "Без JavaScript выполните:", "Ohne JavaScript:")) " " code.command { "answerd verify BUNDLE --trust keys.json" } } }
    }
}

fn verify_title(language: Language) -> &'static str {
    language.pick("Verify an answer", "Проверка ответа", "Eine Antwort prüfen")
}

pub fn revoke(site: Site, outcome: RevokeOutcome) -> String {
    let language = site.language;
    let title = language.pick("Revoke an answer", "Отзыв ответа", "Eine Antwort widerrufen");
    let message = match outcome {
        RevokeOutcome::NotAsked => None,
        RevokeOutcome::Closed => Some(language.pick(
            "The answer is closed, and its content is erased.",
            "Ответ закрыт, его содержимое удалено.",
            "Die Antwort ist geschlossen, ihr Inhalt gelöscht.",
        )),
        RevokeOutcome::NoMatch => Some(language.pick(
            "No answer has this address and this secret. Nothing was changed.",
            "Ответа с таким адресом и секретом нет. Ничего не изменено.",
            "Keine Antwort hat diese Adresse und dieses Geheimnis. Nichts wurde geändert.",
        )),
        RevokeOutcome::Unavailable => Some(language.pick(
            "It could not be completed just now. Please try again.",
            "Сейчас завершить не удалось. Повторите попытку.",
            "Das ließ sich gerade nicht abschließen. Bitte erneut versuchen.",
        )),
    };
    let main = html! {
        h1 { (title) }
        @if let Some(message) = message { p.outcome.done[outcome == RevokeOutcome::Closed] role="status" { (message) } }
        @if outcome != RevokeOutcome::Closed {
            p {
                (language.pick(
                    "Revoking closes the page and erases its content. It cannot be undone, and it does not reach copies that readers already hold.",
                    "Отзыв закрывает страницу и удаляет её содержимое. Его нельзя отменить, и он не затрагивает уже сохранённые копии.",
                    "Der Widerruf schließt die Seite und löscht ihren Inhalt. Er ist endgültig und erreicht keine Kopien, die Leser schon haben.",
                ))
            }
            form method="post" action={ (site.prefix()) "/revoke" } {
                label for="publicId" { (language.pick("The answer's address or id", "Адрес или идентификатор ответа", "Adresse oder Kennung der Antwort")) }
                input #publicId name="publicId" type="text" required autocomplete="off" spellcheck="false";
                label for="revokeSecret" { (language.pick("The revoke secret", "Секрет для отзыва", "Das Widerrufsgeheimnis")) }
                input #revokeSecret name="revokeSecret" type="password" required autocomplete="off";
                button type="submit" { (language.pick("Revoke for good", "Отозвать навсегда", "Endgültig widerrufen")) }
            }
        }
    };
    site.page(title, "tool", false, main)
}

pub fn closed(site: Site, why: &Closed) -> String {
    let language = site.language;
    let erased = language.pick(
        "Its content is no longer available here, and copies of it no longer stand.",
        "Его содержимое здесь больше недоступно, а копии утратили силу.",
        "Ihr Inhalt ist hier nicht mehr verfügbar, und Kopien gelten nicht mehr.",
    );
    let (title, when, text) = match why {
        Closed::Revoked(at) => (language.pick("This answer was revoked", "Этот ответ отозван", "Diese Antwort wurde widerrufen"), Some(*at), erased),
        Closed::Expired(at) => (language.pick("This answer has expired", "Срок этого ответа истёк", "Diese Antwort ist abgelaufen"), Some(*at), erased),
        Closed::PreviewOver => (
            language.pick("This preview has ended", "Предпросмотр завершён", "Diese Vorschau ist beendet"),
            None,
            language.pick("If the answer was published, it has another address.", "Если ответ опубликован, у него другой адрес.", "Wurde die Antwort veröffentlicht, hat sie eine andere Adresse."),
        ),
        Closed::Unknown => (
            language.pick("There is nothing at this address", "По этому адресу ничего нет", "Unter dieser Adresse gibt es nichts"),
            None,
            language.pick("Check that you have the whole address.", "Проверьте, полностью ли указан адрес.", "Prüfen Sie, ob die Adresse vollständig ist."),
        ),
        Closed::Held => (
            language.pick("This answer is closed for review", "Ответ закрыт на время проверки", "Diese Antwort ist zur Prüfung gesperrt"),
            None,
            language.pick("The service was restored from a backup, and the operator has not yet confirmed that it still stands.", "Сервис восстановлен из резервной копии, и оператор ещё не подтвердил, что ответ действует.", "Der Dienst wurde aus einer Sicherung wiederhergestellt; der Betreiber hat noch nicht bestätigt, dass sie gilt."),
        ),
        Closed::Failed(_) => (
            language.pick("This cannot be shown just now", "Сейчас показать невозможно", "Das lässt sich gerade nicht anzeigen"),
            None,
            language.pick("Please try again later.", "Повторите попытку позже.", "Bitte später erneut versuchen."),
        ),
    };
    site.page(
        title,
        "closed",
        false,
        html! { h1 { (title) } @if let Some(at) = when { p.standing { (time(at)) } } p { (text) } },
    )
}
