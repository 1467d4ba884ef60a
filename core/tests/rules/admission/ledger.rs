//! Concurrent reviews: conflicts between their reservations, and the polls that they share.

use celld_state::{
    Rule,
    admission::{Decision, Facts, Ledger, OpenReview, Step, admit},
    kubernetes::Lookup,
};

use crate::support::*;

/// A host whose reviews advance only when the test says so. A poll's handle is its number.
struct Server {
    cluster: Cluster,
    ledger: Ledger<u32>,
    polls: u32,
    millis: i64,
}

struct Review(Vec<u8>, OpenReview);

impl Server {
    fn new() -> Self {
        Self {
            cluster: Cluster::new(Persistent, 4),
            ledger: Ledger::default(),
            polls: 0,
            millis: 0,
        }
    }

    fn open(&self, review: &Value) -> Review {
        Review(review.to_string().into(), self.ledger.open(Facts::new(at(self.millis))))
    }

    /// Takes a review up to its decision, which is not yet committed.
    fn decide(&mut self, Review(json, open): &mut Review) -> Decision {
        loop {
            self.ledger.refresh(open, at(self.millis));
            match admit(json, &open.facts).unwrap() {
                Step::Decide(decision) => return *decision,
                Step::Get { stage, query, .. } => {
                    self.cluster.answer(&query, open.facts.objects_mut(stage))
                }
                Step::Read { fleet, targets, .. } => {
                    let next = self.polls + 1;
                    self.polls =
                        self.polls.max(self.ledger.poll(open, &fleet, at(self.millis), || next));
                    open.facts.readings = Some(Lookup::Found(read(&targets, &self.cluster.nodes)));
                }
            }
        }
    }

    fn commit(&mut self, review: &mut Review, decision: &Decision) -> bool {
        self.ledger.commit(&mut review.1, decision, at(self.millis))
    }

    fn answer(&mut self, review: &Value) -> Rule {
        let mut review = self.open(review);
        let decision = self.decide(&mut review);
        assert!(self.commit(&mut review, &decision));
        decision.rule
    }
}

fn dry_run(pod: &str) -> Value {
    eviction(pod).set("request.dryRun", true).take()
}

#[test]
fn of_two_removals_decided_at_once_the_second_starts_again_and_is_denied() {
    let mut server = Server::new();
    let [mut first, mut second] = ["chat-0", "chat-1"].map(|pod| server.open(&eviction(pod)));
    let decisions = [server.decide(&mut first), server.decide(&mut second)];
    assert_eq!(decisions.each_ref().map(|it| it.rule), [Rule::Safe; 2]);
    assert_eq!(server.polls, 1);

    assert!(server.commit(&mut first, &decisions[0]));
    assert!(!server.commit(&mut second, &decisions[1]));
    let again = server.decide(&mut second);
    assert_eq!(kinds(&again.findings), ["reserved"]);
    assert!(server.commit(&mut second, &again));
}

#[test]
fn a_review_that_starts_again_sees_what_the_first_removal_did() {
    let mut server = Server::new();
    let mut slow = server.open(&eviction("chat-1"));
    let early = server.decide(&mut slow);
    server.answer(&eviction("chat-0"));
    server.cluster.pods[0].terminate();

    assert!(!server.commit(&mut slow, &early));
    assert_eq!(kinds(&server.decide(&mut slow).findings), ["chat-0 terminating"]);
}

#[test]
fn a_poll_is_shared_for_a_second_by_reviews_that_saw_the_same_members() {
    let mut server = Server::new();
    for (millis, polls) in [(0, 1), (999, 1), (1000, 2), (500, 3)] {
        server.millis = millis;
        server.answer(&dry_run("chat-0"));
        server.answer(&dry_run("chat-1"));
        assert_eq!(server.polls, polls, "{millis}");
    }
    server.cluster.container(3).set("restartCount", 1);
    server.answer(&dry_run("chat-0"));
    assert_eq!(server.polls, 4);
}

#[test]
fn no_poll_is_shared_across_a_removal() {
    let mut server = Server::new();
    let mut older = server.open(&dry_run("chat-0"));
    server.answer(&eviction("chat-0"));
    // This poll starts after the removal, but from an inventory that may be from before it.
    server.decide(&mut older);
    server.answer(&dry_run("chat-0"));
    assert_eq!(server.polls, 3);
}

#[test]
fn a_removal_that_needed_no_check_spoils_evidence_and_keeps_the_reservation() {
    let mut server = Server::new();
    let mut slow = server.open(&eviction("chat-1"));
    let early = server.decide(&mut slow);
    server.cluster.crash(3);
    assert_eq!(server.answer(&eviction("chat-3")), Rule::NothingRuns);
    assert!(!server.commit(&mut slow, &early));

    server.cluster = Cluster::new(Persistent, 4);
    assert_eq!(server.answer(&eviction("chat-0")), Rule::Safe);
    server.cluster.crash(3);
    assert_eq!(server.answer(&eviction("chat-3")), Rule::NothingRuns);
    assert_eq!(server.answer(&eviction("chat-1")), Rule::OneAtATime);
}

#[test]
fn another_fleets_removal_matters_only_once_the_ledger_has_forgotten_whose_it_was() {
    for (millis, stands) in [(30_000, true), (30_001, false)] {
        let mut server = Server::new();
        let [mut slow, mut other] = ["chat-0", "chat-1"].map(|pod| server.open(&eviction(pod)));
        let (early, mut elsewhere) = (server.decide(&mut slow), server.decide(&mut other));
        elsewhere.fleet.as_mut().unwrap().name = "blog".into();
        assert!(server.commit(&mut other, &elsewhere));

        server.ledger.expire(at(millis));
        assert_eq!(server.commit(&mut slow, &early), stands);
    }
}
