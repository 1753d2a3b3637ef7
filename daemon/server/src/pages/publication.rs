//! A published page: the button that verifies it, the document, and what a reader needs to check it elsewhere.

use answerd_api::text;
use answerd_document::Digest;
use answerd_render::{Outline, Words, document, report};
use answerd_storage::{Correction, Publication};
use maud::{Markup, html};
use qrcode::QrCode;
use qrcode::render::svg;

use super::layout::{Elements, Kind, Site};

/// Who signed a document, and on what terms.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    pub origin: &'a str,
    pub is_compromised: bool,
    pub document: Digest,
    pub publication: &'a Publication,
}

pub fn publication(base_url: &str, outline: &Outline, signature: Signature) -> String {
    let site = Site { base_url, words: Words::among(&outline.language) };
    let correction = signature.publication.history.correction;
    let main = html! {
        @if let Some(correction) = correction { (corrected(site, correction)) }
        (print_head(site, signature))
        @if signature.is_compromised {
            p.banner { strong { (site.words.text("headline.compromised")) } " " (site.words.text("page.compromised")) }
        } @else if correction.is_none() {
            (standing(site, signature.publication))
        }
        div #verifier data-base=(base_url) data-public-id=(signature.publication.public_id) {}
        // Verifying puts the document from the checked bytes in its place.
        div #document {
            (Elements(|parent| document::served(parent, outline, site.words)))
            (Elements(|parent| report::not_proved(parent, site.words)))
        }
        (check_elsewhere(site, signature))
    };
    let question = text::shortened(outline.question.clone(), 160);
    let title =
        if correction.is_some() { site.words.say("page.correctedTitle", &[("question", &question)]) } else { question };
    site.page(&title, Kind::Publication, main)
}

/// An SVG image. `None` if the address is too long for a QR code.
pub fn qr_code(address: &str) -> Option<String> {
    Some(QrCode::new(address).ok()?.render::<svg::Color>().module_dimensions(4, 4).build())
}

/// What makes a printout checkable, on its first sheet. A screen does not show it.
fn print_head(site: Site, signature: Signature) -> Markup {
    let words = site.words;
    let path = format!("/a/{}", signature.publication.public_id);
    html! {
        aside.print-head {
            img src={ (site.prefix()) (path) "/qr.svg" } alt=(words.text("print.code"));
            div {
                p.kicker { (words.text("print.title")) }
                p.address { (site.base_url) (path) }
                p { (words.text("print.howTo")) }
                (fingerprint(site, signature))
            }
        }
    }
}

/// It holds nothing of the correction but its address, so it stays right when that is revoked.
fn corrected(site: Site, correction: Correction) -> Markup {
    html! {
        div.banner.corrected {
            p { strong { (site.words.text("page.corrected")) } " " (site.said("page.correctedHelp", &[("closedAt", &correction.at.to_string())])) }
            p { a href={ (site.prefix()) "/a/" (correction.public_id) } { (site.words.text("page.toCorrection")) } }
            p.print-only { (site.base_url) "/a/" (correction.public_id) }
        }
    }
}

fn standing(site: Site, publication: &Publication) -> Markup {
    html! {
        p.standing {
            (site.said("page.published", &[("publishedAt", &publication.original().0.to_string())])) " "
            @if let Some(at) = publication.renewed_at() { (site.said("page.renewed", &[("renewedAt", &at.to_string())])) " " }
            @match publication.expires_at() {
                Some(until) => strong { (site.said("page.expires", &[("expiresAt", &until.to_string())])) },
                None => (site.words.text("page.untilRevoked")),
            }
        }
    }
}

fn check_elsewhere(site: Site, signature: Signature) -> Markup {
    let words = site.words;
    let id = signature.publication.public_id;
    let path = format!("{}/a/{id}", site.prefix());
    html! {
        section.elsewhere {
            h2 { (words.text("page.keep")) }
            p { (words.text("page.keepHelp")) }
            ul.links {
                li { a href={ (path) "/download" } { (words.text("page.download")) } }
                (site.verifier_downloads())
                li { a href={ (path) "/answer.json" } { "answer.json" } }
                li { a href={ (path) "/status" } { (words.text("page.status")) } }
            }
            p { (words.text("page.commandLine")) " " code.command { "answerd verify " (site.base_url) "/a/" (id) } }
            (fingerprint(site, signature))
        }
    }
}

fn fingerprint(site: Site, signature: Signature) -> Markup {
    html! {
        p.note {
            (site.said("page.signer", &[("origin", signature.origin)])) br;
            (site.said("page.hash", &[("hash", &signature.document.to_string())]))
        }
    }
}
