//! Identifiers. Each is 128 random bits, written as 32 hex digits.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use answerd_document::Digest;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Bytes from the operating system's generator.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system gives randomness");
    bytes
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; 16]);

        impl $name {
            pub fn random() -> Self {
                Self(random())
            }
        }

        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let digits = text.strip_prefix($prefix).filter(|digits| !digits.bytes().any(|digit| digit.is_ascii_uppercase()));
                let mut bytes = [0; 16];
                let decoded = digits.and_then(|digits| hex::decode_to_slice(digits, &mut bytes).ok());
                decoded.map(|()| Self(bytes)).ok_or(concat!("expected ", $prefix, "<32 hex digits>"))
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                write!(formatter, concat!($prefix, "{:032x}"), u128::from_be_bytes(self.0))
            }
        }

        /// Redacted, so that an id cannot reach a log by accident.
        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str(concat!(stringify!($name), "(…)"))
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if serializer.is_human_readable() { serializer.collect_str(self) } else { self.0.serialize(serializer) }
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                if deserializer.is_human_readable() {
                    String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
                } else {
                    serde_big_array::BigArray::deserialize(deserializer).map(Self)
                }
            }
        }

        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string"})
            }
        }
    };
}

id!(
    /// Names a document through its whole life. Only its owner can do anything with it.
    PreparationId,
    "prep_"
);
id!(
    /// Opens a published page.
    PublicId,
    ""
);
id!(
    /// The identity behind a token.
    CallerId,
    "caller_"
);

impl PublicId {
    /// The `publicIdHash` of its statement.
    pub fn signed_hash(self) -> Digest {
        Digest::of(self.to_string())
    }
}

impl CallerId {
    /// The operator, whichever token `admin.token` holds now.
    pub const ADMIN: Self = Self([0; 16]);
}
