//! Writing bodies durably. Small ones that come together go to the disk together, which takes about half the processor
//! time of a thread for each.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use super::{Disk, blocking};
use crate::queue::Queue;
use crate::{PreparationId, Result};

/// A larger body would hold up the others.
const LARGEST_QUEUED: usize = 256 << 10;
const MOST_OPEN: usize = 32;
/// One works while the other waits for the disk. More would only make the batches smaller.
const THREADS: usize = 2;

pub struct BodyWriter {
    disk: Disk,
    queues: Vec<Queue<NewBody>>,
}

pub struct NewBody {
    pub id: PreparationId,
    pub bytes: Vec<u8>,
    pub path: PathBuf,
    /// Where to put a link to its id.
    pub link: PathBuf,
}

impl BodyWriter {
    pub fn start(disk: &Disk) -> Result<Self> {
        let start = |_| {
            let disk = disk.clone();
            let write =
                move |bodies: Vec<_>| Ok(bodies.chunks(MOST_OPEN).flat_map(|it| write_all(&disk, it)).collect());
            Queue::start("body-writer", write)
        };
        Ok(Self { disk: disk.clone(), queues: (0..THREADS).map(start).collect::<Result<_>>()? })
    }

    /// The names are durable only once their folder is synced.
    pub async fn write(&self, body: NewBody) -> Result<()> {
        let outcomes = if body.bytes.len() <= LARGEST_QUEUED {
            self.queues[usize::from(body.id.0[0]) % THREADS].append(vec![body]).await?
        } else {
            let disk = self.disk.clone();
            blocking(move || Ok(write_all(&disk, &[body]))).await?
        };
        outcomes.into_iter().collect()
    }
}

/// Takes all through each step before the next, so that their syncs find little left to do.
fn write_all(disk: &Disk, bodies: &[NewBody]) -> Vec<Result<()>> {
    let files: Vec<_> = bodies.iter().map(|body| disk.create_unsynced(&body.path, &body.bytes)).collect();
    files.iter().flatten().for_each(start_writeback);

    let sync = |(body, file): (&NewBody, io::Result<File>)| disk.sync_file(&file?, &body.path);
    let synced: Vec<_> = bodies.iter().zip(files).map(sync).collect();

    let link = |(body, synced): (&NewBody, io::Result<()>)| {
        let linked = synced.and_then(|()| disk.link(&body.link, &body.id.to_string()));
        if linked.is_err() {
            // On a full disk, half a body is only in the way. The sweep drops it if this fails too.
            let _ = disk.remove(&body.path);
        }
        Ok(linked?)
    };
    bodies.iter().zip(synced).map(link).collect()
}

/// Only a hint. The sync that follows reports any failure.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn start_writeback(file: &File) {
    use std::os::fd::AsRawFd;
    // SAFETY: the descriptor is open, and the call takes no memory.
    unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
}

#[cfg(not(target_os = "linux"))]
fn start_writeback(_: &File) {}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_body_that_fails_leaves_nothing_and_fails_no_other() {
        let folder = tempfile::TempDir::new().unwrap();
        let at = |name: &str| folder.path().join(name);
        let body = |path: &str, link: &str| NewBody {
            id: PreparationId::random(),
            bytes: path.into(),
            path: at(path),
            link: at(link),
        };
        let bodies = [body("missing/a", "to-a"), body("b", "missing/to-b"), body("c", "to-c")];

        let outcomes: Vec<_> = write_all(&Disk::default(), &bodies).iter().map(Result::is_ok).collect();
        assert_eq!(outcomes, [false, false, true]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        assert_eq!(fs::read(at("c")).unwrap(), b"c");
        assert_eq!(fs::read_link(at("to-c")).unwrap(), PathBuf::from(bodies[2].id.to_string()));
    }
}
