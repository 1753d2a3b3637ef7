//! Bodies and artifacts in an S3-compatible bucket.

use std::time::{Duration, SystemTime};

use answerd_document::{Digest, is_loopback};
use async_trait::async_trait;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::aws::{AmazonS3, AmazonS3Builder};
use object_store::path::Path;
use object_store::{Certificate, ClientOptions, ObjectStore, ObjectStoreExt, RetryConfig};

use super::{PATIENCE, Settings};
use crate::backend::Blob;
use crate::{Blobs, Error, PreparationId, Result};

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
            ClientOptions::new().with_timeout(Duration::from_secs(60)).with_connect_timeout(Duration::from_secs(3));
        for certificate in
            Certificate::from_pem_bundle(authorities.unwrap_or_default()).map_err(|error| unfit(&error))?
        {
            options = options.with_root_certificate(certificate);
        }
        let mut builder = AmazonS3Builder::from_env().with_bucket_name(name);
        if let Some(endpoint) = &settings.bucket_endpoint {
            let plain = endpoint.strip_prefix("http://").map(|rest| rest.split('/').next().unwrap_or(rest));
            if plain
                .is_some_and(|authority| !is_loopback(authority.rsplit_once(':').map_or(authority, |(host, _)| host)))
            {
                return Err(unfit(&"an endpoint on another host needs https"));
            }
            options = options.with_allow_http(plain.is_some());
            builder = builder.with_endpoint(endpoint);
        }
        let retry = RetryConfig { max_retries: 2, retry_timeout: PATIENCE, ..RetryConfig::default() };
        let objects = builder.with_client_options(options).with_retry(retry).build().map_err(|error| unfit(&error))?;
        Ok(Self { objects, prefix: prefix.into() })
    }

    /// Pairs the bucket with one database. Beside another, the sweep would take all that it holds for stray.
    pub async fn claim(&self, id: &str, is_new: bool) -> Result<()> {
        // Nothing secret is in this path, so the service's whole answer can be shown.
        let path = self.prefix.clone().join("store");
        let owner = match self.objects.get(&path).await {
            Err(object_store::Error::NotFound { .. }) => None,
            found => Some(found.map_err(|error| unfit(&error))?.bytes().await?),
        };
        match owner {
            Some(owner) if owner != id => {
                Err(unfit(&"it belongs to another database; check both, or give another prefix"))
            }
            None if !is_new => Err(unfit(&"it is not the one that this database's documents are in")),
            // Written at every start, since that shows whether the bucket keeps versions.
            _ => refuse_versioned(self.objects.put(&path, id.to_owned().into()).await.map_err(|error| unfit(&error))?),
        }
    }

    fn path(&self, blob: Blob) -> Path {
        self.prefix.clone().join(blob.folder()).join(blob.name())
    }

    async fn put(&self, blob: Blob, bytes: Vec<u8>) -> Result<()> {
        refuse_versioned(self.objects.put(&self.path(blob), bytes.into()).await?)
    }
}

fn unfit(problem: &dyn std::fmt::Display) -> Error {
    Error::Unfit(format!("the bucket: {problem}"))
}

/// A bucket that keeps versions gives one for each write.
fn refuse_versioned(written: object_store::PutResult) -> Result<()> {
    match written.version.as_deref() {
        None | Some("null" | "") => Ok(()),
        Some(_) => {
            Err(Error::Unfit("the bucket keeps versions, so it would keep erased content; use one without".into()))
        }
    }
}

#[async_trait]
impl Blobs for Bucket {
    async fn put_body(&self, id: PreparationId, bytes: Vec<u8>, repeat: Digest) -> Result<()> {
        // The pointer goes first: if versioning was switched on meanwhile, no content has been written.
        self.put(Blob::Repeat(repeat), id.to_string().into()).await?;
        self.put(Blob::Body(id), bytes).await
    }

    async fn put_artifact(&self, hash: Digest, bytes: Vec<u8>) -> Result<()> {
        self.put(Blob::Artifact(hash), bytes).await
    }

    async fn get(&self, blob: Blob) -> Result<Option<Vec<u8>>> {
        // Readers wait on this, so a bucket that hangs must not hold their connections for long.
        let reply = tokio::time::timeout(PATIENCE, self.objects.get(&self.path(blob))).await;
        match reply.map_err(|_| Error::Unavailable("the bucket did not answer in time".into()))? {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found?.bytes().await?.into())),
        }
    }

    async fn get_bodies(&self, ids: Vec<PreparationId>) -> Result<Vec<Option<Vec<u8>>>> {
        const AT_ONCE: usize = 16;
        stream::iter(ids).map(|id| self.get(Blob::Body(id))).buffered(AT_ONCE).try_collect().await
    }

    async fn delete(&self, blobs: Vec<Blob>) -> Result<()> {
        let paths: Vec<_> = blobs.into_iter().map(|blob| Ok(self.path(blob))).collect();
        let mut outcomes = self.objects.delete_stream(stream::iter(paths).boxed());
        while let Some(outcome) = outcomes.next().await {
            if !matches!(outcome, Err(object_store::Error::NotFound { .. })) {
                outcome?;
            }
        }
        Ok(())
    }

    async fn list(&self, folder: &'static str) -> Result<Vec<(Blob, SystemTime)>> {
        let listed = self.objects.list(Some(&self.prefix.clone().join(folder))).try_filter_map(async |object| {
            Ok(object.location.filename().and_then(Blob::from_name).map(|blob| (blob, object.last_modified.into())))
        });
        Ok(listed.try_collect().await?)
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
