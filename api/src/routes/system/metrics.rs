//! Metrics for Prometheus. What the log can tell is read from it at each scrape, and so is the same on every node.

use std::sync::LazyLock;

use axum::extract::State;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use studio_domain::access::role::{Requirement, TokenScope};
use studio_projections::chat::runs::RunStatus;
use studio_runtime::Context;
use studio_runtime::cluster::readiness;
use studio_runtime::workspace::terminals;
use subtle::ConstantTimeEq;

use crate::http::app::App;
use crate::http::error::{ApiError, Result};
use crate::http::middleware::Caller;
use crate::http::route::routes;
use crate::routes::Routes;

const BUCKETS: [f64; 12] = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 2.5, 10.0];

static RECORDER: LazyLock<Option<PrometheusHandle>> = LazyLock::new(|| {
    let handle = PrometheusBuilder::new().set_buckets(&BUCKETS).ok()?.install_recorder().ok()?;
    describe_histogram!("studio_append_seconds", "How long a batch of commands took to be durable");
    describe_counter!("studio_events_total", "Events in the log, by type");
    describe_gauge!("studio_projection_lag_events", "How far a projection is behind the log");
    describe_gauge!("studio_runs", "Runs that have not ended, by status");
    describe_gauge!("studio_approvals_pending", "Approvals that wait for an answer");
    describe_gauge!("studio_streams", "Event streams that are open on this node");
    describe_gauge!("studio_requests", "Requests that are under way on this node");
    describe_gauge!("studio_terminals", "Terminals that are open on this node");
    Some(handle)
});

pub fn routes() -> Routes {
    Routes::new().routes(routes!(scrape => Public))
}

/// Installs the recorder, and regularly sorts its samples into buckets so that they do not pile up.
pub async fn run_recorder() {
    while let Some(handle) = &*RECORDER {
        handle.run_upkeep();
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    }
}

/// Metrics, in Prometheus's format
///
/// It needs an admin's login, or `STUDIO_METRICS_TOKEN` as the bearer token.
#[utoipa::path(
    get, path = "/metrics", tag = "System",
    responses((status = OK, content_type = "text/plain", body = String)),
)]
async fn scrape(State(app): State<App>, caller: Caller) -> Result<String> {
    let ctx = app.system_context();
    let has_token = |token: &String| caller.tokens.iter().any(|given| given.as_bytes().ct_eq(token.as_bytes()).into());
    if !app.site.metrics_token.as_ref().is_some_and(has_token) {
        caller.person().ok_or(ApiError::Unauthorized)?.require(Requirement::Scope(TokenScope::Admin))?;
    }
    let handle = RECORDER.as_ref().ok_or_else(|| ApiError::Internal("metrics are not being recorded".into()))?;
    gauge!("studio_streams").set(app.load.streams.taken() as f64);
    gauge!("studio_requests").set(app.load.requests.taken() as f64);
    gauge!("studio_terminals").set(terminals::list(&ctx).len() as f64);
    // A failure does not fail the scrape, because the other metrics matter most when the database or a projection is in
    // trouble.
    if let Err(error) = update_from_log(&ctx).await {
        tracing::warn!("some metrics are as they last were: {error}");
    }
    Ok(handle.render())
}

async fn update_from_log(ctx: &Context) -> Result<()> {
    let reader = ctx.read().await?;
    for (name, checkpoint) in readiness::checkpoints(ctx) {
        gauge!("studio_projection_lag_events", "projection" => name)
            .set((reader.position.0 - checkpoint.position.0).max(0) as f64);
    }
    let open_runs = reader.open_runs(None).await?;
    let count = |status| open_runs.iter().filter(|run| run.status == status).count() as f64;
    for status in [RunStatus::Queued, RunStatus::Running, RunStatus::WaitingForApproval] {
        gauge!("studio_runs", "status" => status.as_str()).set(count(status));
    }
    // A run has one open question at a time.
    gauge!("studio_approvals_pending").set(count(RunStatus::WaitingForApproval));
    for row in reader.event_counts().await? {
        counter!("studio_events_total", "type" => row.event_type).absolute(row.count.unsigned_abs());
    }
    Ok(())
}
