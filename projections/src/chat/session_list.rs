//! Finding and listing sessions.

use std::collections::HashSet;
use studio_store::sql::Sql;

use serde_json::json;
use studio_domain::chat::session::{Session, is_same_tag};
use studio_domain::{Aggregate, ProjectId, SessionKey, UserId};

use super::sessions::SessionRow;
use crate::framework::select::Select;
use crate::{Page, Reader, Result};

/// Of a chat's versions, only the current one is listed.
pub(super) fn listed(page: Page) -> Select {
    Select::new(page)
        .of_resources(Session::TYPE)
        .equal("deleted", json!(0))
        .equal("superseded", json!(0))
        .equal("for_testing", json!(0))
}

impl Reader<'_> {
    /// The most recently used first, without the archived ones.
    pub async fn sessions(&self, page: Page) -> Result<Vec<SessionRow>> {
        self.sessions_where(None, false, page).await
    }

    pub async fn sessions_where(&self, pinned: Option<bool>, archived: bool, page: Page) -> Result<Vec<SessionRow>> {
        let select = listed(page).equal("archived", json!(i64::from(archived)));
        self.select(select.equal("pinned", json!(pinned.map(i64::from)))).await
    }

    pub async fn sessions_in(&self, project: &ProjectId, archived: bool, page: Page) -> Result<Vec<SessionRow>> {
        self.select(listed(page).equal("archived", json!(i64::from(archived))).equal("project", json!(project))).await
    }

    /// See [`SessionRow::needs_user`].
    pub async fn sessions_needing_user(&self, page: Page) -> Result<Vec<SessionRow>> {
        self.select(listed(page).equal("needs_user", json!(1))).await
    }

    /// Each tag that is in use, by name, with the number of its sessions.
    pub async fn session_tags(&self) -> Result<Vec<(String, usize)>> {
        let tagged: Vec<SessionRow> = self.select(listed(Page::ALL).equal("tagged", json!(1))).await?;
        let mut tags: Vec<_> = tagged.into_iter().flat_map(|row| row.tags).collect();
        tags.sort_by_cached_key(|tag| tag.to_lowercase());
        Ok(tags.chunk_by(|one, other| is_same_tag(one, other)).map(|same| (same[0].clone(), same.len())).collect())
    }

    /// One person's own chats, for an admin who may then ask to look into one. It is for a reader that sees everything.
    pub async fn chats_of(&self, owner: &UserId, page: Page) -> Result<Vec<SessionRow>> {
        self.select(listed(page).equal("owner", json!(owner))).await
    }

    /// The deleted sessions that can still be restored or erased.
    pub async fn deleted_sessions(&self, page: Page) -> Result<Vec<SessionRow>> {
        let deleted = Select::new(page).equal("deleted", json!(1)).equal("for_testing", json!(0));
        self.select(deleted.equal("erased", json!(0)).equal("superseded", json!(0))).await
    }

    /// The session, even a deleted one, that backends know by this name.
    pub async fn session_by_backend_name(&self, name: &str) -> Result<Option<SessionRow>> {
        Ok(self.select(Select::new(Page::last(1)).where_in("backend_name", Some(vec![name.to_owned()]))).await?.pop())
    }

    pub async fn session(&self, key: &SessionKey) -> Result<Option<SessionRow>> {
        Ok(self.get::<SessionRow>(key.as_str()).await?.filter(|row| !row.deleted))
    }

    /// Whether the session exists. For a past position, this is much cheaper than reading the whole session.
    pub async fn has_session(&self, key: &SessionKey) -> Result<bool> {
        let existed = |row: SessionRow| {
            let changes = row.deletions_and_restorations.partition_point(|at| *at <= self.position);
            row.created <= self.position && changes % 2 == 0
        };
        Ok(self.latest(key.as_str()).await?.is_some_and(existed))
    }

    /// The sessions of these crews, missions or jobs, including deleted ones. The most recently used comes first.
    pub async fn team_sessions(&self, teams: Vec<String>) -> Result<Vec<SessionRow>> {
        if teams.is_empty() {
            return Ok(Vec::new());
        }
        let mut sessions: Vec<SessionRow> = self.select(Select::new(Page::ALL).where_in("team", Some(teams))).await?;
        // At the very position of its creation, a session has not joined yet.
        sessions.retain(|session| session.team.is_some());
        Ok(sessions)
    }

    /// The keys of a project's sessions, with the archived and the deleted ones, whoever may see them.
    pub async fn session_keys_in(&self, project: &ProjectId) -> Result<HashSet<SessionKey>> {
        let rows = self
            .query::<SessionRow>(&Sql::new("SELECT id FROM sessions WHERE project = $1").bind(project.as_str()))
            .await?;
        rows.iter().map(|row| Ok(SessionKey::new(row.get::<String>(0)?))).collect()
    }

    /// The keys of the sessions that exist only for testing, whoever may see them.
    pub async fn testing_session_keys(&self) -> Result<HashSet<String>> {
        let rows = self
            .query::<SessionRow>(&Sql::new("SELECT string_agg(id, ' ') FROM sessions WHERE for_testing = 1"))
            .await?;
        let all: Option<&str> = rows.first().map_or(Ok(None), |row| row.get(0))?;
        Ok(all.unwrap_or_default().split_whitespace().map(str::to_owned).collect())
    }

    /// The direct forks of a session, including deleted ones, its turns' replays and the judgements of those.
    pub async fn forks(&self, parent: &SessionKey) -> Result<Vec<SessionRow>> {
        self.select(Select::new(Page::ALL).equal("parent", json!(parent))).await
    }

    /// The session, its parent, and so on, whoever may see those. Empty if it is deleted.
    pub async fn lineage(&self, key: &SessionKey) -> Result<Vec<SessionRow>> {
        let mut lineage = Vec::from_iter(self.session(key).await?);
        while let Some(fork) = lineage.last().and_then(|row| row.fork.as_ref())
            && let Some(parent) = self.unrestricted().get(fork.parent.as_str()).await?
        {
            lineage.push(parent);
        }
        Ok(lineage)
    }

    /// How many events of the [`super::sessions::ACTIVITY_TYPES`] the visible sessions have.
    pub(crate) async fn activity_count(&self) -> Result<i64> {
        let every = Select::new(Page::ALL).of_resources(Session::TYPE);
        let sum = "CAST(coalesce(sum(activity_count), 0) AS BIGINT)";
        let sql = every.scope::<SessionRow>(sum, self.visible_rows(every.kind()).await?);
        Ok(self.query::<SessionRow>(&sql).await?.first().map_or(Ok(0), |row| row.get(0))?)
    }

    /// The keys of every session that has ever existed, sorted.
    pub async fn session_keys(&self) -> Result<Vec<String>> {
        // Fetching a row for each key would take ten times as long. No key contains a space.
        let every = Select::new(Page::ALL).of_resources(Session::TYPE);
        let sql = every.scope::<SessionRow>("string_agg(id, ' ')", self.visible_rows(every.kind()).await?);
        let rows = self.query::<SessionRow>(&sql).await?;
        let all: Option<&str> = rows.first().map_or(Ok(None), |row| row.get(0))?;
        let mut keys: Vec<_> = all.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        keys.sort_unstable();
        Ok(keys)
    }
}
