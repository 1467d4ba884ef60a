//! A verdict over a table of members, laid out as kubectl would.

use celld_state::{Condition, Printable};
use comfy_table::{CellAlignment, presets::NOTHING};
use console::{Term, measure_text_width, style};

/// A column's title, and whether it holds figures.
#[derive(Clone, Copy)]
pub(super) enum Column {
    Text(&'static str),
    Figure(&'static str),
}

pub(super) struct Row {
    /// `None` is shown as a dash: missing is never zero.
    pub(super) cells: Vec<Option<String>>,
    /// Whether the member holds the verdict up.
    pub(super) troubled: bool,
}

pub(super) fn verdict(condition: &Condition, columns: &[Column], rows: Vec<Row>) -> String {
    match super::headline(condition) {
        headline if rows.is_empty() => headline,
        headline => format!("{headline}\n\n{}", table(columns, rows)),
    }
}

/// Troubled rows come first. The last column holds sentences: on a terminal too narrow for them,
/// each goes under its row.
pub(super) fn table(columns: &[Column], mut rows: Vec<Row>) -> String {
    rows.sort_by_key(|row| !row.troubled);
    let mut lines = layout(columns, &rows);
    let width = Term::stdout().size_checked().map_or(usize::MAX, |(_, width)| width.into());
    if lines.iter().any(|line| measure_text_width(line) > width) {
        lines = layout(&columns[..columns.len() - 1], &rows);
        for (line, row) in lines.iter_mut().skip(1).zip(&rows) {
            if let Some(Some(sentence)) = row.cells.last() {
                *line += &format!("\n  {}", Printable(sentence));
            }
        }
    }
    for (line, _) in lines.iter_mut().skip(1).zip(&rows).filter(|(_, row)| row.troubled) {
        *line = style(&line).yellow().to_string();
    }
    lines.join("\n")
}

/// The titles' line, and one for each row. A column with nothing in it is left out.
fn layout(columns: &[Column], rows: &[Row]) -> Vec<String> {
    let shown: Vec<_> =
        (0..columns.len()).filter(|&at| rows.iter().any(|row| row.cells[at].is_some())).collect();

    let mut table = comfy_table::Table::new();
    table.load_style(NOTHING).set_header(shown.iter().map(|&at| match columns[at] {
        Column::Text(title) | Column::Figure(title) => title,
    }));
    for row in rows {
        table.add_row(shown.iter().map(|&at| Printable(row.cells[at].as_deref().unwrap_or("-"))));
    }
    for (column, &at) in table.column_iter_mut().zip(&shown) {
        column.set_padding((0, 2));
        if let Column::Figure(_) = columns[at] {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.lines().map(|line| line.trim_end().into()).collect()
}
