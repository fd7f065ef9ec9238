//! The Hermes gateway, through `/v1/runs`. Its two chat routes look simpler, but neither can ask for
//! an approval, and one reports a provider's failure as a reply.

mod api;
mod follow;
mod progress;
mod transcript;

use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use studio_domain::SessionKey;
use studio_domain::run::{Bookmark, Cause, Failure, Question, Verdict};

use self::api::Api;
use self::follow::Follower;
use crate::http::{Endpoint, HttpError};
use crate::{Backend, Cancelling, Listing, Started, Ticket, Turn, Updates};

/// A full gateway has no queue of its own, and asks for another try after a second.
const TRIES_WHEN_FULL: usize = 4;
const MAX_TITLE: usize = 100;

pub struct Gateway {
    api: Api,
}

impl Gateway {
    pub fn new(endpoint: Endpoint) -> Self {
        Self { api: Api(endpoint) }
    }

    fn explain(&self, error: HttpError) -> Failure {
        self.api.0.explain(&error)
    }

    async fn deliver(
        &self,
        ticket: &Ticket,
        question: &Question,
        verdict: Verdict,
    ) -> Result<Option<Verdict>, HttpError> {
        let turn = Follower::new(&self.api, ticket, None);
        let Some(run) = &ticket.backend_run else { return Ok(None) };
        // An answer goes to the run, not to a request. Sent late, it would approve the next command.
        if let Some(settled) = turn.settlement(question).await? {
            return Ok(settled);
        }
        match self.api.answer(run, verdict).await {
            Ok(()) => Ok(Some(verdict)),
            // An earlier try may have arrived although its reply was lost.
            Err(error) if error.is(404) || error.is(409) => match self.api.status(run).await? {
                Some(status) if status.last_event.as_deref() == Some("approval.responded") => Ok(Some(verdict)),
                _ => Ok(turn.settlement(question).await?.flatten()),
            },
            Err(error) => Err(error),
        }
    }

    /// Titles are short and unique on the gateway, so a second "Notes" gets the end of its key.
    async fn list(&self, session: &str, title: Option<&str>) -> Result<(), HttpError> {
        let listed = self.api.ensure_session(session).await?;
        let cut = |length| title.unwrap_or_default().chars().take(length).collect::<String>();
        if listed.title.unwrap_or_default() == cut(MAX_TITLE) {
            return Ok(());
        }
        match self.api.rename(session, &cut(MAX_TITLE)).await {
            Err(error) if error.is(400) => {
                let suffix = format!(" ({})", session.get(session.len().saturating_sub(8)..).unwrap_or(session));
                self.api.rename(session, &(cut(MAX_TITLE - suffix.len()) + &suffix)).await
            }
            renamed => renamed,
        }
    }
}

#[async_trait]
impl Backend for Gateway {
    async fn prepare(&self, session: &SessionKey) -> Result<Bookmark, Failure> {
        let session = session.to_string();
        let counters = self.api.ensure_session(&session).await.map_err(|error| self.explain(error))?.usage();
        let messages = self.api.messages(&session).await.map_err(|error| self.explain(error))?;
        let after_message = messages.iter().map(|message| message.id).max().unwrap_or(0);
        Ok(Bookmark::Gateway { session, after_message, counters })
    }

    async fn start(&self, bookmark: &Bookmark, turn: &Turn) -> Result<Started, Failure> {
        let Bookmark::Gateway { session, .. } = bookmark else {
            return Err(Failure::new(Cause::Internal, "This turn was prepared for another kind of backend."));
        };
        let body = json!({
            "session_id": session,
            "input": if turn.images.is_empty() { json!(turn.text) } else { json!([turn.message()]) },
            "conversation_history": turn.history,
            "instructions": turn.instructions,
            "model": turn.model,
        });
        let mut tries = 1;
        let backend_run = loop {
            match self.api.submit(&body).await {
                Ok(run) => break Some(run),
                Err(error) if error.is(429) && tries < TRIES_WHEN_FULL => tries += 1,
                Err(error) if error.leaves_doubt() => break None,
                Err(error) => return Err(self.explain(error)),
            }
            tokio::time::sleep(Duration::from_secs(1)).await;
        };
        let ticket = Ticket { bookmark: bookmark.clone(), backend_run: backend_run.clone() };
        Ok(Started { backend_run, updates: Follower::new(&self.api, &ticket, None).listen() })
    }

    fn recover(&self, ticket: &Ticket, asking: Option<Question>) -> Updates {
        Follower::new(&self.api, ticket, asking).poll()
    }

    async fn answer(&self, ticket: &Ticket, question: &Question, verdict: Verdict) -> Result<Option<Verdict>, Failure> {
        self.deliver(ticket, question, verdict).await.map_err(|error| self.explain(error))
    }

    async fn cancel(&self, ticket: &Ticket) -> Result<Cancelling, Failure> {
        let Some(run) = &ticket.backend_run else { return Ok(Cancelling::HangUp) };
        self.api.stop(run).await.map(|()| Cancelling::Underway).map_err(|error| self.explain(error))
    }

    async fn mirror(&self, session: &SessionKey, listing: Listing<'_>) -> Result<(), Failure> {
        let mirrored = match listing {
            Listing::Present { title } => self.list(session.as_str(), title).await,
            Listing::Removed => self.api.delete_session(session.as_str()).await,
        };
        mirrored.map_err(|error| self.explain(error))
    }
}
