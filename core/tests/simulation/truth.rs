//! What a True may claim, from the simulator's own values and without the core's rules.
//!
//! A poll is not atomic, so no verdict can describe one instant. Each fact counts as it was when
//! it was last looked at: the counts and the members at the closing inventory, and each node when
//! it answered.

use celld_state::Address;
use celld_state_sim::Runtime;

use crate::{
    api::address,
    world::{API, Layout, Member, Phase, Pod, World},
};

/// A node at the instant when it gave a whole answer.
#[derive(Clone)]
pub(crate) struct Answer {
    address: Address,
    process: u32,
    time_ms: i64,
    node_time_ms: i64,
    /// It names the worker and the version.
    pub(crate) prefix: String,
    /// The version of the co-hosted Worker.
    api: Option<u32>,
    at_rest: bool,
    /// It is draining, has starts queued, or has over 8 cells restoring.
    pub(crate) strained: bool,
    pub(crate) draining: bool,
    pub(crate) room: bool,
    /// Whether its load is more than a warning: stock celld's isn't in a CelldFleet.
    pub(crate) sampled: bool,
}

impl Answer {
    pub(crate) fn new(address: Address, Member { pod, node, .. }: &Member, world: &World) -> Self {
        let (time_ms, load) = (world.now_ms, node.load);
        Self {
            address,
            process: pod.process,
            time_ms,
            node_time_ms: time_ms + node.clock_skew_ms,
            prefix: node.prefix(),
            at_rest: node.is_settled(),
            api: node.co_hosted_version(API).map(|version| version.parse().unwrap()),
            strained: load.restoring > 8 || load.activation_waiting > 0 || load.draining,
            draining: load.draining,
            room: node.has_room(),
            sampled: node.runtime == Runtime::Fork
                || node.runtime == Runtime::Stock && !world.operated,
        }
    }

    pub(crate) fn is_settled_on(&self, prefix: &str, now_ms: i64) -> bool {
        self.at_rest && self.prefix == prefix && now_ms - self.time_ms <= 90_000
    }

    pub(crate) fn shows_room(&self, now_ms: i64) -> bool {
        self.sampled && self.room && (-5000..=45_000).contains(&(now_ms - self.node_time_ms))
    }
}

#[derive(Clone)]
pub(crate) struct Truth {
    pub(crate) layout: Layout,
    /// 0 without a CelldFleet.
    pub(crate) desired: u32,
    pub(crate) replicas: u32,
    pub(crate) rolling: bool,
    pub(crate) held: bool,
    pub(crate) paused: bool,
    pub(crate) evictee: Option<Pod>,
    /// `None` until they are listed.
    pub(crate) members: Option<Vec<Pod>>,
    /// The list before that one.
    pub(crate) opening: Vec<Pod>,
    /// How many removals had been allowed by the time of the latest list.
    pub(crate) removals: u32,
    pub(crate) answers: Vec<Answer>,
}

impl Truth {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            layout: world.layout,
            desired: 0,
            replicas: world.replicas,
            rolling: false,
            held: false,
            paused: false,
            opening: Vec::new(),
            removals: 0,
            evictee: None,
            members: None,
            answers: Vec::new(),
        }
    }

    pub(crate) fn list(&mut self, world: &World) {
        self.opening = self.members.take().unwrap_or_default();
        self.removals = world.removals;
        self.members = Some(world.pods().filter(|pod| pod.phase != Phase::Failed).collect());
    }

    pub(crate) fn members(&self) -> impl Iterator<Item = &Pod> {
        self.members.iter().flatten()
    }

    pub(crate) fn expected(&self) -> u32 {
        self.replicas.max(self.desired)
    }

    /// The answer of the very process that is the member now. A list of addresses shows no
    /// restart, so there it is enough that no other address was answered by the same process.
    pub(crate) fn answer(&self, pod: &Pod) -> Option<&Answer> {
        let answer = self.answers.iter().find(|answer| answer.address == address(pod.host))?;
        let own = match self.layout {
            Layout::Addresses => {
                self.answers.iter().filter(|it| it.process == answer.process).count() == 1
            }
            _ => answer.process == pod.process && pod.serves() && !pod.stray,
        };
        own.then_some(answer)
    }

    /// The fleet has the expected number of members, and `test` holds for each one's answer.
    fn whole_fleet(&self, test: impl Fn(&Answer) -> bool) -> bool {
        self.members().count() == self.expected() as usize
            && self.members().all(|pod| self.answer(pod).is_some_and(&test))
    }

    pub(crate) fn is_converged_on(&self, prefix: &str, now_ms: i64) -> bool {
        self.whole_fleet(|answer| answer.is_settled_on(prefix, now_ms))
    }

    pub(crate) fn can_lose_a_member(&self, now_ms: i64) -> bool {
        self.expected() >= 2 && self.whole_fleet(|answer| answer.shows_room(now_ms))
    }

    pub(crate) fn runs_api(&self, version: u32) -> bool {
        self.whole_fleet(|answer| answer.api == Some(version))
    }
}
