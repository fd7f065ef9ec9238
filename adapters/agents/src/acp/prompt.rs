//! Following a prompt to its end.

use std::collections::VecDeque;
use std::sync::Arc;

use agent_client_protocol::v1::schema::CancelNotification;
use async_stream::stream;
use serde_json::{Value, json};
use studio_domain::chat::run::{Failure, FailureCause, RunOutcome};
use studio_domain::{Problem, problem};
use tokio::sync::mpsc;

use super::Agent;
use super::connection::{AgentConnection, Incoming};
use super::updates::TurnUpdates;
use crate::{TurnUsage, Update, Updates};

pub(super) fn cancel(connection: &AgentConnection, session: &str) {
    // Sending fails only if the agent is gone, which ends the turn too.
    connection.rpc.send_notification(CancelNotification::new(session.to_owned())).ok();
    connection.with_session(session, |live| {
        live.is_cancelled = true;
        if live.open_permission.take().is_some() {
            live.send_to_turn(Incoming::Answered { approved: false });
        }
    });
}

/// A prompt that the agent is working on. Dropping it before it has finished cancels it.
pub(super) struct ActivePrompt {
    pub agent: String,
    pub connection: Arc<AgentConnection>,
    pub session: String,
    /// The session's folder.
    pub folder: String,
    pub is_finished: bool,
}

impl Drop for ActivePrompt {
    fn drop(&mut self) {
        if !self.is_finished {
            cancel(&self.connection, &self.session);
        }
        self.connection.with_session(&self.session, |live| {
            live.listener = None;
            live.open_permission = None;
        });
    }
}

impl ActivePrompt {
    pub fn follow(mut self, prompt: Value, mut incoming: mpsc::UnboundedReceiver<Incoming>) -> Updates {
        Box::pin(stream! {
            let connection = self.connection.clone();
            let session = self.session.clone();
            let parameters = json!({ "sessionId": session, "prompt": prompt });
            let mut reply = std::pin::pin!(connection.request("session/prompt", parameters));
            let mut turn = TurnUpdates::default();
            // A run has one open question at a time. `open` holds its call and when it was asked, and the others wait
            // in `waiting`.
            let mut open = None;
            let mut waiting = VecDeque::new();
            let mut questions_asked = 0;
            let reply = loop {
                let deadline =
                    open.as_ref().filter(|_| connection.is_hermes()).map(|(_, since)| *since + Agent::HERMES_TIMEOUT);
                let wake_at = deadline.unwrap_or_else(tokio::time::Instant::now);
                let mut has_timed_out = false;
                tokio::select! {
                    biased;
                    Some(message) = incoming.recv() => match message {
                        Incoming::Update(update, _permit) => turn.read(*update),
                        Incoming::Permission(permission) => waiting.push_back(permission),
                        Incoming::Answered { approved } => {
                            let answered_call = open.take().and_then(|(call, _)| call);
                            if !approved && let Some(call) = answered_call {
                                turn.finish_denied(&call);
                            }
                        }
                    },
                    reply = &mut reply => break reply,
                    () = tokio::time::sleep_until(wake_at), if deadline.is_some() => has_timed_out = true,
                }
                let closed = open.take_if(|(call, _)| {
                    has_timed_out || call.as_ref().is_some_and(|call| turn.is_finished(call))
                });
                if closed.is_some() {
                    connection.with_session(&session, |live| live.open_permission = None);
                    yield Update::ApprovalClosed { verdict: None };
                }
                let mut question = None;
                if open.is_none() && let Some(mut permission) = waiting.pop_front() {
                    questions_asked += 1;
                    permission.mark = questions_asked.to_string();
                    let (described, call) = turn.match_permission(permission.request.tool_call.clone());
                    let has_moved = turn.may_have_changed_folder(call.as_ref())
                        || connection.with_session(&session, |live| live.may_have_changed_folder);
                    let shell = (!has_moved || described.name() != "terminal").then_some(self.folder.as_str());
                    question = Some(permission.question(connection.is_hermes(), &described, call.clone(), shell));
                    open = Some((call, tokio::time::Instant::now()));
                    connection.with_session(&session, |live| live.open_permission = Some(*permission));
                }
                for output in turn.drain() {
                    yield Update::Output(output);
                }
                if let Some(question) = question {
                    yield Update::ApprovalRequested { question, since: None };
                }
            };
            self.is_finished = true;
            connection.with_session(&session, |live| {
                live.may_have_changed_folder |= turn.may_have_changed_folder(None);
            });
            yield self.ending(reply, &turn.text);
        })
    }

    fn ending(&self, reply: Result<Value, String>, last_message: &str) -> Update {
        let agent = &self.agent;
        let reply = match reply {
            Ok(reply) => reply,
            Err(why) if self.connection.has_ended() => {
                return Update::ended(RunOutcome::Interrupted(Failure::new(
                    FailureCause::BackendLost,
                    problem::agent_ended_in_turn(agent, &why),
                )));
            }
            // Hermes fails with an error if it is cancelled while it asks for permission.
            Err(_) if self.connection.with_session(&self.session, |live| live.is_cancelled) => {
                return Update::ended(RunOutcome::Cancelled);
            }
            Err(why) => {
                return Update::ended(RunOutcome::Failed(Failure::new(
                    FailureCause::Provider,
                    Problem::from_text(format!("The agent {agent} failed. {why}")),
                )));
            }
        };
        let metered = self.connection.with_session(&self.session, |live| {
            let metered = live.meter.read(&reply["usage"], self.connection.is_hermes())?;
            Some(TurnUsage { model: live.model.clone(), ..metered })
        });
        let outcome = match reply["stopReason"].as_str().unwrap_or_default() {
            "cancelled" => RunOutcome::Cancelled,
            "refusal" => RunOutcome::Failed(Failure::new(FailureCause::Rejected, problem::agent_refused(agent))),
            "max_tokens" | "max_turn_requests" => {
                RunOutcome::Failed(Failure::new(FailureCause::Provider, problem::agent_at_limit(agent)))
            }
            // Hermes reports its provider's failure as if it were a reply.
            _ if self.connection.is_hermes() && metered.is_none() && is_provider_error(last_message) => {
                RunOutcome::Failed(Failure::new(FailureCause::Provider, Problem::from_text(last_message)))
            }
            _ => RunOutcome::Completed,
        };
        Update::Ended { outcome, metered }
    }
}

fn is_provider_error(text: &str) -> bool {
    let status = text.strip_prefix("HTTP ").and_then(|rest| rest.split_once(':'));
    text.starts_with("API call failed") || status.is_some_and(|(status, _)| status.parse::<u16>().is_ok())
}
