//! A fleet of stock nodes that only its bucket lists, with a world of its own: leases outlive their
//! processes, clocks differ, and the pointer moves or gets lost between any two steps of a poll.

use std::collections::BTreeMap;

use celld_state::{
    DEFAULT_MAX_BYTES, Departure, Evidence, Failure, FailureKind, Inventory, Location, Reading,
    Target, Timestamp,
    bucket::{Entry, Leases, Listing, Pointer, Pointers},
    decode,
};
use celld_state_sim::{FIRST_VERSION, LEASE_MS, Model, Object, Runtime, WORKER};

use crate::{Tally, setting};

const LEASE: i64 = LEASE_MS as i64;

/// A mistake to plant, which shows that the simulation can fail.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Bug {
    ReadsThePointerOnce,
    OverlooksTheProcess,
    AllowsNoSkew,
    ForgetsTheDead,
}

struct Machine {
    node: Model,
    address: String,
    /// Its `CELLD_NODE`, if that is set.
    name: Option<String>,
    skew_ms: i64,
    /// When its lease ends by the true time, unless it is down.
    holds_until: Option<i64>,
}

struct World {
    rng: fastrand::Rng,
    now_ms: i64,
    machines: Vec<Machine>,
    /// Each lease by its name in the folder, with the time of writing.
    leases: BTreeMap<String, (String, i64)>,
    deployed: &'static str,
    pointer_lost: bool,
    troubled: bool,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let machines = (0..rng.u64(1..=4)).map(|index| Machine {
            node: Model::new(index).with_runtime(Runtime::Stock).with_cells(2),
            address: format!("host{index}:8081"),
            name: rng.bool().then(|| format!("node{index}")),
            skew_ms: rng.i64(-5000..=5000),
            holds_until: Some(0),
        });
        let (machines, leases, now_ms) = (machines.collect(), BTreeMap::new(), 1_800_000_000_000);
        let deployed = FIRST_VERSION;
        Self { rng, now_ms, machines, leases, deployed, pointer_lost: false, troubled: true }
    }

    /// Time passes and something may happen. A running node renews its lease, at worst just in time.
    fn tick(&mut self) {
        self.now_ms += if self.rng.u8(..8) == 0 { self.rng.i64(0..20_000) } else { 20 };
        let index = self.rng.usize(..self.machines.len());
        let machine = &mut self.machines[index];
        match if self.troubled { self.rng.u8(..40) } else { u8::MAX } {
            0 => self.deployed = self.rng.choice([FIRST_VERSION, "v2"]).unwrap(),
            1 => self.pointer_lost = self.rng.bool(),
            2 => machine.holds_until = None,
            3 | 4 => {
                // It may boot just before a deploy, or fail to adopt one.
                machine.node.deploy(self.rng.choice([self.deployed, FIRST_VERSION]).unwrap());
                machine.node.restart();
                machine.holds_until = Some(0);
            }
            5..10 => machine.node.deploy(self.deployed),
            10..20 => machine.node.settle(),
            _ => {}
        }
        for machine in &mut self.machines {
            if machine.holds_until.is_some_and(|until| until <= self.now_ms) {
                let written = self.now_ms - self.rng.i64(0..LEASE);
                let expires_ms = (written + LEASE + machine.skew_ms) as u64;
                let Object { key, content } = match &machine.name {
                    Some(name) => machine.node.lease_as(name, &machine.address, expires_ms),
                    None => machine.node.lease(&machine.address, expires_ms),
                };
                self.leases.insert(key.replace("nodes/", ""), (content, written));
                machine.holds_until = Some(written + LEASE);
            }
        }
    }

    fn calm_down(&mut self) {
        (self.troubled, self.pointer_lost) = (false, false);
        for machine in &mut self.machines {
            machine.node.deploy(self.deployed);
            machine.node.restart();
            machine.holds_until = Some(0);
        }
        self.now_ms += LEASE + 10_001;
    }

    fn running(&self) -> impl Iterator<Item = &Machine> {
        self.machines.iter().filter(|machine| machine.holds_until.is_some())
    }
}

/// One `wait` on the pointer.
struct Wait {
    world: World,
    bug: Option<Bug>,
    most_seen: u32,
    /// The most nodes that truly ran at any of its listings.
    most_running: usize,
}

impl Wait {
    fn now(&self) -> Timestamp {
        Timestamp::from_millis(self.world.now_ms)
    }

    fn inventory(&mut self) -> Inventory {
        self.world.tick();
        self.most_running = self.most_running.max(self.world.running().count());
        let early = if self.bug == Some(Bug::AllowsNoSkew) { 5000 } else { 0 };
        let listed_at = Timestamp::from_millis(self.world.now_ms + early);
        let entry = |(name, (_, written)): (&String, &(String, i64))| Entry {
            name: name.clone(),
            written_at: Timestamp::from_millis(*written),
        };
        let mut listing = Listing::new(listed_at, self.world.leases.iter().map(entry).collect());
        while let wanted = listing.wanted()
            && !wanted.is_empty()
        {
            for entry in wanted {
                listing.add(&entry, self.world.leases[&entry.name].0.as_bytes()).unwrap();
            }
        }
        let mut leases: Vec<_> =
            listing.into_live().into_iter().map(|lease| lease.at(Location::JumpHost)).collect();
        if self.bug == Some(Bug::OverlooksTheProcess) {
            leases.iter_mut().for_each(|lease| lease.process = lease.address.clone());
        }
        let most_seen = if self.bug == Some(Bug::ForgetsTheDead) { 0 } else { self.most_seen };
        let inventory = Inventory::Bucket(Leases { listed_at, leases, expected: None, most_seen });
        self.most_seen = inventory.most_seen();
        inventory
    }

    fn pointer(&mut self) -> Pointer {
        self.world.tick();
        let content = Object::pointer(WORKER, self.world.deployed).content;
        if self.world.pointer_lost {
            Pointer::Missing
        } else {
            Pointer::from_json(content.as_bytes())
        }
    }

    /// Notes the address and the node that answers in `answered`.
    fn read(&mut self, target: Target, answered: &mut Vec<(String, Model)>) -> Reading {
        self.world.tick();
        let machine = self.world.running().find(|it| it.address == target.address.to_string());
        answered.extend(machine.map(|it| (it.address.clone(), it.node.clone())));
        let state = match machine.map(|machine| machine.node.body(self.world.now_ms as u64)) {
            Some(body) => decode(body.as_ref(), DEFAULT_MAX_BYTES).map_err(Into::into),
            None => Err(Failure { kind: FailureKind::Connection, message: "refused".into() }),
        };
        Reading { member: target.uid, received_at: self.now(), state }
    }

    /// The answer of `can-remove`, which is told how many members there should be.
    fn may_remove_the_first(&self, mut evidence: Evidence) -> bool {
        for inventory in [&mut evidence.opening, &mut evidence.closing] {
            let Inventory::Bucket(leases) = inventory else { unreachable!() };
            leases.expected = Some(self.world.machines.len() as u32);
        }
        let departure = Departure::restart(&self.world.machines[0].address);
        evidence.removal(&departure).is_ok_and(|report| report.is_allowed())
    }

    /// Whether the fleet was found to have converged.
    fn poll(&mut self, tally: &mut Tally) -> Result<bool, &'static str> {
        let (opening, first, mut answered) = (self.inventory(), self.pointer(), Vec::new());
        let readings =
            opening.targets().into_iter().map(|it| self.read(it, &mut answered)).collect();
        let closing = self.inventory();
        let running: Vec<_> = self.world.running().map(|it| it.node.runtime_generation()).collect();
        let last = self.pointer();

        let mut evidence = Evidence::new(opening, readings, closing, self.now());
        let closing = if self.bug == Some(Bug::ReadsThePointerOnce) { first.clone() } else { last };
        evidence.pointer = Some(Pointers { opening: first, closing });
        let report = evidence.convergence();
        *tally.entry(report.condition.reason.to_string()).or_default() += 1;

        let has_answered =
            |process| answered.iter().any(|(_, it)| it.runtime_generation() == process);
        if self.may_remove_the_first(evidence) {
            *tally.entry("Removable".into()).or_default() += 1;
            let others = || answered.iter().filter(|it| it.0 != self.world.machines[0].address);
            let is_safe = others().count() + 1 == self.world.machines.len()
                && others().all(|(_, node)| node.is_settled())
                && !self.world.pointer_lost;
            if !is_safe {
                return Err("an unsafe removal was allowed");
            }
        }
        let is_true = !self.world.pointer_lost
            && answered
                .iter()
                .all(|(_, it)| it.is_settled() && it.version() == self.world.deployed)
            && running.into_iter().all(has_answered)
            && answered.len() >= self.most_running;
        if report.is_converged() && !is_true {
            Err("a false Converged")
        } else {
            Ok(report.is_converged())
        }
    }
}

fn play(seed: u64, bug: Option<Bug>, tally: &mut Tally) -> Result<(), &'static str> {
    let mut wait = Wait { world: World::new(seed), bug, most_seen: 0, most_running: 0 };
    for _ in 0..6 {
        wait.poll(tally)?;
    }
    wait.world.calm_down();
    // A pause of the world may make one poll's answers too old.
    let converges = wait.poll(tally)? || wait.poll(tally)?;
    converges.then_some(()).ok_or("a quiet fleet got no True")
}

#[test]
fn no_verdict_from_leases_and_the_pointer_is_falsely_true() {
    let (first, count) = (setting("CELLD_STATE_SEED", 0), setting("CELLD_STATE_SCHEDULES", 2000));
    let mut tally = Tally::new();
    for seed in (0..count).map(|index| first.wrapping_add(index)) {
        play(seed, None, &mut tally).unwrap_or_else(|broken| panic!("seed {seed}: {broken}"));
    }
    println!("{count} schedules: {tally:#?}");
    let outcomes = "MembershipChanged PointerMissing PointerChanged IncompleteCoverage \
        MixedVersions UnexpectedVersion Converging Converged Removable";
    let unseen: Vec<_> = outcomes.split(' ').filter(|it| !tally.contains_key(*it)).collect();
    assert!(count < 2000 || unseen.is_empty(), "no schedule gave {unseen:?}");
}

#[test]
fn a_planted_bug_is_caught() {
    for bug in
        [Bug::ReadsThePointerOnce, Bug::OverlooksTheProcess, Bug::AllowsNoSkew, Bug::ForgetsTheDead]
    {
        let breaks =
            |seed: u64| play(seed, Some(bug), &mut Tally::new()) == Err("a false Converged");
        assert!((0..2000).any(breaks), "{bug:?} never gave a false Converged");
    }
}
