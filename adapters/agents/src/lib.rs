//! Backends that run an agent's turns: the Hermes gateway, any OpenAI-compatible server, any ACP agent, and the Hermes command line.

mod acp;
mod cli;
mod completions;
mod folder;
mod forward;
mod gateway;
mod http;
mod lenient;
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
use studio_domain::output::{MAX_TEXT_BYTES, OutputCommand, too_large};
use studio_domain::run::{Approval, Bookmark, CallRef, Cause, Failure, Outcome, Question, Utterance, Verdict};
use studio_domain::{ContextUse, Millis, RunId, Usage};

pub use acp::{Agent as AcpAgent, AgentState, Earlier, McpServer, Offer, Seat};
pub use cli::CommandLine;
pub use completions::Completions;
pub use forward::Forwarded;
pub use gateway::{
    Conversation, Gateway, GatewayJob, InGateway, Listed, PastTurn, StateFile, find_plugin, open_read_only,
};
pub use http::Endpoint;
pub use lenient::without_lone_surrogates;
pub use local_models::{LocalModel, local_models};
pub use probe::{Findings, Model, ProfileRoute, probe, profile_route};
pub use process::Program;
pub use thinking::without_thinking;

#[async_trait]
pub trait Backend: Send + Sync {
    /// Notes where the backend stands before a turn. Starts nothing, so it is safe to repeat.
    async fn prepare(&self, session: &str) -> Result<Bookmark, Failure>;

    /// Sends the turn. An error means that it certainly did not begin.
    async fn start(&self, bookmark: &Bookmark, turn: &Turn) -> Result<Started, Failure>;

    /// Picks up a turn that an earlier owner sent.
    fn recover(&self, ticket: &Ticket, recorded: Recorded) -> Updates;

    /// Answers this request and no other.
    async fn answer(&self, ticket: &Ticket, approval: &Approval, verdict: Verdict) -> Result<Delivery, Failure>;

    async fn cancel(&self, ticket: &Ticket) -> Result<Cancelling, Failure>;

    fn keeps_sessions(&self) -> bool {
        false
    }

    /// Whether the backend has a session by this name.
    async fn has(&self, _session: &str) -> Result<bool, Failure> {
        Ok(false)
    }

    /// The conversations that it keeps, the most recently active first.
    async fn conversations(&self, _wants_older: &WantsOlder<'_>) -> Result<Vec<Listed>, Failure> {
        Ok(Vec::new())
    }

    /// What one of them has after the message with this id.
    async fn conversation(&self, _session: &str, _after: i64) -> Result<Conversation, Failure> {
        Ok(Conversation::default())
    }

    /// Makes the backend's own list of sessions agree with ours, if it keeps one.
    async fn mirror(&self, _session: &str, _listing: Listing<'_>) -> Result<(), Failure> {
        Ok(())
    }
}

/// Whether a listing should go on past this conversation.
pub type WantsOlder<'a> = dyn Fn(&Listed) -> bool + Sync + 'a;

/// Everything that the model is to see.
#[derive(Debug)]
pub struct Turn {
    pub id: RunId,
    pub instructions: Option<String>,
    pub history: Vec<Utterance>,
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

/// What finds a turn on its backend.
#[derive(Debug, Clone)]
pub struct Ticket {
    pub bookmark: Bookmark,
    pub backend_run: Option<String>,
}

/// What the log already has of a turn that is being recovered.
#[derive(Debug, Default)]
pub struct Recorded {
    pub calls: Vec<CallRef>,
    pub asking: Option<Question>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Delivery {
    /// The backend acted on this verdict, or on none if it had stopped waiting.
    Settled(Option<Verdict>),
    /// Somebody else answered first. The updates will tell how.
    Overtaken,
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
    /// `since` is given when the question was found waiting, and not seen being asked.
    Asked {
        question: Question,
        since: Option<Millis>,
    },
    /// The last question is settled, by `verdict` if by any.
    NoLongerAsking {
        verdict: Option<Verdict>,
    },
    Ended {
        outcome: Outcome,
        metered: Option<Metered>,
    },
}

/// What a backend says that a turn used.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Metered {
    pub usage: Usage,
    pub model: Option<String>,
    /// What its provider charged.
    pub cost_usd: Option<f64>,
    pub context: Option<ContextUse>,
}

impl Update {
    fn ended(outcome: Outcome) -> Self {
        Self::Ended { outcome, metered: None }
    }
}

fn reply_too_large() -> Failure {
    too_large("The reply", MAX_TEXT_BYTES)
}

/// For a backend whose turn ends with the process that began it.
fn unrecoverable() -> Updates {
    let why = "Studio restarted during this reply, and this backend cannot resume one. The prompt was not sent again.";
    Box::pin(futures::stream::iter([Update::ended(Outcome::Interrupted(Failure::new(Cause::StudioRestarted, why)))]))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Cancelling {
    /// The updates will end by themselves.
    Underway,
    /// Dropping the updates ends the turn.
    HangUp,
    /// The turn will run to its end.
    Impossible,
}

#[derive(Debug, Clone, Copy)]
pub enum Listing<'a> {
    Present { title: Option<&'a str> },
    Removed,
}
