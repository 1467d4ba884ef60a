//! Reads members through the system's `ssh`, so that the user's config, agent and known hosts apply.

mod destination;
mod login;
mod server;

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use celld_state::{Endpoint, Failure, FailureKind, Location};

pub use self::destination::{Destination, DestinationError};
use self::server::Server;
use crate::{
    budget::lock,
    transport::{Answer, Call, refused},
};

/// Far longer than a restart keeps a member off the list.
const IDLE: Duration = Duration::from_secs(3600);

/// Each server, and when it was last used.
type Servers = HashMap<Destination, (Arc<Server>, Instant)>;

/// A way to members through SSH. It logs in once to each host, runs no command there, and logs
/// out when its last clone is dropped or this process ends.
#[derive(Clone)]
pub struct Ssh {
    jump_host: Option<Destination>,
    may_prompt: bool,
    servers: Arc<Mutex<Servers>>,
}

impl Ssh {
    /// Logs in to each member's own host. There it dials the port on loopback or, if that is
    /// refused, at the member's own address.
    pub fn to_each_host() -> Self {
        Self { jump_host: None, may_prompt: false, servers: Arc::default() }
    }

    /// Logs in to one host, which resolves and dials each member's address.
    pub fn through(jump_host: Destination) -> Self {
        Self { jump_host: Some(jump_host), ..Self::to_each_host() }
    }

    /// Lets `ssh` ask on the terminal for a password, a passphrase or trust in a new host.
    pub fn with_prompts(self, may_prompt: bool) -> Self {
        Self { may_prompt, ..self }
    }

    fn server(&self, member: &Endpoint) -> Arc<Server> {
        let destination = self.jump_host.clone().unwrap_or_else(|| Destination::of(member));
        let mut servers = lock(&self.servers);
        let (server, last_used) = servers.entry(destination).or_insert_with_key(|destination| {
            (Arc::new(Server::new(destination.clone(), self.may_prompt)), Instant::now())
        });
        *last_used = Instant::now();
        Arc::clone(server)
    }

    /// Which machine `member` is on, as far as can be told from here.
    pub(crate) async fn locate(&self, member: &Endpoint) -> Location {
        match self.jump_host {
            Some(_) => Location::JumpHost,
            None => self.server(member).locate().await,
        }
    }

    /// Logs out of the hosts that no poll has listed for long.
    pub(crate) fn leave_former_members(&self) {
        if self.jump_host.is_none() {
            lock(&self.servers).retain(|_, (_, last_used)| last_used.elapsed() < IDLE);
        }
    }

    pub(crate) async fn get_state<'a>(
        &self,
        member: &Endpoint,
        call: &Call<'a>,
    ) -> Result<Answer<'a>, Failure> {
        let server = self.server(member);
        let loopback = format!("localhost:{}", member.port()).parse().expect("it is a name");
        let first = (self.jump_host.is_none() && !member.is_loopback()).then_some(&loopback);
        let exchange = async {
            let mut causes = String::new();
            for listener in first.into_iter().chain([member]) {
                let (stream, tunnel) =
                    call.untimed(server.open(listener, call)).await.map_err(failure)?;
                let result = call.get_state(stream, member).await;
                // When the server can't connect, the stream merely ends and `ssh` logs why.
                match (!call.was_answered()).then(|| tunnel.refusals()).flatten() {
                    Some(logged) => causes = logged,
                    None => return result,
                }
            }
            Err(failure(match causes.ends_with("Connection refused") {
                true => format!("{causes}: {}", refused("direct")),
                false => causes,
            }))
        };
        call.within(FailureKind::Timeout, exchange).await
    }
}

fn failure(cause: String) -> Failure {
    let message = format!("ssh: {}", cause.trim_start_matches("ssh: "));
    Failure { kind: FailureKind::Ssh, message }
}

impl fmt::Debug for Ssh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ssh").field("jump_host", &self.jump_host).finish_non_exhaustive()
    }
}
