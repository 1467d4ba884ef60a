//! celld-state's own annotations, and whose count.

use core::num::NonZeroU16;

use crate::{fleet::DEFAULT_PORT, prelude::*};

pub(crate) const OVERRIDE_ANNOTATION: &str = "celld-state/override-until";

/// The annotations of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[cfg_attr(feature = "schema", schemars(rename = "Annotations"))]
pub(crate) struct AnnotationValues {
    #[serde(rename = "celld-state/expect-version", skip_serializing_if = "Option::is_none")]
    expect_version: Option<String>,
    #[serde(rename = "celld-state/port", skip_serializing_if = "Option::is_none")]
    port: Option<String>,
    #[serde(rename = "celld-state/container", skip_serializing_if = "Option::is_none")]
    container: Option<String>,
    #[serde(rename = "celld-state/max-restoring", skip_serializing_if = "Option::is_none")]
    max_restoring: Option<String>,
    #[serde(rename = "celld-state/override-until", skip_serializing_if = "Option::is_none")]
    pub(crate) override_until: Option<String>,
}

/// The annotations that hold for a fleet. A CelldFleet's beat its workload's.
#[derive(Clone, Copy)]
pub(crate) struct Annotations<'a> {
    pub(crate) fleet: Option<&'a AnnotationValues>,
    pub(crate) workload: Option<&'a AnnotationValues>,
}

impl<'a> Annotations<'a> {
    pub(crate) fn expected_version(self) -> Option<&'a str> {
        self.get(|all| &all.expect_version)
    }

    /// The container that runs celld.
    pub(crate) fn container(self) -> &'a str {
        self.get(|all| &all.container).unwrap_or("celld")
    }

    /// celld's internal port, or the value that isn't one.
    pub(super) fn port(self) -> Result<u16, &'a str> {
        let parse = |value: &'a str| value.parse().map(NonZeroU16::get).map_err(|_| value);
        self.get(|all| &all.port).map_or(Ok(DEFAULT_PORT), parse)
    }

    /// How many cells a survivor may be restoring, or the value that isn't a number.
    pub(crate) fn max_restoring(self) -> Option<Result<u64, &'a str>> {
        self.get(|all| &all.max_restoring).map(|value| value.parse().map_err(|_| value))
    }

    /// Only the object that stands for the fleet can carry an override.
    pub(crate) fn override_until(self) -> Option<&'a str> {
        self.fleet.or(self.workload)?.override_until.as_deref()
    }

    /// A YAML block scalar, or a value read from a file, ends in a line break.
    fn get(self, pick: fn(&AnnotationValues) -> &Option<String>) -> Option<&'a str> {
        [self.fleet, self.workload].into_iter().find_map(|all| pick(all?).as_deref()).map(str::trim)
    }
}
