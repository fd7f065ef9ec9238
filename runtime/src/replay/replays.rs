//! Starting a replay. It is a fork of its own that is in no list, and the gate answers its tool calls.

use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::run::{Prompt, Run};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::gate::mode::Mode;
use studio_domain::history::redaction::RedactionEventType;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::replay::purpose::{Learned, ReplaySpec, TestPurpose, TextEdit, UnrecordedCalls};
use studio_domain::{CommandError, Problem, RunId, SessionKey, problem};
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::chat::turns::Turn;
use studio_projections::{Page, Reader};
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::edits;
use crate::access::people;
use crate::backends::connection::{Connection, monitor};
use crate::chat::model_input::assemble;
use crate::chat::sessions::{self, NewSession, Target, TargetRequest};
use crate::chat::turns;
use crate::teams::agents;
use crate::{Context, Result};

#[derive(Default)]
pub struct ReplayRequest {
    /// What it leaves out is as in the original turn.
    pub target: TargetRequest,
    pub unrecorded_calls: UnrecordedCalls,
    pub edit: Option<TextEdit>,
    pub learned: Learned,
    pub runs_check: bool,
}

pub async fn start(ctx: &Context, origin: &CommandOrigin, original: &RunId, request: &ReplayRequest) -> Result<Commit> {
    let decide = |mut change: Change| async { add_replay(ctx, &mut change, original, request).await.map(|_| change) };
    ctx.store().commit(origin, decide).await
}

/// A turn that the caller may replay or save as a test, with its session. The session may have been deleted.
pub(super) async fn find_replayable(ctx: &Context, id: &RunId) -> Result<(RunRow, SessionRow)> {
    let reader = ctx.read().await?;
    let run = reader.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    let session = reader.get::<SessionRow>(run.session_key.as_str()).await?.ok_or_else(Session::not_found)?;
    people::require_access(ctx, &Resource::session(&session.key), Access::TakePart).await?;
    let is_judgement = matches!(session.test_purpose, Some(TestPurpose::Judgement { .. }));
    if session.erased {
        return Err(Session::erased().into());
    } else if run.ended_at.is_none() || run.summary_through.is_some() || is_judgement {
        return Err(CommandError::Conflict(problem::turn_not_replayable()).into());
    }
    Ok((run, session))
}

/// The backend, model and agent that a replay of this turn runs on.
pub(super) async fn target_for(ctx: &Context, run: &RunRow, requested: &TargetRequest) -> Result<Target> {
    let own = Target { backend: run.backend.clone(), model: run.model.clone(), agent: run.agent.clone() };
    agents::apply_persona(ctx, sessions::resolve_target(ctx, requested, own).await?).await
}

pub(super) async fn add_replay(
    ctx: &Context,
    change: &mut Change,
    original: &RunId,
    request: &ReplayRequest,
) -> Result<RunId> {
    let head = ctx.store().head().await?;
    // The copy of the prompt must not bring back what is being removed from the original.
    change.expect_at_most(0, RedactionEventType::Redacted, head);
    let (run, parent) = find_replayable(ctx, original).await?;
    let edit =
        if let Some(edit) = &request.edit { Some(edits::store(ctx, change, original, edit).await?) } else { None };
    let target = target_for(ctx, &run, &request.target).await?;
    let purpose = TestPurpose::Replay(ReplaySpec {
        original: original.clone(),
        of: parent.key.clone(),
        unrecorded_calls: request.unrecorded_calls,
        edit,
        learned: request.learned.clone(),
        runs_check: request.runs_check,
    });
    let connection = monitor::connection_to(ctx, &target.backend).await;
    if let Some(why) = obstacle(&connection, &purpose) {
        return Err(CommandError::Conflict(why).into());
    }

    let (key, person) = (SessionKey::new(new_id()), ctx.person());
    let new_session = NewSession {
        title: None,
        target: target.clone(),
        team: None,
        supervised: parent.is_supervised(),
        fork: Some(SessionCommand::Fork { parent: parent.key.clone(), at: head, before: Some(run.position) }),
        place: ProjectPlace::in_folder_of(parent.place.project.filter(|project| person.belongs_to(project))),
    };
    let mut session = new_session.create(change, &key).await?;
    let mode = parent.mode.filter(|mode| *mode != Mode::Full || person.role.is_admin());
    let patterns = parent.patterns.into_iter().map(|id| SessionCommand::ApplyPattern { id, applied: true });
    for command in
        [SessionCommand::MakeForTesting(purpose), SessionCommand::ChooseMode(mode)].into_iter().chain(patterns)
    {
        change.decide(&mut session, command).await?;
    }
    let prompt = Prompt { is_test: true, redoes: Some(run.id.clone()), ..assemble::prompt_of(ctx, &run).await? };
    let id = RunId::new(new_id());
    let mut replay = change.create(Run::stream(&id, &key));
    change.decide(&mut replay, target.request(prompt)).await?;
    Ok(id)
}

/// Why this backend cannot take the turn without effects, or cannot do what it asks for.
pub(crate) fn obstacle(connection: &Connection, purpose: &TestPurpose) -> Option<Problem> {
    // Hermes runs its tools even when it is asked as a plain completions server.
    let has_tools = connection.executor.is_some() || connection.probe.runs || connection.probe.version.is_some();
    let spec = purpose.replay();
    let Some(gate) = &connection.gate else {
        return (has_tools || spec.is_some_and(|spec| spec.edit.is_some())).then(problem::replay_needs_gate);
    };
    let can_copy = connection.is_local() && gate.no_sandbox.is_none();
    match spec? {
        ReplaySpec { unrecorded_calls: UnrecordedCalls::Sandbox, .. } if !can_copy => {
            Some(problem::replay_needs_local_sandbox())
        }
        ReplaySpec { learned, .. } if *learned != Learned::Now && !connection.is_of_home() => {
            Some(problem::replay_needs_local_home())
        }
        _ => None,
    }
}

/// The replays of a turn, newest first.
pub async fn of_turn(reader: &Reader<'_>, id: &RunId) -> Result<Vec<Turn>> {
    const MOST: usize = 50;
    let original = turns::find(reader, id).await?.run;
    let is_its_replay = |fork: &SessionRow| {
        !fork.deleted
            && fork.test_purpose.as_ref().and_then(TestPurpose::replay).is_some_and(|spec| spec.original == *id)
    };
    let mut replays = Vec::new();
    for fork in reader.forks(&original.session_key).await?.into_iter().filter(is_its_replay).take(MOST) {
        replays.extend(reader.turns(&fork.key, Page::last(1)).await?);
    }
    Ok(replays)
}

/// The sessions of the replays of these sessions' turns, and of the judgements and replays of those. Each repeats content
/// of the session that it came from.
pub(crate) async fn made_from(reader: &Reader<'_>, sessions: &[SessionKey]) -> Result<Vec<SessionKey>> {
    let (mut found, mut unvisited) = (Vec::new(), sessions.to_vec());
    while let Some(key) = unvisited.pop() {
        for fork in reader.forks(&key).await?.into_iter().filter(|fork| fork.test_purpose.is_some()) {
            unvisited.push(fork.key.clone());
            found.push(fork.key);
        }
    }
    Ok(found)
}
