//! A session, and the names by which requests refer to one.

use serde::{Deserialize, Serialize};
use studio_domain::session::Team;
use studio_domain::{AgentId, CrewId, DispatchId, JobId, Millis, Position, SessionKey};
use studio_projections::sessions::{Fork, SessionRow};
use studio_projections::waiting::Wait;
use utoipa::{IntoParams, ToSchema};

use crate::error::{ApiError, Result};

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

    fn written(&self) -> Option<&str> {
        [&self.session_key, &self.friendly_id].into_iter().flatten().map(|key| key.trim()).find(|key| !key.is_empty())
    }

    /// `None` if no key is given, or only a placeholder.
    pub fn key(&self) -> Option<SessionKey> {
        self.written().filter(|key| !SessionKey::PLACEHOLDERS.contains(key)).map(SessionKey::new)
    }

    pub fn required(&self) -> Result<SessionKey> {
        self.written().map(SessionKey::new).ok_or_else(|| ApiError::invalid("sessionKey required"))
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
            SessionRow { waiting_for_approval: true, .. } => Self::WaitingForInput,
            SessionRow { open_runs: 0, .. } => Self::Idle,
            SessionRow { .. } => Self::Active,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub key: SessionKey,
    friendly_id: SessionKey,
    /// Of its name, to send with a new one.
    version: String,
    kind: &'static str,
    status: AgentState,
    /// Why it is not moving, while it is open and is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<Wait>,
    /// Empty for the backend's default.
    model: String,
    /// The one that answered last, or else `model`.
    latest_model: Option<String>,
    /// Null for the default.
    #[schema(required)]
    backend_override: Option<String>,
    /// Whose persona answers, unless that agent has been deleted.
    #[schema(required)]
    agent_id: Option<AgentId>,
    /// The Hermes profile that its backend selects, if not the default.
    #[schema(required)]
    profile: Option<String>,
    /// These two are for an ACP agent, and null for the default.
    #[schema(required)]
    workspace: Option<String>,
    #[schema(required)]
    mode: Option<String>,
    /// The ids of the patterns that apply to it.
    patterns: Vec<String>,
    /// Where Hermes had it, if it began outside Studio: `cli`, `telegram`, `cron`, `api_server` and so on.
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
    /// The name that was given, else the start of the first message, else the key.
    title: String,
    label: String,
    derived_title: String,
    token_count: u64,
    total_tokens: u64,
    /// Prompts and replies, as Analytics counts them.
    chat_message_count: u64,
    /// The same with the tools' results, which the history has as messages too.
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
    /// Turns whose cost is not known, and that the cost here leaves out.
    uncosted_runs: u64,
    created_at: Millis,
    started_at: Millis,
    updated_at: Millis,
    usage: SessionUsage,
    /// If it is a fork, where its history begins. The counts above are of its own turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    fork: Option<Fork>,
    /// Its place in the list, for `before`.
    position: Position,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct SessionUsage {
    /// Cached or not.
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
pub fn wanted_backend(backend: Option<String>, profile: Option<String>) -> crate::error::Result<Option<String>> {
    match (backend.as_deref(), profile.as_deref().map(studio_domain::backend::for_profile)) {
        (_, None) => Ok(backend),
        (Some(id), Some(own)) if !["", studio_domain::backend::DEFAULT, &own].contains(&id) => {
            Err(crate::error::ApiError::invalid("profile: only the default gateway has profiles"))
        }
        (_, own) => Ok(own),
    }
}

impl From<SessionRow> for Session {
    fn from(row: SessionRow) -> Self {
        let profile = row.backend.as_deref().and_then(studio_domain::backend::profile_of).map(str::to_owned);
        let (title, total) = (title(&row), row.usage.total());
        let (crew_id, mission_id, job_id) = match row.team.clone() {
            Some(Team::Crew { crew, .. }) => (Some(crew), None, None),
            Some(Team::Mission { mission }) => (None, Some(mission), None),
            Some(Team::Job { job }) => (None, None, Some(job)),
            None => (None, None, None),
        };
        Self {
            version: studio_runtime::version_of(&row.title),
            crew_id,
            mission_id,
            job_id,
            supervised: row.is_supervised(),
            status: AgentState::from(&row),
            waiting_for: row.wait(),
            latest_model: row.latest_model().map(str::to_owned),
            backend_override: row.backend,
            agent_id: row.agent,
            profile,
            workspace: row.workplace.workspace,
            mode: row.workplace.mode,
            patterns: row.patterns,
            imported_from: row.import.map(|import| import.source),
            pinned: row.pinned,
            archived: row.archived,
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
