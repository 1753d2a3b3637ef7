//! Unpacking the archives in which packages and plugins come.

use std::io::{self, Read};

use answerd_document::Invalid;
use answerd_document::archive::{Archive, ArchiveError, is_document};
use answerd_sandbox::PackageFiles;
use flate2::bufread::GzDecoder;

/// What a tar's headers, and the files that are passed over, may take beside its files.
const TAR_OVERHEAD: u64 = 64 << 20;

/// Unpacks a zip, a tar or a gzipped tar. `None` for anything else, and for a workbook, which counts as one file.
pub fn unpack(bytes: &[u8], limit: u64) -> Option<Result<Archive, ArchiveError>> {
    if bytes.starts_with(b"PK") {
        (!is_document(bytes)).then(|| Archive::from_zip(bytes, limit))
    } else if bytes.starts_with(&[0x1f, 0x8b]) {
        Some(untar(GzipMembers(GzDecoder::new(bytes)), limit))
    } else if bytes.get(257..262) == Some(b"ustar") {
        Some(untar(bytes, limit))
    } else {
        None
    }
}

pub fn into_package(archive: Archive) -> PackageFiles {
    archive.into_files().into_iter().map(|(path, bytes)| (path, bytes.into())).collect()
}

fn untar(stream: impl Read, limit: u64) -> Result<Archive, ArchiveError> {
    let damaged =
        |error: io::Error| Invalid(format!("it is not a sound tar archive within the limit of {limit} bytes: {error}"));
    let mut tar = tar::Archive::new(stream.take(limit + TAR_OVERHEAD));
    // It then reads on to the end, where a gzip checksum is, and where another archive may have been appended.
    tar.set_ignore_zeros(true);

    let mut archive = Archive::new(limit);
    for entry in tar.entries().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        if entry.size() > limit {
            return Err(ArchiveError::TooLarge(limit));
        }
        // As tar itself does, since some programs start every name with a slash.
        let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches('/').to_owned();
        let kind = entry.header().entry_type();
        if kind.is_file() {
            archive.add(&name, entry)?;
        } else if !kind.is_dir() && !kind.is_pax_global_extensions() {
            return Err(Archive::link(&name));
        }
    }

    if tar.into_inner().limit() == 0 {
        return Err(ArchiveError::TooLarge(limit));
    }
    Ok(archive)
}

/// Every member of a gzip file. The library's reader of several refuses the zeros with which some tars pad the last.
struct GzipMembers<'a>(GzDecoder<&'a [u8]>);

impl Read for GzipMembers<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.0.read(buffer)?;
            let rest = *self.0.get_ref();
            if count > 0 || buffer.is_empty() || rest.iter().all(|&byte| byte == 0) {
                return Ok(count);
            }
            self.0 = GzDecoder::new(rest);
        }
    }
}
