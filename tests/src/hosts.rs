//! Host names that only one program sees.

use std::{fs, process::Command};

use tempfile::TempDir;

/// A private `/etc/hosts`, and no DNS beside it.
pub struct Hosts(TempDir);

impl Hosts {
    /// `lines` are as in that file.
    pub fn new(lines: &str) -> Self {
        let hosts = Self(TempDir::new().unwrap());
        hosts.set_file("nsswitch.conf", "passwd: files\nhosts: files\n");
        hosts.set(lines);
        hosts
    }

    /// Replaces the names, for running programs too.
    pub fn set(&self, lines: &str) {
        self.set_file("hosts", &format!("127.0.0.1 localhost\n{lines}\n"));
    }

    /// Replaces a file of `/etc`.
    pub fn set_file(&self, name: &str, content: &str) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    /// `command`, with its arguments and variables, in a mount namespace that has these names.
    pub fn around(&self, command: &Command) -> Command {
        let script = r#"for file in "$0"/*; do
            mount --bind "$file" "/etc/${file##*/}" || exit 99; done; exec "$@""#;
        let mut outer = Command::new("unshare");
        outer.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(self.0.path());
        crate::run::wrap(&mut outer, command);
        // Without it, glibc gives only a name's first line.
        outer.env("RESOLV_MULTI", "on");
        outer
    }
}
