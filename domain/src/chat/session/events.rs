//! What can happen to a session.

use serde::{Deserialize, Serialize};

use crate::event::{events, same_fields};
use crate::gate::mode::Mode;
use crate::projects::project::ProjectPlace;
use crate::replay::purpose::TestPurpose;
use crate::{AgentId, CrewId, DispatchId, JobId, MemberId, Millis, Position, SessionKey, Usage};

/// The crew, mission or job that a session works for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Team {
    Crew { crew: CrewId, member: MemberId },
    Mission { mission: DispatchId },
    Job { job: JobId },
}

impl Team {
    pub fn id(&self) -> &str {
        match self {
            Self::Crew { crew, .. } => crew.as_str(),
            Self::Mission { mission } => mission.as_str(),
            Self::Job { job } => job.as_str(),
        }
    }
}

/// The backend session that a session was imported from, and how far it has been read.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportSource {
    pub backend: String,
    pub backend_session: String,
    /// Such as `cli`, `telegram` or `cron`.
    pub source: String,
    /// The backend's id for the last imported message.
    pub through: i64,
    /// The time of that message.
    pub active_at: Millis,
    /// The tokens that have been counted.
    pub counters: Usage,
}

/// Where and how an ACP agent works. Each is an id, or `None` for the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AcpSettings {
    pub workspace: Option<String>,
    pub mode: Option<String>,
    /// The profile of the bot that began the session. It determines the MCP servers.
    pub profile: Option<String>,
}

/// What makes a fork another version of its parent's chat: it has an edited or regenerated turn in place of one there.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VersionOf {
    /// The key of the chat's first session, which names the chat.
    pub chat: SessionKey,
    /// The position and the session of the turn's first version.
    pub turn: Position,
    pub turn_session: SessionKey,
}

events! {
    pub enum SessionEvent, SessionEventType {
        /// Backends know the session by its key, or by `alias` if a backend may already have another session with that
        /// key.
        "session.created"
            text("title")
            safe("alias", "backend", "model")
            => Created { title: Option<String>, model: Option<String>, alias: Option<String>, backend: Option<String> },
        /// The session's history begins with the parent's history as of `at`, without the turns requested at or after
        /// `before`.
        "session.forked" => Forked { parent: SessionKey, at: Position, before: Option<Position> },
        /// Recorded when a fork is created. Of a chat's versions, only the current one is listed.
        "session.versioned" => Versioned { of: VersionOf },
        /// Another version of the chat has become the current one.
        "session.superseded" => Superseded { chat: SessionKey },
        "session.made_current" => MadeCurrent {},
        /// The user has Studio run a command that the sandbox of the session's program would stop. `attempt` tells a
        /// request from its repeat. The output follows as a message.
        "session.command_approved" text("command") safe("attempt") => CommandApproved { command: String, attempt: String },
        "session.tagged" text("tags") => Tagged { tags: Vec<String> },
        /// A session without a title is shown by its first message.
        "session.renamed" text("title") => Renamed { title: Option<String> },
        "session.model_changed" safe("model") => ModelChanged { model: Option<String> },
        /// A null `backend` means the default backend.
        "session.backend_changed" safe("backend") => BackendChanged { backend: Option<String> },
        /// A null `mode` means the default mode.
        "session.mode_changed" => ModeChanged { mode: Option<Mode> },
        "session.agent_changed" => AgentChanged { agent: Option<AgentId> },
        /// Each of these agents answers when it is mentioned. With none, the session is no longer a room.
        "session.room_changed" => RoomChanged { agents: Vec<AgentId> },
        "session.workplace_changed"
            safe("workplace.mode", "workplace.profile", "workplace.workspace")
            => AcpSettingsChanged { #[serde(rename = "workplace")] acp_settings: AcpSettings },
        /// The ids of the patterns in memory that the session's turns are told to follow.
        "session.patterns_changed" safe("patterns") => PatternsChanged { patterns: Vec<String> },
        /// Recorded when the session is created. The text is sent with every turn of the session and of its forks.
        "session.instructed" text("text") => Instructed { text: String },
        /// Recorded when the session is created. The session's usage counts towards the team's usage and budgets.
        "session.joined" => Joined { team: Team },
        /// Recorded when the session is created. It is in no list, and its turn has no effects.
        "session.made_for_testing" => MadeForTesting { purpose: TestPurpose },
        /// The session's next turns work in this project's folder, or in this worktree of it.
        "session.placed" => Placed { place: ProjectPlace },
        "session.pinned" => Pinned {},
        "session.unpinned" => Unpinned {},
        /// The session leaves the list, but stays in the history and in search.
        "session.archived" => Archived {},
        "session.restored" => Restored {},
        /// The session's turns so far ran outside Studio, and have been imported up to this point.
        "session.imported"
            safe("import.backend", "import.backendSession", "import.source")
            => Imported { import: ImportSource },
        /// Turns were added outside Studio to one of the session's backend sessions. They have been imported up to
        /// message `through`.
        "session.rejoined" safe("backendSession") => ExternalTurnsImported { backend_session: String, through: i64 },
        /// A backend keeps its own copy of this conversation under `backendSession`. The backend fixes the system
        /// prompt when it begins a copy, and `promptDigest` is a hash of the files that the prompt was made from.
        "session.bound"
            safe("backend", "backendSession", "promptDigest")
            upcast(same_fields)
            => Bound { backend: String, backend_session: String, prompt_digest: Option<String> },
        /// The session is hidden. Its events stay.
        "session.deleted" => Deleted {},
        "session.undeleted" => Undeleted {},
        /// The `log.redacted` event that follows removes the session's content.
        "session.erased" => Erased {},
    }
}
