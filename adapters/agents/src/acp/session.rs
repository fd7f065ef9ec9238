//! Finding or making the agent's session for a turn.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use studio_domain::approvals::approval::{Approval, Verdict};
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint};
use studio_domain::{Usage, problem};
use tokio::sync::mpsc;

use super::Agent;
use super::capabilities::Selector;
use super::connection::{AgentConnection, Incoming};
use super::prompt::{ActivePrompt, cancel};
use crate::{Backend, CancelOutcome, Delivery, RecordedProgress, Started, Turn, TurnHandle, Updates};

/// An agent may still replay a loaded session after it has answered the load request. The replay counts as over after
/// this much silence.
const REPLAY_QUIET: Duration = Duration::from_secs(1);
const MAX_REPLAY: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub enum McpServer {
    Program { name: String, command: String, arguments: Vec<String>, environment: BTreeMap<String, String> },
    Http { name: String, url: String, headers: BTreeMap<String, String> },
}

/// The agent's session that has held the conversation so far.
pub struct ResumableSession {
    pub session: String,
    pub has_history: bool,
}

/// The session, folder and settings for a turn.
#[derive(Default)]
pub struct SessionOptions {
    pub earlier: Option<ResumableSession>,
    pub folder: PathBuf,
    pub mcp_servers: Vec<McpServer>,
    /// Names the sandbox that the agent runs in, if any.
    pub sandbox: Option<String>,
    pub mode: Option<String>,
    pub model: Option<String>,
    /// The turn's text, if it is one of the agent's own slash commands.
    pub command: Option<String>,
}

pub struct AcpTurn {
    agent: Arc<Agent>,
    options: SessionOptions,
    /// Set by `prepare`: the connection, and whether the session still has to be sent the history.
    prepared: OnceLock<(Arc<AgentConnection>, bool)>,
}

impl Agent {
    /// After this long without an answer, Hermes treats a request as denied, and does not report that.
    pub const HERMES_TIMEOUT: Duration = Duration::from_secs(60);

    /// The names that rules use for an agent's tools: the protocol's kinds, with `terminal` for `execute`.
    pub const TOOLS: [&str; 10] =
        ["terminal", "read", "edit", "delete", "move", "search", "think", "fetch", "switch_mode", "other"];

    pub fn with_options(self: Arc<Self>, options: SessionOptions) -> AcpTurn {
        AcpTurn { agent: self, options, prepared: OnceLock::new() }
    }

    /// Turns a message such as `/codex:logout` into the command that this agent is to get, `/logout`.
    pub fn command_in(&self, text: &str) -> Option<String> {
        let rest = text.trim().strip_prefix('/')?.strip_prefix(&self.id)?.strip_prefix(':')?;
        Some(format!("/{rest}"))
    }
}

impl SessionOptions {
    /// The folder, the MCP servers and the sandbox, as one text. A session gets these when it is created, and cannot change them.
    pub fn environment(&self) -> String {
        let names = self
            .mcp_servers
            .iter()
            .map(|(McpServer::Program { name, .. } | McpServer::Http { name, .. })| name.clone());
        [self.folder.display().to_string()]
            .into_iter()
            .chain(names)
            .chain(self.sandbox.clone())
            .collect::<Vec<_>>()
            .join(" + ")
    }
}

impl McpServer {
    fn to_json(&self, connection: &AgentConnection) -> Result<Value, String> {
        let pairs = |pairs: &BTreeMap<String, String>| {
            pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect::<Value>()
        };
        match self {
            Self::Program { name, command, arguments, environment } => {
                Ok(json!({ "name": name, "command": command, "args": arguments, "env": pairs(environment) }))
            }
            // Hermes accepts HTTP servers without declaring that capability.
            Self::Http { name, .. }
                if !connection.initialized.agent_capabilities.mcp_capabilities.http && !connection.is_hermes() =>
            {
                Err(format!("It cannot reach the MCP server {name} by HTTP."))
            }
            Self::Http { name, url, headers } => {
                Ok(json!({ "type": "http", "name": name, "url": url, "headers": pairs(headers) }))
            }
        }
    }
}

impl AcpTurn {
    /// Loads the earlier session. Returns false if the agent no longer has it.
    async fn resume(connection: &AgentConnection, earlier: &ResumableSession, mut parameters: Value) -> bool {
        let session = &earlier.session;
        if connection.with_session(session, |live| live.is_open) {
            return true;
        } else if !connection.initialized.agent_capabilities.load_session {
            return false;
        }
        parameters["sessionId"] = json!(session);
        let Ok(loaded) = connection.request_with_timeout("session/load", parameters).await else { return false };
        let answered = Instant::now();
        let last_update_at = || connection.with_session(session, |live| live.last_update_at);
        while answered.elapsed() < MAX_REPLAY
            && last_update_at().unwrap_or(answered).max(answered).elapsed() < REPLAY_QUIET
        {
            tokio::time::sleep(REPLAY_QUIET / 10).await;
        }
        // Hermes answers with an empty object for a session that it does not know.
        if last_update_at().is_none() && loaded.as_object().is_none_or(|fields| fields.is_empty()) {
            return false;
        }
        connection.with_session(session, |live| {
            live.is_open = true;
            live.model = Selector::models(&loaded).default;
            live.mode = Selector::modes(&loaded).default;
            live.meter.skip_earlier_turns();
        });
        true
    }

    /// Resumes or creates the session, and sets its model and mode. Returns its id, and whether it has the history.
    async fn open_session(&self, connection: &AgentConnection) -> Result<(String, bool), String> {
        let servers =
            self.options.mcp_servers.iter().map(|server| server.to_json(connection)).collect::<Result<Value, _>>()?;
        let parameters = json!({ "cwd": self.options.folder, "mcpServers": servers });
        let capabilities = self.agent.capabilities();
        let (session, has_history) = match &self.options.earlier {
            Some(earlier) if Self::resume(connection, earlier, parameters.clone()).await => {
                (earlier.session.clone(), earlier.has_history)
            }
            _ => {
                let created = connection.request_with_timeout("session/new", parameters).await?;
                let session = created["sessionId"].as_str().ok_or("It made a session with no id.")?;
                connection.with_session(session, |live| {
                    live.is_open = true;
                    live.model = Selector::models(&created).default;
                    live.mode = Selector::modes(&created).default;
                });
                (session.to_owned(), false)
            }
        };
        let (model, mode) = connection.with_session(&session, |live| (live.model.clone(), live.mode.clone()));
        let wanted_model = self.options.model.clone().or(capabilities.models.default.clone());
        let wanted_mode = self.options.mode.clone().or(capabilities.modes.default.clone());
        for (kind, selector, wanted, current) in
            [("model", &capabilities.models, &wanted_model, &model), ("mode", &capabilities.modes, &wanted_mode, &mode)]
        {
            if wanted != current
                && let Some(id) = wanted
            {
                if !selector.ids().contains(id) {
                    return Err(problem::agent_lacks_choice(kind, format!("{id:.100}")).to_string());
                }
                let (method, parameters) = selector.request_to_select(kind, &session, id);
                connection.request_with_timeout(&method, parameters).await?;
            }
        }
        connection.with_session(&session, |live| {
            if connection.is_hermes() && wanted_model != model {
                live.meter.counters = Usage::default();
            }
            live.model = wanted_model;
            live.mode = wanted_mode;
        });
        Ok((session, has_history))
    }

    fn session<'a>(
        &'a self,
        recovery_point: &'a RecoveryPoint,
    ) -> Result<(&'a Arc<AgentConnection>, &'a str, bool), Failure> {
        match (self.prepared.get(), recovery_point) {
            (Some((connection, lacks_history)), RecoveryPoint::Acp { backend_session: session, .. }) => {
                Ok((connection, session, *lacks_history))
            }
            _ => Err(Failure::new(FailureCause::Internal, problem::no_agent_session())),
        }
    }
}

#[async_trait]
impl Backend for AcpTurn {
    async fn prepare(&self, _: &str) -> Result<RecoveryPoint, Failure> {
        let connection = self.agent.connection().await?;
        let refused = |why| Failure::new(FailureCause::Rejected, problem::agent_cannot_take_turn(&self.agent.id, &why));
        let (session, has_history) = self.open_session(&connection).await.map_err(refused)?;
        let counters = connection.with_session(&session, |live| live.meter.counters);
        self.prepared.get_or_init(|| (connection, !has_history));
        Ok(RecoveryPoint::Acp {
            backend_session: session,
            environment: self.options.environment(),
            has_history: has_history || self.options.command.is_none(),
            counters,
        })
    }

    async fn start(&self, recovery_point: &RecoveryPoint, turn: &Turn) -> Result<Started, Failure> {
        let (connection, session, lacks_history) = self.session(recovery_point)?;
        let (listener, incoming) = mpsc::unbounded_channel();
        let accepts_images = connection.initialized.agent_capabilities.prompt_capabilities.image;
        let text = connection.with_session(session, |live| {
            live.listener = Some(listener);
            live.is_cancelled = false;
            // `/model` changes the model without any update, so forget it. The next turn then sets it again.
            if self.options.command.as_ref().is_some_and(|command| command.starts_with("/model ")) {
                live.model = None;
            }
            self.options.command.clone().unwrap_or_else(|| {
                let are_new = std::mem::replace(&mut live.instructions, turn.instructions.clone()) != turn.instructions;
                let preamble = turn.preamble(are_new, lacks_history);
                // A text that starts with a slash may reach the agent as a command only if the user addressed it to
                // that agent.
                let guard = if preamble.is_empty() && turn.text.trim_start().starts_with('/') {
                    "The user says:\n\n"
                } else {
                    ""
                };
                preamble + guard + &turn.text + if accepts_images { "" } else { turn.unseen_images_note() }
            })
        });
        let images = turn.images.iter().filter(|_| accepts_images && self.options.command.is_none());
        let images = images.map(|image| {
        json!({ "type": "image", "mimeType": image.content_type, "data": BASE64_STANDARD.encode(&image.bytes) })
        });
        let prompt = [json!({ "type": "text", "text": text })].into_iter().chain(images).collect();
        let active_prompt = ActivePrompt {
            agent: self.agent.id.clone(),
            connection: connection.clone(),
            session: session.to_owned(),
            folder: self.options.folder.display().to_string(),
            is_finished: false,
        };
        Ok(Started { backend_run: None, updates: active_prompt.follow(prompt, incoming) })
    }

    fn recover(&self, _: &TurnHandle, _: RecordedProgress) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(
        &self,
        turn_handle: &TurnHandle,
        approval: &Approval,
        verdict: Verdict,
    ) -> Result<Delivery, Failure> {
        let Ok((connection, session, _)) = self.session(&turn_handle.recovery_point) else {
            return Ok(Delivery::Settled(None));
        };
        Ok(connection.with_session(session, |live| {
            let Some(open_permission) = live
                .open_permission
                .take_if(|open_permission| approval.prompt.request_id.as_ref() == Some(&open_permission.mark))
            else {
                return Delivery::Settled(None);
            };
            let given = open_permission.answer(verdict);
            live.send_to_turn(Incoming::Answered { approved: given == Some(Verdict::Approve) });
            Delivery::Settled(given)
        }))
    }

    async fn cancel(&self, turn_handle: &TurnHandle) -> Result<CancelOutcome, Failure> {
        let Ok((connection, session, _)) = self.session(&turn_handle.recovery_point) else {
            return Ok(CancelOutcome::DropUpdates);
        };
        cancel(connection, session);
        Ok(CancelOutcome::Underway)
    }
}
