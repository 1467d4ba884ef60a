//! Wrong calls, and the help that prevents them.

use celld_state_sim::Fleet;

use crate::support::{call, on};

#[test]
fn a_wrong_call_exits_2_names_the_cause_and_reads_no_node() {
    let fleet = Fleet::start(1, 0).unwrap();
    let cases = [
        ("wait", "--expect-version"),
        ("wait --any-version --expect-version v1", "cannot be used with"),
        ("wait --any-version --timeout soon", "--timeout"),
        ("wait --any-version --interval 0s", "--interval"),
        ("wait --any-version --settle 5m", "--settle"),
        ("wait --expect-version=", "--expect-version"),
        ("status --deploy-json -", "empty"),
        ("status --max-bytes 0", "--max-bytes"),
        ("status --max-bytes 67108865", "--max-bytes"),
        ("status --engine v8", "--engine"),
        ("status -o yaml", "yaml"),
        ("status -A", "cannot be used with"),
        ("status --fleet chat", "cannot be used with"),
        ("status --node local@host:1", "host name"),
        ("status --node http://127.0.0.1:1/state", "--node"),
        ("status --node 127.0.0.1:65536", "--node"),
    ];
    for (arguments, cause) in cases {
        on(&fleet, arguments).run().refuses(cause);
    }
    assert_eq!(fleet[0].traffic().connections, 0);
}

#[test]
fn every_fleet_takes_no_flag_that_is_about_one() {
    for flags in ["-n shop", "--all", "--port 1", "--expect-version v1", "--record saved.json"] {
        call(&format!("status -A {flags}")).run().refuses("cannot be used with");
    }
}

#[test]
fn a_fleet_must_be_named_in_full() {
    call("status").run().refuses("--node");
    call("status --resolve localhost:1").run().refuses("--expect-nodes");
    call("status --resolve localhost:1 --expect-nodes 0").run().refuses("--expect-nodes");
}

#[test]
fn deploy_json_must_be_what_celld_prints() {
    let fleet = Fleet::start(1, 0).unwrap();
    let wait = |input: &str| on(&fleet, "wait --timeout 1s --deploy-json -").input(input).run();
    wait(r#"{"worker":"chat","dry_run":false}"#).refuses("version");
    wait(r#"{"worker":"chat","version":"","dry_run":false}"#).refuses("version");
    wait("Deployed chat\n").refuses("--json");
}

#[test]
fn help_and_completions_know_every_command() {
    for arguments in [
        "--help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "completions powershell",
    ] {
        let commands = [
            "inspect",
            "status",
            "wait",
            "capacity",
            "replay",
            "dashboard",
            "webhook",
            "admit",
            "demo",
        ];
        commands
            .into_iter()
            .fold(call(arguments).run().exits(0), |outcome, command| outcome.prints(command));
    }
}
