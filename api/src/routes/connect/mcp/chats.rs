//! The tools that search and read chats.

use serde::Deserialize;
use serde_json::{Value, json};
use studio_domain::SessionKey;
use studio_domain::access::role::TokenScope;
use studio_projections::chat::turns::Turn;
use studio_runtime::chat::{search, sessions};
use utoipa::ToSchema;

use super::tool::{Caller, StudioTool, page_size, shortened};
use crate::http::error::Result;
use crate::http::format::iso;
use crate::http::paging::paged;

/// Search the prompts, replies and tool calls of all chats that the user can see, newest first.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SearchChats {
    /// It is matched literally, ignoring case.
    query: String,
    /// 20 by default, and 100 at most.
    #[schema(nullable = false)]
    limit: Option<usize>,
    /// The `next_before` of the previous page.
    #[schema(nullable = false)]
    before: Option<u64>,
}

impl StudioTool for SearchChats {
    const NAME: &'static str = "search_chats";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let query = |page| search::messages(&ctx, &self.query, None, page);
        let (hits, next_before) = paged(self.before, page_size(self.limit), query, |hit| hit.position).await?;
        let results = hits.iter().map(|hit| {
            json!({
                "chat_id": hit.session.key, "chat_title": hit.session.name(), "run_id": hit.run,
                "at": iso(hit.created_at), "snippet": hit.snippet,
            })
        });
        Ok(json!({ "results": Value::from_iter(results), "next_before": next_before }))
    }
}

/// List the chats, the most recently used first.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ListChats {
    /// 20 by default, and 100 at most.
    #[schema(nullable = false)]
    limit: Option<usize>,
    /// The `next_before` of the previous page.
    #[schema(nullable = false)]
    before: Option<u64>,
}

impl StudioTool for ListChats {
    const NAME: &'static str = "list_chats";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let reader = ctx.read().await?;
        let query = |page| reader.sessions_where(None, false, page);
        let (rows, next_before) = paged(self.before, page_size(self.limit), query, |row| row.position).await?;
        let chats = rows.iter().map(|row| {
            json!({
                "chat_id": row.key, "title": row.name(), "project_id": row.place.project,
                "updated_at": iso(row.updated_at), "busy": row.is_busy(),
            })
        });
        Ok(json!({ "chats": Value::from_iter(chats), "next_before": next_before }))
    }
}

/// Read a chat's latest turns, oldest first. A turn is a prompt with its reply. read_run gives a turn's tool calls.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ReadChat {
    chat_id: String,
    /// How many turns. 20 by default, and 100 at most.
    #[schema(nullable = false)]
    limit: Option<usize>,
    /// The `next_before` of the previous page, for earlier turns.
    #[schema(nullable = false)]
    before: Option<u64>,
}

impl StudioTool for ReadChat {
    const NAME: &'static str = "read_chat";
    const SCOPE: TokenScope = TokenScope::Read;

    async fn call(self, Caller { ctx, .. }: Caller) -> Result<Value> {
        let reader = ctx.read().await?;
        let chat = sessions::find(&reader, &SessionKey::new(self.chat_id)).await?;
        let query = |page| reader.turns(&chat.key, page);
        let (turns, next_before) = paged(self.before, page_size(self.limit), query, |turn| turn.run.position).await?;
        let describe = |turn: &Turn| {
            let prompt = turn.prompt().filter(|_| !turn.is_handed_over());
            let mut described = json!({
                "run_id": turn.run.id, "at": iso(turn.run.requested_at), "status": turn.run.status,
                "prompt": prompt.map(|prompt| shortened(&prompt.text)), "reply": shortened(&turn.output()),
            });
            if let Some(room) = &turn.room {
                described["speaker"] = json!(room.speaker);
            }
            described
        };
        let turns = Value::from_iter(turns.iter().rev().map(describe));
        Ok(json!({ "chat_id": chat.key, "title": chat.name(), "turns": turns, "next_before": next_before }))
    }
}
