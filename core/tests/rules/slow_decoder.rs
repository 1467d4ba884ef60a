//! The decoder's rules written the plain, slow way: build a tree, then look things up in it.
//! Property tests and the fuzzer hold the real decoder to it.

use std::{collections::BTreeSet, fmt};

use celld_state::{DEFAULT_MAX_BYTES, json};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Value, json};

/// Panics unless the decoder and the model agree on `body`.
pub(crate) fn assert_agrees(body: &[u8]) {
    let answer = without_messages(&json::decode(body, DEFAULT_MAX_BYTES));
    let allowed = answers(body);
    assert!(allowed.contains(&answer), "the decoder says {answer}, and the model {allowed:?}");
}

pub(crate) fn without_messages(answer: &str) -> Value {
    let mut answer: Value = serde_json::from_str(answer).unwrap();
    for pointer in ["/error", "/application/error", "/capacity/error", "/load/error"] {
        if let Some(Value::Object(error)) = answer.pointer_mut(pointer) {
            error.remove("message").expect("an error has a message");
        }
    }
    answer
}

/// Every right answer: with several faults, the kind may be any one's.
fn answers(body: &[u8]) -> Vec<Value> {
    if body.len() > DEFAULT_MAX_BYTES {
        return vec![error("too-large")];
    }
    let Ok(tree) = serde_json::from_slice::<Tree>(body) else {
        // There is no tree to show what other faults came before the first error of syntax.
        return ["malformed", "too-deep", "duplicate-key"].map(error).into();
    };
    let faults = [
        ("malformed", !matches!(tree, Tree::Object(_))),
        ("too-deep", tree.depth() > 64),
        ("duplicate-key", tree.repeats_a_key()),
        ("node-error", tree.text("error").is_some() && tree.get("deployment").is_none()),
    ];
    let refusals: Vec<_> = faults.iter().filter(|it| it.1).map(|it| error(it.0)).collect();
    if !refusals.is_empty() {
        return refusals;
    }
    let mut state = json!({"application": application(&tree), "capacity": capacity(&tree), "load": load(&tree)});
    if tree.get("shutdown").is_none_or(|it| it.scalar() == Some(&Value::Null)) {
        state["stock"] = true.into();
    }
    let (signs, workers) = (partial_load(&tree), co_hosted(&tree));
    if state["load"].get("error").is_some() && signs != json!({}) {
        state["partialLoad"] = signs;
    }
    if state["application"].get("error").is_none() && !workers.is_empty() {
        state["coHosted"] = workers.into();
    }
    vec![state]
}

fn co_hosted(tree: &Tree) -> Vec<String> {
    let Some(Tree::Object(services)) = tree.get("deployment.isolates.services") else {
        return Vec::new();
    };
    let path = tree.text("deployment.prefix").and_then(|prefix| prefix.strip_prefix("deploy/"));
    let primary = path.and_then(|path| path.rfind('/').map(|end| &path[..end]));
    let cut = |name: &String| {
        String::from_utf8_lossy(&name.as_bytes()[..name.len().min(256)]).into_owned()
    };
    let mut names: Vec<_> = services.iter().map(|(name, _)| cut(name)).collect();
    names.sort();
    names.into_iter().take(101).filter(|name| Some(name.as_str()) != primary).take(100).collect()
}

fn partial_load(tree: &Tree) -> Value {
    let figures = [
        ("restoring", "restoring"),
        ("capacityWaiting", "capacity_waiting"),
        ("activationWaiting", "activation_waiting"),
    ];
    let flags = [
        ("draining", "node_load.draining"),
        ("pressured", "node_load.pressured"),
        ("memoryHeadroom", "node_load.memory_headroom"),
    ];
    let figures =
        figures.into_iter().filter_map(|(name, path)| Some((name, json!(tree.figure(path)?))));
    let flags = flags.into_iter().filter_map(|(name, path)| Some((name, json!(tree.flag(path)?))));
    figures.chain(flags).collect()
}

fn error(kind: &str) -> Value {
    json!({"error": {"kind": kind}})
}

fn application(tree: &Tree) -> Value {
    let identity = tree.text("shutdown.runtime_generation").filter(|it| !it.is_empty());
    let fields = || {
        let text = |path, max| tree.text(path).filter(|it| (1..=max).contains(&it.len()));
        let generation = tree.number("deployment.generation").filter(|it| *it >= 1)?;
        let Tree::Object(cells) = tree.get("deployment.cells")? else { return None };
        let cells = cells.iter().map(|(_, cell)| cell.scalar()?.as_u64());
        let cells = cells.collect::<Option<Vec<_>>>()?;
        cells.iter().all(|cell| *cell <= generation).then_some(())?;
        let mut part = json!({
            "version": text("deployment.version", 256)?,
            "prefix": text("deployment.prefix", 1024)?,
            "generation": generation.to_string(),
            "residentCells": cells.len(),
            "pendingCells": cells.iter().filter(|cell| **cell < generation).count(),
            "swappingCells": tree.number("deployment.swapping").filter(|it| *it <= 1_000_000_000)?,
        });
        if let Some(restoring) = tree.figure("restoring") {
            part["restoringCells"] = restoring.into();
        }
        if let Some(identity) = identity {
            part["runtimeGeneration"] = identity.into();
        }
        Some(part)
    };
    if tree.get("deployment").is_none() {
        error("unsupported")
    } else if identity.is_some_and(|it| it.len() > 128) {
        error("identity")
    } else {
        fields().unwrap_or_else(|| error("invalid"))
    }
}

fn capacity(tree: &Tree) -> Value {
    if tree.number("shutdown.schema_version") != Some(1) {
        return error("unsupported");
    }
    let identity = tree.text("shutdown.runtime_generation").unwrap_or_default();
    if !(1..=128).contains(&identity.len()) {
        return error("identity");
    }
    let mut part = load(tree);
    if part.get("error").is_some() {
        return error("invalid");
    }
    part["runtimeGeneration"] = identity.into();
    part
}

fn load(tree: &Tree) -> Value {
    if tree.get("node_load").is_none() {
        return error("unsupported");
    }
    let flag = |path| tree.flag(path);
    let fields = || {
        Some(json!({
            "capacityWaiting": tree.figure("capacity_waiting")?,
            "activationWaiting": tree.figure("activation_waiting")?,
            "restoring": tree.figure("restoring")?,
            "occupied": tree.figure("occupied")?,
            "ownedCells": tree.figure("owned_cells")?,
            "sampledMs": tree.figure("node_load.sampled_ms")?,
            "residentCells": tree.figure("node_load.resident_cells")?,
            "rssBytes": tree.figure("node_load.rss_bytes")?,
            "inUseBytes": tree.figure("node_load.in_use_bytes")?,
            "draining": flag("node_load.draining")?,
            "rebalancePaused": flag("node_load.rebalance_paused")?,
            "pressured": flag("node_load.pressured")?,
            "memoryHeadroom": flag("node_load.memory_headroom")?,
        }))
    };
    fields().unwrap_or_else(|| error("invalid"))
}

/// JSON that keeps the order of its keys, and their repeats.
#[derive(Clone, Debug)]
pub(crate) enum Tree {
    Scalar(Value),
    Array(Vec<Tree>),
    Object(Vec<(String, Tree)>),
}

impl Tree {
    fn get(&self, path: &str) -> Option<&Self> {
        path.split('.').try_fold(self, |tree, name| match tree {
            Self::Object(members) => members.iter().find(|it| it.0 == name).map(|it| &it.1),
            _ => None,
        })
    }

    fn scalar(&self) -> Option<&Value> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }

    fn text(&self, path: &str) -> Option<&str> {
        self.get(path)?.scalar()?.as_str()
    }

    fn flag(&self, path: &str) -> Option<bool> {
        self.get(path)?.scalar()?.as_bool()
    }

    fn number(&self, path: &str) -> Option<u64> {
        self.get(path)?.scalar()?.as_u64()
    }

    fn figure(&self, path: &str) -> Option<u64> {
        self.number(path).filter(|it| *it <= 1 << 50)
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Array(elements) => elements.iter().collect(),
            Self::Object(members) => members.iter().map(|it| &it.1).collect(),
        }
    }

    /// How many containers the innermost value lies in.
    fn depth(&self) -> usize {
        self.children().iter().map(|child| child.depth() + 1).max().unwrap_or(0)
    }

    fn repeats_a_key(&self) -> bool {
        let mut seen = BTreeSet::new();
        matches!(self, Self::Object(members) if members.iter().any(|it| !seen.insert(&it.0)))
            || self.children().iter().any(|child| child.repeats_a_key())
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Builder)
    }
}

struct Builder;

macro_rules! scalars {
    ($($visit:ident($type:ty)),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Tree, E> {
            Ok(Tree::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool(bool), visit_u64(u64), visit_i64(i64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Tree, E> {
        Ok(Tree::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Tree, A::Error> {
        let elements = std::iter::from_fn(|| array.next_element().transpose());
        elements.collect::<Result<_, _>>().map(Tree::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Tree, A::Error> {
        let members = std::iter::from_fn(|| object.next_entry().transpose());
        members.collect::<Result<_, _>>().map(Tree::Object)
    }
}
