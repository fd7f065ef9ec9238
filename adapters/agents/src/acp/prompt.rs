//! Following a prompt to its end.

use std::collections::VecDeque;
use std::sync::Arc;

use agent_client_protocol::v1::schema::CancelNotification;
use async_stream::stream;
use serde_json::{Value, json};
use studio_domain::run::{Cause, Failure, Outcome};
use tokio::sync::mpsc;

use super::Agent;
use super::link::{Incoming, Link};
use super::report::Report;
use crate::{Metered, Update, Updates};

pub(super) fn cancel(link: &Link, session: &str) {
    // It fails only if the agent is gone, which ends the turn too.
    link.connection.send_notification(CancelNotification::new(session.to_owned())).ok();
    link.with_session(session, |live| {
        live.is_cancelled = true;
        if live.asking.take().is_some() {
            live.tell(Incoming::Answered { approved: false });
        }
    });
}

/// A prompt that is with the agent. One that is let go of is cancelled.
pub(super) struct Prompting {
    pub agent: String,
    pub link: Arc<Link>,
    pub session: String,
    /// The session's.
    pub folder: String,
    pub is_over: bool,
}

impl Drop for Prompting {
    fn drop(&mut self) {
        if !self.is_over {
            cancel(&self.link, &self.session);
        }
        self.link.with_session(&self.session, |live| (live.listener, live.asking) = (None, None));
    }
}

impl Prompting {
    pub fn follow(mut self, prompt: Value, mut incoming: mpsc::UnboundedReceiver<Incoming>) -> Updates {
        Box::pin(stream! {
            let (link, session) = (self.link.clone(), self.session.clone());
            let mut reply = std::pin::pin!(link.request("session/prompt", json!({ "sessionId": session, "prompt": prompt })));
            // A run has one open question at a time. The others wait here.
            let (mut report, mut waiting, mut asked, mut open) = (Report::default(), VecDeque::new(), 0, None);
            let reply = loop {
                let deadline = open.as_ref().filter(|_| link.is_hermes()).map(|(_, since)| *since + Agent::HERMES_PATIENCE);
                let mut is_abandoned = false;
                tokio::select! {
                    biased;
                    Some(message) = incoming.recv() => match message {
                        Incoming::Update(update, _place) => report.read(*update),
                        Incoming::Permission(permission) => waiting.push_back(permission),
                        Incoming::Answered { approved } => if let Some((Some(call), _)) = open.take().filter(|_| !approved) {
                            report.refuse(&call);
                        },
                    },
                    reply = &mut reply => break reply,
                    () = tokio::time::sleep_until(deadline.unwrap_or_else(tokio::time::Instant::now)), if deadline.is_some() => is_abandoned = true,
                }
                if open.take_if(|(call, _)| is_abandoned || call.as_ref().is_some_and(|call| report.is_over(call))).is_some() {
                    link.with_session(&session, |live| live.asking = None);
                    yield Update::NoLongerAsking { verdict: None };
                }
                let mut question = None;
                if open.is_none() && let Some(mut permission) = waiting.pop_front() {
                    asked += 1;
                    permission.mark = asked.to_string();
                    let (described, call) = report.asking(permission.request.tool_call.clone());
                    let has_moved = report.may_have_moved(call.as_ref()) || link.with_session(&session, |live| live.may_have_moved);
                    let shell = (!has_moved || described.name() != "terminal").then_some(self.folder.as_str());
                    question = Some(permission.question(link.is_hermes(), &described, call.clone(), shell));
                    open = Some((call, tokio::time::Instant::now()));
                    link.with_session(&session, |live| live.asking = Some(*permission));
                }
                for output in report.drain() {
                    yield Update::Output(output);
                }
                if let Some(question) = question {
                    yield Update::Asked { question, since: None };
                }
            };
            self.is_over = true;
            link.with_session(&session, |live| live.may_have_moved |= report.may_have_moved(None));
            yield self.ending(reply, &report.text);
        })
    }

    fn ending(&self, reply: Result<Value, String>, last_words: &str) -> Update {
        let failure = |cause, what: &str| Failure::new(cause, format!("The agent {} {what}", self.agent));
        let reply = match reply {
            Ok(reply) => reply,
            Err(why) if self.link.has_ended() => {
                return Update::ended(Outcome::Interrupted(failure(
                    Cause::BackendLost,
                    &format!("ended during this turn. {why}"),
                )));
            }
            // Hermes trips over a cancel that comes while it asks.
            Err(_) if self.link.with_session(&self.session, |live| live.is_cancelled) => {
                return Update::ended(Outcome::Cancelled);
            }
            Err(why) => return Update::ended(Outcome::Failed(failure(Cause::Provider, &format!("failed. {why}")))),
        };
        let metered = self.link.with_session(&self.session, |live| {
            let metered = live.meter.read(&reply["usage"], self.link.is_hermes())?;
            Some(Metered { model: live.model.clone(), ..metered })
        });
        let outcome = match reply["stopReason"].as_str().unwrap_or_default() {
            "cancelled" => Outcome::Cancelled,
            "refusal" => Outcome::Failed(failure(Cause::Rejected, "refused to go on.")),
            "max_tokens" | "max_turn_requests" => {
                Outcome::Failed(failure(Cause::Provider, "reached its limit for a turn."))
            }
            // Hermes tells of its provider's failure as if it were a reply.
            _ if self.link.is_hermes() && metered.is_none() && is_provider_error(last_words) => {
                Outcome::Failed(Failure::new(Cause::Provider, last_words))
            }
            _ => Outcome::Completed,
        };
        Update::Ended { outcome, metered }
    }
}

fn is_provider_error(text: &str) -> bool {
    let status = text.strip_prefix("HTTP ").and_then(|rest| rest.split_once(':'));
    text.starts_with("API call failed") || status.is_some_and(|(status, _)| status.parse::<u16>().is_ok())
}
