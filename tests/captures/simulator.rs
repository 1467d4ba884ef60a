//! The simulator sends what real nodes do.

use std::collections::BTreeSet;

use celld_state_sim::{Model, Runtime};
use serde_json::Value;

const NOW: u64 = 1_790_000_000_000;

/// Every path of member names, with cell ids and worker names as `*`.
fn members(value: &Value, path: &str, found: &mut BTreeSet<String>) {
    found.insert(path.into());
    let named_by_user = path.ends_with(".cells") || path.ends_with(".services");
    for (name, member) in value.as_object().into_iter().flatten() {
        members(member, &format!("{path}.{}", if named_by_user { "*" } else { name }), found);
    }
    value
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|item| members(item, &format!("{path}[]"), found));
}

#[test]
#[ignore = "needs the output of real celld: run tests/captures/run"]
fn bodies_have_the_members_and_the_sizes_of_real_ones() {
    let mut adopted = Model::new(1).with_cells(1);
    adopted.deploy("0e1738ed65659e75");
    adopted.settle();
    let stock = Model::new(1).with_cells(1).with_runtime(Runtime::Stock);
    for (file, model) in
        [("fork-initial", Model::new(1)), ("fork-adopted", adopted), ("stock-0.4.1", stock)]
    {
        let real = crate::read(&format!("{file}.json"));
        let (mut theirs, mut ours) = Default::default();
        members(&real.parse().unwrap(), "", &mut theirs);
        members(&serde_json::from_slice(&model.body(NOW)).unwrap(), "", &mut ours);
        assert_eq!(ours, theirs, "{file}");
        assert!(model.body(NOW).len().abs_diff(real.len()) < real.len() / 20, "{file}");
    }
}
