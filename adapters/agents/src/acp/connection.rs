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
use studio_domain::chat::run::Failure;
use studio_domain::problem;
use tokio::io::AsyncRead;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, oneshot, watch};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, FramedRead, FramedWrite, LinesCodec};

use super::capabilities::Selector;
use super::permission::Permission;
use super::sign_in::{NotStarted, first_session};
use super::usage::UsageMeter;
use crate::{AgentCapabilities, Program};

const MAX_LINE_BYTES: usize = 64_000_000;
/// While this many updates wait to be recorded, the agent's output is not read.
const MAX_PENDING_UPDATES: usize = 32;
const KEPT_OUTPUT_LINES: usize = 5;
const REQUEST_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) enum Incoming {
    /// An update, with the permit that counts it towards [`MAX_PENDING_UPDATES`].
    Update(Box<SessionUpdate>, Option<OwnedSemaphorePermit>),
    Permission(Box<Permission>),
    /// The open permission has been answered.
    Answered {
        approved: bool,
    },
}

/// One of the agent's sessions.
#[derive(Default)]
pub(super) struct LiveSession {
    /// Receives the current turn's updates. Updates between turns, such as replayed history, are dropped.
    pub listener: Option<mpsc::UnboundedSender<Incoming>>,
    /// The request for permission that is waiting for an answer.
    pub open_permission: Option<Permission>,
    pub is_cancelled: bool,
    pub last_update_at: Option<Instant>,
    /// The session has been created or loaded in this process.
    pub is_open: bool,
    pub model: Option<String>,
    pub mode: Option<String>,
    /// The instructions that the session was last sent.
    pub instructions: Option<String>,
    pub meter: UsageMeter,
    /// A command may have left the agent's shell outside the session's folder.
    pub may_have_changed_folder: bool,
}

type Sessions = Arc<Mutex<HashMap<String, LiveSession>>>;

pub(super) struct AgentConnection {
    pub rpc: ConnectionTo<Agent>,
    pub initialized: InitializeResponse,
    pub sessions: Sessions,
    /// Why the process ended, once it has.
    ending: watch::Receiver<Option<String>>,
}

/// The lines of a process's output. Invalid UTF-8 is replaced, not refused.
fn lines(output: impl AsyncRead + Send) -> impl futures::Stream<Item = std::io::Result<String>> + Send {
    let lines =
        FramedRead::new(output, AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), MAX_LINE_BYTES));
    lines.map_ok(|line| String::from_utf8_lossy(&line).into_owned()).map_err(|error| match error {
        AnyDelimiterCodecError::Io(error) => error,
        AnyDelimiterCodecError::MaxChunkLengthExceeded => {
            std::io::Error::other(problem::file_too_large("a line", MAX_LINE_BYTES / 1_000_000, "MB"))
        }
    })
}

/// The last lines that a process printed outside the protocol. They help to explain why it ended.
struct ProcessOutput {
    agent_id: String,
    program: Program,
    last_lines: Mutex<VecDeque<String>>,
}

impl ProcessOutput {
    fn record(&self, line: &str) {
        let id = &self.agent_id;
        let line = self.program.mask(line);
        tracing::debug!("the agent {id} prints: {line:.500}");
        let mut last_lines = self.last_lines.lock();
        if !line.trim().is_empty() {
            last_lines.push_back(format!("{line:.300}"));
        }
        if last_lines.len() > KEPT_OUTPUT_LINES {
            last_lines.pop_front();
        }
    }

    fn text(&self) -> String {
        Vec::from(self.last_lines.lock().clone()).join("\n")
    }
}

/// The JSON-RPC messages on a process's stdout. Wrappers and banners print there too, and their lines go to `printed`.
/// Reading pauses while `pending_updates` has no free permit.
fn protocol_messages(
    stdout: impl AsyncRead + Send,
    printed: Arc<ProcessOutput>,
    pending_updates: Arc<Semaphore>,
) -> impl futures::Stream<Item = std::io::Result<String>> + Send {
    let record_failure = {
        let printed = printed.clone();
        move |error: &std::io::Error| printed.record(&format!("Studio stopped reading it: {error}."))
    };
    let wait_for_permit = move |line| pending_updates.clone().acquire_owned().map(|_| line);
    lines(stdout).then(wait_for_permit).inspect_err(record_failure).try_filter(move |line| {
        let is_message = line.trim_start().starts_with('{') && line.contains("\"jsonrpc\"");
        if !is_message {
            printed.record(line);
        }
        std::future::ready(is_message)
    })
}

impl AgentConnection {
    /// Starts the agent's process, and returns two futures that must be polled together. The first completes the
    /// handshake and gives the connection. The second runs the process, and says why it ended.
    pub fn start(
        id: &str,
        program: &Program,
        capabilities: Arc<watch::Sender<AgentCapabilities>>,
    ) -> Result<
        (impl Future<Output = Result<Arc<Self>, NotStarted>> + use<>, impl Future<Output = String> + use<>),
        Failure,
    > {
        let mut group = program.start(&[], Stdio::piped())?;
        let folder = program.folder.clone();
        let input = group.child.stdin.take();
        let output = group.child.stdout.take();
        let errors = group.child.stderr.take();
        let ((input, output), errors) = input.zip(output).zip(errors).ok_or_else(|| program.not_found())?;
        let sessions = Sessions::default();
        let (ending_sender, ending) = watch::channel(None);
        let (connection_sender, connected) = oneshot::channel();
        let printed =
            Arc::new(ProcessOutput { agent_id: id.to_owned(), program: program.clone(), last_lines: Mutex::default() });
        let sessions_for_updates = sessions.clone();
        let sessions_for_permissions = sessions.clone();
        let capabilities_for_updates = capabilities.clone();

        let running = async move {
            let record_stderr = {
                let printed = printed.clone();
                lines(errors).map_ok(move |line| printed.record(&line)).try_collect::<()>().boxed()
            };
            let pending_updates = Arc::new(Semaphore::new(MAX_PENDING_UPDATES));
            let messages = protocol_messages(output, printed.clone(), pending_updates.clone());
            let requests =
                SinkExt::<String>::sink_map_err(FramedWrite::new(input, LinesCodec::new()), std::io::Error::other);
            let on_update = async move |SessionNotification { session_id, update, .. }: SessionNotification, _| {
                let mut sessions = sessions_for_updates.lock();
                let live = sessions.entry(session_id.to_string()).or_default();
                match update {
                    SessionUpdate::AvailableCommandsUpdate(list) => {
                        capabilities_for_updates.send_modify(|capabilities| {
                            capabilities.commands = list.available_commands.into_iter().map(Into::into).collect()
                        })
                    }
                    SessionUpdate::CurrentModeUpdate(mode) => live.mode = Some(mode.current_mode_id.to_string()),
                    SessionUpdate::UsageUpdate(update) => live.meter.record_update(update),
                    update => {
                        live.last_update_at = Some(Instant::now());
                        live.send_to_turn(Incoming::Update(
                            Box::new(update),
                            pending_updates.clone().try_acquire_owned().ok(),
                        ));
                    }
                }
                Ok(())
            };
            let on_permission = async move |request: RequestPermissionRequest, responder: Responder<_>, _| {
                let session = request.session_id.to_string();
                sessions_for_permissions
                    .lock()
                    .entry(session)
                    .or_default()
                    .send_to_turn(Incoming::Permission(Box::new(Permission::new(request, responder))));
                Ok(())
            };
            let protocol = Client
                .v1()
                .on_receive_notification(on_update, on_receive_notification!())
                .on_receive_request(on_permission, on_receive_request!())
                .connect_with(Lines::new(requests, messages.boxed()), async move |connection: ConnectionTo<Agent>| {
                    connection_sender.send(connection.clone()).ok();
                    connection.into_raw().incoming_closed().await;
                    Ok(())
                });
            let mut io = std::pin::pin!(async { tokio::join!(protocol, record_stderr).0 });
            let status = tokio::select! {
                _ = &mut io => tokio::time::timeout(Duration::from_millis(500), group.child.wait()).await.ok(),
                status = group.child.wait() => {
                    // The process's last lines may not have been read yet.
                    tokio::time::timeout(Duration::from_millis(200), io).await.ok();
                    Some(status)
                }
            };
            drop(group);
            let status = status
                .and_then(Result::ok)
                .map_or("It closed its output".into(), |status| problem::process_ended(status).to_string());
            let why = format!("{status}. {}", printed.text()).trim_end().to_owned();
            ending_sender.send_replace(Some(why.clone()));
            why
        };

        let connecting = async move {
            let rpc: ConnectionTo<Agent> = connected.await.map_err(|_| problem::process_not_connected().to_string())?;
            let initialize = InitializeRequest::new(ProtocolVersion::V1)
                .client_info(Implementation::new("hermes-studio", env!("CARGO_PKG_VERSION")));
            let initialized = rpc.send_request(initialize).block_task().await.map_err(describe_error)?;
            if initialized.protocol_version != ProtocolVersion::V1 {
                let version = initialized.protocol_version;
                return Err(format!("It speaks version {version:?} of the protocol, and Studio version 1.").into());
            }
            let connection = Self { rpc, initialized, sessions, ending };
            // Only creating a session shows what the agent offers, and whether it needs a login.
            let session = first_session(&connection, json!({ "cwd": folder, "mcpServers": [] })).await?;
            capabilities.send_modify(|capabilities| {
                capabilities.models = Selector::models(&session);
                capabilities.modes = Selector::modes(&session);
                capabilities.is_hermes = connection.is_hermes();
            });
            Ok(Arc::new(connection))
        };
        Ok((connecting, running))
    }

    pub fn is_hermes(&self) -> bool {
        self.initialized.agent_info.as_ref().is_some_and(|agent| agent.name == "hermes-agent")
    }

    pub fn has_ended(&self) -> bool {
        self.rpc.is_incoming_closed() || self.ending.has_changed().is_err()
    }

    /// Waits for the process to end, and says why it did.
    pub async fn ending(&self) -> String {
        let mut ending = self.ending.clone();
        ending
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|why| why.clone())
            .unwrap_or_else(|| problem::process_stopped().to_string())
    }

    /// Sends a request. It is untyped, because agents differ in the parts of the protocol that are not yet stable:
    /// models and usage.
    pub async fn request(&self, method: &str, parameters: Value) -> Result<Value, String> {
        let request =
            self.rpc.send_request(UntypedMessage::new(method, parameters).map_err(describe_error)?).block_task();
        let reply = async {
            match request.await {
                Ok(reply) => Some(Ok(reply)),
                // The reason why the process ended says more than this error.
                Err(_) if self.has_ended() => None,
                Err(error) => Some(Err(describe_error(error))),
            }
        };
        tokio::select! {
            biased;
            Some(reply) = reply => reply,
            why = self.ending() => Err(why),
        }
    }

    /// Like [`Self::request`], for a request that should not take long.
    pub async fn request_with_timeout(&self, method: &str, parameters: Value) -> Result<Value, String> {
        tokio::time::timeout(REQUEST_TIMEOUT, self.request(method, parameters))
            .await
            .map_err(|_| problem::request_unanswered(method).to_string())?
    }

    pub fn with_session<T>(&self, session: &str, work: impl FnOnce(&mut LiveSession) -> T) -> T {
        work(self.sessions.lock().entry(session.to_owned()).or_default())
    }
}

impl LiveSession {
    /// Passes a message to the current turn. If there is none, the message is dropped, which cancels a permission.
    pub fn send_to_turn(&self, incoming: Incoming) {
        if let Some(listener) = &self.listener {
            listener.send(incoming).ok();
        }
    }
}

pub(super) fn describe_error(error: agent_client_protocol::Error) -> String {
    let detail = error.data.as_ref().map(crate::lenient_json::plain).unwrap_or_default();
    problem::process_answered(format!("{:.500} {detail:.500}", error.message)).to_string().trim_end().to_owned()
}
