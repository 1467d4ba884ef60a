//! Does an update restart a fleet's Pods?

use alloc::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use super::request::{Request, read};
use crate::{answer::CallError, fleet::kubernetes::Kind, prelude::*};

/// A CelldFleet's spec keeps gaining fields that roll, so these are the ones known not to.
const QUIET_FIELDS: [&str; 4] = ["replicas", "capacity", "routing", "previews"];
const QUIET_MAINTENANCE: [&str; 2] = ["paused", "allowCoordinatedDowntime"];

#[derive(Deserialize)]
struct Object {
    #[serde(default)]
    spec: BTreeMap<String, Box<RawValue>>,
}

pub(super) fn rolls(request: &Request, kind: Kind) -> Result<bool, CallError> {
    let (old, new): (Object, Object) = (request.old()?, request.new_object()?);
    let may_roll = |name: &&String| match kind {
        Kind::CelldFleet => !QUIET_FIELDS.contains(&name.as_str()),
        Kind::StatefulSet | Kind::Deployment => *name == "template",
    };
    for name in old.spec.keys().chain(new.spec.keys()).filter(may_roll) {
        let [old, new] = [&old, &new].map(|it| it.spec.get(name).map_or("null", |json| json.get()));
        // The same text is the same value, which spares most updates the parsing.
        if old != new && field_rolls(name, &read(old)?, &read(new)?) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn field_rolls(name: &str, old: &Value, new: &Value) -> bool {
    match name {
        "mesh" => old.is_null() != new.is_null(),
        "maintenance" => differ_outside(&QUIET_MAINTENANCE, old, new),
        _ => differ(old, new),
    }
}

/// Like `!=`, but a member that is null is the same as none.
fn differ(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(_), Value::Object(_)) => differ_outside(&[], old, new),
        (Value::Array(old), Value::Array(new)) => {
            old.len() != new.len() || old.iter().zip(new).any(|(old, new)| differ(old, new))
        }
        _ => old != new,
    }
}

fn differ_outside(ignored: &[&str], old: &Value, new: &Value) -> bool {
    let added = new.as_object().into_iter().flatten().filter(|(name, _)| old.get(name).is_none());
    let members = old.as_object().into_iter().flatten().chain(added);
    members.filter(|(name, _)| !ignored.contains(&name.as_str())).any(|(name, _)| {
        let [old, new] = [old, new].map(|object| object.get(name).unwrap_or(&Value::Null));
        differ(old, new)
    })
}
