//! The manual, followed from its very text on simulated nodes. The tasks that need a bucket, a
//! cluster or the image are with those tests.

mod reference;
mod restart;
mod workers;

use std::{env, fs, os::unix::fs::PermissionsExt, process::Command};

use celld_state_sim::{Fleet, Runtime};
use celld_state_tests::{binary, manual, net::fresh_loopback};
use tempfile::TempDir;

/// Three stock nodes on the usual port, and a folder whose programs come first.
struct Machines {
    fleet: Fleet,
    folder: TempDir,
}

impl Machines {
    /// The folder has `celld-state`, and a script that stands in for `program`.
    fn with(program: &str, script: &str) -> Self {
        let fleet = Fleet::bind((0..3).map(|_| (fresh_loopback(), 8081)), 0).unwrap();
        fleet.update(|node| node.runtime = Runtime::Stock);
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(program), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(folder.path().join(program), PermissionsExt::from_mode(0o755)).unwrap();
        std::os::unix::fs::symlink(binary(), folder.path().join("celld-state")).unwrap();
        Self { fleet, folder }
    }

    fn hosts(&self) -> Vec<String> {
        self.fleet.iter().map(|node| node.address().ip().to_string()).collect()
    }

    fn shell(&self, task: &str) -> Command {
        let mut shell = Command::new("bash");
        shell.args(["-c", manual::task(task)]).current_dir(&self.folder);
        shell
            .env("PATH", format!("{}:{}", self.folder.path().display(), env::var("PATH").unwrap()));
        shell.env("NODES", self.hosts().join(",")).env("no_proxy", "*");
        shell
    }
}
