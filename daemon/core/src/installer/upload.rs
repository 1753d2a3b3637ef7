//! From the bytes of an upload to a package's files.

use std::collections::BTreeMap;

use answerd_api::operator::Install;
use answerd_api::{Code, Error, Result};
use answerd_document::archive::{Archive, ArchiveError};
use answerd_document::json;
use answerd_plugin::{Settings, decode_text};
use answerd_sandbox::PackageFiles;

use crate::archives;

/// Unpacks an upload to at most `limit` bytes, and adds the settings that came with it.
pub fn files_of(install: &Install, bytes: &[u8], limit: u64) -> Result<PackageFiles> {
    let alone = |name: &String| {
        let mut archive = Archive::new(limit);
        archive.add(name, bytes).map(|()| archive)
    };
    let mut files = match archives::unpack(bytes, limit).or_else(|| install.file_name.as_ref().map(alone)) {
        Some(Ok(archive)) => archives::into_package(archive),
        Some(Err(error @ ArchiveError::TooLarge(_))) => return Err(Error::new(Code::TooLarge, error.to_string())),
        Some(Err(error)) => return Err(Error::invalid(error.to_string())),
        None => return Err(Error::invalid("a package is uploaded as a zip or tar archive, or with its file_name")),
    };

    if let Some(given) = &install.settings {
        let own = files.get(Settings::FILE).map(|bytes| read_settings(bytes)).transpose()?;
        let mut settings = own.unwrap_or_default();
        settings.extend(read_settings(given.as_bytes())?);
        files.insert(Settings::FILE.to_owned(), json::write(&settings).into());
    }
    Ok(files)
}

fn read_settings(bytes: &[u8]) -> Result<BTreeMap<String, String>> {
    let text = decode_text(bytes).map_err(|problem| Error::invalid(problem).at(Settings::FILE))?;
    serde_json::from_str(&text).map_err(|error| Error::invalid(error.to_string()).at(Settings::FILE))
}
