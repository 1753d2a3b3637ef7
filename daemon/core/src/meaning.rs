//! Matches by meaning, from an embeddings service. It is sent the query and the labels, and nothing else.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};

use answerd_api::text::shortened;
use answerd_api::tools::{Match, Neural};
use answerd_client::Trouble;
use answerd_client::embeddings::{EmbeddingService, MOST_TEXTS};
use anyhow::Context;

use crate::settings::Settings;

const DEFAULT_MODEL: &str = "text-embedding-3-small";
const MOST_MATCHES: usize = 5;
/// In bytes. Small models take no more than some hundred tokens.
const LONGEST_TEXT: usize = 600;
/// Of the labels that are kept, those of removed packages go once there are so many.
const MOST_KEPT: usize = 20_000;
/// How long a search waits. The labels' vectors are still fetched after that, for the next search.
const PATIENCE: Duration = Duration::from_secs(3);
/// After so long a wait, searches are lexical for this time, so that a service which hangs does not slow them all.
const PAUSE: Duration = Duration::from_secs(10);

pub struct Meanings(Option<Arc<Index>>);

/// Something that a search can find.
pub struct Candidate {
    pub id: String,
    pub title: String,
    pub package: Option<String>,
    /// The closest one counts.
    pub labels: Vec<String>,
}

/// An embedding, scaled to the length 1.
type Vector = Vec<f32>;

struct Index {
    service: EmbeddingService,
    /// By label. No query is kept.
    vectors: RwLock<HashMap<String, Vector>>,
    fetching: Arc<tokio::sync::Mutex<()>>,
    timed_out: Mutex<Option<Instant>>,
}

impl Meanings {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        let Some(url) = &settings.neural_url else { return Ok(Self(None)) };
        let model = settings.neural_model.as_deref().unwrap_or(DEFAULT_MODEL);
        let service = EmbeddingService::new(url, settings.neural_token.clone(), model).context("LAW_NEURAL_URL")?;
        let index =
            Index { service, vectors: RwLock::default(), fetching: Arc::default(), timed_out: Mutex::default() };
        Ok(Self(Some(Arc::new(index))))
    }

    pub async fn closest(&self, query: &str, candidates: impl Iterator<Item = Candidate>) -> Neural {
        let Some(index) = &self.0 else { return Neural::default() };
        match index.search_in_time(query, candidates.collect()).await {
            Ok(matches) => Neural { active: true, problem: None, matches },
            Err(trouble) => Neural { problem: Some(format!("the embeddings service: {trouble}")), ..Neural::default() },
        }
    }
}

impl Index {
    async fn search_in_time(self: &Arc<Self>, query: &str, candidates: Vec<Candidate>) -> Result<Vec<Match>, Trouble> {
        let too_slow = || Trouble("it did not answer in time".into());
        if self.timed_out.lock().expect("not poisoned").is_some_and(|at| at.elapsed() < PAUSE) {
            return Err(too_slow());
        }
        tokio::time::timeout(PATIENCE, self.search(query, candidates)).await.unwrap_or_else(|_| {
            *self.timed_out.lock().expect("not poisoned") = Some(Instant::now());
            Err(too_slow())
        })
    }

    async fn search(self: &Arc<Self>, query: &str, candidates: Vec<Candidate>) -> Result<Vec<Match>, Trouble> {
        let wanted = self.embed(&[query.to_owned()]).await?.remove(0);
        let labels: BTreeSet<_> = candidates.iter().flat_map(|candidate| &candidate.labels).cloned().collect();
        if !self.missing(&labels, wanted.len()).is_empty() {
            let turn = self.fetching.clone().lock_owned().await;
            let index = self.clone();
            let size = wanted.len();
            let fetch = tokio::spawn(async move { index.fetch(labels, size).await.map(|()| drop(turn)) });
            fetch.await.map_err(|error| Trouble(error.to_string()))??;
        }

        let vectors = self.vectors.read().expect("not poisoned");
        let scored = |Candidate { id, title, package, labels }| {
            let cosines = labels.iter().filter_map(|label| vectors.get(label)).map(|vector| dot(vector, &wanted));
            let score = (f64::from(cosines.reduce(f32::max)?) * 1000.0).round() / 1000.0;
            Some(Match { id, title, package, score })
        };
        let mut matches: Vec<_> = candidates.into_iter().filter_map(scored).collect();
        matches.sort_by(|one, other| other.score.total_cmp(&one.score));
        matches.truncate(MOST_MATCHES);
        Ok(matches)
    }

    /// The labels that have no vector of this size. One of another size is from a model that the service had before.
    fn missing(&self, labels: &BTreeSet<String>, size: usize) -> Vec<String> {
        let vectors = self.vectors.read().expect("not poisoned");
        labels.iter().filter(|label| vectors.get(*label).is_none_or(|known| known.len() != size)).cloned().collect()
    }

    async fn fetch(&self, labels: BTreeSet<String>, size: usize) -> Result<(), Trouble> {
        for some in self.missing(&labels, size).chunks(MOST_TEXTS) {
            let fetched = self.embed(some).await?;
            self.vectors.write().expect("not poisoned").extend(some.iter().cloned().zip(fetched));
        }

        let mut vectors = self.vectors.write().expect("not poisoned");
        if vectors.len() > MOST_KEPT {
            vectors.retain(|label, _| labels.contains(label));
        }
        Ok(())
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vector>, Trouble> {
        let texts: Vec<_> = texts.iter().map(|text| shortened(text.clone(), LONGEST_TEXT)).collect();
        let vectors = self.service.embed(&texts).await?.into_iter().map(of_length_one);
        vectors.collect::<Option<_>>().ok_or_else(|| Trouble("one of its vectors has no length".into()))
    }
}

fn of_length_one(vector: Vec<f32>) -> Option<Vector> {
    let length = dot(&vector, &vector).sqrt();
    length.is_normal().then(|| vector.iter().map(|part| part / length).collect())
}

fn dot(one: &[f32], other: &[f32]) -> f32 {
    one.iter().zip(other).map(|(mine, theirs)| mine * theirs).sum()
}
