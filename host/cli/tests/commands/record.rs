//! The evidence of a failure: what `wait` and `capacity` save, and how a record is written.

use std::{fs, os::unix::fs::PermissionsExt};

use celld_state_sim::Fleet;

use crate::support::{BINARY, Call, ENGINES, NEW, OLD, Scratch, call, on};

#[test]
fn a_wait_saves_its_last_verdict_however_it_ends() {
    let (fleet, scratch) = (Fleet::start(2, 0).unwrap(), Scratch::new());
    let record = scratch.path("evidence.json");
    for engine in ENGINES {
        let wait = |flags: String| {
            on(&fleet, &format!("wait -o json --engine {engine} {flags} --record")).arg(&record)
        };
        let replay = |code| {
            call("replay -o json --engine").arg(engine).arg(&record).run().exits(code).stdout
        };

        assert_eq!(wait(format!("--expect-version {OLD}")).run().exits(0).stdout, replay(0));
        assert_eq!(
            wait(format!("--expect-version {NEW} --timeout 0s")).run().exits(1).stdout,
            replay(1)
        );

        fs::remove_file(&record).unwrap();
        let mut running = wait(format!("--expect-version {NEW}")).start();
        running.until_it_says("UnexpectedVersion");
        running.signal("TERM");
        assert_eq!(running.finish().exits(130).prints("UnexpectedVersion").stdout, replay(1));
    }
}

#[test]
fn a_failed_wait_says_its_cause_once_and_where_the_reason_is() {
    let fleet = Fleet::start(2, 0).unwrap();
    fleet[1].update(|node| node.fails_to_adopt = true);
    fleet.deploy(NEW);
    let failed =
        on(&fleet, &format!("wait --timeout 300ms --interval 20ms --expect-version {NEW}")).run();
    let log = failed.exits(1).says("the reason is in that node's log").stderr;
    assert_eq!(log.matches("not the expected").count(), 1, "{log}");
}

#[test]
fn a_replay_of_capacity_answers_the_same_question() {
    let (fleet, scratch) = (Fleet::start(2, 0).unwrap(), Scratch::new());
    fleet[0].update(|node| node.load.pressured = true);
    let live = on(&fleet, "capacity --record").arg(scratch.path("saved")).run().exits(1);
    for engine in ENGINES {
        assert_eq!(call("replay --engine").arg(engine).arg(scratch.path("saved")).run(), live);
    }
}

#[test]
fn a_failed_write_leaves_the_old_record_whole_and_nothing_else() {
    let (fleet, scratch) = (Fleet::start(2, 0).unwrap(), Scratch::new());
    let record = scratch.file("evidence.json", "the old record");
    // A limit on the size of files fails a write as a full disk does.
    let full =
        Call::of("sh").args(["-c", r#"trap "" XFSZ && ulimit -f 1 && exec "$@""#, "sh", BINARY]);
    let outcome =
        full.args(["status", "--node", &fleet.address_list(), "--record"]).arg(&record).run();
    outcome.exits(2).says("can't record").prints("Converged");
    assert_eq!(fs::read_to_string(&record).unwrap(), "the old record");
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 1);
}

#[test]
fn a_record_keeps_the_old_files_permissions_and_follows_a_link() {
    let (fleet, scratch) = (Fleet::start(1, 0).unwrap(), Scratch::new());
    let (record, link) = (scratch.file("evidence.json", ""), scratch.path("latest"));
    fs::set_permissions(&record, fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink(&record, &link).unwrap();
    on(&fleet, "status --record").arg(&link).run().exits(0);
    call("replay").arg(&record).run().exits(0);
    assert_eq!(fs::metadata(&record).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_dash_records_to_standard_output() {
    let (fleet, scratch) = (Fleet::start(1, 0).unwrap(), Scratch::new());
    let script = r#"cd "$1" && exec "$0" status --node "$2" --record -"#;
    let status =
        Call::of("sh").args(["-c", script, BINARY]).arg(scratch.path("")).arg(fleet.address_list());
    let evidence = status.run().exits(0).says("Converged").stdout;
    call("replay -").input(evidence).run().exits(0);
    assert_eq!(fs::read_dir(scratch.path("")).unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn sixty_megabytes_of_junk_are_refused_within_512_mib_wherever_they_lie() {
    let (scratch, junk) = (Scratch::new(), format!("[{}0]", "[],0,".repeat(12_000_000)));
    for (before, after) in [
        (r#"{"junk":"#, "}"),
        (r#"{"readings":[{"junk":"#, "}]}"),
        (r#"{"readings":[{"state":{"capacity":{"junk":"#, "}}}]}"),
    ] {
        let capped =
            Call::of("sh").args(["-c", r#"ulimit -d 524288 && exec "$0" replay "$1""#, BINARY]);
        capped.arg(scratch.file("junk", [before, &junk, after].concat())).run().refuses("evidence");
    }
}
