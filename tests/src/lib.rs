//! What the tests that cross crates share.

pub mod browser;
pub mod cluster;
pub mod daemon;
pub mod dashboard;
pub mod hosts;
pub mod minio;
pub mod net;
pub mod pki;
pub mod proxy;
pub mod relay;
pub mod review;
pub mod run;
pub mod slow_link;
pub mod soak;
pub mod sshd;
pub mod webhook;

use std::{
    env,
    path::{Path, PathBuf},
    process::Command,
};

/// The built `celld-state`, which `cargo test --workspace` puts one folder above the test programs.
/// `CELLD_STATE_BIN` names another.
pub fn binary() -> PathBuf {
    env::var_os("CELLD_STATE_BIN").map_or_else(|| built("celld-state"), PathBuf::from)
}

/// A command that runs a built example.
pub fn example(name: &str) -> Command {
    Command::new(built("examples").join(name))
}

fn built(name: &str) -> PathBuf {
    let test = env::current_exe().expect("the test program's path");
    test.ancestors().nth(2).expect("a target folder").join(name)
}

/// A command that runs [`binary`].
pub fn celld_state() -> Command {
    Command::new(binary())
}

/// The same under a limit, such as `-n 1024`, that it can't raise.
pub fn celld_state_under(ulimit: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"ulimit {ulimit} && exec "$0" "$@""#)]).arg(binary());
    shell
}

/// Points `command` at this kubeconfig, and at no cluster or proxy that the machine's environment names.
pub fn with_kubeconfig(mut command: Command, kubeconfig: &Path) -> Command {
    for name in ["KUBERNETES_SERVICE_HOST", "HELM_KUBEAPISERVER", "HTTPS_PROXY", "https_proxy"] {
        command.env_remove(name);
    }
    command.env("KUBECONFIG", kubeconfig);
    command
}
