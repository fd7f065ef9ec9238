//! A session along its time axis, for the scrubber and the waterfall.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::output::OutputEvent;
use studio_domain::run::{Outcome, RunEvent, Spend, Verdict};
use studio_domain::{Event, Millis, Position, SessionKey, Usage};
use studio_store::{Entry, Filter};
use utoipa::ToSchema;

use crate::{Projections, Result};

const LABEL: usize = 80;

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Timeline {
    pub marks: Vec<Mark>,
    pub spans: Vec<Span>,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
pub struct Mark {
    position: Position,
    at: Millis,
    kind: MarkKind,
}

#[derive(Debug, Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    Message,
    Tool,
    Approval,
    Error,
    Other,
}

/// A turn (of kind `message`), a tool call or an approval, from its first event to its last.
#[derive(Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    run_id: String,
    label: String,
    start: Mark,
    /// Of kind `error` if it did not go well.
    end: Option<Mark>,
    /// For a turn, the event that sent it to the backend.
    sent: Option<Position>,
    usage: Option<Usage>,
    cost_usd: Option<f64>,
}

impl Projections {
    pub async fn timeline(&self, session: &SessionKey) -> Result<Timeline> {
        let (mut timeline, mut open) = (Timeline::default(), HashMap::new());
        let mut pages = self.store.pages(Filter { subject: Some(session.clone()), ..Filter::default() });
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                timeline.add(&entry, &entry.event()?, &mut open);
            }
        }
        Ok(timeline)
    }
}

impl Timeline {
    /// `open` has the index of each span that has begun, by its run and what it is within that.
    fn add(&mut self, entry: &Entry, event: &Event, open: &mut HashMap<(String, String), usize>) {
        use {MarkKind as K, OutputEvent as O, RunEvent as R};
        let ending = if let Event::Run(event) = event { event.ending() } else { None };
        let kind = match (event, &ending) {
            (_, Some((Outcome::Failed(_) | Outcome::Interrupted(_), _))) => K::Error,
            (Event::Output(O::ToolFinished { failed: true, .. }), _) => K::Error,
            (
                Event::Run(
                    R::ApprovalDeliveryFailed { .. }
                    | R::ApprovalExpired { .. }
                    | R::ApprovalDelivered { verdict: Verdict::Deny, .. },
                ),
                _,
            ) => K::Error,
            (Event::Run(R::Requested { .. }) | Event::Output(O::Completed { .. }), _) => K::Message,
            (Event::Output(O::ToolStarted { .. } | O::ToolFinished { .. }), _) => K::Tool,
            (Event::Run(R::ApprovalRequested { .. } | R::ApprovalDecided { .. }), _) => K::Approval,
            _ => K::Other,
        };
        let mark = Mark { position: entry.position, at: entry.occurred_at(), kind };
        self.marks.push(mark);

        let (within, label) = match event {
            Event::Run(R::Requested { prompt, .. }) => (String::new(), Some(&prompt.text)),
            Event::Run(R::ApprovalRequested { approval_id, question, .. }) => {
                (approval_id.to_string(), Some(&question.action))
            }
            Event::Output(O::ToolStarted { message, call_id, name, .. }) => {
                (format!("{message} {call_id}"), Some(name))
            }
            Event::Output(O::ToolFinished { message, call_id, .. }) => (format!("{message} {call_id}"), None),
            Event::Run(
                R::ApprovalDelivered { approval_id, .. }
                | R::ApprovalExpired { approval_id }
                | R::ApprovalCancelled { approval_id },
            ) => (approval_id.to_string(), None),
            Event::Run(R::Prepared { .. }) => (String::new(), None),
            _ if ending.is_some() => (String::new(), None),
            _ => return,
        };
        let key = (entry.stream_id.clone(), within);
        if let Some(label) = label {
            open.insert(key, self.spans.len());
            let (run_id, label) = (entry.stream_id.clone(), label.chars().take(LABEL).collect());
            self.spans.push(Span { run_id, label, start: mark, end: None, sent: None, usage: None, cost_usd: None });
        } else if let Some(span) = open.get(&key).map(|index| &mut self.spans[*index]) {
            let spend = ending.and_then(|(_, spend)| spend);
            (span.usage, span.cost_usd) = (spend.map(|spend| spend.usage), spend.and_then(Spend::cost_usd));
            match event {
                Event::Run(R::Prepared { .. }) => span.sent = Some(entry.position),
                _ => span.end = Some(mark),
            }
        }
    }
}
