//! Answers the agent's search of past conversations. Hermes would search everybody's.

use serde_json::{Value, json};
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;

use crate::access::chat_readers::is_in_group;
use crate::access::turn_source::TurnSource;
use crate::access::{people, sharing};
use crate::{Context, Principal, Result};

pub(super) const TOOL: &str = "session_search";
const MAX_RESULTS: i64 = 10;
const MAX_PHRASES: usize = 8;
const MAX_QUERY_CHARS: usize = 500;

/// Searches the chats that the turn's person may see. Without a query, it lists their latest.
/// `None` leaves it to Hermes, whose own search has nothing to keep from someone who is alone.
pub(super) async fn answer(ctx: &Context, run: &RunRow, arguments: &Value) -> Result<Option<Value>> {
    let refusal = |why: &str| Ok(Some(json!({ "success": false, "error": why })));
    let Some(person) = people::find(ctx, &run.user).await? else {
        return Ok(Some(json!({ "success": true, "results": [] })));
    };
    if let Err(why) = TurnSource::of(ctx, run, &person).await?.require_chats() {
        return refusal(&why.to_string());
    }
    let in_group = is_in_group(ctx, run).await?;
    if !in_group && people::is_alone(ctx).await? {
        return Ok(None);
    }
    let theirs = ctx.acting_as(Principal::Person(person.into()));
    let reader = theirs.read().await?.without_timeout();
    let chat = sharing::read(&reader, &run.session_key).await?;
    // The results become part of this chat, for all who can read it.
    if in_group || chat.session.is_for_work() || !chat.row.sharing.shares.is_empty() {
        return refusal("Other people can read this chat, so past chats are not searched from it.");
    }
    let query: String = arguments["query"].as_str().unwrap_or_default().chars().take(MAX_QUERY_CHARS).collect();
    // The tool's description promises the syntax of SQLite's search, and Studio's is literal.
    let plain = query.replace(['"', '*', '(', ')'], "");
    let words = plain.split_whitespace().filter(|word| !["OR", "AND", "NOT"].contains(word));
    let phrases: Vec<_> =
        plain.split(" OR ").map(str::trim).chain(words).filter(|it| !it.is_empty()).take(MAX_PHRASES).collect();
    let mut results = Vec::new();
    if phrases.is_empty() {
        let sessions = reader.sessions(Page::last(MAX_RESULTS)).await?;
        results.extend(sessions.iter().map(|session| json!({ "session_id": session.key, "title": session.name() })));
    }
    for phrase in phrases {
        for hit in reader.search(phrase, None, Page::last(3 * MAX_RESULTS)).await? {
            let result = json!({ "session_id": hit.session.key, "title": hit.session.name(), "snippet": hit.snippet });
            if hit.session.key != run.session_key && !results.contains(&result) {
                results.push(result);
            }
        }
    }
    results.truncate(MAX_RESULTS as usize);
    Ok(Some(json!({ "success": true, "count": results.len(), "results": results })))
}
