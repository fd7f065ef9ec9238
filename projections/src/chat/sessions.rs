//! The list of sessions, with their running totals.

use serde::{Deserialize, Serialize};
use serde_json::json;
use studio_domain::chat::output::{Output, OutputEvent};
use studio_domain::chat::run::{ParkCause, Prompt, Run, RunEvent};
use studio_domain::chat::session::{self, AcpSettings, ImportSource, Session, SessionEvent, Team};
use studio_domain::gate::mode::Mode;
use studio_domain::history::redaction::Redaction;
use studio_domain::{AgentId, Aggregate, Event, MemberId, Millis, Position, RunId, SessionKey, Usage};
use studio_store::sql::Sql;

use crate::framework::projection::{Column, RowSource};
use crate::framework::select::Select;
use crate::teams::waiting::WaitReason;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

const DERIVED_TITLE_LENGTH: usize = 50;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionRow {
    pub key: SessionKey,
    pub title: Option<String>,
    /// The start of the first message.
    pub derived_title: Option<String>,
    pub model: Option<String>,
    /// The model that answered last.
    answered_by: Option<String>,
    /// `None` for the default.
    pub backend: Option<String>,
    pub agent: Option<AgentId>,
    /// `None` for the default.
    pub mode: Option<Mode>,
    /// The mode that its crew, card, mission, job or bot asked for in its last turn.
    pub turn_mode: Option<Mode>,
    pub patterns: Vec<String>,
    #[serde(rename = "workplace")]
    pub acp_settings: AcpSettings,
    pub team: Option<Team>,
    pub alias: Option<String>,
    pub import: Option<ImportSource>,
    pub pinned: bool,
    pub archived: bool,
    pub fork: Option<Fork>,
    pub deleted: bool,
    pub erased: bool,
    pub created: Position,
    /// The positions at which the session was deleted and restored, alternately.
    deletions_and_restorations: Vec<Position>,
    pub created_at: Millis,
    pub updated_at: Millis,
    /// The position of the session's creation or of its latest turn. The list is sorted by this.
    pub position: Position,
    pub open_runs: u32,
    /// The open run that has started.
    running: Option<RunId>,
    /// The open runs that a budget holds.
    held: Vec<RunId>,
    pub run_count: u64,
    /// The current run, or else the last one.
    pub last_run: Option<RunId>,
    /// Set while its turn waits for a person.
    pub waits_for_person: Option<WaitReason>,
    has_lost_gateway: bool,
    pub message_count: u64,
    /// Prompts and replies, without the tools' results.
    pub chat_message_count: u64,
    pub tool_call_count: u64,
    pub usage: Usage,
    /// `None` until some run has reported its usage.
    pub cost_usd: Option<f64>,
    /// The number of runs whose cost is unknown, and so missing from `cost_usd`.
    pub uncosted_runs: u64,
    /// The last run whose prompt was sent to a backend.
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
    const VERSION: i64 = 8;
    const STREAMS: &[&str] = &[Session::TYPE, Run::TYPE, Output::TYPE, Redaction::TYPE];
    const SOURCE: RowSource = RowSource::Session;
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

    fn key(decoded: &DecodedEvent) -> Option<String> {
        match decoded.event {
            Event::Output(OutputEvent::Delta { .. } | OutputEvent::Reasoned { .. }) => None,
            _ => decoded.session().map(|key| key.to_string()),
        }
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let position = decoded.entry.position;
        let at = decoded.entry.occurred_at();
        if let Event::Session(SessionEvent::Created { title, model, alias, backend }) = &decoded.event {
            return Some(Self {
                key: decoded.session()?,
                title: title.clone(),
                derived_title: None,
                model: model.clone(),
                answered_by: None,
                backend: backend.clone(),
                agent: None,
                mode: None,
                turn_mode: None,
                patterns: Vec::new(),
                acp_settings: AcpSettings::default(),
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
                waits_for_person: None,
                has_lost_gateway: false,
                message_count: 0,
                tool_call_count: 0,
                usage: Usage::default(),
                cost_usd: None,
                uncosted_runs: 0,
                sent_run: None,
            });
        }
        let mut row = row?;
        // Renaming, pinning and the like do not count as activity. An imported event can carry an earlier time.
        if !matches!(decoded.event, Event::Session(_) | Event::Redaction(_)) {
            row.updated_at = if decoded.entry.metadata.occurred_at.is_some() { row.updated_at.max(at) } else { at };
        }
        match &decoded.event {
            Event::Session(event) => row.apply_session_event(event, position),
            // Format 1 has no `session.erased` event, only the redaction.
            Event::Redaction(_) => row.erased = true,
            Event::Run(event) => row.apply_run_event(event, RunId::new(&decoded.entry.stream_id), position),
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
    fn apply_session_event(&mut self, event: &SessionEvent, position: Position) {
        match event {
            SessionEvent::Renamed { title } => self.title.clone_from(title),
            SessionEvent::ModelChanged { model } => self.model.clone_from(model),
            SessionEvent::BackendChanged { backend } => self.backend.clone_from(backend),
            SessionEvent::AgentChanged { agent } => self.agent.clone_from(agent),
            SessionEvent::ModeChanged { mode } => self.mode = *mode,
            SessionEvent::PatternsChanged { patterns } => self.patterns.clone_from(patterns),
            SessionEvent::AcpSettingsChanged { acp_settings } => self.acp_settings.clone_from(acp_settings),
            SessionEvent::Joined { team } => self.team = Some(team.clone()),
            SessionEvent::Pinned {} => self.pinned = true,
            SessionEvent::Unpinned {} => self.pinned = false,
            SessionEvent::Archived {} => self.archived = true,
            SessionEvent::Restored {} => self.archived = false,
            SessionEvent::Imported { import } => self.import = Some(import.clone()),
            SessionEvent::Deleted {} | SessionEvent::Undeleted {} => {
                self.deleted = !self.deleted;
                self.deletions_and_restorations.push(position);
            }
            SessionEvent::Erased {} => self.erased = true,
            SessionEvent::Forked { parent, at, before } => {
                self.fork = Some(Fork { parent: parent.clone(), at: *at, before: *before });
            }
            _ => {}
        }
    }

    fn apply_run_event(&mut self, event: &RunEvent, run: RunId, position: Position) {
        match event {
            RunEvent::Requested { prompt, .. } => {
                if prompt.summary_through.is_none() {
                    if self.derived_title.is_none() {
                        let title = title_from(prompt);
                        self.derived_title = (!title.is_empty()).then_some(title);
                    }
                    self.message_count += 1;
                    self.chat_message_count += 1;
                }
                self.position = position;
                if prompt.summary_through.is_none() {
                    self.turn_mode = prompt.mode;
                }
                if self.open_runs == 0 {
                    self.last_run = Some(run);
                }
                self.open_runs += 1;
                self.run_count += 1;
            }
            RunEvent::Parked { cause } => {
                self.running = None;
                self.has_lost_gateway = *cause == ParkCause::GatewayLost;
            }
            RunEvent::QuestionAsked { .. } => self.waits_for_person = Some(WaitReason::Question),
            RunEvent::Started { .. } | RunEvent::Resumed { .. } => {
                self.has_lost_gateway = false;
                self.last_run = Some(run.clone());
                self.running = Some(run);
            }
            RunEvent::Held { .. } if !self.held.contains(&run) => self.held.push(run),
            RunEvent::Released {} => self.held.retain(|held| *held != run),
            RunEvent::ApprovalRequested { answered: false, .. } | RunEvent::ApprovalDeliveryFailed { .. } => {
                self.waits_for_person = Some(WaitReason::Approval);
            }
            RunEvent::ApprovalDelivered { .. }
            | RunEvent::ApprovalExpired { .. }
            | RunEvent::ApprovalCancelled { .. }
            | RunEvent::QuestionAnswered { .. }
            | RunEvent::QuestionExpired { .. }
            | RunEvent::QuestionCancelled { .. } => self.waits_for_person = None,
            RunEvent::Prepared { .. } => self.sent_run = Some(run),
            _ if let Some((outcome, spend)) = event.ending() => {
                let was_sent = self.sent_run.as_ref() == Some(&run);
                self.uncosted_runs += u64::from(outcome.is_uncosted(spend, was_sent));
                self.open_runs = self.open_runs.saturating_sub(1);
                self.held.retain(|held| *held != run);
                self.running.take_if(|running| *running == run);
                if let Some(spend) = spend {
                    self.answered_by.clone_from(&spend.model);
                    self.usage = self.usage.plus(spend.usage);
                    self.cost_usd = self.cost_usd.into_iter().chain(spend.cost_usd()).reduce(|sum, cost| sum + cost);
                }
            }
            _ => {}
        }
    }

    /// The session's title, or else the start of its first message, or else its key.
    pub fn name(&self) -> &str {
        self.title.as_deref().or(self.derived_title.as_deref()).unwrap_or(self.key.as_str())
    }

    /// Why the session's open turns are waiting, if they are.
    pub fn wait_reason(&self) -> Option<WaitReason> {
        match self {
            Self { waits_for_person: Some(reason), .. } => Some(*reason),
            Self { open_runs: 0, .. } | Self { running: Some(_), .. } => None,
            Self { has_lost_gateway: true, .. } => Some(WaitReason::Gateway),
            _ if self.held.is_empty() => Some(WaitReason::Queue),
            _ => Some(WaitReason::Budget),
        }
    }

    pub fn member(&self) -> Option<&MemberId> {
        match &self.team {
            Some(Team::Crew { member, .. }) => Some(member),
            _ => None,
        }
    }

    pub fn is_supervised(&self) -> bool {
        session::is_supervised(self.alias.as_deref())
    }

    pub fn latest_model(&self) -> Option<&str> {
        self.answered_by.as_deref().or(self.model.as_deref())
    }
}

fn title_from(prompt: &Prompt) -> String {
    let file = prompt.attachments.first().map(|attachment| attachment.name.as_str());
    let source = file.filter(|_| prompt.text.trim().is_empty()).unwrap_or(&prompt.text);
    let words = source.split_whitespace().take(DERIVED_TITLE_LENGTH).collect::<Vec<_>>().join(" ");
    if words.chars().count() <= DERIVED_TITLE_LENGTH {
        return words;
    }
    format!("{}…", words.chars().take(DERIVED_TITLE_LENGTH - 1).collect::<String>().trim_end())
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

    /// The deleted sessions that can still be restored or erased.
    pub async fn deleted_sessions(&self, page: Page) -> Result<Vec<SessionRow>> {
        self.select(Select::new(page).equal("deleted", json!(1)).equal("erased", json!(0))).await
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

    /// The direct forks of a session, including deleted ones.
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

    /// The keys of every session that has ever existed, sorted.
    pub async fn session_keys(&self) -> Result<Vec<String>> {
        // Fetching a row for each key would take ten times as long. No key contains a space.
        let rows = self.query::<SessionRow>(&Sql::new("SELECT string_agg(id, ' ') FROM sessions")).await?;
        let all: Option<&str> = rows.first().map_or(Ok(None), |row| row.get(0))?;
        let mut keys: Vec<_> = all.unwrap_or_default().split_whitespace().map(str::to_owned).collect();
        keys.sort_unstable();
        Ok(keys)
    }
}
