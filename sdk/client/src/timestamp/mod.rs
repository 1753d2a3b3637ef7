//! RFC 3161 timestamps: asking a service for one, and checking one against the reader's roots.

mod token;

use std::time::Duration;

use answerd_document::verify::TimestampCheck;
use answerd_document::{Instant, Invalid};
use rustls_pki_types::pem::PemObject;
use rustls_pki_types::{CertificateDer, TrustAnchor, UnixTime};
use webpki::{ALL_VERIFICATION_ALGS, EndEntityCert, KeyUsage};

use self::token::{TIME_STAMPING, Token};
use crate::outside::{Service, Trouble};

pub struct TimestampService(Service);

/// The certificates from which a reader trusts timestamp services.
pub struct Roots(Vec<TrustAnchor<'static>>);

impl TimestampService {
    pub fn new(url: &str) -> Result<Self, Trouble> {
        Service::new(url).map(Self)
    }

    /// Sends the message's hash, and gives the reply if it is a sound token about that. Its signer may be anyone.
    pub async fn stamp(&self, message: &[u8]) -> Result<Vec<u8>, Trouble> {
        match self.0.post("application/timestamp-query", token::request_for(message)).await? {
            (200, reply) => Token::open(&reply, message).map(|_| reply).map_err(|why| Trouble(why.0)),
            (status, _) => Err(Trouble(format!("it answers {status}"))),
        }
    }
}

impl Roots {
    pub fn from_pem(pem: &[u8]) -> Result<Self, Invalid> {
        let root = |certificate| Some(webpki::anchor_from_trusted_cert(&certificate?).ok()?.to_owned());
        let roots: Option<Vec<_>> = CertificateDer::pem_slice_iter(pem).map(Result::ok).map(root).collect();
        let roots = roots.filter(|roots| !roots.is_empty());
        roots.map(Self).ok_or_else(|| {
            Invalid("it must hold certificates in PEM; `openssl x509 -inform der` converts a binary one".into())
        })
    }
}

/// The certificates must have been valid when the token was made. No list of revoked ones is consulted.
impl TimestampCheck for Roots {
    fn check(&self, token: &[u8], message: &[u8]) -> Result<(String, Instant), Invalid> {
        let Token { at, signer, name, certificates } = Token::open(token, message)?;
        let untrusted = |error| Invalid(format!("the certificate of {name} is not trusted for timestamps: {error}"));
        let then = UnixTime::since_unix_epoch(Duration::from_millis(at.millis()));
        // Issuers need not name a purpose. `Token::open` has checked that the signer's certificate does.
        let purpose = KeyUsage::required_if_present(TIME_STAMPING.as_bytes());
        let signer = EndEntityCert::try_from(&signer).map_err(untrusted)?;
        signer
            .verify_for_usage(ALL_VERIFICATION_ALGS, &self.0, &certificates, then, purpose, None, None)
            .map_err(untrusted)?;
        Ok((name, at))
    }
}
