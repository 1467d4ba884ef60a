//! What the manual tells a user to do, taken from its very text.

use celld_state_tests::{
    cluster::{Namespace, User},
    manual,
    run::Ran,
};

const KUBERNETES: &str = include_str!("../../docs/kubernetes.md");

/// The first code block under a heading of `docs/kubernetes.md`.
pub(crate) fn block(heading: &str) -> &'static str {
    manual::block(KUBERNETES, heading)
}

/// A user who holds only the documented Role.
pub(crate) async fn reader(namespace: &Namespace) -> User {
    namespace.apply(block("RBAC")).await.exits(0);
    namespace.user("celld-state").await
}

/// Asserts a report's reason, and the exit code and status that go with it.
#[track_caller]
pub(crate) fn assert_reason(ran: &Ran, reason: &str) {
    let (code, status) = match reason {
        "Converged" => (0, "True"),
        "Converging" | "MixedVersions" | "UnexpectedVersion" => (1, "False"),
        _ => (3, "Unknown"),
    };
    let condition = &ran.exits(code).json()["condition"];
    assert_eq!([&condition["status"], &condition["reason"]], [status, reason], "{}", ran.stdout);
}
