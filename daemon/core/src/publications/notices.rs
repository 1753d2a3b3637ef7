//! What a person should know of a document before publishing it.

use answerd_api::tools::Notice;
use answerd_document::{Calculation, Content};
use answerd_plugin::abi::COMPUTED;
use answerd_plugin::view::{Block, View};
use serde::Deserialize;

/// Our own notices and those of the view, for each calculation.
pub fn notices(content: &Content) -> Vec<Notice> {
    content.calculations.iter().flat_map(|calculation| notices_of(calculation, &content.language)).collect()
}

/// The sentences that a view gives as its verdict.
pub fn verdict_of(view: &View) -> String {
    let verdicts =
        view.blocks.iter().filter_map(|it| if let Block::Verdict { text, .. } = it { Some(&**text) } else { None });
    verdicts.collect::<Vec<_>>().join(" ")
}

fn notices_of(calculation: &Calculation, document_language: &str) -> Vec<Notice> {
    let notice = |code: &str, text| Notice { calculation_id: calculation.id.clone(), code: code.to_owned(), text };
    let view = View::deserialize(&calculation.view).unwrap_or_default();

    let mut notices = Vec::new();
    if let Some(status) = calculation.answer["evaluationStatus"].as_str()
        && status != COMPUTED
    {
        notices.push(notice("NOT_COMPUTED", format!("This calculation ended with the status {status}.")));
    }
    if let Some(language) = view.language
        && !document_language.starts_with(&language)
    {
        let text = format!(
            "This answer is worded in {language:?}, and the document is in {document_language:?}. Where the producer \
             takes `language`, ask again with it."
        );
        notices.push(notice("OTHER_LANGUAGE", text));
    }
    for block in view.blocks {
        if let Block::Notice { code, text } = block {
            notices.push(notice(&code, text));
        }
    }
    notices
}
