//! Each finding in words. A member's name goes in front, so its findings have no subject.

use core::fmt::{self, Display, Formatter};

use crate::{
    fleet::{Change, kubernetes::OVERRIDE_ANNOTATION},
    node::Shortage,
    prelude::*,
    text::{Printable, clipped, counted, quoted},
    time::Staleness,
    verdict::{Finding, OverrideFault, Removal},
};

/// Text from nodes and users is escaped and cut short.
impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Finding::*;
        match self {
            // Saved evidence may have been edited, so even our own messages are foreign text.
            Unlisted { message, .. }
            | Unreadable { message, .. }
            | Unsupported { message }
            | Invalid { message }
            | Unresolved { message }
            | NotRead { message } => f.write_str(&clipped(message, 700)),

            Changed { change: Change::Unconfirmed } => {
                write!(f, "couldn't be confirmed after the reads")
            }
            Changed { change } => write!(f, "{} during the reads", verb(*change)),
            WorkloadChanged => write!(f, "the workload changed during the reads"),
            WrongCount { members: 0, expected: 0 } => write!(f, "the fleet has no members"),
            WrongCount { members, expected } => {
                write!(f, "the fleet has {} and expects {expected}", counted(members, "member"))
            }

            PointerMissing => write!(f, "the bucket has no deployment pointer"),
            PointerUnreadable { message } => {
                write!(f, "the deployment pointer is unreadable: {}", clipped(message, 400))
            }
            PointerChanged => write!(f, "the deployment pointer moved during the reads"),
            Overtaken { by } => {
                write!(f, "a deploy of {} has overtaken the expected version", quoted(by))
            }

            Terminating => write!(f, "terminating"),
            NotReady => write!(f, "not Ready"),
            Wedged { since } => write!(f, "wedged, not Ready since {since}"),
            NoContainer { container } => write!(
                f,
                "has no container {}: name celld's with the annotation `celld-state/container`",
                quoted(container)
            ),
            NotRunning { container } => {
                write!(f, "has no running container {} with an id", quoted(container))
            }
            NoAddress => write!(f, "has no IP address that leads to one node"),
            SeveralMachines => {
                write!(f, "its name has several addresses, so it may be a load balancer")
            }
            NoHost => {
                write!(f, "its lease has a loopback address, which names no host to log in to")
            }
            TwoLeases => {
                write!(f, "has just restarted: two leases share its address until the old one ends")
            }
            NoReading => write!(f, "the evidence doesn't hold exactly one answer from it"),
            SharedAddress => write!(f, "shares its address with another member"),
            SharedProcess => write!(
                f,
                "is the same celld process as another member: both have one runtime generation"
            ),
            Stale { staleness } => f.write_str(match staleness {
                Staleness::TooOld => "its answer is over 90 s old",
                Staleness::Ahead => "its answer is dated in the future",
                Staleness::BeforeStart => "its answer is from before its container started",
            }),
            StaleSample { staleness } => f.write_str(match staleness {
                Staleness::TooOld => "its sample is over 45 s old",
                Staleness::Ahead => "its sample is over 5 s ahead of our clock",
                Staleness::BeforeStart => "its sample is from before its container started",
            }),
            AllTimedOut => write!(
                f,
                "every direct read timed out: a NetworkPolicy may not admit this client to the Pods' port"
            ),

            OffVersion { runs, expected: Some(expected) } => {
                write!(f, "on {}, not the expected {}", quoted(runs), quoted(expected))
            }
            OffVersion { runs, expected: None } => {
                write!(f, "on {}, unlike other members", quoted(runs))
            }
            OtherWorker { worker, expected } => write!(
                f,
                "the fleet serves the Worker {}, not the expected {}",
                quoted(worker),
                quoted(expected)
            ),
            PrimaryReplaced { worker, primary } => write!(
                f,
                "the co-hosted Worker {} was deployed last, so it replaces {1} as the primary: deploy {1} again",
                quoted(worker),
                quoted(primary)
            ),
            AdoptionUnseen => write!(f, "no adoption or restart seen since the baseline"),
            NoBaseline => write!(f, "there is no baseline from before the deploy"),
            CellsMoving { pending, swapping: 0 } => {
                write!(f, "{} pending", counted(pending, "cell"))
            }
            CellsMoving { pending: 0, swapping } => {
                write!(f, "{} swapping", counted(swapping, "cell"))
            }
            CellsMoving { pending, swapping } => {
                write!(f, "{} pending, {swapping} swapping", counted(pending, "cell"))
            }
            Restoring { cells, limit } => {
                write!(f, "{} restoring, over the limit of {limit}", counted(cells, "cell"))
            }
            Queued { cells } => write!(f, "{} queued", counted(cells, "cold start")),
            Draining => write!(f, "draining, so it is leaving too"),
            RestoringUnknown => write!(f, "doesn't say whether cells are restoring"),
            NoRoom { signs } => write!(
                f,
                "no room ({})",
                signs.iter().copied().map(sign).collect::<Vec<_>>().join(", ")
            ),

            NobodyStays => write!(f, "a scale-in to zero leaves no member to take over"),
            TooFewStay { needed, members } => {
                write!(f, "{needed} should stay, but only {members} would")
            }
            Reserved { removal } => write!(f, "{removal} was just allowed and hasn't taken effect"),
            TakingTurns { until } => write!(
                f,
                "this removal was allowed but didn't happen, so others go first until {until}"
            ),
            Recovering { until } => {
                write!(
                    f,
                    "not Ready, but may still be recovering: it counts as wedged from {until}"
                )
            }
            NoMajority { settled, expected } => write!(
                f,
                "only {settled} of {expected} are Ready and settled, so wedged members may hold the only recovery data"
            ),
            BadLimit { value } => write!(
                f,
                "celld-state/max-restoring is ignored: {} is not a whole number",
                quoted(value)
            ),
            ScaleInPending { from, to } => {
                write!(f, "the operator has yet to scale in from {from} to {to}")
            }
            ScalingIn => write!(f, "is being scaled in and hasn't left"),
            Surplus { ready, replicas } => {
                write!(f, "the Deployment has yet to go from {ready} Ready Pods to {replicas}")
            }
            BadOverride { value, fault } => {
                let fault = match fault {
                    OverrideFault::Malformed => "is not an RFC 3339 time",
                    OverrideFault::Passed => "has passed",
                    OverrideFault::TooFar => "is more than 24 hours ahead",
                };
                write!(f, "{OVERRIDE_ANNOTATION} is ignored: {} {fault}", quoted(value))
            }

            Overridden { until } => write!(f, "unchecked: the guard is overridden until {until}"),
            OnlyMember => write!(f, "this is the only member: the fleet is down until it returns"),
            WedgedLeaves => {
                write!(f, "the member that leaves is wedged: data that only it holds may be lost")
            }
            LastOnExpected => write!(f, "the only members on the expected version would leave"),
            VersionUnchecked => {
                write!(f, "the version went unchecked: this celld doesn't report one")
            }
            BudgetRefuses { namespace, pod } => write!(
                f,
                "a PodDisruptionBudget will refuse: kubectl delete pod -n {} {}",
                Printable(namespace),
                Printable(pod)
            ),
            FleetsNotServed => write!(
                f,
                "unchecked: the Pod has a CelldFleet's label, but the API server serves no CelldFleets"
            ),
            LoadUnchecked { members } => write!(
                f,
                "load went unchecked on {}, which reported none",
                counted(members, "member")
            ),
            SeveralLeave { members } => write!(
                f,
                "{members} members go at once, and the rest may lack room for all their cells"
            ),
            NoBudget => write!(
                f,
                "the fleet has no PodDisruptionBudget, so concurrent evictions may all pass"
            ),
            BudgetUnknown { message } => {
                write!(f, "couldn't look for a PodDisruptionBudget: {}", clipped(message, 400))
            }
            NotConverged { reason } => write!(f, "not converged ({reason})"),
        }
    }
}

impl Display for Removal {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Eviction { pod, .. } => write!(f, "the eviction of {}", Printable(pod)),
            Self::ScaleIn { replicas, .. } => {
                write!(f, "the scale-in to {}", counted(replicas, "member"))
            }
        }
    }
}

fn verb(change: Change) -> &'static str {
    match change {
        Change::Joined => "joined",
        Change::Left => "left",
        Change::Replaced => "was replaced",
        Change::Terminating => "began terminating",
        Change::Restarted => "restarted",
        Change::Ip => "changed its IP",
        Change::Readiness => "changed readiness",
        Change::Owner => "changed its owner",
        Change::Address => "changed its address",
        Change::Unconfirmed => "may have changed",
    }
}

fn sign(shortage: Shortage) -> &'static str {
    match shortage {
        Shortage::NoHeadroom => "no memory headroom",
        Shortage::Pressured => "pressured",
        Shortage::Draining => "draining",
        Shortage::CapacityWaiting => "work waits for capacity",
        Shortage::ActivationWaiting => "work waits for activation",
    }
}
