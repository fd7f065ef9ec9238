//! Carries one run from its claim to its end. Nothing that matters is kept only in memory: what still has to be sent to
//! the backend is read from the run's state, so another node can take over at any point.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use studio_agents::{Backend, CancelOutcome, RecordedProgress, TurnHandle, TurnUsage, Update, Updates};
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint, Run, RunCommand, RunCost, RunOutcome, RunReport};
use studio_domain::chat::session::Session;
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::{Actor, Aggregate, CommandError, StreamId, problem};
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, Commit, Entry, Loaded, Tail, now};
use tokio::time::Instant;

use super::prepare::{NotPrepared, PreparedTurn};
use super::recorder::Recorder;
use crate::backends::connection::{Connection, monitor};
use crate::chat::rooms::{self, Sequel};
use crate::chat::titles;
use crate::gate::attempt::{self, AttemptOutcome};
use crate::gate::steering;
use crate::projects::check;
use crate::projects::checkpoints::turn_watch::{TurnWatch, Work};
use crate::replay::folder_copy;
use crate::spending::run_cost;
use crate::{Context, Error, Result};

const RETRY: Duration = Duration::from_secs(1);
/// A run that has been taken over this often is assumed to crash the nodes that claim it, and is given up.
const MAX_TAKEOVERS: u32 = 30;
/// How long a backend may take to honour a stop before the run is closed without it.
pub(crate) const STOP_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) async fn execute(ctx: Context, run: RunRow, claim: Commit) {
    let id = run.id.clone();
    if let Err(error) = (Runner { ctx, run }).run_to_end(&claim).await {
        tracing::warn!("this node has let go of run {id}: {error}");
        tokio::time::sleep(RETRY).await;
    }
}

pub(crate) struct Runner {
    pub ctx: Context,
    pub run: RunRow,
}

/// A turn that the backend is working on.
pub(crate) struct ActiveTurn {
    pub backend: Box<dyn Backend>,
    pub turn_handle: TurnHandle,
    pub connection: Arc<Connection>,
}

/// Either a turn to follow, or the reason why there is none.
type Launch = Result<(ActiveTurn, Updates), RunOutcome>;

enum StopState {
    NotRequested,
    /// The stop has not reached the backend yet. It is sent at this time.
    Unsent(Instant),
    /// The backend has accepted the stop. At this time, the run is closed without it.
    Sent(Instant),
    /// The turn cannot be stopped. It is followed to its end, or the next one would run beside it.
    Impossible,
}

impl Runner {
    async fn run_to_end(&self, claim: &Commit) -> Result<()> {
        let store = self.ctx.store();
        let output = store.load(Output::stream(&self.run.id, &self.run.session_key)).await?;
        // The state is loaded after the output. A takeover in between then either shows here, or makes the writer's
        // next append fail.
        let state = self.state().await?;
        let recorded = RecordedProgress {
            calls: output.calls(),
            open_question: state.open_approval().map(|open| open.prompt.clone()),
        };
        let mut recorder = Recorder::new(store.clone(), output, self.origin(Actor::agent()));
        let mut watch = TurnWatch::new(self).await?;
        let mut is_gated = state.gated_in.is_some();
        let launch = match &state.recovery_point {
            _ if state.takeovers >= MAX_TAKEOVERS => {
                Some(Err(RunOutcome::Interrupted(Failure::new(FailureCause::Internal, problem::following_failed()))))
            }
            Some(_) if is_gated => None,
            Some(recovery_point) => {
                watch.adopt(vec![Work::Program]);
                Some(self.recover(recovery_point, &state, recorded).await)
            }
            None => match self.prepare().await {
                Ok(prepared) if prepared.connection.gate.is_some() => None,
                Ok(prepared) => Some(self.submit(prepared, &mut watch).await?),
                Err(NotPrepared::Ended(outcome)) => Some(Err(outcome)),
                Err(NotPrepared::Error(error)) => return Err(error),
            },
        };
        is_gated |= launch.is_none();
        let (outcome, spend) = match launch {
            None => match Box::pin(attempt::drive(self, &mut recorder, &mut watch, claim.position)).await? {
                (AttemptOutcome::Ended(outcome), spend) => (outcome, spend),
                (AttemptOutcome::Parked, _) => return Ok(()),
            },
            Some(Ok((turn, updates))) => {
                let tail = store.tail(claim.position, Some(self.run.session_key.clone()));
                self.follow(&turn, updates, tail, &mut recorder, &mut watch).await?
            }
            Some(Err(outcome)) => (outcome, self.run.spend.clone()),
        };
        recorder.record(OutputCommand::CompleteOpenMessages).await?;
        drop(recorder);
        watch.finish().await?;
        let session = store.load(Session::stream(&self.run.session_key)).await?;
        if let Some(spec) = session.test_purpose.as_ref().and_then(TestPurpose::replay) {
            Box::pin(folder_copy::finish(self, &session, spec, outcome == RunOutcome::Completed)).await?;
        } else if outcome == RunOutcome::Completed {
            Box::pin(check::run_if_due(self)).await?;
        }
        self.end(outcome, spend).await?;
        if is_gated {
            attempt::forget(self).await;
        }
        Ok(())
    }

    /// Sends a turn that does not go through the gate.
    async fn submit(&self, prepared: PreparedTurn, watch: &mut TurnWatch<'_>) -> Result<Launch> {
        let PreparedTurn { turn, backend, recovery_point, connection, writes_in, project } = prepared;
        (watch.folder, watch.project) = (writes_in, project);
        watch.follow_program(None).await?;
        let started = match backend.start(&recovery_point, &turn).await {
            Ok(started) => started,
            Err(failure) => return Ok(Err(RunOutcome::Failed(failure))),
        };
        if let Some(backend_run) = started.backend_run.clone() {
            self.report(&self.origin(Actor::system()), RunReport::Submitted { backend_run }).await?;
        }
        let turn_handle = TurnHandle { recovery_point, backend_run: started.backend_run };
        Ok(Ok((ActiveTurn { backend, turn_handle, connection }, started.updates)))
    }

    /// Reconnects to a turn that was sent before this node claimed the run.
    async fn recover(&self, recovery_point: &RecoveryPoint, state: &Run, recorded: RecordedProgress) -> Launch {
        let connection = monitor::connection_to(&self.ctx, &self.run.backend).await;
        let backend = connection.backend_of(recovery_point).map_err(RunOutcome::Interrupted)?;
        let turn_handle = TurnHandle { recovery_point: recovery_point.clone(), backend_run: state.backend_run.clone() };
        let updates = backend.recover(&turn_handle, recorded);
        Ok((ActiveTurn { backend, turn_handle, connection }, updates))
    }

    /// Records the backend's updates and passes on the user's commands, until the turn ends.
    async fn follow(
        &self,
        turn: &ActiveTurn,
        mut updates: Updates,
        mut tail: Tail,
        recorder: &mut Recorder,
        watch: &mut TurnWatch<'_>,
    ) -> Result<(RunOutcome, Option<RunCost>)> {
        let mut stop = StopState::NotRequested;
        // Once a limit is passed, the turn is stopped, nothing more of it is recorded, and this is how it ends.
        let mut too_large = None;
        self.apply_user_commands(turn, &mut stop, watch).await?;
        let is_not_output = |entry: &Entry| entry.stream_type != Output::TYPE;
        let (outcome, spend) = loop {
            let stop_timer = async {
                match stop {
                    StopState::NotRequested | StopState::Impossible => std::future::pending().await,
                    StopState::Unsent(at) | StopState::Sent(at) => tokio::time::sleep_until(at).await,
                }
            };
            tokio::select! {
                update = updates.next() => match update {
                    Some(Update::Output(_) | Update::ApprovalRequested { .. }) if too_large.is_some() => {}
                    Some(Update::Output(output)) => match recorder.check_size(&output) {
                        Ok(()) => {
                            watch.follow_program(Some(&output)).await?;
                            recorder.record(output).await?;
                        }
                        Err(failure) => {
                            too_large = Some(failure);
                            stop = StopState::Unsent(Instant::now());
                        }
                    },
                    Some(Update::ApprovalRequested { question, since }) => {
                        recorder.flush().await?;
                        // What changes while the agent waits for a person is not the agent's doing.
                        watch.end(&Work::Program).await?;
                        self.record_approval_request(turn, question, since).await?;
                    }
                    Some(Update::ApprovalClosed { verdict }) => {
                        watch.follow_program(None).await?;
                        self.close_approval(verdict).await?;
                    }
                    Some(Update::Ended { outcome, metered }) => {
                        let Some(metered) = metered else { break (outcome, None) };
                        recorder.flush().await?;
                        break (outcome, Some(self.cost(turn, metered, recorder.message_count()).await?));
                    }
                    None => return Err(Error::Internal("the backend's updates stopped without an end".into())),
                },
                () = recorder.flush_due() => recorder.flush().await?,
                _ = tail.wait_for(is_not_output) => self.apply_user_commands(turn, &mut stop, watch).await?,
                () = stop_timer => stop = match stop {
                    StopState::Sent(_) => {
                        let failure = Failure::new(FailureCause::BackendLost, problem::did_not_stop());
                        break (RunOutcome::Interrupted(failure), None);
                    }
                    _ => match turn.backend.cancel(&turn.turn_handle).await {
                        Ok(CancelOutcome::DropUpdates) => break (RunOutcome::Cancelled, None),
                        Ok(CancelOutcome::Underway) => StopState::Sent(Instant::now() + STOP_TIMEOUT),
                        Ok(CancelOutcome::Impossible) => StopState::Impossible,
                        Err(_) => StopState::Unsent(Instant::now() + RETRY),
                    },
                },
            }
        };
        Ok((too_large.map_or(outcome, RunOutcome::Failed), spend))
    }

    async fn cost(&self, turn: &ActiveTurn, metered: TurnUsage, model_calls: usize) -> Result<RunCost> {
        let RunRow { backend, model, .. } = &self.run;
        run_cost::run_cost(&self.ctx, backend, &turn.connection, model.as_deref(), metered, model_calls, now()).await
    }

    /// Acts on a stop or on an answer to an approval. Both arrive through the log, whichever node received them.
    async fn apply_user_commands(
        &self,
        turn: &ActiveTurn,
        stop: &mut StopState,
        watch: &mut TurnWatch<'_>,
    ) -> Result<()> {
        match stop {
            StopState::NotRequested if self.is_stopped().await? => *stop = StopState::Unsent(Instant::now()),
            StopState::NotRequested => self.deliver_decision(turn, watch).await?,
            StopState::Unsent(_) | StopState::Sent(_) | StopState::Impossible => {}
        }
        Ok(())
    }

    async fn end(&self, outcome: RunOutcome, spend: Option<RunCost>) -> Result<()> {
        let outcome = match outcome {
            RunOutcome::Cancelled if !self.is_stopped().await? => RunOutcome::Interrupted(Failure::new(
                FailureCause::BackendLost,
                problem::not_sent_again(problem::cancelled_by_backend()),
            )),
            RunOutcome::Interrupted(Failure { cause: FailureCause::StudioRestarted, .. })
                if self.run.claimed_by.as_ref() == Some(&self.ctx.state().node_id) =>
            {
                RunOutcome::Interrupted(Failure::new(
                    FailureCause::Internal,
                    problem::not_sent_again(problem::database_failed_in_reply()),
                ))
            }
            outcome => outcome,
        };
        // The status that people see should agree with the failure that they are about to read.
        if let RunOutcome::Failed(failure) | RunOutcome::Interrupted(failure) = &outcome
            && matches!(failure.cause, FailureCause::Unreachable | FailureCause::KeyRefused | FailureCause::BackendLost)
        {
            monitor::reconnect_to(&self.ctx, &self.run.backend).await;
        }
        let decide = |mut change: Change| async {
            let mut run = change.load(self.stream()).await?;
            let sequel = Box::pin(rooms::sequel(&self.ctx, &self.run, &run, &outcome)).await?;
            if let Sequel::Stopped(report) = &sequel {
                change.actor = Some(Actor::system());
                change.decide(&mut run, self.command(RunReport::clone(report))).await?;
                change.actor = None;
            }
            change
                .decide(&mut run, self.command(RunReport::Ended { outcome: outcome.clone(), spend: spend.clone() }))
                .await?;
            change.actor = Some(Actor::system());
            sequel.request_turn(&mut change, &self.run.session_key).await?;
            if outcome == RunOutcome::Completed {
                titles::follow_up(&self.ctx, &mut change, &self.run).await?;
            }
            change.actor = Some(Actor::person(&self.run.user));
            steering::send_undelivered(&self.ctx, &mut change, &self.run, &run).await?;
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&self.origin(Actor::agent()), decide).await.map(drop)
    }

    pub async fn is_stopped(&self) -> Result<bool> {
        let session = self.ctx.store().load(Session::stream(&self.run.session_key));
        Ok(self.state().await?.stop_requested || session.await?.is_deleted())
    }

    /// The run's current state. Fails if another node has taken the run over.
    pub async fn state(&self) -> Result<Loaded<Run>> {
        let state = self.ctx.store().load(self.stream()).await?;
        if state.claim_number != self.run.claim_number {
            return Err(CommandError::Conflict(problem::taken_over_by_node()).into());
        }
        Ok(state)
    }

    pub async fn report(&self, origin: &CommandOrigin, report: RunReport) -> Result<()> {
        self.ctx.store().execute(origin, self.stream(), self.command(report)).await?;
        Ok(())
    }

    pub fn command(&self, report: RunReport) -> RunCommand {
        RunCommand::Report { claim_number: self.run.claim_number, report }
    }

    pub fn stream(&self) -> StreamId<Run> {
        Run::stream(&self.run.id, &self.run.session_key)
    }

    /// The origin of this run's events. Its commits keep retrying, so that a briefly full disk does not lose a reply.
    pub fn origin(&self, actor: Actor) -> CommandOrigin {
        CommandOrigin::caused_by(actor, &self.run.correlation_id, self.run.position)
            .on_behalf_of(&self.run.user)
            .waiting_out_outages()
    }
}
