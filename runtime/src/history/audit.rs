//! Choosing the events that the audit trail shows.

use studio_domain::chat::output::OutputEventType;
use studio_domain::gate::record::RecordEventType;
use studio_domain::history::backend_copies::BackendCopiesEventType;
use studio_domain::inbox::read_mark::ReadMarkEventType;
use studio_domain::{CommandError, Event, EventType, Millis, Position, SessionKey, problem};
use studio_store::Filter;

use crate::v1::event_names::legacy_name;
use crate::{Context, Result};

const FAILED_TOOL: &str = "tool.failed";

pub struct AuditQuery {
    pub session: Option<SessionKey>,
    /// Separated by commas: event types, families such as `task.*`, and 1.20's names. Empty means every type except
    /// the pieces of messages, read marks, and the bookkeeping of turns' records and backends' copies.
    pub types: String,
    /// A stream's type and id.
    pub stream: Option<(String, String)>,
    /// Both times are inclusive.
    pub since: Option<Millis>,
    pub until: Option<Millis>,
    pub text: Option<String>,
}

/// The filter that finds the query's events in the log, up to `last`.
pub async fn filter(ctx: &Context, query: AuditQuery, last: Position) -> Result<Filter> {
    let (stream_type, stream_id) = query.stream.unzip();
    let mut filter = Filter {
        until: Some(last),
        subject: query.session,
        contains: query.text,
        stream_type,
        stream_id,
        ..filter_by_type(&query.types)?
    };
    if let Some(since) = query.since {
        filter.after = ctx.store().position_at(Millis(since.0.saturating_sub(1))).await?;
    }
    if let Some(until) = query.until {
        filter.until = Some(ctx.store().position_at(until).await?.min(last));
    }
    Ok(filter)
}

fn filter_by_type(list: &str) -> Result<Filter, CommandError> {
    let known = || Event::types().map(|(_, kind)| kind.name);
    let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
    let covers = |name: &str, kind: &str| {
        let is_family = name.strip_suffix('*').is_some_and(|start| kind.starts_with(start));
        name == kind
            || name == "all"
            || is_family
            || legacy_name(kind) == Some(name)
            || (name, EventType(kind)) == (FAILED_TOOL, OutputEventType::ToolFinished)
    };
    if let Some(unknown) = names.iter().find(|name| !known().any(|kind| covers(name, kind))) {
        return Err(CommandError::Invalid(problem::unknown_event_type(format!("{unknown:.60}")).about("types")));
    }
    let is_wanted = |kind: &&str| match &names[..] {
        [] => !matches!(
            EventType(kind),
            OutputEventType::Delta
                | OutputEventType::Reasoned
                | RecordEventType::ModelCallStarted
                | RecordEventType::CallFinished
                | ReadMarkEventType::MarkedRead
                | BackendCopiesEventType::Outdated
                | BackendCopiesEventType::Removed
        ),
        names => names.iter().any(|name| covers(name, kind)),
    };
    let only_failed_tools = names.contains(&FAILED_TOOL)
        && names.iter().all(|name| *name == FAILED_TOOL || !covers(name, OutputEventType::ToolFinished.0));
    Ok(Filter {
        event_types: known().filter(is_wanted).map(str::to_owned).collect(),
        only_failed_tools,
        ..Filter::default()
    })
}
