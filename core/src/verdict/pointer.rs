//! What the deployment pointer has against a verdict.

use super::{Finding, Reason};
use crate::fleet::{
    Expect, Poll,
    bucket::{Pointer, Pointers},
};

impl Poll<'_> {
    /// Why the pointer doesn't bear `expect` out, unless it does or plays no part.
    pub(super) fn pointer_finding(&self, expect: &Expect) -> Option<Finding> {
        let Pointers { opening, closing } = self.pointer.filter(|_| *expect != Expect::Any)?;
        let release = match (opening, closing) {
            (Pointer::Unreadable(message), _) | (_, Pointer::Unreadable(message)) => {
                return Some(Finding::PointerUnreadable { message: message.clone() });
            }
            (Pointer::Missing, _) | (_, Pointer::Missing) => return Some(Finding::PointerMissing),
            (Pointer::At(before), Pointer::At(after)) if before == after => after,
            (Pointer::At(_), Pointer::At(_)) => return Some(Finding::PointerChanged),
        };
        let Expect::Release(expected) = expect else { return None };
        let prefix = release.prefix.as_deref().unwrap_or_default();
        let by = if release.version == expected.version { prefix } else { &release.version };
        (!expected.matches(&release.version, prefix)).then(|| Finding::Overtaken { by: by.into() })
    }
}

impl Finding {
    /// The reason that goes with it, if it leaves the fleet without a version to expect.
    pub(super) fn pointer_fault(&self) -> Option<Reason> {
        match self {
            Self::PointerMissing => Some(Reason::PointerMissing),
            Self::PointerUnreadable { .. } => Some(Reason::PointerUnreadable),
            Self::PointerChanged => Some(Reason::PointerChanged),
            _ => None,
        }
    }
}
