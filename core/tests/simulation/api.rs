//! What the API server, DNS and the nodes say about the world.

use std::net::SocketAddr;

use celld_state::{
    Address, DEFAULT_MAX_BYTES, Failure, FailureKind, State, Timestamp, decode,
    kubernetes::{FleetRef, Kind, Lookup, Objects, Query, Slot},
};
use serde::de::DeserializeOwned;

use crate::{
    truth::{Answer, Truth},
    world::{Fault, Layout, Phase, Pod, Removal, World},
};

pub(crate) fn address(host: u8) -> Address {
    SocketAddr::from(([127, 0, 0, host], 8081)).try_into().unwrap()
}

fn lookup<T: DeserializeOwned>(outage: bool, json: Option<String>) -> Option<Lookup<T>> {
    Some(match json {
        _ if outage => Lookup::Failed("the API server is down".into()),
        Some(json) => Lookup::Found(serde_json::from_str(&json).unwrap()),
        None => Lookup::Missing,
    })
}

fn list(items: impl Iterator<Item = String>) -> Option<String> {
    Some(format!("[{}]", items.collect::<Vec<_>>().join(",")))
}

impl World {
    pub(crate) fn fleet_ref(&self) -> FleetRef {
        let kind = match self.layout {
            _ if self.operated => Kind::CelldFleet,
            Layout::StatefulSet => Kind::StatefulSet,
            _ => Kind::Deployment,
        };
        FleetRef::new(kind, "prod", "chat")
    }

    /// Puts the answer to `query` in its slot, and what it stands for in `truth`.
    pub(crate) fn get(&mut self, query: &Query, objects: &mut Objects, truth: &mut Truth) {
        let outage = std::mem::take(&mut self.outage);
        let number = || query.path.rsplit('-').next().unwrap().parse::<u32>().unwrap();
        match query.slot {
            Slot::Fleet => {
                (truth.desired, truth.held) = (self.desired, self.holds);
                objects.fleet = lookup(outage, Some(self.fleet()));
            }
            Slot::Workload => {
                (truth.replicas, truth.paused) = (self.replicas, self.paused);
                objects.workload = lookup(outage, Some(self.workload()));
            }
            Slot::Pods => {
                truth.list(self);
                objects.pods = lookup(outage, list(self.pods().map(|pod| self.pod(pod))));
            }
            Slot::ReplicaSets => {
                truth.rolling = self.is_rolling();
                let sets = (0..=truth.rolling.into()).map(|set| self.replica_set(set));
                objects.replica_sets = lookup(outage, list(sets));
            }
            Slot::Pod => {
                truth.evictee = self.pods().find(|pod| pod.number == number());
                objects.pod = lookup(outage, truth.evictee.map(|pod| self.pod(pod)));
            }
            Slot::ReplicaSet => {
                objects.replica_set = lookup(outage, Some(self.replica_set(number())))
            }
            Slot::Budgets => objects.budgets = lookup(outage, Some("[]".into())),
            Slot::Metrics => unreachable!("no verdict rests on Metrics Server"),
        }
    }

    /// `GET /state` from whichever process is at the address now.
    pub(crate) fn read(&mut self, target: Address, truth: &mut Truth) -> Result<State, Failure> {
        let failure = |kind| Failure { kind, message: "no answer".into() };
        let listener = |target| {
            let listens = |pod: Pod| matches!(pod.phase, Phase::Ready | Phase::Unready);
            let member =
                self.members.iter().find(|it| address(it.pod.host) == target && listens(it.pod));
            member.ok_or(failure(FailureKind::Connection))
        };
        let mut member = listener(target)?;
        if let Some(Fault::Misrouted(host)) = member.fault {
            member = listener(address(host))?;
        }
        let whole = || member.node.body(self.now_ms.cast_unsigned());
        let body = match member.fault {
            Some(Fault::Hang) => {
                self.now_ms += 2000;
                return Err(failure(FailureKind::Timeout));
            }
            Some(Fault::Recovering) => return Err(Failure::status(503)),
            Some(Fault::ActorStopped) => member.node.actor_stopped_body(),
            Some(Fault::ControlOnly) => member.node.control_only_body(),
            Some(Fault::CutOff) => {
                let mut body = whole();
                body.truncate(self.rng.usize(..body.len()));
                body
            }
            Some(Fault::Misrouted(_)) | None => {
                truth.answers.push(Answer::new(target, member, self));
                whole()
            }
        };
        Ok(decode(&body, DEFAULT_MAX_BYTES)?)
    }

    pub(crate) fn review(&self, removal: Removal) -> String {
        let request = match removal {
            Removal::Eviction(number) => format!(
                r#""operation":"CREATE","resource":{{"resource":"pods"}},"subResource":"eviction",
                "name":"chat-{number}","object":{{}}"#
            ),
            Removal::ScaleIn(replicas) => {
                let resource = match self.fleet_ref().kind {
                    Kind::CelldFleet => r#"{"group":"celld.eric.dev","resource":"celldfleets"}"#,
                    Kind::StatefulSet => r#"{"group":"apps","resource":"statefulsets"}"#,
                    Kind::Deployment => r#"{"group":"apps","resource":"deployments"}"#,
                };
                let [old, new] = [self.desired, replicas]
                    .map(|count| format!(r#"{{"metadata":{{}},"spec":{{"replicas":{count}}}}}"#));
                format!(
                    r#""operation":"UPDATE","resource":{resource},"subResource":"scale",
                    "name":"chat","oldObject":{old},"object":{new}"#
                )
            }
        };
        format!(
            r#"{{"apiVersion":"admission.k8s.io/v1","request":{{"uid":"1","namespace":"prod",{request}}}}}"#
        )
    }

    fn is_rolling(&self) -> bool {
        self.pods().any(|pod| pod.surge && pod.phase != Phase::Failed)
    }

    fn labels(&self) -> &'static str {
        match self.operated {
            true => r#""labels":{"app":"chat","celld.eric.dev/fleet-uid":"fleet"}"#,
            false => r#""labels":{"app":"chat","celld-state/guard":"true"}"#,
        }
    }

    fn fleet(&self) -> String {
        let profile = if self.layout == Layout::StatefulSet { "PersistentFleet" } else { "Bucket" };
        let desired = self.desired;
        let seen = if self.holds { r#","observedGeneration":1"# } else { "" };
        format!(
            r#"{{"metadata":{{"uid":"fleet","generation":1}},"spec":{{"profile":"{profile}","replicas":{desired}}},
            "status":{{"desiredReplicas":{desired}{seen}}}}}"#
        )
    }

    fn workload(&self) -> String {
        let (labels, generation, replicas) = (self.labels(), self.generation, self.replicas);
        let paused = self.paused && self.layout == Layout::Deployment;
        format!(
            r#"{{"metadata":{{"uid":"chat","generation":{generation},{labels}}},
            "spec":{{"replicas":{replicas},"paused":{paused},"selector":{{"matchLabels":{{"app":"chat"}}}}}}}}"#
        )
    }

    fn replica_set(&self, set: u32) -> String {
        let (owner, replicas) =
            (owner("Deployment", "chat"), if set == 0 { self.replicas } else { 1 });
        format!(r#"{{"metadata":{{"uid":"chat-{set}",{owner}}},"spec":{{"replicas":{replicas}}}}}"#)
    }

    fn pod(&self, pod: Pod) -> String {
        let Pod { number, uid, host, process, .. } = pod;
        let (labels, started) = (self.labels(), Timestamp::from_millis(pod.started_ms));
        let since = Timestamp::from_millis(pod.since_ms);
        let owner = match (pod.stray, self.layout, pod.surge) {
            (true, ..) => owner("Job", "other"),
            (_, Layout::StatefulSet, _) => owner("StatefulSet", "chat"),
            (.., false) => owner("ReplicaSet", "chat-0"),
            (.., true) => owner("ReplicaSet", "chat-1"),
        };
        let deletion =
            if pod.terminating { r#""deletionTimestamp":"2027-01-02T10:00:00Z","# } else { "" };
        let running = || format!(r#""running":{{"startedAt":"{started}"}}"#);
        let (phase, ready, state) = match pod.phase {
            Phase::Pending => ("Pending", "False", String::new()),
            Phase::Ready => ("Running", "True", running()),
            Phase::Unready => ("Running", "False", running()),
            Phase::Crashed => ("Running", "False", String::new()),
            Phase::Failed => ("Failed", "False", String::new()),
        };
        format!(
            r#"{{"metadata":{{"name":"chat-{number}","uid":"{uid}",{deletion}{labels},{owner}}},
            "status":{{"phase":"{phase}","podIP":"127.0.0.{host}",
            "conditions":[{{"type":"Ready","status":"{ready}","lastTransitionTime":"{since}"}}],
            "containerStatuses":[{{"name":"celld","containerID":"{process}","state":{{{state}}}}}]}}}}"#
        )
    }
}

fn owner(kind: &str, name: &str) -> String {
    format!(
        r#""ownerReferences":[{{"kind":"{kind}","name":"{name}","uid":"{name}","controller":true}}]"#
    )
}
