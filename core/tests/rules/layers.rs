//! Each top-level module of the core uses only those that `lib.rs` declares before it.

use std::{fs, path::Path};

/// The code of a module and all its children, without comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path.with_extension("rs")).unwrap();
    text.lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(str::split_whitespace)
        .collect::<Vec<_>>()
        .join(" ")
}

/// The first name of each path that begins with `crate::`, also inside braces.
fn roots(code: &str) -> Vec<&str> {
    fn name(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let mut roots = Vec::new();
    for path in code.split("crate::").skip(1) {
        roots.push(name(path));
        let mut depth = 0;
        for (index, c) in path.char_indices() {
            depth += i32::from(c == '{') - i32::from(c == '}');
            match (depth, c) {
                (0, _) => break,
                (1, '{' | ',') => roots.push(name(&path[index + 1..])),
                _ => {}
            }
        }
    }
    roots.retain(|root| !root.is_empty());
    roots
}

#[test]
fn no_module_uses_a_later_one_or_a_name_that_only_lib_rs_has() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let lib = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared =
        lib.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let modules: Vec<_> = declared.map(|rest| rest.trim_end_matches(';')).collect();
    assert_eq!(modules.len() + 1, fs::read_dir(&source).unwrap().count());

    for (index, module) in modules.iter().enumerate() {
        for root in roots(&code(&source.join(module))) {
            assert!(modules[..=index].contains(&root), "`{module}` uses `crate::{root}`");
        }
    }
    assert_eq!(roots("use crate::{a::{X, Y}, b::*}; crate::Z"), ["a", "b", "Z"]);
}
