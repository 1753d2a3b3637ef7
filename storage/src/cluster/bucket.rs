//! Bodies and artifacts in an S3-compatible bucket.

use std::time::{Duration, SystemTime};

use answerd_document::{Digest, is_loopback};
use async_trait::async_trait;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey};
use object_store::path::Path;
use object_store::{Certificate, ClientOptions, GetOptions, ObjectStore, ObjectStoreExt, RetryConfig};
use url::Url;

use super::{PATIENCE, Settings};
use crate::backend::Blob;
use crate::{Blobs, Error, PreparationId, Result};

const AT_ONCE: usize = 16;
/// A transfer gets a second more for each so many bytes.
const SLOWEST_BYTES_A_SECOND: u64 = 256 << 10;
/// A service may set a bucket up only when it is first written to.
const FIRST_WRITE: Duration = Duration::from_secs(60);
/// The objects beside the two folders: the store's id, and a mark of its log.
const OWNER: &str = "store";
const MARK: &str = "mark";

pub struct Bucket {
    objects: AmazonS3,
    prefix: Path,
}

impl Bucket {
    pub fn open(settings: &Settings, authorities: Option<&[u8]>) -> Result<Self> {
        let location =
            settings.bucket_url.strip_prefix("s3://").ok_or_else(|| unfit(&"its URL must start with s3://"))?;
        let (name, prefix) = location.split_once('/').unwrap_or((location, ""));

        let mut options =
            ClientOptions::new().with_timeout(Duration::from_secs(600)).with_connect_timeout(Duration::from_secs(3));
        for certificate in
            Certificate::from_pem_bundle(authorities.unwrap_or_default()).map_err(|error| unfit(&error))?
        {
            options = options.with_root_certificate(certificate);
        }

        // Not every service deletes in bulk.
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(name).with_disable_bulk_delete(true);
        if let Some(endpoint) = &settings.bucket_endpoint {
            let url = Url::parse(endpoint).map_err(|error| unfit(&format_args!("its endpoint: {error}")))?;
            let host = url.host_str().unwrap_or_default();
            if is_loopback(host) {
                // Naming any proxy turns off those of the environment, and this one is used for nothing.
                options = options.with_proxy_url(endpoint).with_proxy_excludes(host).with_allow_http(true);
            } else if url.scheme() != "https" {
                return Err(unfit(&"an endpoint on another host needs https"));
            }
            builder = builder.with_config(AmazonS3ConfigKey::S3Endpoint, endpoint);
        }

        let retry = RetryConfig { max_retries: 2, retry_timeout: PATIENCE, ..RetryConfig::default() };
        let objects = builder.with_client_options(options).with_retry(retry).build().map_err(|error| unfit(&error))?;
        Ok(Self { objects, prefix: prefix.into() })
    }

    /// A bucket is paired with one database. Beside another, the sweep would take all that it holds for stray.
    pub async fn check_owner(&self, id: &str, is_new: bool) -> Result<()> {
        // Nothing secret is in this path, so the service's whole answer can be shown.
        let owner = match in_time(0, self.objects.get(&self.prefix.clone().join(OWNER))).await? {
            Err(object_store::Error::NotFound { .. }) => None,
            found => Some(found.map_err(|error| unfit(&error))?.bytes().await?),
        };
        match owner {
            Some(owner) if owner != id => {
                Err(unfit(&"it belongs to another database; check both, or give another prefix"))
            }
            None if !is_new => Err(unfit(&"it is not the one that this database's documents are in")),
            _ => Ok(()),
        }
    }

    /// Writes the id at every start, since that shows whether the bucket keeps versions.
    pub async fn claim(&self, id: &str) -> Result<()> {
        let path = self.prefix.clone().join(OWNER);
        let written = within(FIRST_WRITE, self.objects.put(&path, id.to_owned().into())).await?;
        refuse_versioned(written.map_err(|error| unfit(&error))?.version)
    }

    fn path(&self, blob: Blob) -> Path {
        self.prefix.clone().join(blob.folder()).join(blob.name())
    }

    async fn write(&self, path: Path, bytes: Vec<u8>) -> Result<()> {
        refuse_versioned(in_time(bytes.len() as u64, self.objects.put(&path, bytes.into())).await??.version)
    }

    async fn read(&self, path: Path) -> Result<Option<Vec<u8>>> {
        let Some(found) = if_there(in_time(0, self.objects.get(&path)).await?)? else { return Ok(None) };
        Ok(Some(in_time(found.meta.size, found.bytes()).await??.into()))
    }

    async fn remove(&self, blob: Blob) -> Result<()> {
        if_there(in_time(0, self.objects.delete(&self.path(blob))).await?).map(drop)
    }

    /// Where versioning has been switched on, deleting only hides an object. Then this fails, until it is suspended.
    async fn erase(&self, body: Blob) -> Result<()> {
        let path = self.path(body);
        let stored = if_there(in_time(0, self.objects.head(&path)).await?)?;
        refuse_versioned(stored.and_then(|object| object.version))?;
        self.remove(body).await?;

        let hidden = GetOptions { version: Some("null".into()), head: true, ..GetOptions::default() };
        match in_time(0, self.objects.get_opts(&path, hidden)).await? {
            Ok(_) => Err(keeps_versions()),
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            // The service has no versions, or may not tell of them. A write shows which.
            Err(_) => self.write(self.prefix.clone().join("probe"), Vec::new()).await,
        }
    }
}

/// Callers wait on the bucket, so one that hangs must not hold them for long.
async fn in_time<T>(bytes: u64, work: impl Future<Output = T>) -> Result<T> {
    within(PATIENCE + Duration::from_secs(bytes / SLOWEST_BYTES_A_SECOND), work).await
}

async fn within<T>(patience: Duration, work: impl Future<Output = T>) -> Result<T> {
    let outcome = tokio::time::timeout(patience, work).await;
    outcome.map_err(|_| Error::Unavailable("the bucket did not answer in time".into()))
}

fn if_there<T>(outcome: object_store::Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => Ok(Some(other?)),
    }
}

fn unfit(problem: &dyn std::fmt::Display) -> Error {
    Error::Unfit(format!("the bucket: {problem}"))
}

/// A bucket that keeps versions gives one for each write.
fn refuse_versioned(version: Option<String>) -> Result<()> {
    if matches!(version.as_deref(), None | Some("null" | "")) { Ok(()) } else { Err(keeps_versions()) }
}

fn keeps_versions() -> Error {
    Error::Unfit("the bucket keeps versions, so it would keep erased content; suspend that, or use one without".into())
}

#[async_trait]
impl Blobs for Bucket {
    async fn put_body(&self, id: PreparationId, bytes: Vec<u8>, repeat: Digest) -> Result<()> {
        // The pointer goes first: if versioning was switched on meanwhile, no content has been written.
        self.write(self.path(Blob::Repeat(repeat)), id.to_string().into()).await?;
        self.write(self.path(Blob::Body(id)), bytes).await
    }

    async fn put_artifact(&self, hash: Digest, bytes: Vec<u8>) -> Result<()> {
        self.write(self.path(Blob::Artifact(hash)), bytes).await
    }

    async fn get(&self, blob: Blob) -> Result<Option<Vec<u8>>> {
        self.read(self.path(blob)).await
    }

    async fn get_bodies(&self, ids: Vec<PreparationId>) -> Result<Vec<Option<Vec<u8>>>> {
        stream::iter(ids).map(|id| self.get(Blob::Body(id))).buffered(AT_ONCE).try_collect().await
    }

    /// Bodies go last, since only they lead to their pointers.
    async fn delete(&self, blobs: Vec<Blob>) -> Result<()> {
        let (bodies, others): (Vec<_>, Vec<_>) = blobs.into_iter().partition(|blob| matches!(blob, Blob::Body(_)));
        stream::iter(others).map(Ok).try_for_each_concurrent(AT_ONCE, |blob| self.remove(blob)).await?;
        stream::iter(bodies).map(Ok).try_for_each_concurrent(AT_ONCE, |body| self.erase(body)).await
    }

    fn list(&self, folder: &'static str) -> BoxStream<'static, Result<(Blob, SystemTime)>> {
        let objects = self.objects.list(Some(&self.prefix.clone().join(folder)));
        // A page of the listing is some hundred kilobytes.
        let timed = stream::try_unfold(objects, |mut objects| async move {
            let next = in_time(1 << 20, objects.try_next()).await??;
            Ok(next.map(|object| (object, objects)))
        });
        let named = timed.try_filter_map(|object| async move {
            Ok(object.location.filename().and_then(Blob::from_name).map(|blob| (blob, object.last_modified.into())))
        });
        named.boxed()
    }

    async fn get_mark(&self) -> Result<Option<Vec<u8>>> {
        self.read(self.prefix.clone().join(MARK)).await
    }

    async fn put_mark(&self, bytes: Vec<u8>) -> Result<()> {
        self.write(self.prefix.clone().join(MARK), bytes).await
    }
}

/// The library's messages quote the object's address, which holds an id, so only the kind is kept.
impl From<object_store::Error> for Error {
    fn from(error: object_store::Error) -> Self {
        use object_store::Error::{PermissionDenied, Unauthenticated};
        let denied = matches!(error, PermissionDenied { .. } | Unauthenticated { .. });
        Self::Unavailable(
            if denied { "the bucket refused our credentials" } else { "the bucket did not answer" }.into(),
        )
    }
}
