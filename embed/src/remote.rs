//! An OpenAI-compatible embeddings endpoint.

use serde::Deserialize;
use serde_json::json;

use crate::http::{Client, Redirects};
use crate::{BadReply, Embedder, Error, Role, clip, setting, to_unit_length};

// OpenAI allows 8,192 tokens in a text and 300,000 in a request. A token is at least one byte, so
// limits in bytes keep to both without its tokenizer.
const MAX_TEXT_BYTES: usize = 8_000;
const MAX_BATCH_BYTES: usize = 300_000;
/// OpenAI allows 2,048, but a slow server must answer a batch before the timeout.
const MAX_BATCH_TEXTS: usize = 256;
const MAX_REPLY_BYTES: u64 = 256 << 20;

pub(crate) struct Remote {
    endpoint: Endpoint,
    dimensions: usize,
}

struct Endpoint {
    client: Client,
    url: String,
    model: String,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: Option<usize>,
    /// JSON has no NaN, so servers write `null` for it.
    embedding: Vec<Option<f32>>,
}

impl Remote {
    pub fn connect(base: &str, model: &str) -> Result<Self, Error> {
        let base = base.trim_end_matches('/').trim_end_matches("/embeddings");
        let url = format!("{base}/embeddings");
        // OpenAI's key goes to OpenAI alone.
        let key = setting("LAZARETTO_EMBED_API_KEY").or_else(|| {
            setting("OPENAI_API_KEY").filter(|_| url.starts_with("https://api.openai.com/"))
        });
        let client = Client::new(key, Redirects::Return);
        let endpoint = Endpoint { client, url, model: model.into() };
        let dimensions = endpoint.embed(&["lazaretto"])?.concat().len();
        Ok(Self { endpoint, dimensions })
    }
}

impl Embedder for Remote {
    fn dimensions(&self) -> usize {
        self.dimensions
    }

    fn embed(&self, texts: &[&str], _: Role) -> Result<Vec<f32>, Error> {
        // The API refuses an empty string.
        let clipped = texts.iter().map(|text| clip(text, MAX_TEXT_BYTES));
        let texts: Vec<&str> =
            clipped.map(|text| if text.is_empty() { " " } else { text }).collect();
        let mut vectors = Vec::with_capacity(texts.len() * self.dimensions);
        let mut rest = texts.as_slice();
        while !rest.is_empty() {
            let batch;
            (batch, rest) = rest.split_at(batch_length(rest));
            for vector in self.endpoint.embed(batch)? {
                if vector.len() != self.dimensions {
                    let (expected, found) = (self.dimensions, vector.len());
                    let problem = BadReply::Dimensions { expected, found };
                    return Err(Error::reply(&self.endpoint.url, problem));
                }
                vectors.extend(vector);
            }
        }
        Ok(vectors)
    }
}

impl Endpoint {
    /// Halves a batch that the server finds too large.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        match self.post(texts) {
            Err(Error::Status { status: 413, .. }) if texts.len() > 1 => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.embed(first)?, self.embed(second)?].concat())
            }
            body => parse(&body?, texts.len()).map_err(|problem| Error::reply(&self.url, problem)),
        }
    }

    fn post(&self, texts: &[&str]) -> Result<Vec<u8>, Error> {
        let request = json!({ "model": self.model, "input": texts, "encoding_format": "float" });
        let reply = self.client.post(&self.url, &request)?.into_with_config();
        let bytes = reply.limit(MAX_REPLY_BYTES).read_to_vec();
        bytes.map_err(|cause| Error::unreachable(&self.url, cause))
    }
}

fn batch_length(texts: &[&str]) -> usize {
    let mut bytes = 0;
    let fits = |text: &&&str| {
        bytes += text.len();
        bytes <= MAX_BATCH_BYTES
    };
    texts.iter().take(MAX_BATCH_TEXTS).take_while(fits).count()
}

/// Unit vectors in the order of their `index`; an item without one keeps its place.
fn parse(body: &[u8], expected: usize) -> Result<Vec<Vec<f32>>, BadReply> {
    let Reply { data } = serde_json::from_slice(body).map_err(BadReply::Malformed)?;
    if data.len() != expected {
        return Err(BadReply::Count { expected, found: data.len() });
    }
    let mut vectors = vec![Vec::new(); expected];
    for (place, item) in data.into_iter().enumerate() {
        let slot = vectors.get_mut(item.index.unwrap_or(place));
        let vector = slot.filter(|vector| vector.is_empty()).ok_or(BadReply::Index)?;
        vector.extend(item.embedding.iter().map(|value| value.unwrap_or(f32::NAN)));
        to_unit_length(vector).ok_or(BadReply::Degenerate)?;
    }
    Ok(vectors)
}
