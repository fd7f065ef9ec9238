//! Sending a message. The turn belongs to the server, and goes on whether or not the caller waits.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use studio_domain::chat::run::{HistoryMessage, Prompt};
use studio_domain::{AgentId, RunId, SessionKey};
use studio_runtime::Context;
use studio_runtime::chat::sessions::TargetRequest;
use studio_runtime::chat::turns::{self, Message, SessionTarget};
use studio_runtime::log::{CommandOrigin, Entry};
use utoipa::ToSchema;

use super::dto::attachment::NewAttachment;
use super::dto::session::{self, SessionRef};
use super::dto::turn::Run;
use crate::http::error::{ApiError, Result};
use crate::http::extract::body::Command;
use crate::http::reply::Committed;
use crate::http::route::routes;
use crate::routes::Routes;

/// Room for the largest attachment in base64, and a long message.
pub(crate) type SendCommand = Command<NewMessage, { 80 << 20 }>;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(send => Chat)).routes(routes!(send_plain => Chat))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct NewMessage {
    /// Leave it out, or give `new` or `main`, to start a session.
    session_key: Option<String>,
    /// Another name for `sessionKey`.
    friendly_id: Option<String>,
    message: Option<String>,
    attachments: Option<Vec<NewAttachment>>,
    /// The model for this turn, in place of the session's. A new session keeps it.
    model: Option<String>,
    /// One of `GET /api/backends`, for this turn. A new session keeps it.
    backend_override: Option<String>,
    /// A Hermes profile that the default gateway serves, for this turn. A new session keeps it.
    profile: Option<String>,
    /// One of `GET /api/agents`, for this turn. A new session keeps it.
    agent_id: Option<String>,
    /// The session keeps `mode` and the next five fields. They are as in `PATCH /api/sessions`.
    mode: Option<String>,
    room_agent_ids: Option<Vec<AgentId>>,
    project_id: Option<String>,
    worktree: Option<bool>,
    workspace: Option<String>,
    agent_mode: Option<String>,
    /// Extra system text for this turn.
    thinking: Option<String>,
    /// The ids of skills whose whole text is sent with this turn.
    skills: Option<Vec<String>>,
    /// Earlier turns to send in place of the session's own.
    history: Option<Vec<HistoryMessage>>,
    /// Only an OpenAI-compatible server takes this.
    temperature: Option<f64>,
    /// An alternative to the header `Idempotency-Key`.
    idempotency_key: Option<String>,
    /// Answer when the turn has ended, and not at once.
    wait: Option<bool>,
}

impl NewMessage {
    /// A message that has only the fields which fit in a query string.
    pub fn plain(session: SessionRef, message: Option<String>, model: Option<String>) -> Self {
        Self { session_key: session.session_key, friendly_id: session.friendly_id, message, model, ..Self::default() }
    }
    /// Records the request, and returns its event.
    pub async fn send(
        self,
        ctx: &Context,
        origin: &CommandOrigin,
        to: fn(SessionKey) -> Result<SessionTarget>,
    ) -> Result<Arc<Entry>> {
        let unless_blank = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let attachments = self.attachments.unwrap_or_default().into_iter().enumerate();
        let message = Message {
            to: SessionRef::new(&self.session_key, &self.friendly_id)
                .key()
                .map_or(Ok(SessionTarget::NewSession), to)?,
            uploads: attachments.map(|(index, attachment)| attachment.decode(index)).collect::<Result<_>>()?,
            target: TargetRequest {
                backend: session::requested_backend(unless_blank(self.backend_override), unless_blank(self.profile))?,
                model: unless_blank(self.model),
                agent: unless_blank(self.agent_id),
                workspace: unless_blank(self.workspace),
                agent_mode: unless_blank(self.agent_mode),
                mode: unless_blank(self.mode),
                room: self.room_agent_ids,
                profile: None,
                project: unless_blank(self.project_id),
                worktree: self.worktree,
            },
            keeps_mode: true,
            prompt: Prompt {
                text: self.message.unwrap_or_default(),
                instructions: unless_blank(self.thinking),
                skills: self.skills.unwrap_or_default(),
                history: self.history.unwrap_or_default(),
                temperature: self.temperature,
                ..Prompt::default()
            },
        };
        let mut commit = turns::send(ctx, origin, &message).await?;
        commit.entries.pop().ok_or_else(|| ApiError::Internal("a message was sent without an event".into()))
    }
}

impl SendCommand {
    pub fn keyed_by_body(mut self) -> Result<Self> {
        let key = self.body.idempotency_key.take().unwrap_or_default();
        self.set_idempotency_key(key.as_bytes()).map(|()| self)
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Sent {
    ok: bool,
    #[schema(value_type = SessionKey)]
    session_key: Option<SessionKey>,
    run_id: RunId,
    /// With `wait`, the run as it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    run: Option<Run>,
}

/// Send a message
///
/// The message is in the log by the time of the reply. Turns in one session run in order.
#[utoipa::path(
    post, path = "/api/sessions/send", tag = "Chat",
    request_body = NewMessage,
    responses((status = OK, body = Sent)),
)]
async fn send(ctx: Context, command: SendCommand) -> Result<Committed<Sent>> {
    let Command { body, origin, .. } = command.keyed_by_body()?;
    let wait = body.wait.unwrap_or(false);
    let request = body.send(&ctx, &origin, |key| Ok(SessionTarget::Existing(key))).await?;
    let run_id = RunId::new(&request.stream_id);
    let mut run = None;
    if wait {
        turns::wait_for_end(&ctx, &request).await?;
        run = Some(Run::from(&turns::find(&ctx.read().await?, &run_id).await?));
    }
    Ok(Committed(request.position, Sent { ok: true, session_key: request.subject.clone(), run_id, run }))
}

/// The same as `POST /api/sessions/send`
#[utoipa::path(
    post, path = "/api/send", tag = "Chat",
    request_body = NewMessage,
    responses((status = OK, body = Sent)),
)]
async fn send_plain(ctx: Context, command: SendCommand) -> Result<Committed<Sent>> {
    send(ctx, command).await
}
