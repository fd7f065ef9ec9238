//! Follows a turn to its end: on the live stream while that lasts, and then by polling. The stream cannot be opened
//! twice, and the prompt must not be sent twice.

use std::collections::BTreeSet;
use std::time::Duration;

use async_stream::stream;
use futures::StreamExt;
use studio_domain::approvals::approval::{ApprovalPrompt, Verdict};
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint, RunOutcome};
use studio_domain::{Millis, Problem, Usage, problem};
use tokio::time::Instant;

use super::api::{Api, ApprovalRequest, LiveEvent, RunEnding, RunStatus, request_id};

use super::progress::TurnProgress;
use super::transcript::Transcript;
use crate::http::HttpError;
use crate::{RecordedProgress, TurnHandle, TurnUsage, Update, Updates};

const POLL_INTERVAL: Duration = Duration::from_millis(400);
/// How long the gateway may be out of reach before the turn is given up.
const MAX_OUTAGE: Duration = Duration::from_secs(15);
/// A turn whose run id was lost counts as over when the gateway is idle, or when its transcript has not changed for
/// this long. This is longer than the default approval timeout.
const SILENCE_LIMIT: Duration = Duration::from_secs(90);
const SILENCE_LIMIT_BEFORE_START: Duration = Duration::from_secs(15);
const SILENCE_LIMIT_WHEN_IDLE: Duration = Duration::from_secs(2);

pub(super) struct TurnFollower {
    api: Api,
    run: Option<String>,
    session: String,
    after_message: i64,
    counters: Usage,
    /// What the session had cost before this turn, if that is known.
    pub cost_before: Option<f64>,
    progress: TurnProgress,
    transcript: Transcript,
    /// The sessions of the subagents that the stream has reported.
    subagents: BTreeSet<String>,
    /// The status that was last acted on.
    status: Option<RunStatus>,
    last_change: Instant,
}

impl TurnFollower {
    pub fn new(api: &Api, turn_handle: &TurnHandle, recorded: RecordedProgress) -> Self {
        let (session, after_message, counters) = match turn_handle.recovery_point.clone() {
            RecoveryPoint::Gateway { backend_session: session, after_message, counters } => {
                (session, after_message, counters)
            }
            _ => Default::default(),
        };
        Self {
            api: api.clone(),
            run: turn_handle.backend_run.clone(),
            session,
            after_message,
            counters,
            cost_before: None,
            progress: TurnProgress::resuming(recorded.open_question),
            transcript: Transcript::outline(recorded.calls),
            subagents: BTreeSet::new(),
            status: None,
            last_change: Instant::now(),
        }
    }

    /// `Some` if the call that asked has ended, with the verdict that it got.
    pub async fn outcome_of_request(&self, question: &ApprovalPrompt) -> Result<Option<Option<Verdict>>, HttpError> {
        if question.call.is_none() { Ok(None) } else { Ok(self.fetch().await?.outcome_of_request(question)) }
    }

    pub fn listen(mut self) -> Updates {
        Box::pin(stream! {
            if let Some(run) = self.run.clone() && let Ok(mut events) = self.api.events(&run).await {
                // After an error here, polling finds whatever was missed.
                while let Some(event) = events.next().await && let Ok(updates) = self.handle_event(&run, event).await {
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

    async fn handle_event(&mut self, run: &str, event: LiveEvent) -> Result<Vec<Update>, HttpError> {
        Ok(match event {
            LiveEvent::Delta { delta } => {
                let mut updates = self.finish_calls_before_text().await?;
                updates.extend(self.progress.delta(&delta));
                updates
            }
            LiveEvent::Commentary { already_streamed: true, .. } => Vec::new(),
            LiveEvent::Commentary { text, .. } => {
                let mut updates = self.finish_calls_before_text().await?;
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
                self.results().await?.into_iter().chain(self.progress.close_question(None)).collect()
            }
            LiveEvent::ApprovalRequest(request) => self.handle_approval_request(run, request).await?,
            LiveEvent::ApprovalResponded { request_id: Some(answered), .. }
                if self.progress.asking.as_ref().and_then(request_id) != Some(&answered) =>
            {
                Vec::new()
            }
            LiveEvent::ApprovalResponded { choice, .. } => {
                let verdict = if choice == "deny" { Verdict::Deny } else { Verdict::Approve };
                self.progress.close_question(Some(verdict)).into_iter().collect()
            }
            LiveEvent::Completed(ending) => self.end(RunOutcome::Completed, ending.output).await?,
            LiveEvent::Failed(ending) => self.end(failure(&ending), ending.output).await?,
            LiveEvent::Interrupted {} => self.end(interrupted(problem::gateway_restarted_in_turn()), None).await?,
            LiveEvent::Cancelled {} => self.end(RunOutcome::Cancelled, None).await?,
            LiveEvent::TooLarge => {
                self.api.stop(run).await?;
                vec![Update::ended(RunOutcome::Failed(crate::reply_too_large()))]
            }
        })
    }

    /// New text from the model means that its earlier calls have ended.
    async fn finish_calls_before_text(&mut self) -> Result<Vec<Update>, HttpError> {
        let mut updates = if self.progress.awaits_results() { self.results().await? } else { Vec::new() };
        updates.extend(self.progress.close_question(None));
        Ok(updates)
    }

    async fn handle_approval_request(&mut self, run: &str, request: ApprovalRequest) -> Result<Vec<Update>, HttpError> {
        let mut updates = Vec::new();
        // A run has one open question. If the previous one is in fact still waiting, nobody could answer it any more,
        // so it is withdrawn.
        if let Some(last) = &self.progress.asking {
            self.api.withdraw(run, request_id(last)).await?;
        }
        if let Some(mark) = request.mark() {
            updates.extend(self.progress.close_question(None));
            updates.push(self.progress.question_from_request(request, mark, None, &self.transcript));
            return Ok(updates);
        }
        let is_withdrawn_too = self.progress.asking.is_some();
        // The status is stamped just after the event. A status that is any later belongs to another request.
        let status = self.api.status(run).await?.filter(|status| status.updated_at - request.timestamp < 1.0);
        let mark = status.and_then(|status| status.waiting_mark()).unwrap_or_else(|| request.timestamp.to_string());
        updates.push(self.progress.question_from_request(request, mark, None, &self.transcript));
        if is_withdrawn_too {
            updates.extend(self.progress.close_question(None));
        }
        Ok(updates)
    }

    pub fn poll(mut self) -> Updates {
        Box::pin(stream! {
            let mut last_reached = Instant::now();
            loop {
                let polled = match self.run.clone() {
                    Some(run) => self.poll_run(&run).await,
                    None => self.poll_session().await,
                };
                let updates = match polled {
                    Ok(updates) => {
                        last_reached = Instant::now();
                        updates
                    }
                    Err(error) if last_reached.elapsed() > MAX_OUTAGE => {
                        vec![Update::ended(self.give_up(&error).await)]
                    }
                    Err(_) => Vec::new(),
                };
                let ended = matches!(updates.last(), Some(Update::Ended { .. }));
                for update in updates {
                    yield update;
                }
                if ended {
                    return;
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        })
    }

    async fn poll_run(&mut self, run: &str) -> Result<Vec<Update>, HttpError> {
        let Some(status) = self.api.status(run).await? else {
            return self.end_from_transcript(problem::gateway_restarted()).await;
        };
        match status.status.as_str() {
            "completed" => return self.end(RunOutcome::Completed, status.ending.output).await,
            "failed" => return self.end(failure(&status.ending), status.ending.output).await,
            "interrupted" => return self.end_from_transcript(problem::gateway_restarted_in_turn()).await,
            "cancelled" => return self.end(RunOutcome::Cancelled, None).await,
            _ if self.status.as_ref() == Some(&status) && !self.progress.awaits_results() => {
                return Ok(Vec::new());
            }
            _ => self.refresh().await?,
        }
        let known = self.progress.asking.as_ref().and_then(|question| question.request_id.clone());
        let new_request =
            status.waiting_mark().filter(|mark| known.as_ref() != Some(mark) && self.status.as_ref() != Some(&status));
        // The transcript was read after the status, so the two match only if the status has not changed since.
        if new_request.is_some() && self.api.status(run).await?.as_ref() != Some(&status) {
            return Ok(Vec::new());
        }
        let mut updates = self.progress.catch_up(&self.transcript);
        if let Some(mark) = new_request {
            updates.extend(self.progress.close_question(None));
            let since = Millis((status.updated_at * 1000.0) as i64);
            match status.approval.clone() {
                Some(request) => {
                    updates.push(self.progress.question_from_request(request, mark, Some(since), &self.transcript))
                }
                None => updates.extend(self.progress.question_from_status(&self.transcript, mark, since)),
            }
        }
        self.status = Some(status);
        Ok(updates)
    }

    /// The gateway has no list of runs, so a turn whose id was lost shows only in its session.
    async fn poll_session(&mut self) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let time_limit = match (self.api.is_idle().await?, self.transcript.begun) {
            (true, _) => SILENCE_LIMIT_WHEN_IDLE,
            (false, false) => SILENCE_LIMIT_BEFORE_START,
            (false, true) => SILENCE_LIMIT,
        };
        if self.transcript.is_complete() || self.last_change.elapsed() > time_limit {
            return self.end_from_transcript(problem::gateway_lost()).await;
        }
        Ok(self.progress.catch_up(&self.transcript))
    }

    /// Ends a turn whose outcome the gateway can no longer report. The transcript may show that it completed.
    async fn end_from_transcript(&mut self, what_happened: Problem) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let outcome = if self.transcript.is_complete() { RunOutcome::Completed } else { interrupted(what_happened) };
        self.end(outcome, None).await
    }

    async fn end(&mut self, outcome: RunOutcome, output: Option<String>) -> Result<Vec<Update>, HttpError> {
        self.refresh().await?;
        let session = self.api.while_alive(|| self.api.session(&self.session)).await?;
        let used = session.as_ref().map(|session| session.usage().since(self.counters));
        let (delegated, delegated_cost) = self.used_by_subagents().await?;
        let cost = || {
            let usd = session.as_ref()?.cost_usd()? - self.cost_before?;
            (usd > 0.0).then_some(usd)
        };
        let metered = used.map(|used| used.plus(delegated)).filter(|used| used.total() > 0).map(|usage| TurnUsage {
            usage,
            // A session keeps naming the model of its first turn, so the name is right only for that turn.
            model: session.as_ref().and_then(|session| session.model.clone()).filter(|_| self.counters.total() == 0),
            cost_usd: cost().zip(delegated_cost).map(|(direct, delegated)| direct + delegated),
            context: None,
        });
        // Hermes 0.19 reports a turn that ran out of calls as completed.
        let is_cut_short = outcome == RunOutcome::Completed && self.transcript.is_out_of_calls;
        let ended = Update::Ended { outcome: if is_cut_short { out_of_calls() } else { outcome }, metered };
        Ok(self.progress.finish(&self.transcript, output.as_deref()).into_iter().chain([ended]).collect())
    }

    /// The usage and cost of this turn's subagents. Each has its own session, whose figures are not in its parent's.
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
        let mut used = Usage::default();
        let mut cost = Some(0.0);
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
            self.transcript = transcript;
            self.last_change = Instant::now();
        }
        Ok(())
    }

    async fn fetch(&self) -> Result<Transcript, HttpError> {
        Ok(Transcript::of(self.api.messages(&self.session, self.after_message).await?.list, self.after_message))
    }

    async fn give_up(&self, error: &HttpError) -> RunOutcome {
        // If the gateway still partly works, the turn should not continue unwatched.
        if let Some(run) = &self.run
            && let Err(error) = self.api.stop(run).await
        {
            tracing::debug!("gateway run {run} could not be stopped either: {error:?}");
        }
        interrupted(problem::gateway_stopped_answering(self.api.0.explain(error)))
    }
}

fn interrupted(what_happened: Problem) -> RunOutcome {
    RunOutcome::Interrupted(Failure::new(
        FailureCause::BackendLost,
        problem::not_sent_again(what_happened.to_string().trim_end_matches('.')),
    ))
}

pub(super) fn out_of_calls() -> RunOutcome {
    RunOutcome::Failed(Failure::new(FailureCause::Unfinished, problem::out_of_model_calls()))
}

pub(super) fn failure(ending: &RunEnding) -> RunOutcome {
    match (&ending.error, ending.turn_exit_reason.as_deref()) {
        (Some(error), _) => RunOutcome::Failed(Failure::new(FailureCause::Provider, Problem::from_text(error))),
        (None, Some(reason)) if reason.starts_with("max_iterations_reached") => out_of_calls(),
        (None, reason) => {
            let reason =
                reason.map_or(problem::no_reason_given(), |reason| problem::stop_reason(format!("{reason:.200}")));
            RunOutcome::Failed(Failure::new(FailureCause::Unfinished, problem::stopped_early(&reason)))
        }
    }
}
