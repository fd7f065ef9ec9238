//! All sessions, filtered and sorted for browsing. Titles are not in any column, so this reads every row.

use std::cmp::Ordering;

use serde::Deserialize;
use studio_domain::chat::session::is_same_tag;
use utoipa::ToSchema;

use super::session_list::listed;
use super::sessions::SessionRow;

use crate::{Page, Reader, Result};

#[derive(Debug, Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionOrder {
    #[default]
    Activity,
    Created,
    Model,
    Messages,
    Tokens,
    Cost,
}

impl SessionOrder {
    /// The latest or largest first, and models by name.
    fn compare(self, a: &SessionRow, b: &SessionRow) -> Ordering {
        match self {
            Self::Activity => b.updated_at.cmp(&a.updated_at),
            Self::Created => b.created_at.cmp(&a.created_at),
            Self::Model => a.latest_model().cmp(&b.latest_model()),
            Self::Messages => b.chat_message_count.cmp(&a.chat_message_count),
            Self::Tokens => b.usage.total().cmp(&a.usage.total()),
            Self::Cost => b.cost_usd.unwrap_or(-1.0).total_cmp(&a.cost_usd.unwrap_or(-1.0)),
        }
    }
}

#[derive(Debug, Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionKind {
    Pinned,
    Archived,
    Imported,
    Unread,
    Failed,
}

impl Reader<'_> {
    /// `words` are looked for in the title, the model, the backend, the source and the tags.
    pub async fn browse_sessions(
        &self,
        words: &str,
        kind: Option<SessionKind>,
        tag: Option<&str>,
        order: SessionOrder,
    ) -> Result<Vec<SessionRow>> {
        let mut rows: Vec<SessionRow> = self.select(listed(Page::ALL)).await?;
        self.merge_versions(&mut rows).await?;
        let words = words.trim().to_lowercase();
        rows.retain(|row| {
            let source = row.import.as_ref().map(|import| import.source.as_str());
            let names = [
                row.title.as_deref().or(row.derived_title.as_deref()),
                row.latest_model(),
                row.backend.as_deref(),
                source,
            ];
            let is_of_kind = kind.is_none_or(|kind| match kind {
                SessionKind::Pinned => row.pinned,
                SessionKind::Archived => row.archived,
                SessionKind::Imported => source.is_some(),
                SessionKind::Unread => row.unread_since.is_some(),
                SessionKind::Failed => row.failed_run.is_some(),
            });
            let has_tag = tag.is_none_or(|tag| row.tags.iter().any(|own| is_same_tag(own, tag)));
            let mut names = names.into_iter().flatten().chain(row.tags.iter().map(String::as_str));
            is_of_kind && has_tag && (words.is_empty() || names.any(|name| name.to_lowercase().contains(&words)))
        });
        rows.sort_by(|a, b| order.compare(a, b));
        Ok(rows)
    }
}
