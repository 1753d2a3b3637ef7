//! A connection string as libpq reads it, with the names for TLS that the client library lacks.

use std::path::PathBuf;

use tokio_postgres::Config;

use super::connect::cause;
use crate::{Error, Result};

pub struct DatabaseUrl {
    pub config: Config,
    /// The only authorities to trust, beside the setting `ca_file`. Without it, the system's are.
    pub root_certificates: Option<PathBuf>,
    pub client_certificate: Option<PathBuf>,
    pub client_key: Option<PathBuf>,
}

impl DatabaseUrl {
    /// Takes a URL, or pairs of `name=value` with spaces between.
    pub fn parse(text: &str) -> Result<Self> {
        let is_url = text.starts_with("postgresql://") || text.starts_with("postgres://");
        // A password may hold a question mark.
        let after_password = text.find('@').unwrap_or(0);
        let query = text[after_password..].find('?').map_or(text.len(), |at| after_password + at + 1);
        let (start, separator) = if is_url { (query, "&") } else { (0, " ") };

        let mut url =
            Self { config: Config::new(), root_certificates: None, client_certificate: None, client_key: None };
        let mut kept = Vec::new();
        let pairs = if is_url { text[start..].split(separator).collect() } else { split_outside_quotes(text) };
        for pair in pairs {
            let (name, value) = pair.split_once('=').unwrap_or_default();
            let path = match is_url {
                true => PathBuf::from(&*percent_encoding::percent_decode_str(value).decode_utf8_lossy()),
                false => PathBuf::from(value.trim_matches('\'')),
            };
            match (name, value) {
                ("sslrootcert", "system") | ("gssencmode", "disable" | "prefer") | ("sslsni", "1") => {}
                ("sslrootcert", _) => url.root_certificates = Some(path),
                ("sslcert", _) => url.client_certificate = Some(path),
                ("sslkey", _) => url.client_key = Some(path),
                // The certificate and the host's name are checked in every mode.
                ("sslmode", "verify-full" | "verify-ca") => kept.push("sslmode=require"),
                ("sslmode", "allow") => kept.push("sslmode=prefer"),
                // Only the primary is ever used.
                ("target_session_attrs", "primary") => {}
                _ => kept.push(pair),
            }
        }

        let rest = format!("{}{}", &text[..start], kept.join(separator));
        url.config = rest.parse().map_err(|error| Error::Unfit(format!("the database URL: {}", cause(&error))))?;
        Ok(url)
    }
}

/// Splits at the spaces that are neither in single quotes nor after a backslash.
fn split_outside_quotes(text: &str) -> Vec<&str> {
    let mut is_quoted = false;
    let mut is_escaped = false;
    let is_separator = |letter: char| {
        let was_escaped = is_escaped;
        is_escaped = letter == '\\' && !was_escaped;
        is_quoted ^= letter == '\'' && !was_escaped;
        letter == ' ' && !is_quoted && !was_escaped
    };
    text.split(is_separator).collect()
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::*;

    #[test]
    fn libpqs_names_are_read_in_both_forms() {
        let texts = [
            "postgresql://me:a?b@db/answers?sslrootcert=%2Fetc/ca.pem&sslmode=verify-ca&sslcert=c&sslkey=k",
            "host=db user=me password=a?b sslrootcert='/etc/ca.pem' dbname=answers sslmode=verify-full sslcert=c sslkey=k",
        ];
        for text in texts {
            let url = DatabaseUrl::parse(text).unwrap();
            assert_eq!(url.root_certificates, Some("/etc/ca.pem".into()));
            assert_eq!((url.client_certificate, url.client_key), (Some("c".into()), Some("k".into())));
            assert_eq!(url.config.get_ssl_mode(), SslMode::Require);
            assert_eq!(url.config.get_password(), Some(&b"a?b"[..]));
            assert_eq!(url.config.get_dbname(), Some("answers"));
        }
    }

    #[test]
    fn a_quoted_value_may_hold_spaces() {
        let url = DatabaseUrl::parse(r"host=db password='it\'s sslkey=x' sslrootcert='/my certs/ca.pem'").unwrap();
        assert_eq!(url.root_certificates, Some("/my certs/ca.pem".into()));
        assert_eq!(url.config.get_password(), Some(&b"it's sslkey=x"[..]));
    }

    #[test]
    fn the_systems_authorities_need_no_file() {
        for text in ["postgres://db/answers?sslrootcert=system", "postgres://db/answers"] {
            let url = DatabaseUrl::parse(text).unwrap();
            assert_eq!((url.root_certificates, url.config.get_dbname()), (None, Some("answers")));
        }
    }
}
