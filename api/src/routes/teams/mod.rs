//! Routes for agents, crews and their workflows, missions, dispatches and the task board.

mod active_agents;
mod agents;
mod card_progress;
mod crew_usage;
mod crews;
mod dependents;
pub(crate) mod dispatches;
pub(crate) mod dto;
mod missions;
mod task_attachments;
mod task_checklists;
mod task_columns;
mod task_comments;
mod task_dependencies;
mod tasks;
mod templates;
mod workflows;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(active_agents::routes())
        .merge(agents::routes())
        .merge(card_progress::routes())
        .merge(crew_usage::routes())
        .merge(crews::routes())
        .merge(dependents::routes())
        .merge(dispatches::routes())
        .merge(missions::routes())
        .merge(task_attachments::routes())
        .merge(task_checklists::routes())
        .merge(task_columns::routes())
        .merge(task_comments::routes())
        .merge(task_dependencies::routes())
        .merge(tasks::routes())
        .merge(templates::routes())
        .merge(workflows::routes())
}
