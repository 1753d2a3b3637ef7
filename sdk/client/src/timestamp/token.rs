//! A timestamp's request and reply in DER (RFC 3161, section 2.4), and the reply's signature (RFC 5652, section 5).

use answerd_document::{Instant, Invalid};
use cms::cert::CertificateChoices;
use cms::cert::x509::Certificate;
use cms::cert::x509::ext::pkix::ExtendedKeyUsage;
use cms::cert::x509::spki::AlgorithmIdentifierOwned;
use cms::content_info::ContentInfo;
use cms::signed_data::SignedData;
use der::asn1::{ObjectIdentifier, OctetString};
use der::{Any, Decode, Encode, Sequence};
use rustls_pki_types::CertificateDer;
use sha2::{Digest, Sha256, Sha384, Sha512};
use webpki::{ALL_VERIFICATION_ALGS, EndEntityCert};

const SHA_256: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.1");
const SHA_384: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.2");
const SHA_512: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.3");
const CONTENT_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");
const TST_INFO: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.1.4");
pub static TIME_STAMPING: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.8");

/// A token about the expected message, signed by a timestamping certificate that it carries.
pub struct Token {
    pub at: Instant,
    pub signer: CertificateDer<'static>,
    /// The signer's subject.
    pub name: String,
    pub certificates: Vec<CertificateDer<'static>>,
}

/// It has no nonce, since an earlier token about the same message would only be better.
#[derive(Sequence)]
struct Request {
    version: u8,
    imprint: Imprint,
    wants_certificates: bool,
}

#[derive(Sequence)]
struct Imprint {
    algorithm: AlgorithmIdentifierOwned,
    hash: OctetString,
}

#[derive(Sequence)]
struct Reply {
    status: Any,
    /// It is there exactly when the status grants the request.
    token: Option<ContentInfo>,
}

pub fn request_for(message: &[u8]) -> Vec<u8> {
    let algorithm = AlgorithmIdentifierOwned { oid: SHA_256, parameters: Some(Any::null()) };
    let hash = OctetString::new(Sha256::digest(message).to_vec()).expect("a hash is short");
    Request { version: 1, imprint: Imprint { algorithm, hash }, wants_certificates: true }
        .to_der()
        .expect("it is short")
}

impl Token {
    pub fn open(reply: &[u8], message: &[u8]) -> Result<Self, Invalid> {
        let token = Reply::from_der(reply).map_err(malformed)?.token;
        let signed: SignedData =
            required(token, "the service refused the request")?.content.decode_as().map_err(malformed)?;
        let info = required(signed.encap_content_info.econtent.as_ref(), "the token is empty")?.value();
        let (signed_bytes, signature) = signature_over(info, &signed)?;

        let mut signer = None;
        let mut certificates = Vec::new();
        for choice in signed.certificates.iter().flat_map(|set| set.0.iter()) {
            let CertificateChoices::Certificate(certificate) = choice else { continue };
            let der = CertificateDer::from(certificate.to_der().map_err(malformed)?);
            if is_for_timestamps(certificate) && has_signed(&der, &signed_bytes, signature) {
                signer = Some((der.clone(), certificate.tbs_certificate.subject.to_string()));
            }
            certificates.push(der);
        }
        let (signer, name) = required(signer, "no certificate for timestamps in the token has signed it")?;
        Ok(Self { at: time_in(info, message)?, signer, name, certificates })
    }
}

/// Gives the bytes that are signed and the signature, if those bytes name `info` as a timestamp's content.
fn signature_over<'a>(info: &[u8], signed: &'a SignedData) -> Result<(Vec<u8>, &'a [u8]), Invalid> {
    let signer = required(signed.signer_infos.0.get(0), "the token is not signed")?;
    let attributes = required(signer.signed_attrs.as_ref(), "the token has no signed attributes")?;
    let value_of = |oid| Some(attributes.iter().find(|attribute| attribute.oid == oid)?.values.get(0)?.value());
    let hash = hash_with(signer.digest_alg.oid, info)?;
    if value_of(CONTENT_TYPE) != Some(TST_INFO.as_bytes()) || value_of(MESSAGE_DIGEST) != Some(&hash) {
        return Err(Invalid("the token's signature is about other content".into()));
    }
    Ok((attributes.to_der().map_err(malformed)?, signer.signature.as_bytes()))
}

fn is_for_timestamps(certificate: &Certificate) -> bool {
    let purposes = certificate.tbs_certificate.get::<ExtendedKeyUsage>();
    matches!(purposes, Ok(Some((_, purposes))) if purposes.0.contains(&TIME_STAMPING))
}

fn has_signed(certificate: &CertificateDer, message: &[u8], signature: &[u8]) -> bool {
    let Ok(certificate) = EndEntityCert::try_from(certificate) else { return false };
    ALL_VERIFICATION_ALGS.iter().any(|algorithm| certificate.verify_signature(*algorithm, message, signature).is_ok())
}

/// Reads a TSTInfo by position, since the library's own time has no fractions of a second, and many services send them.
fn time_in(info: &[u8], message: &[u8]) -> Result<Instant, Invalid> {
    let fields = Vec::<Any>::from_der(info).map_err(malformed)?;
    let [_version, _policy, imprint, _serial, time, ..] = &fields[..] else {
        return required(None, "the token is short");
    };
    let imprint: Imprint = imprint.decode_as().map_err(malformed)?;
    if hash_with(imprint.algorithm.oid, message)? != imprint.hash.as_bytes() {
        return Err(Invalid("the token is about another checkpoint".into()));
    }

    let read = || {
        let text = str::from_utf8(time.value()).ok()?;
        let (day, clock) = text.split_at_checked(8)?;
        Instant::read(&format!("{day}T{clock}"))
    };
    required(read(), "the token's time is malformed")
}

fn hash_with(algorithm: ObjectIdentifier, bytes: &[u8]) -> Result<Vec<u8>, Invalid> {
    match algorithm {
        SHA_256 => Ok(Sha256::digest(bytes).to_vec()),
        SHA_384 => Ok(Sha384::digest(bytes).to_vec()),
        SHA_512 => Ok(Sha512::digest(bytes).to_vec()),
        other => Err(Invalid(format!("the token uses the hash {other}, and not SHA-256, SHA-384 or SHA-512"))),
    }
}

fn required<T>(value: Option<T>, otherwise: &str) -> Result<T, Invalid> {
    value.ok_or_else(|| Invalid(otherwise.to_owned()))
}

fn malformed(error: der::Error) -> Invalid {
    Invalid(format!("it is no RFC 3161 reply: {error}"))
}
