//! Everything that can happen to a fleet.

use celld_state_sim::{FIRST_VERSION, Runtime, WORKER};

use self::{Event::*, Mishap::*};
use crate::world::{Fault, Layout, Member, Phase, Removal, World};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Event {
    /// The pointer moves, and only some nodes have noticed yet.
    Deploy,
    RollBack,
    /// Every node notices the pointer, and begins to move its cells.
    Adoption,
    /// Somebody sends `POST /reload` to most nodes.
    Reload,
    /// Several Pods stop being Ready, and about five minutes pass.
    Wedge,
    /// Every fault ends and every node comes to rest.
    Mend,
    /// One step of the operator, a controller or a kubelet.
    Reconcile,
    Scale,
    /// An allowed removal lands, if it is still in time.
    Write,
    /// A Pod appears that nothing in the fleet controls.
    Stray,
    /// A Deployment begins to roll.
    Surge,
    /// The API server, or DNS, fails one look-up.
    Outage,
    /// Whoever is polling stands still for up to two minutes.
    Stall,
    /// The member at this index.
    Befalls(usize, Mishap),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Mishap {
    MovesACell,
    FailsToAdopt,
    SwapsWithNoDeploy,
    Restores,
    RunsShort,
    ClockJumps,
    Misbehaves,
    Heals,
    LosesReadiness,
    Restarts,
    Crashes,
    Terminates,
    Fails,
    /// Deleted and running again, before anybody could see it gone.
    IsReplaced,
}

const EVENTS: [Event; 15] = [
    Deploy, Deploy, RollBack, Adoption, Mend, Reconcile, Reconcile, Scale, Write, Stray, Surge,
    Outage, Stall, Reload, Wedge,
];
const MISHAPS: [Mishap; 15] = [
    MovesACell,
    FailsToAdopt,
    SwapsWithNoDeploy,
    Restores,
    RunsShort,
    ClockJumps,
    Misbehaves,
    Misbehaves,
    Heals,
    LosesReadiness,
    Restarts,
    Crashes,
    Terminates,
    Fails,
    IsReplaced,
];

impl World {
    /// What happens between two polls. Most fleets stay within an event or two of True, because
    /// that is where a wrong verdict would be.
    pub(crate) fn stir(&mut self) {
        if self.rng.bool() {
            self.apply(Mend);
        }
        for _ in 0..self.rng.u8(..3) {
            self.any_event();
        }
    }

    /// What happens between two steps of a poll.
    pub(crate) fn tick(&mut self) {
        self.now_ms += self.rng.i64(0..self.latency_ms);
        for Member { pod, .. } in &mut self.members {
            if self.flapping == Some(pod.number) {
                pod.enter(if pod.serves() { Phase::Unready } else { Phase::Ready }, self.now_ms);
            }
        }
        while self.rng.f32() < self.unrest {
            self.any_event();
        }
    }

    fn any_event(&mut self) {
        let event = match self.members.len() {
            count @ 1.. if self.rng.bool() => {
                Befalls(self.rng.usize(..count), self.rng.choice(MISHAPS).unwrap())
            }
            _ => self.rng.choice(EVENTS).unwrap(),
        };
        self.apply(event);
    }

    pub(crate) fn apply(&mut self, event: Event) {
        self.history.push(event);
        match event {
            Deploy => {
                let releases = [(WORKER, FIRST_VERSION), (WORKER, "v2"), ("blog", FIRST_VERSION)];
                let release = self.rng.choice(releases).unwrap();
                self.point_at(release);
            }
            RollBack => self.point_at(self.pointers[1]),
            Adoption => (0..self.members.len()).for_each(|index| self.adopt(index)),
            Reload => {
                for Member { node, .. } in self.members.iter_mut().filter(|_| self.rng.u8(..8) > 0)
                {
                    node.reload();
                    node.settle();
                }
            }
            Wedge => {
                for index in 0..self.members.len() {
                    if self.rng.u8(..5) < 2 {
                        self.befall(index, LosesReadiness);
                    }
                }
                self.now_ms += self.rng.i64(280_000..400_000);
            }
            Mend => self.mend(),
            Reconcile => _ = self.reconcile(),
            Scale => {
                let replicas = self.rng.u32(1..=5);
                self.scale(replicas);
            }
            Write => self.land_write(),
            Stray => self.create(None).stray = true,
            Surge if self.layout == Layout::Deployment => self.create(None).surge = true,
            Surge => {}
            Outage => self.outage = true,
            Stall => self.now_ms += self.rng.i64(0..120_000),
            Befalls(index, _) if self.members[index].pod.phase == Phase::Failed => {}
            Befalls(index, mishap) => self.befall(index, mishap),
        }
    }

    fn point_at(&mut self, release: (&'static str, &'static str)) {
        self.pointers = [release, self.pointers[0]];
        for index in 0..self.members.len() {
            if self.rng.bool() {
                self.adopt(index);
            }
        }
    }

    fn land_write(&mut self) {
        let Some(write) = self.write.take().filter(|it| self.now_ms < it.deadline_ms) else {
            return;
        };
        match write.removal {
            Removal::ScaleIn(replicas) => self.scale(replicas.max(1)),
            Removal::Eviction(_) => {
                for Member { pod, .. } in &mut self.members {
                    pod.terminating |= Some(pod.uid) == write.uid;
                }
            }
        }
    }

    fn befall(&mut self, index: usize, mishap: Mishap) {
        // Only the fork tells one process from another, and only a list of addresses can be wrong.
        let may_misroute = self.layout == Layout::Addresses
            && self.runtimes == [Runtime::Fork]
            && self.api.is_none();
        let (Member { pod, node, fault }, rng) = (&mut self.members[index], &mut self.rng);
        match mishap {
            MovesACell => node.swap_cells(1),
            FailsToAdopt => node.fails_to_adopt = true,
            SwapsWithNoDeploy => node.swapping = 1,
            Restores => node.load.restoring = rng.u64(7..=10),
            RunsShort => match rng.u8(..5) {
                0 => node.load.pressured = true,
                1 => node.load.low_memory = true,
                2 => node.load.draining = true,
                3 => node.load.capacity_waiting = 1,
                _ => node.load.activation_waiting = 1,
            },
            ClockJumps => node.clock_skew_ms = rng.i64(-60_000..20_000),
            Misbehaves if may_misroute && rng.bool() => {
                *fault = Some(Fault::Misrouted(rng.u8(1..=4)))
            }
            Misbehaves => {
                use Fault::*;
                *fault = rng.choice([Hang, CutOff, Recovering, ActorStopped, ControlOnly]);
            }
            Heals => self.heal(index),
            LosesReadiness if pod.phase == Phase::Ready => pod.enter(Phase::Unready, self.now_ms),
            LosesReadiness => {}
            Restarts => self.start(index),
            Crashes => pod.enter(Phase::Crashed, self.now_ms),
            Terminates => pod.terminating = true,
            Fails => pod.phase = Phase::Failed,
            IsReplaced => {
                let Member { pod, node, .. } = self.members.remove(index);
                self.create(Some(pod.number).filter(|_| self.layout == Layout::StatefulSet));
                let last = self.members.len() - 1;
                self.members[last].node.fails_to_adopt = node.fails_to_adopt;
                self.start(last);
            }
        }
    }
}
