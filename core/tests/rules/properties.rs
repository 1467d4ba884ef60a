//! What holds for every document and every fleet.

use celld_state::{DEFAULT_MAX_BYTES, Inventory, RefusalKind, decode};
use fastrand::Rng;
use proptest::{collection::vec, prelude::*, sample::select};

use crate::{
    slow_decoder::{self, Tree},
    support::*,
};

/// Where a document may differ from a good one.
const PATHS: [&str; 17] = [
    "deployment.cells.Room:a",
    "deployment.cells.Room:😀",
    "deployment.cells",
    "deployment.generation",
    "deployment.isolates.services",
    "deployment.isolates",
    "deployment.swapping",
    "deployment.version",
    "deployment",
    "error",
    "node_load.pressured",
    "node_load.rss_bytes",
    "node_log",
    "restoring",
    "shutdown.runtime_generation",
    "shutdown.schema_version",
    "shutdown",
];

fn any_value() -> impl Strategy<Value = Value> {
    let text = || vec(any::<char>(), 0..4).prop_map(String::from_iter);
    let scalar = prop_oneof![
        select(vec![json!(null), json!(true), json!(-1), json!(0.5), json!(u64::MAX)]),
        (0..4).prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    let key = prop_oneof![text(), select(&["cells", "generation", "error"]).prop_map(String::from)];
    scalar.prop_recursive(3, 24, 5, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..5).prop_map(Value::from),
            vec((key.clone(), inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn any_document() -> impl Strategy<Value = Value> {
    proptest::collection::btree_map(0..PATHS.len(), any_value(), 0..4).prop_map(|edits| {
        let mut document = node(0);
        for (path, value) in edits {
            document.set(PATHS[path], value);
        }
        document
    })
}

/// Writes a tree with its keys in any order, and with any white space and escapes.
fn spell(tree: &Tree, rng: &mut Rng) -> String {
    let text = match tree {
        Tree::Scalar(Value::String(text)) => {
            let spell = |c: char| match rng.u8(..8) {
                0 => c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04x}")).collect(),
                1 => c.encode_utf16(&mut [0; 2]).iter().map(|it| format!("\\u{it:04X}")).collect(),
                2 if c == '/' => "\\/".into(),
                _ => json!(c).to_string()[1..].strip_suffix('"').unwrap().to_owned(),
            };
            format!("\"{}\"", text.chars().map(spell).collect::<String>())
        }
        Tree::Scalar(value) => value.to_string(),
        Tree::Array(elements) => {
            format!("[{}]", elements.iter().map(|it| spell(it, rng)).collect::<Vec<_>>().join(","))
        }
        Tree::Object(members) => {
            let member = |(key, value): &(String, Tree)| {
                format!("{}:{}", spell(&Tree::Scalar(json!(key)), rng), spell(value, rng))
            };
            let mut members: Vec<_> = members.iter().map(member).collect();
            if rng.bool() {
                rng.shuffle(&mut members);
            }
            format!("{{{}}}", members.join(","))
        }
    };
    let [before, after] = [(); 2].map(|()| rng.choice(["", "", " ", "\t", "\r\n"]).unwrap());
    format!("{before}{text}{after}")
}

/// Repeats the key of the document's `countdown`th member, beside it and with a null.
fn repeat_a_key(tree: &mut Tree, countdown: &mut isize) {
    match tree {
        Tree::Scalar(_) => {}
        Tree::Array(elements) => elements.iter_mut().for_each(|it| repeat_a_key(it, countdown)),
        Tree::Object(members) => {
            for index in (0..members.len()).rev() {
                repeat_a_key(&mut members[index].1, countdown);
                if *countdown == 0 {
                    members.insert(index, (members[index].0.clone(), Tree::Scalar(Value::Null)));
                }
                *countdown -= 1;
            }
        }
    }
}

const TROUBLES: [fn(&mut Cluster, usize) -> &mut Value; 8] = [
    Cluster::hang,
    Cluster::unready,
    |it, member| it.pods[member].terminate(),
    |it, member| it.pods[member].set("metadata.ownerReferences.0.uid", "earlier"),
    |it, member| it.nodes[member].set("deployment.version", "v2"),
    |it, member| it.nodes[member].set("deployment.swapping", 1),
    |it, member| it.nodes[member].set("node_load.pressured", true),
    |it, member| it.nodes[member].set("shutdown.runtime_generation", "twin"),
];

/// A fleet of five in which up to three things are wrong.
fn any_cluster() -> impl Strategy<Value = (Layout, Vec<(usize, usize)>)> {
    (select(&Layout::ALL), vec((0..TROUBLES.len(), 0..5_usize), 0..4))
}

fn build((layout, troubles): (Layout, Vec<(usize, usize)>)) -> Cluster {
    let afflict = |cluster: Cluster, (trouble, member): (usize, usize)| {
        cluster.with(|it| TROUBLES[trouble](it, member))
    };
    troubles.into_iter().fold(Cluster::new(layout, 5), afflict)
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn order_white_space_and_escapes_never_change_a_result(document in any_document(), seed: u64) {
        let plain = document.to_string();
        let spelled = spell(&serde_json::from_str(&plain).unwrap(), &mut Rng::with_seed(seed));
        let [plain, other] = [&plain, &spelled].map(|it| decode(it.as_bytes(), DEFAULT_MAX_BYTES));
        prop_assert_eq!(plain, other, "{}", spelled);
        slow_decoder::assert_agrees(spelled.as_bytes());
    }

    #[test]
    fn a_repeated_key_is_refused_anywhere(document in any_document(), place: u8, seed: u64) {
        let mut tree: Tree = serde_json::from_value(document).unwrap();
        // A small document is gone through again until the count runs out.
        let mut countdown = place.into();
        while countdown >= 0 {
            repeat_a_key(&mut tree, &mut countdown);
        }
        let body = spell(&tree, &mut Rng::with_seed(seed));
        let kind = decode(body.as_bytes(), DEFAULT_MAX_BYTES).map_err(|refusal| refusal.kind);
        prop_assert_eq!(kind, Err(RefusalKind::DuplicateKey), "{}", body);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_order_of_pods_never_changes_a_verdict(cluster in any_cluster(), seed: u64) {
        let (cluster, mut rng) = (build(cluster), Rng::with_seed(seed));
        let [opening, later] = [(); 2].map(|()| {
            let mut shuffled = cluster.clone();
            rng.shuffle(&mut shuffled.pods);
            rng.shuffle(&mut shuffled.metrics);
            shuffled
        });
        let (sorted, mut shuffled) = (cluster.poll(), opening.poll_until(&later));
        rng.shuffle(&mut shuffled.readings);
        prop_assert_eq!(sorted.convergence(), shuffled.convergence());
        prop_assert_eq!(sorted.capacity(), shuffled.capacity());

        let host = Host { later, ..Host::new(&opening) };
        for review in [cluster.scale(4), eviction("chat-1")] {
            prop_assert_eq!(cluster.admit(&review).decision, host.admit(&review).decision);
        }
    }

    #[test]
    fn the_order_of_addresses_never_changes_a_verdict(cluster in any_cluster(), seed: u64) {
        let (sorted, mut rng) = (poll(&build(cluster).nodes), Rng::with_seed(seed));
        let mut shuffled = sorted.clone();
        rng.shuffle(&mut shuffled.readings);
        for inventory in [&mut shuffled.opening, &mut shuffled.closing] {
            let Inventory::Addresses { members, .. } = inventory else { unreachable!() };
            rng.shuffle(members);
        }
        prop_assert_eq!(sorted.convergence(), shuffled.convergence());
        prop_assert_eq!(sorted.capacity(), shuffled.capacity());
    }
}
