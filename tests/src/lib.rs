//! What the tests that cross crates share.

pub mod browser;
pub mod cluster;
pub mod daemon;
pub mod dashboard;
pub mod hosts;
pub mod manual;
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
    sync::LazyLock,
};

/// `celld-state`, built from this checkout. `CELLD_STATE_BIN` names another.
pub fn binary() -> PathBuf {
    env::var_os("CELLD_STATE_BIN").map_or_else(|| built("celld-state"), PathBuf::from)
}

/// A command that runs a built example.
pub fn example(name: &str) -> Command {
    Command::new(built("examples").join(name))
}

/// Cargo builds no other package's programs for a test, so one that is lying there may be stale.
fn built(name: &str) -> PathBuf {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let test = env::current_exe().expect("the test program's path");
        let folder = test.ancestors().nth(2).expect("a target folder");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--quiet", "--workspace", "--bins", "--examples"]);
        cargo.args(folder.ends_with("release").then_some("--release"));
        // Build scripts watch the variables that Cargo sets for a test, and would run again.
        let of_this_package =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for (name, _) in
            env::vars_os().filter(|(name, _)| name.to_str().is_some_and(of_this_package))
        {
            cargo.env_remove(name);
        }
        assert!(cargo.status().expect("cargo runs").success(), "the workspace doesn't build");
        folder.into()
    });
    FOLDER.join(name)
}

/// A file or folder of real celld's output, which belongs to others and is not in this repository.
pub fn captures(path: &str) -> PathBuf {
    let folder = env::var_os("CELLD_STATE_CAPTURES").expect("CELLD_STATE_CAPTURES names a folder");
    Path::new(&folder).join(path)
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

/// A kubeconfig for a stand-in API server that speaks plain HTTP and asks for no credentials.
pub fn plain_kubeconfig(server: std::net::SocketAddr) -> String {
    let config = serde_json::json!({
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": format!("http://{server}")}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
    });
    config.to_string()
}
