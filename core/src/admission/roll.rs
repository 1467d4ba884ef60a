//! Does an update restart a fleet's Pods?
//!
//! The two specs are compared as text, and parsed a level at a time where they differ. As whole
//! `Value`s, those of the largest review would take hundreds of megabytes.

use alloc::collections::BTreeMap;

use serde_json::{Value, value::RawValue};

use super::request::Request;
use crate::{
    answer::{CallError, CallErrorKind::InvalidReview},
    fleet::kubernetes::Kind,
    prelude::*,
};

/// A CelldFleet's spec keeps gaining fields that roll, so these are the ones known not to.
const QUIET_FIELDS: [&str; 4] = ["replicas", "capacity", "routing", "previews"];
const QUIET_MAINTENANCE: [&str; 2] = ["paused", "allowCoordinatedDowntime"];

/// As in serde_json.
const MAX_DEPTH: u8 = 128;

#[derive(Deserialize)]
struct Object {
    spec: Option<Box<RawValue>>,
}

pub(super) fn rolls(request: &Request, kind: Kind) -> Result<bool, CallError> {
    let (old, new): (Object, Object) = (request.old()?, request.new_object()?);
    let specs = [&old, &new].map(|object| text(object.spec.as_deref()));
    any_member(specs, &|name, values| match (kind, name) {
        (Kind::StatefulSet | Kind::Deployment, _) => Ok(name == "template" && differ(values, 0)?),
        (Kind::CelldFleet, "mesh") => Ok((values[0] == "null") != (values[1] == "null")),
        (Kind::CelldFleet, "maintenance") => any_member(values, &|name, values| {
            Ok(!QUIET_MAINTENANCE.contains(&name) && differ(values, 0)?)
        }),
        (Kind::CelldFleet, _) => Ok(!QUIET_FIELDS.contains(&name) && differ(values, 0)?),
    })
}

/// The JSON of a value before and after the update.
type Pair<'a> = [&'a str; 2];

/// Compares by value, where a member that is null is the same as none.
fn differ(pair @ [old, new]: Pair<'_>, depth: u8) -> Result<bool, CallError> {
    if old == new {
        return Ok(false);
    }
    if depth == MAX_DEPTH {
        return Err(CallError::new(InvalidReview, "recursion limit exceeded"));
    }
    match pair.map(|json| json.bytes().next()) {
        [Some(b'{'), Some(b'{')] => {
            any_member(pair, &|_, values| differ(values, depth.saturating_add(1)))
        }
        [Some(b'['), Some(b'[')] => {
            let (old, new): (Vec<&RawValue>, Vec<&RawValue>) = (parse(old)?, parse(new)?);
            for (old, new) in old.iter().zip(&new) {
                if differ([old.get(), new.get()], depth.saturating_add(1))? {
                    return Ok(true);
                }
            }
            Ok(old.len() != new.len())
        }
        [Some(b'{' | b'['), _] | [_, Some(b'{' | b'[')] => Ok(true),
        _ => Ok(parse::<Value>(old)? != parse::<Value>(new)?),
    }
}

/// Whether `test` holds for a member of either object. What isn't an object has no members.
fn any_member(
    [old, new]: Pair<'_>,
    test: &dyn Fn(&str, Pair<'_>) -> Result<bool, CallError>,
) -> Result<bool, CallError> {
    let (old, new) = (members(old)?, members(new)?);
    for name in old.keys().chain(new.keys().filter(|name| !old.contains_key(*name))) {
        if test(name, [&old, &new].map(|members| text(members.get(name).copied())))? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn members(json: &str) -> Result<BTreeMap<String, &RawValue>, CallError> {
    if json.starts_with('{') { parse(json) } else { Ok(BTreeMap::new()) }
}

fn text(value: Option<&RawValue>) -> &str {
    value.map_or("null", RawValue::get)
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, CallError> {
    serde_json::from_str(json).map_err(|error| CallError::new(InvalidReview, error))
}
