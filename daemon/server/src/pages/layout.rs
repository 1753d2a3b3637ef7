//! What is around every page: its head, the site's header and its links.

use answerd_render::{Element, Words, write_html};
use maud::{DOCTYPE, Markup, Render, html};

use super::assets::{self, Script};

/// Where the service is, and the language in which it speaks.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub base_url: &'a str,
    pub words: &'a Words,
}

/// What kind of page it is, which decides its body's class, its script and its links.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Home,
    Publication,
    Preview,
    Verifier,
    Form,
    Closed,
    Console,
}

/// Puts what a layout of the renderer writes into a template.
pub(super) struct Elements<F: Fn(&mut Element)>(pub F);

impl<F: Fn(&mut Element)> Render for Elements<F> {
    fn render_to(&self, html: &mut String) {
        write_html(html, &self.0);
    }
}

impl Site<'_> {
    /// The public URL's path, without a last slash. Links within the site start with it.
    pub fn prefix(&self) -> &str {
        self.base_url.match_indices('/').nth(2).map_or("", |(start, _)| &self.base_url[start..])
    }

    /// To another page of the site, in this one's language.
    pub(super) fn link(self, path: &str) -> String {
        format!("{}{path}?language={}", self.prefix(), self.words.tag())
    }

    /// A text with its values.
    pub(super) fn said(self, key: &str, values: &[(&str, &str)]) -> impl Render {
        Elements(move |parent| self.words.phrase(parent, key, values))
    }

    /// The keys and the offline verifier, as items of a list.
    pub(super) fn verifier_downloads(self) -> Markup {
        let prefix = self.prefix();
        html! {
            li { a href={ (prefix) "/keys" } download="keys.json" { (self.words.text("site.keys")) } }
            li {
                a href=(self.link("/verify.html")) download="verify.html" {
                    (self.words.text("site.offlineVerifier"))
                }
            }
        }
    }

    /// The links to the style sheet and to a script.
    pub(super) fn head(self, script: Option<Script>) -> Markup {
        let prefix = self.prefix();
        html! {
            link rel="stylesheet" href={ (prefix) "/assets/style.css?" (*assets::VERSION) };
            @if let Some(script) = script {
                script defer src={ (prefix) "/assets/" (script.name(self.words)) "?" (*assets::VERSION) } {}
            }
        }
    }

    pub(super) fn page(self, title: &str, kind: Kind, main: Markup) -> String {
        let prefix = self.prefix();
        let words = self.words;
        let head = self.head(matches!(kind, Kind::Publication | Kind::Verifier).then_some(Script::Verifier));
        let body = html! {
            header.site {
                a.brand href={ (prefix) "/" } { "answerd" }
                nav aria-label="answerd" {
                    // A publication has its own button, which this link must not be taken for.
                    @if kind != Kind::Publication { a href=(self.link("/verify")) { (words.text("site.verifyBundle")) } }
                    a href=(self.link("/revoke")) { (words.text("site.revoke")) }
                }
            }
            main { (main) }
        };
        frame(words, title, kind, head, body)
    }
}

pub(super) fn frame(words: &Words, title: &str, kind: Kind, head: Markup, body: Markup) -> String {
    let class = match kind {
        Kind::Home => "home",
        Kind::Publication => "publication",
        Kind::Preview => "preview",
        Kind::Verifier | Kind::Form => "tool",
        Kind::Closed => "closed",
        Kind::Console => "console",
    };
    let page = html! {
        (DOCTYPE)
        html lang=(words.tag()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (answerd_render::inert(title, &['\n'])) }
                (head)
            }
            body class=(class) { (body) }
        }
    };
    page.into_string()
}
