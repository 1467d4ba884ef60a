//! Any output of a pipeline: a version is never made up, and no earlier output can hide the deploy
//! that comes last.

#![no_main]

use celld_state::{DeployError, DeployLog, Deployed, Expect, Printable};

fn read<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Deployed, DeployError> {
    let mut log = DeployLog::default();
    lines.for_each(|line| log.read(line));
    log.finish()
}

libfuzzer_sys::fuzz_target!(|output: &str| {
    match read(output.lines()) {
        Ok(Deployed { expect: Expect::Release(release), .. }) => {
            // Lines are joined, and JSON may spell a version with escapes.
            let joined: String = output.lines().map(str::trim).collect();
            assert!(!release.version.is_empty());
            assert!(joined.contains(&release.version) || output.contains('\\'));
        }
        Ok(other) => panic!("{other:?} names no version"),
        Err(error) => assert!(!error.to_string().contains(Printable::escapes)),
    }
    let ending = |last| read(output.lines().chain([last]));
    let row = r#"{"worker":"front","version":"f1","dry_run":false}"#;
    assert_eq!(ending(row).unwrap().expect, Expect::deploy("front", "f1"));
    assert_eq!(ending("Current Version ID: f1 (dry run)"), Err(DeployError::DryRun));
});
