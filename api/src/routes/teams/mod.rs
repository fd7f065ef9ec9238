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
        .merge(tasks::routes())
        .merge(templates::routes())
        .merge(workflows::routes())
}
