//! A preview: the document as it will be published, with nothing folded, and all else that publishing discloses.

use answerd_api::text;
use answerd_document::{Calculation, Digest, Document, json};
use answerd_render::{Words, document, value_list};
use answerd_storage::Record;
use maud::{Markup, html};

use super::layout::{Elements, Kind, Site};

/// A result of more bytes than this is left to the file, which the preview links to.
const LONGEST_RESULT: usize = 256 << 10;

/// `is_shared` says whether bundles carry the plugin or package with this hash.
pub fn preview(
    base_url: &str,
    token: &str,
    document: &Document,
    record: &Record,
    is_shared: impl Fn(Digest) -> bool,
) -> String {
    let content = &document.content;
    let site = Site { base_url, words: Words::among(&content.language) };
    let words = site.words;
    let stamp = words.text(if record.publication().is_some() { "preview.copy" } else { "document.unsigned" });
    let main = html! {
        (banner(site, record))
        (Elements(|parent| document::preview(parent, content, stamp, words)))
        section.disclosure {
            h2 { (words.text("disclosure.title")) }
            p { (words.text("disclosure.help")) }
            p { (site.said("disclosure.preparedAt", &[("preparedAt", &document.prepared_at.to_string())])) }
            @for (number, calculation) in (1..).zip(&content.calculations) {
                h3 { (words.say("document.numbered", &[("number", &u32::to_string(&number))])) }
                (disclosed(site, calculation, &is_shared))
            }
            p { a href={ (site.prefix()) "/p/" (token) "/answer.json" } { (words.text("disclosure.file")) } }
        }
        (banner(site, record))
        div.watermark aria-hidden="true" { (stamp) }
    };
    let title = words.say("preview.title", &[("question", &text::shortened(content.question.clone(), 160))]);
    site.page(&title, Kind::Preview, main)
}

/// Whether it is public, and who can read this link. It never gives the public address away.
fn banner(site: Site, record: &Record) -> Markup {
    let until = record.preview_until.to_string();
    html! {
        p.banner {
            @match record.publication() {
                None => {
                    strong { (site.words.text("preview.private")) } " "
                    (site.said("preview.readers", &[("closedAt", &until)]))
                }
                Some(publication) => {
                    strong { (site.words.text("preview.public")) } " "
                    (site.said("preview.publicHelp", &[("publishedAt", &publication.original().0.to_string()), ("closedAt", &until)]))
                }
            }
        }
    }
}

/// What the document or its bundle holds of a calculation beyond its view and its request.
fn disclosed(site: Site, calculation: &Calculation, is_shared: impl Fn(Digest) -> bool) -> Markup {
    let plugin = &calculation.plugin;
    let plugin_key = if is_shared(plugin.hash) { "disclosure.sharedPlugin" } else { "disclosure.privatePlugin" };
    let length = json::canonical(&calculation.answer).len() + json::canonical(&calculation.result).len();
    let is_short = length <= LONGEST_RESULT;
    html! {
        ul {
            li { (site.said("disclosure.id", &[("id", &calculation.id)])) }
            li { (site.said(plugin_key, &[("name", &format!("{} {}", plugin.name, plugin.version))])) }
            @for package in &calculation.packages {
                @let key = if is_shared(package.files.digest()) { "disclosure.sharedPackage" } else { "disclosure.privatePackage" };
                @let files = package.files.0.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                li { (site.said(key, &[("name", &format!("{} {}", package.name, package.version)), ("files", &files)])) }
            }
            li {
                @if is_short {
                    details.full-result {
                        summary { (site.words.text("disclosure.result")) }
                        (Elements(|parent| value_list(parent, &calculation.answer)))
                        (Elements(|parent| value_list(parent, &calculation.result)))
                    }
                } @else {
                    (site.words.text("disclosure.longResult"))
                }
            }
        }
    }
}
