//! Starting what a trigger is for.

use studio_domain::access::role::Role;
use studio_domain::chat::run::{Prompt, Run};
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::gate::mode::Mode;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::teams::crew::{Crew, CrewStatus};
use studio_domain::teams::dispatch::{DEFAULT_STEP_SECONDS, Mission};
use studio_domain::teams::task::{CardEdit, CardSource, Column, SourceType, Task};
use studio_domain::triggers::payload::Payload;
use studio_domain::triggers::template::Template;
use studio_domain::triggers::trigger::{TriggerAction, TriggerSpec};
use studio_domain::triggers::trigger_delivery::StartedWork;
use studio_domain::{Actor, CommandError, RunId, SessionKey, TaskId, UserId, problem};
use studio_projections::triggers::trigger_list::TriggerRow;
use studio_store::{Change, new_id};

use crate::access::people;
use crate::chat::sessions::{self, NewSession, Target, TargetRequest};
use crate::chat::turns;
use crate::projects::placement;
use crate::teams::card_runs::RunOptions;
use crate::teams::crews::{self, DispatchRequest};
use crate::teams::missions::{self, DEFAULT_PARALLEL, MissionRequest};
use crate::teams::{agents, card_runs, columns, tasks};
use crate::{Context, Principal, Result};

/// `None` if that person can start no work of this trigger.
async fn context_of(ctx: &Context, user: &UserId, spec: &TriggerSpec) -> Result<Option<Context>> {
    let person = people::find(ctx, user).await?.filter(|person| {
        person.role >= Role::Member && spec.project_id.as_ref().is_none_or(|project| person.belongs_to(project))
    });
    Ok(person.map(|person| ctx.acting_as(Principal::Person(person.into()))))
}

/// The context in which the trigger listens.
pub(super) async fn owners_context(ctx: &Context, row: &TriggerRow) -> Result<Option<Context>> {
    context_of(ctx, &row.user, &row.spec).await
}

/// The context in which its work starts. A crew's text must not run with more rights than its last editor has.
pub(super) async fn workers_context(ctx: &Context, row: &TriggerRow) -> Result<Option<Context>> {
    let owners = owners_context(ctx, row).await?;
    let editor = match (&owners, &row.spec.crew_id) {
        (Some(owners), Some(crew)) if owners.person().role.is_admin() => {
            crews::last_editor_below_admin(ctx, crew).await?
        }
        _ => None,
    };
    if let Some(editor) = editor { context_of(ctx, &editor, &row.spec).await } else { Ok(owners) }
}

pub(super) async fn target_of(ctx: &Context, spec: &TriggerSpec) -> Result<Target> {
    let requested = TargetRequest {
        backend: spec.backend_override.clone(),
        model: spec.model.clone(),
        agent: spec.agent_id.as_ref().map(ToString::to_string),
        ..TargetRequest::default()
    };
    sessions::resolve_target(ctx, &requested, Target::of(&Session::default())).await
}

pub(super) async fn start(
    ctx: &Context,
    change: Change,
    spec: &TriggerSpec,
    payload: &Payload,
) -> Result<(Change, StartedWork)> {
    let template = Template::parse(&spec.prompt)?;
    let text = template.fill(payload, &hex::encode(rand::random::<[u8; 6]>()));
    let title = template.headline(payload).map_or(spec.name.clone(), |line| format!("{}: “{line}”", spec.name));
    placement::check_new_choice(ctx, spec.project_id.as_ref(), None).await?;
    match spec.starts {
        TriggerAction::Turn => Box::pin(start_turn(ctx, change, spec, title, text)).await,
        TriggerAction::Card => Box::pin(start_card(ctx, change, spec, title, text)).await,
        TriggerAction::Crew => Box::pin(start_crew(ctx, change, spec, text)).await,
        TriggerAction::Mission => Box::pin(start_mission(ctx, change, spec, text)).await,
    }
}

async fn start_turn(
    ctx: &Context,
    mut change: Change,
    spec: &TriggerSpec,
    title: String,
    text: String,
) -> Result<(Change, StartedWork)> {
    let (session_key, run_id) = (SessionKey::new(new_id()), RunId::new(new_id()));
    turns::require_room(ctx, &mut change, &session_key).await?;
    let target = placement::with_defaults(ctx, spec.project_id.as_ref(), target_of(ctx, spec).await?).await?;
    let persona = if let Some(agent) = &target.agent { agents::find_persona(ctx, agent).await? } else { None };
    let place = ProjectPlace::in_folder_of(spec.project_id.clone());
    let new_session =
        NewSession { title: Some(title), target: target.clone(), team: None, supervised: false, fork: None, place };
    let mut session = new_session.create(&mut change, &session_key).await?;
    // The payload stays in the history, so the chat's later turns keep the mode until a person changes it.
    let mode = Mode::strictest([Some(spec.mode), persona.and_then(|persona| persona.mode)]);
    change.decide(&mut session, SessionCommand::ChooseMode(mode)).await?;
    let mut run = change.create(Run::stream(&run_id, &session_key));
    let request = agents::apply_persona(ctx, target).await?.request(Prompt { text, mode, ..Prompt::default() });
    change.decide(&mut run, request).await?;
    Ok((change, StartedWork::Turn { session_key, run_id }))
}

async fn start_card(
    ctx: &Context,
    mut change: Change,
    spec: &TriggerSpec,
    title: String,
    text: String,
) -> Result<(Change, StartedWork)> {
    let agent = target_of(ctx, spec).await?.agent;
    let persona = if let Some(agent) = &agent { agents::find_persona(ctx, agent).await? } else { None };
    let edit = CardEdit {
        title: Some(title),
        description: Some(text),
        assignee: Some(persona.map(|persona| persona.name)),
        mode: Some(Some(spec.mode)),
        project_id: Some(spec.project_id.clone()),
        ..CardEdit::default()
    };
    let source =
        CardSource { source_type: SourceType::Manual, source_id: None, created_by: Actor::trigger().to_string() };
    let task_id = TaskId::new(new_id());
    let mut card = change.create(Task::stream(&task_id));
    change.decide(&mut card, tasks::create_command(edit, Column::Todo, source)).await?;
    if agent.is_none() {
        columns::require_room(ctx, &mut change, spec.project_id.as_ref(), Column::Todo).await?;
        return Ok((change, StartedWork::Card { task_id, dispatch_id: None }));
    }
    let options = RunOptions { step_seconds: DEFAULT_STEP_SECONDS, candidates: None, loosest_mode: Some(spec.mode) };
    let advance = card_runs::start(ctx, change, &task_id, card, options).await?;
    let dispatch_id = Some(advance.id.clone());
    Ok((advance.finish().await?, StartedWork::Card { task_id, dispatch_id }))
}

async fn start_crew(ctx: &Context, change: Change, spec: &TriggerSpec, goal: String) -> Result<(Change, StartedWork)> {
    let crew = spec.crew_id.as_ref().ok_or_else(Crew::not_found)?;
    // Dispatching by hand resumes a crew, but a trigger must not undo a person's pause.
    if ctx.store().load(Crew::stream(crew)).await?.status == CrewStatus::Paused {
        return Err(CommandError::Conflict(problem::crew_paused()).into());
    }
    let request = DispatchRequest {
        new_chats: true,
        goal,
        strategy: spec.strategy,
        target: None,
        review_card: false,
        step_seconds: DEFAULT_STEP_SECONDS,
        mode: Some(spec.mode),
        project: spec.project_id.clone(),
    };
    let advance = crews::start_dispatch(ctx, change, crew, &request).await?;
    let dispatch_id = advance.id.clone();
    Ok((advance.finish().await?, StartedWork::Crew { dispatch_id }))
}

async fn start_mission(
    ctx: &Context,
    change: Change,
    spec: &TriggerSpec,
    goal: String,
) -> Result<(Change, StartedWork)> {
    let Target { backend, model, .. } = target_of(ctx, spec).await?;
    let request = MissionRequest {
        goal,
        mission: Mission {
            backend,
            orchestrator_model: model.clone(),
            worker_model: model,
            projects_dir: String::new(),
            supervised: false,
            review_plan: false,
            agents: Vec::new(),
        },
        personas: Vec::new(),
        max_parallel: DEFAULT_PARALLEL,
        step_seconds: DEFAULT_STEP_SECONDS,
        mode: Some(spec.mode),
        project: spec.project_id.clone(),
        worktrees: false,
        limit_usd: None,
        limit_tokens: None,
    };
    let (change, dispatch_id) = missions::add_start(ctx, change, &request).await?;
    Ok((change, StartedWork::Mission { dispatch_id }))
}
