//! What a session or a turn is a part of: a job, a crew, a mission, a card, or only its own chat.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::chat::session::Team;
use studio_domain::teams::dispatch::DispatchPurpose;
use studio_domain::{DispatchId, SessionKey};
use utoipa::ToSchema;

use super::crews::CrewRow;
use super::dispatches::DispatchRow;
use super::tasks::TaskRow;
use crate::chat::sessions::SessionRow;
use crate::framework::select::Select;
use crate::jobs::job_runs::JobRunRow;
use crate::{Page, Reader, Result};

const MAX_NAME_CHARACTERS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Chat,
    Card,
    Crew,
    Mission,
    Job,
    /// All replays together, with those of suites.
    Replays,
    /// Its id is that of one run of the suite.
    Suite,
    /// A change to memory or skills that waits for review.
    Proposal,
    /// All backups together.
    Backups,
}

/// The id of the work of the kind [`WorkKind::Replays`].
const REPLAYS: &str = "replays";

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct Work {
    pub kind: WorkKind,
    /// For a chat, the key of its first session.
    pub id: String,
    pub name: String,
}

impl Work {
    /// A mission's name is the start of its goal.
    pub(crate) fn new(kind: WorkKind, id: &str, name: &str) -> Self {
        let name = name.lines().next().unwrap_or_default().chars().take(MAX_NAME_CHARACTERS).collect();
        Self { kind, id: id.to_owned(), name }
    }

    /// A deleted chat has no name.
    pub(crate) fn chat(session: &SessionRow) -> Self {
        Self::new(WorkKind::Chat, session.chat_key().as_str(), if session.deleted { "" } else { session.name() })
    }
}

/// A turn's session, and the dispatch that it is a step of.
pub(crate) type TurnPlace<'a> = (&'a SessionKey, Option<&'a DispatchId>);

impl Reader<'_> {
    /// For each session, the job, crew, mission or card that it works for. That may have been deleted.
    pub async fn parents_of(&self, sessions: &[&SessionRow]) -> Result<Vec<Option<Work>>> {
        let teams = || sessions.iter().filter_map(|row| Some(row.team.as_ref()?.id().to_owned()));
        let of_cards = sessions.iter().filter_map(|row| Some(row.card_dispatch.as_ref()?.to_string()));
        let dispatches = self.by_id(teams().chain(of_cards).collect(), |row: &DispatchRow| row.id.to_string()).await?;
        let card_of = |dispatch: &DispatchRow| match &dispatch.spec.purpose {
            DispatchPurpose::Card { task } => Some(task.to_string()),
            _ => None,
        };
        let cards =
            self.by_id(dispatches.values().filter_map(card_of).collect(), |row: &TaskRow| row.id.to_string()).await?;
        let crews = self.by_id(teams().collect(), |row: &CrewRow| row.id.to_string()).await?;
        let jobs = self.jobs_by_id(teams().collect()).await?;
        let parent = |row: &&SessionRow| {
            if row.test_purpose.is_some() {
                return Some(Work::new(WorkKind::Replays, REPLAYS, ""));
            }
            let Some(team) = &row.team else {
                let card = cards.get(&card_of(dispatches.get(row.card_dispatch.as_ref()?.as_str())?)?)?;
                return Some(Work::new(WorkKind::Card, card.id.as_str(), &card.card.title));
            };
            let id = team.id();
            Some(match team {
                Team::Crew { .. } => Work::new(WorkKind::Crew, id, &crews.get(id)?.spec.name),
                Team::Mission { .. } => Work::new(WorkKind::Mission, id, &dispatches.get(id)?.spec.goal),
                Team::Job { .. } => Work::new(WorkKind::Job, id, jobs.get(id)?.job.name()),
            })
        };
        Ok(sessions.iter().map(parent).collect())
    }

    /// The work of each turn. A step of a crew that a job has started is that job's work.
    pub(crate) async fn works_of(&self, turns: &[TurnPlace<'_>]) -> Result<Vec<Work>> {
        let sessions = self.chats_by_key(turns.iter().map(|(key, _)| key.to_string()).collect()).await?;
        let rows: Vec<_> = sessions.values().collect();
        let with_parent =
            |(row, parent): (&&SessionRow, Option<Work>)| (row.key.clone(), parent.unwrap_or_else(|| Work::chat(row)));
        let works: HashMap<_, _> = rows.iter().zip(self.parents_of(&rows).await?).map(with_parent).collect();
        let job_runs =
            self.job_runs_of_dispatches(turns.iter().filter_map(|(_, dispatch)| *dispatch).collect()).await?;
        let jobs = self.jobs_by_id(job_runs.values().map(|run| run.job.to_string()).collect()).await?;
        let work = |(key, dispatch): &TurnPlace| {
            let job = dispatch.and_then(|dispatch| jobs.get(job_runs.get(dispatch)?.job.as_str()));
            let job = job.map(|row| Work::new(WorkKind::Job, row.id.as_str(), row.job.name()));
            job.or_else(|| works.get(*key).cloned()).unwrap_or_else(|| Work::new(WorkKind::Chat, key.as_str(), ""))
        };
        Ok(turns.iter().map(work).collect())
    }

    pub(crate) async fn job_runs_of_dispatches(
        &self,
        dispatches: Vec<&DispatchId>,
    ) -> Result<HashMap<DispatchId, JobRunRow>> {
        let ids: Vec<_> = dispatches.iter().map(ToString::to_string).collect();
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let rows: Vec<JobRunRow> = self.select(Select::new(Page::ALL).where_in("dispatch", Some(ids))).await?;
        Ok(rows.into_iter().filter_map(|row| Some((row.dispatch()?.clone(), row))).collect())
    }
}
