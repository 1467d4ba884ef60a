//! Any bytes as saved evidence: it reads as serde_json reads it and survives being saved again,
//! messages stay text, and there is no True that the evidence doesn't bear out.

#![no_main]

use std::collections::BTreeSet;

use celld_state::{CapacityReport, Departure, Evidence, Printable, Report, State, Status};

libfuzzer_sys::fuzz_target!(|json: &[u8]| {
    let evidence = match Evidence::from_json(json) {
        Ok(evidence) => evidence,
        Err(error) => return assert_is_text(&error.message),
    };
    assert_eq!(serde_json::from_slice::<Evidence>(json.trim_ascii()).unwrap(), evidence);
    let saved = serde_json::to_vec(&evidence).unwrap();
    assert_eq!(Evidence::from_json(&saved).as_ref(), Ok(&evidence));

    check_convergence(&evidence, &evidence.convergence());
    check_capacity(&evidence, &evidence.capacity());
    for target in evidence.opening.targets().iter().take(2) {
        let report = evidence.removal(&Departure::for_good(&target.name)).unwrap();
        assert_is_text(&report.condition.message);
        assert_eq!(report.is_allowed(), !report.rule.denies());
    }
});

fn check_convergence(evidence: &Evidence, report: &Report) {
    assert_is_text(&report.condition.message);
    for row in &report.application.nodes {
        row.message.iter().chain(&row.hold_up).for_each(|message| assert_is_text(message));
    }
    if !report.is_converged() {
        return;
    }
    let release = report.application.observed_version.as_ref().unwrap();
    assert!(report.expected.as_ref().is_none_or(|expected| expected.version == release.version));
    for state in whole_fleet(evidence, report.application.expected_nodes) {
        let part = state.application.as_ref().unwrap();
        assert_eq!((&part.version, &part.prefix), (&release.version, &release.prefix));
        assert_eq!((part.pending_cells, part.swapping_cells), (0, 0));
    }
}

fn check_capacity(evidence: &Evidence, report: &CapacityReport) {
    assert_is_text(&report.condition.message);
    if report.condition.status != Status::True {
        return;
    }
    assert!(report.expected_nodes >= 2);
    for state in whole_fleet(evidence, report.expected_nodes) {
        let load = if state.stock {
            state.load.as_ref()
        } else {
            state.capacity.as_ref().map(|it| &it.load)
        };
        let load = load.unwrap();
        assert!(load.memory_headroom && !load.pressured && !load.draining);
        assert_eq!((load.capacity_waiting, load.activation_waiting), (0, 0));
        let age = i128::from(evidence.judged_at.as_millis()) - i128::from(load.sampled_ms);
        assert!((-5000..=45_000).contains(&age));
    }
}

/// Each member's state. Panics unless `expected` members held still, and each gave its own answer.
fn whole_fleet(evidence: &Evidence, expected: u32) -> Vec<&State> {
    let targets = evidence.opening.targets();
    assert_eq!(targets, evidence.closing.targets());
    let addresses: BTreeSet<_> = targets.iter().map(|target| target.address.canonical()).collect();
    let uids: BTreeSet<_> = targets.iter().map(|target| &target.uid).collect();
    assert!(expected > 0);
    assert_eq!([addresses.len(), uids.len()], [expected as usize; 2]);

    let readings = evidence.readings.iter().filter(|reading| uids.contains(&reading.member));
    let states: Vec<_> = readings.map(|reading| reading.state.as_ref().unwrap()).collect();
    assert_eq!(states.len(), targets.len());
    states
}

fn assert_is_text(message: &str) {
    assert!(!message.contains(Printable::escapes), "{message:?}");
}
