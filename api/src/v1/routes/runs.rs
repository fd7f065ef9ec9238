//! A run's events, as 1.20 passed them on from the gateway.

use async_stream::try_stream;
use axum::http::HeaderMap;
use axum::response::Response;
use studio_domain::Event;
use studio_domain::chat::run::Run;
use studio_domain::jobs::job::{JobEvent, JobRunner};
use studio_projections::chat::runs::RunRow;
use studio_projections::jobs::job_runs::JobRunRow;
use studio_runtime::Context;

use crate::http::error::Result;
use crate::http::extract::path::Path;
use crate::http::route::routes;
use crate::http::sse;
use crate::routes::Routes;
use crate::v1::dto::run_events::LegacyRunEvents;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(follow_run => Read))
}

/// Follow a run from its start
///
/// Each frame's data has `event`: `message.delta`, `tool.started`, `tool.completed`, `approval.request`, and at the end
/// `run.completed`, `run.failed` or `run.cancelled`. It takes any run's id, and for a job's crew tells only the end.
#[utoipa::path(
    get, path = "/api/hermes-runs/{id}/events", tag = "Jobs",
    params(("id" = String, Path)), responses((status = OK, content_type = "text/event-stream", body = String)),
)]
async fn follow_run(
    ctx: Context,
    slot: sse::StreamSlot,
    headers: HeaderMap,
    Path(id): Path<String>,
) -> Result<Response> {
    let reader = ctx.read().await?;
    let seen = sse::start(&ctx, &headers, Some(0), None).await?.after;
    let run = reader.get::<RunRow>(&id).await?.map(|run| (run.position, Some(run.session_key)));
    let job_run =
        reader.get::<JobRunRow>(&id).await?.filter(|row| row.runner == JobRunner::Studio && row.skipped.is_none());
    let (start, subject) = run.or(job_run.map(|row| (row.position, None))).ok_or_else(Run::not_found)?;
    let ctx = ctx.clone();
    let mut legacy_events = LegacyRunEvents::new(id.clone());
    let frames = try_stream! {
        let mut tail = ctx.log().tail(start, subject);
        while !legacy_events.has_ended {
            let entry = tail.next().await?;
            let frame = match entry.event()? {
                _ if entry.stream_id == id => legacy_events.translate(&entry)?,
                Event::Job(JobEvent::RunEnded { job_run, outcome, .. }) if job_run.as_str() == id => {
                    let reader = ctx.read().await?;
                    let row = reader.get(&id).await?.ok_or_else(Run::not_found)?;
                    Some(legacy_events.job_run_ending(&entry, outcome, reader.job_run_summary(&row).await?))
                }
                _ => None,
            };
            if let Some(frame) = frame.filter(|_| entry.position > seen) {
                yield frame;
            }
        }
    };
    Ok(sse::reply(slot, frames))
}
