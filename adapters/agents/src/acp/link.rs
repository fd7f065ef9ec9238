//! The connection to one process of an agent.

use std::collections::{HashMap, VecDeque};
use std::process::Stdio;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    Implementation, InitializeRequest, InitializeResponse, RequestPermissionRequest, SessionNotification, SessionUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{Agent, Client, Lines, UntypedMessage, on_receive_notification, on_receive_request};
use futures::{FutureExt, SinkExt, StreamExt, TryStreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use studio_domain::run::Failure;
use tokio::io::AsyncRead;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead, FramedWrite, LinesCodec};

use super::meter::Meter;
use super::offer::{Offer, Selector};
use super::permission::Permission;
use super::sign_in::{NotStarted, first_session};
use crate::process::Program;

const MAX_LINE: usize = 64_000_000;
/// While this many updates wait to be recorded, the agent's output is not read.
const MAX_WAITING: usize = 32;
const LAST_LINES: usize = 5;
const SET_UP_TIME: Duration = Duration::from_secs(120);

pub(super) enum Incoming {
    /// With its place among those that wait.
    Update(Box<SessionUpdate>, Option<OwnedSemaphorePermit>),
    Permission(Box<Permission>),
    /// The open permission has been answered.
    Answered {
        approved: bool,
    },
}

/// One of the agent's sessions.
#[derive(Default)]
pub(super) struct Live {
    /// Of the turn that is under way. What comes between turns, such as replayed history, is passed over.
    pub listener: Option<mpsc::UnboundedSender<Incoming>>,
    pub asking: Option<Permission>,
    pub is_cancelled: bool,
    pub heard_at: Option<Instant>,
    /// It has been made or loaded in this process.
    pub is_open: bool,
    pub model: Option<String>,
    pub mode: Option<String>,
    /// The last that it was sent.
    pub instructions: Option<String>,
    pub meter: Meter,
    /// A command may have left its shell in another folder than the session's.
    pub may_have_moved: bool,
}

type Sessions = Arc<Mutex<HashMap<String, Live>>>;

pub(super) struct Link {
    pub connection: ConnectionTo<Agent>,
    pub greeting: InitializeResponse,
    pub sessions: Sessions,
    /// Why the process ended, once it has.
    ending: watch::Receiver<Option<String>>,
}

/// A line need not be UTF-8.
fn lines(output: impl AsyncRead + Send) -> impl futures::Stream<Item = std::io::Result<String>> + Send {
    let lines = FramedRead::new(output, AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), MAX_LINE));
    lines.map_ok(|line| String::from_utf8_lossy(&line).into_owned()).map_err(|error| match error {
        AnyDelimiterCodecError::Io(error) => error,
        AnyDelimiterCodecError::MaxChunkLengthExceeded => {
            std::io::Error::other(format!("a line is larger than the limit of {} MB", MAX_LINE / 1_000_000))
        }
    })
}

impl Link {
    /// The second future runs the process, and says why it has ended. Meanwhile the first gives the link.
    pub fn start(
        id: &str,
        program: &Program,
        offer: Arc<watch::Sender<Offer>>,
    ) -> Result<
        (impl Future<Output = Result<Arc<Self>, NotStarted>> + use<>, impl Future<Output = String> + use<>),
        Failure,
    > {
        let (mut group, id, folder) = (program.start(&[], Stdio::piped())?, id.to_owned(), program.folder.clone());
        let (input, output, errors) = (group.child.stdin.take(), group.child.stdout.take(), group.child.stderr.take());
        let ((input, output), errors) = input.zip(output).zip(errors).ok_or_else(|| program.not_found())?;
        let (sessions, (tell_ending, ending), (hand_over, connected)) =
            (Sessions::default(), watch::channel(None), oneshot::channel());
        let (printed, heard, asked, commands) =
            (Arc::new(Mutex::new(VecDeque::new())), sessions.clone(), sessions.clone(), offer.clone());

        let program = program.clone();
        let running = async move {
            let keep = {
                let printed = printed.clone();
                move |line: &str| {
                    let line = program.mask(line);
                    tracing::debug!("the agent {id} prints: {line:.500}");
                    let mut printed = printed.lock();
                    printed.extend((!line.trim().is_empty()).then(|| format!("{line:.300}")));
                    if printed.len() > LAST_LINES {
                        printed.pop_front();
                    }
                }
            };
            let note_errors = {
                let keep = keep.clone();
                lines(errors).map_ok(move |line| keep(&line)).try_collect::<()>().boxed()
            };
            // Wrappers and banners print on stdout too.
            let note_failure = {
                let keep = keep.clone();
                move |error: &std::io::Error| keep(&format!("Studio stopped reading it: {error}."))
            };
            let room = Arc::new(Semaphore::new(MAX_WAITING));
            let await_room = {
                let room = room.clone();
                move |line| room.clone().acquire_owned().map(|_| line)
            };
            let messages = lines(output).then(await_room).inspect_err(note_failure).try_filter(move |line| {
                let is_message = line.trim_start().starts_with('{') && line.contains("\"jsonrpc\"");
                if !is_message {
                    keep(line);
                }
                std::future::ready(is_message)
            });
            let requests =
                SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), std::io::Error::other);
            let on_update = async move |SessionNotification { session_id, update, .. }: SessionNotification, _| {
                let mut sessions = heard.lock();
                let live = sessions.entry(session_id.to_string()).or_default();
                match update {
                    SessionUpdate::AvailableCommandsUpdate(list) => commands.send_modify(|offer| {
                        offer.commands = list.available_commands.into_iter().map(Into::into).collect()
                    }),
                    SessionUpdate::CurrentModeUpdate(mode) => live.mode = Some(mode.current_mode_id.to_string()),
                    SessionUpdate::UsageUpdate(update) => live.meter.note(update),
                    update => {
                        live.heard_at = Some(Instant::now());
                        live.tell(Incoming::Update(Box::new(update), room.clone().try_acquire_owned().ok()));
                    }
                }
                Ok(())
            };
            let on_permission = async move |request: RequestPermissionRequest, responder: Responder<_>, _| {
                let session = request.session_id.to_string();
                asked
                    .lock()
                    .entry(session)
                    .or_default()
                    .tell(Incoming::Permission(Box::new(Permission::new(request, responder))));
                Ok(())
            };
            let talk = (Client.v1().on_receive_notification(on_update, on_receive_notification!()))
                .on_receive_request(on_permission, on_receive_request!())
                .connect_with(Lines::new(requests, messages.boxed()), async move |connection: ConnectionTo<Agent>| {
                    hand_over.send(connection.clone()).ok();
                    connection.into_raw().incoming_closed().await;
                    Ok(())
                });
            let mut listen = std::pin::pin!(async { tokio::join!(talk, note_errors).0 });
            let status = tokio::select! {
                _ = &mut listen => tokio::time::timeout(Duration::from_millis(500), group.child.wait()).await.ok(),
                status = group.child.wait() => {
                    // Its last lines may not have been read yet.
                    tokio::time::timeout(Duration::from_millis(200), listen).await.ok();
                    Some(status)
                }
            };
            drop(group);
            let status = status
                .and_then(Result::ok)
                .map_or("It closed its output".into(), |status| format!("It ended with {status}"));
            let why = format!("{status}. {}", Vec::from(printed.lock().clone()).join("\n")).trim_end().to_owned();
            tell_ending.send_replace(Some(why.clone()));
            why
        };

        let linking = async move {
            let connection: ConnectionTo<Agent> =
                connected.await.map_err(|_| "It could not be connected to.".to_owned())?;
            let hello = InitializeRequest::new(ProtocolVersion::V1)
                .client_info(Implementation::new("hermes-studio", env!("CARGO_PKG_VERSION")));
            let greeting = connection.send_request(hello).block_task().await.map_err(explain)?;
            if greeting.protocol_version != ProtocolVersion::V1 {
                let version = greeting.protocol_version;
                return Err(format!("It speaks version {version:?} of the protocol, and Studio version 1.").into());
            }
            let link = Self { connection, greeting, sessions, ending };
            // Only a session tells what the agent offers, and whether it needs a login.
            let session = first_session(&link, json!({ "cwd": folder, "mcpServers": [] })).await?;
            offer.send_modify(|offer| {
                (offer.models, offer.modes, offer.is_hermes) =
                    (Selector::models(&session), Selector::modes(&session), link.is_hermes())
            });
            Ok(Arc::new(link))
        };
        Ok((linking, running))
    }

    pub fn is_hermes(&self) -> bool {
        self.greeting.agent_info.as_ref().is_some_and(|agent| agent.name == "hermes-agent")
    }

    pub fn has_ended(&self) -> bool {
        self.connection.is_incoming_closed() || self.ending.has_changed().is_err()
    }

    pub async fn ending(&self) -> String {
        let mut ending = self.ending.clone();
        ending
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|why| why.clone())
            .unwrap_or_else(|| "It was stopped.".into())
    }

    /// Untyped, as agents differ in the parts of the protocol that are not yet stable: models and usage.
    pub async fn request(&self, method: &str, parameters: Value) -> Result<Value, String> {
        let request =
            self.connection.send_request(UntypedMessage::new(method, parameters).map_err(explain)?).block_task();
        tokio::select! {
            biased;
            Ok(reply) = async { request.await.map(Ok).or_else(|error| if self.has_ended() { Err(()) } else { Ok(Err(explain(error))) }) } => reply,
            why = self.ending() => Err(why),
        }
    }

    /// The same, for one that should not take long.
    pub async fn ask(&self, method: &str, parameters: Value) -> Result<Value, String> {
        tokio::time::timeout(SET_UP_TIME, self.request(method, parameters))
            .await
            .map_err(|_| format!("It did not answer {method} in time."))?
    }

    pub fn with_session<T>(&self, session: &str, work: impl FnOnce(&mut Live) -> T) -> T {
        work(self.sessions.lock().entry(session.to_owned()).or_default())
    }
}

impl Live {
    /// With no turn to hear it, it is dropped, which cancels a permission.
    pub fn tell(&self, incoming: Incoming) {
        if let Some(listener) = &self.listener {
            listener.send(incoming).ok();
        }
    }
}

pub(super) fn explain(error: agent_client_protocol::Error) -> String {
    let detail = error.data.as_ref().map(crate::lenient::plain).unwrap_or_default();
    format!("It answered: {:.500} {detail:.500}", error.message).trim_end().to_owned()
}
