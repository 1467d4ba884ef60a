//! The webhook under a steady load while nodes and the way to the API server misbehave.
//! With `need k8s helm` on the PATH:
//!
//! `CELLD_STATE_SOAK_SECONDS=600 cargo test --workspace --test webhook_soak -- --ignored --nocapture`

use std::{
    collections::BTreeMap,
    sync::Mutex,
    time::{Duration, Instant},
};

use celld_state_tests::{
    cluster::{ApiFault, Fleet, Guard, Layout, Namespace},
    review,
    soak::{self, Footprint},
};
use futures_util::future::join_all;
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

const CLIENTS: usize = 16;
const PAUSE: Duration = Duration::from_millis(250);

fn random_review(namespace: &str, fleet: &Fleet, object: &Value) -> Value {
    let member = &fleet[fastrand::usize(..fleet.members.len())];
    match fastrand::u8(..5) {
        0 => review::eviction(namespace, &member.name),
        1 => review::dry_run(review::eviction(namespace, &member.name)),
        2 => review::update(object, json!({"replicas": fleet.members.len() - 1})),
        3 => review::update(object, json!({"replicas": fleet.members.len() + 1})),
        // A fleet never seen before, which must leave nothing behind. An override gets its removal recorded.
        _ => {
            let mut unseen = object.clone();
            unseen["metadata"]["name"] = format!("unseen-{}", fastrand::u64(..)).into();
            unseen["metadata"]["uid"] = fastrand::u128(..).to_string().into();
            let until = Timestamp::now() + Duration::from_secs(60);
            unseen["metadata"]["annotations"] = json!({"celld-state/override-until": until});
            review::update(&unseen, json!({"replicas": 1}))
        }
    }
}

/// About one call in seven meets a fault.
fn random_fault() -> Option<ApiFault> {
    match fastrand::u8(..100) {
        0 => Some(ApiFault::Hang),
        1 => Some(ApiFault::HangHalfway),
        2..4 => Some(ApiFault::Throttle),
        4..7 => Some(ApiFault::Status(fastrand::choice([500, 502, 503, 504])?)),
        7..10 => Some(ApiFault::Reset),
        10..14 => Some(ApiFault::Delay(Duration::from_millis(800))),
        _ => None,
    }
}

/// Evicts members of fleets that are mid-rollout for good, through the API server, which lets a
/// failed call pass. Gives the number of denials.
async fn try_unsafe_evictions(fleets: &[Fleet], end: Instant) -> usize {
    let evict = async |_| {
        let member = fastrand::choice(&fastrand::choice(fleets).unwrap().members).unwrap();
        match member.evict().await {
            Err(kube::Error::Api(status)) if status.message.contains("denied the request") => {}
            other => panic!("the unsafe eviction of {} gave {other:?}", member.name),
        }
    };
    let mut denied = 0;
    while Instant::now() < end {
        // The API server keeps connections from a burst, so the first comes during the warm-up.
        let at_once = if denied == 0 || fastrand::u8(..20) == 0 { 50 } else { 5 };
        denied += join_all((0..at_once).map(evict)).await.len();
        sleep(PAUSE).await;
    }
    denied
}

#[tokio::test]
#[ignore = "opt in with CELLD_STATE_SOAK_SECONDS; needs a control plane"]
async fn no_unsafe_eviction_passes_no_call_fails_and_the_footprint_stays_flat() {
    let namespace = Namespace::new().await;
    let (Guard { webhook, .. }, api) = Guard::behind_faults(&namespace, &[]).await;
    let (mut fleets, mut rolling) = (Vec::new(), Vec::new());
    for (index, layout) in Layout::ALL.into_iter().enumerate() {
        let fleet = namespace.fleet(&format!("chat{index}"), layout, 4).await;
        fleet.update(|node| *node = node.clone().with_cells(1000));
        fleets.push((namespace.api.get(&fleet.path()).await, fleet));
        rolling.push(namespace.fleet(&format!("rolling{index}"), layout, 4).await);
        rolling[index].deploy("v2");
    }
    api.plan(|_| random_fault());

    let end = soak::end();
    let rules = Mutex::new(BTreeMap::<String, u64>::new());
    let client = async |_| {
        while Instant::now() < end {
            let mut connection = webhook.connect().await.unwrap();
            for _ in 0..10 {
                let (object, fleet) = fastrand::choice(&fleets).unwrap();
                let review = random_review(&namespace.name, fleet, object);
                let response = connection.review(&review).await.unwrap();
                assert_eq!(response["uid"], review["request"]["uid"]);
                let rule = response["auditAnnotations"]["rule"].as_str().unwrap();
                *rules.lock().unwrap().entry(rule.into()).or_default() += 1;
                sleep(PAUSE).await;
            }
        }
    };
    let mut footprint = Footprint::default();
    let disturb = async {
        while Instant::now() < end {
            for member in &fastrand::choice(&fleets).unwrap().1.members {
                soak::disturb(&member.node);
            }
            if fastrand::u8(..15) == 0 {
                api.silence();
            }
            // A review with almost no time may fail, but must take no other with it.
            let member = &fastrand::choice(&rolling).unwrap()[0];
            let hurried = review::eviction(&namespace.name, &member.name);
            let answer = webhook.connect().await.unwrap().review_within("50ms", &hurried).await;
            assert!(!answer.is_ok_and(|response| response["allowed"] == true));

            footprint.sample(webhook.pid());
            sleep(Duration::from_secs(1)).await;
        }
    };
    let (denied, ..) = tokio::join!(
        try_unsafe_evictions(&rolling, end),
        join_all((0..CLIENTS).map(client)),
        disturb
    );
    println!(
        "{denied} unsafe evictions, all denied; {} calls to the API server",
        api.calls().len()
    );

    let rules = rules.into_inner().unwrap();
    println!("{} reviews, by rule: {rules:?}", rules.values().sum::<u64>());
    assert!(rules.contains_key("7") && rules.contains_key("9"));
    footprint.assert_flat();
}
