//! The policy's answer to a review.

use celld_state::{Status, admission::Decision};

pub(crate) fn decision(decision: &Decision) -> String {
    let response = &decision.review.response;
    let (status, verdict) =
        if response.allowed { (Status::True, "Allowed") } else { (Status::False, "Denied") };
    let warnings = response.warnings.iter().map(|warning| format!("\nWarning: {warning}"));
    format!(
        "{} by rule {}: {}{}",
        super::painted(status, verdict),
        u8::from(decision.rule),
        response.audit_annotations.message,
        warnings.collect::<String>()
    )
}
