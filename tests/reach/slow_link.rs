//! The time that a call has.

use std::time::{Duration, Instant};

use celld_state_sim::{Fault, Fleet};
use celld_state_tests::{run::Ran, slow_link::SlowLink, sshd::Sshd};

use crate::support::{command, run};

#[tokio::test]
async fn members_that_share_a_slow_link_are_each_read_once_and_a_hung_one_is_still_missed() {
    let fleet = Fleet::start(31, 1000).unwrap();
    fleet[30].set_fault(Fault::Hang);
    let link = SlowLink::to(fleet.addresses()).await;
    let began = Instant::now();
    let report = run(&format!("status -o json --node {}", link.address_list())).await;
    let report = report.exits(3).says("timed out").json();
    assert_eq!(report["application"]["observedNodes"], 30, "{report:#}");
    assert!(fleet.iter().all(|node| node.traffic().requests == 1));
    assert!(began.elapsed() > SlowLink::own_time(30 * 210_000), "the link wasn't slow");
}

#[tokio::test]
#[ignore = "needs sshd: run tests/run"]
async fn members_that_share_one_login_over_a_slow_link_are_all_read() {
    let (sshd, fleet) = (Sshd::start("").await, Fleet::start(30, 1000).unwrap());
    let link = SlowLink::to(vec![sshd.address]).await;
    let (jump_host, nodes) = (link.address_list(), fleet.address_list());
    let mut status = command(&format!("status --via ssh://{jump_host} --node {nodes}"));
    sshd.configure(&mut status);
    Ran::of(status).await.exits(0);
}

#[tokio::test]
async fn read_timeout_sets_the_time_of_each_call() {
    let fleet = Fleet::start(1, 10).unwrap();
    fleet[0].set_fault(Fault::Delay(Duration::from_millis(2500)));
    let status =
        async |flags| run(&format!("status --node {} {flags}", fleet.address_list())).await;
    let (default, longer, shorter) =
        tokio::join!(status(""), status("--read-timeout 1m"), status("--read-timeout 300ms"));
    default.exits(3).says("within 2.0 s");
    longer.exits(0);
    shorter.exits(3).says("within 0.3 s");
    for wrong in ["--read-timeout 0s", "--read-timeout 61s", "--read-timeout 5"] {
        status(wrong).await.exits(2).says("--read-timeout");
    }
}
