//! `--export` replaces an earlier export, and nobody else's files.

use std::{fs, path::Path};

use celld_state_tests::{celld_state, run::Ran};
use tempfile::TempDir;

async fn export(folder: &Path) -> Ran {
    let mut command = celld_state();
    command.args(["dashboard", "--export"]).arg(folder);
    Ran::of(command).await
}

#[tokio::test]
async fn a_file_of_someone_elses_stops_it_before_anything_is_written() {
    for name in ["index.html", "main.js", "view"] {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join(name), "theirs").unwrap();
        export(folder.path()).await.exits(2).says(name).says("not from an earlier export");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1, "{name}");
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "theirs");
    }
}

#[tokio::test]
async fn an_earlier_export_is_replaced_and_its_neighbours_stay() {
    let folder = TempDir::new().unwrap();
    let (script, notes) = (folder.path().join("main.js"), folder.path().join("notes.txt"));
    fs::write(&notes, "theirs").unwrap();
    export(folder.path()).await.exits(0);
    let current = fs::read(&script).unwrap();

    fs::write(&script, "an older release").unwrap();
    export(folder.path()).await.exits(0);
    assert_eq!(fs::read(&script).unwrap(), current);
    assert_eq!(fs::read_to_string(&notes).unwrap(), "theirs");
}
