//! Asking an OpenAI-compatible service for the vectors of texts.

use answerd_api::Secret;
use serde::{Deserialize, Serialize};

use crate::outside::{Service, Trouble};

/// Servers differ in how many texts they take at once, and this is the least that is usual.
pub const MOST_TEXTS: usize = 32;
const LONGEST_REPLY: usize = 16 << 20;

pub struct EmbeddingService {
    service: Service,
    model: String,
}

#[derive(Serialize)]
struct Request<'a> {
    model: &'a str,
    input: &'a [String],
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl EmbeddingService {
    /// The address may end in `/embeddings`, in the API's base such as `/v1`, or in the host.
    pub fn new(address: &str, token: Option<Secret>, model: &str) -> Result<Self, Trouble> {
        let service = Service::private(address)?.at("/v1", "/embeddings").with_token(token).taking(LONGEST_REPLY);
        Ok(Self { service, model: model.to_owned() })
    }

    /// Gives a vector for each text, in their order.
    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, Trouble> {
        let request = serde_json::to_vec(&Request { model: &self.model, input: texts }).expect("it is plain data");
        let (status, body) = self.service.post("application/json", request).await?;
        if status != 200 {
            return Err(Trouble(format!("it answers {status}")));
        }

        let reply = serde_json::from_slice::<Reply>(&body).ok().filter(|reply| reply.data.len() == texts.len());
        let mut items = reply.ok_or_else(|| Trouble("its reply has no vector for each text".into()))?.data;
        items.sort_by_key(|item| item.index);
        Ok(items.into_iter().map(|item| item.embedding).collect())
    }
}
