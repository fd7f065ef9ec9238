//! Commands on the agent library, and what a persona does to a turn.

use studio_domain::chat::run::Prompt;
use studio_domain::chat::session::Session;
use studio_domain::replay::purpose::{Learned, TestPurpose};
use studio_domain::teams::agent::{Agent, AgentCommand, Persona, PersonaEdit, built_in};
use studio_domain::teams::task::{CardEdit, Column, Task, TaskCommand};
use studio_domain::{AgentId, CommandError, problem};
use studio_projections::Reader;
use studio_projections::chat::runs::RunRow;
use studio_projections::teams::agents::AgentRow;
use studio_projections::teams::dependents::DependencyKind;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::dependents;
use super::dispatches::step_prompt;
use crate::backends::connection::monitor;
use crate::chat::sessions::Target;
use crate::version::{require_version, version_of};
use crate::{Context, Result};

pub async fn create(ctx: &Context, origin: &CommandOrigin, persona: PersonaEdit) -> Result<Commit> {
    execute(ctx, origin, &AgentId::new(new_id()), AgentCommand::Create(persona), None).await
}

pub async fn change(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &AgentId,
    edit: PersonaEdit,
    version: Option<&str>,
) -> Result<Commit> {
    execute(ctx, origin, id, AgentCommand::Edit(edit), version).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &AgentId) -> Result<Commit> {
    execute(ctx, origin, id, AgentCommand::Delete, None).await
}

/// Fails if there is no such agent, or if it has been deleted.
pub async fn find(reader: &Reader<'_>, id: &AgentId) -> Result<AgentRow> {
    Ok(reader.agent(id).await?.filter(|row| !row.deleted).ok_or_else(Agent::not_found)?)
}

/// A card names its assignee, so the open cards that the renamer can see follow a new name.
async fn reassign_cards(ctx: &Context, change: &mut Change, old: &str, new: &str) -> Result<()> {
    let is_old = |name: &str| name.trim().to_lowercase() == old.to_lowercase();
    for row in ctx.read().await?.tasks(None).await? {
        if row.column != Column::Done && row.card.assignee.as_deref().is_some_and(is_old) {
            let edit = CardEdit { assignee: Some(Some(new.to_owned())), ..CardEdit::default() };
            change.execute(Task::stream(&row.id), TaskCommand::Edit(edit)).await?;
        }
    }
    Ok(())
}

async fn execute(
    ctx: &Context,
    origin: &CommandOrigin,
    id: &AgentId,
    command: AgentCommand,
    version: Option<&str>,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut agent = change.load(Agent::stream(id)?).await?;
        if let Some(persona) = agent.persona() {
            require_version(version, &version_of(persona), "agent")?;
        }
        let old_name = agent.persona().map(|persona| persona.name.clone());
        change.decide(&mut agent, command.clone()).await?;
        if let Some((old, new)) = old_name.zip(agent.persona()).filter(|(old, new)| *old != new.name) {
            reassign_cards(ctx, &mut change, &old, &new.name).await?;
        }
        if matches!(command, AgentCommand::Delete) {
            dependents::require_unused(ctx, &mut change, DependencyKind::Agent, id.as_str()).await?;
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

/// `None` if there is no such agent now.
pub(crate) async fn find_persona(ctx: &Context, id: &AgentId) -> Result<Option<Persona>> {
    Ok(ctx.read().await?.agent(id).await?.filter(|row| !row.deleted).map(|row| row.persona))
}

/// Applies the target's agent to one turn. The agent's model replaces the backend's default, and a deleted agent is
/// dropped.
pub(crate) async fn apply_persona(ctx: &Context, target: Target) -> Result<Target> {
    let Some(id) = &target.agent else { return Ok(target) };
    let Some(Persona { name, model, .. }) = find_persona(ctx, id).await? else {
        return Ok(Target { agent: None, ..target });
    };
    if target.model.as_deref().is_some_and(|model| !model.trim().is_empty()) {
        return Ok(target);
    }
    let unusable = |why| CommandError::Invalid(problem::agent_model_unusable(&name, &why));
    monitor::require_model(ctx, &target.backend, model.as_deref()).await.map_err(unusable)?;
    Ok(Target { model, ..target })
}

/// The system text of a turn. In order, it has the persona and the step's instructions as they were when the run was
/// requested, the session's system prompt, `extra_instructions`, and the prompt's own instructions.
pub(crate) async fn system_instructions(
    ctx: &Context,
    prompt: &Prompt,
    run: &RunRow,
    extra_instructions: Option<&str>,
) -> Result<Option<String>> {
    let requested = run.position;
    let mut root_session = ctx.store().load(Session::stream(&run.session_key)).await?;
    let persona_at = match root_session.test_purpose.as_ref().and_then(TestPurpose::replay).map(|spec| &spec.learned) {
        Some(Learned::AsOf { position }) => *position,
        _ => requested,
    };
    while let Some(parent) = &root_session.parent {
        root_session = ctx.store().load(Session::stream(parent)).await?;
    }
    let agent = match &prompt.agent {
        Some(id) => ctx.read_at(persona_at).without_timeout().agent(id).await?,
        None => None,
    };
    let persona = agent.map(|row| row.persona);
    let role = match &prompt.step_context {
        Some(step_context) => Some(step_prompt::step_instructions(ctx, step_context, persona, requested).await?),
        None => persona.map(|persona| persona.instructions()),
    };
    let parts =
        [role, root_session.system_prompt.clone(), extra_instructions.map(str::to_owned), prompt.instructions.clone()];
    Ok(parts.into_iter().flatten().reduce(|text, part| format!("{text}\n\n{part}")))
}

/// The agent's name today. `None` if it has been deleted.
pub async fn name_of(ctx: &Context, id: &AgentId) -> Result<Option<String>> {
    Ok(match built_in().find(|(known, _)| known == id) {
        Some((_, persona)) => Some(persona.name),
        None => ctx.store().load(Agent::stream(id)?).await?.persona().map(|persona| persona.name.clone()),
    })
}
