//! Links as they arrive: often with the end of the sentence that they stood in, or changed by a mail program.

use answerd_document::Address;
use axum::http::Uri;
use percent_encoding::percent_decode_str;

/// The address that was meant. `None` when it is the one that was given.
pub fn as_meant(uri: &Uri) -> Option<Uri> {
    let given = uri.path();
    let decoded = percent_decode_str(given).decode_utf8().ok()?;
    let trimmed = Address::trim_end(&decoded);
    let path = match page_in(trimmed) {
        Some(public_id) => format!("/a/{public_id}"),
        // A path with an escape before its end is left alone, since decoding could change its meaning.
        None if trimmed.is_empty() || trimmed == given || !given.starts_with(trimmed) => return None,
        None => trimmed.to_owned(),
    };
    uri.query().map_or_else(|| path.parse(), |query| format!("{path}?{query}").parse()).ok()
}

/// The public id, if the path leads to a page and to nothing below it.
fn page_in(path: &str) -> Option<String> {
    let mut segments = path.rsplit('/');
    let (last, folder) = (segments.next()?, segments.next()?);
    folder.eq_ignore_ascii_case("a").then(|| Address::read(last).ok()?.public_id).flatten()
}
