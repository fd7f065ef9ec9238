//! Sending a message. The turn belongs to the server, and goes on whether or not the caller waits.

use std::sync::Arc;

use async_stream::try_stream;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use studio_domain::run::{self, Prompt, Utterance};
use studio_domain::{RunId, SessionKey};
use studio_runtime::{Addressee, Choice, Message};
use studio_store::{Entry, Origin};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::events::Naming;
use crate::app::App;
use crate::command::{Command, Done, POSITION_HEADER, Query};
use crate::error::{ApiError, Result};
use crate::guard::{Client, require_own_page};
use crate::sse;
use crate::wire::attachment::NewAttachment;
use crate::wire::chat_events::{ChatEvent, Names, Translator};
use crate::wire::session::SessionRef;
use crate::wire::turn::Run;

/// Room for the largest attachment in base64, and a long message.
type Sending = Command<NewMessage, { 80 << 20 }>;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(send)).routes(routes!(send_plain)).routes(routes!(send_and_stream, send_from_query))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct NewMessage {
    /// Leave it out, or give `new` or `main`, to start a session.
    session_key: Option<String>,
    /// Another name for `sessionKey`.
    friendly_id: Option<String>,
    message: Option<String>,
    attachments: Option<Vec<NewAttachment>>,
    /// For this turn, in place of the session's. A new session keeps it.
    model: Option<String>,
    /// One of `GET /api/backends`. The same holds for it.
    backend_override: Option<String>,
    /// A Hermes profile, which the default gateway must serve. The same holds for it.
    profile: Option<String>,
    /// One of `GET /api/agents`. The same holds for it.
    agent_id: Option<String>,
    /// These two are for an ACP agent, and the session keeps them.
    workspace: Option<String>,
    mode: Option<String>,
    /// Extra system text for this turn.
    thinking: Option<String>,
    /// Earlier turns to send in place of the session's own.
    history: Option<Vec<Utterance>>,
    /// Only an OpenAI-compatible server takes this.
    temperature: Option<f64>,
    /// In place of the header.
    idempotency_key: Option<String>,
    /// Answer when the turn has ended, and not at once.
    wait: Option<bool>,
}

impl NewMessage {
    /// Records the request, and returns its event.
    async fn send(self, app: &App, origin: &Origin, to: fn(SessionKey) -> Result<Addressee>) -> Result<Arc<Entry>> {
        let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let attachments = self.attachments.unwrap_or_default().into_iter().enumerate();
        let message = Message {
            to: SessionRef::new(&self.session_key, &self.friendly_id).key().map_or(Ok(Addressee::NewSession), to)?,
            uploads: attachments.map(|(index, attachment)| attachment.decode(index)).collect::<Result<_>>()?,
            choice: Choice {
                backend: crate::wire::session::wanted_backend(filled(self.backend_override), filled(self.profile))?,
                model: filled(self.model),
                agent: filled(self.agent_id),
                workspace: filled(self.workspace),
                mode: filled(self.mode),
                profile: None,
            },
            prompt: Prompt {
                text: self.message.unwrap_or_default(),
                instructions: filled(self.thinking),
                history: self.history.unwrap_or_default(),
                temperature: self.temperature,
                ..Prompt::default()
            },
        };
        let mut commit = app.studio.send(origin, &message).await?;
        commit.entries.pop().ok_or_else(|| ApiError::Internal("a message was sent without an event".into()))
    }
}

impl Sending {
    fn keyed_by_body(mut self) -> Result<Self> {
        let key = self.body.idempotency_key.take().unwrap_or_default();
        self.key(key.as_bytes()).map(|()| self)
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
/// It is safe in the log when this answers. Turns in one session run in order.
#[utoipa::path(post, path = "/api/sessions/send", tag = "Chat", request_body = NewMessage, responses((status = OK, body = Sent)))]
async fn send(State(app): State<App>, command: Sending) -> Result<Done<Sent>> {
    let Command { body, origin, .. } = command.keyed_by_body()?;
    let wait = body.wait.unwrap_or(false);
    let request = body.send(&app, &origin, |key| Ok(Addressee::Existing(key))).await?;
    let (run_id, mut run) = (RunId::new(&request.stream_id), None);
    if wait {
        app.studio.end_of(&request).await?;
        let turn = app.studio.projections.read().await?.turn(&run_id).await?;
        run = Some(Run::from(&turn.ok_or_else(run::Run::not_found)?));
    }
    Ok(Done(request.position, Sent { ok: true, session_key: request.subject.clone(), run_id, run }))
}

/// The same as `POST /api/sessions/send`
#[utoipa::path(post, path = "/api/send", tag = "Chat", request_body = NewMessage, responses((status = OK, body = Sent)))]
async fn send_plain(app: State<App>, command: Sending) -> Result<Done<Sent>> {
    send(app, command).await
}

/// Send a message, and stream its chat events
///
/// The stream ends after `done` or `error`. A key that no session has yet starts one.
#[utoipa::path(
    post, path = "/api/send-stream", tag = "Chat", params(Naming), request_body = NewMessage,
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn send_and_stream(
    State(app): State<App>,
    listener: sse::Listener,
    Query(naming): Query<Naming>,
    command: Sending,
) -> Result<Response> {
    let Command { body, origin, .. } = command.keyed_by_body()?;
    stream_turn(app, listener, naming.names.unwrap_or_default(), body, &origin).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct MessageInQuery {
    message: Option<String>,
    model: Option<String>,
}

/// The same as `POST /api/send-stream`, for `EventSource`
///
/// When it reconnects, it gets 204 and the message is not sent again.
#[utoipa::path(
    get, path = "/api/send-stream", tag = "Chat", params(SessionRef, MessageInQuery, Naming),
    responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn send_from_query(
    State(app): State<App>,
    (listener, client, method, headers): (sse::Listener, Client, Method, HeaderMap),
    (Query(named), Query(asked), Query(naming)): (Query<SessionRef>, Query<MessageInQuery>, Query<Naming>),
    command: Command,
) -> Result<Response> {
    require_own_page(&app, &client, &headers)?;
    if method == Method::HEAD {
        return Err(ApiError::WrongMethod);
    }
    if headers.contains_key("last-event-id") {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let (SessionRef { session_key, friendly_id }, MessageInQuery { message, model }) = (named, asked);
    let body = NewMessage { session_key, friendly_id, message, model, ..NewMessage::default() };
    stream_turn(app, listener, naming.names.unwrap_or_default(), body, &command.origin).await
}

async fn stream_turn(
    app: App,
    listener: sse::Listener,
    names: Names,
    body: NewMessage,
    origin: &Origin,
) -> Result<Response> {
    let request =
        body.send(&app, origin, |key| Ok(Addressee::ExistingOrNew(SessionKey::chosen(key.as_str())?))).await?;
    let key = request.subject.as_ref().map(ToString::to_string).unwrap_or_default();
    let headers = [
        ("x-hermes-session-key", key.clone()),
        ("x-hermes-friendly-id", key),
        (POSITION_HEADER, request.position.to_string()),
    ];

    let mut tail = app.studio.store.tail(request.position, request.subject.clone());
    let mut translator = Translator::new(&app.studio.store);
    let frames = try_stream! {
        // The caller learns its keys at once, even if the run has to queue.
        yield ChatEvent::started(&request).frame(names).id(request.position.to_string());
        loop {
            let entry = tail.next().await?;
            if entry.stream_id != request.stream_id {
                continue;
            }
            if let Some(event) = translator.translate(&entry).await?.filter(|event| event.name != "started") {
                yield event.frame(names).id(event.position.to_string());
                if event.is_last() {
                    break;
                }
            }
        }
    };
    Ok((headers, sse::reply(app, listener, frames)).into_response())
}
