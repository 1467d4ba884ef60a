//! `docs/reference.md` is the command's own help. `UPDATE_REFERENCE=1` writes it anew.

use std::{env, fs};

use celld_state_tests::celld_state;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/reference.md");

fn help(command: &[&str]) -> String {
    let help = celld_state().args(command).arg("-h").env_clear().env("COLUMNS", "120").output();
    String::from_utf8(help.unwrap().stdout).unwrap()
}

#[test]
fn the_reference_is_current_and_each_command_has_an_example_and_its_exit_statuses() {
    let overview = help(&[]);
    let listed =
        overview.split_once("Commands:\n").unwrap().1.lines().take_while(|it| !it.is_empty());
    let mut page = format!(
        "# Reference\n\nGenerated from the command's own help.\n\n```text\n{overview}```\n"
    );
    for command in
        listed.filter_map(|line| line.split_whitespace().next()).filter(|it| *it != "help")
    {
        let help = help(&[command]);
        let example =
            help.split_once("Example:\n").unwrap_or_else(|| panic!("{command} has no example")).1;
        assert!(
            example.contains(&format!("celld-state {command}")) && example.contains("Exit status:"),
            "{help}"
        );
        // The common options stand once, in the overview.
        let sections = help.split_inclusive("\n\n").filter(|it| !it.starts_with("Common options:"));
        page += &format!("\n## {command}\n\n```text\n{}```\n", sections.collect::<String>());
    }
    if env::var_os("UPDATE_REFERENCE").is_some() {
        fs::write(PATH, &page).unwrap();
    }
    assert!(
        fs::read_to_string(PATH).unwrap() == page,
        "it is stale: run this test with UPDATE_REFERENCE=1"
    );
}
