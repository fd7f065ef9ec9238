//! A module for each resource. A handler parses, sends one command or runs one query, and shapes the reply.

mod agents;
mod analytics;
mod approvals;
mod assistant;
mod audit;
mod auth;
mod backends;
mod budgets;
mod channels;
mod connection;
mod console;
mod crew_usage;
mod crews;
mod dispatches;
mod erasure;
mod events;
mod export;
mod file_changes;
mod files;
mod grants;
mod health;
mod hermes_config;
mod history;
mod job_runs;
mod jobs;
mod knowledge;
mod log;
mod logs;
mod machine;
mod mcp;
mod memory;
pub mod metrics;
mod missions;
mod operations;
mod patterns;
mod prices;
mod profiles;
mod proxy;
mod removals;
mod revisions;
mod rules;
mod runs;
mod search;
mod send;
mod service;
mod session_files;
mod session_status;
mod sessions;
mod settings;
mod setup;
mod sign_in;
mod skill_installs;
mod skills;
mod supervision;
mod tasks;
mod templates;
mod terminal_socket;
mod terminal_stream;
mod terminals;
mod trash;
mod travel;
mod usage;
mod uses;
mod workflows;

use studio_projections::Page;
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;
use crate::sse::position;

type Routes = OpenApiRouter<App>;

/// The only routes that answer without a login.
pub fn open() -> Routes {
    Routes::new().merge(auth::open()).merge(health::routes()).merge(metrics::routes())
}

pub fn closed() -> Routes {
    [
        auth::closed(),
        sessions::routes(),
        history::routes(),
        send::routes(),
        runs::routes(),
        approvals::routes(),
        grants::routes(),
        rules::routes(),
        search::routes(),
        export::routes(),
        backends::routes(),
        machine::routes(),
        tasks::routes(),
        agents::routes(),
        crews::routes(),
        workflows::routes(),
        crew_usage::routes(),
        templates::routes(),
        dispatches::routes(),
        missions::routes(),
        operations::routes(),
        uses::routes(),
        budgets::routes(),
        jobs::routes(),
        job_runs::routes(),
        channels::routes(),
        supervision::routes(),
        assistant::routes(),
        audit::routes(),
        analytics::routes(),
        usage::routes(),
        prices::routes(),
        console::routes(),
        erasure::routes(),
        travel::routes(),
        log::routes(),
        events::routes(),
        connection::routes(),
        settings::routes(),
        file_changes::routes(),
        files::routes(),
        trash::routes(),
        removals::routes(),
        hermes_config::routes(),
        knowledge::routes(),
        logs::routes(),
        mcp::routes(),
        memory::routes(),
        patterns::routes(),
        profiles::routes(),
        proxy::routes(),
        revisions::routes(),
        setup::routes(),
        terminal_stream::routes(),
        sign_in::routes(),
        service::routes(),
        session_files::routes(),
        session_status::routes(),
        skill_installs::routes(),
        skills::routes(),
        terminal_socket::routes(),
        terminals::routes(),
    ]
    .into_iter()
    .fold(Routes::new(), Routes::merge)
}

const MAX_PAGE: u64 = 1000;

fn page_size(limit: Option<u64>, default: u64) -> usize {
    limit.unwrap_or(default).clamp(1, MAX_PAGE) as usize
}

/// Runs a query for one page, and says what to pass as `before` for the next if there is one.
/// The query gives the newest first.
async fn paged<T, E, F: Future<Output = Result<Vec<T>, E>>>(
    before: Option<u64>,
    size: usize,
    query: impl FnOnce(Page) -> F,
    place: fn(&T) -> studio_domain::Position,
) -> Result<(Vec<T>, Option<studio_domain::Position>), E> {
    let mut rows = query(Page { before: before.map(position), limit: size as i64 + 1 }).await?;
    let has_more = rows.len() > size;
    rows.truncate(size);
    let next = rows.last().filter(|_| has_more).map(place);
    Ok((rows, next))
}
