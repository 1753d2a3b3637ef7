//! A bundle as a person receives it: under a name that says what it is, with a note that says how to check it.

use answerd_document::{Bundle, Digest, Instant, ZippedArtifacts};
use answerd_render::Words;
use serde::Deserialize;

/// The most letters of the question that a file name takes.
const LONGEST_TITLE: usize = 48;

pub struct Download {
    pub name: String,
    pub zip: Vec<u8>,
}

/// The two fields of a document that are needed here.
#[derive(Default, Deserialize)]
struct Heading {
    language: String,
    question: String,
}

impl Download {
    /// Neither the name nor the note holds the public id, so passing the file on does not give the address away.
    pub fn of(
        bundle: &Bundle,
        artifacts: &ZippedArtifacts,
        base_url: &str,
        published_at: Instant,
        document: Digest,
    ) -> Self {
        let heading: Heading = serde_json::from_slice(&bundle.answer).unwrap_or_default();
        let readme = Words::among(&heading.language).say("bundle.readme", &[("site", base_url)]);

        let mut parts = vec!["answer".to_owned(), published_at.to_string()[..10].to_owned()];
        parts.extend(first_words(&heading.question));
        parts.push(document.hex()[..8].to_owned());
        Self { name: format!("{}.zip", parts.join("-")), zip: bundle.to_zip_with(artifacts, &readme) }
    }
}

/// Letters and digits only, in lower case.
fn first_words(question: &str) -> Vec<String> {
    let mut room = LONGEST_TITLE;
    let mut words = Vec::new();
    for word in question.to_lowercase().split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
    {
        let length = word.chars().count();
        if length > room && !words.is_empty() {
            break;
        }
        words.push(word.chars().take(room).collect());
        room = room.saturating_sub(length + 1);
    }
    words
}
