//! Getting hold of a turn's attempt at the gateway: the one that is there already, or a new one.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use studio_agents::{Attempt, Gate, NotStarted, ReplaySetup, TurnSetup};
use studio_domain::backends::backend;
use studio_domain::chat::run::{Failure, FailureCause, ParkCause, RecoveryPoint, RunEventType, RunOutcome, RunReport};
use studio_domain::gate::mode::Mode;
use studio_domain::gate::question::QuestionPrompt;
use studio_domain::hermes::host_events::HostEventType;
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::{Actor, QuestionId, problem};
use studio_store::{Filter, new_id, now};

use super::AttemptOutcome;
use super::inputs::Inputs;
use crate::access::own_folder::OwnFolder;
use crate::backends::connection::{self, Connection, monitor};
use crate::chat::model_input::assemble;
use crate::chat::runner::execute::Runner;
use crate::gate::{confinement, plugin};
use crate::hermes::keys;
use crate::jobs::waits;
use crate::replay::{edits, learned};
use crate::{Error, Result};

/// How long the plugin lets a call wait while Studio is not listening. The attempt then ends, which frees its thread at the gateway, and the turn goes on when
/// Studio is back.
const PATIENCE: Duration = Duration::from_secs(60);
/// A gateway that is shutting down still answers for a while, but takes no turns.
const PAUSE_AFTER_REFUSAL: Duration = Duration::from_secs(3);

pub(super) struct Started {
    pub connection: Arc<Connection>,
    pub attempt: Attempt,
    pub gateway_run: String,
}

pub(super) async fn start(runner: &Runner, inputs: &mut Inputs) -> Result<Result<Started, AttemptOutcome>> {
    let Runner { ctx, run } = runner;
    let is_resumed = inputs.run.attempt() > 1;
    if inputs.is_stopped() && inputs.run.backend_run.is_none() {
        return Ok(Err(AttemptOutcome::Ended(RunOutcome::Cancelled)));
    }
    let connection = match &inputs.run.backend_run {
        None if is_resumed => monitor::reconnect_to(ctx, &run.backend).await,
        _ => monitor::connection_to(ctx, &run.backend).await,
    };
    let cannot_resume =
        |why| AttemptOutcome::Ended(RunOutcome::Interrupted(Failure::new(FailureCause::BackendLost, why)));
    let Some(gate) = connection.gate_client() else {
        return Ok(Err(cannot_resume(problem::cannot_resume(problem::gateway_silent()))));
    };
    let attempt = gate.attempt(&run.id, inputs.run.attempt());
    if let Some(gateway_run) = inputs.run.backend_run.clone() {
        return Ok(Ok(Started { connection, attempt, gateway_run }));
    }
    if connection.mode() == connection::Mode::Disconnected {
        return park_until_gateway_is_back(runner).await.map(Err);
    } else if let Some(why) = plugin::missing_gate(&connection) {
        return Ok(Err(cannot_resume(problem::cannot_resume(why))));
    }
    if is_resumed {
        let was_stopped = inputs.run.losses > 0 && was_gateway_stopped_on_purpose(runner, &gate).await?;
        if let Some(prompt) = QuestionPrompt::before_resuming(inputs.run.losses, was_stopped) {
            let expires_at = waits::deadline_for(ctx, run).await?;
            let asked = RunReport::QuestionAsked { question_id: QuestionId::new(new_id()), prompt, expires_at };
            runner.report(&runner.origin(Actor::system()), asked).await?;
        }
        // A node that died between asking and parking has left its question open.
        if runner.state().await?.waits_for_person() {
            return park(runner).await.map(Err);
        } else if let Err(failure) =
            keys::require_safe_route(ctx, &run.backend, &connection, run.model.as_deref()).await
        {
            return Ok(Err(AttemptOutcome::Ended(RunOutcome::Failed(failure))));
        }
    }
    let Some(RecoveryPoint::Gateway { backend_session, .. }) = &inputs.run.recovery_point else {
        return Err(Error::Internal("a turn at the gate has no session at its gateway".into()));
    };
    let folder = PathBuf::from(inputs.run.gated_in.clone().unwrap_or_default());
    let has_sandbox = connection.gate.as_ref().is_some_and(|gate| gate.no_sandbox.is_none());
    // A turn that begins in `full` may work in the user's home folder, and may be given another mode later.
    let confined_folder = connection.gate.as_ref().map(|gate| gate.folders.folder_in_place_of(Some(folder.clone())));
    let replay = replay_setup(runner, inputs.session.test_purpose.as_ref()).await?;
    let setup = TurnSetup {
        sandbox: confined_folder.filter(|_| has_sandbox).map(|folder| {
            inputs
                .settings
                .requester
                .narrow(&folder, confinement::sandbox_for(ctx, Mode::Plan, &folder, &inputs.settings.sandbox))
        }),
        memory_folder: OwnFolder::on(ctx, &connection, &run.user).map(|own| own.memories()),
        is_confined: replay.is_some() || inputs.mode(has_sandbox) != Mode::Full,
        replay,
        folder,
        launcher: ctx.config().launcher.clone(),
        model: run.model.clone().filter(|model| connection.is_provider_model(model)),
        patience_seconds: PATIENCE.as_secs(),
    };
    match attempt.start(backend_session, &assemble::sent_for_run(ctx, &run.id).await?, &setup).await {
        Ok(gateway_run) => {
            runner
                .report(&runner.origin(Actor::system()), RunReport::Submitted { backend_run: gateway_run.clone() })
                .await?;
            Ok(Ok(Started { connection, attempt, gateway_run }))
        }
        Err(NotStarted::Refused(failure)) => Ok(Err(AttemptOutcome::Ended(RunOutcome::Failed(failure)))),
        // A turn that has done nothing yet fails as any other message to a gateway that is down.
        Err(NotStarted::GatewayAway(failure)) if !is_resumed => {
            Ok(Err(AttemptOutcome::Ended(RunOutcome::Failed(failure))))
        }
        Err(NotStarted::GatewayAway(_)) => park_until_gateway_is_back(runner).await.map(Err),
    }
}

async fn replay_setup(Runner { ctx, run }: &Runner, purpose: Option<&TestPurpose>) -> Result<Option<ReplaySetup>> {
    let Some(spec) = purpose.and_then(TestPurpose::replay) else {
        return Ok(purpose.map(|_| ReplaySetup { is_bare: true, ..ReplaySetup::default() }));
    };
    let edit = if let Some(edit) = &spec.edit { Some(edits::setup(ctx, &spec.original, edit).await?) } else { None };
    Ok(Some(ReplaySetup { is_bare: false, learned_folder: learned::folder_for(ctx, run, purpose), edit }))
}

/// The scheduler goes by the last probe of the gateway itself, and not by that of a profile.
async fn park_until_gateway_is_back(runner: &Runner) -> Result<AttemptOutcome> {
    tokio::time::sleep(PAUSE_AFTER_REFUSAL).await;
    monitor::reconnect_to(&runner.ctx, backend::server_of(&runner.run.backend)).await;
    park(runner).await
}

async fn park(runner: &Runner) -> Result<AttemptOutcome> {
    runner.report(&runner.origin(Actor::system()), RunReport::Parked { cause: ParkCause::Waiting, hold: None }).await?;
    Ok(AttemptOutcome::Parked)
}

/// Whether the user has stopped the gateway since the turn was last started, and has not let the turn go on since.
async fn was_gateway_stopped_on_purpose(Runner { ctx, run }: &Runner, gate: &Gate) -> Result<bool> {
    let signs_of_life = [RunEventType::Submitted, RunEventType::QuestionAnswered, RunEventType::ApprovalDecided];
    let latest = Filter {
        subject: Some(run.session_key.clone()),
        event_types: signs_of_life.map(String::from).into(),
        newest_first: true,
        ..Filter::default()
    };
    let Some(alive) = ctx.store().read(&latest, 1).await?.pop() else { return Ok(false) };
    // Spans are compared, and not times, because the gateway's machine has its own clock.
    if gate.time_since_stop().await.is_some_and(|since_stop| since_stop < alive.recorded_at.until(now())) {
        return Ok(true);
    }
    let after = alive.position;
    let stops = Filter { after, event_types: vec![HostEventType::GatewayStopped.into()], ..Filter::default() };
    Ok(backend::server_of(&run.backend) == backend::DEFAULT && !ctx.store().read(&stops, 1).await?.is_empty())
}
