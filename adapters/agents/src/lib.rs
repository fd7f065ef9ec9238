//! Backends that run an agent's turns: the Hermes gateway, any OpenAI-compatible server, any ACP agent, and the
//! Hermes command line.

mod acp;
pub mod audio;
mod cli;
mod completions;
mod folder;
mod forward;
mod gateway;
mod http;
mod lenient_json;
mod local_models;
mod masks;
mod preamble;
mod probe;
mod process;
mod thinking;

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use futures::stream::BoxStream;
use serde_json::{Value, json};
use studio_domain::approvals::approval::{Approval, ApprovalPrompt, CallRef, Verdict};
use studio_domain::chat::output::{MAX_TEXT_BYTES, OutputCommand, too_large};
use studio_domain::chat::run::{Failure, FailureCause, HistoryMessage, RecoveryPoint, RunOutcome};
use studio_domain::{ContextUse, Millis, RunId, Usage, problem};

pub use crate::acp::capabilities::AgentCapabilities;
pub use crate::acp::session::{McpServer, ResumableSession, SessionOptions};
pub use crate::acp::{Agent as AcpAgent, AgentState};
pub use crate::cli::CommandLine;
pub use crate::completions::Completions;
pub use crate::forward::Forwarded;
pub use crate::gateway::Gateway;
pub use crate::gateway::external_sessions::{Conversation, ListedSession, PastTurn};
pub use crate::gateway::gate::{
    Attempt, AttemptEnding, EditSetup, Gate, GateAnswer, GateDiagnosis, GateMessage, GateStatus, GateUpdate, ModelCall,
    ModelReply, NotStarted, NumberedMessage, ReplaySetup, ToolResult, TurnSetup, is_failed_result,
};
pub use crate::gateway::jobs::GatewayJob;

pub use crate::gateway::state_file::{StateFile, open_read_only};
pub use crate::http::Endpoint;
pub use crate::lenient_json::without_lone_surrogates;
pub use crate::local_models::{LocalModel, local_models};
pub use crate::probe::{Model, ProbeResult, ProfileRoute, probe, profile_route};
pub use crate::process::Program;
pub use crate::thinking::without_thinking;

#[async_trait]
pub trait Backend: Send + Sync {
    /// Records the backend's state before a turn. It starts nothing, so it is safe to repeat.
    async fn prepare(&self, session: &str) -> Result<RecoveryPoint, Failure>;

    /// Sends the turn. An error means that the turn certainly did not begin.
    async fn start(&self, recovery_point: &RecoveryPoint, turn: &Turn) -> Result<Started, Failure>;

    /// Picks up a turn that an earlier owner sent.
    fn recover(&self, turn_handle: &TurnHandle, recorded: RecordedProgress) -> Updates;

    /// Answers this request and no other.
    async fn answer(
        &self,
        turn_handle: &TurnHandle,
        approval: &Approval,
        verdict: Verdict,
    ) -> Result<Delivery, Failure>;

    async fn cancel(&self, turn_handle: &TurnHandle) -> Result<CancelOutcome, Failure>;

    fn keeps_sessions(&self) -> bool {
        false
    }

    /// Whether the backend has a session by this name.
    async fn has_session(&self, _session: &str) -> Result<bool, Failure> {
        Ok(false)
    }

    /// The conversations that the backend keeps, the most recently active first.
    async fn conversations(&self, _wants_older: &WantsOlder<'_>) -> Result<Vec<ListedSession>, Failure> {
        Ok(Vec::new())
    }

    /// The part of a conversation after the message with this id.
    async fn conversation(&self, _session: &str, _after: i64) -> Result<Conversation, Failure> {
        Ok(Conversation::default())
    }

    /// Makes the backend's own list of sessions agree with Studio's, if it keeps one.
    async fn sync_listing(&self, _session: &str, _listing: Listing<'_>) -> Result<(), Failure> {
        Ok(())
    }
}

/// Whether a listing should go on past this conversation.
pub type WantsOlder<'a> = dyn Fn(&ListedSession) -> bool + Sync + 'a;

/// Everything that the model is to see.
#[derive(Debug)]
pub struct Turn {
    pub id: RunId,
    pub instructions: Option<String>,
    pub history: Vec<HistoryMessage>,
    pub text: String,
    pub images: Vec<Image>,
    pub model: Option<String>,
    pub temperature: Option<f64>,
}

#[derive(Debug)]
pub struct Image {
    pub content_type: String,
    pub bytes: Vec<u8>,
}

impl Turn {
    /// The user's message in OpenAI's shape, which the gateway takes too.
    fn message(&self) -> Value {
        if self.images.is_empty() {
            return json!({ "role": "user", "content": self.text });
        }
        let text = (!self.text.is_empty()).then(|| json!({ "type": "text", "text": self.text }));
        let images = self.images.iter().map(|Image { content_type, bytes }| {
            let url = format!("data:{content_type};base64,{}", BASE64_STANDARD.encode(bytes));
            json!({ "type": "image_url", "image_url": { "url": url } })
        });
        json!({ "role": "user", "content": text.into_iter().chain(images).collect::<Value>() })
    }
}

/// Identifies a turn on its backend.
#[derive(Debug, Clone)]
pub struct TurnHandle {
    pub recovery_point: RecoveryPoint,
    pub backend_run: Option<String>,
}

/// What the log already has of a turn that is being recovered.
#[derive(Debug, Default)]
pub struct RecordedProgress {
    pub calls: Vec<CallRef>,
    pub open_question: Option<ApprovalPrompt>,
}

/// The result of sending an answer to a backend.
#[derive(Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The backend acted on this verdict, or on none if it had stopped waiting.
    Settled(Option<Verdict>),
    /// Somebody else answered first. The updates will show how.
    AnsweredElsewhere,
}

pub struct Started {
    pub backend_run: Option<String>,
    pub updates: Updates,
}

/// Always ends with [`Update::Ended`].
pub type Updates = BoxStream<'static, Update>;

#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    Output(OutputCommand),
    /// `since` is set when the question was found already waiting, and not seen being asked.
    ApprovalRequested {
        question: ApprovalPrompt,
        since: Option<Millis>,
    },
    /// The last question is closed. `verdict` is the one that the backend acted on, if any.
    ApprovalClosed {
        verdict: Option<Verdict>,
    },
    Ended {
        outcome: RunOutcome,
        metered: Option<TurnUsage>,
    },
}

/// What a backend reports that a turn used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TurnUsage {
    pub usage: Usage,
    pub model: Option<String>,
    /// What its provider charged.
    pub cost_usd: Option<f64>,
    pub context: Option<ContextUse>,
}

impl Update {
    fn ended(outcome: RunOutcome) -> Self {
        Self::Ended { outcome, metered: None }
    }
}

fn reply_too_large() -> Failure {
    too_large("The reply", MAX_TEXT_BYTES)
}

/// The updates of a recovered turn, for a backend whose turns end with the process that began them.
fn unrecoverable() -> Updates {
    let why = problem::not_sent_again(problem::studio_restarted());
    Box::pin(futures::stream::iter([Update::ended(RunOutcome::Interrupted(Failure::new(
        FailureCause::StudioRestarted,
        why,
    )))]))
}

/// What happens to a turn after a request to cancel it.
#[derive(Debug, PartialEq, Eq)]
pub enum CancelOutcome {
    /// The updates will end by themselves.
    Underway,
    /// Dropping the updates ends the turn.
    DropUpdates,
    /// The turn will run to its end.
    Impossible,
}

/// How a session should appear in a backend's list.
#[derive(Debug, Clone, Copy)]
pub enum Listing<'a> {
    Present { title: Option<&'a str> },
    Removed,
}
