//! Exports each run and its tool calls as spans, following OpenTelemetry's GenAI conventions. It follows the log from a
//! saved cursor, so an outage or a crash only delays it. No text that anybody wrote is sent.

use std::time::{Duration, SystemTime};

use serde_json::json;
use studio_domain::chat::run::Run;
use studio_domain::{Aggregate, Event, Millis, Position, Problem, RunId};
use studio_projections::chat::messages::ToolCall;
use studio_projections::chat::turns::Turn;
use studio_store::Entry;
use studio_telemetry::{Collector, KeyValue, Span};

use crate::cluster::leader;
use crate::{Context, Error, Result};

const LEASE_NAME: &str = "exporter of spans";
/// The log's earlier runs are of no use to a collector, which may refuse them as too old.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

pub(crate) async fn run_span_exporter(ctx: Context, collector: Collector) {
    leader::run_as_leader(&ctx, LEASE_NAME, || export_ended_runs(&ctx, &collector)).await;
}

async fn export_ended_runs(ctx: &Context, collector: &Collector) -> Result<()> {
    let oldest = Millis(studio_store::now().0 - MAX_AGE.as_millis() as i64);
    let start: Position = ctx.projections().cursor(LEASE_NAME).await?.max(ctx.store().position_at(oldest).await?);
    let mut tail = ctx.store().tail(start, None);
    let ends_a_run = |entry: &Entry| {
        entry.stream_type == Run::TYPE && matches!(entry.event(), Ok(Event::Run(event)) if event.ending().is_some())
    };
    loop {
        let entry = tail.wait_for(ends_a_run).await;
        let turn = ctx.read().await?.without_timeout().turn(&RunId::new(&entry.stream_id)).await?;
        // A run without an owner was imported or never started, so it did not run here.
        if let Some(turn) = turn.filter(|turn| turn.run.claimed_by.is_some()) {
            collector.send(spans(&turn)).await.map_err(|why| Error::Unavailable(Problem::from_text(why)))?;
            ctx.projections().save_cursor(LEASE_NAME, &entry).await?;
        }
    }
}

fn time(at: Millis) -> SystemTime {
    SystemTime::UNIX_EPOCH + Millis(0).until(at)
}

fn spans(turn @ Turn { run, .. }: &Turn) -> Vec<Span> {
    let spend = run.spend.as_ref();
    let end = run.ended_at.unwrap_or(run.updated_at);
    let texts = [
        ("gen_ai.operation.name", Some("invoke_agent")),
        ("gen_ai.provider.name", spend.and_then(|spend| spend.provider.as_deref()).or(Some(&run.backend))),
        ("gen_ai.agent.name", Some(run.backend.as_str())),
        ("gen_ai.conversation.id", Some(run.session_key.as_str())),
        ("gen_ai.request.model", run.model.as_deref()),
        ("gen_ai.response.model", run.answering_model()),
        ("studio.run.id", Some(run.id.as_str())),
        ("studio.run.status", Some(run.status.as_str())),
    ];
    let counts = spend.into_iter().flat_map(|spend| {
        [
            ("gen_ai.usage.input_tokens", spend.usage.prompt_tokens()),
            ("gen_ai.usage.output_tokens", spend.usage.output_tokens),
            ("gen_ai.usage.cache_read.input_tokens", spend.usage.cache_read_tokens),
            ("gen_ai.usage.cache_creation.input_tokens", spend.usage.cache_write_tokens),
        ]
    });
    let texts = texts.into_iter().filter_map(|(name, text)| Some(KeyValue::new(name, text?.to_owned())));
    let counts = counts.map(|(name, count)| KeyValue::new(name, i64::try_from(count).unwrap_or(i64::MAX)));
    let run_span = Span {
        trace: run.correlation_id.clone(),
        id: run.id.to_string(),
        parent: None,
        name: format!("invoke_agent {}", run.backend),
        start: time(run.started_at.unwrap_or(run.requested_at)),
        end: time(end),
        attributes: texts.chain(counts).collect(),
        error: run.failure.as_ref().and_then(|failure| json!(failure.cause).as_str().map(str::to_owned)),
    };
    let call = |(number, ToolCall { id, name, started_at, outcome, .. }): (usize, &ToolCall)| Span {
        trace: run.correlation_id.clone(),
        id: format!("{}/{number}", run.id),
        parent: Some(run.id.to_string()),
        name: format!("execute_tool {name}"),
        start: time(*started_at),
        end: time(outcome.as_ref().map_or(end, |outcome| outcome.at)),
        attributes: vec![
            KeyValue::new("gen_ai.operation.name", "execute_tool"),
            KeyValue::new("gen_ai.tool.name", name.clone()),
            KeyValue::new("gen_ai.tool.call.id", id.to_string()),
        ],
        error: outcome.as_ref().filter(|outcome| outcome.failed).map(|_| "tool_error".into()),
    };
    [run_span].into_iter().chain(turn.replies().iter().flat_map(|reply| &reply.tools).enumerate().map(call)).collect()
}
