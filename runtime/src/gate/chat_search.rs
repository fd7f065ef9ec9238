//! The agent's `chat_search`: Studio's own search, over the chats that every reader of the turn's chat may see.

use std::collections::HashMap;

use serde_json::{Value, json};
use studio_domain::access::visibility::Resource;
use studio_domain::{CommandError, problem};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;

use crate::access::chat_readers::OtherReaders;
use crate::chat::search;
use crate::{Context, Result};

const MAX_RESULTS: usize = 20;
/// How many of the newest matches are looked through for those that may be shown.
const MAX_MATCHES: i64 = 500;

/// `ctx` is that of the turn's person.
pub(super) async fn answer(ctx: &Context, run: &RunRow, query: &str) -> Result<Value> {
    if query.trim().is_empty() {
        return Err(CommandError::Invalid(problem::is_required("query")).into());
    }
    let readers = OtherReaders::of(ctx, run).await?;
    let mut is_shown = HashMap::from([(run.session_key.clone(), false)]);
    let mut results = Vec::new();
    for hit in search::messages(ctx, query, None, Page::last(MAX_MATCHES)).await? {
        let key = &hit.session.key;
        if !is_shown.contains_key(key) {
            is_shown.insert(key.clone(), readers.all_see(ctx, &Resource::session(key)).await?);
        }
        if is_shown.get(key) == Some(&true) {
            let at = chrono::DateTime::from_timestamp_millis(hit.created_at.0).map(|at| at.to_rfc3339());
            results.push(json!({ "chat": key, "title": hit.session.name(), "when": at, "snippet": hit.snippet }));
        }
        if results.len() == MAX_RESULTS {
            break;
        }
    }
    let mut answer = json!({ "results": results });
    if !readers.is_empty() {
        answer["note"] =
            "Other people can read this chat, so only the chats that they all can read were searched.".into();
    }
    Ok(answer)
}
