//! Polls as a host does, with the world moving on between any two steps.

use std::rc::Rc;

use celld_state::{
    Baseline, Evidence, Expect, Inventory, Proof, Reading, Status, Target, Timestamp,
    admission::Ledger, kubernetes::Objects,
};

use crate::{
    Tally,
    api::address,
    reviews::Polled,
    truth::Truth,
    world::{Layout, World},
};

/// A mistake to plant, which shows that the simulation can fail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bug {
    SkipsTheClosingInventory,
    DatesAnswersByTheVerdict,
    OverlooksSwappingCells,
    OverlooksPressure,
    ForgetsReservations,
    DropsAnAnswer,
    KeepsNoProof,
    CommitsBlindly,
    DropsTheTimesOfConditions,
    LeavesOutUnreadyPods,
    ForgetsWhoseTurnItIs,
}

pub(crate) struct Host<'a> {
    pub(crate) world: World,
    pub(crate) bug: Option<Bug>,
    pub(crate) ledger: Ledger<Rc<Polled>>,
    tally: &'a mut Tally,
}

impl<'a> Host<'a> {
    pub(crate) fn new(world: World, bug: Option<Bug>, tally: &'a mut Tally) -> Self {
        Self { world, bug, ledger: Ledger::default(), tally }
    }

    pub(crate) fn count(&mut self, outcome: impl ToString) {
        *self.tally.entry(outcome.to_string()).or_default() += 1;
    }

    fn gather(&mut self) -> (Evidence, Truth) {
        let mut truth = Truth::new(&self.world);
        let opening = self.inventory(&mut truth);
        let readings = self.read(opening.targets(), &mut truth);
        let closing = self.inventory(&mut truth);
        let mut evidence = Evidence::new(opening, readings, closing, self.now());
        if self.bug == Some(Bug::SkipsTheClosingInventory) {
            evidence.closing = evidence.opening.clone();
        }
        if self.bug == Some(Bug::DatesAnswersByTheVerdict) {
            evidence.readings.iter_mut().for_each(|reading| reading.received_at = self.now());
        }
        (evidence, truth)
    }

    pub(crate) fn baseline(&mut self) -> Baseline {
        Baseline::new(&self.gather().0)
    }

    /// Whether the fleet was found to have converged on what was deployed last. With a baseline,
    /// that includes the co-hosted Worker.
    pub(crate) fn poll(&mut self, baseline: Option<&mut Baseline>) -> Result<bool, &'static str> {
        let (worker, version) = self.world.pointers[0];
        let expects = self.world.rng.bool();
        let expect = if expects { Expect::deploy(worker, version) } else { Expect::Any };
        let (evidence, truth) = self.gather();
        let mut evidence = evidence.expecting(expect);
        let api = self.world.api.filter(|_| baseline.is_some());
        if let Some(baseline) = baseline.filter(|_| self.bug != Some(Bug::KeepsNoProof)) {
            baseline.observe(&evidence);
            evidence.proof = Some(Proof { always: false, baseline: Some(baseline.clone()) });
        }

        let (report, now_ms) = (evidence.convergence(), self.world.now_ms);
        self.count(report.condition.reason);
        let prefix = match &report.application.observed_version {
            Some(agreed) if !expects => agreed.prefix.clone(),
            _ => format!("deploy/{worker}/{version}"),
        };
        if report.is_converged() && !truth.is_converged_on(&prefix, now_ms) {
            return Err("a false Converged");
        }
        if report.is_converged() && api.is_some_and(|version| !truth.runs_api(version)) {
            return Err("a Converged with an old co-hosted Worker");
        }
        if evidence.capacity().condition.status == Status::True && !truth.can_lose_a_member(now_ms)
        {
            return Err("a false SufficientRoom");
        }
        Ok(report.is_converged())
    }

    pub(crate) fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.world.now_ms)
    }

    pub(crate) fn inventory(&mut self, truth: &mut Truth) -> Inventory {
        let world = &mut self.world;
        if world.layout == Layout::Addresses {
            world.tick();
            truth.replicas = world.replicas;
            truth.list(world);
            let addresses = truth.members().map(|pod| address(pod.host)).collect();
            return match std::mem::take(&mut world.outage) {
                true => Inventory::Unavailable("no such name".into()),
                false => Inventory::resolved(addresses, world.replicas),
            };
        }
        let (fleet, mut objects) = (world.fleet_ref(), Box::<Objects>::default());
        while let Some(query) = fleet.next_query(&objects) {
            world.tick();
            world.get(&query, &mut objects, truth);
        }
        Inventory::Kubernetes { fleet, objects }
    }

    pub(crate) fn read(&mut self, mut targets: Vec<Target>, truth: &mut Truth) -> Vec<Reading> {
        self.world.rng.shuffle(&mut targets);
        let skipped = usize::from(self.bug == Some(Bug::DropsAnAnswer));
        let read = |target: Target| {
            self.world.tick();
            let mut state = self.world.read(target.address.address().unwrap(), truth);
            match (self.bug, &mut state) {
                (Some(Bug::OverlooksSwappingCells), Ok(state)) => {
                    state.application.iter_mut().for_each(|part| part.swapping_cells = 0);
                }
                (Some(Bug::OverlooksPressure), Ok(state)) => {
                    state.capacity.iter_mut().for_each(|part| part.load.pressured = false);
                    state.load.iter_mut().for_each(|part| part.pressured = false);
                }
                _ => {}
            }
            Reading { member: target.uid, received_at: self.now(), state }
        };
        targets.into_iter().skip(skipped).map(read).collect()
    }
}
