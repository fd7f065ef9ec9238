//! Forking a session, and sending a turn again in the fork.

use studio_domain::backends::backend;
use studio_domain::chat::run::{Prompt, Run};
use studio_domain::chat::session::{AcpSettings, Session, SessionCommand, VersionOf};
use studio_domain::gate::mode::Mode;
use studio_domain::history::redaction::RedactionEventType;
use studio_domain::projects::project::ProjectPlace;
use studio_domain::{CommandError, Position, RunId, SessionKey, problem};
use studio_projections::Page;
use studio_projections::chat::sessions::SessionRow;
use studio_store::{Change, CommandOrigin, Commit, new_id};

use super::model_input::assemble;
use super::sessions::{self, NewSession, Target, TargetRequest};
use super::{rooms, versions};
use crate::teams::agents;
use crate::{Context, Result};

pub enum ForkPoint {
    At(Position),
    /// Fork just before this turn, and send its prompt again. `text` and `skills` replace the prompt's own.
    Redo {
        run: RunId,
        text: Option<String>,
        skills: Option<Vec<String>>,
        /// The fork takes its parent's place in the list, as another version of the same chat.
        as_version: bool,
    },
}

/// Forks a session. The fork stores only a position in its parent, not a copy, and the parent does not change. It
/// inherits the project, the mode and supervision, but no grants.
pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    parent: &SessionKey,
    point: &ForkPoint,
    requested: &TargetRequest,
) -> Result<Commit> {
    ctx.store().commit(origin, |change| add_fork(ctx, change, parent, point, requested)).await
}

pub(crate) async fn add_fork(
    ctx: &Context,
    mut change: Change,
    parent: &SessionKey,
    point: &ForkPoint,
    requested: &TargetRequest,
) -> Result<Change> {
    let reader = ctx.read().await?;
    let (at, redone) = match point {
        ForkPoint::At(at) => (*at, None),
        ForkPoint::Redo { run, .. } => {
            let turns = reader.turns(parent, Page::ALL).await?;
            (reader.position, Some(turns.into_iter().find(|turn| turn.run.id == *run).ok_or_else(Run::not_found)?.run))
        }
    };
    let Some(parent_at_fork) = ctx.read_at(at).session(parent).await? else {
        let exists = ctx.store().load(Session::stream(parent)).await?.exists();
        let not_there_yet = CommandError::Invalid(problem::session_not_there_then(at).about("at"));
        return Err(if exists { not_there_yet } else { Session::not_found() }.into());
    };
    // A fork would show calls that never ran as if they had.
    ctx.store().load(Session::stream(parent)).await?.require_not_for_testing()?;
    let supervised = parent_at_fork.is_supervised();
    let backend = parent_at_fork.backend.unwrap_or_else(|| backend::DEFAULT.to_owned());
    let target = sessions::resolve_target(
        ctx,
        requested,
        Target { backend: backend.clone(), model: parent_at_fork.model, agent: parent_at_fork.agent },
    )
    .await?;
    let key = SessionKey::new(new_id());
    let fork = SessionCommand::Fork { parent: parent.clone(), at, before: redone.as_ref().map(|run| run.position) };
    let person = ctx.person();
    let is_owner = parent_at_fork.owner == person.id;
    let is_in_reach = parent_at_fork.place.project.as_ref().is_none_or(|project| person.belongs_to(project));
    // A worktree is its chat's, and is as private.
    let place = match parent_at_fork.place {
        _ if !is_in_reach => ProjectPlace::default(),
        place if is_owner => place,
        place => ProjectPlace::in_folder_of(place.project),
    };
    let new_session =
        NewSession { title: None, target: target.clone(), team: None, supervised, fork: Some(fork), place };
    let mut session = new_session.create(&mut change, &key).await?;
    let mode = parent_at_fork.acp_settings.mode.filter(|_| target.backend == backend);
    change
        .decide(&mut session, SessionCommand::ChangeAcpSettings(AcpSettings { mode, ..parent_at_fork.acp_settings }))
        .await?;
    change
        .decide(
            &mut session,
            SessionCommand::ChooseMode(
                parent_at_fork.mode.filter(|mode| *mode != Mode::Full || person.role.is_admin()),
            ),
        )
        .await?;
    change.decide(&mut session, SessionCommand::ChooseRoom(parent_at_fork.room)).await?;
    for id in parent_at_fork.patterns {
        change.decide(&mut session, SessionCommand::ApplyPattern { id, applied: true }).await?;
    }

    if let (Some(original_run), ForkPoint::Redo { text, skills, as_version, .. }) = (redone, point) {
        // A crew, a mission, a card or a job goes on in its own session, which must stay listed.
        if *as_version && is_owner && parent_at_fork.team.is_none() && parent_at_fork.card_dispatch.is_none() {
            let chat = parent_at_fork.chat.unwrap_or_else(|| parent.clone());
            let (turn, turn_session) = reader.chat_versions(parent).await?.first_version_of(&original_run);
            let of = VersionOf { chat: chat.clone(), turn, turn_session };
            change.decide(&mut session, SessionCommand::BecomeVersion(of)).await?;
            versions::take_over(ctx, &mut change, &chat, &key, &mut session).await?;
            change.decide(&mut session, SessionCommand::Archive(false)).await?;
            versions::stop_turns(ctx, &mut change, parent).await?;
        }
        // The copy must not bring back what is being removed from the original.
        change.expect_at_most(0, RedactionEventType::Redacted, reader.position);
        let prompt = assemble::prompt_of(ctx, &original_run).await?;
        let (target, room) = match (text, &prompt.room) {
            (None, Some(room)) => (Target { agent: prompt.agent.clone(), ..target }, Some(room.clone())),
            _ => {
                rooms::address(
                    ctx,
                    (&key, &session),
                    text.as_ref().unwrap_or(&prompt.text),
                    prompt.agent.clone(),
                    target,
                )
                .await?
            }
        };
        let prompt = Prompt {
            room,
            text: text.clone().unwrap_or(prompt.text),
            skills: skills.clone().unwrap_or(prompt.skills),
            redoes: Some(original_run.id),
            auto_approve: false,
            ..prompt
        };
        let request = agents::apply_persona(ctx, target).await?.request(prompt);
        let mut run = change.create(Run::stream(&RunId::new(new_id()), &key));
        change.decide(&mut run, request).await?;
    }
    Ok(change)
}

/// The forks of a session that have not been deleted. Its chat's other versions and its replays are not among them.
pub async fn list(ctx: &Context, parent: &SessionKey) -> Result<Vec<SessionRow>> {
    let mut forks = ctx.read().await?.forks(parent).await?;
    forks.retain(|fork| !fork.deleted && fork.version_of.is_none() && fork.test_purpose.is_none());
    Ok(forks)
}
