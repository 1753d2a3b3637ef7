//! Saying why an address shows nothing: as a page to a browser, and as an error object to a program.

use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};

use super::{Front, shared};
use crate::error::{Code, Error};
use crate::lifecycle::Closed;
use crate::pages;
use crate::text::name_of;

impl Front {
    /// At a page's address, a program too gets a page, unless the server itself failed.
    pub(super) fn closed_page(&self, headers: &HeaderMap, why: Closed) -> Response {
        match why {
            Closed::Failed(_) => self.closed_file(headers, why),
            _ => self.explain(headers, why),
        }
    }

    /// At the address of a download or of JSON.
    pub(super) fn closed_file(&self, headers: &HeaderMap, why: Closed) -> Response {
        let is_browser = headers.get(header::ACCEPT).is_some_and(|accept| accept.as_bytes().starts_with(b"text/html"));
        if is_browser { self.explain(headers, why) } else { why.into_response() }
    }

    fn explain(&self, headers: &HeaderMap, why: Closed) -> Response {
        let mut response = self.html(pages::closed(self.site(headers), &why));
        why.error().describe(&mut response);
        response
    }
}

impl Closed {
    fn error(self) -> Error {
        let gone = |message: &str| Error::new(Code::Gone, message);
        match self {
            Self::Unknown => Error::new(Code::NotFound, "there is nothing at this address"),
            Self::Discarded(_) => gone("this preview was discarded"),
            Self::Lapsed(_) => gone("this preview has ended"),
            Self::Published(_) => gone("this preview has ended, and the answer is public at another address"),
            Self::Revoked(_, None) => gone("this answer was revoked"),
            Self::Revoked(_, Some(reason)) => {
                gone(&format!("this answer was revoked by the operator ({})", name_of(&reason)))
            }
            Self::Expired(_) => gone("this answer has expired"),
            Self::Held => {
                Error::new(Code::StorageUnavailable, "this answer is closed until the operator has reviewed a restore")
            }
            Self::Failed(error) => error,
        }
    }
}

impl IntoResponse for Closed {
    fn into_response(self) -> Response {
        shared(self.error().into_response())
    }
}
