//! Credentials, rights and routes.

use std::{process::Command, time::Duration};

use celld_state_sim::Fault;
use celld_state_tests::{
    binary,
    cluster::{Layout, Namespace, User},
    run::Ran,
};
use serde_json::{Value, json};

use crate::{
    capacity::assert_no_usage,
    manual::{assert_reason, block, reader},
};

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn each_documented_rule_is_needed_and_its_denial_names_the_verb_and_resource() {
    let namespace = Namespace::new().await;
    let _ordered = namespace.fleet("ordered", Layout::Ordered, 2).await;
    let _bucket = namespace.fleet("bucket", Layout::Bucket, 2).await;
    let documented: Value = serde_saphyr::from_str(block("RBAC")).unwrap();
    for index in 0..documented["rules"].as_array().unwrap().len() {
        let mut role = documented.clone();
        let rule = role["rules"].as_array_mut().unwrap().remove(index);
        // The one rule that no verdict needs: it only adds a remark to `can-remove`.
        if rule["apiGroups"][0] == "policy" {
            continue;
        }
        role["metadata"]["name"] = format!("less{index}").into();
        namespace.api.create(&namespace.path("rbac.authorization.k8s.io/v1", "roles"), role).await;
        let user = namespace.user(&format!("less{index}")).await;

        let [verb, resource] = ["verbs", "resources"].map(|list| rule[list][0].as_str().unwrap());
        let fleet = if resource == "statefulsets" { "ordered" } else { "bucket" };
        let ran = user.run(&format!("capacity --fleet {fleet} -o json")).await;
        ran.says(&format!("`{verb}` `{resource}"));
        for verb in rule["verbs"].as_array().unwrap() {
            ran.says(&format!("`{}`", verb.as_str().unwrap()));
        }
        if rule["apiGroups"][0] == "metrics.k8s.io" {
            assert_no_usage(&ran.exits(0).json()["nodes"][0]);
        } else {
            ran.exits(3);
        }
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_namespace_and_the_context_are_chosen_as_by_kubectl() {
    let namespace = Namespace::new().await;
    let (plane, name) = (&namespace.plane, &namespace.name);
    let user = reader(&namespace).await;
    let _fleet = namespace.fleet("chat", Layout::Persistent, 1).await;
    let elsewhere = plane.kubeconfig(plane.address, &user.token, "default");
    let more = json!({"apiVersion": "v1", "kind": "Config", "contexts": [
        {"name": "shop", "context": {"cluster": "test", "user": "test", "namespace": name}}]});
    let merged = std::env::join_paths([&elsewhere, &plane.file(&more.to_string())]).unwrap();
    let status = async |flags: &str| {
        let line = format!("status --fleet chat -o json {flags}");
        Ran::of(User::command_with(merged.as_ref(), &line)).await
    };

    assert_reason(status("").await.says("default"), "WorkloadUnavailable");
    assert_reason(&status(&format!("-n {name}")).await, "Converged");
    assert_reason(&status("--context shop").await, "Converged");
    assert_reason(&status("--context shop -n default").await, "WorkloadUnavailable");
    assert_reason(
        &status(&format!("--kubeconfig {}", user.kubeconfig.display())).await,
        "Converged",
    );
    status("--context absent").await.exits(2).says("absent");
    status("--kubeconfig /no/such/file").await.exits(2).says("/no/such/file");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_kubeconfig_port_forwards_and_a_pod_reads_directly() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let _fleet = namespace.fleet("chat", Layout::Persistent, 2).await;
    let forwarded = || user.calls().iter().filter(|call| call.contains("/portforward")).count();

    let home = tempfile::tempdir().unwrap();
    user.mount(home.path());
    // The credentials have a fixed path, so they go on a tmpfs that only this process sees.
    let script = r#"folder=/var/run/secrets/kubernetes.io/serviceaccount
        mount -t tmpfs none /var/run && mkdir -p $folder && cp ~/* $folder && exec "$0" "$@""#;
    let mut pod = Command::new("unshare");
    pod.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(binary());
    pod.args(["status", "--fleet", "chat", "-o", "json"]).env_clear().env("HOME", home.path());
    pod.env("KUBERNETES_SERVICE_HOST", namespace.plane.address.ip().to_string());
    pod.env("KUBERNETES_SERVICE_PORT", namespace.plane.address.port().to_string());
    assert_reason(&Ran::of(pod).await, "Converged");
    assert_eq!(forwarded(), 0);

    assert_reason(&user.run("status --fleet chat -o json").await, "Converged");
    assert_eq!(forwarded(), 2);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn only_when_every_direct_read_times_out_is_the_network_policy_blamed() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let fleet = namespace.fleet("chat", Layout::Persistent, 2).await;
    let blamed = async |via| {
        let ran = user.run(&format!("status --fleet chat --via {via}")).await;
        ran.exits(3).stdout.contains("NetworkPolicy")
    };
    fleet[0].node.set_fault(Fault::Hang);
    assert!(!blamed("direct").await);
    fleet[1].node.set_fault(Fault::Hang);
    assert_eq!(tokio::join!(blamed("direct"), blamed("port-forward")), (true, false));
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn a_listener_on_another_address_is_reached_by_the_via_that_the_refusal_names() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let on_ip = namespace.fleet("on-ip", Layout::Persistent, 1).await;
    on_ip[0].listen_only_on_pod_ip();
    let on_localhost = namespace.fleet("on-localhost", Layout::Persistent, 1).await;
    on_localhost[0].listen_only_on_localhost().await;
    for (fleet, refused, other) in
        [("on-ip", "port-forward", "direct"), ("on-localhost", "direct", "port-forward")]
    {
        let status = async |via| user.run(&format!("status --fleet {fleet} --via {via}")).await;
        status(refused).await.exits(3).says(&format!("another address: try --via {other}"));
        status(other).await.exits(0);
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn opening_a_port_forward_is_not_part_of_the_calls_time() {
    let namespace = Namespace::new().await;
    let user = reader(&namespace).await;
    let _fleet = namespace.fleet("chat", Layout::Persistent, 2).await;
    namespace.delay_port_forwards(Duration::from_secs(3));
    assert_reason(&user.run("status --fleet chat -o json").await, "Converged");
}
