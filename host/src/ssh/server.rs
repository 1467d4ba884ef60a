//! One SSH server: where it is, and when to log in to it again.

use std::{
    collections::HashMap,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    time::Duration,
};

use celld_state::{Endpoint, Location};
use tokio::{
    net::UnixStream,
    sync::{Mutex, OnceCell},
    time::Instant,
};

use super::{
    Destination,
    login::{self, Login, LoginError, Prompts, Tunnel},
};
use crate::{resolve, transport::Call};

/// How long a failure to log in stands, so that polls don't become a flood of attempts.
const AFTER_FAILURE: Duration = Duration::from_secs(5);
/// The same when the server refused us. Servers ban clients that keep trying.
const AFTER_REFUSAL: Duration = Duration::from_secs(300);

pub(super) struct Server {
    destination: Destination,
    may_prompt: bool,
    /// The user's config for it, as `ssh -G` prints it.
    settings: OnceCell<HashMap<String, String>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    location: Option<Location>,
    session: Session,
}

#[derive(Default)]
enum Session {
    #[default]
    None,
    Open(Login),
    Failed {
        cause: String,
        until: Instant,
    },
}

impl Server {
    pub(super) fn new(destination: Destination, may_prompt: bool) -> Self {
        Self { destination, may_prompt, settings: OnceCell::new(), state: Mutex::default() }
    }

    async fn setting(&self, name: &str) -> Result<Option<&str>, String> {
        let settings = self.settings.get_or_try_init(|| login::settings(&self.destination)).await?;
        Ok(settings.get(name).map(String::as_str))
    }

    pub(super) async fn locate(&self) -> Location {
        let location = match self.look_up().await {
            Ok(location) => location,
            Err(cause) => return Location::Unresolved(cause),
        };
        // A login to the machine that the name used to mean must not speak for the new one.
        let mut state = self.state.lock().await;
        if state.location.as_ref() != Some(&location) {
            *state = State { location: Some(location.clone()), session: Session::None };
        }
        location
    }

    async fn look_up(&self) -> Result<Location, String> {
        let host = self.setting("hostname").await?.unwrap_or_default();
        let port = self.setting("port").await?.and_then(|port| port.parse().ok()).unwrap_or(22);
        // A proxy's command may hold a secret, and evidence must not.
        let command =
            self.setting("proxycommand").await?.map(|it| format!("command {:x}", digest(it)));
        match self.setting("proxyjump").await?.map(String::from).or(command) {
            Some(proxy) => Ok(Location::SshByProxy(format!("{host}:{port} through {proxy}"))),
            None => resolve::addresses(host, port).await.map(Location::Ssh),
        }
    }

    /// A stream to `listener`, as the server sees it. A login that has ended is made again.
    pub(super) async fn open(
        &self,
        listener: &Endpoint,
        call: &Call<'_>,
    ) -> Result<(UnixStream, Tunnel), String> {
        let session = &mut self.state.lock().await.session;
        match session {
            Session::Open(login) => match login.open(listener, call).await {
                Ok(opened) => return Ok(opened),
                Err(_) => *session = Session::None,
            },
            Session::Failed { cause, until } if Instant::now() < *until => {
                return Err(cause.clone());
            }
            Session::Failed { .. } | Session::None => {}
        }
        let (cause, pause) = match self.log_in().await {
            Ok(mut login) => {
                let opened = login.open(listener, call).await;
                *session = Session::Open(login);
                return opened;
            }
            Err(LoginError::Refused(cause)) => (cause, AFTER_REFUSAL),
            Err(LoginError::Failed(cause)) => (cause, AFTER_FAILURE),
        };
        *session = Session::Failed { cause: cause.clone(), until: Instant::now() + pause };
        Err(cause)
    }

    /// All hosts are tried at once without prompts. Those that need one then take turns.
    async fn log_in(&self) -> Result<Login, LoginError> {
        static TERMINAL: Mutex<()> = Mutex::const_new(());
        let forks = self.setting("forkafterauthentication").await.map_err(LoginError::Failed)?;
        let start = |prompts| Login::start(&self.destination, prompts, forks == Some("yes"));
        match start(Prompts::Never).await {
            Err(LoginError::Refused(_)) if self.may_prompt => {
                let _turn = TERMINAL.lock().await;
                start(Prompts::Allowed).await
            }
            result => result,
        }
    }
}

fn digest(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(text)
}
