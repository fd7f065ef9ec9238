//! The Hermes gateway, through `/v1/runs`. Its two chat routes look simpler, but neither can ask for
//! an approval, and one reports a provider's failure as a reply.

mod api;
mod compaction;
pub(crate) mod external_sessions;
mod follow;
pub(crate) mod gate;
pub(crate) mod jobs;

mod progress;
pub(crate) mod state_file;
mod transcript;

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use studio_domain::approvals::approval::{Approval, Verdict};
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint};
use studio_domain::problem;

use self::api::{Api, RunStatus, request_id};
pub use self::external_sessions::{Conversation, ListedSession};
use self::follow::TurnFollower;
use crate::http::HttpError;
use crate::{
    Backend, CancelOutcome, Delivery, Endpoint, Listing, ProbeResult, RecordedProgress, Started, Turn, TurnHandle,
    Updates, WantsOlder,
};

/// A full gateway has no queue, and asks for another try after a second.
const SUBMIT_ATTEMPTS: usize = 4;
const MAX_TITLE: usize = 100;

pub struct Gateway {
    api: Api,
    /// The gateway runs a turn only once, however often it is sent under one key.
    is_idempotent: bool,
    /// What the session had cost when its turn was prepared.
    cost_before: OnceLock<Option<f64>>,
}

impl Gateway {
    pub const MAX_REQUEST_BYTES: usize = 10_000_000;

    pub fn new(endpoint: Endpoint, probe: &ProbeResult) -> Self {
        Self { api: Api(endpoint), is_idempotent: probe.idempotent_runs, cost_before: OnceLock::new() }
    }

    fn explain(&self, error: HttpError) -> Failure {
        self.api.0.explain(&error)
    }

    /// Sends the verdict only if its request is still the open one. Without a request id, an answer goes to the run as
    /// a whole, so one that is late or repeated would approve the next command.
    async fn deliver(
        &self,
        turn_handle: &TurnHandle,
        approval: &Approval,
        verdict: Verdict,
    ) -> Result<Delivery, HttpError> {
        let Some(run) = &turn_handle.backend_run else { return Ok(Delivery::Settled(None)) };
        let question = &approval.prompt;
        let turn = TurnFollower::new(&self.api, turn_handle, RecordedProgress::default());
        let mut status = self.api.status(run).await?;
        let is_current = match status.as_ref().map(RunStatus::waiting_mark) {
            Some(_) if request_id(question).is_some() => true,
            Some(Some(mark)) => question.request_id == Some(mark),
            // Some other event may have hidden the request from the status.
            Some(None) => turn.outcome_of_request(question).await?.is_none(),
            None => false,
        };
        if is_current {
            match self.api.answer(run, request_id(question), verdict).await {
                Ok(()) => return Ok(Delivery::Settled(Some(verdict))),
                Err(error) if error.is(404) || error.is(409) => status = self.api.status(run).await?,
                Err(error) => return Err(error),
            }
        }
        // The request is closed. The call's result says how, or else the run has moved on because of an earlier try.
        let last_event = status.and_then(|status| status.last_event);
        Ok(match (turn.outcome_of_request(question).await?, last_event.as_deref()) {
            (Some(verdict_in_result), _) => Delivery::Settled(verdict_in_result),
            (None, Some("approval.responded")) if approval.unconfirmed_verdict.is_none() => Delivery::AnsweredElsewhere,
            (None, Some("approval.responded" | "approval.request")) => Delivery::Settled(approval.unconfirmed_verdict),
            (None, _) => Delivery::Settled(None),
        })
    }

    /// Creates the session if needed, and sets its title. The gateway's titles must be short and unique, so a second
    /// "Notes" gets the end of its key appended.
    async fn ensure_listed(&self, session: &str, title: Option<&str>) -> Result<(), HttpError> {
        let listed = self.api.ensure_session(session).await?;
        let truncated = |length| title.unwrap_or_default().chars().take(length).collect::<String>();
        if listed.title.unwrap_or_default() == truncated(MAX_TITLE) {
            return Ok(());
        }
        match self.api.rename(session, &truncated(MAX_TITLE)).await {
            Err(error) if error.is(400) => {
                let suffix = format!(" ({})", session.get(session.len().saturating_sub(8)..).unwrap_or(session));
                self.api.rename(session, &(truncated(MAX_TITLE - suffix.len()) + &suffix)).await
            }
            renamed => renamed,
        }
    }
}

fn run_request(session: &str, turn: &Turn) -> serde_json::Value {
    json!({
        "session_id": session,
        "input": if turn.images.is_empty() { json!(turn.text) } else { json!([turn.message()]) },
        "conversation_history": turn.history,
        "instructions": turn.instructions,
        "model": turn.model,
    })
}

#[async_trait]
impl Backend for Gateway {
    async fn prepare(&self, session: &str) -> Result<RecoveryPoint, Failure> {
        let session = session.to_string();
        let stored = self.api.ensure_session(&session).await.map_err(|error| self.explain(error))?;
        self.cost_before.get_or_init(|| stored.cost_usd());
        let messages = self.api.messages(&session, i64::MAX).await.map_err(|error| self.explain(error))?;
        let after_message = messages.list.last().map_or(0, |message| message.id);
        Ok(RecoveryPoint::Gateway { backend_session: session, after_message, counters: stored.usage() })
    }

    async fn start(&self, recovery_point: &RecoveryPoint, turn: &Turn) -> Result<Started, Failure> {
        let RecoveryPoint::Gateway { backend_session: session, .. } = recovery_point else {
            return Err(Failure::new(FailureCause::Internal, problem::other_kind_of_backend()));
        };
        let body = run_request(session, turn);
        let mut tries = 1;
        let mut may_have_begun = false;
        let backend_run = loop {
            let error = match self.api.submit(&body, turn.id.as_str()).await {
                Ok(run) => break Some(run),
                Err(error) => error,
            };
            may_have_begun |= error.may_have_arrived();
            let can_repeat = if may_have_begun { self.is_idempotent } else { error.is(429) };
            match (can_repeat && tries < SUBMIT_ATTEMPTS, may_have_begun) {
                (true, _) => tries += 1,
                (false, true) => break None,
                (false, false) => return Err(self.explain(error)),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        let turn_handle = TurnHandle { recovery_point: recovery_point.clone(), backend_run: backend_run.clone() };
        let mut follower = TurnFollower::new(&self.api, &turn_handle, RecordedProgress::default());
        follower.cost_before = self.cost_before.get().copied().flatten();
        Ok(Started { backend_run, updates: follower.listen() })
    }

    fn recover(&self, turn_handle: &TurnHandle, recorded: RecordedProgress) -> Updates {
        TurnFollower::new(&self.api, turn_handle, recorded).poll()
    }

    async fn answer(
        &self,
        turn_handle: &TurnHandle,
        approval: &Approval,
        verdict: Verdict,
    ) -> Result<Delivery, Failure> {
        self.deliver(turn_handle, approval, verdict).await.map_err(|error| self.explain(error))
    }

    fn keeps_sessions(&self) -> bool {
        true
    }

    async fn has_session(&self, session: &str) -> Result<bool, Failure> {
        Ok(self.api.session(session).await.map_err(|error| self.explain(error))?.is_some())
    }

    async fn conversations(&self, wants_older: &WantsOlder<'_>) -> Result<Vec<ListedSession>, Failure> {
        self.api.sessions(&[], wants_older).await.map_err(|error| self.explain(error))
    }

    async fn conversation(&self, session: &str, after: i64) -> Result<Conversation, Failure> {
        let mut messages = self.api.messages(session, after).await.map_err(|error| self.explain(error))?;
        if messages.is_from_successor {
            messages.list.retain(|message| message.session_id.as_ref().is_none_or(|owner| owner == session));
        }
        let stored = self.api.session(session).await.map_err(|error| self.explain(error))?;
        let conversation =
            Conversation::of(messages.list, after, stored.map(|stored| stored.usage()).unwrap_or_default());
        Ok(Conversation { is_partial: conversation.is_partial || messages.is_from_successor, ..conversation })
    }

    async fn cancel(&self, turn_handle: &TurnHandle) -> Result<CancelOutcome, Failure> {
        let Some(run) = &turn_handle.backend_run else { return Ok(CancelOutcome::Impossible) };
        self.api.stop(run).await.map(|()| CancelOutcome::Underway).map_err(|error| self.explain(error))
    }

    async fn sync_listing(&self, session: &str, listing: Listing<'_>) -> Result<(), Failure> {
        let mirrored = match listing {
            Listing::Present { title } => self.ensure_listed(session, title).await,
            Listing::Removed => match gate::Gate::at(self.api.0.clone()).forget_session(session).await {
                Ok(()) => self.api.delete_session(session).await,
                failed => failed,
            },
        };
        mirrored.map_err(|error| self.explain(error))
    }
}
