//! A proxy may keep the prefix that it serves the dashboard under. So a request is routed by the
//! end of its path, and no flag has to name the prefix.

use axum::{
    extract::Request,
    http::{HeaderMap, header::ACCEPT},
};

use super::{
    page::{FILES, INDEX},
    server::ENDPOINTS,
};

pub(super) async fn strip(mut request: Request) -> Request {
    if let Some(route) = route(request.uri().path(), request.headers())
        && let Ok(uri) = format!("/{route}?{}", request.uri().query().unwrap_or_default()).parse()
    {
        *request.uri_mut() = uri;
    }
    request
}

fn route(path: &str, headers: &HeaderMap) -> Option<&'static str> {
    let routes = FILES.iter().map(|(name, _)| *name).chain(ENDPOINTS);
    let ends_path = |route: &&str| path.strip_suffix(route).is_some_and(|it| it.ends_with('/'));
    // The page adds the last slash itself, when a browser opens the bare prefix.
    let wants_page = headers.get(ACCEPT).is_some_and(|it| it.as_bytes().starts_with(b"text/html"));
    let page = (path.ends_with('/') || wants_page).then_some(INDEX);
    routes.filter(ends_path).max_by_key(|route| route.len()).or(page)
}
