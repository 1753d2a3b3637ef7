//! Bodies and artifacts as files.

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use answerd_document::Digest;
use async_trait::async_trait;
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};

use super::body_writer::{BodyWriter, NewBody};
use super::disk::absent_as_none;
use super::{Disk, blocking};
use crate::backend::{ARTIFACTS, BODIES, Blob};
use crate::{Blobs, PreparationId, Result};

#[derive(Clone)]
pub struct Files {
    disk: Disk,
    folder: PathBuf,
    writer: Arc<BodyWriter>,
}

impl Files {
    pub fn new(disk: &Disk, folder: &Path) -> Result<Self> {
        Ok(Self { disk: disk.clone(), folder: folder.to_owned(), writer: Arc::new(BodyWriter::start(disk)?) })
    }

    fn path(&self, blob: Blob) -> PathBuf {
        self.folder.join(blob.folder()).join(blob.name())
    }
}

#[async_trait]
impl Blobs for Files {
    /// The log's writer syncs the folder, once for a whole batch.
    async fn put_body(&self, id: PreparationId, bytes: Vec<u8>, repeat: Digest) -> Result<()> {
        let body = NewBody { id, bytes, path: self.path(Blob::Body(id)), link: self.path(Blob::Repeat(repeat)) };
        self.writer.write(body).await
    }

    async fn put_artifact(&self, hash: Digest, bytes: Vec<u8>) -> Result<()> {
        let files = self.clone();
        let path = self.path(Blob::Artifact(hash));
        blocking(move || match absent_as_none(fs::read(&path))? {
            Some(stored) if stored == bytes => Ok(files.disk.sync_folder(&files.folder.join(ARTIFACTS))?),
            _ => Ok(files.disk.replace(&path, &bytes)?),
        })
        .await
    }

    async fn get(&self, blob: Blob) -> Result<Option<Vec<u8>>> {
        let path = self.path(blob);
        if let Blob::Repeat(_) = blob {
            // One system call, which costs less than handing it to another thread.
            return Ok(absent_as_none(fs::read_link(path))?.map(|target| target.into_os_string().into_vec()));
        }
        blocking(move || Ok(absent_as_none(fs::read(path))?)).await
    }

    /// Three system calls, which cost less than handing them to another thread.
    async fn get_small(&self, blob: Blob) -> Result<Option<Vec<u8>>> {
        Ok(absent_as_none(fs::read(self.path(blob)))?)
    }

    async fn get_bodies(&self, ids: Vec<PreparationId>) -> Result<Vec<Option<Vec<u8>>>> {
        let files = self.clone();
        let read = move |id| Ok(absent_as_none(fs::read(files.path(Blob::Body(id))))?);
        blocking(move || ids.into_iter().map(read).collect()).await
    }

    async fn delete(&self, blobs: Vec<Blob>) -> Result<()> {
        let files = self.clone();
        blocking(move || {
            blobs.iter().try_for_each(|&blob| files.disk.remove(&files.path(blob)))?;
            if blobs.iter().any(|blob| blob.folder() == BODIES) {
                files.disk.sync_folder(&files.folder.join(BODIES))?;
            }
            Ok(())
        })
        .await
    }

    fn list(&self, folder: &'static str) -> BoxStream<'static, Result<(Blob, SystemTime)>> {
        let entries = match absent_as_none(fs::read_dir(self.folder.join(folder))) {
            Ok(entries) => entries,
            Err(error) => return stream::iter([Err(error.into())]).boxed(),
        };
        let pages = stream::try_unfold(entries, |entries| blocking(move || entries.map(next_page).transpose()));
        pages.map_ok(|page| stream::iter(page.into_iter().map(Ok))).try_flatten().boxed()
    }
}

type Page = Vec<(Blob, SystemTime)>;

/// Reads a page of the listing. Also gives the entries that are left, unless there are none.
fn next_page(mut entries: fs::ReadDir) -> Result<(Page, Option<fs::ReadDir>)> {
    let mut page = Page::new();
    while page.len() < 1024 {
        let Some(entry) = entries.next().transpose()? else { return Ok((page, None)) };
        let blob = entry.file_name().to_str().and_then(Blob::from_name);
        let written = absent_as_none(entry.metadata().and_then(|metadata| metadata.modified()))?;
        page.extend(blob.zip(written));
    }
    Ok((page, Some(entries)))
}
