//! Follows a turn to its end: on the live stream while that lasts, and by polling after. The stream
//! cannot be opened twice, and the prompt must not be sent twice.

use std::collections::BTreeSet;
use std::time::Duration;

use async_stream::stream;
use futures::StreamExt;
use studio_domain::run::{Bookmark, Cause, Failure, Outcome, Question, Verdict};
use studio_domain::{Millis, Usage};
use tokio::time::Instant;

use super::api::{Api, ApprovalRequest, Ending, LiveEvent, RunStatus, request_id};
use super::plugin::Screened;
use super::progress::Progress;
use super::transcript::Transcript;
use crate::http::HttpError;
use crate::{Metered, Recorded, Ticket, Update, Updates};

const POLL: Duration = Duration::from_millis(400);
/// How long the gateway may be out of reach before the turn is given up.
const OUTAGE: Duration = Duration::from_secs(15);
/// A turn whose run id was lost is over when the gateway is idle, or after this long without news.
/// It outlasts a default approval timeout.
const QUIET: Duration = Duration::from_secs(90);
const QUIET_IF_NOT_BEGUN: Duration = Duration::from_secs(15);
const QUIET_IF_IDLE: Duration = Duration::from_secs(2);
const SHUT_DOWN: &str = "The gateway was shut down or restarted during this turn.";

pub(super) struct Follower {
    api: Api,
    run: Option<String>,
    session: String,
    after_message: i64,
    counters: Usage,
    /// What the session had cost before this turn, if that is known.
    pub cost_before: Option<f64>,
    progress: Progress,
    transcript: Transcript,
    /// The sessions of the subagents that the stream has told of.
    subagents: BTreeSet<String>,
    /// The status that was last acted on.
    status: Option<RunStatus>,
    last_news: Instant,
}

impl Follower {
    pub fn new(api: &Api, ticket: &Ticket, recorded: Recorded) -> Self {
        let (session, after_message, counters) = match ticket.bookmark.clone() {
            Bookmark::Gateway { backend_session: session, after_message, counters } => {
                (session, after_message, counters)
            }
            _ => Default::default(),
        };
        Self {
            api: api.clone(),
            run: ticket.backend_run.clone(),
            session,
            after_message,
            counters,
            cost_before: None,
            progress: Progress::resuming(recorded.asking),
            transcript: Transcript::outline(recorded.calls),
            subagents: BTreeSet::new(),
            status: None,
            last_news: Instant::now(),
        }
    }

    /// `Some` if the call that asked is over, with the verdict that it got.
    pub async fn settlement(&self, question: &Question) -> Result<Option<Option<Verdict>>, HttpError> {
        if question.call.is_none() { Ok(None) } else { Ok(self.fetch().await?.settlement(question)) }
    }

    pub fn listen(mut self) -> Updates {
        Box::pin(stream! {
            if let Some(run) = self.run.clone() && let Ok(mut events) = self.api.events(&run).await {
                // Polling finds whatever an error here would have hidden.
                while let Some(event) = events.next().await && let Ok(updates) = self.hear(&run, event).await {
                    for update in updates {
                        let ended = matches!(update, Update::Ended { .. });
                        yield update;
                        if ended {
                            return;
                        }
                    }
                }
                tracing::warn!("the stream of gateway run {run} was lost; polling for the rest");
            }
            for await update in self.poll() {
                yield update;
            }
        })
    }

    async fn hear(&mut self, run: &str, event: LiveEvent) -> Result<Vec<Update>, HttpError> {
        Ok(match event {
            LiveEvent::Delta { delta } => {
                let mut updates = self.before_words().await?;
                updates.extend(self.progress.delta(&delta));
                updates
            }
            LiveEvent::Commentary { already_streamed: true, .. } => Vec::new(),
            LiveEvent::Commentary { text, .. } => {
                let mut updates = self.before_words().await?;
                updates.extend(self.progress.commentary(&text));
                updates
            }
            LiveEvent::Subagent { child_session_id } => {
                self.subagents.insert(child_session_id);
                Vec::new()
            }
            LiveEvent::ToolStarted { tool } => {
                self.refresh().await?;
                self.progress.tool_started(&tool, &self.transcript)
            }
            // An approval that times out has no event of its own. Its call just ends.
            LiveEvent::ToolCompleted {} => {
                self.results().await?.into_iter().chain(self.progress.settle(None)).collect()
            }
            LiveEvent::ApprovalRequest(request) => self.ask(run, request).await?,
            LiveEvent::ApprovalResponded { request_id: Some(answered), .. }
                if self.progress.asking.as_ref().and_then(request_id) != Some(&answered) =>
            {
                Vec::new()
            }
            LiveEvent::ApprovalResponded { choice, .. } => {
                let verdict = if choice == "deny" { Verdict::Deny } else { Verdict::Approve };
                self.progress.settle(Some(verdict)).into_iter().collect()
            }
            LiveEvent::Completed(ending) => self.end(Outcome::Completed, ending.output).await?,
            LiveEvent::Failed(ending) => self.end(failure(&ending), ending.output).await?,
            LiveEvent::Interrupted {} => self.end(lost(SHUT_DOWN), None).await?,
            LiveEvent::Cancelled {} => self.end(Outcome::Cancelled, None).await?,
            LiveEvent::TooLarge => {
                self.api.stop(run).await?;
                vec![Update::ended(Outcome::Failed(crate::reply_too_large()))]
            }
        })
    }

    /// The model speaks again, so its calls are over.
    async fn before_words(&mut self) -> Result<Vec<Update>, HttpError> {
        let mut updates = if self.progress.awaits_results() { self.results().await? } else { Vec::new() };
        updates.extend(self.progress.settle(None));
        Ok(updates)
    }

    async fn ask(&mut self, run: &str, request: ApprovalRequest) -> Result<Vec<Update>, HttpError> {
        let mut updates = Vec::new();
        if Screened::of(&request.pattern_keys).is_some() {
            self.refresh().await?;
            // When one of the plugin's requests times out, only its call's result shows it.
            if let Some(verdict) = self.progress.asking.as_ref().and_then(|last| self.transcript.settlement(last)) {
                updates.extend(self.progress.settle(verdict));
            }
        }
        // A run has one open question. If the last is in fact still waiting, nobody could answer it any more.
        if let Some(last) = &self.progress.asking {
            self.api.withdraw(run, request_id(last)).await?;
        }
        if let Some(mark) = request.mark() {
            updates.extend(self.progress.settle(None));
            updates.push(self.progress.asked(request, mark, None, &self.transcript));
            return Ok(updates);
        }
        let is_withdrawn_too = self.progress.asking.is_some();
        // The status is stamped just after the event. Any later, and it is of another request.
        let status = self.api.status(run).await?.filter(|status| status.updated_at - request.timestamp < 1.0);
        let mark = status.and_then(|status| status.waiting_mark()).unwrap_or_else(|| request.timestamp.to_string());
        updates.push(self.progress.asked(request, mark, None, &self.transcript));
        if is_withdrawn_too {
            updates.extend(self.progress.settle(None));
        }
        Ok(updates)
    }

    pub fn poll(mut self) -> Updates {
        Box::pin(stream! {
            let mut reached = Instant::now();
            loop {
                let looked = match self.run.clone() {
                    Some(run) => self.look_at_run(&run).await,
                    None => self.look_at_session().await,
                };
                let updates = match looked {
                    Ok(updates) => {
                        reached = Instant::now();
                        updates
                    }
                    Err(error) if reached.elapsed() > OUTAGE => vec![Update::ended(self.give_up(&error).await)],
                    Err(_) => Vec::new(),
                };
                let ended = matches!(updates.last(), Some(Update::Ended { .. }));
                for update in updates {
                    yield update;
                }
                if ended {
                    return;
                }
                tokio::time::sleep(POLL).await;
            }
        })
    }

    async fn look_at_run(&mut self, run: &str) -> Result<Vec<Update>, HttpError> {
        let Some(status) = self.api.status(run).await? else {
            return self.end_unseen("The gateway restarted during this turn, and lost it.").await;
        };
        match status.status.as_str() {
            "completed" => return self.end(Outcome::Completed, status.ending.output).await,
            "failed" => return self.end(failure(&status.ending), status.ending.output).await,
            "interrupted" => return self.end_unseen(SHUT_DOWN).await,
            "cancelled" => return self.end(Outcome::Cancelled, None).await,
            _ if self.status.as_ref() == Some(&status) && !self.progress.awaits_results() => {
                return Ok(Vec::new());
            }
            _ => self.refresh().await?,
        }
        let known = self.progress.asking.as_ref().and_then(|question| question.mark.clone());
        let new_request =
            status.waiting_mark().filter(|mark| known.as_ref() != Some(mark) && self.status.as_ref() != Some(&status));
        // Only if it still stands does the status describe the transcript that was read after it.
        if new_request.is_some() && self.api.status(run).await?.as_ref() != Some(&status) {
            return Ok(Vec::new());
        }
        let mut updates = self.progress.catch_up(&self.transcript);
        if let Some(mark) = new_request {
            updates.extend(self.progress.settle(None));
            let since = Millis((status.updated_at * 1000.0) as i64);
            match status.approval.clone() {
                Some(request) => updates.push(self.progress.asked(request, mark, Some(since), &self.transcript)),
                None => updates.extend(self.progress.found_waiting(&self.transcript, mark, since)),
            }
        }
        self.status = Some(status);
        Ok(updates)
    }

    /// The gateway has no list of runs, so a turn whose id was lost shows only in its session.
    async fn look_at_session(&mut self) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let patience = match (self.api.is_idle().await?, self.transcript.begun) {
            (true, _) => QUIET_IF_IDLE,
            (false, false) => QUIET_IF_NOT_BEGUN,
            (false, true) => QUIET,
        };
        if self.transcript.is_complete() || self.last_news.elapsed() > patience {
            return self.end_unseen("Studio lost touch with the gateway while sending this turn.").await;
        }
        Ok(self.progress.catch_up(&self.transcript))
    }

    /// Ends a turn whose end the gateway can no longer tell. Its transcript may show that it got there.
    async fn end_unseen(&mut self, what_happened: &str) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let outcome = if self.transcript.is_complete() { Outcome::Completed } else { lost(what_happened) };
        self.end(outcome, None).await
    }

    async fn end(&mut self, outcome: Outcome, output: Option<String>) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let session = self.api.while_alive(|| self.api.session(&self.session)).await?;
        let used = session.as_ref().map(|session| session.usage().since(self.counters));
        let (delegated, their_cost) = self.used_by_subagents().await?;
        let cost = || Some(session.as_ref()?.cost_usd()? - self.cost_before?).filter(|usd| *usd > 0.0);
        let metered = used.map(|used| used.plus(delegated)).filter(|used| used.total() > 0).map(|usage| Metered {
            usage,
            // A session goes on naming the model of its first turn.
            model: session.as_ref().and_then(|session| session.model.clone()).filter(|_| self.counters.total() == 0),
            cost_usd: cost().zip(their_cost).map(|(own, theirs)| own + theirs),
            context: None,
        });
        // Hermes 0.19 calls such a turn completed.
        let is_cut_short = outcome == Outcome::Completed && self.transcript.is_out_of_calls;
        let ended = Update::Ended { outcome: if is_cut_short { out_of_calls() } else { outcome }, metered };
        Ok(self.progress.finish(&self.transcript, output.as_deref()).into_iter().chain([ended]).collect())
    }

    /// Each subagent has a session of its own, whose tokens and cost are not in its parent's.
    async fn used_by_subagents(&self) -> Result<(Usage, Option<f64>), HttpError> {
        let has_delegated = self.transcript.calls().any(|(_, call)| call.name == "delegate_task");
        let Some(begun) = self.transcript.begun_at.filter(|_| has_delegated) else {
            return Ok((Usage::default(), Some(0.0)));
        };
        let begun = Millis((begun * 1000.0) as i64);
        let filter = [("source", "subagent"), ("include_children", "true")];
        let mut recent =
            self.api.while_alive(|| self.api.sessions(&filter, |oldest| oldest.active_at() >= begun)).await?;
        recent.retain(|child| child.started_at() >= begun);
        recent.sort_by_key(|child| child.started_at());
        let mut children = self.subagents.clone();
        for child in recent {
            if child.parent_session_id.is_some_and(|parent| parent == self.session || children.contains(&parent)) {
                children.insert(child.id);
            }
        }
        let (mut used, mut cost) = (Usage::default(), Some(0.0));
        for id in &children {
            let Some(child) = self.api.while_alive(|| self.api.session(id)).await? else { continue };
            used = used.plus(child.usage());
            cost = cost.zip(child.cost_usd()).map(|(sum, more)| sum + more);
        }
        Ok((used, cost))
    }

    async fn results(&mut self) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        Ok(self.progress.results(&self.transcript))
    }

    async fn refresh(&mut self) -> Result<(), HttpError> {
        let mut transcript = self.transcript.clone();
        transcript.absorb(self.api.while_alive(|| self.fetch()).await?);
        if transcript != self.transcript {
            (self.transcript, self.last_news) = (transcript, Instant::now());
        }
        Ok(())
    }

    async fn fetch(&self) -> Result<Transcript, HttpError> {
        Ok(Transcript::of(self.api.messages(&self.session, self.after_message).await?.list, self.after_message))
    }

    async fn give_up(&self, error: &HttpError) -> Outcome {
        // If any of the gateway still works, the turn should not go on unwatched.
        if let Some(run) = &self.run
            && let Err(error) = self.api.stop(run).await
        {
            tracing::debug!("gateway run {run} could not be stopped either: {error:?}");
        }
        lost(&format!("The gateway stopped answering during this turn. {}", self.api.0.explain(error)))
    }
}

fn lost(what_happened: &str) -> Outcome {
    Outcome::Interrupted(Failure::new(
        Cause::BackendLost,
        format!("{}. The prompt was not sent again.", what_happened.trim_end_matches('.')),
    ))
}

fn out_of_calls() -> Outcome {
    let why = "The agent used all the model calls that one turn may have, and stopped before it was done. \
        Tell it to go on, or raise that limit in Hermes's settings.";
    Outcome::Failed(Failure::new(Cause::Unfinished, why))
}

fn failure(ending: &Ending) -> Outcome {
    match (&ending.error, ending.turn_exit_reason.as_deref()) {
        (Some(error), _) => Outcome::Failed(Failure::new(Cause::Provider, error)),
        (None, Some(reason)) if reason.starts_with("max_iterations_reached") => out_of_calls(),
        (None, reason) => {
            let reason =
                reason.map_or("The gateway gave no reason.".into(), |it| format!("Hermes's reason is {it:.200}."));
            Outcome::Failed(Failure::new(Cause::Unfinished, format!("The agent stopped before it was done. {reason}")))
        }
    }
}
