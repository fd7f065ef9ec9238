//! Works out which events an erasure or a redaction has to rewrite.

use std::collections::{BTreeSet, HashMap};

use studio_domain::approvals::rule::RuleEffect;
use studio_domain::chat::session::SessionEventType;
use studio_domain::gate::record::RecordEventType;
use studio_domain::history::redaction::{RedactedText, RedactionPlan, RedactionSearch, StoredPayload, blobs_in};
use studio_domain::replay::case::CaseEventType;
use studio_domain::replay::case_run::CaseRunEventType;
use studio_domain::replay::rating::RatingEventType;
use studio_domain::teams::task::{TaskEvent, TaskEventType};
use studio_domain::triggers::trigger_delivery::TriggerDeliveryEventType;
use studio_domain::{CommandError, DispatchId, Event, EventType, Position, RunId, SessionKey, problem};
use studio_host::fs::text;
use studio_projections::Page;
use studio_projections::chat::runs::RunRow;
use studio_store::{Entry, Filter};

use super::copies;
use crate::chat::model_input::assemble;
use crate::{Context, Result};

/// What an erasure takes out.
pub(super) enum Part {
    All(Filter),
    /// A request that was sent again with a different text. That text is kept, and the rest of the request is erased.
    AroundPrompt(Position),
}

fn stored_payload(entry: &Entry) -> Result<StoredPayload> {
    Ok(StoredPayload {
        position: entry.position,
        stream_id: entry.stream_id.clone(),
        session: entry.subject.clone(),
        event_type: entry.event_type.clone(),
        payload: entry.json()?,
    })
}

fn events_of_run(run: &RunRow) -> Filter {
    Filter { subject: Some(run.session_key.clone()), stream_id: Some(run.id.to_string()), ..Filter::default() }
}

pub(super) async fn parts_of_session(ctx: &Context, key: &SessionKey) -> Result<Vec<Part>> {
    let runs = ctx.read().await?.runs(key, Page::ALL).await?;
    let mut parts = written_on_cards(ctx, key, &runs).await?;
    parts.extend(copies_in_forks(ctx, key, runs).await?);
    parts.push(Part::All(Filter { subject: Some(key.clone()), ..Filter::default() }));
    parts.extend(deliveries_that_started(ctx, "sessionKey", key.as_str()).await?);
    Ok(parts)
}

/// The deliveries of triggers whose work has this id in this field. Its prompt was filled from their payloads.
pub(super) async fn deliveries_that_started(ctx: &Context, field: &str, id: &str) -> Result<Vec<Part>> {
    let event_types = vec![TriggerDeliveryEventType::Started.into()];
    let mut parts = Vec::new();
    for started in
        ctx.store().read(&Filter { event_types, contains: Some(id.into()), ..Filter::default() }, usize::MAX).await?
    {
        if started.json()?["work"][field] == id {
            let (stream_type, stream_id) = (Some(started.stream_type.clone()), Some(started.stream_id.clone()));
            parts.push(Part::All(Filter { stream_type, stream_id, ..Filter::default() }));
        }
    }
    Ok(parts)
}

/// The comments that these runs' agents wrote, and what they wrote on the cards that they created.
async fn written_on_cards(ctx: &Context, key: &SessionKey, runs: &[RunRow]) -> Result<Vec<Part>> {
    let Some(after) = runs.iter().map(|run| run.position).min() else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    // One type at a time, so that each read uses the index of types.
    for event_type in [TaskEventType::Commented, TaskEventType::Marked] {
        let event_types = vec![event_type.into()];
        let naming_session = Filter { after, event_types, contains: Some(key.to_string()), ..Filter::default() };
        entries.extend(ctx.store().read(&naming_session, usize::MAX).await?);
    }
    let mut parts = Vec::new();
    for entry in entries {
        let (turn, after) = match entry.event()? {
            Event::Task(TaskEvent::Commented { turn: Some(turn), .. }) => (turn, entry.position.previous()),
            Event::Task(TaskEvent::Marked { turn, is_new: true, .. }) => (turn, after),
            _ => continue,
        };
        if runs.iter().any(|run| run.id == turn.run_id) {
            let stream_id = Some(entry.stream_id.clone());
            parts.push(Part::All(Filter { after, until: Some(entry.position), stream_id, ..Filter::default() }));
        }
    }
    Ok(parts)
}

/// The creation events of the review cards that a crew's dispatch made, which quote its goal.
pub(super) async fn review_cards(ctx: &Context, id: &DispatchId) -> Result<Vec<Part>> {
    let links =
        Filter { event_types: vec![TaskEventType::Linked.into()], contains: Some(id.to_string()), ..Filter::default() };
    let creation = |link: &Entry| Filter {
        stream_id: Some(link.stream_id.clone()),
        until: Some(link.position),
        ..Filter::default()
    };
    Ok(ctx.store().read(&links, usize::MAX).await?.iter().map(|link| Part::All(creation(link))).collect())
}

/// Those of the `erased` runs that belong to the session, and the summaries that may repeat their content.
pub(super) async fn parts_of_runs(ctx: &Context, key: &SessionKey, erased: BTreeSet<RunId>) -> Result<Vec<Part>> {
    let mut runs = ctx.read().await?.runs(key, Page::ALL).await?;
    runs.retain(|run| erased.contains(&run.id) || run.summary_through.is_some());
    let mut parts = written_on_cards(ctx, key, &runs).await?;
    for run in &runs {
        parts.push(Part::All(events_of_run(run)));
        parts.extend(ratings_and_cases_of(ctx, run).await?);
    }
    Ok(parts.into_iter().chain(copies_in_forks(ctx, key, runs).await?).collect())
}

/// A rating's note, a case's name and checks, and a case's results may all quote the turn.
async fn ratings_and_cases_of(ctx: &Context, run: &RunRow) -> Result<Vec<Part>> {
    let in_session = Filter { subject: Some(run.session_key.clone()), after: run.position, ..Filter::default() };
    let naming = |event_type: EventType<'_>, id: &str| Filter {
        event_types: vec![event_type.into()],
        contains: Some(id.to_owned()),
        ..in_session.clone()
    };
    let stream_of =
        |entry: &Entry| Part::All(Filter { stream_id: Some(entry.stream_id.clone()), ..in_session.clone() });
    let mut parts = vec![Part::All(naming(RatingEventType::Rated, run.id.as_str()))];
    for case in ctx.store().read(&naming(CaseEventType::Saved, run.id.as_str()), usize::MAX).await? {
        let case_runs = ctx.store().read(&naming(CaseRunEventType::Began, &case.stream_id), usize::MAX).await?;
        parts.extend([&case].into_iter().chain(&case_runs).map(|entry| stream_of(entry)));
    }
    Ok(parts)
}

/// What the session's forks have of the `erased` runs. A fork's summaries and title repeat what it inherited, and a turn that it
/// ran again has a copy of the prompt.
async fn copies_in_forks(ctx: &Context, key: &SessionKey, erased: Vec<RunRow>) -> Result<Vec<Part>> {
    let reader = ctx.read().await?;
    let mut parts = Vec::new();
    // By run id, the erased run that its request was copied from.
    let mut originals: HashMap<_, _> = erased.into_iter().map(|run| (run.id.clone(), run)).collect();
    let mut forks = reader.forks(key).await?;
    let mut title_requests = BTreeSet::new();
    let mut descendants = Vec::new();
    while let Some(fork) = forks.pop() {
        forks.extend(reader.forks(&fork.key).await?);
        for run in reader.runs(&fork.key, Page::ALL).await? {
            let events = events_of_run(&run);
            if run.summary_through.is_some() && run.ended_at.is_none() {
                return Err(CommandError::Conflict(problem::fork_being_summarised()).into());
            } else if run.summary_through.is_some() {
                title_requests.extend(run.writes_title.then_some(run.correlation_id));
                parts.push(Part::All(events));
            } else if let Some(original) = run.redoes.as_ref().and_then(|source| originals.get(source)).cloned() {
                let text = assemble::prompt_of(ctx, &run).await?.text;
                if text == assemble::prompt_of(ctx, &original).await?.text {
                    parts.push(Part::All(Filter { until: Some(run.position), ..events }));
                    parts.extend(ratings_and_cases_of(ctx, &run).await?);
                } else {
                    parts.push(Part::AroundPrompt(run.position));
                }
                originals.insert(run.id, original);
            }
        }
        descendants.push(fork.key);
    }
    if !title_requests.is_empty() {
        parts.extend(model_titles(ctx, descendants, &title_requests).await?);
    }
    Ok(parts)
}

/// The titles that the model wrote for these sessions, and the copies that their other versions took over. `requests`
/// are the correlation ids of the runs that wrote them.
async fn model_titles(ctx: &Context, sessions: Vec<SessionKey>, requests: &BTreeSet<String>) -> Result<Vec<Part>> {
    let mut renamings = Vec::new();
    for key in sessions {
        let event_types = vec![SessionEventType::Renamed.into()];
        let filter = Filter { subject: Some(key), event_types, ..Filter::default() };
        for entry in ctx.store().read(&filter, usize::MAX).await? {
            renamings.push((
                entry.position,
                stored_payload(&entry)?.payload,
                requests.contains(&entry.metadata.correlation_id),
            ));
        }
    }
    let is_written = |title| renamings.iter().any(|(_, other, by_model)| *by_model && other == title);
    let only = |at: Position| Part::All(Filter { after: Position(at.0 - 1), until: Some(at), ..Filter::default() });
    Ok(renamings.iter().filter(|(_, title, _)| is_written(title)).map(|(at, ..)| only(*at)).collect())
}

pub(super) async fn plan_erasure(ctx: &Context, mut parts: Vec<Part>) -> Result<RedactionPlan> {
    let mut plan = RedactionPlan::default();
    // If two parts cover the same event, the one that erases all of it must come last, so that it wins.
    parts.sort_by_key(|part| matches!(part, Part::All(_)));
    for part in parts {
        match part {
            Part::All(filter) => {
                let mut pages = ctx.store().pages(filter);
                while let Some(entries) = pages.next().await? {
                    entries.iter().try_for_each(|entry| stored_payload(entry).map(|event| plan.erase(event)))?;
                }
            }
            Part::AroundPrompt(position) => {
                if let Some(request) = ctx.store().entry(position).await? {
                    plan.erase_around_prompt(stored_payload(&request)?);
                }
            }
        }
    }
    Ok(plan)
}

/// Adds the requests that these sessions have sent to a model since the first of the erased events.
pub(super) async fn erase_model_input(
    ctx: &Context,
    plan: &mut RedactionPlan,
    sessions: &BTreeSet<SessionKey>,
) -> Result<()> {
    let Some(&after) = plan.payloads.keys().next() else { return Ok(()) };
    for key in sessions {
        let event_types = vec![RecordEventType::ModelCallStarted.into(), RecordEventType::ModelCallFinished.into()];
        let mut pages =
            ctx.store().pages(Filter { after, subject: Some(key.clone()), event_types, ..Filter::default() });
        while let Some(entries) = pages.next().await? {
            entries.iter().try_for_each(|entry| stored_payload(entry).map(|event| plan.erase_model_input(event)))?;
        }
    }
    Ok(())
}

pub(super) async fn plan_request_erasure(ctx: &Context, positions: &[Position]) -> Result<RedactionPlan> {
    let mut plan = RedactionPlan::default();
    for entry in ctx.store().entries_at(positions.iter().copied()).await? {
        plan.erase_model_input(stored_payload(&entry)?);
    }
    Ok(plan)
}

pub(super) async fn plan_redaction(ctx: &Context, redacted_text: &RedactedText) -> Result<RedactionPlan> {
    // The open runs are read before the scan too, because a turn that ends during it may write the text into a part
    // that was already scanned. A turn that begins during the scan is caught by `rewrite_log`.
    let mut open_runs = ctx.read().await?.open_runs(None).await?;
    let mut search = RedactionSearch::new(redacted_text);
    let mut pages = ctx.store().pages(Filter::default());
    let mut holds_text = HashMap::new();
    while let Some(entries) = pages.next().await? {
        for entry in entries {
            let event = stored_payload(&entry)?;
            let mut blobs_with_text = Vec::new();
            for blob in blobs_in(&event.event_type, &event.payload).collect::<Vec<_>>() {
                if !holds_text.contains_key(&blob) {
                    let bytes = ctx.store().blob(&blob).await?.unwrap_or_default();
                    let holds = tokio::task::block_in_place(|| text::holds_any(&bytes, redacted_text.spellings()));
                    holds_text.insert(blob.clone(), holds);
                }
                if holds_text.get(&blob) == Some(&true) {
                    blobs_with_text.push(blob);
                }
            }
            search.read(event, &blobs_with_text);
        }
    }
    let plan = search.finish();
    let affected = copies::sessions_affected(ctx, &plan, &[]).await?;
    open_runs.extend(ctx.read().await?.open_runs(None).await?);
    // A turn that is going on has the text in memory and at the backend, and would write it again.
    if open_runs.iter().any(|run| affected.contains(&run.session_key)) {
        return Err(CommandError::Conflict(problem::text_in_running_turn()).into());
    }
    let dispatches = ctx.read().await?.open_dispatches(None).await?;
    if dispatches.iter().any(|dispatch| plan.streams.contains(dispatch.id.as_str())) {
        return Err(CommandError::Conflict(problem::text_in_running_dispatch()).into());
    }
    let rules = ctx.read().await?.rules().await?;
    if rules.iter().any(|rule| rule.spec.effect != RuleEffect::Allow && plan.streams.contains(rule.id.as_str())) {
        return Err(CommandError::Conflict(problem::text_in_rule()).into());
    }
    Ok(plan)
}
