//! A fleet as it really is, and the controllers that mend it.

use celld_state_sim::{FIRST_VERSION, Model, Runtime, WORKER};
use fastrand::Rng;

use crate::events::Event;

/// The co-hosted Worker.
pub(crate) const API: &str = "api";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Layout {
    /// Machines behind a DNS name.
    Addresses,
    StatefulSet,
    Deployment,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Pending,
    Ready,
    Unready,
    Crashed,
    /// Finished for good, so its IP address is free again.
    Failed,
}

/// What Kubernetes, or DNS, knows of a member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pod {
    /// The end of its name, which for a StatefulSet is its ordinal.
    pub(crate) number: u32,
    pub(crate) uid: u32,
    /// The last byte of its IP address.
    pub(crate) host: u8,
    /// New with each start.
    pub(crate) process: u32,
    /// By its kubelet's clock.
    pub(crate) started_ms: i64,
    pub(crate) phase: Phase,
    /// When it last became Ready or stopped being so.
    pub(crate) since_ms: i64,
    pub(crate) terminating: bool,
    pub(crate) stray: bool,
    /// It belongs to a Deployment's second ReplicaSet.
    pub(crate) surge: bool,
}

impl Pod {
    pub(crate) fn runs(&self) -> bool {
        matches!(self.phase, Phase::Ready | Phase::Unready) && !self.terminating
    }

    pub(crate) fn serves(&self) -> bool {
        self.phase == Phase::Ready && !self.terminating
    }

    pub(crate) fn is_wedged(&self, now_ms: i64) -> bool {
        let started_ms = if self.phase == Phase::Unready { self.started_ms } else { 0 };
        self.phase != Phase::Ready && now_ms - self.since_ms.max(started_ms) >= 300_000
    }

    pub(crate) fn enter(&mut self, phase: Phase, now_ms: i64) {
        if (self.phase == Phase::Ready) != (phase == Phase::Ready) {
            self.since_ms = now_ms;
        }
        self.phase = phase;
    }
}

/// How a node's answer goes wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Hang,
    CutOff,
    Recovering,
    ActorStopped,
    ControlOnly,
    /// Its address leads to another member.
    Misrouted(u8),
}

pub(crate) struct Member {
    pub(crate) pod: Pod,
    pub(crate) node: Model,
    pub(crate) fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Removal {
    /// Of the Pod with this number.
    Eviction(u32),
    /// To this count.
    ScaleIn(u32),
}

/// A removal that was allowed, and that the API server has yet to write.
#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub(crate) removal: Removal,
    /// The evicted Pod.
    pub(crate) uid: Option<u32>,
    /// It lands before this time, or never.
    pub(crate) deadline_ms: i64,
}

pub(crate) struct World {
    pub(crate) rng: Rng,
    pub(crate) now_ms: i64,
    pub(crate) layout: Layout,
    /// Whether there is a CelldFleet above the workload.
    pub(crate) operated: bool,
    pub(crate) runtimes: &'static [Runtime],
    /// The worker and version that were deployed last, then the ones before.
    pub(crate) pointers: [(&'static str, &'static str); 2],
    /// The version of the co-hosted Worker that was deployed last, if there is one.
    pub(crate) api: Option<u32>,
    /// The operator has seen the count that was asked for, and applies no scale-in.
    pub(crate) holds: bool,
    /// The Deployment is paused, so it keeps its surge Pods.
    pub(crate) paused: bool,
    /// The number of a Pod whose readiness flips at every step.
    pub(crate) flapping: Option<u32>,
    /// The longest that one step takes.
    pub(crate) latency_ms: i64,
    /// How many removals have been allowed.
    pub(crate) removals: u32,
    /// The count that was asked for, which an operator takes a while to apply.
    pub(crate) desired: u32,
    /// The workload's count.
    pub(crate) replicas: u32,
    pub(crate) generation: u32,
    pub(crate) members: Vec<Member>,
    pub(crate) write: Option<Write>,
    /// The next look-up fails.
    pub(crate) outage: bool,
    /// The chance of an event between two steps of a poll.
    pub(crate) unrest: f32,
    pub(crate) history: Vec<Event>,
    serial: u32,
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let layout = [Layout::Addresses, Layout::StatefulSet, Layout::Deployment][rng.usize(..3)];
        let runtimes: [&[_]; 3] =
            [&[Runtime::Fork], &[Runtime::Stock], &[Runtime::Fork, Runtime::Stock]];
        let replicas = rng.u32(1..=5);
        let mut world = Self {
            now_ms: 1_798_884_000_000,
            layout,
            operated: layout != Layout::Addresses && rng.bool(),
            runtimes: runtimes[rng.usize(..5).saturating_sub(2)],
            pointers: [(WORKER, FIRST_VERSION); 2],
            api: (rng.u8(..4) == 0).then_some(0),
            holds: rng.u8(..4) == 0,
            paused: rng.u8(..4) == 0,
            flapping: None,
            latency_ms: 200,
            removals: 0,
            desired: replicas,
            replicas,
            generation: 1,
            members: Vec::new(),
            write: None,
            outage: false,
            unrest: [0.02, 0.1, 0.3][rng.usize(..3)],
            history: Vec::new(),
            serial: 0,
            rng,
        };
        world.mend();
        world
    }

    /// Ends all trouble, and waits out what is under way.
    pub(crate) fn calm_down(&mut self) {
        (self.unrest, self.outage, self.write) = (0.0, false, None);
        (self.holds, self.paused) = (false, false);
        self.mend();
        self.now_ms += 16_000;
    }

    /// Brings the right number of members to rest on what was deployed last.
    pub(crate) fn mend(&mut self) {
        while self.reconcile() {}
        for index in 0..self.members.len() {
            self.heal(index);
            self.adopt(index);
            self.members[index].node.settle();
        }
    }

    /// One step of the operator, the controllers and the kubelets. False when none is left.
    pub(crate) fn reconcile(&mut self) -> bool {
        let ordered = self.layout == Layout::StatefulSet;
        let alive = |pod: &Pod| pod.phase != Phase::Failed;
        let kept = |pod: &Pod| self.paused && pod.surge;
        let count = self.pods().filter(|pod| alive(pod) && !kept(pod)).count();
        let unwanted = |pod: Pod| match ordered {
            true => pod.stray || pod.number >= self.replicas || !alive(&pod),
            false => {
                alive(&pod)
                    && !kept(&pod)
                    && (pod.stray || pod.surge || count > self.replicas as usize)
            }
        };
        let stopped = |pod: Pod| matches!(pod.phase, Phase::Pending | Phase::Crashed);
        let vacant = (0..self.replicas).find(|number| self.pods().all(|pod| pod.number != *number));

        if self.replicas != self.desired && !(self.holds && self.desired < self.replicas) {
            (self.replicas, self.generation) = (self.desired, self.generation + 1);
        } else if let Some(index) = self.last(|pod| pod.terminating) {
            self.members.remove(index);
        } else if let Some(index) = self.last(unwanted) {
            self.members[index].pod.terminating = true;
        } else if let Some(index) = self.last(stopped) {
            self.start(index);
        } else if count < self.replicas as usize {
            self.create(vacant.filter(|_| ordered));
        } else {
            return false;
        }
        true
    }

    pub(crate) fn pods(&self) -> impl Iterator<Item = Pod> {
        self.members.iter().map(|member| member.pod)
    }

    fn last(&self, test: impl Fn(Pod) -> bool) -> Option<usize> {
        self.members.iter().rposition(|member| test(member.pod))
    }

    /// A Pending Pod. It gets the lowest free address, so addresses are soon reused.
    pub(crate) fn create(&mut self, ordinal: Option<u32>) -> &mut Pod {
        let taken = |host| self.pods().any(|pod| pod.host == host && pod.phase != Phase::Failed);
        let host = (1..).find(|host| !taken(*host)).unwrap();
        self.serial += 1;
        let pod = Pod {
            number: ordinal.unwrap_or(100 + self.serial),
            uid: self.serial,
            host,
            process: 0,
            started_ms: 0,
            phase: Phase::Pending,
            since_ms: self.now_ms,
            terminating: false,
            stray: false,
            surge: false,
        };
        let runtime = self.runtimes[self.rng.usize(..self.runtimes.len())];
        let node = Model::new(self.serial.into()).with_runtime(runtime);
        let mut node = node.with_cells(self.rng.usize(..3));
        if let Some(version) = self.api {
            node = node.with_co_hosted(API, &version.to_string());
        }
        &mut self.members.push_mut(Member { pod, node, fault: None }).pod
    }

    /// Starts a new process in a member.
    pub(crate) fn start(&mut self, index: usize) {
        self.adopt(index);
        self.serial += 1;
        let Member { pod, node, .. } = &mut self.members[index];
        node.restart();
        pod.enter(Phase::Ready, self.now_ms);
        pod.process = self.serial;
        pod.started_ms = self.now_ms + self.rng.i64(-5000..=5000);
    }

    /// The node looks at the deployment's pointer.
    pub(crate) fn adopt(&mut self, index: usize) {
        let (worker, version) = self.pointers[0];
        self.members[index].node.deploy_worker(worker, version);
    }

    /// Leaves a member no fault, and no more skew than is allowed.
    pub(crate) fn heal(&mut self, index: usize) {
        let Member { pod, node, fault } = &mut self.members[index];
        (*fault, node.fails_to_adopt, node.load) = (None, false, Default::default());
        node.clock_skew_ms = node.clock_skew_ms.clamp(0, 5000);
        if pod.phase == Phase::Unready {
            pod.enter(Phase::Ready, self.now_ms);
        }
    }

    /// Deploys a new version of the co-hosted Worker, which no node notices, and gives that version.
    pub(crate) fn deploy_api(&mut self) -> Option<u32> {
        let version = self.api? + 1;
        self.api = Some(version);
        for member in &mut self.members {
            member.node.deploy_co_hosted(API, &version.to_string());
        }
        Some(version)
    }

    pub(crate) fn scale(&mut self, replicas: u32) {
        self.desired = replicas;
        if !self.operated {
            (self.replicas, self.generation) = (replicas, self.generation + 1);
        }
    }

    /// On Kubernetes, half of the time, something for the webhook to judge.
    pub(crate) fn any_removal(&mut self) -> Option<Removal> {
        match self.rng.u8(..4) {
            _ if self.layout == Layout::Addresses || self.members.is_empty() => None,
            0 => Some(Removal::ScaleIn(self.rng.u32(..self.desired))),
            1 => Some(Removal::Eviction(
                self.members[self.rng.usize(..self.members.len())].pod.number,
            )),
            _ => None,
        }
    }
}
