//! `wait` after a deploy: apps of several Workers, and output as pipelines really print it.

use std::io::{self, Read, Write};

use celld_state_sim::{Fault, Fleet, Model, Node, Runtime};

use crate::support::{BINARY, Call, ENGINES, NEW, OLD, Scratch, call, deploy_json, on};

const WORKING_FORM: &str = "{ deploy; reload; } | celld-state wait --deploy-json - …";

/// Two stock nodes whose primary, `chat`, binds `api`.
fn co_hosting() -> Fleet {
    let model = Model::new(1).with_runtime(Runtime::Stock).with_co_hosted("api", "a1");
    (0..2).map(|_| Node::start(model.clone()).unwrap()).collect()
}

fn both_deploys() -> String {
    deploy_json("api", "a2", false) + &deploy_json("chat", OLD, false)
}

fn wait(fleet: &Fleet, engine: &str, flags: &str) -> Call {
    on(fleet, &format!("wait -o json --interval 20ms --engine {engine} {flags}"))
}

#[test]
fn a_changed_co_hosted_worker_passes_only_once_every_node_has_reloaded() {
    for engine in ENGINES {
        let (fleet, scratch) = (co_hosting(), Scratch::new());
        let record = scratch.path("evidence.json");
        let (mut wait, mut pipe) =
            wait(&fleet, engine, "--deploy-json - --record").arg(&record).start_piped();
        // A reload while the build still runs is before the deploy, and proves nothing.
        wait.outlasts_polls(&fleet[0], 1);
        fleet.update(Model::reload);
        wait.outlasts_polls(&fleet[0], 3);

        fleet.update(|node| node.deploy_co_hosted("api", "a2"));
        pipe.write_all(both_deploys().as_bytes()).unwrap();
        wait.outlasts_polls(&fleet[0], 3);
        fleet[0].update(Model::reload);
        wait.outlasts_polls(&fleet[0], 3);
        drop(pipe);
        wait.until_it_says(
            "AdoptionUnseen: members may still run old code: POST /reload each node",
        );
        wait.outlasts_polls(&fleet[0], 3);

        fleet[1].update(Model::reload);
        let live = wait.finish().exits(0).prints("co-hosted `api`");
        assert!(fleet.iter().all(|node| node.model().co_hosted_version("api") == Some("a2")));
        assert!(fleet.iter().all(|node| node.traffic().request_lines.keys().eq(["GET /state"])));
        assert_eq!(
            call("replay -o json --engine").arg(engine).arg(&record).run().exits(0).stdout,
            live.stdout
        );
    }
}

#[test]
fn output_that_is_already_there_is_measured_from_the_first_poll() {
    // Neither of these nodes shows a co-hosted Worker, so only the input asks for proof.
    let plain = Fleet::start(2, 0).unwrap();
    for engine in ENGINES {
        for (fleet, input) in
            [(&co_hosting(), deploy_json("chat", OLD, false)), (&plain, both_deploys())]
        {
            let outcome = wait(fleet, engine, "--timeout 200ms --deploy-json -").input(input).run();
            outcome.exits(3).reports("AdoptionUnseen");
        }
    }
}

#[test]
fn a_file_gives_no_baseline_so_the_wait_refuses_as_soon_as_it_needs_one() {
    let (scratch, plain) = (Scratch::new(), Fleet::start(1, 0).unwrap());
    let (one, two) =
        (scratch.file("one", deploy_json("chat", NEW, false)), scratch.file("two", both_deploys()));
    for engine in ENGINES {
        wait(&co_hosting(), engine, "--deploy-json")
            .arg(&one)
            .run()
            .says("`api`")
            .refuses(WORKING_FORM);
        wait(&plain, engine, "--deploy-json").arg(&two).run().refuses(WORKING_FORM);
    }
    assert_eq!(plain[0].traffic().requests, 0);

    let (fleet, record) = (co_hosting(), scratch.file("record", "an earlier run's evidence"));
    let recording = wait(&fleet, "native", "--record").arg(&record);
    recording.arg("--deploy-json").arg(&one).run().refuses(WORKING_FORM);
    call("replay -o json").arg(&record).run().exits(1).reports("UnexpectedVersion");

    let redirected =
        Call::of("sh").args(["-c", r#"exec "$0" wait --deploy-json - --node "$1" <"$2""#, BINARY]);
    redirected.arg(co_hosting().address_list()).arg(&one).run().refuses(WORKING_FORM);
}

#[test]
fn since_asks_any_fleet_for_proof_with_any_expectation() {
    let scratch = Scratch::new();
    let (before, deploys) = (scratch.path("before.json"), scratch.file("deploys", both_deploys()));
    let from_file = format!("--deploy-json {}", deploys.display());
    let expectations = ["--any-version", &format!("--expect-version {OLD}"), &from_file];
    for (engine, expect) in ENGINES.into_iter().cycle().zip(expectations) {
        let fleet = Fleet::start(3, 0).unwrap();
        fleet[2].set_fault(Fault::Recovering);
        on(&fleet, "status --record").arg(&before).run().exits(3);
        fleet[2].clear_fault();
        fleet[0].update(Model::reload);
        fleet[1].restart();
        fleet[2].update(Model::reload);

        // The baseline couldn't read the third node, so that reload went unseen.
        let mut wait = wait(&fleet, engine, &format!("{expect} --since")).arg(&before).start();
        wait.until_it_says(&format!("node; {}: no adoption", fleet[2].address()));
        fleet[2].update(Model::reload);
        assert_eq!(wait.finish().exits(0).reports("Converged")["reloaded"], true);
    }
}

#[test]
fn a_script_that_fails_after_the_co_hosted_worker_is_false_at_once() {
    for engine in ENGINES {
        let fleet = co_hosting();
        let (mut wait, mut pipe) = wait(&fleet, engine, "--deploy-json -").start_piped();
        wait.outlasts_polls(&fleet[0], 2);
        pipe.write_all(b"Current Version ID: a2\n").unwrap();
        wait.outlasts_polls(&fleet[0], 3);
        fleet.update(|node| node.deploy_worker("api", "a2"));
        drop(pipe);
        wait.finish()
            .exits(1)
            .prints("`api` was deployed last, so it replaces `chat`")
            .reports("PrimaryReplaced");
    }
}

#[test]
fn an_expected_version_alone_passes_and_names_what_it_doesnt_vouch_for() {
    for engine in ENGINES {
        let outcome = wait(&co_hosting(), engine, &format!("--expect-version {OLD}")).run();
        outcome.exits(0).prints("the co-hosted `api` went unchecked");
    }
}

#[test]
fn the_deploy_is_found_among_a_builds_output_and_colour_codes() {
    let fleet = Fleet::start(1, 0).unwrap();
    let noise =
        "\x1b[32mbuilding\x1b[0m 10%\rbuilding 100%\r\n{\"level\":\"info\",\"version\":\"1\"}\n";
    let text = format!("\x1b[1mCurrent Version ID:\x1b[0m \x1b[36m{OLD}\x1b[0m\r\n");
    let row = format!("{}{}", ".".repeat(300_000), deploy_json("chat", OLD, false));
    for (engine, deploy) in ENGINES.into_iter().zip([text, row]) {
        let log = [noise.as_bytes(), b"caf\xe9\n", deploy.as_bytes(), noise.as_bytes()].concat();
        wait(&fleet, engine, "--deploy-json -").input(log).run().exits(0);
        let other = wait(&fleet, engine, "--timeout 0s --deploy-json -")
            .input(deploy_json("blog", NEW, false));
        other.run().exits(1).prints("serves the Worker `chat`, not the expected `blog`");
    }
    let status = |input: &str| on(&fleet, "status --deploy-json -").input(input).run();
    status(noise).refuses("no deploy");
    status(&format!("Current Version ID: {OLD} (dry run; nothing written)")).refuses("dry run");
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_larger_than_its_memory_is_read_to_its_end() {
    let fleet = Fleet::start(1, 0).unwrap();
    let log =
        io::repeat(b'.').take(300 << 20).chain(io::Cursor::new(deploy_json("chat", OLD, false)));
    let capped = Call::of("sh").args(["-c", r#"ulimit -d 131072 && exec "$@""#, "sh", BINARY]);
    capped
        .args(["wait", "--deploy-json", "-", "--node", &fleet.address_list()])
        .input_from(log)
        .run()
        .exits(0);
}

#[test]
fn the_timeout_starts_when_the_pipe_ends() {
    let fleet = Fleet::start(1, 0).unwrap();
    let (mut wait, mut pipe) =
        wait(&fleet, "native", "--timeout 100ms --deploy-json -").start_piped();
    pipe.write_all(deploy_json("chat", NEW, false).as_bytes()).unwrap();
    wait.outlasts_polls(&fleet[0], 15);
    fleet.deploy(NEW);
    drop(pipe);
    wait.finish().exits(0);
}

#[test]
fn a_wrong_call_lets_the_deploy_run_to_its_end() {
    for flags in ["--nod 127.0.0.1:1", "--node 127.0.0.1:1 --since /nonexistent"] {
        let script = format!(
            r#"{{ sleep 0.3; seq 100000 && echo deployed >&2; }} | "$0" wait --deploy-json - {flags}"#
        );
        Call::of("sh").args(["-c", &script, BINARY]).run().refuses("deployed");
    }
}
