//! Whether saved responses show one version. That is no verdict: nothing says how old they are, or
//! whether they are the whole fleet.

use crate::{
    node::Application,
    prelude::*,
    verdict::{Finding, FleetFinding, VersionCount, Versions, cells_moving, wording},
};

/// One of several files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SavedResponse {
    /// The file's name.
    pub name: String,
    /// What it runs, unless the file doesn't show that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub application: Option<Application>,
}

/// How saved responses compare.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Agreement {
    /// Whether all show the same version. Absent when those that show one agree, but some show none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agree: Option<bool>,
    /// Each version seen, sorted by version and prefix.
    pub versions: Vec<VersionCount>,
    /// What is against each file.
    pub findings: Vec<FleetFinding>,
    /// All that in words.
    pub message: String,
}

/// Compares the versions of several responses.
pub fn agreement(responses: &[SavedResponse]) -> Agreement {
    let parts = responses.iter().filter_map(|response| response.application.as_ref());
    let (shown, versions) = (parts.clone().count(), Versions::new(parts, None));
    let mut findings = Vec::new();
    for SavedResponse { name, application } in responses {
        let own = match application {
            Some(part) => [versions.off_version(part), cells_moving(part)],
            None => [Some(Finding::Unsupported { message: "shows no version".into() }), None],
        };
        findings.extend(own.into_iter().flatten().map(|finding| finding.about(name)));
    }
    let versions = versions.counts();
    let agree = match versions.len() {
        2.. => Some(false),
        1 if shown == responses.len() => Some(true),
        _ => None,
    };
    let message = wording::agreement(responses.len(), agree, &versions, &findings);
    Agreement { agree, versions, findings, message }
}
