//! What each request gets.

use std::sync::Arc;

use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::uri::Authority;
use hyper::{Method, Request, StatusCode};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;

use super::history::{self, History};
use super::metrics;
use super::status::{Snapshot, describe};
use crate::Hub;

type Response = hyper::Response<String>;

const TEXT: &str = "text/plain; charset=utf-8";
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub(super) struct Site {
    hub: Arc<Hub>,
    token: String,
    history: Mutex<History>,
}

impl Site {
    pub fn new(hub: Arc<Hub>, token: String) -> Self {
        Self { hub, token, history: Mutex::default() }
    }

    /// Runs until the hub closes.
    pub async fn keep_history(self: Arc<Self>) {
        while let Ok(reading) = self.hub.peek(history::Reading::take) {
            self.history.lock().add(reading);
            tokio::time::sleep(history::STEP).await;
        }
    }

    fn admits(&self, request: &Request<()>) -> bool {
        let header = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
        header.and_then(|header| header.split_once(' ')).is_some_and(|(scheme, shown)| {
            scheme.eq_ignore_ascii_case("bearer") && shown.as_bytes().ct_eq(self.token.as_bytes()).into()
        })
    }

    pub async fn respond(&self, request: &Request<()>) -> Response {
        if ![Method::GET, Method::HEAD].contains(request.method()) {
            let refusal = reply(StatusCode::METHOD_NOT_ALLOWED, TEXT, "this page is read-only\n");
            return with(refusal, header::ALLOW, "GET, HEAD");
        }
        let (ok, is_admitted) = (StatusCode::OK, self.admits(request));
        let door = if is_admitted { ok } else { StatusCode::UNAUTHORIZED };
        match request.uri().path() {
            // These hold no data. The page asks for the token, and sends it with its own requests.
            "/" => reply(door, "text/html; charset=utf-8", include_str!("page/index.html")),
            "/page.css" => reply(ok, "text/css", include_str!("page/page.css")),
            "/page.js" => reply(ok, "text/javascript", include_str!("page/page.js")),
            "/icon.svg" => reply(ok, "image/svg+xml", include_str!("page/icon.svg")),
            _ if !is_admitted => {
                reply(door, TEXT, "send the status token as `Authorization: Bearer TOKEN`\n")
            }
            "/metrics" => self.report(metrics::CONTENT_TYPE, metrics::encode).await,
            "/status.json" => {
                let write = |snapshot: &Snapshot| describe(snapshot, &self.history.lock());
                self.report("application/json", |snapshot| write(snapshot).to_string()).await
            }
            _ => reply(StatusCode::NOT_FOUND, TEXT, "there are /, /status.json and /metrics\n"),
        }
    }

    async fn report(&self, kind: &str, write: impl FnOnce(&Snapshot) -> String) -> Response {
        // A result is shown only once it is stored.
        match self.hub.commit(Snapshot::take).await {
            Ok(snapshot) => reply(StatusCode::OK, kind, write(&snapshot)),
            Err(status) => reply(StatusCode::SERVICE_UNAVAILABLE, TEXT, format!("{}\n", status.message())),
        }
    }
}

/// For someone who typed the address without `https://`.
pub(super) fn to_https(request: &Request<()>) -> Response {
    let host = request.headers().get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let advice = "this port serves https:// only\n";
    match host.filter(|_| request.uri().path() == "/") {
        Some(host) => {
            with(reply(StatusCode::FOUND, TEXT, advice), header::LOCATION, &format!("https://{host}/"))
        }
        // A scraper that followed a redirect would go on sending its token in the clear, and nobody would know.
        None => reply(StatusCode::BAD_REQUEST, TEXT, advice),
    }
}

fn reply(status: StatusCode, kind: &str, body: impl Into<String>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, "no-store"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let challenge = (status == StatusCode::UNAUTHORIZED).then_some((header::WWW_AUTHENTICATE, "Bearer"));
    headers.into_iter().chain(challenge).fold(response, |response, (name, value)| with(response, name, value))
}

fn with(mut response: Response, name: HeaderName, value: &str) -> Response {
    response.headers_mut().extend(HeaderValue::from_str(value).ok().map(|value| (name, value)));
    response
}
