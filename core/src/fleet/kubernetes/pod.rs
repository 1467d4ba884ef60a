//! What a Pod's status says about the member in it.

use core::net::{IpAddr, SocketAddr};

use super::Metadata;
use crate::{
    fleet::{Address, Change, Obstacle},
    prelude::*,
    time::Timestamp,
};

/// A Pod.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pod {
    pub(crate) metadata: Metadata,
    #[serde(default)]
    status: PodStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct PodStatus {
    phase: String,
    #[serde(rename = "podIP")]
    ip: String,
    conditions: Vec<PodCondition>,
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct PodCondition {
    #[serde(rename = "type")]
    kind: String,
    status: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_transition_time: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
struct ContainerStatus {
    name: String,
    #[serde(rename = "containerID")]
    id: String,
    restart_count: u32,
    state: ContainerState,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct ContainerState {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    running: Option<Running>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
struct Running {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    started_at: Option<Timestamp>,
}

/// A Pod as seen through the one container that runs celld.
#[derive(Clone, Copy)]
pub(crate) struct PodMember<'a> {
    pod: &'a Pod,
    pub(super) container_name: &'a str,
    container: Option<&'a ContainerStatus>,
}

impl Pod {
    /// A finished Pod is no member: its IP gets reused, and it may linger for ever.
    pub(crate) fn is_finished(&self) -> bool {
        matches!(self.status.phase.as_str(), "Failed" | "Succeeded")
    }

    pub(crate) fn member<'a>(&'a self, container_name: &'a str) -> PodMember<'a> {
        let container = self.status.container_statuses.iter().find(|it| it.name == container_name);
        PodMember { pod: self, container_name, container }
    }
}

impl<'a> PodMember<'a> {
    pub(crate) fn metadata(&self) -> &'a Metadata {
        &self.pod.metadata
    }

    /// When the running container started, by its kubelet's clock.
    pub(crate) fn started_at(&self) -> Option<Timestamp> {
        self.container?.state.running.as_ref()?.started_at
    }

    /// Ready, and not terminating.
    pub(crate) fn is_serving(&self) -> bool {
        self.is_ready() && !self.pod.metadata.is_deleting()
    }

    /// Whether taking the Pod away could stop a live node.
    pub(crate) fn is_running(&self) -> bool {
        let runs = |status: &ContainerStatus| status.state.running.is_some();
        let container_runs = match self.container {
            Some(container) => runs(container),
            // A wrong container name must not make every member look dead.
            None => self.is_ready() || self.pod.status.container_statuses.iter().any(runs),
        };
        container_runs && !self.pod.metadata.is_deleting() && !self.pod.is_finished()
    }

    /// Since when it hasn't been Ready: the later of its Pod's condition and its container's start.
    pub(crate) fn unready_since(&self) -> Option<Timestamp> {
        // A Pod that no node has taken has only the condition that says so.
        let condition = self.condition("Ready").or(self.condition("PodScheduled"))?;
        let since = condition.last_transition_time.filter(|_| !self.is_ready())?;
        Some(since.max(self.started_at().unwrap_or(since)))
    }

    /// A ReplicaSet drops the Pods of the lowest rank first. It goes by phase and then by
    /// readiness, and never looks at whether a container runs.
    pub(crate) fn drop_rank(&self) -> u8 {
        match (self.pod.status.phase.as_str(), self.is_ready()) {
            ("Running", true) => 5,
            ("Running", false) => 4,
            ("Unknown", true) => 3,
            ("Unknown", false) => 2,
            (_, ready) => ready.into(),
        }
    }

    /// The container's id and restart count, which change each time that it starts.
    pub(crate) fn incarnation(&self) -> String {
        let name = |status: &ContainerStatus| format!("{} {}", status.id, status.restart_count);
        self.container.map(name).unwrap_or_default()
    }

    pub(crate) fn change(&self, later: &Self) -> Option<Change> {
        let (before, after) = (self.metadata(), later.metadata());
        let process = |member: &Self| (member.incarnation(), member.started_at());
        // One that is unready both times may have been Ready in between.
        let readiness = |member: &Self| (member.is_ready(), member.unready_since());
        let changes = [
            (before.is_deleting() != after.is_deleting(), Change::Terminating),
            (process(self) != process(later), Change::Restarted),
            (self.pod.status.ip != later.pod.status.ip, Change::Ip),
            (readiness(self) != readiness(later), Change::Readiness),
            (before.controller() != after.controller(), Change::Owner),
        ];
        changes.into_iter().find_map(|(changed, change)| changed.then_some(change))
    }

    fn is_ready(&self) -> bool {
        self.condition("Ready").is_some_and(|condition| condition.status == "True")
    }

    fn condition(&self, kind: &str) -> Option<&'a PodCondition> {
        self.pod.status.conditions.iter().find(|condition| condition.kind == kind)
    }

    pub(crate) fn address(&self, port: u16) -> Result<Address, Obstacle> {
        if self.pod.metadata.is_deleting() {
            return Err(Obstacle::Terminating);
        }
        if self.container.is_none() && self.is_running() {
            return Err(Obstacle::NoContainer(self.container_name.into()));
        }
        if !self.is_ready() {
            return Err(Obstacle::NotReady);
        }
        if self.started_at().is_none() || self.container.is_none_or(|status| status.id.is_empty()) {
            return Err(Obstacle::NotRunning(self.container_name.into()));
        }
        let ip: IpAddr = self.pod.status.ip.parse().map_err(|_| Obstacle::NoAddress)?;
        Address::try_from(SocketAddr::new(ip, port)).map_err(|_| Obstacle::NoAddress)
    }
}
