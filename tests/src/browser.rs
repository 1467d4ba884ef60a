//! A page in Chromium, for tests whose fleet only Rust can set up. It needs `npm ci`.

use std::process::Command;

use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::Child,
};

use crate::run::{Ran, spawn};

/// One open page.
pub struct Page(Child);

impl Page {
    /// Opens `url`, and gives `token` when asked for a password.
    pub fn open(url: &str, token: &str) -> Self {
        let mut node = Command::new("node");
        node.args([concat!(env!("CARGO_MANIFEST_DIR"), "/web/support/remote.js"), url, token]);
        Self(spawn(node))
    }

    /// Waits until an element's text matches a regular expression.
    pub async fn shows(&mut self, selector: &str, pattern: &str) {
        self.order("shows", selector, pattern).await;
    }

    /// Waits for such an element, and clicks it.
    pub async fn click(&mut self, selector: &str, pattern: &str) {
        self.order("click", selector, pattern).await;
    }

    /// Waits until a field has this value.
    pub async fn has_value(&mut self, selector: &str, value: &str) {
        self.order("value", selector, value).await;
    }

    /// Fails if the page threw, broke its security policy or asked another origin for anything.
    pub async fn close(self) {
        Ran::finish(self.0).await.exits(0);
    }

    async fn order(&mut self, verb: &str, selector: &str, text: &str) {
        let (line, mut answer) = (format!("{}\n", json!([verb, selector, text])), String::new());
        self.0.stdin.as_mut().unwrap().write_all(line.as_bytes()).await.unwrap();
        BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut answer).await.unwrap();
        assert_eq!(answer, "ok\n", "{line}is Chromium installed, and has `npm ci` been run?");
    }
}
