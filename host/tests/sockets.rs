//! The transport and the poll, against simulated nodes on real sockets.

use std::{
    net::Ipv6Addr,
    num::NonZeroUsize,
    time::{Duration, Instant},
};

use celld_state::{DEFAULT_MAX_BYTES, FailureKind, MemberReason, NodeRow, Reason};
use celld_state_host::{Address, Client, Fleet, Report};
use celld_state_sim::{self as sim, Fault, Model, Node};
use futures_util::future::join_all;

/// The contract is 2.5 s. The slack is for a loaded machine, and too little for a second time-out.
const DEADLINE: Duration = Duration::from_millis(3900);

fn address(node: &Node) -> Address {
    node.address().try_into().unwrap()
}

fn fleet(nodes: &[Node]) -> Fleet {
    Fleet::nodes(nodes.iter().map(address))
}

fn row<'a>(report: &'a Report, node: &Node) -> &'a NodeRow {
    report.application.nodes.iter().find(|row| row.name == node.address().to_string()).unwrap()
}

/// A client whose time-out can't be what closes a socket.
fn patient() -> Client {
    Client::new().with_timeout(Duration::from_secs(3600))
}

async fn until(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// One member of three has the fault: it alone is missed, in time, for a cause that is named.
async fn costs_one_member(fault: Fault, kind: FailureKind, cause: &str) {
    let nodes = sim::Fleet::start(3, 10).unwrap();
    nodes[1].set_fault(fault);
    let start = Instant::now();
    let evidence = fleet(&nodes).poll().await;
    assert!(start.elapsed() < DEADLINE, "{:?}", start.elapsed());

    let failures = evidence.readings.iter().filter_map(|reading| reading.state.as_ref().err());
    assert_eq!(failures.map(|failure| failure.kind).collect::<Vec<_>>(), [kind]);
    let report = evidence.convergence();
    assert_eq!(report.condition.reason, Reason::IncompleteCoverage);
    assert_eq!(report.application.observed_nodes, 2);

    let missed = row(&report, &nodes[1]);
    let unsupported = kind == FailureKind::NotImplemented;
    assert_eq!(
        missed.reason,
        if unsupported { MemberReason::Unsupported } else { MemberReason::Unavailable }
    );
    assert!(missed.message.as_ref().unwrap().contains(cause), "{missed:?}");
    assert!(report.condition.message.contains(&missed.name), "{}", report.condition.message);
    assert!(!format!("{report:?}").contains("Room:"), "a cell id is quoted: {report:?}");

    for node in nodes.iter() {
        until("the socket is closed", || node.traffic().open_connections == 0).await;
        let traffic = node.traffic();
        assert!(
            traffic.requests <= 1 && traffic.request_lines.keys().all(|line| line == "GET /state"),
            "{traffic:?}"
        );
    }
}

macro_rules! faults {
    ($($name:ident: $fault:expr => $kind:ident, $cause:literal;)*) => {$(
        #[tokio::test]
        async fn $name() {
            costs_one_member($fault, FailureKind::$kind, $cause).await;
        }
    )*};
}

faults! {
    a_hang: Fault::Hang => Timeout, "timed out";
    a_body_that_trickles: Fault::Trickle => Timeout, "timed out";
    an_endless_chunked_body: Fault::Endless => TooLarge, "over the limit";
    one_byte_over_the_limit: Fault::PadTo(DEFAULT_MAX_BYTES + 1) => TooLarge, "1048576";
    a_body_shorter_than_its_content_length: Fault::ShortBody => Connection, "cut off";
    a_redirect_to_another_path: Fault::Redirect("/elsewhere".into()) => Status, "redirect";
    a_node_that_is_recovering: Fault::Recovering => Status, "503";
    a_celld_that_wants_a_token: Fault::Status(401) => Status, "wants credentials";
    a_good_body_under_501: Fault::Status(501) => NotImplemented, "501";
    a_good_body_under_206: Fault::Status(206) => Status, "206";
    a_refused_connection: Fault::Refuse => Connection, "--internal-listen";
    a_connection_closed_without_an_answer: Fault::HangUp => Connection, "no HTTP response";
    a_stopped_actor: Fault::ActorStopped => NodeError, "actor_stopped";
    a_repeated_cell: Fault::Body(br#"{"Room:a":1,"Room:a":1}"#.into()) => DuplicateKey, "key";
}

#[tokio::test]
async fn a_redirect_to_another_node_is_not_followed() {
    let other = Node::start(Model::new(9)).unwrap();
    let location = format!("http://{}/state", other.address());
    costs_one_member(Fault::Redirect(location), FailureKind::Status, "never followed").await;
    assert_eq!(other.traffic().connections, 0);
}

#[tokio::test]
async fn what_is_unusual_but_right_is_observed() {
    let nodes = sim::Fleet::start(3, 10).unwrap();
    nodes[0].set_fault(Fault::PadTo(DEFAULT_MAX_BYTES));
    nodes[1].set_fault(Fault::Delay(Duration::from_millis(200)));
    nodes[2].update(|node| node.load.draining = true);
    let report = fleet(&nodes).convergence().await.unwrap();
    assert!(report.is_converged(), "{}", report.condition.message);
}

#[tokio::test]
async fn a_control_only_node_is_unsupported() {
    let nodes = sim::Fleet::start(1, 0).unwrap();
    nodes[0].set_fault(Fault::ControlOnly);
    let report = fleet(&nodes).convergence().await.unwrap();
    assert_eq!(row(&report, &nodes[0]).reason, MemberReason::Unsupported);
}

#[tokio::test]
async fn ipv6_works() {
    let node = Node::bind((Ipv6Addr::LOCALHOST, 0), Model::new(1).with_cells(7)).unwrap();
    let address = format!("[::1]:{}", node.address().port()).parse().unwrap();
    assert_eq!(Client::new().state(address).await.unwrap().application.unwrap().resident_cells, 7);
}

#[test]
fn a_host_name_is_refused_with_the_reason() {
    let error = "localhost:8081".parse::<Address>().unwrap_err().to_string();
    assert!(error.contains("host name") && error.contains("load balancer"), "{error}");
}

#[tokio::test]
async fn a_connection_that_the_node_closed_while_idle_is_no_failure() {
    let (node, client) = (Node::start(Model::new(1)).unwrap(), Client::new());
    for _ in 0..20 {
        client.state(address(&node)).await.unwrap();
        node.close_connections();
    }
}

#[tokio::test]
async fn dropping_a_call_closes_its_socket() {
    for fault in [Fault::Hang, Fault::Trickle] {
        let (node, client) = (Node::start(Model::new(1).with_cells(100)).unwrap(), patient());
        node.set_fault(fault);
        tokio::select! {
            state = client.state(address(&node)) => panic!("it answered: {state:?}"),
            () = until("the request arrives", || node.traffic().requests == 1) => {}
        }
        until("the socket is closed", || node.traffic().open_connections == 0).await;
    }
}

#[tokio::test]
async fn dropping_a_poll_closes_every_socket() {
    let nodes = sim::Fleet::start(5, 0).unwrap();
    let gates: Vec<_> = nodes.iter().map(Node::hold).collect();
    let fleet = fleet(&nodes).with_client(patient());
    tokio::select! {
        evidence = fleet.poll() => panic!("it answered: {evidence:?}"),
        _ = join_all(gates.iter().map(sim::Gate::reached)) => {}
    }
    until("the sockets are closed", || {
        nodes.iter().all(|node| node.traffic().open_connections == 0)
    })
    .await;
}

#[tokio::test]
async fn no_more_members_are_read_at_once_than_allowed() {
    let nodes = sim::Fleet::start(10, 0).unwrap();
    let gates: Vec<_> = nodes.iter().map(Node::hold).collect();
    let fleet =
        fleet(&nodes).with_client(patient().with_concurrency(NonZeroUsize::new(4).unwrap()));
    let poll = tokio::spawn(async move { fleet.convergence().await.unwrap() });

    let requests = || nodes.iter().map(|node| node.traffic().requests).sum::<u64>();
    until("four requests arrive", || requests() >= 4).await;
    // Waiting longer could only make a fifth more likely to show.
    tokio::time::sleep(Duration::from_millis(200)).await;
    assert_eq!(requests(), 4);
    drop(gates);
    assert!(poll.await.unwrap().is_converged());
}

#[tokio::test]
async fn forty_hung_members_of_a_hundred_cost_one_time_out() {
    let nodes = sim::Fleet::start(100, 10).unwrap();
    nodes[..40].iter().for_each(|node| node.set_fault(Fault::Hang));
    let start = Instant::now();
    let report = fleet(&nodes).convergence().await.unwrap();
    assert!(start.elapsed() < DEADLINE, "{:?}", start.elapsed());
    assert_eq!((report.application.observed_nodes, report.application.unavailable_nodes), (60, 40));
    assert!(nodes[40..].iter().all(|node| row(&report, node).reason == MemberReason::Converged));
}
