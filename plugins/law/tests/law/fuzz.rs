//! Seeded mutations of real packages. `FUZZ_ROUNDS` sets how many each package gets.

use std::fs;
use std::panic::catch_unwind;
use std::path::Path;

use answerd_plugin::Files;
use fastrand::Rng;

use crate::support::{LIBRARY, load, run};

/// A path and its text.
type Source = (String, String);

/// Separated by single spaces.
const ODDITIES: &str = "( ) , -> : \" \\ # { } {x} - . / ≤ é e\u{301} 𝔸 ² \u{feff} \r \n _ not normally unless \
    0 -1 1.5 999999999999999999999999999999 0000-01-01 9999-12-31 2026-02-30 count(where round( legal_time";

#[test]
fn a_mutated_test_package_loads_or_is_refused_with_a_position() {
    fuzz(&[("library.rules".to_owned(), LIBRARY.to_owned())], 1000);
}

#[test]
fn a_mutated_bundled_package_loads_or_is_refused_with_a_position() {
    for name in ["de-bgb-periods", "kz-labour-code", "us-flsa"] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../corpus").join(name);
        let read =
            |entry: fs::DirEntry| (entry.file_name().into_string().unwrap(), fs::read_to_string(entry.path()).unwrap());
        let mut sources: Vec<Source> = fs::read_dir(folder).unwrap().map(Result::unwrap).map(read).collect();
        sources.sort();
        fuzz(&sources, 80);
    }
}

fn fuzz(original: &[Source], default_rounds: u64) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(default_rounds, |rounds| rounds.parse().unwrap());
    let mut loaded = 0;
    for seed in 0..rounds {
        let (mut random, mut sources) = (Rng::with_seed(seed), original.to_vec());
        let file = random.usize(..sources.len());
        for _ in 0..random.usize(1..3) {
            sources[file].1 = mutate(&sources[file].1, &mut random);
        }
        let Ok(is_loaded) = catch_unwind(|| loads(&sources, seed)) else {
            panic!("seed {seed} made this of {}:\n{}", sources[file].0, sources[file].1);
        };
        loaded += u64::from(is_loaded);
    }
    assert!(rounds < default_rounds || (0 < loaded && loaded < rounds), "{loaded} of {rounds} mutations loaded");
}

/// A package that loads must also survive one of its examples.
fn loads(sources: &[Source], seed: u64) -> bool {
    let refusal = match load(&Files::from_iter(sources.iter().cloned())) {
        Ok((info, law)) => {
            if let Some(example) = Rng::with_seed(seed).choice(&info.examples) {
                run(&law, &example.producer, &example.request);
            }
            return true;
        }
        Err(refusal) => refusal,
    };
    // A declaration that is absent has no place.
    if !refusal.message.starts_with("no .rules file has the declaration") {
        let is_inside = refusal.path.as_deref().and_then(|position| is_inside(sources, position));
        assert_eq!(is_inside, Some(true), "{refusal:?}");
    }
    false
}

fn is_inside(sources: &[Source], position: &str) -> Option<bool> {
    let [path, line, column] = position.split(':').collect::<Vec<_>>()[..] else { return None };
    let text = sources.iter().find(|(known, _)| known == path)?.1.replace("\r\n", "\n");
    let line = text.split(['\n', '\r']).nth(line.parse::<usize>().ok()?.checked_sub(1)?)?;
    Some((1..=line.chars().count() + 1).contains(&column.parse::<usize>().ok()?))
}

/// Works on words, so that many mutations pass the parser and reach the checker.
fn mutate(text: &str, random: &mut Rng) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_word = |letter: &char| letter.is_alphanumeric() || *letter == '_';
    let chunks = letters.chunk_by(|a, b| (is_word(a) && is_word(b)) || (a.is_whitespace() && b.is_whitespace()));
    let mut words: Vec<String> = chunks.map(|word| word.iter().collect()).collect();
    let visible: Vec<_> = (0..words.len()).filter(|&index| !words[index].trim().is_empty()).collect();
    let (Some(&at), Some(&other)) = (random.choice(&visible), random.choice(&visible)) else { return String::new() };
    let oddities: Vec<_> = ODDITIES.split(' ').collect();
    let oddity = oddities[random.usize(..oddities.len())];
    match random.u8(..10) {
        0 => words[at].clear(),
        1 => words[at].push_str(oddity),
        2 | 3 => words[at] = oddity.to_owned(),
        4 => words.truncate(at),
        5 => words.swap(at, other),
        6 => words[at] = words[other..].iter().take(random.usize(1..40)).map(String::as_str).collect(),
        _ => words[at] = words[other].clone(),
    }
    words.concat()
}
