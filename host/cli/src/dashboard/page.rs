//! The page's files, embedded. Those under `page/package` are links to the npm package's.

pub(super) const INDEX: &str = "index.html";

/// The hash is that of the one script inside `index.html`.
pub(super) const POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; \
    script-src-elem 'self' 'sha256-8/51J+T3DthqIAhmBhAZitfrjfXoZKASp6oXMOWHrGg='; \
    style-src 'self'; img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'";

macro_rules! embed {
    ($($path:literal),* $(,)?) => {
        &[$(($path, include_bytes!(concat!("page/", $path)))),*]
    };
}

pub(super) const FILES: &[(&str, &[u8])] = embed![
    "background.js",
    "files.js",
    "index.html",
    "live.js",
    "main.js",
    "package/dist/celld_state_js.js",
    "package/dist/celld_state_js_bg.wasm",
    "package/index.js",
    "style/base.css",
    "style/members.css",
    "style/overview.css",
    "style/verdict.css",
    "view/chart.js",
    "view/details.js",
    "view/dom.js",
    "view/format.js",
    "view/icons.js",
    "view/list.js",
    "view/members.js",
    "view/overview.js",
    "view/parts.js",
    "view/saved.js",
    "view/states.js",
    "view/verdict.js",
    "view/versions.js",
    "worker/file.js",
    "worker/judge.js",
    "worker/main.js",
    "worker/relay.js",
    "worker/request.js",
];

pub(super) fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("wasm") => "application/wasm",
        _ => "text/javascript; charset=utf-8",
    }
}
