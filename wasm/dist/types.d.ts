// Generated from the Rust types by wasm/build.sh.

/**
 * One node's exact IP address and port, written `IP[:PORT]`.
 *
 * There is no name and no path here: a name may lead to any node, and the port that serves
 * `/state` also serves `/shutdown`.
 */
export type Address = string;

/**
 * A finding in a list that covers a whole fleet.
 *
 * - `unlisted`: There is no trustworthy list of members.
 * - `changed`: The member changed while the nodes were read.
 * - `workload-changed`: The workload changed while the nodes were read.
 * - `wrong-count`: The fleet has no members, or not the expected number.
 * - `pointer-missing`: The bucket has none.
 * - `pointer-unreadable`: It can't be fetched or understood.
 * - `pointer-changed`: It moved while the nodes were read.
 * - `overtaken`: It names another version than the expected one.
 * - `terminating`: Its Pod is terminating.
 * - `not-ready`: Its Pod isn't Ready.
 * - `wedged`: Its Pod hasn't been Ready for five minutes.
 * - `no-container`: Its Pod runs, but has no container of this name.
 * - `not-running`: Its Pod is Ready, but doesn't show this container running.
 * - `no-address`: Its Pod has no usable IP address.
 * - `unresolved`: Its name leads to no address.
 * - `several-machines`: Its name has several addresses of one family.
 * - `no-host`: Its lease has a loopback address, so there is no host to log in to.
 * - `two-leases`: Two live leases have its address, as just after a restart.
 * - `no-reading`: The evidence has no reading of it, or several.
 * - `unreadable`: The call to it failed, or its answer was refused.
 * - `shared-address`: Another member has its address.
 * - `shared-process`: Another member has its runtime generation, so one process answered twice.
 * - `unsupported`: Its celld doesn't report what the question needs.
 * - `invalid`: A field that the question needs is missing or wrong.
 * - `stale`: Its answer is stale by our clock.
 * - `stale-sample`: Its load is stale by the time stamp that it sent.
 * - `all-timed-out`: Every direct read of a Pod timed out, which is what a NetworkPolicy looks like from outside.
 * - `off-version`: It runs another version than the expected one or, if none is, than most members.
 * - `other-worker`: The fleet's primary is another Worker than the expected one.
 * - `primary-replaced`: A Worker that the baseline shows as co-hosted was deployed last, which makes it the primary.
 * - `adoption-unseen`: It hasn't been seen to adopt, restart or join since the baseline.
 * - `no-baseline`: The verdict needs proof that each member loaded its code, and there is no baseline for it.
 * - `cells-moving`: Its cells haven't all moved to its version. The two counts overlap.
 * - `restoring`: It has too many cells restoring.
 * - `restoring-unknown`: It doesn't say whether cells are restoring.
 * - `queued`: It has cold starts queued.
 * - `draining`: It is handing its cells off, so it is leaving too.
 * - `no-room`: It has no room for more cells.
 * - `nobody-stays`: No member would stay.
 * - `too-few-stay`: Some of the members that should stay are missing.
 * - `reserved`: Another removal was just allowed, and doesn't show yet.
 * - `taking-turns`: This very removal was just allowed and failed, so others get a turn.
 * - `scale-in-pending`: The operator has yet to apply a scale-in.
 * - `scaling-in`: A scale-in has dropped this member of a StatefulSet, and it still serves.
 * - `surplus`: A Deployment has more Ready Pods than it wants.
 * - `recovering`: The member that would leave isn't Ready, but may still be recovering.
 * - `no-majority`: Too few members are Ready and settled for a wedged one to go.
 * - `bad-limit`: The annotation `celld-state/max-restoring` is not a number, and doesn't count.
 * - `not-read`: The nodes weren't read at all.
 * - `bad-override`: The override annotation is set, but doesn't count.
 * - `overridden`: An override is in force, so nothing was checked.
 * - `only-member`: The fleet's only member would leave.
 * - `wedged-leaves`: A wedged member would leave, with whatever only it holds.
 * - `last-on-expected`: The only members on the expected version would leave.
 * - `version-unchecked`: No member reports its version, as in celld 0.3.
 * - `budget-refuses`: A PodDisruptionBudget will refuse the eviction, whatever the webhook says.
 * - `fleets-not-served`: The Pod has the operator's label, but the API server serves no CelldFleets.
 * - `load-unchecked`: Some members that stay report no load.
 * - `several-leave`: More than one running member would leave.
 * - `no-budget`: No PodDisruptionBudget covers the Pod.
 * - `budget-unknown`: The PodDisruptionBudgets can't be listed.
 * - `not-converged`: The fleet that is being rolled hasn't converged. Its own findings follow.
 */
export type FleetFinding = {
  /** The member that it is about, unless it is about the fleet. */
  member?: string;
} & FleetFinding1;

export type FleetFinding1 =
  | {
      kind: "unlisted";
      /** What went wrong. */
      message: string;
      /** The verdict's reason. */
      reason: Reason;
    }
  | {
      /** How. */
      change: Change;
      kind: "changed";
    }
  | {
      kind: "workload-changed";
    }
  | {
      /** How many it should have. */
      expected: number;
      kind: "wrong-count";
      /** How many it has. */
      members: number;
    }
  | {
      kind: "pointer-missing";
    }
  | {
      kind: "pointer-unreadable";
      /** Why not. */
      message: string;
    }
  | {
      kind: "pointer-changed";
    }
  | {
      /** That version, or its prefix where only that differs. */
      by: string;
      kind: "overtaken";
    }
  | {
      kind: "terminating";
    }
  | {
      kind: "not-ready";
    }
  | {
      kind: "wedged";
      /** Since when. */
      since: Timestamp;
    }
  | {
      /** The name. */
      container: string;
      kind: "no-container";
    }
  | {
      /** The name. */
      container: string;
      kind: "not-running";
    }
  | {
      kind: "no-address";
    }
  | {
      kind: "unresolved";
      /** Why not. */
      message: string;
    }
  | {
      kind: "several-machines";
    }
  | {
      kind: "no-host";
    }
  | {
      kind: "two-leases";
    }
  | {
      kind: "no-reading";
    }
  | {
      /** The kind of fault. */
      failure: FailureKind;
      kind: "unreadable";
      /** The fault in words. */
      message: string;
    }
  | {
      kind: "shared-address";
    }
  | {
      kind: "shared-process";
    }
  | {
      kind: "unsupported";
      /** What is missing. */
      message: string;
    }
  | {
      kind: "invalid";
      /** Which, and how. */
      message: string;
    }
  | {
      kind: "stale";
      /** How. */
      staleness: Staleness;
    }
  | {
      kind: "stale-sample";
      /** How. */
      staleness: Staleness;
    }
  | {
      kind: "all-timed-out";
    }
  | {
      /** What it should run, if that was said. */
      expected?: string | null;
      kind: "off-version";
      /** Its version, or its prefix where only that differs. */
      runs: string;
    }
  | {
      /** The one that it should. */
      expected: string;
      kind: "other-worker";
      /** The one that it serves. */
      worker: string;
    }
  | {
      kind: "primary-replaced";
      /** The primary in the baseline. */
      primary: string;
      /** That Worker. */
      worker: string;
    }
  | {
      kind: "adoption-unseen";
    }
  | {
      kind: "no-baseline";
    }
  | {
      kind: "cells-moving";
      /** Cells on an earlier generation. */
      pending: number;
      /** Cells in motion. */
      swapping: number;
    }
  | {
      /** How many it has. */
      cells: number;
      kind: "restoring";
      /** How many it may have. */
      limit: number;
    }
  | {
      kind: "restoring-unknown";
    }
  | {
      /** How many. */
      cells: number;
      kind: "queued";
    }
  | {
      kind: "draining";
    }
  | {
      kind: "no-room";
      /** What shows it. */
      signs: Shortage[];
    }
  | {
      kind: "nobody-stays";
    }
  | {
      kind: "too-few-stay";
      /** How many would. */
      members: number;
      /** How many should stay. */
      needed: number;
    }
  | {
      kind: "reserved";
      /** That removal. */
      removal: Removal;
    }
  | {
      kind: "taking-turns";
      /** When it may be tried again. */
      until: Timestamp;
    }
  | {
      /** The workload's count. */
      from: number;
      kind: "scale-in-pending";
      /** The count that was asked for. */
      to: number;
    }
  | {
      kind: "scaling-in";
    }
  | {
      kind: "surplus";
      /** How many are Ready. */
      ready: number;
      /** How many it wants. */
      replicas: number;
    }
  | {
      kind: "recovering";
      /** When it will count as wedged. */
      until: Timestamp;
    }
  | {
      /** How many members there should be. */
      expected: number;
      kind: "no-majority";
      /** How many are. */
      settled: number;
    }
  | {
      kind: "bad-limit";
      /** Its value. */
      value: string;
    }
  | {
      kind: "not-read";
      /** Why not. */
      message: string;
    }
  | {
      /** What is wrong with that. */
      fault: OverrideFault;
      kind: "bad-override";
      /** Its value. */
      value: string;
    }
  | {
      kind: "overridden";
      /** When it ends. */
      until: Timestamp;
    }
  | {
      kind: "only-member";
    }
  | {
      kind: "wedged-leaves";
    }
  | {
      kind: "last-on-expected";
    }
  | {
      kind: "version-unchecked";
    }
  | {
      kind: "budget-refuses";
      /** The Pod's namespace. */
      namespace: string;
      /** Its name. */
      pod: string;
    }
  | {
      kind: "fleets-not-served";
    }
  | {
      kind: "load-unchecked";
      /** How many. */
      members: number;
    }
  | {
      kind: "several-leave";
      /** How many. */
      members: number;
    }
  | {
      kind: "no-budget";
    }
  | {
      kind: "budget-unknown";
      /** Why not. */
      message: string;
    }
  | {
      kind: "not-converged";
      /** Its verdict's reason. */
      reason: Reason;
    };

/**
 * The cause of an answer. Those up to `IncompleteCoverage` tell why there is no other.
 *
 * - `FleetDeleting`: The CelldFleet is being deleted.
 * - `WorkloadUnavailable`: The fleet or its workload can't be read.
 * - `MembershipUnavailable`: The members can't be listed, or one is a stray.
 * - `MembershipChanged`: The opening and closing inventories differ.
 * - `PointerMissing`: The bucket has no deployment pointer.
 * - `PointerUnreadable`: The pointer can't be fetched or understood.
 * - `PointerChanged`: The pointer moved during the poll.
 * - `IncompleteCoverage`: No members, not the expected number, or one without a fresh observation.
 * - `Overtaken`: The pointer names another version than the expected one.
 * - `PrimaryReplaced`: A Worker that was co-hosted has become the primary.
 * - `MixedVersions`: More than one version and prefix.
 * - `UnexpectedVersion`: All agree, but not on the expected version.
 * - `Converging`: Cells are still moving.
 * - `AdoptionUnseen`: All is at rest, but a member hasn't been seen to load its code since the baseline.
 * - `Converged`: Every cell of every member runs one version.
 * - `SingleMember`: There is no other member to take the cells.
 * - `InsufficientRoom`: A member lacks room.
 * - `SufficientRoom`: There are two members or more, and all have room.
 * - `RemovalUnderWay`: Another removal is still under way.
 * - `SurvivorsUnsettled`: A member that would stay isn't settled.
 * - `Removable`: The member may go.
 */
export type Reason =
  | "FleetDeleting"
  | "WorkloadUnavailable"
  | "MembershipUnavailable"
  | "MembershipChanged"
  | "PointerMissing"
  | "PointerUnreadable"
  | "PointerChanged"
  | "IncompleteCoverage"
  | "Overtaken"
  | "PrimaryReplaced"
  | "MixedVersions"
  | "UnexpectedVersion"
  | "Converging"
  | "AdoptionUnseen"
  | "Converged"
  | "SingleMember"
  | "InsufficientRoom"
  | "SufficientRoom"
  | "RemovalUnderWay"
  | "SurvivorsUnsettled"
  | "Removable";

/**
 * How the closing inventory shows a member, unless it is as the opening one did.
 *
 * - `joined`: Only the closing inventory has it.
 * - `left`: Only the opening inventory has it.
 * - `replaced`: Another Pod has its name.
 * - `terminating`: Its Pod began terminating.
 * - `restarted`: Its process started or stopped.
 * - `ip`: Its Pod has another IP address.
 * - `readiness`: Its Pod became Ready, or stopped being Ready.
 * - `owner`: Its Pod has another controller.
 * - `address`: It is to be read at another address or port.
 * - `unconfirmed`: There is no closing inventory to compare with.
 */
export type Change =
  | "joined"
  | "left"
  | "replaced"
  | "terminating"
  | "restarted"
  | "ip"
  | "readiness"
  | "owner"
  | "address"
  | "unconfirmed";

/** An instant, to the millisecond. In JSON it is an RFC 3339 string. */
export type Timestamp = string;

/**
 * The ways in which a read fails. The first five are a refusal's, so that the decoder's answer
 * can go into a reading as it is.
 *
 * - `too-large`: The body is over the size limit.
 * - `too-deep`: The body nests too deeply.
 * - `duplicate-key`: The body repeats a key.
 * - `malformed`: The body is not one JSON object.
 * - `node-error`: The node sent an error in place of its state.
 * - `timeout`: No whole answer came in time from the node's own address.
 * - `connection`: The connection was refused or broke, or the answer was not HTTP.
 * - `port-forward`: The API server's tunnel to the Pod failed or stayed silent.
 * - `ssh`: The login failed, or the SSH server couldn't connect to the node.
 * - `not-implemented`: HTTP 501.
 * - `status`: Any other status but 200.
 * - `engine`: The WebAssembly module failed on this body.
 */
export type FailureKind =
  | "too-large"
  | "too-deep"
  | "duplicate-key"
  | "malformed"
  | "node-error"
  | "timeout"
  | "connection"
  | "port-forward"
  | "ssh"
  | "not-implemented"
  | "status"
  | "engine";

/**
 * Why an answer or a sample says nothing about the present.
 *
 * - `too-old`: It is too old.
 * - `ahead`: It is dated in the future.
 * - `before-start`: It is from before the member's container started.
 */
export type Staleness = "too-old" | "ahead" | "before-start";

/**
 * A sign that a node has no room for more cells.
 *
 * - `no-headroom`: It has no memory headroom.
 * - `pressured`: It is under pressure.
 * - `draining`: It is handing its cells off.
 * - `capacity-waiting`: Work waits for room.
 * - `activation-waiting`: Work waits for an activation.
 */
export type Shortage = "no-headroom" | "pressured" | "draining" | "capacity-waiting" | "activation-waiting";

/**
 * A way to take members out of a fleet.
 *
 * - `eviction`: One Pod goes.
 * - `scaleIn`: The workload shrinks, or a StatefulSet's ordinals move.
 */
export type Removal =
  | {
      eviction: {
        /** Its name. */
        pod: string;
        /** Its UID. */
        uid: string;
      };
    }
  | {
      scaleIn: {
        /** The new first ordinal. */
        firstOrdinal: number;
        /** The new count. */
        replicas: number;
      };
    };

/**
 * Why the value of `celld-state/override-until` is no override.
 *
 * - `malformed`: It is not an RFC 3339 time.
 * - `passed`: It has passed.
 * - `too-far`: It is more than 24 hours ahead.
 */
export type OverrideFault = "malformed" | "passed" | "too-far";

/** A value, or why there is none. */
export type AgreementOrCallError =
  | Agreement
  | {
      /** Why there is none. */
      error: CallError;
    };

/**
 * The ways in which a call has no answer.
 *
 * - `invalid-evidence`: The input is not evidence that this release can read.
 * - `invalid-review`: The input is not an `admission.k8s.io/v1` review.
 * - `invalid-facts`: The input is not a set of facts.
 * - `invalid-departure`: The input doesn't say which member would leave.
 * - `not-a-member`: The fleet has no such member.
 * - `undecidable`: A look-up failed, so the request may or may not be about a fleet.
 */
export type CallErrorKind =
  "invalid-evidence" | "invalid-review" | "invalid-facts" | "invalid-departure" | "not-a-member" | "undecidable";

/** A value, or why there is none. */
export type ApplicationOrPartError =
  | Application
  | {
      /** Why there is none. */
      error: PartError;
    };

/**
 * The ways in which one part fails.
 *
 * - `unsupported`: This runtime doesn't report the part.
 * - `identity`: The runtime generation is missing or too long.
 * - `invalid`: A field is missing, of the wrong type or out of range.
 */
export type PartErrorKind = "unsupported" | "identity" | "invalid";

/**
 * One thing that is against a member or a fleet, with its figures. More kinds may be added.
 *
 * - `unlisted`: There is no trustworthy list of members.
 * - `changed`: The member changed while the nodes were read.
 * - `workload-changed`: The workload changed while the nodes were read.
 * - `wrong-count`: The fleet has no members, or not the expected number.
 * - `pointer-missing`: The bucket has none.
 * - `pointer-unreadable`: It can't be fetched or understood.
 * - `pointer-changed`: It moved while the nodes were read.
 * - `overtaken`: It names another version than the expected one.
 * - `terminating`: Its Pod is terminating.
 * - `not-ready`: Its Pod isn't Ready.
 * - `wedged`: Its Pod hasn't been Ready for five minutes.
 * - `no-container`: Its Pod runs, but has no container of this name.
 * - `not-running`: Its Pod is Ready, but doesn't show this container running.
 * - `no-address`: Its Pod has no usable IP address.
 * - `unresolved`: Its name leads to no address.
 * - `several-machines`: Its name has several addresses of one family.
 * - `no-host`: Its lease has a loopback address, so there is no host to log in to.
 * - `two-leases`: Two live leases have its address, as just after a restart.
 * - `no-reading`: The evidence has no reading of it, or several.
 * - `unreadable`: The call to it failed, or its answer was refused.
 * - `shared-address`: Another member has its address.
 * - `shared-process`: Another member has its runtime generation, so one process answered twice.
 * - `unsupported`: Its celld doesn't report what the question needs.
 * - `invalid`: A field that the question needs is missing or wrong.
 * - `stale`: Its answer is stale by our clock.
 * - `stale-sample`: Its load is stale by the time stamp that it sent.
 * - `all-timed-out`: Every direct read of a Pod timed out, which is what a NetworkPolicy looks like from outside.
 * - `off-version`: It runs another version than the expected one or, if none is, than most members.
 * - `other-worker`: The fleet's primary is another Worker than the expected one.
 * - `primary-replaced`: A Worker that the baseline shows as co-hosted was deployed last, which makes it the primary.
 * - `adoption-unseen`: It hasn't been seen to adopt, restart or join since the baseline.
 * - `no-baseline`: The verdict needs proof that each member loaded its code, and there is no baseline for it.
 * - `cells-moving`: Its cells haven't all moved to its version. The two counts overlap.
 * - `restoring`: It has too many cells restoring.
 * - `restoring-unknown`: It doesn't say whether cells are restoring.
 * - `queued`: It has cold starts queued.
 * - `draining`: It is handing its cells off, so it is leaving too.
 * - `no-room`: It has no room for more cells.
 * - `nobody-stays`: No member would stay.
 * - `too-few-stay`: Some of the members that should stay are missing.
 * - `reserved`: Another removal was just allowed, and doesn't show yet.
 * - `taking-turns`: This very removal was just allowed and failed, so others get a turn.
 * - `scale-in-pending`: The operator has yet to apply a scale-in.
 * - `scaling-in`: A scale-in has dropped this member of a StatefulSet, and it still serves.
 * - `surplus`: A Deployment has more Ready Pods than it wants.
 * - `recovering`: The member that would leave isn't Ready, but may still be recovering.
 * - `no-majority`: Too few members are Ready and settled for a wedged one to go.
 * - `bad-limit`: The annotation `celld-state/max-restoring` is not a number, and doesn't count.
 * - `not-read`: The nodes weren't read at all.
 * - `bad-override`: The override annotation is set, but doesn't count.
 * - `overridden`: An override is in force, so nothing was checked.
 * - `only-member`: The fleet's only member would leave.
 * - `wedged-leaves`: A wedged member would leave, with whatever only it holds.
 * - `last-on-expected`: The only members on the expected version would leave.
 * - `version-unchecked`: No member reports its version, as in celld 0.3.
 * - `budget-refuses`: A PodDisruptionBudget will refuse the eviction, whatever the webhook says.
 * - `fleets-not-served`: The Pod has the operator's label, but the API server serves no CelldFleets.
 * - `load-unchecked`: Some members that stay report no load.
 * - `several-leave`: More than one running member would leave.
 * - `no-budget`: No PodDisruptionBudget covers the Pod.
 * - `budget-unknown`: The PodDisruptionBudgets can't be listed.
 * - `not-converged`: The fleet that is being rolled hasn't converged. Its own findings follow.
 */
export type Finding =
  | {
      kind: "unlisted";
      /** What went wrong. */
      message: string;
      /** The verdict's reason. */
      reason: Reason;
    }
  | {
      /** How. */
      change: Change;
      kind: "changed";
    }
  | {
      kind: "workload-changed";
    }
  | {
      /** How many it should have. */
      expected: number;
      kind: "wrong-count";
      /** How many it has. */
      members: number;
    }
  | {
      kind: "pointer-missing";
    }
  | {
      kind: "pointer-unreadable";
      /** Why not. */
      message: string;
    }
  | {
      kind: "pointer-changed";
    }
  | {
      /** That version, or its prefix where only that differs. */
      by: string;
      kind: "overtaken";
    }
  | {
      kind: "terminating";
    }
  | {
      kind: "not-ready";
    }
  | {
      kind: "wedged";
      /** Since when. */
      since: Timestamp;
    }
  | {
      /** The name. */
      container: string;
      kind: "no-container";
    }
  | {
      /** The name. */
      container: string;
      kind: "not-running";
    }
  | {
      kind: "no-address";
    }
  | {
      kind: "unresolved";
      /** Why not. */
      message: string;
    }
  | {
      kind: "several-machines";
    }
  | {
      kind: "no-host";
    }
  | {
      kind: "two-leases";
    }
  | {
      kind: "no-reading";
    }
  | {
      /** The kind of fault. */
      failure: FailureKind;
      kind: "unreadable";
      /** The fault in words. */
      message: string;
    }
  | {
      kind: "shared-address";
    }
  | {
      kind: "shared-process";
    }
  | {
      kind: "unsupported";
      /** What is missing. */
      message: string;
    }
  | {
      kind: "invalid";
      /** Which, and how. */
      message: string;
    }
  | {
      kind: "stale";
      /** How. */
      staleness: Staleness;
    }
  | {
      kind: "stale-sample";
      /** How. */
      staleness: Staleness;
    }
  | {
      kind: "all-timed-out";
    }
  | {
      /** What it should run, if that was said. */
      expected?: string | null;
      kind: "off-version";
      /** Its version, or its prefix where only that differs. */
      runs: string;
    }
  | {
      /** The one that it should. */
      expected: string;
      kind: "other-worker";
      /** The one that it serves. */
      worker: string;
    }
  | {
      kind: "primary-replaced";
      /** The primary in the baseline. */
      primary: string;
      /** That Worker. */
      worker: string;
    }
  | {
      kind: "adoption-unseen";
    }
  | {
      kind: "no-baseline";
    }
  | {
      kind: "cells-moving";
      /** Cells on an earlier generation. */
      pending: number;
      /** Cells in motion. */
      swapping: number;
    }
  | {
      /** How many it has. */
      cells: number;
      kind: "restoring";
      /** How many it may have. */
      limit: number;
    }
  | {
      kind: "restoring-unknown";
    }
  | {
      /** How many. */
      cells: number;
      kind: "queued";
    }
  | {
      kind: "draining";
    }
  | {
      kind: "no-room";
      /** What shows it. */
      signs: Shortage[];
    }
  | {
      kind: "nobody-stays";
    }
  | {
      kind: "too-few-stay";
      /** How many would. */
      members: number;
      /** How many should stay. */
      needed: number;
    }
  | {
      kind: "reserved";
      /** That removal. */
      removal: Removal;
    }
  | {
      kind: "taking-turns";
      /** When it may be tried again. */
      until: Timestamp;
    }
  | {
      /** The workload's count. */
      from: number;
      kind: "scale-in-pending";
      /** The count that was asked for. */
      to: number;
    }
  | {
      kind: "scaling-in";
    }
  | {
      kind: "surplus";
      /** How many are Ready. */
      ready: number;
      /** How many it wants. */
      replicas: number;
    }
  | {
      kind: "recovering";
      /** When it will count as wedged. */
      until: Timestamp;
    }
  | {
      /** How many members there should be. */
      expected: number;
      kind: "no-majority";
      /** How many are. */
      settled: number;
    }
  | {
      kind: "bad-limit";
      /** Its value. */
      value: string;
    }
  | {
      kind: "not-read";
      /** Why not. */
      message: string;
    }
  | {
      /** What is wrong with that. */
      fault: OverrideFault;
      kind: "bad-override";
      /** Its value. */
      value: string;
    }
  | {
      kind: "overridden";
      /** When it ends. */
      until: Timestamp;
    }
  | {
      kind: "only-member";
    }
  | {
      kind: "wedged-leaves";
    }
  | {
      kind: "last-on-expected";
    }
  | {
      kind: "version-unchecked";
    }
  | {
      kind: "budget-refuses";
      /** The Pod's namespace. */
      namespace: string;
      /** Its name. */
      pod: string;
    }
  | {
      kind: "fleets-not-served";
    }
  | {
      kind: "load-unchecked";
      /** How many. */
      members: number;
    }
  | {
      kind: "several-leave";
      /** How many. */
      members: number;
    }
  | {
      kind: "no-budget";
    }
  | {
      kind: "budget-unknown";
      /** Why not. */
      message: string;
    }
  | {
      kind: "not-converged";
      /** Its verdict's reason. */
      reason: Reason;
    };

/**
 * A member's own state.
 *
 * - `Unavailable`: It wasn't read, or its answer can't be used.
 * - `Unsupported`: Its runtime doesn't report a deployment.
 * - `StaleOrIncomplete`: Its answer is too old, from the future, or from before its container started.
 * - `CellsTransitioning`: It has cells pending or swapping.
 * - `Converged`: All its cells run the version that it has adopted.
 */
export type MemberReason = "Unavailable" | "Unsupported" | "StaleOrIncomplete" | "CellsTransitioning" | "Converged";

/**
 * What became of a request.
 *
 * - `allowed`: It goes ahead.
 * - `warned`: It goes ahead, with warnings.
 * - `denied`: It doesn't.
 */
export type DecisionOutcome = "allowed" | "warned" | "denied";

export type Operator = "In" | "NotIn" | "Exists" | "DoesNotExist";

/** A value, or why there is none. */
export type CapacityOrPartError =
  | Capacity
  | {
      /** Why there is none. */
      error: PartError;
    };

/**
 * A condition's answer.
 *
 * - `True`: Yes.
 * - `False`: No.
 * - `Unknown`: The evidence doesn't tell.
 */
export type Status = "True" | "False" | "Unknown";

/**
 * The questions that evidence answers.
 *
 * - `ApplicationConverged`: Does every member run the same code, in every cell?
 * - `CanLoseMember`: Would the others have room if one member left?
 * - `CanRemoveMember`: May this member go now?
 */
export type ConditionType = "ApplicationConverged" | "CanLoseMember" | "CanRemoveMember";

/**
 * The kinds of object that can stand for a fleet.
 *
 * - `CelldFleet`: celld-operator's resource.
 * - `StatefulSet`: A plain StatefulSet.
 * - `Deployment`: A plain Deployment.
 */
export type Kind = "CelldFleet" | "StatefulSet" | "Deployment";

/**
 * Why a member has no sample.
 *
 * - `Unavailable`: It wasn't read, or its answer can't be used.
 * - `Unsupported`: Its runtime doesn't report load.
 * - `Stale`: Its stamp is too old, too far ahead, or from before its container started.
 * - `Changed`: The closing inventory doesn't show it unchanged.
 */
export type NoSample = "Unavailable" | "Unsupported" | "Stale" | "Changed";

/** A value, or why there is none. */
export type CapacityReportOrCallError =
  | CapacityReport
  | {
      /** Why there is none. */
      error: CallError;
    };

/**
 * The kinds of request, for logs and metrics.
 *
 * - `update`: An update of a CelldFleet, a StatefulSet or a Deployment.
 * - `scale`: An update of one's `/scale`.
 * - `eviction`: A Pod's eviction.
 * - `other`: Anything else.
 */
export type RequestKind = "update" | "scale" | "eviction" | "other";

/**
 * An IP address or a host name, with a port: `HOST[:PORT]`.
 *
 * A name has only letters, digits, `-`, `_` and `.`, and doesn't begin with `-`. So it can be no
 * URL, no second header and no option of a program.
 */
export type Endpoint = string;

/**
 * A list of members, or the objects to derive it from.
 *
 * - `addresses`: Nodes at known addresses.
 * - `hosts`: Nodes that the user named, with where each name leads.
 * - `bucket`: The nodes that hold a lease in celld's bucket.
 * - `kubernetes`: The Pods of a CelldFleet or a workload.
 * - `unavailable`: Why the members couldn't be listed.
 */
export type Inventory =
  | {
      addresses: {
        /** How many there should be. */
        expected: number;
        /** The nodes. */
        members: Address[];
        /** DNS gave them, so a new address is a new node. A list that someone typed may leave one out. */
        resolved?: boolean;
      };
    }
  | {
      hosts: Host[];
    }
  | {
      bucket: Leases;
    }
  | {
      kubernetes: {
        /** The fleet. */
        fleet: FleetRef;
        /** The answers to its queries. */
        objects: Objects;
      };
    }
  | {
      unavailable: string;
    };

/**
 * What the host found when it looked an endpoint up.
 *
 * - `direct`: It has these addresses, and is read directly.
 * - `ssh`: It is read through the SSH server on its own machine, which has these addresses.
 * - `sshByProxy`: The same, but a proxy resolves the server's name, given here with the proxy's.
 * - `jumpHost`: A jump host resolves it and dials it.
 * - `unresolved`: Why it couldn't be looked up.
 */
export type Location =
  | {
      direct: Address[];
    }
  | {
      ssh: Address[];
    }
  | {
      sshByProxy: string;
    }
  | "jumpHost"
  | {
      unresolved: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfBudgetList =
  | {
      found: Budget[];
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfCelldFleet =
  | {
      found: CelldFleet;
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfPodMetricsList =
  | {
      found: PodMetrics[];
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfPod =
  | {
      found: Pod;
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfPodList =
  | {
      found: Pod[];
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfWorkload =
  | {
      found: Workload;
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfWorkloadList =
  | {
      found: Workload[];
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The version that a fleet should run.
 *
 * - `annotated`: The one in the bucket's pointer or in the fleet's `celld-state/expect-version` annotation, or else any.
 * - `any`: Any, as long as the members agree.
 * - `release`: This one.
 */
export type Expect =
  | "annotated"
  | "any"
  | {
      release: Expected;
    };

/**
 * What one look at the pointer found.
 *
 * - `at`: It names this version and prefix.
 * - `missing`: The bucket has none.
 * - `unreadable`: Why it can't be fetched or understood.
 */
export type Pointer =
  | {
      at: Expected;
    }
  | "missing"
  | {
      unreadable: string;
    };

/**
 * What can be asked of a fleet.
 *
 * - `convergence`: Has it converged?
 * - `capacity`: Can it lose a member?
 * - `removal`: May this member go?
 */
export type Question =
  | "convergence"
  | "capacity"
  | {
      removal: Departure;
    };

/** A value, or why there is none. */
export type StateOrFailure =
  | State
  | {
      /** Why there is none. */
      error: Failure;
    };

/** A value, or why there is none. */
export type LoadOrPartError =
  | Load
  | {
      /** Why there is none. */
      error: PartError;
    };

/**
 * What becomes of a denial.
 *
 * - `deny`: It is enforced.
 * - `warn`: It becomes a warning.
 */
export type Mode = "deny" | "warn";

/**
 * The API server's answer to one query.
 *
 * - `found`: The object, or the `items` of every page of a list.
 * - `missing`: HTTP 404: there is no such object.
 * - `notServed`: HTTP 404: the API server doesn't serve this kind of resource at all.
 * - `failed`: Why there is no answer.
 */
export type LookupOfReadingList =
  | {
      found: Reading[];
    }
  | "missing"
  | "notServed"
  | {
      failed: string;
    };

/**
 * The ways in which a file is no response.
 *
 * - `malformed`: It isn't JSON, which the decoder calls the same.
 * - `evidence`: It is recorded evidence.
 * - `not-a-response`: It is some other JSON.
 */
export type FileErrorKind = "malformed" | "evidence" | "not-a-response";

/** A member of `Objects`. */
export type Slot = "fleet" | "workload" | "pods" | "replicaSets" | "metrics" | "pod" | "replicaSet" | "budgets";

/**
 * The ways in which a whole document is refused.
 *
 * - `too-large`: Over the size limit.
 * - `too-deep`: A value inside more than 64 containers.
 * - `duplicate-key`: A repeated key in any object.
 * - `malformed`: Anything but exactly one JSON object in UTF-8.
 * - `node-error`: The node sent an error in place of its state.
 */
export type RefusalKind = "too-large" | "too-deep" | "duplicate-key" | "malformed" | "node-error";

/** A value, or why there is none. */
export type RemovalReportOrCallError =
  | RemovalReport
  | {
      /** Why there is none. */
      error: CallError;
    };

/** A value, or why there is none. */
export type ReportOrCallError =
  | Report
  | {
      /** Why there is none. */
      error: CallError;
    };

/**
 * Which of the facts' two sets of objects an answer belongs to.
 *
 * - `opening`: `opening`.
 * - `closing`: `closing`.
 */
export type Stage = "opening" | "closing";

/** A value, or why there is none. */
export type StateOrRefusal =
  | State
  | {
      /** Why there is none. */
      error: Refusal;
    };

/**
 * What the host does next.
 *
 * - `get`: Ask the API server, put the answer in `facts[stage][query.slot]`, and call again.
 * - `read`: Read each target's `/state`, put the results in `facts.readings`, and call again.
 * - `decide`: Answer the review.
 */
export type Step =
  | {
      /**
       * More to ask at the same time, for the same stage. A host that leaves them out is asked
       * for each in a later step.
       */
      also?: Query[];
      /** What to ask. */
      query: Query;
      /** Where the answer goes. */
      stage: Stage;
      step: "get";
    }
  | {
      /** The fleet. */
      fleet: FleetRef;
      step: "read";
      /** Its members, at the addresses that the API server gave. */
      targets: Target[];
      /**
       * What to ask for `facts.closing`, all at once, when the reads have ended. A host that
       * leaves them out is asked for each in a later step.
       */
      then?: Query[];
    }
  | ({
      step: "decide";
    } & Decision);

/** A value, or why there is none. */
export type StepOrCallError =
  | Step
  | {
      /** Why there is none. */
      error: CallError;
    };

/** How saved responses compare. */
export interface Agreement {
  /** Whether all show the same version. Absent when those that show one agree, but some show none. */
  agree?: boolean;
  /** What is against each file. */
  findings: FleetFinding[];
  /** All that in words. */
  message: string;
  /** Each version seen, sorted by version and prefix. */
  versions: VersionCount[];
}

/** How many members run one version. */
export interface VersionCount {
  /** How many members run it. */
  nodes: number;
  /** Where it lies in the bucket. */
  prefix: string;
  /** The version. */
  version: string;
}

/** Why a call has no answer. */
export interface CallError {
  /** The kind of fault. */
  kind: CallErrorKind;
  /** The fault in words. */
  message: string;
}

/** The annotations of one object. */
export interface Annotations {
  "celld-state/container"?: string | null;
  "celld-state/expect-version"?: string | null;
  "celld-state/max-restoring"?: string | null;
  "celld-state/override-until"?: string | null;
  "celld-state/port"?: string | null;
}

/** The code that a node runs, and how many cells have moved to it. */
export interface Application {
  /**
   * Counts this process's adoptions, so it means nothing on another node. A decimal string in
   * JSON, because JavaScript would round it.
   */
  generation: string;
  /** Resident cells that still run an earlier generation. */
  pendingCells: number;
  /** Where that version lies in the bucket: `deploy/<worker>/<version>`. */
  prefix: string;
  /** Cells in memory. */
  residentCells: number;
  /** Cells being restored, if the node says. */
  restoringCells?: number;
  /** The process's identity, if the node says. */
  runtimeGeneration?: string;
  /** Cells in motion. They overlap the pending ones: never add the two. */
  swappingCells: number;
  /** The version that the node has adopted. */
  version: string;
}

/** Why one part of a document gave nothing. */
export interface PartError {
  /** The kind of fault. */
  kind: PartErrorKind;
  /** The fault in words, naming the field. */
  message: string;
}

/** What a fleet's members run. Totals cover only members with a fresh observation. */
export interface ApplicationStatus {
  /** How many members there should be. */
  expectedNodes: number;
  /** Each member, sorted by name. */
  nodes?: NodeRow[];
  /** The time of judging. */
  observedAt: Timestamp;
  /** How many have a fresh observation. */
  observedNodes: number;
  /** The fleet's version, when every member was observed and they agree. */
  observedVersion?: Release;
  /** Cells that still run an earlier generation. */
  pendingCells: number;
  /** Cells in motion. They overlap the pending ones. */
  swappingCells: number;
  /** How many lack one, or are missing. */
  unavailableNodes: number;
  /** Each version seen, sorted by version and prefix. */
  versions?: VersionCount[];
}

/** One member. Its version and cell counts are present only with a fresh observation. */
export interface NodeRow {
  /** A Pod's `IP:PORT`, if it was read. Any other member has its address as its name. */
  address?: string;
  /** Cells that don't run the right version yet: the pending ones or, on the wrong version, all. */
  cellsLeft?: number;
  /** Each way in which the member keeps the fleet from `Converged`, the worst first. */
  findings: Finding[];
  /** Its first finding in words, if it has one. */
  holdUp?: string;
  /** Why the member wasn't observed. */
  message?: string;
  /** The Pod's name, or else `HOST[:PORT]`. */
  name: string;
  /** Cells that still run an earlier generation. */
  pendingCells?: number;
  /** That version's prefix. */
  prefix?: string;
  /** The member's own state, whatever the others run. */
  reason: MemberReason;
  /** Cells in memory. */
  residentCells?: number;
  /** Cells being restored, if the node says. */
  restoringCells?: number;
  /** The process's identity, if the node says. */
  runtimeGeneration?: string;
  /** Cells in motion. */
  swappingCells?: number;
  /** The Pod's UID or the lease's process key, or else the name. */
  uid: string;
  /** The version that it has adopted. */
  version?: string;
}

/** A version of a worker. */
export interface Release {
  /** Where it lies in the bucket. */
  prefix: string;
  /** The version. */
  version: string;
}

/** A decision's audit annotations. */
export interface Audit {
  /** The outcome. */
  decision: DecisionOutcome;
  /** The decision in words. */
  message: string;
  /** The row of the policy. */
  rule: string;
}

/**
 * How each member stood before a deploy, and which have loaded their code since.
 *
 * The default has seen nothing, so it starts from the first poll that it is shown.
 */
export interface Baseline {
  /** Each Worker that was co-hosted, with the primary that it ran beside. */
  coHosted: {
    [k: string]: string;
  };
  /** The whole fleet has been listed, so any other member has joined since. */
  complete: boolean;
  /** The container and the port at which its Pods were read. */
  listener?: string | null;
  /** By their Pods' UIDs, or else by their listeners. */
  members: {
    [k: string]: MemberBaseline;
  };
  /** The UID of the fleet's workload, on Kubernetes. */
  workload?: string | null;
}

export interface MemberBaseline {
  /** Its generation when it first answered, or 0 until it has. */
  generation: string;
  /** Its process's identity in the inventory, if that has one. */
  incarnation?: string | null;
  /** It has adopted, restarted or joined since. */
  loaded: boolean;
  /** Its process's identity in that answer, if it has one. */
  runtimeGeneration?: string | null;
}

/** A PodDisruptionBudget. */
export interface Budget {
  spec?: BudgetSpec;
  status?: BudgetStatus | null;
}

export interface BudgetSpec {
  selector?: Selector | null;
  unhealthyPodEvictionPolicy?: string | null;
}

export interface Selector {
  matchExpressions?: Requirement[];
  matchLabels?: {
    [k: string]: string;
  };
}

export interface Requirement {
  key: string;
  operator: Operator;
  values?: string[];
}

export interface BudgetStatus {
  currentHealthy?: number;
  desiredHealthy?: number;
}

/** A node's load together with its process's identity, which only the fork of celld reports. */
export interface Capacity {
  /** Work that waits for an activation. */
  activationWaiting: number;
  /** Work that waits for room. */
  capacityWaiting: number;
  /** The node is handing its cells off. */
  draining: boolean;
  /** Memory in use, by the node's own account. */
  inUseBytes: number;
  /** The node has memory for more cells. */
  memoryHeadroom: boolean;
  /** Occupied cell slots. */
  occupied: number;
  /** Cells that the node owns, resident or not. */
  ownedCells: number;
  /** The node is under pressure. */
  pressured: boolean;
  /** The node's rebalancer is paused. */
  rebalancePaused: boolean;
  /** Cells in memory. */
  residentCells: number;
  /** Cells being restored. */
  restoring: number;
  /** The process's resident set. */
  rssBytes: number;
  /** The process's identity. */
  runtimeGeneration: string;
  /** The node's clock when it answered, in milliseconds since the Unix epoch. */
  sampledMs: number;
}

export interface CapacityPolicy {}

/** Whether a fleet can lose a member, and each member's load. */
export interface CapacityReport {
  /** The verdict. */
  condition: Condition;
  /** How many members there should be. */
  expectedNodes: number;
  /** What is against the fleet and isn't in a member's row. */
  findings?: FleetFinding[];
  /** The fleet, if it is on Kubernetes. */
  fleet?: FleetRef;
  /** Each member, sorted by name. */
  nodes: CapacityRow[];
  /** The time of judging. */
  observedAt: Timestamp;
}

/** A verdict about a fleet. */
export interface Condition {
  /** Its cause in words, naming members. Text from nodes is already escaped. */
  message: string;
  /** Its cause. */
  reason: Reason;
  /** The answer. */
  status: Status;
  /** The question. */
  type: ConditionType;
}

/** Names a fleet on Kubernetes. */
export interface FleetRef {
  /** celld's container, in place of the `celld-state/container` annotation or `celld`. */
  container?: string;
  /** The kind of object that stands for the fleet. */
  kind: Kind;
  /** Its name. */
  name: string;
  /** Its namespace. */
  namespace: string;
  /** celld's internal port, in place of the `celld-state/port` annotation or 8081. */
  port?: number;
}

/** One member, with its sample or the reason for having none. Missing data is never zero load. */
export interface CapacityRow {
  /** Why it has no sample, or no room. */
  findings: Finding[];
  /** Its findings in words, if it has any. */
  message?: string;
  /** The Pod's name, or else `IP:PORT`. */
  name: string;
  /** Why it has no sample. */
  reason?: NoSample;
  /** Its load. */
  sample?: Sample;
  /** The Pod's UID, or else `IP:PORT`. */
  uid: string;
}

/** A member's fresh load. */
export interface Sample {
  /** Work that waits for an activation. */
  activationWaiting: number;
  /** Work that waits for room. */
  capacityWaiting: number;
  /** The node is handing its cells off. */
  draining: boolean;
  /** It has memory headroom, isn't pressured or draining, and has nothing waiting. */
  hasRoom: boolean;
  /** Memory in use, by the node's own account. */
  inUseBytes: number;
  /** The node has memory for more cells. */
  memoryHeadroom: boolean;
  /** What Metrics Server says. */
  metrics?: Usage;
  /** Why this member has no CPU and memory figures. */
  metricsMissing?: string;
  /** Occupied cell slots. */
  occupied: number;
  /** Cells that the node owns, resident or not. */
  ownedCells: number;
  /** The node is under pressure. */
  pressured: boolean;
  /** The node's rebalancer is paused. */
  rebalancePaused: boolean;
  /** Cells in memory. */
  residentCells: number;
  /** Cells being restored. */
  restoring: number;
  /** The process's resident set. */
  rssBytes: number;
  /** The process's identity, if the node says. */
  runtimeGeneration?: string;
  /** The node's clock when it answered, in milliseconds since the Unix epoch. */
  sampledMs: number;
}

/** What Metrics Server measured for celld's container, rounded up. */
export interface Usage {
  /** How long ago they were measured, up to 180. */
  ageSeconds: number;
  /** Thousandths of a core. */
  cpuMillicores: number;
  /** The working set. */
  memoryBytes: number;
}

/** A `celld.eric.dev/v1alpha1` CelldFleet. */
export interface CelldFleet {
  metadata: Metadata;
  spec: FleetSpec;
  status?: FleetStatus;
}

export interface Metadata {
  annotations?: Annotations;
  deletionTimestamp?: Timestamp | null;
  generation?: number | null;
  labels?: {
    [k: string]: string;
  };
  name?: string;
  namespace?: string;
  ownerReferences?: Owner[];
  uid?: string;
}

export interface Owner {
  controller?: boolean | null;
  kind: string;
  name: string;
  uid: string;
}

export interface FleetSpec {
  bucketWorkload?: string | null;
  /** With a capacity policy, the operator may keep the workload away from `replicas`. */
  capacity?: CapacityPolicy | null;
  profile: string;
  replicas?: number | null;
}

export interface FleetStatus {
  desiredReplicas?: number | null;
  observedGeneration?: number | null;
}

export interface ContainerMetrics {
  name?: string;
  usage?: Quantities;
}

export interface Quantities {
  cpu?: string | null;
  memory?: string | null;
}

export interface ContainerState {
  running?: Running | null;
}

export interface Running {
  startedAt?: Timestamp | null;
}

export interface ContainerStatus {
  containerID?: string;
  name?: string;
  restartCount?: number;
  state?: ContainerState;
}

/** The policy's answer, and what the host must remember of it. */
export interface Decision {
  /** A denial's causes, or else the warnings. */
  findings: FleetFinding[];
  /** The fleet that the request disturbs, if any. */
  fleet?: FleetRef;
  /** The kind of request. */
  kind: RequestKind;
  /** The request's `namespace/name`. */
  object: string;
  /** What became of it. */
  outcome: DecisionOutcome;
  /** A member will really leave, so no evidence gathered until now may be used again. */
  removes: boolean;
  /**
   * Pass this in the facts of later calls. If the fleet gained another reservation since this
   * call's facts were made, don't answer yet: call again with that one.
   */
  reservation?: Reservation;
  /** The body to send, with HTTP 200. */
  review: ReviewResponse;
  /** The row of the policy that decided, from 1 to 9. */
  rule: number;
}

/** An allowed removal's hold on its fleet. */
export interface Reservation {
  /** The fleet. */
  fleet: FleetRef;
  /** The workload's generation, which tells a retry from the same scale-in made anew. */
  generation?: number;
  /** The removal. */
  removal: Removal;
  /** When the removal was first allowed, if it has been allowed again since. */
  since?: Timestamp;
  /** When the hold ends, whatever became of the removal. */
  until: Timestamp;
}

/** An AdmissionReview that holds a response. */
export interface ReviewResponse {
  apiVersion: string;
  kind: string;
  /** The response. */
  response: Response;
}

/** An AdmissionResponse. */
export interface Response {
  /** Whether the request goes ahead. */
  allowed: boolean;
  /** What the audit log keeps. */
  auditAnnotations: Audit;
  /** Why it doesn't. */
  status?: Denial;
  /** The request's `uid`. */
  uid: string;
  /** What the client shows. */
  warnings?: string[];
}

/** The `status` of a denied request. */
export interface Denial {
  /** 429 for an eviction, which makes `kubectl drain` retry, and otherwise 403. */
  code: number;
  /** The members, the cause and the command that overrides. */
  message: string;
  /** The code's name. */
  reason: string;
}

/** A member that would leave its fleet. */
export interface Departure {
  /** It won't come back, so the others need room too. */
  forGood?: boolean;
  /**
   * How many cells a survivor may be restoring, in place of the `celld-state/max-restoring`
   * annotation or 8.
   */
  maxRestoring?: number | null;
  /** Its name or its address. */
  member: string;
}

/**
 * One poll of a fleet. It holds no cell id and no field that a rule doesn't read, so it can be
 * saved, and judged again on any engine and any later day.
 */
export interface Evidence {
  /** The members after the reads. */
  closing: Inventory;
  /** The version that the fleet should run. */
  expect?: Expect;
  /** The version of this format: 1. */
  format: 1;
  /** The time of judging. */
  judgedAt: Timestamp;
  /** The members before the reads. */
  opening: Inventory;
  /** The bucket's deployment pointer, if it was read. It is the version to expect by default. */
  pointer?: Pointers | null;
  /** Asks for proof that each member has loaded its code since an earlier poll. */
  proof?: Proof | null;
  /** What the poll was made to answer, and what a replay answers again. */
  question?: Question;
  /** One result for each target of the opening inventory. */
  readings: Reading[];
}

/** A node that is known by its name or its address. */
export interface Host {
  /** Where that leads. */
  location: Location;
  /** As the user wrote it. */
  name: Endpoint;
}

/** A bucket's leases at one moment. */
export interface Leases {
  /** How many members there should be. The bucket doesn't know: a node that dies just drops out. */
  expected?: number | null;
  /** The leases. Those that had ended by then play no part. */
  leases: Lease[];
  /** When the listing began. */
  listedAt: Timestamp;
  /** The most members that earlier polls saw at once. Without `expected`, none may be missing. */
  mostSeen?: number;
}

/** One process's claim to be a member. */
export interface Lease {
  /** The node's listener, as the lease gives it. */
  address: string;
  /** When it ends unless it is renewed, by the node's clock. */
  expiresAt: Timestamp;
  /** Where the address leads. */
  location: Location;
  /** A public key that is new with each process. */
  process: string;
}

/** The answers so far, each in the slot that its query names. */
export interface Objects {
  /** The namespace's PodDisruptionBudgets. */
  budgets?: LookupOfBudgetList | null;
  /** The CelldFleet. */
  fleet?: LookupOfCelldFleet | null;
  /** The members' CPU and memory. */
  metrics?: LookupOfPodMetricsList | null;
  /** The Pod that a review would evict. */
  pod?: LookupOfPod | null;
  /** The Pods that may be members. */
  pods?: LookupOfPodList | null;
  /** That Pod's ReplicaSet. */
  replicaSet?: LookupOfWorkload | null;
  /** A Deployment's ReplicaSets. */
  replicaSets?: LookupOfWorkloadList | null;
  /** The StatefulSet or Deployment. */
  workload?: LookupOfWorkload | null;
}

/** A `metrics.k8s.io/v1beta1` PodMetrics. */
export interface PodMetrics {
  containers?: ContainerMetrics[] | null;
  metadata?: Metadata;
  timestamp?: string | null;
  window?: string | null;
}

/** A Pod. */
export interface Pod {
  metadata: Metadata;
  status?: PodStatus;
}

export interface PodStatus {
  conditions?: PodCondition[];
  containerStatuses?: ContainerStatus[];
  phase?: string;
  podIP?: string;
}

export interface PodCondition {
  lastTransitionTime?: Timestamp | null;
  status: string;
  type: string;
}

/** A StatefulSet, a Deployment, a ReplicaSet, or the Scale of one. */
export interface Workload {
  metadata: Metadata;
  spec?: WorkloadSpec;
  status?: WorkloadStatus | null;
}

export interface WorkloadSpec {
  ordinals?: Ordinals | null;
  paused?: boolean;
  /** The API server fills it in everywhere but in a Scale, where absent is zero. */
  replicas?: number;
  selector?: Selector | null;
}

export interface Ordinals {
  start?: number;
}

export interface WorkloadStatus {
  observedGeneration?: number | null;
}

/** A version that was asked for. */
export interface Expected {
  /** Its prefix, if that matters too. */
  prefix?: string;
  /** The version. */
  version: string;
}

/** The pointer before and after a poll's reads. */
export interface Pointers {
  /** After. */
  closing: Pointer;
  /** Before. */
  opening: Pointer;
}

/** Asks that a fleet counts as converged only if every member has loaded its code since a baseline. */
export interface Proof {
  /** Ask it of any fleet, and not only of one that co-hosts Workers. */
  always: boolean;
  /** Without one, nothing can be proven. */
  baseline?: Baseline | null;
}

/** What one member answered, and when. */
export interface Reading {
  /** The member's `uid`, as its target gives it. An address may be in any spelling. */
  member: string;
  /** When the answer arrived or the call failed, by the clock that also gives the time of judging. */
  receivedAt: Timestamp;
  /** The decoded body, or why there is none. */
  state: StateOrFailure;
}

/** A node's state. Its three parts succeed or fail independently. */
export interface State {
  /** The code that the node runs, and how many cells have moved to it. */
  application: ApplicationOrPartError;
  /** The node's load with its process's identity, as celld-operator reads it. */
  capacity: CapacityOrPartError;
  /** The Workers that the node has loaded beside its primary: the first 100, sorted. */
  coHosted?: string[];
  /** The node's load, from stock celld too. */
  load?: LoadOrPartError;
  /** What the node does report of its load, when that isn't all. celld 0.3 has only this. */
  partialLoad?: Strain;
  /** The response has no `shutdown`, so the node runs stock celld. */
  stock?: boolean;
}

/** A node's load, which celld reports from 0.4.1 on. */
export interface Load {
  /** Work that waits for an activation. */
  activationWaiting: number;
  /** Work that waits for room. */
  capacityWaiting: number;
  /** The node is handing its cells off. */
  draining: boolean;
  /** Memory in use, by the node's own account. */
  inUseBytes: number;
  /** The node has memory for more cells. */
  memoryHeadroom: boolean;
  /** Occupied cell slots. */
  occupied: number;
  /** Cells that the node owns, resident or not. */
  ownedCells: number;
  /** The node is under pressure. */
  pressured: boolean;
  /** The node's rebalancer is paused. */
  rebalancePaused: boolean;
  /** Cells in memory. */
  residentCells: number;
  /** Cells being restored. */
  restoring: number;
  /** The process's resident set. */
  rssBytes: number;
  /** The node's clock when it answered, in milliseconds since the Unix epoch. */
  sampledMs: number;
}

/** The signs of strain that a node reports, each of which counts even when the rest is missing. */
export interface Strain {
  /** Work that waits for an activation. */
  activationWaiting?: number;
  /** Work that waits for room. */
  capacityWaiting?: number;
  /** The node is handing its cells off. */
  draining?: boolean;
  /** The node has memory for more cells. */
  memoryHeadroom?: boolean;
  /** The node is under pressure. */
  pressured?: boolean;
  /** Cells being restored. */
  restoring?: number;
}

/** Why a member gave no state. The message never quotes a body. */
export interface Failure {
  /** The kind of fault. */
  kind: FailureKind;
  /** The fault in words. */
  message: string;
}

/** What the host knows so far. It starts with the time and the settings. */
export interface Facts {
  /** The answers to `get` steps after the nodes were read. */
  closing?: Objects;
  /** How many cells a survivor may be restoring, unless its fleet's annotation says. */
  maxRestoring?: number;
  /** What becomes of a denial. */
  mode?: Mode;
  /** The time of this call. */
  now: Timestamp;
  /** The answers to `get` steps before the nodes were read. */
  opening?: Objects;
  /** The answer to the `read` step. */
  readings?: LookupOfReadingList | null;
  /** The latest reservation of each fleet. Keep each for ten seconds past its `until`. */
  reservations?: Reservation[];
}

/** A [`Mishap`] in JSON. */
export interface FileError {
  /** The kind of fault. */
  kind: FileErrorKind;
  /** The fault in words. */
  message: string;
}

/** One `GET` from the API server. */
export interface Query {
  /** For a list, the `labelSelector` parameter, not yet escaped. It may be empty. */
  labelSelector?: string;
  /** The namespace. It is empty for a list across the cluster. */
  namespace: string;
  /** The URL's path. It needs no escaping. */
  path: string;
  /** The resource as RBAC names it, with its group: `statefulsets.apps`. */
  resource: string;
  /** Where the answer goes. */
  slot: Slot;
}

/** Why a whole document was refused. The message never quotes the document. */
export interface Refusal {
  /** The kind of fault. */
  kind: RefusalKind;
  /** The fault in words. */
  message: string;
}

/** Whether one member may go now. */
export interface RemovalReport {
  /** The verdict. */
  condition: Condition;
  /** Why it may not go, or else the warnings. */
  findings: FleetFinding[];
  /** The fleet, if it is on Kubernetes. */
  fleet?: FleetRef;
  /** The question was about a scale-in, and not about a restart. */
  forGood: boolean;
  /** The member's name. */
  member: string;
  /** Each member, sorted by name. */
  nodes: RemovalRow[];
  /** The time of judging. */
  observedAt: Timestamp;
  /** The row of the policy that decided, from 2 to 9. */
  rule: number;
}

/** One member, and what it has to do with the answer. */
export interface RemovalRow {
  /** Those of the report's findings that are about it. */
  findings: Finding[];
  /** Its name, as in any other report. */
  name: string;
  /** Cells being restored, if it says. */
  restoringCells?: number;
  /** Its `uid`, as in any other report. */
  uid: string;
  /** The version that it has adopted, if it was observed. */
  version?: string;
}

/** Whether a fleet has converged, and what each member runs. */
export interface Report {
  /** What the members run, in the shape of celld-operator's `status.application`. */
  application: ApplicationStatus;
  /** The Workers that members run beside the primary. `/state` shows no version of these. */
  coHosted?: string[];
  /** The verdict. */
  condition: Condition;
  /** The version that was asked for. Without one, agreement is all that the verdict shows. */
  expected?: Expected;
  /** What is against the fleet and isn't in a member's row. */
  findings?: FleetFinding[];
  /** The fleet, if it is on Kubernetes. */
  fleet?: FleetRef;
  /** The fleet has converged, and every member has loaded its code since the baseline. */
  reloaded?: boolean;
}

/** One of several files. */
export interface SavedResponse {
  /** What it runs, unless the file doesn't show that. */
  application?: Application | null;
  /** The file's name. */
  name: string;
}

/** A member to read. */
export interface Target {
  /** Where it listens. This is a name only if an SSH server is to resolve it. */
  address: Endpoint;
  /** The Pod's name, or else `HOST[:PORT]`. */
  name: string;
  /** The Pod's UID or the lease's process key, or else the name. */
  uid: string;
}
