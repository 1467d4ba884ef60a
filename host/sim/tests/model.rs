//! The model, checked through the JSON that it writes.

use std::collections::BTreeSet;

use celld_state_sim::{FIRST_VERSION, Model, Runtime};
use serde_json::Value;

const NOW: u64 = 1_790_000_000_000;

fn state(model: &Model) -> Value {
    serde_json::from_slice(&model.body(NOW)).unwrap()
}

#[test]
fn a_body_is_compact_json_and_sorted_after_celld_0_3() {
    for runtime in [Runtime::Fork, Runtime::Stock, Runtime::Legacy] {
        let mut model = Model::new(1).with_cells(50).with_runtime(runtime);
        model.deploy("quote\" and \x1b escape");
        let mut state = state(&model);
        state.sort_all_objects();
        assert_eq!(state.to_string().len(), model.body(NOW).len());
        assert_eq!(state.to_string().into_bytes() == model.body(NOW), runtime != Runtime::Legacy);
        assert_eq!(state.get("shutdown").is_some(), runtime == Runtime::Fork);
        assert_eq!(state.get("deployment").is_some(), runtime != Runtime::Legacy);
    }
}

#[test]
fn a_cell_costs_about_220_bytes() {
    assert!((215_000..225_000).contains(&Model::new(1).with_cells(1000).body(NOW).len()));
}

#[test]
fn a_deploy_moves_cells_gradually_and_a_rollback_is_a_new_generation() {
    let mut model = Model::new(1).with_cells(200);
    model.deploy("v2");
    assert_eq!((model.pending(), model.swapping), (200, 128));
    model.swap_cells(150);
    let deployment = &state(&model)["deployment"];
    assert_eq!(
        deployment["cells"].as_object().unwrap().values().filter(|cell| **cell == 1).count(),
        50
    );
    assert_eq!(
        (&deployment["swapping"], &deployment["prefix"]),
        (&50.into(), &"deploy/chat/v2".into())
    );

    model.deploy("v2");
    assert_eq!(model.pending(), 50, "the same code again changes nothing");
    model.roll_back();
    assert_eq!((model.version(), model.generation(), model.pending()), (FIRST_VERSION, 3, 200));
    model.settle();
    assert!(model.is_settled());
}

#[test]
fn a_failed_adoption_shows_nothing() {
    let mut model = Model::new(1).with_cells(3);
    let before = model.body(NOW);
    model.fails_to_adopt = true;
    model.deploy("v2");
    assert_eq!(model.body(NOW), before);
    model.fails_to_adopt = false;
    model.adopt();
    assert_eq!(model.version(), "v2");
}

#[test]
fn every_process_has_its_own_identity() {
    let mut identities = BTreeSet::new();
    for seed in 0..30 {
        let mut model = Model::new(seed);
        for _ in 0..30 {
            assert!(identities.insert(state(&model)["shutdown"]["runtime_generation"].to_string()));
            model.restart();
        }
    }
}

#[test]
fn the_stamp_is_by_the_nodes_clock() {
    let mut model = Model::new(1);
    model.clock_skew_ms = -7000;
    assert_eq!(state(&model)["node_load"]["sampled_ms"], NOW - 7000);
}
