//! A wait's progress: a bar on a terminal, and elsewhere one plain line for each change.

use std::time::Duration;

use celld_state::{Condition, NodeRow, Report, Timestamp};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const TEMPLATE: &str = "{spinner} {elapsed:>3} {bar:30.cyan/blue} {human_pos}/{human_len} cells moved  {prefix:.bold}\n  {wide_msg}";

/// The bar is cleared when this is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    changes: Changes,
}

/// Writes a line whenever a verdict differs from the last.
#[derive(Default)]
pub(crate) struct Changes(Option<Condition>);

impl Changes {
    pub(crate) fn show(&mut self, time: Timestamp, condition: &Condition) {
        if self.0.replace(condition.clone()).as_ref() != Some(condition) {
            output::note(format_args!("{time} {}: {}", condition.reason, condition.message));
        }
    }
}

impl Progress {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        Self {
            bar: ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear),
            changes: Changes::default(),
        }
    }

    pub(crate) fn show(&mut self, report: &Report) {
        let condition = &report.condition;
        if !self.bar.is_hidden() {
            let nodes = &report.application.nodes;
            self.bar.set_length(nodes.iter().filter_map(|node| node.resident_cells).sum());
            self.bar.set_position(nodes.iter().filter_map(moved).sum());
            self.bar.set_prefix(condition.reason.to_string());
            self.bar.set_message(condition.message.clone());
            self.bar.enable_steady_tick(Duration::from_millis(120));
        } else {
            self.changes.show(report.application.observed_at, condition);
        }
    }
}

fn moved(node: &NodeRow) -> Option<u64> {
    Some(node.resident_cells?.saturating_sub(node.cells_left?))
}
