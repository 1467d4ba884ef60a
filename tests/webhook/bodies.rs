//! What may arrive at `/validate`.

use serde_json::Value;

use crate::{SilentApi, review_of, scale_up, still_works};

#[tokio::test]
async fn garbage_is_a_bad_request() {
    let api = SilentApi::start().await;
    let webhook = api.webhook().await;
    let review = scale_up().to_string();
    let deep = "[".repeat(100_000);
    let bodies: [&[u8]; 7] = [
        b"",
        b"\xff\xfe\x00",
        b"<html>",
        b"{}",
        br#"{"request": {"uid": 7}}"#,
        &review.as_bytes()[..review.len() - 1],
        deep.as_bytes(),
    ];
    for body in bodies {
        let mut connection = webhook.connect().await.unwrap();
        let (status, text) = connection.send("POST", "/validate", body.to_vec()).await.unwrap();
        assert_eq!(status, 400, "{text}");
        assert!((1..500).contains(&text.len()), "{text}");
        still_works(&webhook).await;
    }
}

#[tokio::test]
async fn seven_mebibytes_are_reviewed_and_eight_are_too_large() {
    let api = SilentApi::start().await;
    let webhook = api.webhook().await;
    let post =
        async |size| webhook.connect().await?.send("POST", "/validate", review_of(size)).await;

    let (status, text) = post(7 << 20).await.unwrap();
    assert_eq!(status, 200, "{text}");
    let answer: Value = text.parse().unwrap();
    assert_eq!(
        [&answer["apiVersion"], &answer["kind"]],
        ["admission.k8s.io/v1", "AdmissionReview"]
    );
    assert_eq!(answer["response"]["allowed"], true);

    assert_eq!(post(8 << 20).await.unwrap().0, 413);
    still_works(&webhook).await;
}

#[tokio::test]
async fn text_from_a_review_stays_text_in_the_log_and_out_of_the_metrics() {
    let api = SilentApi::start().await;
    let webhook = api.webhook().await;
    let odd = "odd\"}\n\u{1b}[2J";
    let mut review = scale_up();
    review["request"]["name"] = odd.into();
    review["request"]["kind"]["kind"] = odd.into();
    review["request"]["resource"]["resource"] = odd.into();
    let response = webhook.connect().await.unwrap().review(&review).await.unwrap();
    assert_eq!(response["allowed"], true);
    assert_eq!(webhook.log().len(), 2);
    assert!(!webhook.get("/metrics").await.1.contains("odd"));
}
