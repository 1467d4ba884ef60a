//! States that a fleet can stay in for good. None of them may hold up a removal for ever.

use celld_state_sim::Runtime;

use self::Stuck::*;
use crate::{
    events::{Event, Mishap},
    host::Host,
    world::{Layout, Phase, Removal},
};

#[derive(Clone, Copy, Debug)]
enum Stuck {
    TwoWedged,
    TwoOnTheOldVersion,
    AlwaysColdStarting,
    ScaleInOnHold,
    PausedWithASurge,
    RivalKeepsFailing,
    Celld03,
    LeaverFlaps,
}

const STATES: [Stuck; 8] = [
    TwoWedged,
    TwoOnTheOldVersion,
    AlwaysColdStarting,
    ScaleInOnHold,
    PausedWithASurge,
    RivalKeepsFailing,
    Celld03,
    LeaverFlaps,
];

/// Leaves a calm fleet of five in one of the states, and keeps asking to evict a member.
pub(crate) fn play(host: &mut Host<'_>) -> Result<(), &'static str> {
    let world = &mut host.world;
    world.scale(5);
    world.calm_down();
    world.latency_ms = 5;
    let live = |index: &usize| world.members[*index].pod.phase != Phase::Failed;
    let mut members: Vec<_> = (0..world.members.len()).filter(live).collect();
    world.rng.shuffle(&mut members);
    let [leaver, other] = [0, 1].map(|place| world.members[members[place]].pod.number);

    let state = world.rng.choice(STATES).unwrap();
    match state {
        TwoWedged => members[..2]
            .iter()
            .for_each(|it| world.apply(Event::Befalls(*it, Mishap::LosesReadiness))),
        TwoOnTheOldVersion => members[2..].iter().for_each(|it| {
            world.members[*it].node.deploy("newest");
            world.members[*it].node.settle();
        }),
        AlwaysColdStarting => {
            world.members.iter_mut().for_each(|it| it.node.load.restoring = world.rng.u64(1..=8))
        }
        ScaleInOnHold if world.operated => {
            (world.holds, world.desired) = (true, world.rng.u32(2..5))
        }
        PausedWithASurge if world.layout == Layout::Deployment => {
            world.paused = true;
            world.apply(Event::Surge);
            world.mend();
        }
        ScaleInOnHold | PausedWithASurge => return Ok(()),
        RivalKeepsFailing => return take_turns(host, leaver, other),
        Celld03 => world.members.iter_mut().for_each(|it| it.node.runtime = Runtime::Legacy),
        LeaverFlaps => world.flapping = Some(leaver),
    }
    host.count(format!("{state:?}"));
    for pause_ms in [0, 305_000] {
        host.world.now_ms += pause_ms;
        if host.review(Removal::Eviction(leaver))? {
            return Ok(());
        }
    }
    Err("a denial lasted for ever")
}

/// Two drains retry every five seconds, and a budget refuses each eviction of `failing`.
fn take_turns(host: &mut Host<'_>, failing: u32, rival: u32) -> Result<(), &'static str> {
    host.count(format!("{RivalKeepsFailing:?}"));
    let start_ms = host.world.now_ms;
    let (arrives_ms, drift_ms) = (host.world.rng.i64(100..15_000), host.world.rng.i64(0..100));
    let retries = (0..7).map(|retry| (retry * (5000 + drift_ms), failing));
    let mut attempts: Vec<_> =
        retries.chain((0..4).map(|retry| (arrives_ms + retry * 5100, rival))).collect();
    attempts.sort_unstable();
    for (time_ms, pod) in attempts {
        host.world.now_ms = host.world.now_ms.max(start_ms + time_ms);
        if host.review(Removal::Eviction(pod))? && pod == rival {
            return Ok(());
        }
    }
    Err("a rival was starved")
}
