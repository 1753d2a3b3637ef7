//! Finding forms by a question in ordinary words.

use rust_stemmers::{Algorithm, Stemmer};

use super::Heading;

/// A word in the title counts so many times as much as one among the keywords.
const TITLE_WEIGHT: f64 = 2.5;
/// A form that scores less than this share of the best is left out.
const LEAST_SHARE: f64 = 0.3;
/// A word of so many letters may also be one part of a compound.
const SHORTEST_PART: usize = 5;
const MOST_TERMS: usize = 32;

/// Words that say nothing about a question's subject.
const FILLERS: &str = "a am an and are at be by can do does for from has have i if in is it me my of on or our the to was \
    we what with you als am auf bei das dem den der des die ein eine einen er es fur ich im ist kann mein meine mich mir mit \
    muss sie sind und von was wir wird zu а в и или как ли мне мой моя на не о по с у что я";

/// A word of the query.
struct Term {
    word: String,
    /// Its start, without what may be an ending.
    stem: String,
}

/// The forms that match, best first. A query without a telling word matches all.
pub fn search(headings: Vec<Heading>, query: &str) -> Vec<Heading> {
    let mut asked = words(query);
    asked.retain(|word| FILLERS.split_whitespace().all(|filler| filler != word));
    // A number is more often the asker's own fact than an article that a title cites.
    if asked.iter().any(|word| word.parse::<u64>().is_err()) {
        asked.retain(|word| word.parse::<u64>().is_err());
    }
    asked.sort();
    asked.dedup();
    if asked.is_empty() {
        return headings;
    }

    let texts: Vec<_> = headings.iter().map(|it| (words(&it.form.title), words(&other_words(it)))).collect();
    let mut scores = vec![0.0; headings.len()];
    for term in asked.into_iter().take(MOST_TERMS).map(Term::new) {
        let weigh = |(title, rest): &(Vec<_>, Vec<_>)| (TITLE_WEIGHT * term.match_in(title)).max(term.match_in(rest));
        let weights: Vec<_> = texts.iter().map(weigh).collect();
        let matches = weights.iter().filter(|&&weight| weight > 0.0).count();
        let rarity = (1.0 + headings.len() as f64 / matches.max(1) as f64).ln();
        for (score, weight) in scores.iter_mut().zip(weights) {
            *score += weight * rarity;
        }
    }

    let least = LEAST_SHARE * scores.iter().copied().fold(0.0, f64::max);
    let mut scored: Vec<_> = scores.into_iter().zip(headings).filter(|(score, _)| *score > least).collect();
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    scored.into_iter().map(|(_, heading)| heading).collect()
}

impl Term {
    /// The query's language is not known, so the shortest of the stems counts.
    fn new(word: String) -> Self {
        let stems = [Algorithm::English, Algorithm::German, Algorithm::Russian].map(|language| {
            let stem = Stemmer::create(language).stem(&word);
            word.chars().zip(stem.chars()).take_while(|(own, kept)| own == kept).map(|(own, _)| own).collect::<String>()
        });
        let stem = stems.into_iter().filter(|stem| letters(stem) >= 3).min_by_key(String::len);
        Self { stem: stem.unwrap_or_else(|| word.clone()), word }
    }

    /// 1 for the word in any of its forms, and a half for a part of a compound.
    fn match_in(&self, text: &[String]) -> f64 {
        let is_a_form = |word: &String| match (word.strip_prefix(&self.stem), letters(&self.stem)) {
            (Some(ending), ..3) => ending.is_empty(),
            (Some(ending), 3..SHORTEST_PART) => letters(ending) <= 3,
            (ending, _) => ending.is_some(),
        };
        let shares_a_part = |word: &String| {
            let is_inside = letters(&self.stem) >= SHORTEST_PART && word.contains(&self.stem);
            is_inside || (letters(word) >= SHORTEST_PART && self.word.contains(word))
        };
        if text.iter().any(is_a_form) {
            1.0
        } else if text.iter().any(shares_a_part) {
            0.5
        } else {
            0.0
        }
    }
}

fn other_words(heading: &Heading) -> String {
    format!("{} {}", heading.id, heading.form.keywords)
}

/// A text's words in lower case, and without the dots that people often leave off letters.
fn words(text: &str) -> Vec<String> {
    let plain = text.to_lowercase().replace('ä', "a").replace('ö', "o").replace('ü', "u").replace('ё', "е");
    plain.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn letters(word: &str) -> usize {
    word.chars().count()
}
