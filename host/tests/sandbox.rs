//! The wasmtime engine, against modules that break the rules.

#![cfg(feature = "wasmtime")]

use std::time::Duration;

use celld_state::{DEFAULT_MAX_BYTES, FailureKind, MAX_BYTES_CEILING, RefusalKind};
use celld_state_host::{Client, Engine, EngineError, Fleet, Limits};
use celld_state_sim::{self as sim, Fault};
use futures_util::future::join_all;

/// Speaks the ABI, and does what the first letter of the body says. Left to itself, it answers.
const UNRULY: &str = r#"(module
  (memory (export "memory") 1)
  (global $used (mut i32) (i32.const 0))
  (data (i32.const 0) "{\"error\":{\"kind\":\"malformed\",\"message\":\"ok\"}}")
  (func (export "celld_abi_version") (result i32) (i32.const 1))
  (func (export "celld_input") (param i32) (result i32) (i32.const 1024))
  (func $is (param i32) (result i32) (i32.eq (local.get 0) (i32.load8_u (i32.const 1024))))
  (func $recurse (call $recurse))
  (func (export "celld_decode") (param i32) (result i64)
    ;; Trap on any trace of an earlier call, in a global or in memory, and then leave one.
    (if (i32.or (global.get $used) (i32.load (i32.const 512))) (then unreachable))
    (global.set $used (i32.const 1))
    (i32.store (i32.const 512) (i32.const 1))
    (if (call $is (i32.const 0x74 (; t ;))) (then unreachable))
    (if (call $is (i32.const 0x6c (; l ;))) (then (loop (br 0))))
    (if (call $is (i32.const 0x6d (; m ;))) (then (loop (drop (memory.grow (i32.const 16))) (br 0))))
    (if (call $is (i32.const 0x72 (; r ;))) (then (call $recurse)))
    (if (call $is (i32.const 0x6f (; o ;))) (then (return (i64.const -1))))
    (if (call $is (i32.const 0x67 (; g ;))) (then (return (i64.const 9))))
    (i64.const 45)))"#;

const LIMITS: Limits = Limits { memory_bytes: 8 << 20, deadline: Duration::from_secs(1) };

async fn load(module: &str, limits: Limits) -> Result<Engine, EngineError> {
    Engine::from_module(&wat::parse_str(module).unwrap(), limits).await
}

async fn ask(engine: &Engine, order: &str) -> Result<String, EngineError> {
    Ok(engine.decode(order.as_bytes(), DEFAULT_MAX_BYTES).await?.unwrap_err().message)
}

#[tokio::test]
async fn every_call_gets_a_fresh_instance() {
    let engine = load(UNRULY, LIMITS).await.unwrap();
    for _ in 0..100 {
        assert_eq!(ask(&engine, "answer").await.unwrap(), "ok");
    }
}

#[tokio::test]
async fn a_broken_call_costs_that_call_alone() {
    let engine = load(UNRULY, LIMITS).await.unwrap();
    let cases = [
        ("trap", "unreachable"),
        ("loop", "past its deadline"),
        ("memory without end", "out of memory"),
        ("recurse", "stack"),
        ("out of bounds", "outside its `memory`"),
        ("garbage", "not the ABI's JSON"),
    ];
    for (order, cause) in cases {
        let error = ask(&engine, order).await.unwrap_err().to_string();
        assert!(error.contains(cause), "{order}: {error}");
        assert_eq!(ask(&engine, "answer").await.unwrap(), "ok", "after {order}");
    }
}

#[tokio::test]
async fn a_loop_blocks_no_other_call_and_can_be_cancelled() {
    let engine =
        load(UNRULY, Limits { deadline: Duration::from_secs(60), ..LIMITS }).await.unwrap();
    // More rounds than the engine has slots, on a runtime with one thread.
    for _ in 0..50 {
        tokio::select! {
            biased;
            looped = ask(&engine, "loop") => panic!("the loop ended first: {looped:?}"),
            answer = ask(&engine, "answer") => assert_eq!(answer.unwrap(), "ok"),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn calls_beyond_the_slots_wait_their_turn() {
    // The answers wait for far longer than this, which doesn't count.
    let limits = Limits { deadline: Duration::from_millis(50), ..LIMITS };
    let engine = load(UNRULY, limits).await.unwrap();
    let orders = ["loop"; 40].into_iter().chain(["answer"; 200]);
    let answers = join_all(orders.map(|order| ask(&engine, order))).await;
    assert!(
        answers[..40].iter().all(|answer| *answer == Err(EngineError::Deadline)),
        "{answers:?}"
    );
    assert!(answers[40..].iter().all(|answer| *answer == Ok("ok".into())), "{answers:?}");
}

#[tokio::test]
async fn a_trap_on_one_body_costs_one_member() {
    let nodes = sim::Fleet::start(2, 0).unwrap();
    nodes[0].set_fault(Fault::Body("trap".into()));
    let fleet = Fleet::nodes(nodes.iter().map(|node| node.address().try_into().unwrap()));
    let evidence = fleet
        .with_client(Client::new().with_engine(load(UNRULY, LIMITS).await.unwrap()))
        .poll()
        .await;
    for reading in evidence.readings {
        let trapped = reading.member == nodes[0].address().to_string();
        assert_eq!(
            reading.state.unwrap_err().kind,
            if trapped { FailureKind::Engine } else { FailureKind::Malformed }
        );
    }
}

#[tokio::test]
async fn a_module_outside_the_abi_is_refused_when_it_is_loaded() {
    let later = UNRULY.replace("(result i32) (i32.const 1))", "(result i32) (i32.const 2))");
    assert_eq!(load(&later, LIMITS).await.unwrap_err(), EngineError::AbiVersion(2));

    let cases = [
        (UNRULY.replace("celld_abi_version", "version"), "celld_abi_version"),
        (UNRULY.replace("(module", r#"(module (import "env" "clock" (func))"#), "env::clock"),
        (UNRULY.replace("(module", "(module (func $spin (loop (br 0))) (start $spin)"), "deadline"),
        (UNRULY.replace(r#""memory") 1)"#, r#""memory") 1000)"#), "memory"),
    ];
    for (module, cause) in cases {
        let error = load(&module, LIMITS).await.unwrap_err();
        assert!(
            matches!(&error, EngineError::Load(message) if message.contains(cause)),
            "{cause}: {error}"
        );
    }
    assert!(matches!(Engine::from_module(b"<html>", LIMITS).await, Err(EngineError::Load(_))));
}

#[tokio::test]
async fn the_default_memory_cap_fits_the_largest_body() {
    let limits = Limits { deadline: Duration::from_secs(120), ..Limits::default() };
    let engine = Engine::from_module(celld_state_host::MODULE, limits).await.unwrap();
    let mut body = sim::Model::new(1).with_cells(300_000).body(0);
    body.resize(MAX_BYTES_CEILING, b' ');
    let state = engine.decode(&body, usize::MAX).await.unwrap().unwrap();
    assert_eq!(state.application.unwrap().resident_cells, 300_000);

    let repeats = format!("{{{}\"\":0}}", "\"\":0,".repeat(MAX_BYTES_CEILING / 5 - 2));
    let refusal = engine.decode(repeats.as_bytes(), usize::MAX).await.unwrap().unwrap_err();
    assert_eq!(refusal.kind, RefusalKind::DuplicateKey);

    body.push(b' ');
    assert_eq!(
        engine.decode(&body, usize::MAX).await.unwrap().unwrap_err().kind,
        RefusalKind::TooLarge
    );
}
