//! A guarded namespace, and the requests that a user makes in it with kubectl.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use celld_state_tests::{
    cluster::{Fleet, Guard, Layout, Namespace},
    run::{Ran, spawn},
};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

pub(crate) enum Request {
    /// `kubectl scale`
    Scale(usize),
    /// `kubectl apply` with this many replicas
    Apply(usize),
    /// `kubectl patch`
    Patch(Value),
    /// `kubectl drain`, of this member alone
    Drain(usize),
}

/// What the user sees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Answer {
    Allow,
    Warn,
    Deny,
}

pub(crate) struct Scene {
    pub(crate) namespace: Namespace,
    pub(crate) guard: Guard,
    denial: Answer,
    fleets: AtomicUsize,
}

impl Scene {
    /// Installs the chart with `values`. A call that fails is refused, so that it can't pass for an allowed one.
    pub(crate) async fn new(values: &[&str]) -> Self {
        let namespace = Namespace::new().await;
        let guard = Guard::install(&namespace, &[&["failurePolicy=Fail"], values].concat()).await;
        let denial = if values.contains(&"mode=warn") { Answer::Warn } else { Answer::Deny };
        Self { namespace, guard, denial, fleets: 0.into() }
    }

    /// A new, converged fleet, of which the webhook has no evidence and no reservation yet.
    pub(crate) async fn fleet(&self, layout: Layout, replicas: usize) -> Fleet {
        let name = format!("chat{}", self.fleets.fetch_add(1, Ordering::Relaxed));
        self.namespace.fleet(&name, layout, replicas).await
    }

    /// A new fleet in the middle of a rollout.
    pub(crate) async fn rolling_fleet(&self, layout: Layout, replicas: usize) -> Fleet {
        let fleet = self.fleet(layout, replicas).await;
        fleet.deploy("v2");
        fleet
    }

    /// Makes a request, asserts the answer and the policy's row, and gives what kubectl told the user.
    pub(crate) async fn expect(
        &self,
        fleet: &Fleet,
        request: Request,
        row: u8,
        answer: Answer,
    ) -> String {
        let logged = self.guard.webhook.log().len();
        let (allowed, said) = self.request(fleet, request).await;
        let seen = match (allowed, said.contains("Warning: ")) {
            (true, false) => Answer::Allow,
            (true, true) => Answer::Warn,
            (false, _) => Answer::Deny,
        };
        let answer = if answer == Answer::Deny { self.denial } else { answer };
        // The chart's `matchConditions` answer some of the first row's requests in the API server.
        let decision =
            self.guard.webhook.log().split_off(logged).pop().unwrap_or(json!({"rule": 1}));
        assert_eq!(
            (seen, &decision["rule"]),
            (answer, &json!(row)),
            "{:?}: {said}{decision}",
            fleet.layout
        );
        assert!(allowed || said.contains("denied the request"), "{said}");
        said
    }

    async fn request(&self, fleet: &Fleet, request: Request) -> (bool, String) {
        let (namespace, resource) = (&self.namespace, fleet.resource());
        let ran = match request {
            Request::Scale(count) => {
                namespace.kubectl(&format!("scale {resource} --replicas={count}")).await
            }
            Request::Patch(patch) => {
                namespace.kubectl(&format!("patch {resource} --type=merge -p {patch}")).await
            }
            Request::Apply(count) => {
                let live = namespace.api.get(&fleet.path()).await;
                let manifest = json!({
                    "apiVersion": live["apiVersion"], "kind": live["kind"],
                    "metadata": {"name": fleet.name}, "spec": {"replicas": count},
                });
                let apply = namespace.kubectl_command("apply --server-side --force-conflicts -f -");
                Ran::with_input(apply, &manifest.to_string()).await
            }
            Request::Drain(index) => return self.drain(fleet, index).await,
        };
        (ran.code == Some(0), ran.stderr)
    }

    /// Stops at the first denial, which drain would retry for ever.
    async fn drain(&self, fleet: &Fleet, index: usize) -> (bool, String) {
        let line = format!(
            "drain {} --grace-period=0 --pod-selector pod={}",
            fleet.node_name, fleet[index].name
        );
        let mut drain = spawn(self.namespace.kubectl_command(&line));
        let mut stderr = BufReader::new(drain.stderr.take().unwrap());
        let mut said = String::new();
        while stderr.read_line(&mut said).await.unwrap() > 0 {
            if said.contains("will retry") {
                return (false, said);
            }
        }
        Ran::finish(drain).await.exits(0).says(&format!("pod/{} evicted", fleet[index].name));
        (true, said)
    }
}

/// A patch that changes the image.
pub(crate) fn roll(fleet: &Fleet) -> Value {
    if fleet.layout.has_operator() {
        json!({"spec": {"runtimeImage": "celld:2"}})
    } else {
        json!({"spec": {"template": {"spec": {"containers": [{"name": "celld", "image": "celld:2"}]}}}})
    }
}

/// A patch that sets the override to end this many seconds from now.
pub(crate) fn override_for(seconds: u64) -> Value {
    let until = Timestamp::now() + Duration::from_secs(seconds);
    json!({"metadata": {"annotations": {"celld-state/override-until": until}}})
}

/// The status code with which the API server refused a request.
#[track_caller]
pub(crate) fn refusal(result: kube::Result<impl std::fmt::Debug>) -> u16 {
    match result {
        Err(kube::Error::Api(status)) => status.code,
        other => panic!("not refused: {other:?}"),
    }
}
