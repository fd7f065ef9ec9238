//! Having agents work on a card, and sending their result back.

use std::ops::RangeInclusive;

use studio_domain::backends::backend;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::Mode;
use studio_domain::teams::dispatch::{Dispatch, DispatchCommand, DispatchPurpose, DispatchSpec, Step, Worker};
use studio_domain::teams::task::{Card, Column, Task, TaskCommand};
use studio_domain::{AgentId, CommandError, TaskId, problem};
use studio_store::{Change, CommandOrigin, Commit, Loaded};

use super::dispatches::{Advance, Subject};
use super::{agents, columns};
use crate::backends::connection::monitor;
use crate::chat::sessions::Target;
use crate::projects::{placement, worktrees};
use crate::{Context, Error, Result};

const CANDIDATES: RangeInclusive<usize> = 2..=4;

/// One way to do a card. By default it is the card's assignee, with that agent's model.
#[derive(Clone, Default)]
pub struct Candidate {
    pub agent: Option<AgentId>,
    pub model: Option<String>,
}

/// The candidate's agent, or the card's assignee, or the project's agent, once its model has been checked.
async fn agent_for(ctx: &Context, card: &Card, candidate: &Candidate) -> Result<AgentId> {
    let reader = ctx.read().await?;
    let catalog = reader.agent_catalog().await?;
    let of_project = reader.project(card.project_id.as_ref()).await?.and_then(|row| row.spec.agent);
    let agent = match (&candidate.agent, &card.assignee) {
        (Some(id), _) => {
            Some(catalog.get(id).ok_or(CommandError::Invalid(problem::no_such_agent(id).about("agentId")))?)
        }
        (None, Some(name)) => catalog.named(name),
        (None, None) => of_project.and_then(|id| catalog.get(&id)),
    };
    let (agent, _) = agent.ok_or(CommandError::Invalid(problem::card_without_agent().about("assignee")))?;
    monitor::require_model(ctx, backend::DEFAULT, candidate.model.as_deref()).await?;
    let target =
        Target { backend: backend::DEFAULT.into(), model: candidate.model.clone(), agent: Some(agent.clone()) };
    agents::apply_persona(ctx, target).await?;
    Ok(agent.clone())
}

/// Unless the card says otherwise, it gets a worktree wherever it can have one.
async fn gets_worktrees(ctx: &Context, card: &Card, is_trial: bool) -> Result<bool> {
    match (&card.project_id, if is_trial { Some(true) } else { card.worktree }) {
        (None, Some(true)) => Err(CommandError::Invalid(problem::worktree_needs_project()).into()),
        (None, _) | (_, Some(false)) => Ok(false),
        (Some(project), wanted) => match worktrees::require_possible(ctx, project).await {
            Err(Error::Refused(_)) if wanted.is_none() => Ok(false),
            possible => possible.map(|()| true),
        },
    }
}

/// Has the card's assignee do what it says. With `candidates`, each of them does, in a worktree of its own.
pub async fn run(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &TaskId,
    step_seconds: u64,
    candidates: Option<&[Candidate]>,
) -> Result<Commit> {
    if candidates.is_some_and(|candidates| !CANDIDATES.contains(&candidates.len())) {
        return Err(
            CommandError::Invalid(problem::not_from_to("candidates", CANDIDATES.start(), CANDIDATES.end())).into()
        );
    }
    let decide = |mut change: Change| async {
        let task = change.load(Task::stream(id)).await?;
        start(ctx, change, id, task, RunOptions { step_seconds, candidates, loosest_mode: None }).await?.finish().await
    };
    ctx.store().commit(origin, decide).await
}

pub(crate) struct RunOptions<'a> {
    pub step_seconds: u64,
    pub candidates: Option<&'a [Candidate]>,
    /// The card runs in this mode if its own would be looser.
    pub loosest_mode: Option<Mode>,
}

pub(crate) async fn start<'a>(
    ctx: &'a Context,
    mut change: Change,
    id: &TaskId,
    task: Loaded<Task>,
    RunOptions { step_seconds, candidates, loosest_mode }: RunOptions<'_>,
) -> Result<Advance<'a>> {
    task.column()?;
    if let Some(last) = &task.dispatch
        && ctx.store().load(Dispatch::stream(last)).await?.ending.is_none()
    {
        return Err(CommandError::Conflict(problem::card_running()).into());
    }
    let card = &task.card;
    placement::check_new_choice(ctx, card.project_id.as_ref(), None).await?;
    let mut steps = Vec::new();
    let mut mode = card.mode;
    for (number, candidate) in (1..).zip(candidates.unwrap_or(&[Candidate::default()])) {
        let agent = agent_for(ctx, card, candidate).await?;
        let persona = agents::find_persona(ctx, &agent).await?;
        if let Some(loosest) = loosest_mode {
            let of_work = Mode::strictest([card.mode, persona.as_ref().and_then(|persona| persona.mode)]);
            let project = ctx.read().await?.project(card.project_id.as_ref()).await?;
            let wanted = of_work.or(project.and_then(|row| row.spec.mode)).unwrap_or(Mode::Workspace);
            mode = Some(wanted.min(loosest));
        }
        let name = persona.map(|persona| persona.name);
        let who: Vec<_> = name.into_iter().chain(candidate.model.clone()).collect();
        steps.push(Step {
            id: if candidates.is_some() { format!("candidate-{number}") } else { id.to_string() },
            title: if candidates.is_some() {
                format!("{:.200} ({})", card.title, who.join(", "))
            } else {
                card.title.clone()
            },
            prompt: None,
            after: Vec::new(),
            worker: Worker::Agent(agent),
        });
    }
    let spec = DispatchSpec {
        goal: task.goal(),
        purpose: DispatchPurpose::Card { task: id.clone() },
        max_parallel: steps.len(),
        step_seconds,
        mode,
        project: card.project_id.clone(),
        worktrees: gets_worktrees(ctx, card, candidates.is_some()).await?,
        new_chats: false,
        step_models: candidates.unwrap_or_default().iter().map(|candidate| candidate.model.clone()).collect(),
    };
    columns::require_room_for(ctx, &mut change, &task, Column::InProgress).await?;
    Advance::start(ctx, change, Subject::Card(Box::new(task)), spec, steps).await
}

/// Sends a card's result back to those who made it. They go on in the same sessions, so they know what they did.
pub async fn request_changes(ctx: &Context, origin: &CommandOrigin, id: &TaskId, message: &str) -> Result<Commit> {
    ctx.store().commit(origin, |change| add_change_request(ctx, change, id, None, message)).await
}

/// With `step`, only the step with that id gets it.
pub(crate) async fn add_change_request(
    ctx: &Context,
    mut change: Change,
    id: &TaskId,
    step: Option<String>,
    message: &str,
) -> Result<Change> {
    if message.trim().is_empty() {
        return Err(CommandError::Invalid(problem::is_required("message")).into());
    }
    let mut card = change.load(Task::stream(id)).await?;
    card.column()?;
    let dispatch_id = card.dispatch.clone().ok_or(CommandError::Conflict(problem::no_result_to_change()))?;
    let dispatch = ctx.store().load(Dispatch::stream(&dispatch_id)).await?;
    columns::require_room_for(ctx, &mut change, &card, Column::InProgress).await?;
    // A step's start moves the card that it works on, but not one that only presents a crew's result.
    if !matches!(dispatch.spec()?.purpose, DispatchPurpose::Card { .. }) {
        change.decide(&mut card, TaskCommand::Move { column: Column::InProgress, order: None }).await?;
    }
    for attempt in dispatch.progress.iter().filter_map(|progress| progress.attempts.last()) {
        if ctx.store().load(Session::stream(&attempt.session)).await?.is_deleted() {
            return Err(CommandError::Conflict(problem::result_chat_deleted()).into());
        }
    }
    let mut advance = Advance::resume(ctx, change, &dispatch_id, dispatch).await?;
    advance.decide(DispatchCommand::Revise { prompt: message.to_owned(), id: step }).await?;
    advance.finish().await
}
