//! Polls and reviews as a host does them, with the world moving on between any two steps.

use celld_state::{
    Evidence, Expect, Inventory, Reading, Status, Target, Timestamp,
    admission::{Facts, Reservation, Stage, Step, admit},
    kubernetes::{Lookup, Objects},
};

use crate::{
    Tally,
    api::address,
    truth::Truth,
    world::{Layout, Removal, World, Write},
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
}

pub(crate) struct Host<'a> {
    pub(crate) world: World,
    bug: Option<Bug>,
    reservation: Option<Reservation>,
    tally: &'a mut Tally,
}

impl<'a> Host<'a> {
    pub(crate) fn new(world: World, bug: Option<Bug>, tally: &'a mut Tally) -> Self {
        Self { world, bug, reservation: None, tally }
    }

    /// Whether the fleet was found to have converged on what was deployed last.
    pub(crate) fn poll(&mut self) -> Result<bool, &'static str> {
        let (worker, version) = self.world.pointers[0];
        let expects = self.world.rng.bool();
        let expect = if expects { Expect::deploy(worker, version) } else { Expect::Any };

        let mut truth = Truth::new(&self.world);
        let opening = self.inventory(&mut truth);
        let readings = self.read(opening.targets(), &mut truth);
        let closing = self.inventory(&mut truth);
        let mut evidence = Evidence::new(opening, readings, closing, self.now()).expecting(expect);
        if self.bug == Some(Bug::SkipsTheClosingInventory) {
            evidence.closing = evidence.opening.clone();
        }
        if self.bug == Some(Bug::DatesAnswersByTheVerdict) {
            evidence.readings.iter_mut().for_each(|reading| reading.received_at = self.now());
        }

        let (report, now_ms) = (evidence.convergence(), self.world.now_ms);
        *self.tally.entry(report.condition.reason.to_string()).or_default() += 1;
        let prefix = match &report.application.observed_version {
            Some(agreed) if !expects => agreed.prefix.clone(),
            _ => format!("deploy/{worker}/{version}"),
        };
        if report.is_converged() && !truth.is_converged_on(&prefix, now_ms) {
            return Err("a false Converged");
        }
        if evidence.capacity().condition.status == Status::True && !truth.can_lose_a_member(now_ms)
        {
            return Err("a false SufficientRoom");
        }
        Ok(report.is_converged())
    }

    /// Whether the removal was allowed.
    pub(crate) fn review(&mut self, removal: Removal) -> Result<bool, &'static str> {
        let (review, mut truth) = (self.world.review(removal), Truth::new(&self.world));
        let (mut facts, generation) = (Facts::new(self.now()), self.world.generation);
        if self.bug != Some(Bug::ForgetsReservations) {
            facts.reservations.extend(self.reservation.clone());
        }
        let decision = loop {
            facts.now = self.now();
            // A failed call is left to the webhook's `failurePolicy`.
            let Ok(step) = admit(review.as_bytes(), &facts) else { return Ok(false) };
            match step {
                Step::Decide(decision) => break decision,
                Step::Read { targets, .. } => {
                    facts.readings = Some(Lookup::Found(self.read(targets, &mut truth)));
                }
                Step::Get { stage, query } => {
                    self.world.tick();
                    let objects = if stage == Stage::Opening {
                        &mut facts.opening
                    } else {
                        &mut facts.closing
                    };
                    self.world.get(&query, objects, &mut truth);
                }
            }
            if self.bug == Some(Bug::SkipsTheClosingInventory) && facts.readings.is_some() {
                facts.closing = facts.opening.clone();
                self.inventory(&mut truth);
            }
        };
        *self.tally.entry(format!("row-{}", u8::from(decision.rule))).or_default() += 1;

        let (allowed, now_ms) = (decision.review.response.allowed, self.world.now_ms);
        // The API server refuses a write to a workload that has changed since, and reviews it anew.
        let conflicts = !self.world.operated
            && matches!(removal, Removal::ScaleIn(_))
            && generation != self.world.generation;
        if !allowed || conflicts || facts.readings.is_none() && truth.needs_no_check(removal) {
            return Ok(allowed);
        }
        if !truth.is_safe(removal, self.world.write, now_ms) {
            return Err("an unsafe removal was allowed");
        }
        let uid =
            truth.members().find(|pod| removal == Removal::Eviction(pod.number)).map(|pod| pod.uid);
        self.world.write = Some(Write { removal, uid, deadline_ms: now_ms + 10_000 });
        self.reservation = decision.reservation;
        Ok(true)
    }

    fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.world.now_ms)
    }

    fn inventory(&mut self, truth: &mut Truth) -> Inventory {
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

    fn read(&mut self, mut targets: Vec<Target>, truth: &mut Truth) -> Vec<Reading> {
        self.world.rng.shuffle(&mut targets);
        let skipped = usize::from(self.bug == Some(Bug::DropsAnAnswer));
        let read = |target: Target| {
            self.world.tick();
            let mut state = self.world.read(target.address, truth);
            match (self.bug, &mut state) {
                (Some(Bug::OverlooksSwappingCells), Ok(state)) => {
                    state.application.iter_mut().for_each(|part| part.swapping_cells = 0);
                }
                (Some(Bug::OverlooksPressure), Ok(state)) => {
                    state.capacity.iter_mut().for_each(|part| part.pressured = false);
                }
                _ => {}
            }
            Reading { member: target.uid, received_at: self.now(), state }
        };
        targets.into_iter().skip(skipped).map(read).collect()
    }
}
