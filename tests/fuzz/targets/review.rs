//! Any review, a line break, and any facts: no panic, no step that could loop or steer a request,
//! and no answer that the API server would drop.

#![no_main]

use celld_state::{
    Rule,
    admission::{Decision, Facts, Mode, RequestKind, Stage, Step, admit},
    json::{CallError, parse_answer},
    kubernetes::{Lookup, Query, is_name},
};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((review, facts)) = input.split_once('\n') else { return };
    let Ok(Ok(read)) = parse_answer::<Facts, CallError>(facts) else { return };
    let facts: Facts = serde_json::from_str(facts.trim_ascii()).unwrap();
    assert_eq!(read, facts, "the core and serde_json read the facts differently");
    match admit(review.as_bytes(), &facts) {
        Err(error) => assert!(!error.message.contains(char::is_control)),
        Ok(Step::Get { stage, query, also }) => {
            also.iter().chain([&query]).for_each(|query| check_query(query, stage, &facts));
        }
        Ok(Step::Read { .. }) => assert!(facts.readings.is_none()),
        Ok(Step::Decide(decision)) => check_decision(&decision, review, &facts),
    }
});

fn check_query(query: &Query, stage: Stage, facts: &Facts) {
    assert!(query.path.split('/').skip(1).all(is_name), "{}", query.path);
    assert!(stage == Stage::Opening || facts.readings.is_some());

    let objects = if stage == Stage::Opening { &facts.opening } else { &facts.closing };
    let (objects, slot) = (serde_json::json!(objects), serde_json::json!(query.slot));
    assert!(objects.get(slot.as_str().unwrap()).is_none(), "{slot} is asked for twice");
}

fn check_decision(decision: &Decision, review: &str, facts: &Facts) {
    let response = &decision.review.response;
    let denies = decision.rule.denies() && facts.mode == Mode::Deny;
    let code = if decision.kind == RequestKind::Eviction { 429 } else { 403 };
    assert_eq!(response.allowed, !denies);
    assert_eq!(response.status.as_ref().map(|status| status.code), denies.then_some(code));

    assert!(response.warnings.iter().all(|warning| warning.len() <= 120));
    for text in response.warnings.iter().chain([&response.audit_annotations.message]) {
        assert!(!text.contains(char::is_control), "{text:?}");
    }

    assert!(decision.reservation.is_none() || decision.rule == Rule::Safe);
    if decision.rule == Rule::Safe {
        assert!(matches!(facts.readings, Some(Lookup::Found(_))));
        assert!(matches!(facts.closing.pods, Some(Lookup::Found(_))));
    }

    // `Value` refuses some reviews that the core reads, such as very deep ones.
    let Ok(review) = serde_json::from_str::<Value>(review) else { return };
    let Some(request) = review["request"].as_object() else { return };
    assert_eq!(request["uid"], response.uid);
    if request.get("dryRun") == Some(&Value::Bool(true)) {
        assert!(!decision.removes && decision.reservation.is_none());
    }
}
