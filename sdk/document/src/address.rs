//! The one reader of addresses. It takes a link as people paste it: inside a sentence, with tracking parameters or a
//! fragment, without its scheme, or wrapped by a mail filter.

use std::collections::BTreeSet;
use std::net::IpAddr;

use serde::Serialize;
use url::Url;

const SEPARATORS: &str = "<>()|^\"'`“”‘’«»„";
const CLOSING_PUNCTUATION: &str = ".,;:!?]}*…。，";

/// Pages of a site that a reader may give for the site itself.
const SITE_PAGES: [&str; 5] = ["", "verify", "verify.html", "keys", "revoke"];

/// A bundle and a keys file have names that could be a site's.
const FILE_ENDINGS: [&str; 2] = [".zip", ".json"];

const ID_DIGITS: usize = 32;

/// A page, a site, or a public id alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Address {
    /// Without a last slash.
    pub site: Option<String>,
    /// In lower case.
    pub public_id: Option<String>,
}

/// What a text is instead of an address. Its words are in the locales, under `address.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum NoAddress {
    None,
    Preview,
    Several,
}

impl Address {
    pub fn read(text: &str) -> Result<Self, NoAddress> {
        let visible = text.replace(is_invisible, "");
        let words: Vec<_> = visible.split(is_separator).filter(|word| !word.is_empty()).collect();
        let mut read: Vec<_> = words.iter().map(|word| read_word(word, true)).collect();
        // Among other words, a site's bare name could as well be a file's.
        if let ([word], [Err(NoAddress::None)]) = (&words[..], &read[..])
            && !FILE_ENDINGS.iter().any(|ending| word.ends_with(ending))
        {
            read = vec![read_word(&format!("{word}/"), true)];
        }

        let has_page = read.iter().flatten().any(|address| address.public_id.is_some());
        if !has_page && read.contains(&Err(NoAddress::Preview)) {
            return Err(NoAddress::Preview);
        }

        let candidates = || read.iter().flatten().filter(|address| address.public_id.is_some() == has_page);
        let mut sites: BTreeSet<_> = candidates().filter_map(|address| address.site.clone()).collect();
        let mut ids: BTreeSet<_> = candidates().filter_map(|address| address.public_id.clone()).collect();
        match sites.len().max(ids.len()) {
            0 => Err(NoAddress::None),
            1 => Ok(Self { site: sites.pop_first(), public_id: ids.pop_first() }),
            _ => Err(NoAddress::Several),
        }
    }

    /// The token in a preview's link.
    pub fn preview_token(text: &str) -> Option<&str> {
        let (_, rest) = text.rsplit_once("/p/")?;
        let digits = hex_digits(rest);
        (digits >= ID_DIGITS).then(|| &rest[..digits])
    }

    /// A link without the punctuation and slashes that were copied after it.
    pub fn trim_end(link: &str) -> &str {
        link.trim_end_matches(|letter| {
            letter == '/' || CLOSING_PUNCTUATION.contains(letter) || is_separator(letter) || is_invisible(letter)
        })
    }
}

/// Whether traffic to this host never leaves the machine, so that it needs no TLS.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

/// `may_wrap` says whether to look for a link inside its query.
fn read_word(word: &str, may_wrap: bool) -> Result<Address, NoAddress> {
    let Some(url) = url_in(word.trim_end_matches(|letter| CLOSING_PUNCTUATION.contains(letter))) else {
        let public_id = word.rsplit('/').find_map(public_id_in).ok_or(NoAddress::None)?;
        return Ok(Address { site: None, public_id: Some(public_id) });
    };

    let segments: Vec<_> = url.path().split('/').skip(1).collect();
    let origin = url.origin().ascii_serialization();
    let site_up_to = |length: usize| Some([&[&*origin], &segments[..length]].concat().join("/"));
    let last_pair = |name: &str, fits: &dyn Fn(&str) -> bool| {
        segments.windows(2).rposition(|pair| pair[0].eq_ignore_ascii_case(name) && fits(pair[1]))
    };

    if let Some(page) = last_pair("a", &|next| public_id_in(next).is_some()) {
        return Ok(Address { site: site_up_to(page), public_id: public_id_in(segments[page + 1]) });
    }
    if last_pair("p", &|next| hex_digits(next) >= ID_DIGITS).is_some() {
        return Err(NoAddress::Preview);
    }
    if last_pair("a", &|next| hex_digits(next) >= 4).is_some() {
        return Err(NoAddress::None);
    }

    let mut wrapped = url.query_pairs().filter(|_| may_wrap).map(|(_, value)| read_word(&value, false));
    let is_link = |inner: &Result<Address, NoAddress>| {
        matches!(inner, Err(NoAddress::Preview) | Ok(Address { site: Some(_), public_id: Some(_) }))
    };
    wrapped.find(is_link).unwrap_or_else(|| {
        let last = segments.iter().rposition(|segment| !SITE_PAGES.contains(segment));
        Ok(Address { site: site_up_to(last.map_or(0, |last| last + 1)), public_id: None })
    })
}

/// A word's web address. It gets `https` unless it is on this machine, since nothing else is ever asked over HTTP.
fn url_in(word: &str) -> Option<Url> {
    let mut url = if starts_with_host(word) {
        Url::parse(&format!("http://{word}")).ok()?
    } else {
        let lower = word.to_ascii_lowercase();
        let scheme = [lower.find("http://"), lower.find("https://")].into_iter().flatten().min()?;
        Url::parse(&word[scheme..]).ok()?
    };
    if !is_loopback(url.host_str()?) {
        url.set_scheme("https").ok()?;
    }
    Some(url)
}

/// Whether it starts like `example.org/` or `localhost:8722/`.
fn starts_with_host(word: &str) -> bool {
    let Some((authority, _)) = word.split_once('/') else { return false };
    let (host, port) = authority.split_once(':').unwrap_or((authority, "80"));
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
    let is_name = host.eq_ignore_ascii_case("localhost") || (host.contains('.') && host.split('.').all(is_label));
    is_name && !port.is_empty() && port.chars().all(|digit| digit.is_ascii_digit())
}

/// The id that starts a path segment, whatever punctuation follows it.
fn public_id_in(segment: &str) -> Option<String> {
    let is_id =
        hex_digits(segment) == ID_DIGITS && !segment[ID_DIGITS..].starts_with(|it: char| it.is_ascii_alphanumeric());
    is_id.then(|| segment[..ID_DIGITS].to_ascii_lowercase())
}

/// How many hex digits it starts with.
fn hex_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_hexdigit).count()
}

fn is_separator(letter: char) -> bool {
    letter.is_whitespace() || SEPARATORS.contains(letter)
}

/// What chat programs and word processors put into a link unseen.
fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}
