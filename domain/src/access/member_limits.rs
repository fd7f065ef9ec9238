//! What a person's command may append. These rules look at the events, so they hold for every command that has such a
//! result, whichever route or bot it came through.

use super::person::Person;
use super::visibility::Access;
use crate::replay::suite::SuiteEvent;
use crate::replay::suite_run::SuiteRunEvent;

use crate::chat::session::SessionEvent;
use crate::gate::mode::Mode;
use crate::jobs::job::{JobEvent, JobRunner, JobSpec, LOCAL_CHANNEL};
use crate::projects::worktree::WorktreeEvent;
use crate::teams::board::BoardEvent;
use crate::teams::crew::CrewEvent;
use crate::teams::dispatch::DispatchEvent;
use crate::teams::task::TaskEvent;
use crate::triggers::trigger::TriggerEvent;
use crate::{CommandError, Event, ProjectId, problem};

/// The access to its resource that an event needs. `None` is for the record of something that was checked otherwise,
/// such as a change to a file.
pub fn access_needed(event: &Event) -> Option<Access> {
    match event {
        Event::Host(_)
        | Event::TrashEntry(_)
        | Event::Checkpoints(_)
        | Event::NoopCommand(_)
        | Event::Dismissal(_)
        | Event::BotChat(_) => None,
        Event::Session(SessionEvent::Restored {} | SessionEvent::ModelChanged { .. })
        | Event::Run(_)
        | Event::Grant(_)
        | Event::Case(_)
        | Event::CaseRun(_)
        | Event::Rating(_)
        | Event::Undo(_)
        | Event::Worktree(_) => Some(Access::TakePart),
        _ => Some(Access::Manage),
    }
}

/// Refuses what only an admin may do.
pub fn check(person: &Person, event: &Event) -> Result<(), CommandError> {
    if person.role.is_admin() {
        return Ok(());
    }
    let (mode, project) = mode_and_project(event);
    if project.is_some_and(|project| !person.belongs_to(project)) {
        return Err(CommandError::Forbidden(problem::not_in_project()));
    }
    let problem = match event {
        _ if mode == Some(Mode::Full) => problem::full_mode_for_admins(),
        Event::Job(JobEvent::Created { runner: JobRunner::Gateway, .. }) => problem::job_for_admins(),
        Event::Job(JobEvent::Created { spec, .. } | JobEvent::Changed { spec, .. }) if leaves_studio(spec) => {
            problem::job_for_admins()
        }

        Event::Suite(SuiteEvent::Created { spec } | SuiteEvent::Changed { spec }) if spec.runs_on_change => {
            problem::runs_on_change_for_admins()
        }
        Event::SuiteRun(SuiteRunEvent::BisectionBegan { .. }) => problem::runs_on_change_for_admins(),
        // Both reach other people's cards, and a card starts with the rights of the person who put it in the column.
        Event::Board(BoardEvent::SelfStartSet { .. } | BoardEvent::LimitSet { project: None, .. }) => {
            problem::admins_only()
        }
        Event::Session(SessionEvent::CommandApproved { .. }) => problem::admins_only(),
        _ => return Ok(()),
    };
    Err(CommandError::Forbidden(problem))
}

fn leaves_studio(job: &JobSpec) -> bool {
    job.script.is_some() || job.deliver.iter().any(|channel| channel != LOCAL_CHANNEL)
}

/// The mode that an event asks for, and the project that it puts work in.
fn mode_and_project(event: &Event) -> (Option<Mode>, Option<&ProjectId>) {
    match event {
        Event::Session(SessionEvent::ModeChanged { mode }) => (*mode, None),
        Event::Session(SessionEvent::Placed { place }) => (None, place.project.as_ref()),
        Event::Task(TaskEvent::Created { card, .. }) => (card.mode, card.project_id.as_ref()),
        Event::Task(TaskEvent::Edited { edit }) => (edit.mode.flatten(), edit.project_id.iter().flatten().next()),
        Event::Crew(CrewEvent::Created { spec } | CrewEvent::Edited { spec }) => (spec.mode, spec.project.as_ref()),
        Event::Dispatch(DispatchEvent::Started { spec, .. }) => (spec.mode, spec.project.as_ref()),
        Event::Job(JobEvent::Created { spec, .. } | JobEvent::Changed { spec, .. }) => {
            (spec.mode, spec.project.as_ref())
        }
        Event::Suite(SuiteEvent::Created { spec } | SuiteEvent::Changed { spec }) => (None, spec.project.as_ref()),
        Event::Trigger(TriggerEvent::Created { spec } | TriggerEvent::Changed { spec }) => {
            (Some(spec.mode), spec.project_id.as_ref())
        }
        Event::Worktree(WorktreeEvent::Requested { project, .. }) => (None, Some(project)),
        _ => (None, None),
    }
}

/// The mode of a member's turn. What they choose counts only if it is stricter than what their work asks for.
pub fn mode_for_member(chosen: Option<Mode>, of_work: Option<Mode>, of_project: Option<Mode>) -> Mode {
    Mode::strictest([chosen, of_work, of_project]).unwrap_or(Mode::Workspace).min(Mode::Workspace)
}
