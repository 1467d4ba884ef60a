//! A real SSH server on loopback, and an `ssh` whose config knows it.
//!
//! `sshd`, `ssh` and `ssh-keygen` must be on `PATH` (`need openssh` in `tests/tools.sh`).

use std::{
    env, fs,
    net::{SocketAddr, TcpListener},
    os::unix::fs::PermissionsExt,
    path::PathBuf,
    process::Command,
};

use tempfile::TempDir;
use tokio::net::TcpStream;

use crate::{
    daemon::Daemon,
    hosts::Hosts,
    net::fresh_loopback,
    run::{Ran, eventually},
};

/// The only user that the server knows.
pub const USER: &str = "deploy";

/// Serves until it is dropped. To the client's config, every host is this server.
pub struct Sshd {
    /// Where it listens.
    pub address: SocketAddr,
    /// The names that the server can resolve.
    pub hosts: Hosts,
    _daemon: Daemon,
    folder: TempDir,
}

impl Sshd {
    /// Starts a server that admits the client's key with these `authorized_keys` options.
    pub async fn start(key_options: &str) -> Self {
        // Nothing else uses this address, so its port stays free until it is taken.
        let address = TcpListener::bind((fresh_loopback(), 0)).unwrap().local_addr().unwrap();
        let folder = TempDir::new().unwrap();
        let (root, hosts) = (folder.path().display(), Hosts::new(""));
        let write = |name: &str, text: String| fs::write(folder.path().join(name), text).unwrap();
        fs::create_dir_all(folder.path().join("client/tmp")).unwrap();
        let mut public = Vec::new();
        for key in ["host_key", "client/key"] {
            let mut keygen = Command::new("ssh-keygen");
            keygen.args(["-q", "-t", "ed25519", "-N", "", "-f", key]).current_dir(&folder);
            Ran::of(keygen).await.exits(0);
            public.push(fs::read_to_string(folder.path().join(format!("{key}.pub"))).unwrap());
        }
        write("client/known_hosts", format!("server {}", public[0]));
        write("authorized_keys", format!("{key_options} {}", public[1]));
        let config = format!(
            "ListenAddress {address}\nHostKey {root}/host_key\nAuthorizedKeysFile {root}/authorized_keys
            PidFile none\nStrictModes no\nLogLevel VERBOSE\nMaxStartups 200\nPerSourcePenalties no\n"
        );
        write("config", config);
        write(
            "client/ssh",
            format!("#!/bin/sh\nexec {} -F {root}/client/config \"$@\"\n", which("ssh")),
        );
        fs::set_permissions(folder.path().join("client/ssh"), PermissionsExt::from_mode(0o755))
            .unwrap();

        // As a user of its own, it needs no account and no folder on this machine.
        hosts.set_file("passwd", &format!("{USER}:x:1000:1000::{root}:/bin/sh\n"));
        let mut sshd = Command::new("unshare");
        sshd.args(["--map-user=1000", "--map-group=1000", &which("sshd"), "-D", "-e", "-f"]);
        sshd.arg(folder.path().join("config"));
        let _daemon = Daemon::start(&hosts.around(&sshd), folder.path(), "log");
        let sshd = Self { address, hosts, _daemon, folder };
        sshd.set_client_config("");
        eventually(async || TcpStream::connect(address).await.map_err(|_| sshd.log())).await;
        sshd
    }

    /// Puts `lines` in front of the client's config, where they beat the rest.
    pub fn set_client_config(&self, lines: &str) {
        let (client, ip, port) =
            (self.client().display().to_string(), self.address.ip(), self.address.port());
        let config = format!(
            "{lines}\nHost *\nHostName {ip}\nPort {port}\nUser {USER}\nHostKeyAlias server
            IdentityFile {client}/key\nIdentitiesOnly yes\nIdentityAgent none
            UserKnownHostsFile {client}/known_hosts\nGlobalKnownHostsFile /dev/null\n"
        );
        fs::write(self.client().join("config"), config).unwrap();
    }

    /// The folder of the client's `ssh`, `config`, `key` and `known_hosts`.
    pub fn client(&self) -> PathBuf {
        self.folder.path().join("client")
    }

    /// Makes this client the `ssh` of `command`.
    pub fn configure(&self, command: &mut Command) {
        let path = format!("{}:{}", self.client().display(), env::var("PATH").unwrap());
        command.env("PATH", path).env("TMPDIR", self.client().join("tmp"));
    }

    /// All that the server has logged.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    /// How many times it has let someone in.
    pub fn logins(&self) -> usize {
        self.log().matches("Accepted publickey").count()
    }

    /// The id and the command line of each process of this client.
    pub fn client_processes(&self) -> Vec<(String, String)> {
        let process = |entry: fs::DirEntry| {
            let line = fs::read_to_string(entry.path().join("cmdline")).ok()?.replace('\0', " ");
            let is_ours = line.contains(self.client().to_str()?);
            is_ours.then(|| (entry.file_name().to_string_lossy().into(), line))
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(process).collect()
    }
}

fn which(program: &str) -> String {
    let path = env::var_os("PATH").unwrap();
    let found = env::split_paths(&path).map(|folder| folder.join(program)).find(|it| it.exists());
    found.unwrap_or_else(|| panic!("no {program}: run tests/reach/run")).display().to_string()
}
