//! Reads celld's bucket: it lists the leases, and gets those and the pointer. Nothing here writes.

mod http;
mod store;

use std::{fmt, sync::Arc, time::Duration};

use bytes::Bytes;
use celld_state::{
    Printable, Timestamp,
    bucket::{Entry, LEASES, Listing, LiveLease, MAX_OBJECT_BYTES, POINTER, Pointer},
};
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::{ObjectStore, ObjectStoreExt, path::Path};

use self::http::Refusal;
use crate::transport::root_cause;

/// For the pointer, or for a listing with its pages and its leases.
const TIMEOUT: Duration = Duration::from_secs(15);
const MAX_KEYS: usize = 100_000;
const GETS_AT_ONCE: usize = 16;

/// The place where a fleet keeps its leases and its deployment pointer. Clones are cheap.
#[derive(Clone)]
pub struct Bucket {
    store: Arc<dyn ObjectStore>,
    prefix: Path,
    url: String,
}

/// Why a bucket can't be opened. It never quotes a credential.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BucketError(String);

impl Bucket {
    /// Opens `[s3://|gs://|az://]NAME[/PREFIX]` as celld does, with the credentials in the
    /// environment. `endpoint` and `region` are for S3, and default to celld's variables.
    pub fn open(
        url: &str,
        endpoint: Option<&str>,
        region: Option<&str>,
    ) -> Result<Self, BucketError> {
        store::open(url, endpoint, region).map_err(BucketError)
    }

    /// The leases that count at `now`.
    pub(crate) async fn leases(&self, now: Timestamp) -> Result<Vec<LiveLease>, String> {
        let leases = in_time(async {
            let mut listing = Listing::new(now, self.list().await?);
            while let wanted = listing.wanted()
                && !wanted.is_empty()
            {
                let mut fetched = stream::iter(wanted)
                    .map(|entry| async { (self.get(&lease_key(&entry)).await, entry) })
                    .buffered(GETS_AT_ONCE);
                while let Some((content, entry)) = fetched.next().await {
                    // One that has gone since the listing was dead.
                    content?.map_or(Ok(()), |json| listing.add(&entry, &json))?;
                }
            }
            Ok(listing.into_live())
        });
        leases.await.map_err(|cause| format!("{}: {cause}", self.url))
    }

    pub(crate) async fn pointer(&self) -> Pointer {
        match in_time(self.get(POINTER)).await {
            Ok(Some(json)) => Pointer::from_json(&json),
            Ok(None) => Pointer::Missing,
            Err(cause) => Pointer::Unreadable(cause),
        }
    }

    async fn list(&self) -> Result<Vec<Entry>, String> {
        let failed = |cause: &dyn fmt::Display| format!("can't list `{LEASES}/`: {cause}");
        let folder = self.path(LEASES)?;
        let inside = format!("{folder}/");
        let entries = self.store.list(Some(&folder)).take(MAX_KEYS + 1).map_ok(|object| Entry {
            name: object.location.as_ref().strip_prefix(&inside).unwrap_or_default().into(),
            written_at: Timestamp::from_millis(object.last_modified.timestamp_millis()),
        });
        let entries: Vec<_> = entries.try_collect().await.map_err(|it| failed(root_cause(&it)))?;
        match entries.len() > MAX_KEYS {
            true => Err(failed(&format_args!("it holds over {MAX_KEYS} keys"))),
            false => Ok(entries),
        }
    }

    /// An object's content, or `None` if there is no such key.
    async fn get(&self, key: &str) -> Result<Option<Bytes>, String> {
        let failed = |cause: &dyn fmt::Display| format!("can't get `{}`: {cause}", Printable(key));
        let content = match self.store.get(&self.path(key)?).await {
            Ok(object) if object.meta.size > MAX_OBJECT_BYTES as u64 => {
                return Err(failed(&format_args!("it is over {} KiB", MAX_OBJECT_BYTES >> 10)));
            }
            Ok(object) => object.bytes().await,
            Err(error) => Err(error),
        };
        content.map(Some).or_else(|error| match root_cause(&error) {
            cause if cause.downcast_ref().is_some_and(Refusal::is_missing_key) => Ok(None),
            cause => Err(failed(cause)),
        })
    }

    fn path(&self, key: &str) -> Result<Path, String> {
        Path::parse(format!("{}/{key}", self.prefix)).map_err(|error| error.to_string())
    }
}

fn lease_key(entry: &Entry) -> String {
    format!("{LEASES}/{}", entry.name)
}

async fn in_time<T>(calls: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let result = tokio::time::timeout(TIMEOUT, calls).await;
    result.unwrap_or_else(|_| Err(format!("the bucket didn't answer in {} s", TIMEOUT.as_secs())))
}

impl fmt::Debug for Bucket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bucket").field(&self.url).finish()
    }
}
