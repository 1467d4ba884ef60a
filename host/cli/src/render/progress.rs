//! A wait's progress: a bar on a terminal, and elsewhere one plain line for each change.

use std::time::Duration;

use celld_state::{Condition, NodeRow, Report};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const TEMPLATE: &str = "{spinner} {elapsed:>3} {bar:30.cyan/blue} {human_pos}/{human_len} cells moved  {prefix:.bold}\n  {wide_msg}";

/// The bar is cleared when this is dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    shown: Option<Condition>,
}

impl Progress {
    pub(crate) fn new() -> Self {
        let style = ProgressStyle::with_template(TEMPLATE).expect("the template is valid");
        Self {
            bar: ProgressBar::new(0).with_style(style).with_finish(ProgressFinish::AndClear),
            shown: None,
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
        } else if self.shown.as_ref() != Some(condition) {
            output::note(format_args!(
                "{} {}: {}",
                report.application.observed_at, condition.reason, condition.message
            ));
            self.shown = Some(condition.clone());
        }
    }
}

fn moved(node: &NodeRow) -> Option<u64> {
    Some(node.resident_cells?.saturating_sub(node.cells_left?))
}
