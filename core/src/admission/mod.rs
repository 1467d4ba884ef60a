//! The webhook's policy: keep members in a fleet that is mid-rollout, recovering or short of room,
//! and never stand in the way of a repair.
//!
//! [`admit`] answers with a decision or with what it needs next. The host fetches that, adds it to
//! the [`Facts`] and calls again, so a host in any language holds no rule. A host in Rust keeps a
//! [`Ledger`] too, which orders its concurrent reviews.

mod decision;
mod eviction;
mod facts;
mod intent;
mod ledger;
mod policy;
mod request;
mod reservation;
mod roll;

pub use decision::{Audit, Decision, Denial, Outcome, Response, ReviewResponse};
pub use facts::{Facts, Mode, Stage, Stake, Step};
pub use ledger::{Ledger, OpenReview};
pub use request::RequestKind;
pub use reservation::Reservation;

use core::time::Duration;

use self::{facts::Undecided, request::Request};
use crate::{
    answer::{CallError, CallErrorKind::InvalidReview},
    prelude::*,
};

/// The largest review that is read. The API server sends two objects of up to 3 MiB.
pub const MAX_REVIEW_BYTES: usize = 7 << 20;

/// The longest that the API server waits for a review's answer.
pub const MAX_REVIEW_TIME: Duration = Duration::from_secs(30);

/// Takes one step towards the answer to `review`, an `admission.k8s.io/v1` AdmissionReview.
///
/// An error means that the call should fail, and the webhook's `failurePolicy` decide.
pub fn admit(review: &[u8], facts: &Facts) -> Result<Step, CallError> {
    if review.len() > MAX_REVIEW_BYTES {
        return Err(CallError::new(InvalidReview, "it is over 7 MiB"));
    }
    match policy::decide(&Request::new(review)?, facts) {
        Ok(decision) => Ok(Step::Decide(Box::new(decision))),
        Err(Undecided::Needs(step)) => Ok(*step),
        Err(Undecided::Fails(error)) => Err(error),
    }
}
