//! An answer to a request, and the headers that every answer has.

use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use hyper::{Response, StatusCode};
use serde::Serialize;

use crate::Error;
use crate::setting::as_flags;

/// The page can load nothing from elsewhere, run no script that is not one of its files, and be in no frame.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) struct Reply {
    status: StatusCode,
    kind: &'static str,
    body: Bytes,
}

impl Reply {
    pub fn new(kind: &'static str, body: impl Into<Bytes>) -> Self {
        Self { status: StatusCode::OK, kind, body: body.into() }
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::new("application/json", serde_json::to_vec(value).expect("every key is text"))
    }

    pub fn refusal(status: StatusCode, message: &str) -> Self {
        Self { status, ..Self::new("text/plain; charset=utf-8", as_flags(message) + "\n") }
    }

    /// The page sizes its next request by what this one `took`.
    pub fn into_response(self, took: Duration) -> Response<Full<Bytes>> {
        Response::builder()
            .status(self.status)
            .header(CONTENT_TYPE, self.kind)
            .header(ALLOW, "GET")
            .header(CACHE_CONTROL, "no-store")
            .header(CONTENT_SECURITY_POLICY, POLICY)
            .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
            .header("cross-origin-resource-policy", "same-origin")
            .header("server-timing", format!("work;dur={:.3}", took.as_secs_f64() * 1e3))
            .body(Full::new(self.body))
            .expect("the headers are sound")
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        match error {
            Error::Input(message) => Self::refusal(StatusCode::BAD_REQUEST, &message.to_string()),
            Error::Environment(message) => Self::refusal(StatusCode::SERVICE_UNAVAILABLE, &message),
        }
    }
}
