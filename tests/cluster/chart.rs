//! What the chart renders, and whether the API server takes it.

use base64::{Engine, prelude::BASE64_STANDARD};
use celld_state_tests::{
    cluster::{Chart, ControlPlane, Layout, Namespace},
    pki::Authority,
    run::Ran,
};
use serde_json::{Value, json};

use crate::scene::{
    Answer::{Allow, Deny, Warn},
    Request::{Apply, Patch, Scale},
    Scene, override_for,
};

const SECRET: &str = "0123456789abcdef0123456789abcdef";

async fn render(line: &str) -> Chart {
    Chart::render(&*ControlPlane::shared().await, &format!("celld-state -n home {line}")).await
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_defaults_are_safe() {
    let chart = render("").await;
    let deployment = &chart.one("Deployment")["spec"];
    let pod = &deployment["template"]["spec"];
    assert_eq!(deployment["replicas"], 2);
    assert_eq!(chart.one("PodDisruptionBudget")["spec"]["selector"], deployment["selector"]);
    assert_eq!(pod["securityContext"]["runAsNonRoot"], true);
    assert_eq!(pod["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    assert_eq!(chart.all("NetworkPolicy").len(), 0);

    for rule in chart.one("ClusterRole")["rules"].as_array().unwrap() {
        let verbs = rule["verbs"].as_array().unwrap();
        assert!(verbs.iter().all(|verb| verb == "get" || verb == "list"), "{rule}");
        assert!(!rule["resources"].to_string().contains(['/', '*']), "{rule}");
    }
    let configuration = chart.one("ValidatingWebhookConfiguration");
    assert_eq!(configuration["metadata"]["annotations"]["admissions.enforcer/disabled"], "true");
    let (test, guards) = configuration["webhooks"].as_array().unwrap().split_last().unwrap();
    assert_eq!(test["objectSelector"], json!({"matchLabels": {"celld-state/test": "celld-state"}}));
    for webhook in guards {
        assert_eq!(webhook["failurePolicy"], "Ignore");
        assert_eq!(webhook["sideEffects"], "NoneOnDryRun");
        let never = json!({
            "key": "kubernetes.io/metadata.name", "operator": "NotIn", "values": ["kube-system", "home"]});
        let selector =
            json!({"matchLabels": {"celld-state/guard": "true"}, "matchExpressions": [never]});
        assert_eq!(webhook["namespaceSelector"], selector);
    }
    assert_eq!(pod["containers"][0]["image"], concat!("celld-state:", env!("CARGO_PKG_VERSION")));
    assert_ne!(chart.file("/callers/path"), render("").await.file("/callers/path"));
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_service_leads_to_port_10250_or_the_one_given() {
    for (values, port) in [("", 10250), ("--set port=9443", 9443)] {
        let chart = render(values).await;
        let container = &chart.pod()["containers"][0];
        let name = &chart.one("Service")["spec"]["ports"][0]["targetPort"];
        assert_eq!(container["ports"][0], json!({"name": name, "containerPort": port}));
        assert_eq!(container["args"][1], format!("--listen=[::]:{port}"));
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn two_renders_are_identical_with_a_secret_of_ones_own_or_with_cert_manager() {
    let (plane, authority) = (ControlPlane::shared().await, Authority::default().pem());
    let file = plane.file(&authority);
    let own = format!("--set tls.existingSecret=ours --set-file tls.caBundle={}", file.display());
    for certificate in [&own, "--set certManager.enabled=true"] {
        let line = format!("{certificate} --set secretPath={SECRET}");
        let chart = render(&line).await;
        assert_eq!(chart.objects, render(&line).await.objects);
        let client = &chart.one("ValidatingWebhookConfiguration")["webhooks"][0]["clientConfig"];
        assert_eq!(client["service"]["path"], format!("/validate/{SECRET}"));
        assert_eq!(chart.file("/callers/path"), SECRET);
    }

    let chart = render(&format!("{own} --set-file clientCA={}", file.display())).await;
    let client = &chart.one("ValidatingWebhookConfiguration")["webhooks"][0]["clientConfig"];
    assert_eq!(client["caBundle"], BASE64_STANDARD.encode(&authority));
    assert_eq!(chart.pod()["volumes"][0]["secret"]["secretName"], "ours");
    let setting = &chart.settings(&plane)[0];
    let mounted = std::fs::read_to_string(setting.strip_prefix("--client-ca=").unwrap());
    assert_eq!(mounted.unwrap(), authority);
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn requests_that_cannot_matter_never_leave_the_api_server() {
    let scene = Scene::new(&[]).await;
    for layout in [Layout::Persistent, Layout::StatefulSet, Layout::Deployment] {
        let fleet = scene.rolling_fleet(layout, 3).await;
        if !layout.has_operator() {
            // A Scale of zero has no `spec.replicas`.
            scene.expect(&fleet, Scale(0), 6, Deny).await;
            scene.expect(&fleet, Apply(0), 6, Deny).await;
        }

        let logged = scene.guard.webhook.log().len();
        scene.expect(&fleet, Patch(override_for(60)), 1, Allow).await;
        if !layout.has_operator() {
            scene.expect(&fleet, Scale(4), 1, Allow).await;
            scene.expect(&fleet, Apply(5), 1, Allow).await;
            scene.expect(&fleet, Scale(0), 2, Warn).await;
            scene.expect(&fleet, Scale(1), 1, Allow).await;
        }
        let reviews = scene.guard.webhook.log().len() - logged;
        assert_eq!(reviews, usize::from(!layout.has_operator()), "{layout:?}");
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn wrong_values_are_refused_by_name() {
    let plane = ControlPlane::shared().await;
    for (value, name) in [
        ("mode=audit", "mode"),
        ("replicaCount=3", "replicaCount"),
        ("networkPolicy.namespaces=chat", "namespaces"),
        // An empty selector would guard every namespace.
        ("namespaceLabels=null", "namespaceLabels"),
        ("port=9090", "port"),
        ("secretPath=short", "secretPath"),
        ("clientCA=ca.crt", "clientCA"),
        ("tls.existingSecret=ours", "needs secretPath"),
        (&format!("tls.existingSecret=ours,secretPath={SECRET}"), "needs tls.caBundle"),
        ("tls.existingSecret=ours,certManager.enabled=true", "not both"),
    ] {
        let mut helm = plane.command("helm", &plane.admin, &format!("template --set {value}"));
        helm.arg(Chart::PATH);
        Ran::of(helm).await.exits(1).says(name);
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_api_server_accepts_every_option_under_the_restricted_pod_standard() {
    let home = Namespace::new().await;
    let name = &home.name;
    home.kubectl(&format!("label namespace {name} pod-security.kubernetes.io/warn=restricted"))
        .await
        .exits(0);
    let every = format!(
        "--set mode=warn,failurePolicy=Fail,via=port-forward,maxBytes=67108864,replicas=3
         --set networkPolicy.namespaces={{{name}}},priorityClassName=high,nodeSelector.pool=system
         --set tolerations[0].operator=Exists,imagePullSecrets[0].name=pull,podAnnotations.a=b"
    );
    for values in ["", &every] {
        let chart = Chart::render(&home.plane, &format!("{name} -n {name} {values}")).await;
        let list = json!({"apiVersion": "v1", "kind": "List", "items": chart.objects});
        let apply = home.kubectl_command("apply --dry-run=server --warnings-as-errors -f -");
        Ran::with_input(apply, &list.to_string()).await.exits(0).says("deployment.apps/");
    }
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_network_policy_selects_only_the_operators_pods_in_the_listed_namespaces() {
    let chart = render("--set networkPolicy.namespaces={chat,shop}").await;
    let policies = chart.all("NetworkPolicy");
    let namespaces: Vec<_> =
        policies.iter().map(|policy| &policy["metadata"]["namespace"]).collect();
    assert_eq!(namespaces, ["chat", "shop"]);

    // One peer with both selectors: as two peers, they would admit every Pod of the namespace.
    let peer = json!({
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "home"}},
        "podSelector": chart.one("Deployment")["spec"]["selector"],
    });
    let spec = &policies[0]["spec"];
    assert_eq!(
        spec["ingress"],
        json!([{"from": [peer], "ports": [{"protocol": "TCP", "port": 8081}]}])
    );
    assert_eq!(spec["policyTypes"], json!(["Ingress"]));

    let namespace = Namespace::new().await;
    let _managed = namespace.fleet("managed", Layout::Persistent, 1).await;
    let _plain = namespace.fleet("plain", Layout::StatefulSet, 1).await;
    let key = spec["podSelector"]["matchExpressions"][0]["key"].as_str().unwrap();
    assert_eq!(
        spec["podSelector"],
        json!({"matchExpressions": [{"key": key, "operator": "Exists"}]})
    );
    let selected = namespace.kubectl(&format!("get pods -o name -l {key}")).await;
    assert_eq!(selected.stdout, "pod/managed-0\n");
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn cert_manager_takes_the_place_of_the_charts_certificate() {
    let chart = render("--set certManager.enabled=true").await;
    assert_eq!(chart.all("Secret").len(), 0);
    let certificate = &chart.one("Certificate")["spec"];
    let volume = &chart.one("Deployment")["spec"]["template"]["spec"]["volumes"][0];
    assert_eq!(certificate["secretName"], volume["secret"]["secretName"]);
    assert_eq!(certificate["dnsNames"], json!(["celld-state.home.svc"]));
    assert_eq!(certificate["issuerRef"]["name"], chart.one("Issuer")["metadata"]["name"]);
    let configuration = chart.one("ValidatingWebhookConfiguration");
    let source = &configuration["metadata"]["annotations"]["cert-manager.io/inject-ca-from"];
    assert_eq!(source, "home/celld-state");
    assert_eq!(chart.one("Certificate")["metadata"]["name"], "celld-state");
    assert_eq!(configuration["webhooks"][0]["clientConfig"]["caBundle"], Value::Null);

    let chart = render("--set certManager.enabled=true,certManager.issuerRef.name=ours").await;
    assert_eq!(chart.all("Issuer").len(), 0);
    assert_eq!(chart.one("Certificate")["spec"]["issuerRef"], json!({"name": "ours"}));
}

#[tokio::test]
#[ignore = "needs a control plane: run tests/run"]
async fn the_alerts_come_with_the_prometheus_operator() {
    assert_eq!(render("").await.all("PrometheusRule").len(), 0);

    let chart = render("-a monitoring.coreos.com/v1 --set monitoring.labels.release=main").await;
    let alerts = include_str!("../../host/chart/files/alerts.yaml");
    assert_eq!(
        chart.one("PrometheusRule")["spec"],
        serde_saphyr::from_str::<Value>(alerts).unwrap()
    );
    for kind in ["PrometheusRule", "PodMonitor"] {
        assert_eq!(chart.one(kind)["metadata"]["labels"]["release"], "main");
    }
    assert_eq!(
        chart.one("PodMonitor")["spec"]["selector"],
        chart.one("Deployment")["spec"]["selector"]
    );
}
