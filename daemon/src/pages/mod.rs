//! The pages that people read. maud escapes all text, and no page needs a script.

pub mod assets;
mod blocks;
mod document;
mod site;
mod words;

use answerd_storage::PreparationId;
use axum::body::Bytes;
pub use document::{Standing, document};
use maud::{DOCTYPE, Markup, Render, html};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
pub use site::{RevokeOutcome, closed, home, offline_verifier, revoke, verify};
pub use words::Language;

const CACHE_BYTES: u64 = 32 << 20;

/// Rendered public pages. A page never changes, and whether it may be shown is checked before this is asked.
pub struct PageCache(Cache<PreparationId, Bytes, ByLength>);

#[derive(Clone)]
struct ByLength;

/// Where the service is, and the language in which it speaks.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub base_url: &'a str,
    pub language: Language,
}

/// Someone else's text. Characters that would reorder the words around it are shown as escapes.
struct Plain<'a>(&'a str);

impl PageCache {
    pub fn get(&self, id: PreparationId) -> Option<Bytes> {
        self.0.get(&id)
    }

    pub fn keep(&self, id: PreparationId, page: Bytes) {
        self.0.insert(id, page);
    }

    pub fn forget(&self, id: PreparationId) {
        self.0.remove(&id);
    }
}

impl Default for PageCache {
    fn default() -> Self {
        Self(Cache::with_weighter(4096, CACHE_BYTES, ByLength))
    }
}

impl Weighter<PreparationId, Bytes> for ByLength {
    fn weight(&self, _: &PreparationId, page: &Bytes) -> u64 {
        page.len() as u64
    }
}

impl Site<'_> {
    /// The public URL's path, without a last slash. Links within the site start with it.
    pub fn prefix(&self) -> &str {
        self.base_url.match_indices('/').nth(2).map_or("", |(start, _)| &self.base_url[start..])
    }

    /// `kind` is the body's class.
    fn page(self, title: &str, kind: &str, has_verifier: bool, main: Markup) -> String {
        let (prefix, language) = (self.prefix(), self.language);
        let head = html! {
            link rel="stylesheet" href={ (prefix) "/assets/style.css" };
            @if has_verifier { script defer src={ (prefix) "/assets/verify.js" } {} }
        };
        let body = html! {
            header.site {
                a.brand href={ (prefix) "/" } { "answerd" }
                nav aria-label="answerd" {
                    a href={ (prefix) "/verify" } { (language.pick("Verify", "Проверить", "Prüfen")) }
                    a href={ (prefix) "/revoke" } { (language.pick("Revoke", "Отозвать", "Widerrufen")) }
                }
            }
            main { (main) }
        };
        frame(language, title, kind, head, body)
    }
}

fn frame(language: Language, title: &str, kind: &str, head: Markup, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang=(language.tag()) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (Plain(title)) }
                (head)
            }
            body class=(kind) { (body) }
        }
    };
    page.into_string()
}

impl Render for Plain<'_> {
    fn render_to(&self, buffer: &mut String) {
        crate::text::escaped(self.0, |letter| crate::text::is_unsafe(letter) && !matches!(letter, '\n' | '\r' | '\t'))
            .render_to(buffer);
    }
}
