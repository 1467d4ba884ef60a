//! Host names that only one program sees.

use std::{fs, process::Command};

use tempfile::TempDir;

/// A private `/etc/hosts`, and no DNS beside it.
pub struct Hosts(TempDir);

impl Hosts {
    /// `lines` are as in that file.
    pub fn new(lines: &str) -> Self {
        let hosts = Self(TempDir::new().unwrap());
        fs::write(hosts.0.path().join("nsswitch.conf"), "passwd: files\nhosts: files\n").unwrap();
        hosts.set(lines);
        hosts
    }

    /// Replaces the names, for running programs too.
    pub fn set(&self, lines: &str) {
        fs::write(self.0.path().join("hosts"), format!("127.0.0.1 localhost\n{lines}\n")).unwrap();
    }

    /// `command`, with its arguments and variables, in a mount namespace that has these names.
    pub fn around(&self, command: &Command) -> Command {
        let script = r#"for file in hosts nsswitch.conf; do
            mount --bind "$0/$file" "/etc/$file" || exit 99; done; exec "$@""#;
        let mut outer = Command::new("unshare");
        outer.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(self.0.path());
        outer.arg(command.get_program()).args(command.get_args());
        // Without it, glibc gives only a name's first line.
        outer.env("RESOLV_MULTI", "on");
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => outer.env(name, value),
                None => outer.env_remove(name),
            };
        }
        outer
    }
}
