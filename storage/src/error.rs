//! How storage fails, and what a caller of the daemon is told of that.

use answerd_api::Code;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Messages are for the operator: they may name files, and never hold an id or content.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// Another event came first. Read again and decide again.
    #[error("the event does not follow from the present state")]
    Conflict,
    #[error("the caller's quota of stored bytes is used up")]
    OverQuota,
    #[error("the token that asked for the write has been revoked")]
    TokenGone,
    #[error("too many writes are waiting")]
    Busy,
    /// Nothing was written.
    #[error("storage is unavailable: {0}")]
    Unavailable(String),
    /// The write may or may not survive.
    #[error("the outcome of a write is unknown: {0}")]
    Unknown(String),
    #[error("{0}")]
    Damaged(String),
    #[error("another answerd holds the lock of {0}; wait for it to finish, stop it, or choose another --data")]
    Locked(String),
    /// Storage is set up in a way that answerd will not work with.
    #[error("{0}")]
    Unfit(String),
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

/// The cause of a failure may name the server's files, so it goes to the operator's log and not to the caller.
impl From<Error> for answerd_api::Error {
    fn from(error: Error) -> Self {
        let told = match error {
            Error::Busy => return Self::overloaded(),
            Error::Conflict => return Self::conflict(),
            Error::TokenGone => return Self::unauthenticated(),
            Error::OverQuota => return Self::new(Code::AnswersTooLarge, error.to_string()),
            Error::Damaged(_) => {
                Self::new(Code::Damaged, "stored data is damaged; the operator can find it with `answerd check`")
            }
            Error::Unknown(_) => {
                Self::new(Code::StorageUnavailable, "storage failed during the write; repeat the call, which is safe")
                    .of_unknown_effect()
            }
            Error::Unavailable(_) | Error::Locked(_) | Error::Unfit(_) => {
                Self::new(Code::StorageUnavailable, "storage is unavailable; try again later")
            }
        };
        tracing::error!(%error, "storage failed");
        told
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damage_is_not_worth_a_retry_and_a_lost_race_is() {
        let damaged = answerd_api::Error::from(Error::Damaged(String::new()));
        assert_eq!((damaged.code, damaged.retryable), (Code::Damaged, false));

        let raced = answerd_api::Error::from(Error::Conflict);
        assert_eq!((raced.code, raced.retryable), (Code::Conflict, true));
    }
}
