//! Carries one run from its claim to its end. It holds nothing that matters in memory: what it owes
//! the backend is read from the run's state, so a new owner simply goes on.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use studio_agents::{Backend, Cancelling, Recorded, Ticket, Update, Updates};
use studio_domain::copies::Copies;
use studio_domain::output::{Output, OutputCommand};
use studio_domain::run::{Bookmark, Cause, Failure, Outcome, Packing, Report, Run, RunCommand, Spend, Tenure};
use studio_domain::session::{Session, SessionCommand, TurnBasis};
use studio_domain::{Actor, Refusal, StreamId};
use studio_projections::runs::RunRow;
use studio_store::{Change, Commit, Loaded, Origin, Tail, now};
use tokio::time::Instant;

use super::context::Assembled;
use super::recorder::Recorder;
use crate::connection::Connection;
use crate::{Result, Studio};

const RETRY: Duration = Duration::from_secs(1);
/// A run that has had this many owners is taken to be what brings them down.
const MAX_TENURE: Tenure = 30;
/// How long a backend may take to honour a stop before the run is closed without it.
const STOP_PATIENCE: Duration = Duration::from_secs(60);
const UNHEEDED: &str = "The backend was told to stop this turn, and a minute later had not. It may still be running.";

pub(super) async fn carry_out(studio: Studio, run: RunRow, claim: Commit) {
    let id = run.id.clone();
    if let Err(error) = (Runner { studio, run }).work(&claim).await {
        tracing::warn!("this node has let go of run {id}: {error}");
        tokio::time::sleep(RETRY).await;
    }
}

pub(super) struct Runner {
    pub studio: Studio,
    pub run: RunRow,
}

/// A turn that is with the backend.
pub(super) struct Underway {
    pub backend: Box<dyn Backend>,
    pub ticket: Ticket,
    pub connection: Arc<Connection>,
}

/// Either a turn to follow, or the reason why there is none.
type Launch = Result<(Underway, Updates), Outcome>;

enum Stop {
    NotAsked,
    /// The backend has not heard yet. Try again at this time.
    Owed(Instant),
    /// The backend has heard. Give up on it at this time.
    Told(Instant),
    /// The turn cannot be stopped. It is followed to its end, or the next one would run beside it.
    Futile,
}

impl Runner {
    async fn work(&self, claim: &Commit) -> Result<()> {
        let store = &self.studio.store;
        let output = store.load(Output::stream(&self.run.id, &self.run.session_key)).await?;
        // Loaded after the output, so a takeover since then either shows here or fences the writer.
        let state = self.state().await?;
        let recorded =
            Recorded { calls: output.calls(), asking: state.open_approval().map(|open| open.question.clone()) };
        let mut recorder = Recorder::new(store.writer(output), self.origin(Actor::agent()));

        let launch = match &state.bookmark {
            _ if self.run.tenure > MAX_TENURE => {
                let why = "Studio failed repeatedly while following this turn. Its log has the details.";
                Err(Outcome::Interrupted(Failure::new(Cause::Internal, why)))
            }
            Some(bookmark) => self.recover(bookmark, &state, recorded).await,
            None => self.submit().await?,
        };
        let (outcome, spend) = match launch {
            Ok((turn, updates)) => {
                let signals = store.tail(claim.position, Some(self.run.session_key.clone()));
                let (outcome, spend) = self.follow(&turn, updates, signals, &mut recorder).await?;
                // A turn that was lost sight of may still be calling tools.
                if !matches!(outcome, Outcome::Interrupted(_))
                    && let Err(error) = self.studio.watch(&turn.ticket.bookmark, Vec::new()).await
                {
                    tracing::warn!("the plugin's list for run {} could not be removed: {error}", self.run.id);
                }
                (outcome, spend)
            }
            Err(outcome) => (outcome, None),
        };
        recorder.record(OutputCommand::Seal).await?;
        drop(recorder);
        self.end(outcome, spend).await
    }

    async fn submit(&self) -> Result<Launch> {
        let connection = self.studio.connection_for_turn(&self.run.backend).await;
        if self.is_stopped().await? {
            return Ok(Err(Outcome::Cancelled));
        }
        let copies = match self.studio.await_clean_copy(&self.run, &connection).await? {
            Ok(copies) => copies,
            Err(failure) => return Ok(Err(Outcome::Failed(failure))),
        };
        let session = self.studio.store.load(Session::stream(&self.run.session_key)).await?;
        let prompt = self.studio.prompt_of(&self.run).await?;
        let guidance = match self.studio.guidance(&self.run.backend, &prompt, session.patterns.clone()).await {
            Ok(guidance) => guidance,
            Err(error) => {
                let why = format!("The persona and the corrections could not be read: {error}.");
                return Ok(Err(Outcome::Failed(Failure::new(Cause::Internal, why))));
            }
        };
        let prompt_digest = self.studio.prompt_digest(&self.run.backend, &connection, guidance.as_deref()).await?;
        let audience = self.studio.audience_note(&self.run, &prompt, &connection).await?;
        let guidance = audience.into_iter().chain(guidance).reduce(|first, next| format!("{first}\n\n{next}"));
        let packing = self.studio.packing(&self.run, &connection, guidance.as_deref()).await?;
        let Assembled { turn, summary, shelved } =
            self.studio.assemble_with(&self.run, &packing, guidance.as_deref()).await?;
        if let Some(shelf) = &packing.shelf
            && let Err(error) = self.studio.shelve(shelf, shelved).await?
        {
            return Ok(Err(Outcome::Failed(Failure::new(
                Cause::Internal,
                format!("An attachment could not be put in {shelf}: {error}."),
            ))));
        }
        let backend = match (connection.agent(), connection.backend()) {
            (Some(agent), Ok(_)) => self
                .studio
                .seat(agent, &self.run, &prompt, &session, prompt_digest.as_deref())
                .await?
                .map(|seat| Box::new(agent.clone().sit(seat)) as Box<dyn Backend>),
            (_, backend) => backend,
        };
        let ready = async {
            let backend = backend?;
            let known = self.studio.require_model(&self.run.backend, self.run.model.as_deref()).await;
            known.map_err(|refusal| Failure::new(Cause::Rejected, format!("The {refusal}.")))?;
            self.studio.require_sound_route(&self.run.backend, &connection, self.run.model.as_deref()).await?;
            if session.is_supervised() {
                let proof = self.studio.require_supervision(&self.run.backend).await;
                proof.map_err(|refusal| Failure::new(Cause::Rejected, refusal.to_string()))?;
            }
            let basis = TurnBasis {
                position: self.run.position,
                backend: &self.run.backend,
                summary,
                prompt_digest: prompt_digest.as_deref(),
            };
            let bookmark = backend.prepare(&session.copy_for_turn(&self.run.session_key, &basis)).await?;
            Ok((bookmark, backend))
        };
        let (bookmark, backend) = match ready.await {
            Ok(ready) => ready,
            Err(failure) => return Ok(Err(Outcome::Failed(failure))),
        };
        if self.is_stopped().await? {
            return Ok(Err(Outcome::Cancelled));
        }

        let prepare = |mut change: Change| async {
            if change.load(Copies::stream(&self.run.session_key)).await?.version() != copies.version() {
                return Err(
                    Refusal::Conflict("some of the history was removed as the turn was put together".into()).into()
                );
            }
            if let Bookmark::Gateway { backend_session: session, .. }
            | Bookmark::Acp { backend_session: session, .. }
            | Bookmark::CommandLine { source: session } = &bookmark
            {
                let bind = SessionCommand::Bind {
                    backend: self.run.backend.clone(),
                    backend_session: session.clone(),
                    prompt_digest: prompt_digest.clone(),
                };
                change.execute(Session::stream(&self.run.session_key), bind).await?;
            }
            let blob = guidance.as_ref().map(|text| change.put_blob(text.as_bytes().into()));
            let prepared =
                Report::Prepared { bookmark: bookmark.clone(), packing: Packing { blob, ..packing.clone() } };
            change.execute(self.stream(), self.command(prepared)).await?;
            Ok::<_, studio_store::Error>(change)
        };
        self.studio.store.commit(&self.origin(Actor::system()), prepare).await?;

        if connection.plugin.is_some()
            && let Err(error) = self.studio.watch_rules(&bookmark).await
        {
            let why = format!("The rules could not be given to Hermes: {error}.");
            return Ok(Err(Outcome::Failed(Failure::new(Cause::Internal, why))));
        }
        let started = match backend.start(&bookmark, &turn).await {
            Ok(started) => started,
            Err(failure) => return Ok(Err(Outcome::Failed(failure))),
        };
        if let Some(backend_run) = started.backend_run.clone() {
            self.report(&self.origin(Actor::system()), Report::Submitted { backend_run }).await?;
        }
        let ticket = Ticket { bookmark, backend_run: started.backend_run };
        Ok(Ok((Underway { backend, ticket, connection }, started.updates)))
    }

    async fn recover(&self, bookmark: &Bookmark, state: &Run, recorded: Recorded) -> Launch {
        let connection = self.studio.connection_to(&self.run.backend).await;
        let backend = connection.backend_of(bookmark).map_err(Outcome::Interrupted)?;
        let ticket = Ticket { bookmark: bookmark.clone(), backend_run: state.backend_run.clone() };
        let updates = backend.recover(&ticket, recorded);
        Ok((Underway { backend, ticket, connection }, updates))
    }

    async fn follow(
        &self,
        turn: &Underway,
        mut updates: Updates,
        mut signals: Tail,
        recorder: &mut Recorder,
    ) -> Result<(Outcome, Option<Spend>)> {
        let mut stop = Stop::NotAsked;
        // Once a limit is passed, the turn is stopped, nothing more of it is recorded, and this is how it ends.
        let mut too_large = None;
        self.catch_up(turn, &mut stop).await?;
        let (outcome, spend) = loop {
            let stop_timer = async {
                match stop {
                    Stop::NotAsked | Stop::Futile => std::future::pending().await,
                    Stop::Owed(at) | Stop::Told(at) => tokio::time::sleep_until(at).await,
                }
            };
            tokio::select! {
                update = updates.next() => match update {
                    Some(Update::Output(_) | Update::Asked { .. }) if too_large.is_some() => {}
                    Some(Update::Output(output)) => match recorder.check_size(&output) {
                        Ok(()) => recorder.record(output).await?,
                        Err(failure) => (too_large, stop) = (Some(failure), Stop::Owed(Instant::now())),
                    },
                    Some(Update::Asked { question, since }) => {
                        recorder.flush().await?;
                        self.ask(turn, question, since).await?;
                    }
                    Some(Update::NoLongerAsking { verdict }) => self.close_approval(verdict).await?,
                    Some(Update::Ended { outcome, metered }) => {
                        let Some(metered) = metered else { break (outcome, None) };
                        recorder.flush().await?;
                        let (backend, model) = (&self.run.backend, self.run.model.as_deref());
                        let spend = self.studio.spend(backend, &turn.connection, model, metered, recorder.message_count(), now());
                        break (outcome, Some(spend.await?));
                    }
                    None => return Err(crate::Error::Internal("the backend's updates stopped without an end".into())),
                },
                () = recorder.due() => recorder.flush().await?,
                _ = signals.wait_for(|entry| entry.stream_type != "output") => self.catch_up(turn, &mut stop).await?,
                () = stop_timer => stop = match stop {
                    Stop::Told(_) => break (Outcome::Interrupted(Failure::new(Cause::BackendLost, UNHEEDED)), None),
                    _ => match turn.backend.cancel(&turn.ticket).await {
                        Ok(Cancelling::HangUp) => break (Outcome::Cancelled, None),
                        Ok(Cancelling::Underway) => Stop::Told(Instant::now() + STOP_PATIENCE),
                        Ok(Cancelling::Impossible) => Stop::Futile,
                        Err(_) => Stop::Owed(Instant::now() + RETRY),
                    },
                },
            }
        };
        Ok((too_large.map_or(outcome, Outcome::Failed), spend))
    }

    /// Stops and answers reach the owner through the log, whichever node took them.
    async fn catch_up(&self, turn: &Underway, stop: &mut Stop) -> Result<()> {
        match stop {
            Stop::NotAsked if self.is_stopped().await? => *stop = Stop::Owed(Instant::now()),
            Stop::NotAsked => self.relay(turn).await?,
            Stop::Owed(_) | Stop::Told(_) | Stop::Futile => {}
        }
        Ok(())
    }

    async fn end(&self, outcome: Outcome, spend: Option<Spend>) -> Result<()> {
        let outcome = match outcome {
            Outcome::Cancelled if !self.is_stopped().await? => {
                let why = "The backend cancelled this turn, as a gateway does when it shuts down. The prompt was not sent again.";
                Outcome::Interrupted(Failure::new(Cause::BackendLost, why))
            }
            Outcome::Interrupted(Failure { cause: Cause::StudioRestarted, .. })
                if self.run.owner.as_ref() == Some(&self.studio.id) =>
            {
                let why = "Studio's database failed during this reply, and this backend cannot resume one. The prompt was not sent again.";
                Outcome::Interrupted(Failure::new(Cause::Internal, why))
            }
            outcome => outcome,
        };
        // The status that people see should agree with the failure that they are about to read.
        if let Outcome::Failed(failure) | Outcome::Interrupted(failure) = &outcome
            && matches!(failure.cause, Cause::Unreachable | Cause::KeyRefused | Cause::BackendLost)
        {
            self.studio.reconnect_to(&self.run.backend).await;
        }
        self.report(&self.origin(Actor::agent()), Report::Ended { outcome, spend }).await
    }

    async fn is_stopped(&self) -> Result<bool> {
        let session = self.studio.store.load(Session::stream(&self.run.session_key));
        Ok(self.state().await?.stop_requested || session.await?.is_deleted())
    }

    /// Fails if the run is no longer ours.
    pub async fn state(&self) -> Result<Loaded<Run>> {
        let state = self.studio.store.load(self.stream()).await?;
        if state.tenure != self.run.tenure {
            return Err(Refusal::Conflict("another node has taken it over".into()).into());
        }
        Ok(state)
    }

    pub async fn report(&self, origin: &Origin, report: Report) -> Result<()> {
        self.studio.store.execute(origin, self.stream(), self.command(report)).await?;
        Ok(())
    }

    pub fn command(&self, report: Report) -> RunCommand {
        RunCommand::Report { tenure: self.run.tenure, report }
    }

    pub fn stream(&self) -> StreamId<Run> {
        Run::stream(&self.run.id, &self.run.session_key)
    }

    /// A reply is not given up because the disk is full for a while.
    pub fn origin(&self, actor: Actor) -> Origin {
        Origin::following(actor, &self.run.correlation_id, self.run.position).patient()
    }
}
