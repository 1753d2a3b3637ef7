//! Running work without losing it or holding up other work.

use answerd_api::{Code, Error, Result};

/// Runs `work` to its end even if the caller goes away, as a write that has begun must.
pub async fn detached<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    let failure = match tokio::spawn(work).await {
        Ok(outcome) => return outcome,
        Err(error) if error.is_panic() => Error::internal(),
        Err(_) => Error::new(Code::Overloaded, "the server is stopping; try again shortly"),
    };
    Err(failure.of_unknown_effect())
}

/// Does work that grows with `size` bytes without holding up the other tasks of an async thread.
pub fn sized<T>(size: usize, work: impl FnOnce() -> T) -> T {
    if size > 64 << 10 { tokio::task::block_in_place(work) } else { work() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_is_our_own_fault_and_not_worth_a_retry() {
        let error = detached::<()>(async { panic!("on purpose") }).await.unwrap_err();
        assert_eq!(error.code, Code::Internal);
        assert!(!error.retryable);
    }
}
