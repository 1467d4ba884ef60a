//! Load from stock celld, and what else a state tells beside its first two parts.

use celld_state::{DEFAULT_MAX_BYTES, NoSample, PartErrorKind, Reason, Shortage, State, decode};

use crate::support::*;

fn state(body: &Value) -> State {
    decode(body.to_string().as_bytes(), DEFAULT_MAX_BYTES).unwrap()
}

#[test]
fn load_is_decoded_whatever_shutdown_says_and_capacity_needs_the_identity() {
    let load = state(&node(0)).capacity.unwrap().load;
    for body in [
        &mut stock(),
        node(0).set("shutdown.schema_version", 2),
        node(0).unset("shutdown.runtime_generation"),
    ] {
        let state = state(body);
        assert_eq!((state.load, state.capacity.is_ok()), (Ok(load.clone()), false));
    }
    let kind = |body: &Value| state(body).load.unwrap_err().kind;
    assert_eq!(kind(&legacy()), PartErrorKind::Unsupported);
    assert_eq!(kind(stock().set("node_load.pressured", Value::Null)), PartErrorKind::Invalid);
}

#[test]
fn a_stock_node_gives_a_sample_except_in_a_celld_fleet() {
    assert_eq!(poll(&[stock(), stock()]).capacity().condition.reason, Reason::SufficientRoom);
    for layout in Layout::ALL {
        let report =
            Cluster::new(layout, 2).with(|it| it.nodes[0].unset("shutdown")).poll().capacity();
        assert_eq!(report.nodes[0].reason, layout.is_operated().then_some(NoSample::Unsupported));
    }
}

#[test]
fn a_shortage_is_named_even_when_the_verdict_is_unknown() {
    let table: [Change; 4] = [
        |it| it.nodes[0].unset("shutdown"),
        |it| it.nodes[0].set("node_load.rss_bytes", Value::Null),
        |it| it.nodes[0].set("node_load.sampled_ms", 1),
        |it| it.hang(1),
    ];
    for change in table {
        let cluster =
            Cluster::new(Persistent, 2).with(|it| it.nodes[0].set("node_load.pressured", true));
        let condition = cluster.with(change).poll().capacity().condition;
        assert_eq!(condition.reason, Reason::IncompleteCoverage);
        assert_says(&condition.message, "chat-0: no room (pressured)");
    }
    let strain = state(legacy().set("capacity_waiting", 1)).strain();
    assert_eq!(strain.shortages(), [Shortage::CapacityWaiting]);
}

#[test]
fn the_co_hosted_workers_are_the_first_hundred_services_beside_the_primary() {
    let with = |names: &[String]| {
        let services: Value = names.iter().map(|name| (name, json!({}))).collect();
        state(node(0).set("deployment.isolates.services", services)).co_hosted
    };
    assert_eq!(with(&["chat".into()]), [""; 0]);
    let names: Vec<_> = (100..300).map(|number| format!("w{number}")).collect();
    assert_eq!(with(&[&names[..], &["chat".into()]].concat()), names[..100]);
    assert_eq!(with(&["w".repeat(999)]), ["w".repeat(256)]);
}

#[test]
fn restoring_cells_count_from_a_state_that_was_saved_with_only_its_application() {
    let mut saved = json!(state(stock().set("restoring", 9)));
    let state: State = serde_json::from_str(&saved.unset("load").to_string()).unwrap();
    assert_eq!(state.strain().restoring, Some(9));
}

#[test]
fn a_state_is_sound_if_a_part_decodes_and_none_is_invalid() {
    for (body, is_sound) in [
        (&mut node(0), true),
        (&mut stock(), true),
        (&mut legacy(), false),
        (stock().set("node_load.pressured", 1), false),
    ] {
        assert_eq!(state(body).is_sound(), is_sound, "{body}");
    }
}
