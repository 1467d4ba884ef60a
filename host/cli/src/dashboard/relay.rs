//! A poll as the page takes it. `page/messages.d.ts` has the same types.

use celld_state::Evidence;
use serde::Serialize;

use super::{document::Document, history::History, round::Round, subject::Judged};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Poll<'a> {
    id: &'a str,
    next_in_ms: u128,
    #[serde(flatten)]
    content: Content<'a>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Content<'a> {
    /// It has no verdict, as the page judges the evidence itself.
    Fleet { evidence: &'a Evidence, history: &'a History },
}

pub(super) fn fleet<'a>(round: &Round, judged: &'a Judged) -> &'a Document {
    let Judged { evidence, history, for_page, .. } = judged;
    for_page.get_or_init(|| document(round, Content::Fleet { evidence, history }))
}

fn document(round: &Round, content: Content<'_>) -> Document {
    Document::json(&Poll { id: &round.id, next_in_ms: round.next_in.as_millis(), content })
}
