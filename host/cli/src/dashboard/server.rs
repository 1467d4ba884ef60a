//! The routes. A request can pick from what a poll saw, but never makes the server ask for more.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{Query, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::get,
};
use serde::Deserialize;
use tokio::time::timeout;

use super::{
    access::Access,
    document::{Document, Encoding},
    metrics,
    outbox::Outbox,
    page,
    poller::Poller,
    prefix, relay,
    round::Round,
    subject::{Judged, Overview, Seen},
};

pub(super) const ENDPOINTS: [&str; 5] = [POLL, RESPONSE, REPORT, METRICS, HEALTH];
const POLL: &str = "api/poll";
const RESPONSE: &str = "api/response";
const REPORT: &str = "api/report";
const METRICS: &str = "metrics";
const HEALTH: &str = "healthz";

/// The page gets an answer at least this often, so that silence means a lost server.
const HEARTBEAT: Duration = Duration::from_secs(1);

const HEADERS: [(&str, &str); 6] = [
    ("cache-control", "no-store"),
    ("content-security-policy", page::POLICY),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
];

struct Server {
    poller: Arc<Poller>,
    outbox: Outbox,
}

type Shared = State<Arc<Server>>;
type Answer = Result<Response, Fault>;

#[derive(Deserialize)]
struct Params {
    /// The key of one of many fleets.
    fleet: Option<String>,
    /// The id of the poll that the page has.
    after: Option<String>,
    /// The UID of the member whose details are open.
    member: Option<String>,
}

enum Picked<'a> {
    Fleet(&'a Judged),
    All(&'a Overview),
    Nothing,
}

impl Params {
    fn pick<'a>(&self, round: &'a Round) -> Result<Picked<'a>, Fault> {
        Ok(match (round.seen.as_ref().map_err(Clone::clone)?, &self.fleet) {
            (Seen::One(fleet), None) => Picked::Fleet(fleet),
            // A link to one fleet must never show another.
            (Seen::One(fleet), Some(key)) if *key == fleet.key => Picked::Fleet(fleet),
            (Seen::One(_), Some(_)) => Picked::Nothing,
            (Seen::All(all), None) => Picked::All(all),
            (Seen::All(all), Some(key)) => all.fleet(key).map_or(Picked::Nothing, Picked::Fleet),
        })
    }
}

pub(super) fn router(poller: Arc<Poller>, access: Access) -> Router {
    let files = page::FILES.iter().fold(Router::new(), |router, &(name, bytes)| {
        let file = Arc::new(Document::new(page::media_type(name), bytes));
        let send = async move |server: Shared, headers| server.send(&file, &headers).await;
        router.route(&format!("/{name}"), get(send))
    });
    let routes = files
        .route(&format!("/{POLL}"), get(poll))
        .route(&format!("/{RESPONSE}"), get(response))
        .route(&format!("/{REPORT}"), get(report))
        .route(&format!("/{METRICS}"), get(scrape))
        .fallback((StatusCode::NOT_FOUND, "the dashboard has nothing at this path\n"))
        .with_state(Arc::new(Server { poller, outbox: Outbox::default() }))
        .layer(middleware::from_fn_with_state(Arc::new(access), guard))
        .route(&format!("/{HEALTH}"), get("ok\n"));
    Router::new().fallback_service(routes).layer(middleware::map_request(prefix::strip))
}

async fn guard(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = match access.refusal(request.headers()) {
        Some(refusal) => refusal,
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The next poll that the page hasn't seen, or no content if none ends within a heartbeat.
async fn poll(server: Shared, params: Query<Params>, headers: HeaderMap) -> Answer {
    if let Some(member) = &params.member {
        server.poller.responses.want(member);
    }
    let Ok(round) = timeout(HEARTBEAT, server.poller.fresh(params.after.as_deref())).await else {
        return Ok(StatusCode::NO_CONTENT.into_response());
    };
    let mut lag = Duration::ZERO;
    let mut response = match params.pick(&round)? {
        Picked::Fleet(fleet) => {
            lag = round.lag(fleet);
            server.send(relay::fleet(&round, fleet), &headers).await
        }
        Picked::All(all) => server.send(relay::overview(&round, all), &headers).await,
        Picked::Nothing => server.send(&relay::gone(&round), &headers).await,
    }?;
    // Everything else is the same for each viewer, and so is compressed only once.
    let age = u64::try_from((round.finished.elapsed() + lag).as_millis())?;
    response.headers_mut().insert("poll-age-ms", age.into());
    Ok(response)
}

/// A member's raw response, if the page asked for it before the last poll and the member sent one.
async fn response(server: Shared, params: Query<Params>, headers: HeaderMap) -> Answer {
    let round = server.poller.latest();
    match round.as_ref().and_then(|round| round.responses.get(params.member.as_ref()?)) {
        Some(document) => server.send(document, &headers).await,
        None => Ok(StatusCode::NO_CONTENT.into_response()),
    }
}

async fn report(server: Shared, params: Query<Params>, headers: HeaderMap) -> Answer {
    let round = server.poller.fresh(None).await;
    let document = match params.pick(&round)? {
        Picked::Fleet(fleet) => fleet.report_json.get_or_init(|| Document::json(&fleet.report)),
        Picked::All(all) => {
            all.reports.get_or_init(|| Document::json_lines(all.fleets.iter().map(|it| &it.report)))
        }
        Picked::Nothing => return Ok((StatusCode::NOT_FOUND, "no such fleet\n").into_response()),
    };
    server.send(document, &headers).await
}

async fn scrape(server: Shared, headers: HeaderMap) -> Answer {
    let round = server.poller.fresh(None).await;
    let seen = round.seen.as_ref().map_err(Clone::clone)?;
    server.send(round.metrics.get_or_init(|| metrics::document(seen)), &headers).await
}

impl Server {
    async fn send(&self, document: &Document, request: &HeaderMap) -> Answer {
        Ok(self.outbox.send(document, Encoding::accepted_by(request)).await?)
    }
}

/// A fault of ours. The fleet's faults are part of the verdict.
struct Fault(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        (StatusCode::INTERNAL_SERVER_ERROR, format!("{:#}\n", self.0)).into_response()
    }
}
