//! Random fleets go through random trouble, and every verdict is held to the simulator's truth.
//!
//! `CELLD_STATE_SCHEDULES` sets how many schedules run, and `CELLD_STATE_SEED` the first one's seed.

mod api;
mod bucket;
mod events;
mod host;
mod reviews;
mod safety;
mod stuck;
mod truth;
mod world;

use std::{collections::BTreeMap, env};

use host::{Bug, Host};
use world::{Layout, Removal, World};

/// How often each verdict and each row of the policy came up.
type Tally = BTreeMap<String, u64>;

/// Plays one schedule. An error tells the promise that was broken, and the events that led there.
fn play(seed: u64, bug: Option<Bug>, tally: &mut Tally) -> Result<(), String> {
    let mut host = Host::new(World::new(seed), bug, tally);
    let outcome = [troubled, deployed, quiet].into_iter().try_for_each(|part| part(&mut host));
    outcome.map_err(|broken| format!("seed {seed}: {broken}, after {:?}", host.world.history))
}

/// No False may pass for True, whatever happens before a poll or between any two of its steps.
fn troubled(host: &mut Host<'_>) -> Result<(), &'static str> {
    for _ in 0..3 {
        host.world.stir();
        let count = host.world.rng.choice([1, 1, 4]).unwrap();
        let removals: Vec<_> = (0..count).filter_map(|_| host.world.any_removal()).collect();
        match removals.as_slice() {
            [] => _ = host.poll(None)?,
            removals => _ = host.interleave(removals)?,
        }
    }
    Ok(())
}

/// After a deploy of a co-hosted Worker, no Converged until every member has loaded it. A reload
/// of a quiet fleet is enough.
fn deployed(host: &mut Host<'_>) -> Result<(), &'static str> {
    host.world.stir();
    if host.world.deploy_api().is_none() {
        return Ok(());
    }
    let mut baseline = host.baseline();
    for _ in 0..3 {
        host.world.stir();
        host.poll(Some(&mut baseline))?;
    }
    host.world.calm_down();
    host.poll(Some(&mut baseline))?;
    host.world.members.iter_mut().for_each(|member| member.node.reload());
    host.world.mend();
    host.poll(Some(&mut baseline))?.then_some(()).ok_or("a quiet fleet got no True")
}

/// Once the trouble is over, True must follow, and a stuck fleet must be open to repair.
fn quiet(host: &mut Host<'_>) -> Result<(), &'static str> {
    host.world.calm_down();
    match host.world.any_removal() {
        None => host.poll(None)?.then_some(()).ok_or("a quiet fleet got no True")?,
        Some(Removal::ScaleIn(0)) => {}
        Some(removal) => host.review(removal)?.then_some(()).ok_or("a safe removal was denied")?,
    }
    if host.world.layout != Layout::Addresses && host.world.rng.bool() {
        stuck::play(host)
    } else {
        Ok(())
    }
}

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[test]
fn no_verdict_is_falsely_true_and_true_follows_once_the_fleet_is_quiet() {
    let (first, count) = (setting("CELLD_STATE_SEED", 0), setting("CELLD_STATE_SCHEDULES", 2000));
    let mut tally = Tally::new();
    for seed in (0..count).map(|index| first.wrapping_add(index)) {
        play(seed, None, &mut tally).unwrap_or_else(|broken| panic!("{broken}"));
    }
    println!("{count} schedules: {tally:#?}");

    // Schedules that never reach a verdict would prove nothing about it.
    let outcomes = "WorkloadUnavailable MembershipUnavailable MembershipChanged IncompleteCoverage \
        MixedVersions UnexpectedVersion Converging Converged row-1 row-4 row-5 row-6 row-7 row-8 row-9 \
        AdoptionUnseen conflict shared-poll wedged-leaves no-majority taking-turns TwoWedged \
        TwoOnTheOldVersion AlwaysColdStarting ScaleInOnHold PausedWithASurge Celld03 LeaverFlaps";
    let unseen: Vec<_> = outcomes.split(' ').filter(|it| !tally.contains_key(*it)).collect();
    assert!(count < 2000 || unseen.is_empty(), "no schedule gave {unseen:?}");
}

#[test]
fn a_planted_bug_is_caught() {
    for (bug, promise) in [
        (Bug::SkipsTheClosingInventory, "a false Converged"),
        (Bug::SkipsTheClosingInventory, "an unsafe removal was allowed"),
        (Bug::DatesAnswersByTheVerdict, "a false Converged"),
        (Bug::OverlooksSwappingCells, "a false Converged"),
        (Bug::OverlooksPressure, "a false SufficientRoom"),
        (Bug::ForgetsReservations, "an unsafe removal was allowed"),
        (Bug::DropsAnAnswer, "a quiet fleet got no True"),
        (Bug::KeepsNoProof, "a Converged with an old co-hosted Worker"),
        (Bug::CommitsBlindly, "on evidence from before another"),
        (Bug::DropsTheTimesOfConditions, "a denial lasted for ever"),
        (Bug::LeavesOutUnreadyPods, "repairs took out a majority"),
        (Bug::ForgetsWhoseTurnItIs, "a rival was starved"),
    ] {
        let breaks = |seed: &u64| {
            play(*seed, Some(bug), &mut Tally::new()).is_err_and(|broken| broken.contains(promise))
        };
        let seed = (0..2000).find(breaks).unwrap_or_else(|| panic!("{bug:?} never gave {promise}"));
        println!("{bug:?}: {promise} at seed {seed}");
    }
}
