//! `object_store`'s own HTTP client, with a limit on every response and errors that are safe to show.

use std::{fmt, sync::OnceLock};

use async_trait::async_trait;
use http_body_util::{BodyExt, Limited};
use hyper::{StatusCode, Uri};
use object_store::{
    ClientOptions,
    client::{
        HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse,
        HttpResponseBody, HttpService, ReqwestConnector,
    },
};

use crate::transport::root_cause;

/// A full page of a listing is under a quarter of this.
const MAX_RESPONSE_BYTES: usize = 16 << 20;
const MAX_ERROR_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub(super) struct Connector;

/// Each client is made when it is first needed: only TLS needs the system's roots, which take
/// longer to load than a poll takes, and which an image may lack.
#[derive(Debug, Default)]
struct Service {
    options: ClientOptions,
    plain: OnceLock<Result<HttpClient, String>>,
    secure: OnceLock<Result<HttpClient, String>>,
}

/// An answer other than success. Only its code is kept, as the rest may repeat our credentials.
#[derive(Debug, thiserror::Error)]
pub(super) struct Refusal {
    status: StatusCode,
    code: Option<String>,
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        // reqwest wants a provider for the whole process. One that is there already will do.
        #[expect(deprecated, reason = "ring is the provider that every TLS client here uses")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(HttpClient::new(Service { options: options.clone(), ..Service::default() }))
    }
}

impl Service {
    fn client(&self, is_plain: bool) -> Result<&HttpClient, HttpError> {
        let client = if is_plain { &self.plain } else { &self.secure }.get_or_init(|| {
            let options = self.options.clone().with_no_system_certificates(is_plain);
            let client = ReqwestConnector::default().connect(&options);
            client.map_err(|error| root_cause(&error).to_string())
        });
        client.as_ref().map_err(|cause| failure(cause.clone()))
    }
}

#[async_trait]
impl HttpService for Service {
    async fn call(&self, request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let client = self.client(request.uri().scheme_str() == Some("http"))?;
        let peer = peer(request.uri());
        let response = client.execute(request).await.map_err(|error| {
            let cause = format!("can't reach {peer}: {}", root_cause(&error));
            HttpError::new_boxed(error.kind(), cause.into())
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response.map(|body| {
                HttpResponseBody::new(Limited::new(body, MAX_RESPONSE_BYTES).map_err(failure))
            }));
        }
        let body = Limited::new(response.into_body(), MAX_ERROR_BYTES).collect().await;
        let code = body.ok().and_then(|body| code(str::from_utf8(&body.to_bytes()).ok()?));
        // `object_store` tries again after the first kind.
        let passing = status.is_server_error() || matches!(status.as_u16(), 408 | 429);
        let kind = if passing { HttpErrorKind::Request } else { HttpErrorKind::Unknown };
        Err(HttpError::new(kind, Refusal { status, code }))
    }
}

fn failure(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> HttpError {
    HttpError::new_boxed(HttpErrorKind::Unknown, cause.into())
}

/// Who is asked. With no credentials in the environment, each cloud's client asks the machine for some.
fn peer(url: &Uri) -> String {
    let for_credentials = ["/latest/api/token", "/computeMetadata/", "/metadata/identity/"];
    match for_credentials.iter().any(|path| url.path().starts_with(path)) {
        true => "the machine's metadata service (the environment has no credentials)".into(),
        false => url.authority().map(ToString::to_string).unwrap_or_default(),
    }
}

/// All three clouds name an error so.
fn code(xml: &str) -> Option<String> {
    let (code, _) = xml.split_once("<Code>")?.1.split_once("</Code>")?;
    (code.len() <= 64 && code.chars().all(|c| c.is_ascii_alphabetic())).then(|| code.into())
}

impl Refusal {
    /// A bare 404 may be a proxy's, and says nothing about the key.
    pub(super) fn is_missing_key(&self) -> bool {
        matches!(self.code.as_deref(), Some("NoSuchKey" | "BlobNotFound"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP {}", self.status.as_u16())?;
        let Some(code) = &self.code else { return Ok(()) };
        let hint = match code.as_str() {
            "AccessDenied" => ": the policy must allow it",
            "InvalidAccessKeyId" | "SignatureDoesNotMatch" | "ExpiredToken" => {
                ": the bucket doesn't accept these credentials"
            }
            "PermanentRedirect" | "AuthorizationHeaderMalformed" => ": check --region",
            _ => "",
        };
        write!(f, " ({code}){hint}")
    }
}
