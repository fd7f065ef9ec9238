//! A session, with its running totals.

use serde::{Deserialize, Serialize};
use studio_domain::access::sharing::{Sharing, SharingEvent};
use studio_domain::gate::record::{Record, RecordEvent};
use studio_domain::inbox::read_mark::{ReadMark, ReadMarkEvent};
use studio_domain::projects::project::ProjectPlace;
use studio_domain::replay::purpose::TestPurpose;
use studio_store::Entry;

use studio_domain::chat::output::{Output, OutputEvent, OutputEventType};
use studio_domain::chat::run::{ParkCause, Prompt, Run, RunCost, RunEvent, RunEventType, RunOutcome};
use studio_domain::chat::session::{self, AcpSettings, ImportSource, Session, SessionEvent, Team, VersionOf};
use studio_domain::gate::mode::Mode;
use studio_domain::history::redaction::Redaction;
use studio_domain::{
    AgentId, Aggregate, DispatchId, Event, EventType, MemberId, Millis, Position, RunId, SessionKey, Usage, UserId,
};

use crate::framework::projection::{Column, RowSource};

use crate::teams::waiting::WaitReason;
use crate::{DecodedEvent, Projection};

const DERIVED_TITLE_LENGTH: usize = 50;
/// Prompts, tool calls and requests for approval. Each session counts these, so that a person's total needs no pass over the log.
pub(crate) const ACTIVITY_TYPES: [EventType<'static>; 4] = [
    RunEventType::Requested,
    RunEventType::ApprovalRequested,
    OutputEventType::ToolStarted,
    OutputEventType::ToolFinished,
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionRow {
    pub key: SessionKey,
    /// Who began it. A version of a chat is always begun by that chat's owner.
    pub owner: UserId,
    pub title: Option<String>,
    /// The start of the first message.
    pub derived_title: Option<String>,
    pub model: Option<String>,
    /// The model that answered last.
    answered_by: Option<String>,
    /// `None` for the default.
    pub backend: Option<String>,
    pub agent: Option<AgentId>,
    pub room: Vec<AgentId>,
    /// `None` for the default.
    pub mode: Option<Mode>,
    /// The mode that its crew, card, mission, job or bot asked for in its last turn.
    pub turn_mode: Option<Mode>,
    pub patterns: Vec<String>,
    #[serde(rename = "workplace")]
    pub acp_settings: AcpSettings,
    pub team: Option<Team>,
    pub test_purpose: Option<TestPurpose>,
    pub place: ProjectPlace,
    pub alias: Option<String>,
    pub import: Option<ImportSource>,
    pub pinned: bool,
    pub archived: bool,
    pub tags: Vec<String>,
    pub fork: Option<Fork>,
    pub version_of: Option<VersionOf>,
    /// The key of its chat's first session, if the chat has several versions.
    pub chat: Option<SessionKey>,
    pub is_superseded: bool,
    /// The position of its first own turn.
    pub first_run_at: Option<Position>,
    /// The dispatch of the card that it works on.
    pub card_dispatch: Option<DispatchId>,
    /// The position of the news that the user has not read.
    pub unread_since: Option<Position>,
    /// Set if its last turn failed.
    pub failed_run: Option<RunId>,
    /// The open runs that are not a person's own messages.
    unprompted_runs: Vec<(RunId, Unprompted)>,
    pub deleted: bool,
    pub erased: bool,
    pub created: Position,
    /// The positions at which the session was deleted and restored, alternately.
    pub(super) deletions_and_restorations: Vec<Position>,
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
    /// Its events of the [`ACTIVITY_TYPES`].
    activity_count: i64,
    /// This and `cost_usd` include the model calls of the turn that is running.
    pub usage: Usage,
    /// `None` until some run has reported its usage.
    pub cost_usd: Option<f64>,
    ended_usage: Usage,
    ended_cost_usd: Option<f64>,
    /// What the turn at the gate has used so far.
    open_spend: Option<(RunId, RunCost)>,
    /// The number of runs whose cost is unknown, and so missing from `cost_usd`.
    pub uncosted_runs: u64,
    /// The last run whose prompt was sent to a backend.
    sent_run: Option<RunId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Unprompted {
    Summary,
    Title,
    /// A step, or a job's run. The inbox reports on the work as a whole.
    Work,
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
    const VERSION: i64 = 13;
    const STREAMS: &[&str] =
        &[Session::TYPE, Run::TYPE, Output::TYPE, Record::TYPE, ReadMark::TYPE, Redaction::TYPE, Sharing::TYPE];
    const SOURCE: RowSource = RowSource::Session;
    const COLUMNS: &[Column<Self>] = &[
        Column::Int("deleted", |row| row.deleted.into()),
        Column::Int("erased", |row| row.erased.into()),
        Column::Text("parent", |row| match &row.test_purpose {
            Some(TestPurpose::Judgement { of }) => Some(of.as_str()),
            _ => row.fork.as_ref().map(|fork| fork.parent.as_str()),
        }),
        Column::Text("backend_name", |row| Some(row.alias.as_deref().unwrap_or(row.key.as_str()))),
        Column::Text("team", |row| row.team.as_ref().map(Team::id)),
        Column::Text("project", |row| Some(row.place.project.as_ref()?.as_str())),
        Column::Int("pinned", |row| row.pinned.into()),
        Column::Int("archived", |row| row.archived.into()),
        Column::Int("updated_at", |row| row.updated_at.0),
        Column::Text("chat", |row| row.chat.as_ref().map(SessionKey::as_str)),
        Column::Int("superseded", |row| row.is_superseded.into()),
        Column::Text("card_dispatch", |row| row.card_dispatch.as_ref().map(DispatchId::as_str)),
        Column::Int("needs_user", |row| row.needs_user().into()),
        Column::Int("tagged", |row| (!row.tags.is_empty()).into()),
        Column::Text("owner", |row| Some(row.owner.as_str())),
        Column::Int("for_testing", |row| row.test_purpose.is_some().into()),
        Column::Int("activity_count", |row| row.activity_count),
    ];
    const INDEXES: &[&str] = &[
        "deleted, position",
        "parent",
        "deleted, updated_at",
        "backend_name",
        "pinned, position",
        "team",
        "chat",
        "project, position",
        "needs_user, position",
        "owner, deleted, position",
        "owner, id, activity_count",
    ];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        match decoded.event {
            Event::Output(OutputEvent::Delta { .. } | OutputEvent::Reasoned { .. }) => None,
            Event::Record(ref event) if !matches!(event, RecordEvent::ModelCallFinished { .. }) => None,
            _ => decoded.session().map(|key| key.to_string()),
        }
    }

    fn reduce(row: Option<Self>, decoded: &DecodedEvent) -> Option<Self> {
        let position = decoded.entry.position;
        let at = decoded.entry.occurred_at();
        if let Event::Session(SessionEvent::Created { title, model, alias, backend }) = &decoded.event {
            return Some(Self {
                key: decoded.session()?,
                owner: decoded.entry.user(),
                title: title.clone(),
                derived_title: None,
                model: model.clone(),
                answered_by: None,
                backend: backend.clone(),
                agent: None,
                room: Vec::new(),
                mode: None,
                turn_mode: None,
                patterns: Vec::new(),
                acp_settings: AcpSettings::default(),
                team: None,
                test_purpose: None,
                place: ProjectPlace::default(),
                alias: alias.clone(),
                import: None,
                pinned: false,
                archived: false,
                tags: Vec::new(),
                fork: None,
                version_of: None,
                chat: None,
                is_superseded: false,
                first_run_at: None,
                card_dispatch: None,
                unread_since: None,
                failed_run: None,
                unprompted_runs: Vec::new(),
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
                activity_count: 0,
                usage: Usage::default(),
                cost_usd: None,
                ended_usage: Usage::default(),
                ended_cost_usd: None,
                open_spend: None,
                uncosted_runs: 0,
                sent_run: None,
            });
        }
        let mut row = row?;
        row.activity_count += i64::from(ACTIVITY_TYPES.contains(&EventType(&decoded.entry.event_type)));
        // Renaming, pinning and the like do not count as activity. An imported event can carry an earlier time.
        if !matches!(decoded.event, Event::Session(_) | Event::ReadMark(_) | Event::Redaction(_) | Event::Sharing(_)) {
            row.updated_at = if decoded.entry.metadata.occurred_at.is_some() { row.updated_at.max(at) } else { at };
        }
        match &decoded.event {
            Event::Session(event) => row.apply_session_event(event, position),
            // Format 1 has no `session.erased` event, only the redaction.
            Event::Redaction(_) => row.erased = true,
            Event::Run(event) => {
                row.note_news(event, &decoded.entry);
                row.apply_run_event(event, RunId::new(&decoded.entry.stream_id), position);
            }
            Event::Record(event) => {
                let spend = event.added_to(row.open_spend.take().map(|(_, spend)| spend));
                row.open_spend = spend.map(|spend| (RunId::new(&decoded.entry.stream_id), spend));
                row.add_up_spend();
            }
            Event::ReadMark(ReadMarkEvent::MarkedRead { through }) => {
                row.unread_since = row.unread_since.filter(|since| since > through)
            }
            Event::ReadMark(ReadMarkEvent::MarkedUnread {}) | Event::Sharing(SharingEvent::Looked { .. }) => {
                row.unread_since = Some(position)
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
    fn apply_session_event(&mut self, event: &SessionEvent, position: Position) {
        match event {
            SessionEvent::Renamed { title } => self.title.clone_from(title),
            SessionEvent::ModelChanged { model } => self.model.clone_from(model),
            SessionEvent::BackendChanged { backend } => self.backend.clone_from(backend),
            SessionEvent::AgentChanged { agent } => self.agent.clone_from(agent),
            SessionEvent::RoomChanged { agents } => self.room.clone_from(agents),
            SessionEvent::ModeChanged { mode } => self.mode = *mode,
            SessionEvent::PatternsChanged { patterns } => self.patterns.clone_from(patterns),
            SessionEvent::AcpSettingsChanged { acp_settings } => self.acp_settings.clone_from(acp_settings),
            SessionEvent::Joined { team } => self.team = Some(team.clone()),
            SessionEvent::MadeForTesting { purpose } => self.test_purpose = Some(purpose.clone()),
            SessionEvent::Placed { place } => self.place.clone_from(place),
            SessionEvent::Tagged { tags } => self.tags.clone_from(tags),
            SessionEvent::Versioned { of } => {
                self.chat = Some(of.chat.clone());
                self.version_of = Some(of.clone());
            }
            SessionEvent::Superseded { chat } => {
                self.chat = Some(chat.clone());
                self.is_superseded = true;
            }
            SessionEvent::MadeCurrent {} => self.is_superseded = false,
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

    /// Keeps the marks for an unread reply and for a failed turn.
    fn note_news(&mut self, event: &RunEvent, entry: &Entry) {
        let run = RunId::new(&entry.stream_id);
        if let RunEvent::Requested { prompt, .. } = event {
            let is_job_run = matches!(self.team, Some(Team::Job { .. })) && self.run_count == 0;
            if prompt.summary_through.is_some() {
                return self
                    .unprompted_runs
                    .push((run, if prompt.writes_title { Unprompted::Title } else { Unprompted::Summary }));
            } else if let Some(step) = prompt.step_context.as_ref().filter(|_| prompt.redoes.is_none()) {
                self.card_dispatch = self.team.is_none().then(|| step.dispatch.clone());
                self.unprompted_runs.push((run, Unprompted::Work));
            } else if is_job_run {
                self.unprompted_runs.push((run, Unprompted::Work));
            }
            self.failed_run = None;
        } else if let Some((outcome, _)) = event.ending() {
            let unprompted = self.unprompted_runs.extract_if(.., |(open, _)| *open == run).next().map(|(_, kind)| kind);
            // An imported turn was read where it ran. Format 1 had no read marks, and its endings have version 1.
            let is_old = entry.metadata.occurred_at.is_some() || entry.event_version == "1";
            if unprompted.is_none() && !is_old && outcome != RunOutcome::Cancelled {
                self.unread_since = Some(entry.position);
            }
            if !matches!(unprompted, Some(Unprompted::Summary | Unprompted::Title)) {
                self.failed_run = matches!(outcome, RunOutcome::Failed(_) | RunOutcome::Interrupted(_)).then_some(run);
            }
        }
    }

    fn add_up_spend(&mut self) {
        let open = self.open_spend.as_ref().map(|(_, spend)| spend);
        self.usage = self.ended_usage.plus(open.map(|spend| spend.usage).unwrap_or_default());
        self.cost_usd = add_costs(self.ended_cost_usd, open.and_then(RunCost::cost_usd));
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
                self.first_run_at.get_or_insert(position);
                if !self.is_busy() && !prompt.writes_title {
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
                if !self.unprompted_runs.contains(&(run.clone(), Unprompted::Title)) {
                    self.last_run = Some(run.clone());
                }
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
                    self.ended_usage = self.ended_usage.plus(spend.usage);
                    self.ended_cost_usd = add_costs(self.ended_cost_usd, spend.cost_usd());
                }
                self.open_spend.take_if(|(open, _)| *open == run);
                self.add_up_spend();
            }
            _ => {}
        }
    }

    /// The session's title, or else the start of its first message, or else its key.
    pub fn name(&self) -> &str {
        self.title.as_deref().or(self.derived_title.as_deref()).unwrap_or(self.key.as_str())
    }

    /// Whether it has an open turn. Writing its title does not count.
    pub fn is_busy(&self) -> bool {
        self.open_runs as usize > self.unprompted_runs.iter().filter(|(_, kind)| *kind == Unprompted::Title).count()
    }

    /// Why the session's open turns are waiting, if they are.
    pub fn wait_reason(&self) -> Option<WaitReason> {
        match self {
            Self { waits_for_person: Some(reason), .. } => Some(*reason),
            _ if !self.is_busy() || self.running.is_some() => None,
            Self { has_lost_gateway: true, .. } => Some(WaitReason::Gateway),
            _ if self.held.is_empty() => Some(WaitReason::Queue),
            _ => Some(WaitReason::Budget),
        }
    }

    /// Whether a turn waits for an answer or for a budget, or has failed and not been seen.
    pub fn needs_user(&self) -> bool {
        self.wait_reason().is_some_and(WaitReason::needs_user)
            || (self.failed_run.is_some() && self.unread_since.is_some())
    }

    /// Whether it is that of a crew, a mission, a card or a job.
    pub fn is_for_work(&self) -> bool {
        self.team.is_some() || self.card_dispatch.is_some()
    }

    /// The key that names its chat.
    pub fn chat_key(&self) -> &SessionKey {
        self.chat.as_ref().unwrap_or(&self.key)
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

/// The sum of the costs that are known. `None` if neither is.
pub(crate) fn add_costs(one: Option<f64>, other: Option<f64>) -> Option<f64> {
    one.into_iter().chain(other).reduce(|sum, cost| sum + cost)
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
