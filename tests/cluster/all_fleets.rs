//! `status --all` and `status -A`.

use celld_state_tests::{
    cluster::{ControlPlane, Layout, Namespace, User},
    run::Ran,
};
use serde_json::{Value, json};

use crate::manual::block;

/// A user who holds only the documented Role for every fleet.
pub(crate) async fn lister(namespace: &Namespace) -> User {
    namespace.apply(&block("Every fleet's RBAC").replace("ClusterRole", "Role")).await.exits(0);
    namespace.user("celld-state-all").await
}

fn reports(ran: &Ran) -> Vec<Value> {
    ran.stdout.lines().map(|line| line.parse().unwrap()).collect()
}

/// Each report as `NAME REASON`.
fn verdicts(ran: &Ran) -> Vec<String> {
    let verdict =
        |report: &Value| format!("{} {}", report["fleet"]["name"], report["condition"]["reason"]);
    reports(ran).iter().map(|report| verdict(report).replace('"', "")).collect()
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn every_layout_gets_the_report_that_it_gets_alone_from_one_set_of_lists() {
    let namespace = Namespace::new().await;
    let user = lister(&namespace).await;
    user.run("status --all").await.exits(3).says("No fleet in namespace");

    let mut fleets = Vec::new();
    for (name, layout) in ["a", "b", "c", "d", "e"].into_iter().zip(Layout::ALL) {
        fleets.push(namespace.fleet(name, layout, 2).await);
    }
    let unguarded = namespace.fleet("unguarded", Layout::Deployment, 1).await;
    let guard = |value| json!({"metadata": {"labels": {"celld-state/guard": value}}});
    namespace.api.patch(&unguarded.workload_path(), guard("false")).await;
    namespace.api.patch(&fleets[0].workload_path(), guard("true")).await;

    let before = user.calls().len();
    assert_eq!(verdicts(user.run("status --all --via direct -o json").await.exits(0)).len(), 5);
    // The search, and then five kinds of object before and after the reads.
    assert_eq!(user.calls().len() - before, 3 + 2 * 5, "{:#?}", user.calls());
    assert_eq!((fleets[0].reads(), unguarded.reads()), (2, 0));

    fleets[1][0].lose_readiness().await;
    user.run("status --all").await.exits(3);
    fleets[2].deploy("v2");
    fleets[3][1].node.update(|node| node.deploy("v2"));
    let expect = json!({"metadata": {"annotations": {"celld-state/expect-version": "v2"}}});
    namespace.api.patch(&fleets[4].path(), expect).await;
    let all = user.run("status --all -o json").await;
    assert_eq!(
        verdicts(all.exits(1)),
        [
            "e UnexpectedVersion",
            "d MixedVersions",
            "c Converging",
            "b IncompleteCoverage",
            "a Converged"
        ]
    );
    let timeless = |mut report: Value| {
        report["application"]["observedAt"].take();
        report
    };
    for (report, fleet) in reports(&all).into_iter().zip(fleets.iter().rev()) {
        let line = format!("status -n {} {} -o json", namespace.name, fleet.flag());
        let alone = Ran::of(User::command_with(&namespace.plane.admin, &line)).await;
        assert_eq!(timeless(report), timeless(alone.json()));
    }
    let fleet = json!({"kind": "Deployment", "namespace": namespace.name, "name": "e"});
    assert_eq!(reports(&all)[0]["fleet"], fleet);

    let table = user.run("status --all").await;
    let lines: Vec<Vec<_>> =
        table.stdout.lines().map(|it| it.split_whitespace().collect()).collect();
    assert_eq!(lines.len(), 6);
    assert_eq!(
        lines[1][..5],
        [&namespace.name, "deployment/e", "False", "UnexpectedVersion", "2/2"]
    );
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_cluster_works_without_the_crd_and_fleets_that_cannot_be_listed_are_not_converged() {
    let plane = ControlPlane::start().await;
    let (one, other) = (Namespace::on(plane.clone()).await, Namespace::on(plane.clone()).await);
    let _chat = one.fleet("chat", Layout::StatefulSet, 1).await;
    let _cart = other.fleet("cart", Layout::Deployment, 1).await;
    let everywhere = Ran::of(User::command_with(&plane.admin, "status -A -o json")).await;
    let mut found = verdicts(everywhere.exits(0));
    found.sort();
    assert_eq!(found, ["cart Converged", "chat Converged"]);

    one.kubectl("create role plain --verb=list --resource=statefulsets,deployments,pods")
        .await
        .exits(0);
    let user = one.user("plain").await;
    let line = "status --all --via direct -o json";
    assert_eq!(verdicts(user.run(line).await.exits(0)), ["chat Converged"]);
    user.run("status -A").await.exits(3).says("`statefulsets.apps` in the cluster: forbidden");

    plane.define_fleets().await;
    let partial = user.run(line).await;
    assert_eq!(verdicts(partial.exits(3).says("can't `list` `celldfleets")), ["chat Converged"]);
}
