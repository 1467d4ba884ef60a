//! Servers that no test leaves behind.

use std::{
    fs::File,
    path::Path,
    process::{Child, Command, Stdio},
};

/// A shell that kills its program when its input closes, so that none outlives a killed test.
pub struct Daemon(Child);

impl Daemon {
    /// Runs `command`, with its arguments and variables, in `folder`. All its output goes to `log` there.
    pub fn start(command: &Command, folder: &Path, log: &str) -> Self {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#""$@" >&2 & read -r _; kill -KILL $!; wait"#, "sh"]);
        crate::run::wrap(&mut shell, command);
        shell.current_dir(folder).stderr(File::create(folder.join(log)).unwrap());
        Self(shell.stdin(Stdio::piped()).spawn().unwrap())
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes the input first.
        self.0.wait().ok();
    }
}
