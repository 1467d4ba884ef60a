//! A static copy of the page, for any file server.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, bail};

use super::page::{FILES, INDEX, POLICY};

/// Every release's export has both in its `index.html`.
const MARKS: [&str; 2] =
    [r#"<head><meta http-equiv="Content-Security-Policy""#, "<title>celld-state</title>"];

/// Writes the files into `folder`. It replaces an earlier export, and nothing else.
pub(super) fn write(folder: &Path) -> anyhow::Result<()> {
    let index = fs::read_to_string(folder.join(INDEX)).unwrap_or_default();
    if !MARKS.iter().all(|mark| index.contains(mark))
        && let Some(path) = FILES.iter().find_map(|(name, _)| obstacle(folder, Path::new(name)))
    {
        bail!("{} is not from an earlier export: give another folder", path.display());
    }
    // A file server won't send the policy as a header. The second tag says that there is no fleet.
    let head = format!(r#"{} content="{POLICY}" /><meta name="static-copy" />"#, MARKS[0]);
    FILES.iter().try_for_each(|&(name, bytes)| {
        let bytes = match name {
            INDEX => str::from_utf8(bytes)?.replacen("<head>", &head, 1).into_bytes(),
            _ => bytes.to_vec(),
        };
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("can't write {}", path.display()))
    })
}

/// Whatever has the file's name, or a file that has the name of one of its folders.
fn obstacle(folder: &Path, name: &Path) -> Option<PathBuf> {
    name.ancestors().find_map(|part| {
        let path = folder.join(part);
        (path.symlink_metadata().is_ok() && (part == name || !path.is_dir())).then_some(path)
    })
}
