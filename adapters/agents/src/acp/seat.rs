//! Finding or making the agent's session for a turn.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use studio_domain::Usage;
use studio_domain::run::{Approval, Bookmark, Cause, Failure, Verdict};
use tokio::sync::mpsc;

use super::Agent;
use super::link::{Incoming, Link};
use super::offer::Selector;
use super::prompt::{Prompting, cancel};
use crate::{Backend, Cancelling, Delivery, Recorded, Started, Ticket, Turn, Updates};

/// An agent may replay a loaded session after it has answered, so it must have been quiet for this long.
const REPLAY_QUIET: Duration = Duration::from_secs(1);
const MAX_REPLAY: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub enum McpServer {
    Program { name: String, command: String, arguments: Vec<String>, environment: BTreeMap<String, String> },
    Http { name: String, url: String, headers: BTreeMap<String, String> },
}

/// The session that has had the conversation so far.
pub struct Earlier {
    pub session: String,
    pub has_history: bool,
}

/// Where a turn is to be had.
#[derive(Default)]
pub struct Seat {
    pub earlier: Option<Earlier>,
    pub folder: PathBuf,
    pub mcp_servers: Vec<McpServer>,
    pub mode: Option<String>,
    pub model: Option<String>,
    /// Its text, if that is one of the agent's own commands.
    pub command: Option<String>,
}

pub struct Sitting {
    agent: Arc<Agent>,
    seat: Seat,
    /// With whether the session has yet to be told the history.
    taken: OnceLock<(Arc<Link>, bool)>,
}

impl Agent {
    /// Hermes takes silence for a denial after this long, and does not say so.
    pub const HERMES_PATIENCE: Duration = Duration::from_secs(60);

    /// What rules call an agent's tools: the protocol's kinds, with `terminal` for `execute`.
    pub const TOOLS: [&str; 10] =
        ["terminal", "read", "edit", "delete", "move", "search", "think", "fetch", "switch_mode", "other"];

    pub fn sit(self: Arc<Self>, seat: Seat) -> Sitting {
        Sitting { agent: self, seat, taken: OnceLock::new() }
    }

    /// A message such as `/codex:logout`, as the agent is to get it.
    pub fn command_in(&self, text: &str) -> Option<String> {
        let rest = text.trim().strip_prefix('/')?.strip_prefix(&self.id)?.strip_prefix(':')?;
        Some(format!("/{rest}"))
    }
}

impl Seat {
    /// What a session is given when it is made, and cannot change.
    pub fn place(&self) -> String {
        let names = self
            .mcp_servers
            .iter()
            .map(|(McpServer::Program { name, .. } | McpServer::Http { name, .. })| name.clone());
        [self.folder.display().to_string()].into_iter().chain(names).collect::<Vec<_>>().join(" + ")
    }
}

impl McpServer {
    fn described(&self, link: &Link) -> Result<Value, String> {
        let pairs = |pairs: &BTreeMap<String, String>| {
            pairs.iter().map(|(name, value)| json!({ "name": name, "value": value })).collect::<Value>()
        };
        match self {
            Self::Program { name, command, arguments, environment } => {
                Ok(json!({ "name": name, "command": command, "args": arguments, "env": pairs(environment) }))
            }
            // Hermes takes them without saying so.
            Self::Http { name, .. } if !link.greeting.agent_capabilities.mcp_capabilities.http && !link.is_hermes() => {
                Err(format!("It cannot reach the MCP server {name} by HTTP."))
            }
            Self::Http { name, url, headers } => {
                Ok(json!({ "type": "http", "name": name, "url": url, "headers": pairs(headers) }))
            }
        }
    }
}

impl Sitting {
    /// False if the agent does not have it any more.
    async fn resume(link: &Link, earlier: &Earlier, mut place: Value) -> bool {
        let session = &earlier.session;
        if link.with_session(session, |live| live.is_open) {
            return true;
        } else if !link.greeting.agent_capabilities.load_session {
            return false;
        }
        place["sessionId"] = json!(session);
        let Ok(loaded) = link.ask("session/load", place).await else { return false };
        let (answered, heard_at) = (Instant::now(), || link.with_session(session, |live| live.heard_at));
        while answered.elapsed() < MAX_REPLAY && heard_at().unwrap_or(answered).max(answered).elapsed() < REPLAY_QUIET {
            tokio::time::sleep(REPLAY_QUIET / 10).await;
        }
        // To a session that it does not know, Hermes answers with nothing at all.
        if heard_at().is_none() && loaded.as_object().is_none_or(|fields| fields.is_empty()) {
            return false;
        }
        link.with_session(session, |live| {
            (live.is_open, live.model, live.mode) =
                (true, Selector::models(&loaded).usual, Selector::modes(&loaded).usual);
            live.meter.skip_past();
        });
        true
    }

    async fn take(&self, link: &Link) -> Result<(String, bool), String> {
        let servers =
            self.seat.mcp_servers.iter().map(|server| server.described(link)).collect::<Result<Value, _>>()?;
        let (place, offer) = (json!({ "cwd": self.seat.folder, "mcpServers": servers }), self.agent.offer());
        let (session, has_history) = match &self.seat.earlier {
            Some(earlier) if Self::resume(link, earlier, place.clone()).await => {
                (earlier.session.clone(), earlier.has_history)
            }
            _ => {
                let made = link.ask("session/new", place).await?;
                let session = made["sessionId"].as_str().ok_or("It made a session with no id.")?;
                link.with_session(session, |live| {
                    (live.is_open, live.model, live.mode) =
                        (true, Selector::models(&made).usual, Selector::modes(&made).usual)
                });
                (session.to_owned(), false)
            }
        };
        let (model, mode) = link.with_session(&session, |live| (live.model.clone(), live.mode.clone()));
        let (wanted_model, wanted_mode) = (
            self.seat.model.clone().or(offer.models.usual.clone()),
            self.seat.mode.clone().or(offer.modes.usual.clone()),
        );
        for (kind, selector, wanted, now) in
            [("model", &offer.models, &wanted_model, &model), ("mode", &offer.modes, &wanted_mode, &mode)]
        {
            if let Some(id) = wanted.as_ref().filter(|_| wanted != now) {
                if !selector.ids().contains(id) {
                    return Err(format!("It has no {kind} {id:.100}."));
                }
                let (method, parameters) = selector.choosing(kind, &session, id);
                link.ask(&method, parameters).await?;
            }
        }
        link.with_session(&session, |live| {
            if link.is_hermes() && wanted_model != model {
                live.meter.counters = Usage::default();
            }
            (live.model, live.mode) = (wanted_model, wanted_mode);
        });
        Ok((session, has_history))
    }

    fn session<'a>(&'a self, bookmark: &'a Bookmark) -> Result<(&'a Arc<Link>, &'a str, bool), Failure> {
        match (self.taken.get(), bookmark) {
            (Some((link, lacks_history)), Bookmark::Acp { backend_session: session, .. }) => {
                Ok((link, session, *lacks_history))
            }
            _ => Err(Failure::new(Cause::Internal, "This turn has no session with the agent.")),
        }
    }
}

#[async_trait]
impl Backend for Sitting {
    async fn prepare(&self, _: &str) -> Result<Bookmark, Failure> {
        let link = self.agent.link().await?;
        let refused =
            |why| Failure::new(Cause::Rejected, format!("The agent {} could not take this turn. {why}", self.agent.id));
        let (session, has_history) = self.take(&link).await.map_err(refused)?;
        let counters = link.with_session(&session, |live| live.meter.counters);
        self.taken.get_or_init(|| (link, !has_history));
        Ok(Bookmark::Acp {
            backend_session: session,
            place: self.seat.place(),
            has_history: has_history || self.seat.command.is_none(),
            counters,
        })
    }

    async fn start(&self, bookmark: &Bookmark, turn: &Turn) -> Result<Started, Failure> {
        let ((link, session, lacks_history), (listener, incoming)) =
            (self.session(bookmark)?, mpsc::unbounded_channel());
        let sees = link.greeting.agent_capabilities.prompt_capabilities.image;
        let text = link.with_session(session, |live| {
            (live.listener, live.is_cancelled) = (Some(listener), false);
            // A command can change it unannounced, so the next turn sets it again.
            live.model.take_if(|_| self.seat.command.as_ref().is_some_and(|command| command.starts_with("/model ")));
            self.seat.command.clone().unwrap_or_else(|| {
                let are_news =
                    std::mem::replace(&mut live.instructions, turn.instructions.clone()) != turn.instructions;
                let preamble = turn.preamble(are_news, lacks_history);
                // Only a command that was named with its agent may reach it as one.
                let guard = if preamble.is_empty() && turn.text.trim_start().starts_with('/') {
                    "The user says:\n\n"
                } else {
                    ""
                };
                preamble + guard + &turn.text + if sees { "" } else { turn.unseen_images() }
            })
        });
        let images = turn.images.iter().filter(|_| sees && self.seat.command.is_none());
        let images = images.map(|image| json!({ "type": "image", "mimeType": image.content_type, "data": BASE64_STANDARD.encode(&image.bytes) }));
        let prompt = [json!({ "type": "text", "text": text })].into_iter().chain(images).collect();
        let prompting = Prompting {
            agent: self.agent.id.clone(),
            link: link.clone(),
            session: session.to_owned(),
            folder: self.seat.folder.display().to_string(),
            is_over: false,
        };
        Ok(Started { backend_run: None, updates: prompting.follow(prompt, incoming) })
    }

    fn recover(&self, _: &Ticket, _: Recorded) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(&self, ticket: &Ticket, approval: &Approval, verdict: Verdict) -> Result<Delivery, Failure> {
        let Ok((link, session, _)) = self.session(&ticket.bookmark) else { return Ok(Delivery::Settled(None)) };
        Ok(link.with_session(session, |live| {
            let Some(asking) = live.asking.take_if(|asking| approval.question.mark.as_ref() == Some(&asking.mark))
            else {
                return Delivery::Settled(None);
            };
            let given = asking.answer(verdict);
            live.tell(Incoming::Answered { approved: given == Some(Verdict::Approve) });
            Delivery::Settled(given)
        }))
    }

    async fn cancel(&self, ticket: &Ticket) -> Result<Cancelling, Failure> {
        let Ok((link, session, _)) = self.session(&ticket.bookmark) else { return Ok(Cancelling::HangUp) };
        cancel(link, session);
        Ok(Cancelling::Underway)
    }
}
