//! Routes for a Hermes home: its config, memory, knowledge, skills and profiles, and for setting up its gateway.

mod config;
mod dto;
mod kanban;
mod knowledge;
mod log_files;
mod mcp_servers;
mod memory;
mod nous_login;
mod patterns;
mod profiles;
mod proxy;
mod revisions;
mod setup;
mod skill_installs;
mod skills;

use crate::routes::Routes;

pub fn routes() -> Routes {
    Routes::new()
        .merge(config::routes())
        .merge(kanban::routes())
        .merge(knowledge::routes())
        .merge(log_files::routes())
        .merge(mcp_servers::routes())
        .merge(memory::routes())
        .merge(nous_login::routes())
        .merge(patterns::routes())
        .merge(profiles::routes())
        .merge(proxy::routes())
        .merge(revisions::routes())
        .merge(setup::routes())
        .merge(skill_installs::routes())
        .merge(skills::routes())
}
