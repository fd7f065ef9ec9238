//! A session, and the names by which requests refer to one.

use serde::{Deserialize, Serialize};
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::backends::backend;
use studio_domain::chat::session::{self, Team};
use studio_domain::gate::mode::Mode;
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::{
    AgentId, CrewId, DispatchId, JobId, Millis, Position, ProjectId, RunId, SessionKey, UserId, WorktreeId, problem,
};
use studio_projections::Reader;
use studio_projections::chat::sessions::{Fork, SessionRow};
use studio_projections::teams::waiting::WaitReason;
use studio_projections::teams::work::Work;
use studio_runtime::Context;
use studio_runtime::gate::confinement::{self, Confinement, SessionMode};
use studio_runtime::version::version_of;
use utoipa::{IntoParams, ToSchema};

use crate::http::error::{ApiError, Result};

#[derive(Deserialize, IntoParams)]
#[serde(rename_all = "camelCase")]
#[into_params(parameter_in = Query)]
pub struct SessionRef {
    pub session_key: Option<String>,
    /// Another name for `sessionKey`.
    pub friendly_id: Option<String>,
}

impl SessionRef {
    pub fn new(session_key: &Option<String>, friendly_id: &Option<String>) -> Self {
        Self { session_key: session_key.clone(), friendly_id: friendly_id.clone() }
    }

    fn raw_key(&self) -> Option<&str> {
        [&self.session_key, &self.friendly_id].into_iter().flatten().map(|key| key.trim()).find(|key| !key.is_empty())
    }

    /// `None` if no key is given, or only a placeholder.
    pub fn key(&self) -> Option<SessionKey> {
        self.raw_key().filter(|key| !SessionKey::PLACEHOLDERS.contains(key)).map(SessionKey::new)
    }

    pub fn required(&self) -> Result<SessionKey> {
        self.raw_key().map(SessionKey::new).ok_or_else(|| ApiError::invalid(problem::required("sessionKey")))
    }
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AgentState {
    Idle,
    Active,
    WaitingForInput,
}

impl From<&SessionRow> for AgentState {
    fn from(row: &SessionRow) -> Self {
        match row {
            SessionRow { waits_for_person: Some(_), .. } => Self::WaitingForInput,
            _ if row.is_busy() => Self::Active,
            _ => Self::Idle,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub key: SessionKey,
    friendly_id: SessionKey,
    /// Who began it.
    owner_id: UserId,
    /// What the caller may do in it, if their role allows that.
    access: Access,
    /// The version of its title. Send this back with a new title.
    version: String,
    kind: &'static str,
    status: AgentState,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    /// Empty for the backend's default.
    model: String,
    /// The model that answered last, or else `model`.
    latest_model: Option<String>,
    /// Null for the default.
    #[schema(required)]
    backend_override: Option<String>,
    /// The agent whose persona answers, unless that agent has been deleted.
    #[schema(required)]
    agent_id: Option<AgentId>,
    /// The agents of a room. It is empty for any other session.
    room_agent_ids: Vec<AgentId>,
    /// The Hermes profile that its backend selects, if not the default.
    #[schema(required)]
    profile: Option<String>,
    #[schema(required)]
    project_id: Option<ProjectId>,
    /// Set if it works in a worktree of its project.
    #[schema(required)]
    worktree_id: Option<WorktreeId>,
    /// An ACP agent's workspace. Null is the default.
    #[schema(required)]
    workspace: Option<String>,
    /// `plan`, `ask`, `workspace` or `full`. It is an ACP agent's own mode if the session has chosen only that.
    mode: String,
    /// The mode that the session itself has chosen. With null, its agent's, its work's or the default holds.
    #[schema(required)]
    chosen_mode: Option<Mode>,
    /// The ACP agent's own mode. Null is the agent's default.
    #[schema(required)]
    agent_mode: Option<String>,
    /// What holds for its next turn, on its backend as that is now.
    confinement: Confinement,
    /// The ids of the patterns that apply to it.
    patterns: Vec<String>,
    /// Where the conversation began, if that was outside Studio: `cli`, `telegram`, `cron`, `api_server` and so on.
    imported_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crew_id: Option<CrewId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mission_id: Option<DispatchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job_id: Option<JobId>,
    /// Each of its tool calls asks first.
    supervised: bool,
    pinned: bool,
    archived: bool,
    tags: Vec<String>,
    /// The position of a reply or a failure that has not been read.
    #[schema(required)]
    unread_since: Option<Position>,
    /// Its last turn failed.
    failed: bool,
    /// A turn waits for an answer or a budget, or has failed and not been read.
    needs_you: bool,
    /// The crew, mission, card or job that it works for.
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<Work>,
    /// The same for all the versions of a chat, which are listed as one. Its counts and costs cover all of them.
    chat_key: SessionKey,
    /// Another version of its chat is the current one.
    superseded: bool,
    /// It is a fork that began as another version of a turn.
    is_version: bool,
    /// The name that was given, else the start of the first message, else the key.
    title: String,
    label: String,
    derived_title: String,
    token_count: u64,
    total_tokens: u64,
    /// Prompts and replies, as Analytics counts them.
    chat_message_count: u64,
    /// Prompts, replies and tool results, all of which the history lists as messages.
    message_count: u64,
    #[serde(rename = "message_count")]
    message_count_alias: u64,
    tool_call_count: u64,
    #[serde(rename = "tool_call_count")]
    tool_call_count_alias: u64,
    /// `costUsd`, with 0 for unknown.
    cost: f64,
    #[schema(required)]
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    created_at: Millis,
    started_at: Millis,
    updated_at: Millis,
    usage: SessionUsage,
    /// If it is a fork, where its history begins. The counts above are of its own turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<Fork>,
    /// If it exists only for a replay, or for the judgement of one, that replay.
    #[schema(required)]
    replay_run_id: Option<RunId>,
    /// Its place in the list, for `before`.
    position: Position,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionUsage {
    /// Cached tokens are included.
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

pub fn title(row: &SessionRow) -> String {
    row.name().to_owned()
}

/// The backend that a request asks for, by its id or by a Hermes profile.
pub fn requested_backend(backend: Option<String>, profile: Option<String>) -> Result<Option<String>> {
    match (backend.as_deref(), profile.as_deref().map(backend::for_profile)) {
        (_, None) => Ok(backend),
        (Some(id), Some(of_profile)) if !["", backend::DEFAULT, &of_profile].contains(&id) => {
            Err(ApiError::invalid(problem::profiles_need_gateway().about("profile")))
        }
        (_, of_profile) => Ok(of_profile),
    }
}

impl Session {
    pub async fn of_all(ctx: &Context, reader: &Reader<'_>, mut rows: Vec<SessionRow>) -> Result<Vec<Self>> {
        reader.merge_versions(&mut rows).await?;
        let parents = reader.parents_of(&rows.iter().collect::<Vec<_>>()).await?;
        let modes = confinement::of_sessions(ctx, reader, &rows).await?;
        let access =
            reader.access_to_all(&rows.iter().map(|row| Resource::session(&row.key)).collect::<Vec<_>>()).await?;
        let session = |((mut row, mode), parent): ((SessionRow, _), _)| {
            let access = access.get(&Resource::session(&row.key)).copied().flatten().unwrap_or(Access::Read);
            // The mark is its owner's.
            row.unread_since.take_if(|_| access < Access::Manage);
            Self::new(row, access, mode, parent)
        };
        Ok(rows.into_iter().zip(modes).zip(parents).map(session).collect())
    }

    pub async fn of(ctx: &Context, reader: &Reader<'_>, row: SessionRow) -> Result<Self> {
        let replay_run_id = match &row.test_purpose {
            Some(TestPurpose::Replay(_)) => row.last_run.clone(),
            Some(TestPurpose::Judgement { of }) => reader.session(of).await?.and_then(|replay| replay.last_run),
            Some(TestPurpose::ImportedCase { .. }) | None => None,
        };
        let session = Self::of_all(ctx, reader, vec![row]).await?.pop().ok_or_else(session::Session::not_found)?;
        Ok(Self { replay_run_id, ..session })
    }

    fn new(
        row: SessionRow,
        access: Access,
        SessionMode { mode, confinement }: SessionMode,
        parent: Option<Work>,
    ) -> Self {
        let profile = row.backend.as_deref().and_then(backend::profile_of).map(str::to_owned);
        let title = title(&row);
        let total = row.usage.total();
        let (crew_id, mission_id, job_id) = match row.team.clone() {
            Some(Team::Crew { crew, .. }) => (Some(crew), None, None),
            Some(Team::Mission { mission }) => (None, Some(mission), None),
            Some(Team::Job { job }) => (None, None, Some(job)),
            None => (None, None, None),
        };
        Self {
            version: version_of(&row.title),
            crew_id,
            mission_id,
            job_id,
            supervised: row.is_supervised(),
            needs_you: row.needs_user() && access > Access::Read,
            owner_id: row.owner.clone(),
            access,
            chat_key: row.chat_key().clone(),
            superseded: row.is_superseded,
            is_version: row.version_of.is_some(),
            replay_run_id: None,
            failed: row.failed_run.is_some(),
            unread_since: row.unread_since,
            parent,
            status: AgentState::from(&row),
            waiting_for: row.wait_reason(),
            latest_model: row.latest_model().map(str::to_owned),
            backend_override: row.backend,
            agent_id: row.agent,
            room_agent_ids: row.room,
            project_id: row.place.project,
            worktree_id: row.place.worktree,
            profile,
            workspace: row.acp_settings.workspace,
            mode: row
                .acp_settings
                .mode
                .clone()
                .filter(|_| row.mode.is_none())
                .unwrap_or_else(|| mode.as_str().to_owned()),
            chosen_mode: row.mode,
            agent_mode: row.acp_settings.mode,
            confinement,
            patterns: row.patterns,
            imported_from: row.import.map(|import| import.source),
            pinned: row.pinned,
            archived: row.archived,
            tags: row.tags,
            friendly_id: row.key.clone(),
            key: row.key,
            kind: "chat",
            model: row.model.unwrap_or_default(),
            label: title.clone(),
            derived_title: title.clone(),
            title,
            token_count: total,
            total_tokens: total,
            chat_message_count: row.chat_message_count,
            message_count: row.message_count,
            message_count_alias: row.message_count,
            tool_call_count: row.tool_call_count,
            tool_call_count_alias: row.tool_call_count,
            cost: row.cost_usd.unwrap_or(0.0),
            cost_usd: row.cost_usd,
            uncosted_runs: row.uncosted_runs,
            created_at: row.created_at,
            started_at: row.created_at,
            updated_at: row.updated_at,
            usage: SessionUsage {
                prompt_tokens: row.usage.prompt_tokens(),
                completion_tokens: row.usage.output_tokens,
                total_tokens: total,
                cache_read_tokens: row.usage.cache_read_tokens,
                cache_write_tokens: row.usage.cache_write_tokens,
            },
            fork: row.fork,
            position: row.position,
        }
    }
}
