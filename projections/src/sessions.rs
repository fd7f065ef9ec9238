//! The list of sessions, with their running totals.

use crate::select::Select;
use crate::waiting::Wait;
use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::output::OutputEvent;
use studio_domain::run::{Prompt, RunEvent};
use studio_domain::session::{Import, SessionEvent, Team, Workplace};
use studio_domain::{AgentId, Event, MemberId, Millis, Position, RunId, SessionKey, Usage};
use studio_store::sql::Sql;

use crate::projection::{Column, Source};
use crate::{Fact, Page, Projection, Reader, Result};

const DERIVED_TITLE: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionRow {
    pub key: SessionKey,
    pub title: Option<String>,
    /// The start of the first message.
    pub derived_title: Option<String>,
    pub model: Option<String>,
    /// The one that answered last.
    answered_by: Option<String>,
    /// `None` for the default.
    pub backend: Option<String>,
    pub agent: Option<AgentId>,
    pub patterns: Vec<String>,
    pub workplace: Workplace,
    pub team: Option<Team>,
    pub alias: Option<String>,
    pub import: Option<Import>,
    pub pinned: bool,
    pub archived: bool,
    pub fork: Option<Fork>,
    pub deleted: bool,
    pub erased: bool,
    pub created: Position,
    /// Where it was deleted, and where restored, in turn.
    deletions_and_restorations: Vec<Position>,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// Of its creation or its latest turn. The list is in this order.
    pub position: Position,
    pub open_runs: u32,
    /// The one of those that has begun.
    running: Option<RunId>,
    /// Those of them that a budget holds.
    held: Vec<RunId>,
    pub run_count: u64,
    /// The one that is under way, or else was last.
    pub last_run: Option<RunId>,
    pub waiting_for_approval: bool,
    pub message_count: u64,
    /// Prompts and replies, without the tools' results.
    pub chat_message_count: u64,
    pub tool_call_count: u64,
    pub usage: Usage,
    /// `None` until some run has reported its usage.
    pub cost_usd: Option<f64>,
    /// Those that `cost_usd` leaves out.
    pub uncosted_runs: u64,
    /// The last one whose prompt left for a backend.
    sent_run: Option<RunId>,
}

/// Where a session's history begins.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Fork {
    pub parent: SessionKey,
    pub at: Position,
    /// Turns that were requested from here on are left out.
    pub before: Option<Position>,
}

impl Projection for SessionRow {
    const NAME: &str = "sessions";
    const VERSION: i64 = 7;
    const STREAMS: &[&str] = &["session", "run", "output", "redaction"];
    const SOURCE: Source = Source::Session;
    const COLUMNS: &[Column<Self>] = &[
        Column::Int("deleted", |row| row.deleted.into()),
        Column::Int("erased", |row| row.erased.into()),
        Column::Text("parent", |row| row.fork.as_ref().map(|fork| fork.parent.as_str())),
        Column::Text("backend_name", |row| Some(row.alias.as_deref().unwrap_or(row.key.as_str()))),
        Column::Text("team", |row| row.team.as_ref().map(Team::id)),
        Column::Int("pinned", |row| row.pinned.into()),
        Column::Int("archived", |row| row.archived.into()),
        Column::Int("updated_at", |row| row.updated_at.0),
    ];
    const INDEXES: &[&str] =
        &["deleted, position", "parent", "deleted, updated_at", "backend_name", "pinned, position", "team"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(fact: &Fact) -> Option<String> {
        match fact.event {
            Event::Output(OutputEvent::Delta { .. } | OutputEvent::Reasoned { .. }) => None,
            _ => fact.session().map(|key| key.to_string()),
        }
    }

    fn reduce(row: Option<Self>, fact: &Fact) -> Option<Self> {
        let (position, at) = (fact.entry.position, fact.entry.occurred_at());
        if let Event::Session(SessionEvent::Created { title, model, alias, backend }) = &fact.event {
            return Some(Self {
                key: fact.session()?,
                title: title.clone(),
                derived_title: None,
                model: model.clone(),
                answered_by: None,
                backend: backend.clone(),
                agent: None,
                patterns: Vec::new(),
                workplace: Workplace::default(),
                team: None,
                alias: alias.clone(),
                import: None,
                pinned: false,
                archived: false,
                fork: None,
                deleted: false,
                created: position,
                erased: false,
                deletions_and_restorations: Vec::new(),
                created_at: at,
                updated_at: at,
                position,
                open_runs: 0,
                running: None,
                held: Vec::new(),
                chat_message_count: 0,
                run_count: 0,
                last_run: None,
                waiting_for_approval: false,
                message_count: 0,
                tool_call_count: 0,
                usage: Usage::default(),
                cost_usd: None,
                uncosted_runs: 0,
                sent_run: None,
            });
        }
        let (mut row, run) = (row?, || RunId::new(&fact.entry.stream_id));
        // Tidying the list is no activity, and an import can tell of an earlier time.
        if !matches!(fact.event, Event::Session(_) | Event::Redaction(_)) {
            row.updated_at = if fact.entry.metadata.occurred_at.is_some() { row.updated_at.max(at) } else { at };
        }
        match &fact.event {
            Event::Session(SessionEvent::Renamed { title }) => row.title.clone_from(title),
            Event::Session(SessionEvent::ModelChanged { model }) => row.model.clone_from(model),
            Event::Session(SessionEvent::BackendChanged { backend }) => row.backend.clone_from(backend),
            Event::Session(SessionEvent::AgentChanged { agent }) => row.agent.clone_from(agent),
            Event::Session(SessionEvent::PatternsChanged { patterns }) => row.patterns.clone_from(patterns),
            Event::Session(SessionEvent::WorkplaceChanged { workplace }) => row.workplace.clone_from(workplace),
            Event::Session(SessionEvent::Joined { team }) => row.team = Some(team.clone()),
            Event::Session(SessionEvent::Pinned {}) => row.pinned = true,
            Event::Session(SessionEvent::Unpinned {}) => row.pinned = false,
            Event::Session(SessionEvent::Archived {}) => row.archived = true,
            Event::Session(SessionEvent::Restored {}) => row.archived = false,
            Event::Session(SessionEvent::Imported { import }) => row.import = Some(import.clone()),
            Event::Session(SessionEvent::Deleted {} | SessionEvent::Undeleted {}) => {
                row.deleted = !row.deleted;
                row.deletions_and_restorations.push(position);
            }
            // Format 1 has only the second.
            Event::Session(SessionEvent::Erased {}) | Event::Redaction(_) => row.erased = true,
            Event::Session(SessionEvent::Forked { parent, at, before }) => {
                row.fork = Some(Fork { parent: parent.clone(), at: *at, before: *before });
            }
            Event::Run(RunEvent::Requested { prompt, .. }) => {
                if prompt.summary_through.is_none() {
                    row.derived_title =
                        row.derived_title.or_else(|| Some(title_from(prompt)).filter(|title| !title.is_empty()));
                    row.message_count += 1;
                    row.chat_message_count += 1;
                }
                row.position = position;
                if row.open_runs == 0 {
                    row.last_run = Some(run());
                }
                (row.open_runs, row.run_count) = (row.open_runs + 1, row.run_count + 1);
            }
            Event::Run(RunEvent::Started { .. }) => (row.last_run, row.running) = (Some(run()), Some(run())),
            Event::Run(RunEvent::Held { .. }) if !row.held.contains(&run()) => row.held.push(run()),
            Event::Run(RunEvent::Released {}) => row.held.retain(|held| *held != run()),
            Event::Run(
                RunEvent::ApprovalRequested { answered: false, .. } | RunEvent::ApprovalDeliveryFailed { .. },
            ) => {
                row.waiting_for_approval = true;
            }
            Event::Run(
                RunEvent::ApprovalDelivered { .. }
                | RunEvent::ApprovalExpired { .. }
                | RunEvent::ApprovalCancelled { .. },
            ) => {
                row.waiting_for_approval = false;
            }
            Event::Run(RunEvent::Prepared { .. }) => row.sent_run = Some(run()),
            Event::Run(event) if let Some((outcome, spend)) = event.ending() => {
                let was_sent = row.sent_run.as_ref().is_some_and(|run| run.as_str() == fact.entry.stream_id);
                row.uncosted_runs += u64::from(outcome.is_uncosted(spend, was_sent));
                row.open_runs = row.open_runs.saturating_sub(1);
                row.held.retain(|held| *held != run());
                row.running.take_if(|running| *running == run());
                if let Some(spend) = spend {
                    row.answered_by.clone_from(&spend.model);
                    row.usage = row.usage.plus(spend.usage);
                    row.cost_usd = row.cost_usd.into_iter().chain(spend.cost_usd()).reduce(|sum, cost| sum + cost);
                }
            }
            Event::Output(OutputEvent::ToolStarted { .. }) => row.tool_call_count += 1,
            Event::Output(OutputEvent::Completed { .. }) => {
                row.message_count += 1;
                row.chat_message_count += 1;
            }
            Event::Output(OutputEvent::ToolFinished { .. }) => row.message_count += 1,
            _ => {}
        }
        Some(row)
    }
}

impl SessionRow {
    /// The name that was given, else the start of the first message, else the key.
    pub fn name(&self) -> &str {
        self.title.as_deref().or(self.derived_title.as_deref()).unwrap_or(self.key.as_str())
    }

    /// Why its open turns are not moving, if they are not.
    pub fn wait(&self) -> Option<Wait> {
        match self {
            Self { waiting_for_approval: true, .. } => Some(Wait::Approval),
            Self { open_runs: 0, .. } | Self { running: Some(_), .. } => None,
            _ if self.held.is_empty() => Some(Wait::Queue),
            _ => Some(Wait::Budget),
        }
    }

    pub fn member(&self) -> Option<&MemberId> {
        match &self.team {
            Some(Team::Crew { member, .. }) => Some(member),
            _ => None,
        }
    }

    pub fn is_supervised(&self) -> bool {
        studio_domain::session::is_supervised(self.alias.as_deref())
    }

    pub fn latest_model(&self) -> Option<&str> {
        self.answered_by.as_deref().or(self.model.as_deref())
    }
}

fn title_from(prompt: &Prompt) -> String {
    let file = prompt.attachments.first().map(|attachment| attachment.name.as_str());
    let source = file.filter(|_| prompt.text.trim().is_empty()).unwrap_or(&prompt.text);
    let words = source.split_whitespace().take(DERIVED_TITLE).collect::<Vec<_>>().join(" ");
    if words.chars().count() <= DERIVED_TITLE {
        return words;
    }
    format!("{}…", words.chars().take(DERIVED_TITLE - 1).collect::<String>().trim_end())
}

impl Reader<'_> {
    /// The most recently used first, without the archived ones.
    pub async fn sessions(&self, page: Page) -> Result<Vec<SessionRow>> {
        self.sessions_where(None, false, page).await
    }

    pub async fn sessions_where(&self, pinned: Option<bool>, archived: bool, page: Page) -> Result<Vec<SessionRow>> {
        let select = Select::new(page).equal("deleted", json!(0)).equal("archived", json!(i64::from(archived)));
        self.select(select.equal("pinned", json!(pinned.map(i64::from)))).await
    }

    /// Those that can still be restored or erased.
    pub async fn deleted_sessions(&self, page: Page) -> Result<Vec<SessionRow>> {
        self.select(Select::new(page).equal("deleted", json!(1)).equal("erased", json!(0))).await
    }

    /// The session, even a deleted one, that backends know by this name.
    pub async fn known_as(&self, name: &str) -> Result<Option<SessionRow>> {
        Ok(self.select(Select::new(Page::last(1)).within("backend_name", Some(vec![name.to_owned()]))).await?.pop())
    }

    pub async fn session(&self, key: &SessionKey) -> Result<Option<SessionRow>> {
        Ok(self.get::<SessionRow>(key.as_str()).await?.filter(|row| !row.deleted))
    }

    /// For the past, this is much cheaper than the whole session.
    pub async fn has_session(&self, key: &SessionKey) -> Result<bool> {
        let was_there = |row: SessionRow| {
            let changes = row.deletions_and_restorations.partition_point(|at| *at <= self.position);
            row.created <= self.position && changes % 2 == 0
        };
        Ok(self.latest(key.as_str()).await?.is_some_and(was_there))
    }

    /// Those of these crews or missions, the most recently used first. Deleted ones too.
    pub async fn team_sessions(&self, teams: Vec<String>) -> Result<Vec<SessionRow>> {
        if teams.is_empty() {
            return Ok(Vec::new());
        }
        let mut sessions: Vec<SessionRow> = self.select(Select::new(Page::ALL).within("team", Some(teams))).await?;
        // At the very position of its creation, a session has not joined yet.
        sessions.retain(|session| session.team.is_some());
        Ok(sessions)
    }

    /// Deleted ones too.
    pub async fn forks(&self, parent: &SessionKey) -> Result<Vec<SessionRow>> {
        self.select(Select::new(Page::ALL).equal("parent", json!(parent))).await
    }

    /// The session, its parent, and so on. Empty if it is deleted.
    pub async fn lineage(&self, key: &SessionKey) -> Result<Vec<SessionRow>> {
        let mut lineage = Vec::from_iter(self.session(key).await?);
        while let Some(fork) = lineage.last().and_then(|row| row.fork.as_ref())
            && let Some(parent) = self.get(fork.parent.as_str()).await?
        {
            lineage.push(parent);
        }
        Ok(lineage)
    }

    /// Of every session that there has ever been, sorted.
    pub async fn session_keys(&self) -> Result<Vec<String>> {
        // A row for each would take ten times as long. No key has a space.
        let rows = self.query::<SessionRow>(&Sql::new("SELECT string_agg(id, ' ') FROM sessions")).await?;
        let all: Option<&str> = rows.first().map_or(Ok(None), |row| row.get(0))?;
        let mut keys: Vec<_> = all.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        keys.sort_unstable();
        Ok(keys)
    }
}
