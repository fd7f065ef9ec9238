//! A chat whose turns have been edited or regenerated. Each version is a fork, and together they show as one chat.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::{Position, SessionKey, Usage};
use utoipa::ToSchema;

use super::runs::RunRow;
use super::sessions::{SessionRow, add_costs};
use crate::framework::select::Select;
use crate::{Page, Reader, Result};

/// The sessions of one chat, oldest first.
pub struct ChatVersions(pub Vec<SessionRow>);

/// The versions of one turn, oldest first.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TurnVersions {
    /// Which of them this turn is, from 0.
    index: usize,
    /// For each, the session that was last used of those that have it.
    session_keys: Vec<SessionKey>,
}

impl ChatVersions {
    fn find(&self, key: &SessionKey) -> Option<&SessionRow> {
        self.0.iter().find(|row| row.key == *key)
    }

    /// The position and the session of the turn that `run` is a version of. That is `run` itself unless it began a fork.
    pub fn first_version_of(&self, run: &RunRow) -> (Position, SessionKey) {
        let begun = self.find(&run.session_key).filter(|row| row.first_run_at == Some(run.position));
        match begun.and_then(|row| row.version_of.clone()) {
            Some(of) => (of.turn, of.turn_session),
            None => (run.position, run.session_key.clone()),
        }
    }

    /// `None` if the turn has only one version.
    pub fn of_turn(&self, run: &RunRow) -> Option<TurnVersions> {
        let (turn, turn_session) = self.first_version_of(run);
        let later = self.0.iter().filter(|row| row.version_of.as_ref().is_some_and(|of| of.turn == turn));

        let later = later.filter_map(|row| Some((&row.key, row.first_run_at?)));
        let versions: Vec<_> = [(&turn_session, turn)].into_iter().chain(later).collect();
        let last_used = |&(owner, position): &(&SessionKey, Position)| {
            let holders = self.0.iter().filter(|row| self.shows(row, owner, position));
            holders.max_by_key(|row| row.position).map_or(owner, |row| &row.key).clone()
        };
        let index = versions.iter().position(|(_, position)| *position == run.position)?;
        (versions.len() > 1).then(|| TurnVersions { index, session_keys: versions.iter().map(last_used).collect() })
    }

    /// Whether a session's history has the turn that `owner` requested at `position`.
    fn shows(&self, session: &SessionRow, owner: &SessionKey, position: Position) -> bool {
        let inherits_from = |row: &&SessionRow| {
            let fork = row.fork.as_ref().filter(|fork| fork.before.is_none_or(|before| position < before))?;
            self.find(&fork.parent)
        };
        std::iter::successors(Some(session), inherits_from).any(|row| row.key == *owner)
    }
}

impl Reader<'_> {
    /// Only the session itself, if its chat has no other version. Empty if there never was such a session.
    pub async fn chat_versions(&self, key: &SessionKey) -> Result<ChatVersions> {
        // Reading a whole session at a past position is costly, and most have no versions even now.
        Ok(ChatVersions(match self.latest::<SessionRow>(key.as_str()).await? {
            Some(SessionRow { chat: Some(chat), .. }) => self.sessions_of_chats(vec![chat.to_string()]).await?,
            alone => Vec::from_iter(alone),
        }))
    }

    async fn sessions_of_chats(&self, chats: Vec<String>) -> Result<Vec<SessionRow>> {
        let mut rows: Vec<SessionRow> = self.select(Select::new(Page::ALL).where_in("chat", Some(chats))).await?;
        rows.sort_by_key(|row| row.created);
        Ok(rows)
    }

    /// The sessions with these keys, deleted ones too, each merged with its other versions.
    pub(crate) async fn chats_by_key(&self, keys: Vec<String>) -> Result<HashMap<String, SessionRow>> {
        let mut rows: Vec<_> = self.by_id(keys, |row: &SessionRow| row.key.to_string()).await?.into_values().collect();
        self.merge_versions(&mut rows).await?;
        Ok(rows.into_iter().map(|row| (row.key.to_string(), row)).collect())
    }

    /// Gives each row that is one of several versions the automatic title, the age and the totals of its whole chat.
    pub async fn merge_versions(&self, rows: &mut [SessionRow]) -> Result<()> {
        let chats: Vec<_> = rows.iter().filter_map(|row| Some(row.chat.as_ref()?.to_string())).collect();
        if chats.is_empty() {
            return Ok(());
        }
        let sessions = self.sessions_of_chats(chats).await?;
        for row in rows.iter_mut().filter(|row| row.chat.is_some()) {
            let versions: Vec<_> = sessions.iter().filter(|version| version.chat == row.chat).collect();
            let Some(first) = versions.first() else { continue };
            let sum = |count: fn(&SessionRow) -> u64| versions.iter().map(|version| count(version)).sum();
            row.derived_title.clone_from(&first.derived_title);
            row.created_at = first.created_at;
            row.usage = versions.iter().fold(Usage::default(), |usage, version| usage.plus(version.usage));
            row.cost_usd = versions.iter().fold(None, |cost, version| add_costs(cost, version.cost_usd));
            row.uncosted_runs = sum(|version| version.uncosted_runs);
            row.message_count = sum(|version| version.message_count);
            row.chat_message_count = sum(|version| version.chat_message_count);
            row.tool_call_count = sum(|version| version.tool_call_count);
        }
        Ok(())
    }
}
