//! An answer that is written and compressed once, however many viewers ask for it.

use std::{io::Write, sync::Arc};

use axum::http::{HeaderMap, header::ACCEPT_ENCODING};
use bytes::Bytes;
use flate2::{Compression, write::GzEncoder};
use serde::Serialize;
use tokio::{sync::OnceCell, task::spawn_blocking};

pub(super) struct Document {
    pub(super) media_type: &'static str,
    plain: Arc<Bytes>,
    gzipped: OnceCell<Arc<Bytes>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Plain,
    Gzip,
}

impl Document {
    pub(super) fn new(media_type: &'static str, bytes: impl Into<Bytes>) -> Self {
        Self { media_type, plain: Arc::new(bytes.into()), gzipped: OnceCell::new() }
    }

    pub(super) fn json(value: &impl Serialize) -> Self {
        Self::new("application/json", to_json(value))
    }

    pub(super) fn json_lines(values: impl Iterator<Item = impl Serialize>) -> Self {
        Self::new("application/jsonl", values.map(|it| to_json(&it) + "\n").collect::<String>())
    }

    pub(super) async fn encoded(&self, encoding: Encoding) -> anyhow::Result<&Arc<Bytes>> {
        if encoding == Encoding::Plain {
            return Ok(&self.plain);
        }
        let plain = Arc::clone(&self.plain);
        let gzip = move || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
            encoder.write_all(&plain)?;
            Ok(Arc::new(encoder.finish()?.into()))
        };
        self.gzipped.get_or_try_init(async || spawn_blocking(gzip).await?).await
    }
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("every map has strings for keys")
}

impl Encoding {
    pub(super) fn accepted_by(request: &HeaderMap) -> Self {
        let lists = request.get_all(ACCEPT_ENCODING).iter().filter_map(|list| list.to_str().ok());
        let accepts_gzip = lists.flat_map(|list| list.split(',')).any(|offer| {
            let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
            let weight = weight.trim().strip_prefix("q=").and_then(|q| q.parse::<f32>().ok());
            name.trim().eq_ignore_ascii_case("gzip") && weight != Some(0.0)
        });
        if accepts_gzip { Self::Gzip } else { Self::Plain }
    }
}
