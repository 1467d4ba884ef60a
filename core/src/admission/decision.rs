//! Turns a row of the policy into the answer that the API server takes.

use super::{
    Facts, Mode, RequestKind, Reservation,
    intent::Intent,
    request::{API_VERSION, Request},
};
use crate::{
    fleet::kubernetes::FleetRef,
    prelude::*,
    text::{clipped, display_as_json_name},
    verdict::{FleetFinding, Rule, removal::Ruling, wording},
};

/// The policy's answer, and what the host must remember of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Decision {
    /// The body to send, with HTTP 200.
    pub review: ReviewResponse,
    /// The kind of request.
    pub kind: RequestKind,
    /// What became of it.
    pub outcome: Outcome,
    /// The row of the policy that decided, from 1 to 9.
    #[cfg_attr(feature = "schema", schemars(with = "u8"))]
    pub rule: Rule,
    /// A denial's causes, or else the warnings.
    pub findings: Vec<FleetFinding>,
    /// The request's `namespace/name`.
    pub object: String,
    /// The fleet that the request disturbs, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetRef>,
    /// A member will really leave, so no evidence gathered until now may be used again.
    pub removes: bool,
    /// Pass this in the facts of later calls. If the fleet gained another reservation since this
    /// call's facts were made, don't answer yet: call again with that one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reservation: Option<Reservation>,
}

/// What became of a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[cfg_attr(feature = "schema", schemars(rename = "DecisionOutcome"))]
pub enum Outcome {
    /// It goes ahead.
    Allowed,
    /// It goes ahead, with warnings.
    Warned,
    /// It doesn't.
    Denied,
}

/// An AdmissionReview that holds a response.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct ReviewResponse {
    api_version: String,
    kind: String,
    /// The response.
    pub response: Response,
}

/// An AdmissionResponse.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Response {
    /// The request's `uid`.
    pub uid: String,
    /// Whether the request goes ahead.
    pub allowed: bool,
    /// Why it doesn't.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<Denial>,
    /// What the client shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// What the audit log keeps.
    pub audit_annotations: Audit,
}

/// The `status` of a denied request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Denial {
    /// 429 for an eviction, which makes `kubectl drain` retry, and otherwise 403.
    pub code: u16,
    /// The code's name.
    pub reason: String,
    /// The members, the cause and the command that overrides.
    pub message: String,
}

/// A decision's audit annotations.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Audit {
    /// The outcome.
    pub decision: Outcome,
    /// The row of the policy.
    pub rule: String,
    /// The decision in words.
    pub message: String,
}

display_as_json_name!(Outcome);

impl Decision {
    pub(super) fn new(
        request: &Request,
        intent: Option<&Intent<'_>>,
        ruling: Ruling,
        facts: &Facts,
    ) -> Self {
        let (kind, rule) = (request.kind(), ruling.rule);
        let removal = intent.and_then(|intent| Some((&intent.fleet, intent.removal.as_ref()?)));
        let allowed = !rule.denies() || facts.mode == Mode::Warn;

        let message = match removal.filter(|_| rule.denies()) {
            Some((fleet, removal)) => wording::denial(fleet, removal, &ruling, facts.now),
            None => wording::ruling(&ruling),
        };
        let warnings = match allowed {
            true => wording::warnings(removal.map(|(_, removal)| removal), &ruling),
            false => Vec::new(),
        };
        let (outcome, status) = match (allowed, kind) {
            (true, _) if warnings.is_empty() => (Outcome::Allowed, None),
            (true, _) => (Outcome::Warned, None),
            (false, RequestKind::Eviction) => (Outcome::Denied, Some((429, "TooManyRequests"))),
            (false, _) => (Outcome::Denied, Some((403, "Forbidden"))),
        };
        let response = Response {
            uid: request.uid.clone(),
            allowed,
            status: status.map(|(code, reason)| Denial {
                code,
                reason: reason.into(),
                message: message.clone(),
            }),
            warnings,
            audit_annotations: Audit {
                decision: outcome,
                rule: u8::from(rule).to_string(),
                message,
            },
        };

        let real = removal.filter(|_| allowed && !request.is_dry_run());
        Self {
            review: ReviewResponse {
                api_version: API_VERSION.into(),
                kind: "AdmissionReview".into(),
                response,
            },
            kind,
            outcome,
            rule,
            findings: ruling.findings,
            object: clipped(&format!("{}/{}", request.namespace, request.name), 320),
            fleet: intent.map(|intent| intent.fleet.clone()),
            removes: real.is_some(),
            reservation: (real.filter(|_| rule == Rule::Safe))
                .map(|(fleet, removal)| Reservation::new(fleet, removal, facts)),
        }
    }
}
