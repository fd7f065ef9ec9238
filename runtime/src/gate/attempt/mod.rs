//! Drives one attempt at a turn that goes through the gate. It stores what the plugin reports, answers what it asks,
//! and parks the turn when it only waits. Every answer follows from the log, so another node can take over at any point.

mod inputs;
mod model_calls;
mod replay;
mod reports;
mod start;
mod studio_tools;
mod tool_calls;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use studio_agents::{Attempt, GateAnswer, GateMessage, GateUpdate, ModelCall, NumberedMessage};
use studio_domain::backends::backend::server_of;
use studio_domain::chat::output::{Output, OutputCommand};
use studio_domain::chat::run::{Failure, FailureCause, ParkCause, RunCost, RunOutcome, RunReport};
use studio_domain::gate::record::{AttemptNumber, CallKey, Record, RecordEvent};
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::spending::budget::BudgetHold;
use studio_domain::{Actor, Aggregate, Position, problem};
use studio_store::{Entry, Loaded};
use tokio::time::Instant;

use self::inputs::Inputs;
use self::replay::Original;
use self::tool_calls::RecordedResult;
use crate::backends::connection::{Connection, ResolvedModel, monitor};
use crate::chat::runner::execute::{Runner, STOP_TIMEOUT};
use crate::chat::runner::recorder::Recorder;
use crate::projects::checkpoints::turn_watch::{TurnWatch, Work};
use crate::{Error, Result};

const RECHECK_INTERVAL: Duration = Duration::from_secs(1);
/// A turn that has waited this long is parked even if Studio does not want its place. The gateway has other clients too.
const MAX_LIVE_WAIT: Duration = Duration::from_secs(300);

/// How an attempt leaves its turn.
pub(crate) enum AttemptOutcome {
    Ended(RunOutcome),
    Parked,
}

/// A call that has no answer yet.
enum WaitingCall {
    Model(ModelCall),
    Tool(ToolCall),
}

enum Response {
    Answer(GateAnswer),
    Wait,
    /// The turn cannot go on.
    Fail(RunOutcome),
}

struct Driver<'a, 'r> {
    runner: &'a Runner,
    watch: &'a mut TurnWatch<'r>,
    recorder: &'a mut Recorder,
    record: Loaded<Record>,
    inputs: Inputs,
    connection: Arc<Connection>,
    attempt: Attempt,
    number: AttemptNumber,
    folder: PathBuf,
    /// By the number of the plugin's message.
    waiting: BTreeMap<u64, WaitingCall>,
    /// Messages have just been fetched, and the next fetch has not begun.
    is_between_fetches: bool,
    /// Since when the turn has done nothing but wait.
    idle_since: Option<Instant>,
    /// The budget that a waiting model call is held by.
    hold: Option<BudgetHold>,
    /// When the stop was sent to the plugin.
    stopped_at: Option<Instant>,
    models: HashMap<String, ResolvedModel>,
    /// The results of earlier attempts. They are read from the log when the first is needed.
    results: HashMap<CallKey, RecordedResult>,
    /// Set for a replay.
    original: Option<Arc<Original>>,
}

/// Has the plugin drop a turn whose end is stored, and end it if it is somehow still running.
pub(crate) async fn forget(runner: &Runner) {
    let connection = monitor::connection_to(&runner.ctx, &runner.run.backend).await;
    if let Some(gate) = connection.gate_client()
        && let Err(failure) = gate.forget_turn(&runner.run.id).await
    {
        tracing::debug!("the gateway was not told that run {} has ended: {failure}", runner.run.id);
    }
}

/// Starts, resumes or takes over the turn, and follows it until it ends or is parked. `since` is the position of the claim.
pub(crate) async fn drive(
    runner: &Runner,
    recorder: &mut Recorder,
    watch: &mut TurnWatch<'_>,
    since: Position,
) -> Result<(AttemptOutcome, Option<RunCost>)> {
    let record = runner.ctx.store().load(Record::stream(&runner.run.id, &runner.run.session_key)).await?;
    let mut inputs = Inputs::load(runner).await?;
    let underway = record.tool_calls_underway(inputs.run.attempt()).cloned().map(Work::Call);
    watch.adopt(underway.collect());
    let original = match inputs.session.test_purpose.as_ref().and_then(TestPurpose::replay) {
        Some(spec) => match Original::load(&runner.ctx, spec).await {
            Err(Error::Refused(why)) => {
                let failure = Failure::new(FailureCause::Rejected, why.into_problem());
                return Ok((AttemptOutcome::Ended(RunOutcome::Failed(failure)), record.spend.clone()));
            }
            original => Some(Arc::new(original?)),
        },
        None => None,
    };
    let started = match start::start(runner, &mut inputs).await? {
        Ok(started) => started,
        Err(outcome) => return Ok((outcome, record.spend.clone())),
    };
    if started.connection.is_local() && inputs.session.test_purpose.is_none() {
        watch.folder = inputs.run.gated_in.clone().map(PathBuf::from);
        watch.project.clone_from(&inputs.session.place.project);
    }
    let mut driver = Driver {
        runner,
        watch,
        recorder,
        record,
        number: inputs.run.attempt(),
        folder: inputs.run.gated_in.clone().unwrap_or_default().into(),
        inputs,
        connection: started.connection,
        attempt: started.attempt,
        waiting: BTreeMap::new(),
        is_between_fetches: false,
        idle_since: None,
        hold: None,
        stopped_at: None,
        models: HashMap::new(),
        results: HashMap::new(),
        original,
    };
    let outcome = driver.follow(started.gateway_run, since).await?;

    Ok((outcome, driver.record.spend.clone()))
}

impl Driver<'_, '_> {
    async fn follow(&mut self, gateway_run: String, since: Position) -> Result<AttemptOutcome> {
        let Runner { ctx, run } = self.runner;
        let mut updates = self.attempt.listen(run.claim_number, gateway_run);
        let mut tail = ctx.store().tail(since, Some(run.session_key.clone()));
        let mut wanted_places = ctx.state().wanted_places.subscribe();
        let is_from_elsewhere = |entry: &Entry| !matches!(entry.stream_type.as_str(), Output::TYPE | Record::TYPE);
        let mut has_news = true;
        loop {
            if has_news && let Some(outcome) = self.respond_to_news().await? {
                return Ok(outcome);
            }
            // The next fetch tells the plugin that its reports are stored, and carries the answers.
            self.recorder.commit_staged().await?;
            self.is_between_fetches = false;
            let has_open_business = !self.waiting.is_empty() || self.inputs.is_stopped();
            has_news = true;
            tokio::select! {
                update = updates.next() => match update {
                    Some(GateUpdate::Messages(messages)) => {
                        for NumberedMessage { number, message } in messages {
                            if let Some(outcome) = self.receive(number, message).await? {
                                return Ok(outcome);
                            }
                        }
                        has_news = !self.waiting.is_empty();
                        self.is_between_fetches = true;
                    }
                    // The plugin runs nothing more without an answer, so the stop does not have to reach it.
                    Some(GateUpdate::Unreachable) if self.inputs.is_stopped() => {
                        return Ok(AttemptOutcome::Ended(RunOutcome::Cancelled));
                    }
                    Some(GateUpdate::Unreachable) => {}
                    Some(GateUpdate::Lost) => return self.park_after_loss().await,
                    Some(GateUpdate::NeverBegan(outcome)) => return Ok(AttemptOutcome::Ended(outcome)),
                    None => return Err(Error::Internal("the gate's updates stopped without an end".into())),
                },
                () = self.recorder.flush_due() => {
                    self.recorder.flush().await?;
                    has_news = false;
                }
                _ = tail.wait_for(is_from_elsewhere) => {}
                _ = wanted_places.changed(), if has_open_business => {}
                () = tokio::time::sleep(RECHECK_INTERVAL), if has_open_business => {}
            }
        }
    }

    async fn receive(&mut self, number: u64, message: GateMessage) -> Result<Option<AttemptOutcome>> {
        let stored = match message {
            GateMessage::Ended(ending) => {
                return Ok(Some(match ending.outcome() {
                    Some(outcome) => AttemptOutcome::Ended(outcome),
                    None => self.park_after_loss().await?,
                }));
            }
            GateMessage::ModelCall(call) => {
                self.waiting.insert(number, WaitingCall::Model(call));
                Ok(())
            }
            GateMessage::ToolCall(call) => {
                let fits = self.check_size(&call);
                self.waiting.insert(number, WaitingCall::Tool(call));
                fits
            }
            report => self.store_report(report).await?,
        };
        Ok(stored.err().map(|too_large| AttemptOutcome::Ended(RunOutcome::Failed(too_large))))
    }

    /// Acts on a stop, answers each waiting call that can be answered, and parks the turn if it should be.
    async fn respond_to_news(&mut self) -> Result<Option<AttemptOutcome>> {
        self.inputs.refresh(self.runner).await?;
        if self.inputs.is_stopped() {
            return Ok(self.stop().await);
        }
        // A turn can be taken over while its gateway is too busy to be probed. What is confined depends on that probe.
        if self.connection.gate.is_none() && !self.waiting.is_empty() {
            self.connection = monitor::reconnect_to(&self.runner.ctx, &self.runner.run.backend).await;
            if self.connection.gate.is_none() {
                return Ok(None);
            }
        }
        self.hold = None;
        let mut is_stuck = true;
        for (number, call) in std::mem::take(&mut self.waiting) {
            let response = match &call {
                WaitingCall::Model(call) => self.respond_to_model_call(call).await?,
                WaitingCall::Tool(call) => self.respond_to_tool_call(call).await?,
            };
            let is_answered = match response {
                Response::Fail(outcome) => return Ok(Some(AttemptOutcome::Ended(outcome))),
                Response::Wait => false,
                Response::Answer(answer) => {
                    is_stuck = false;
                    self.deliver(number, answer).await?
                }
            };
            if !is_answered {
                self.waiting.insert(number, call);
            }
        }
        if !is_stuck || self.waiting.is_empty() || self.record.has_work_underway(self.number) {
            self.idle_since = None;
            return Ok(None);
        }
        let has_waited_long = self.idle_since.get_or_insert_with(Instant::now).elapsed() > MAX_LIVE_WAIT;
        let is_place_wanted =
            self.runner.ctx.state().wanted_places.borrow().contains(server_of(&self.runner.run.backend));
        if self.hold.is_some() || is_place_wanted || has_waited_long {
            // If this does not arrive, the attempt ends when nobody listens to it, or when the next one starts.
            self.attempt.abandon().await.ok();
            return self.park(ParkCause::Waiting).await.map(Some);
        }
        Ok(None)
    }

    /// Returns false if the answer did not arrive. It is then worked out again, with the same result.
    async fn deliver(&mut self, message: u64, answer: GateAnswer) -> Result<bool> {
        // Several recorded replies or results could be too large for one request.
        if self.is_between_fetches && matches!(answer, GateAnswer::CallModel { .. } | GateAnswer::RunTool { .. }) {
            self.attempt.answer_with_next_fetch(message, &answer);
            return Ok(true);
        }
        self.recorder.commit_staged().await?;
        Ok(self.attempt.answer(message, &answer).await.is_ok())
    }

    async fn stop(&mut self) -> Option<AttemptOutcome> {
        self.waiting.clear();
        if self.stopped_at.is_none() && self.attempt.stop().await.is_ok() {
            self.stopped_at = Some(Instant::now());
        }
        let did_not_stop = || RunOutcome::Interrupted(Failure::new(FailureCause::BackendLost, problem::did_not_stop()));
        self.stopped_at.filter(|at| at.elapsed() > STOP_TIMEOUT).map(|_| AttemptOutcome::Ended(did_not_stop()))
    }

    async fn park_after_loss(&mut self) -> Result<AttemptOutcome> {
        self.inputs.refresh(self.runner).await?;
        if self.inputs.is_stopped() {
            return Ok(AttemptOutcome::Ended(RunOutcome::Cancelled));
        }
        self.withdraw_requests_of_scripts(|_| true).await?;
        monitor::reconnect_to(&self.runner.ctx, &self.runner.run.backend).await;
        let only_waited = self.inputs.run.waits_for_person() && !self.record.has_work_underway(self.number);
        self.park(if only_waited { ParkCause::Waiting } else { ParkCause::GatewayLost }).await
    }

    async fn park(&mut self, cause: ParkCause) -> Result<AttemptOutcome> {
        self.watch.end_all().await?;
        self.recorder.flush().await?;
        self.runner
            .report(&self.runner.origin(Actor::system()), RunReport::Parked { cause, hold: self.hold.take() })
            .await?;
        Ok(AttemptOutcome::Parked)
    }

    /// Adds output and record events to the next commit, which comes before the plugin hears anything more. `fill` can add
    /// blobs, and gives the record's events.
    async fn append(
        &mut self,
        output: Vec<OutputCommand>,
        fill: impl FnOnce(&mut studio_store::Change) -> Vec<RecordEvent>,
    ) -> Result<()> {
        let change = self.recorder.stage(output).await?;
        change.expect_once(&self.record);
        for event in fill(change) {
            change.decide(&mut self.record, event).await?;
        }
        Ok(())
    }

    /// Appends to the run's stream, and brings the copy of its state up to date.
    async fn report(&mut self, actor: Actor, report: RunReport) -> Result<()> {
        self.recorder.flush().await?;
        self.runner.report(&self.runner.origin(actor), report).await?;
        self.inputs.refresh(self.runner).await
    }
}
