//! Commands on crews.

use studio_domain::UserId;
use studio_domain::chat::session::{Session, SessionCommand, Team};
use studio_domain::gate::mode::Mode;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::teams::crew::CrewEventType;
use studio_domain::teams::crew::{
    self, Crew, CrewCommand, CrewSpec, CrewStatus, MAX_MEMBERS, Member, MemberSpec, MemberStatus,
};
use studio_domain::teams::dispatch::{
    Dispatch, DispatchEvent, DispatchEventType, DispatchPurpose, DispatchSpec, Strategy, Worker,
};
use studio_domain::teams::workflow::WorkflowEventType;
use studio_domain::teams::workflow::{Workflow, WorkflowEvent, WorkflowGraph};
use studio_domain::{CommandError, CrewId, Event, MemberId, ProjectId, SessionKey, problem};
use studio_projections::teams::crews::CrewRow;
use studio_projections::teams::dependents::DependencyKind;
use studio_store::Filter;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::dependents;
use super::dispatches::{Advance, Subject, request_stop};
use crate::access::people;
use crate::backends::connection::monitor;
use crate::chat::sessions::{self, NewSession, Target};
use crate::projects::placement;
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// A member as a caller describes it. If it has the id of a current member, it keeps that member's session.
#[derive(Clone)]
pub struct MemberInput {
    pub id: Option<MemberId>,
    pub spec: MemberSpec,
}

/// What to show for a member until its next run.
#[derive(Clone)]
pub struct MemberReport {
    pub session_key: String,
    pub status: Option<MemberStatus>,
    pub activity: Option<String>,
}

/// `None` leaves a field as it is.
#[derive(Default)]
pub struct CrewChanges {
    pub name: Option<String>,
    pub goal: Option<String>,
    pub members: Option<Vec<MemberInput>>,
    pub status: Option<CrewStatus>,
    pub mode: Option<Option<Mode>>,
    pub project: Option<Option<ProjectId>>,
    pub report: Option<MemberReport>,
    /// Only for a new crew. Its tasks refer to members by the ids in `members`.
    pub workflow: Option<WorkflowGraph>,
    /// The version that the edit began from.
    pub version: Option<String>,
}

pub struct DispatchRequest {
    pub new_chats: bool,
    pub goal: String,
    pub strategy: Strategy,
    /// One member's id or session key, if not all.
    pub target: Option<String>,
    pub review_card: bool,
    pub step_seconds: u64,
    pub mode: Option<Mode>,
    /// In place of the crew's own project.
    pub project: Option<ProjectId>,
}

pub(crate) fn new_session_key(member_spec: &MemberSpec) -> SessionKey {
    member_spec.session_key(rand::random())
}

pub(crate) fn new_member_session(crew: &CrewId, member: &Member, catalog: &AgentCatalog) -> NewSession {
    let agent = member.resolve_agent(catalog);
    NewSession {
        title: Some(format!("Crew: {}", member.name(catalog))),
        target: Target {
            backend: member.spec.backend(),
            // The member's model is left out if its agent has one, because a session's own model would override it.
            model: member.spec.model.clone().filter(|_| agent.is_none_or(|(_, persona)| persona.model.is_none())),
            agent: agent.map(|(id, _)| id.clone()),
        },
        team: Some(Team::Crew { crew: crew.clone(), member: member.id.clone() }),
        supervised: false,
        fork: None,
        place: ProjectPlace::default(),
    }
}

pub async fn create(ctx: &Context, origin: &CommandOrigin, changes: &CrewChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let id = CrewId::new(new_id());
        let spec = rewrite_spec(ctx, &mut change, &id, CrewSpec::default(), changes).await?;
        let mut crew = change.create(Crew::stream(&id));
        change.decide(&mut crew, CrewCommand::Create(spec.clone())).await?;
        if let Some(graph) = changes.workflow.clone() {
            let inputs = changes.members.iter().flatten().map(|input| input.id.as_ref());
            let graph = graph.reassigned(&inputs.collect::<Vec<_>>(), &spec.members);
            change.execute(Workflow::stream(&id), WorkflowEvent::Saved { graph, id: None }).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &CrewId, changes: &CrewChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut crew = change.load(Crew::stream(id)).await?;
        require_version(changes.version.as_deref(), &version_of(crew.spec()?), "crew")?;
        let spec = rewrite_spec(ctx, &mut change, id, crew.spec()?.clone(), changes).await?;
        let report = changes.report.clone().map(|MemberReport { session_key, status, activity }| {
            let member = spec.member(&session_key).ok_or_else(Crew::no_such_member)?.id.clone();
            Ok::<_, CommandError>(CrewCommand::ReportMember { member, status, activity })
        });
        let commands = [Some(CrewCommand::Edit(spec)), changes.status.map(CrewCommand::SetStatus), report.transpose()?];
        for command in commands.into_iter().flatten() {
            change.decide(&mut crew, command).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Applies the changes to a spec. A new member gets a session, and a remaining member's session is updated.
async fn rewrite_spec(
    ctx: &Context,
    change: &mut Change,
    id: &CrewId,
    old: CrewSpec,
    changes: &CrewChanges,
) -> Result<CrewSpec> {
    let name = changes.name.clone().unwrap_or_else(|| old.name.clone());
    let goal = changes.goal.clone().unwrap_or_else(|| old.goal.clone());
    let mode = changes.mode.unwrap_or(old.mode);
    let project = changes.project.clone().unwrap_or(old.project.clone());
    placement::check_new_choice(ctx, project.as_ref(), old.project.as_ref()).await?;
    let Some(inputs) = &changes.members else { return Ok(CrewSpec { name, goal, mode, project, ..old }) };
    CrewSpec::check_size(inputs.len())?;
    let catalog = ctx.read().await?.agent_catalog().await?;
    let named = |member_spec: &MemberSpec| catalog.named(&member_spec.persona).map(|(agent, _)| agent.clone());
    let mut in_use: Vec<_> = inputs.iter().filter_map(|input| named(&input.spec)).collect();
    let mut unmatched = old.members;
    let mut members = Vec::new();
    for input in inputs {
        let member_spec = input.spec.clone().validated(&catalog, &format!("{name} {goal}"), &in_use)?;
        in_use.extend(named(&member_spec).filter(|_| named(&input.spec).is_none()));
        monitor::require_backend(ctx, &member_spec.backend()).await?;
        // Scripts send no ids, so a member is also known by its persona.
        let is_same = |member: &Member| match &input.id {
            Some(id) => member.id == *id,
            None => {
                member.spec.persona == member_spec.persona
                    && inputs.iter().all(|other| other.id.as_ref() != Some(&member.id))
            }
        };
        let member = match unmatched.iter().position(is_same).map(|index| unmatched.remove(index)) {
            Some(before) if before.spec == member_spec => before,
            Some(before) => {
                let agent =
                    if before.spec.persona == member_spec.persona { before.agent.clone() } else { named(&member_spec) };
                let member = Member { agent, spec: member_spec, ..before.clone() };
                update_member_session(
                    change,
                    &member.session_key,
                    new_member_session(id, &before, &catalog),
                    new_member_session(id, &member, &catalog),
                )
                .await?;
                member
            }
            None => {
                let member = Member {
                    id: MemberId::new(new_id()),
                    session_key: new_session_key(&member_spec),
                    agent: named(&member_spec),
                    spec: member_spec,
                };
                new_member_session(id, &member, &catalog)
                    .in_project(project.clone())
                    .create(change, &member.session_key)
                    .await?;
                member
            }
        };
        members.push(member);
    }
    Ok(CrewSpec { name, goal, members, mode, project })
}

pub async fn duplicate(ctx: &Context, origin: &CommandOrigin, source: &CrewId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let old = ctx.store().load(Crew::stream(source)).await?;
        let reader = ctx.read().await?;
        let old = old.spec()?;
        let id = CrewId::new(new_id());
        let catalog = reader.agent_catalog().await?;
        let copy_member = |member: &Member| Member {
            id: MemberId::new(new_id()),
            session_key: new_session_key(&member.spec),
            ..member.clone()
        };
        let members: Vec<_> = old.members.iter().map(copy_member).collect();
        let spec = CrewSpec { name: old.name_of_copy(), members: members.clone(), ..old.clone() };
        let mut crew = change.create(Crew::stream(&id));
        change.decide(&mut crew, CrewCommand::Create(spec)).await?;
        for member in &members {
            new_member_session(&id, member, &catalog)
                .in_project(old.project.clone())
                .create(&mut change, &member.session_key)
                .await?;
        }
        if let Some(saved) = reader.workflow(source).await? {
            let old: Vec<_> = old.members.iter().map(|member| Some(&member.id)).collect();
            let mut workflow = change.create(Workflow::stream(&id));
            change
                .decide(&mut workflow, WorkflowEvent::Saved { graph: saved.graph.reassigned(&old, &members), id: None })
                .await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Deletes a crew, and stops its dispatches.
pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &CrewId, with_sessions: bool) -> Result<Commit> {
    let decide = |mut change: Change| async {
        change.execute(Crew::stream(id), CrewCommand::Delete).await?;
        dependents::require_unused(ctx, &mut change, DependencyKind::Crew, id.as_str()).await?;
        let reader = ctx.read().await?;
        for dispatch in reader.open_dispatches(Some(id.as_str())).await? {
            request_stop(&mut change, &dispatch.id).await?;
        }
        for session in reader.team_sessions(Vec::from_iter(with_sessions.then(|| id.to_string()))).await? {
            sessions::end_session(ctx, &mut change, &session.key).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Gives a member a new session. The old one is kept as a chat, or deleted.
pub async fn replace_session(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &CrewId,
    member: &str,
    delete_old: bool,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut crew = change.load(Crew::stream(id)).await?;
        let member = crew.spec()?.member(member).ok_or_else(Crew::no_such_member)?.clone();
        let session_key = new_session_key(&member.spec);
        let catalog = ctx.read().await?.agent_catalog().await?;
        new_member_session(id, &member, &catalog)
            .in_project(crew.spec()?.project.clone())
            .create(&mut change, &session_key)
            .await?;
        change.decide(&mut crew, CrewCommand::ReplaceSession { member: member.id, session_key }).await?;
        if delete_old {
            sessions::end_session(ctx, &mut change, &member.session_key).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Saves a crew's workflow, or deletes it if `graph` is `None`. Deleting succeeds even if there is no workflow or no
/// such crew. A missing workflow has the empty version.
pub async fn save_workflow(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &CrewId,
    graph: Option<&WorkflowGraph>,
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut workflow = change.extend(Workflow::stream(id)).await?;
        let saved = ctx.read().await?.workflow(id).await?;
        if graph.is_some() {
            change.load(Crew::stream(id)).await?.spec()?;
        }
        let current = saved.as_ref().map(|saved| version_of(&saved.graph)).unwrap_or_default();
        require_version(version, &current, "workflow")?;
        if graph != saved.as_ref().map(|saved| &saved.graph) {
            let event =
                graph.cloned().map_or(WorkflowEvent::Deleted {}, |graph| WorkflowEvent::Saved { graph, id: None });
            change.decide(&mut workflow, event).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Whoever last saved the crew or its workflow, unless that was an admin. Unattended, their text must not run with more
/// rights than they have.
pub(crate) async fn last_editor_below_admin(ctx: &Context, id: &CrewId) -> Result<Option<UserId>> {
    if people::is_alone(ctx).await? {
        return Ok(None);
    }
    for event_types in
        [vec![WorkflowEventType::Saved.into()], vec![CrewEventType::Created.into(), CrewEventType::Edited.into()]]
    {
        let latest = Filter { stream_id: Some(id.to_string()), event_types, newest_first: true, ..Filter::default() };
        if let Some(editor) = ctx.store().read(&latest, 1).await?.pop().map(|entry| entry.user())
            && people::find(ctx, &editor).await?.is_none_or(|person| !person.role.is_admin())
        {
            return Ok(Some(editor));
        }
    }
    Ok(None)
}

pub async fn dispatch(ctx: &Context, origin: &CommandOrigin, id: &CrewId, request: &DispatchRequest) -> Result<Commit> {
    ctx.store().commit(origin, |change| async { start_dispatch(ctx, change, id, request).await?.finish().await }).await
}

/// The sessions of the members that were given a step by the dispatch that `commit` started.
pub async fn dispatched_sessions(ctx: &Context, id: &CrewId, commit: &Commit) -> Result<Vec<SessionKey>> {
    let started = commit.find(DispatchEventType::Started).ok_or_else(Dispatch::not_found)?;
    let crew: Option<CrewRow> = ctx.row_at(id.as_str(), commit.position).await?;
    let mut members = crew.map(|crew| crew.spec.members).unwrap_or_default();
    if let Event::Dispatch(DispatchEvent::Started { steps, .. }) = started.event()? {
        members.retain(|member| steps.iter().any(|step| step.worker == Worker::Member(member.id.clone())));
    }
    Ok(members.into_iter().map(|member| member.session_key).collect())
}

pub(crate) async fn start_dispatch<'a>(
    ctx: &'a Context,
    mut change: Change,
    id: &CrewId,
    request: &DispatchRequest,
) -> Result<Advance<'a>> {
    let mut crew = change.load(Crew::stream(id)).await?;
    let reader = ctx.read().await?;
    let spec = crew.spec()?.clone();
    let catalog = reader.agent_catalog().await?;
    let members = match &request.target {
        Some(target) => vec![spec.member(target).ok_or_else(|| CommandError::Invalid(problem::no_matching_members()))?],
        None => spec.members.iter().collect(),
    };
    let steps = match request.strategy {
        Strategy::Dag if request.target.is_some() => {
            return Err(CommandError::Invalid(problem::workflow_with_target().about("target")).into());
        }
        Strategy::Dag => {
            reader.workflow(id).await?.map(|saved| saved.graph).unwrap_or_default().steps(&spec.members)?
        }
        strategy => crew::steps_for(&members, strategy == Strategy::Sequential, &catalog),
    };
    let has_step = |member: &&Member| steps.iter().any(|step| step.worker == Worker::Member(member.id.clone()));
    for member in members.into_iter().filter(has_step) {
        if member.resolve_agent(&catalog).is_none() {
            let name = member.name(&catalog);
            return Err(CommandError::Conflict(problem::member_agent_deleted(&name)).into());
        }
        let backend = new_member_session(id, member, &catalog).target.backend;
        let model = member.model(&catalog);
        let unusable = |why| CommandError::Invalid(problem::member_model_unusable(member.name(&catalog), &why));
        monitor::require_model(ctx, &backend, model.as_deref()).await.map_err(unusable)?;
    }
    change.decide(&mut crew, CrewCommand::SetStatus(CrewStatus::Active)).await?;
    let dispatch_spec = DispatchSpec {
        goal: request.goal.clone(),
        purpose: DispatchPurpose::Crew {
            crew: id.clone(),
            strategy: request.strategy,
            review_card: request.review_card,
        },
        max_parallel: MAX_MEMBERS,
        step_seconds: request.step_seconds,
        mode: request.mode,
        project: request.project.clone().or(crew.spec()?.project.clone()),
        worktrees: false,
        new_chats: request.new_chats,
        step_models: Vec::new(),
    };
    Advance::start(ctx, change, Subject::Crew(crew), dispatch_spec, steps).await
}

/// Switches a member's session to its new agent, backend and model. A title that the user has changed is kept.
async fn update_member_session(
    change: &mut Change,
    key: &SessionKey,
    before: NewSession,
    now: NewSession,
) -> Result<()> {
    let mut session = change.load(Session::stream(key)).await?;
    if session.is_deleted() {
        return Ok(());
    }
    let rename = (session.title() == before.title.as_deref()).then_some(SessionCommand::Rename { title: now.title });
    for command in now.target.switch_commands().into_iter().chain(rename) {
        change.decide(&mut session, command).await?;
    }
    Ok(())
}
