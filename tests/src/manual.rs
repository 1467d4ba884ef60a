//! The manual's own text, for the tests that follow it.

/// The first code block under a heading of `page`.
#[track_caller]
pub fn block(page: &'static str, heading: &str) -> &'static str {
    let (_, section) = page.split_once(&format!("## {heading}\n")).expect("such a heading");
    section.split("```").nth(1).and_then(|block| block.split_once('\n')).expect("a code block").1
}

/// The block to paste for one of the manual's tasks.
#[track_caller]
pub fn task(heading: &str) -> &'static str {
    block(include_str!("../../docs/tasks.md"), heading)
}
