//! Reads an AdmissionReview. Its objects stay untyped until a rule wants them.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, value::RawValue};

use crate::{
    answer::{CallError, CallErrorKind::InvalidReview, object_text},
    fleet::kubernetes::{Kind, is_name},
    prelude::*,
    text::display_as_json_name,
};

pub(super) const API_VERSION: &str = "admission.k8s.io/v1";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Review {
    api_version: String,
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Request {
    pub(super) uid: String,
    resource: Resource,
    sub_resource: Option<String>,
    operation: String,
    #[serde(default)]
    pub(super) namespace: String,
    #[serde(default)]
    pub(super) name: String,
    dry_run: Option<bool>,
    old_object: Option<Box<RawValue>>,
    object: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Eviction {
    delete_options: Option<DeleteOptions>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct DeleteOptions {
    dry_run: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Resource {
    #[serde(default)]
    group: String,
    resource: String,
}

/// What a review asks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Action {
    Update(Kind),
    Scale(Kind),
    Evict,
    Other,
}

/// The kinds of request, for logs and metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub enum RequestKind {
    /// An update of a CelldFleet, a StatefulSet or a Deployment.
    Update,
    /// An update of one's `/scale`.
    Scale,
    /// A Pod's eviction.
    Eviction,
    /// Anything else.
    Other,
}

display_as_json_name!(RequestKind);

impl Request {
    pub(super) fn new(review: &[u8]) -> Result<Self, CallError> {
        let invalid = |cause| Err(CallError::new(InvalidReview, cause));
        let Review { api_version, request } = read(object_text(review, InvalidReview)?)?;
        if api_version != API_VERSION {
            return invalid("its `apiVersion` is not `admission.k8s.io/v1`");
        }
        if request.uid.is_empty() {
            return invalid("its `request.uid` is empty");
        }
        // These two end up in a command that people paste.
        if request.action() != Action::Other
            && !(is_name(&request.namespace) && is_name(&request.name))
        {
            return invalid("its `request.namespace` or `request.name` is not a Kubernetes name");
        }
        Ok(request)
    }

    pub(super) fn action(&self) -> Action {
        let subresource = self.sub_resource.as_deref().unwrap_or_default();
        let kind = match (self.resource.group.as_str(), self.resource.resource.as_str()) {
            ("celld.eric.dev", "celldfleets") => Kind::CelldFleet,
            ("apps", "statefulsets") => Kind::StatefulSet,
            ("apps", "deployments") => Kind::Deployment,
            ("", "pods") if subresource == "eviction" && self.operation == "CREATE" => {
                return Action::Evict;
            }
            _ => return Action::Other,
        };
        match (self.operation.as_str(), subresource) {
            ("UPDATE", "") => Action::Update(kind),
            ("UPDATE", "scale") => Action::Scale(kind),
            _ => Action::Other,
        }
    }

    pub(super) fn kind(&self) -> RequestKind {
        match self.action() {
            Action::Update(_) => RequestKind::Update,
            Action::Scale(_) => RequestKind::Scale,
            Action::Evict => RequestKind::Eviction,
            Action::Other => RequestKind::Other,
        }
    }

    /// The object as it is stored.
    pub(super) fn old<T: DeserializeOwned>(&self) -> Result<T, CallError> {
        let missing = || CallError::new(InvalidReview, "`request.oldObject` is missing");
        read(self.old_object.as_ref().ok_or_else(missing)?.get())
    }

    /// The object as it would be.
    pub(super) fn new_object<T: DeserializeOwned>(&self) -> Result<T, CallError> {
        let missing = || CallError::new(InvalidReview, "`request.object` is missing");
        read(self.object.as_ref().ok_or_else(missing)?.get())
    }

    pub(super) fn is_dry_run(&self) -> bool {
        // `kubectl drain --dry-run=server` says so only inside the Eviction.
        let modes = || self.new_object::<Eviction>().ok()?.delete_options?.dry_run;
        self.dry_run == Some(true)
            || (self.action() == Action::Evict && modes().is_some_and(|modes| !modes.is_empty()))
    }
}

/// Reads JSON as the API server does: of a repeated key, the last counts.
pub(super) fn read<T: DeserializeOwned>(json: &str) -> Result<T, CallError> {
    // A struct refuses a repeated key and a `Value` keeps the last. A `Value` costs many times the
    // input's size, so it is built only for a review that no API server would send.
    let deduplicated = || serde_json::from_str(&json.parse::<Value>().ok()?.to_string()).ok();
    serde_json::from_str(json)
        .or_else(|error| deduplicated().ok_or_else(|| CallError::new(InvalidReview, error)))
}
