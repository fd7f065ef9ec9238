//! Metrics for Prometheus. What the log can tell is read from it at each scrape, and so is the same on every node.

use std::sync::LazyLock;

use axum::extract::State;
use metrics::{counter, describe_counter, describe_gauge, describe_histogram, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use studio_projections::runs::RunStatus;
use studio_runtime::access::Pass;
use subtle::ConstantTimeEq;
use utoipa_axum::routes;

use super::Routes;
use crate::app::App;
use crate::error::{ApiError, Result};
use crate::guard::Caller;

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
    Routes::new().routes(routes!(scrape))
}

/// Starts recording. Samples pile up until they are sorted into their buckets.
pub async fn keep() {
    while let Some(handle) = &*RECORDER {
        handle.run_upkeep();
        tokio::time::sleep(std::time::Duration::from_secs(5)).await;
    }
}

/// Metrics, in Prometheus's format
///
/// With a password, it needs a login, or `STUDIO_METRICS_TOKEN` as the bearer token.
#[utoipa::path(get, path = "/metrics", tag = "System", responses((status = OK, content_type = "text/plain", body = String)))]
async fn scrape(State(app): State<App>, caller: Caller) -> Result<String> {
    let has_token = |token: &String| caller.tokens.iter().any(|given| given.as_bytes().ct_eq(token.as_bytes()).into());
    if caller.pass == Pass::Refused && !app.site.metrics_token.as_ref().is_some_and(has_token) {
        return Err(ApiError::Unauthorized);
    }
    let handle = RECORDER.as_ref().ok_or_else(|| ApiError::Internal("metrics are not being recorded".into()))?;
    gauge!("studio_streams").set(app.load.streams.taken() as f64);
    gauge!("studio_requests").set(app.load.requests.taken() as f64);
    gauge!("studio_terminals").set(app.studio.terminals().len() as f64);
    // The others matter most when the database or a projection is in trouble.
    if let Err(error) = read_log(&app).await {
        tracing::warn!("some metrics are as they last were: {error}");
    }
    Ok(handle.render())
}

async fn read_log(app: &App) -> Result<()> {
    let reader = app.studio.projections.read().await?;
    for (name, checkpoint) in app.studio.projections.checkpoints() {
        gauge!("studio_projection_lag_events", "projection" => name)
            .set((reader.position.0 - checkpoint.position.0).max(0) as f64);
    }
    let open = reader.open_runs(None).await?;
    let count = |status| open.iter().filter(|run| run.status == status).count() as f64;
    for status in [RunStatus::Queued, RunStatus::Running, RunStatus::WaitingForApproval] {
        gauge!("studio_runs", "status" => status.as_str()).set(count(status));
    }
    // A run has one open question at a time.
    gauge!("studio_approvals_pending").set(count(RunStatus::WaitingForApproval));
    for row in reader.counts().await? {
        counter!("studio_events_total", "type" => row.event_type).absolute(row.count.unsigned_abs());
    }
    Ok(())
}
