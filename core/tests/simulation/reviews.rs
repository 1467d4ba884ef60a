//! Reviews as a host answers them: several at once, each a step at a time, around one ledger.

use std::rc::Rc;

use celld_state::{
    Reading, Target,
    admission::{Decision, Facts, OpenReview, Step, admit},
    kubernetes::{FleetRef, Lookup, Objects, Query},
};
use serde_json::json;

use crate::{
    host::{Bug, Host},
    truth::Truth,
    world::{Removal, Write},
};

/// A finished poll, which other reviews may join.
pub(crate) struct Polled {
    readings: Vec<Reading>,
    closing: Objects,
    truth: Truth,
}

struct Review {
    removal: Removal,
    json: String,
    open: OpenReview,
    truth: Truth,
    /// The workload's generation when the request was made.
    generation: u32,
}

impl Host<'_> {
    /// Whether the removal was allowed.
    pub(crate) fn review(&mut self, removal: Removal) -> Result<bool, &'static str> {
        self.interleave(&[removal]).map(|allowed| allowed == 1)
    }

    /// Reviews these at once, with their steps in any order, and tells how many were allowed.
    pub(crate) fn interleave(&mut self, removals: &[Removal]) -> Result<usize, &'static str> {
        let open = |&removal| Review {
            removal,
            json: self.world.review(removal),
            open: self.ledger.open(Facts::new(self.now())),
            truth: Truth::new(&self.world),
            generation: self.world.generation,
        };
        let (mut reviews, mut allowed): (Vec<_>, _) = (removals.iter().map(open).collect(), 0);
        while !reviews.is_empty() {
            let index = self.world.rng.usize(..reviews.len());
            if let Some(answer) = self.step(&mut reviews[index])? {
                allowed += usize::from(answer);
                reviews.swap_remove(index);
            }
        }
        Ok(allowed)
    }

    /// Whether the removal was allowed, once that is decided.
    fn step(&mut self, review: &mut Review) -> Result<Option<bool>, &'static str> {
        let now = self.now();
        self.ledger.refresh(&mut review.open, now);
        // A failed call is left to the webhook's `failurePolicy`.
        let Ok(step) = admit(review.json.as_bytes(), &self.spoil(&review.open.facts)) else {
            return Ok(Some(false));
        };
        match step {
            Step::Get { stage, query, mut also } => {
                // A host may leave the others for later.
                also.retain(|_| self.world.rng.bool());
                also.push(query);
                self.get_together(also, review.open.facts.objects_mut(stage), &mut review.truth);
            }
            Step::Read { fleet, targets, then } => self.join_or_poll(review, &fleet, targets, then),
            Step::Decide(decision) => {
                if self.bug == Some(Bug::CommitsBlindly) {
                    review.open = self.ledger.open(review.open.facts.clone());
                }
                if self.ledger.commit(&mut review.open, &decision, now) {
                    return self.check(review, &decision).map(Some);
                }
                self.count("conflict");
            }
        }
        Ok(None)
    }

    /// Calls that are sent at once are answered in any order.
    fn get_together(&mut self, mut queries: Vec<Query>, objects: &mut Objects, truth: &mut Truth) {
        self.world.rng.shuffle(&mut queries);
        for query in queries {
            self.world.tick();
            self.world.get(&query, objects, truth);
        }
    }

    fn join_or_poll(
        &mut self,
        review: &mut Review,
        fleet: &FleetRef,
        targets: Vec<Target>,
        then: Vec<Query>,
    ) {
        let (mut ledger, mut truth) =
            (std::mem::take(&mut self.ledger), Some(review.truth.clone()));
        let polled = ledger.poll(&mut review.open, fleet, self.now(), || {
            let mut truth = truth.take().unwrap();
            truth.answers.clear();
            let readings = self.read(targets, &mut truth);
            let mut closing = Objects::default();
            self.get_together(then, &mut closing, &mut truth);
            Rc::new(Polled { readings, closing, truth })
        });
        self.ledger = ledger;
        if truth.is_some() {
            self.count("shared-poll");
        }
        review.open.facts.readings = Some(Lookup::Found(polled.readings.clone()));
        review.open.facts.closing = polled.closing.clone();
        review.truth = Truth { evictee: review.truth.evictee, ..polled.truth.clone() };
    }

    /// The facts as a host with the planted bug would pass them.
    fn spoil(&self, facts: &Facts) -> Facts {
        let mut facts = facts.clone();
        match self.bug {
            Some(Bug::ForgetsReservations) => facts.reservations.clear(),
            Some(Bug::ForgetsWhoseTurnItIs) => facts.reservations.retain(|it| facts.now < it.until),
            Some(Bug::SkipsTheClosingInventory) if facts.readings.is_some() => {
                facts.closing = facts.opening.clone();
            }
            Some(bug @ (Bug::DropsTheTimesOfConditions | Bug::LeavesOutUnreadyPods)) => {
                let evictee = json!(facts.opening.pod)["found"]["metadata"]["uid"].clone();
                for objects in [&mut facts.opening, &mut facts.closing] {
                    let mut json = json!(objects);
                    let Some(pods) =
                        json.pointer_mut("/pods/found").and_then(|it| it.as_array_mut())
                    else {
                        continue;
                    };
                    if bug == Bug::LeavesOutUnreadyPods {
                        let is_ready = |pod: &serde_json::Value| {
                            pod["status"]["conditions"][0]["status"] == "True"
                        };
                        pods.retain(|pod| is_ready(pod) || pod["metadata"]["uid"] == evictee);
                        json["workload"]["found"]["spec"]["replicas"] = pods.len().into();
                    } else {
                        pods.iter_mut().for_each(|pod| {
                            _ = pod["status"]["conditions"][0]["lastTransitionTime"].take()
                        });
                    }
                    *objects = serde_json::from_value(json).unwrap();
                }
            }
            _ => {}
        }
        facts
    }

    /// Holds a decision to the truth, and lets an allowed removal go ahead.
    fn check(&mut self, review: &Review, decision: &Decision) -> Result<bool, &'static str> {
        self.count(format!("row-{}", u8::from(decision.rule)));
        for finding in &decision.findings {
            self.count(json!(finding)["kind"].as_str().unwrap());
        }
        let (Review { removal, truth, .. }, world) = (review, &mut self.world);
        let (allowed, earlier) = (decision.review.response.allowed, world.removals);
        world.removals += u32::from(decision.removes);

        // The API server refuses a write to a workload that has changed since, and reviews it anew.
        let conflicts = !world.operated
            && matches!(removal, Removal::ScaleIn(_))
            && review.generation != world.generation;
        if !allowed || conflicts || decision.reservation.is_none() && truth.needs_no_check(*removal)
        {
            return Ok(allowed);
        }
        if truth.removals != earlier {
            return Err("a removal was allowed on evidence from before another");
        }
        truth.check(*removal, world.write, world.now_ms)?;
        let uid = truth.evictee.map(|pod| pod.uid);
        world.write = Some(Write { removal: *removal, uid, deadline_ms: world.now_ms + 10_000 });
        Ok(true)
    }
}
