//! A session along its time axis, for the scrubber and the waterfall.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::approvals::approval::Verdict;
use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::{RunCost, RunEvent};
use studio_domain::gate::record::RecordEvent;
use studio_domain::{Event, Millis, Position, SessionKey, Usage};
use studio_store::{Entry, Filter};
use utoipa::ToSchema;

use crate::{Projections, Result};

const MAX_LABEL_CHARS: usize = 80;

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
    Model,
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
    /// Its kind is `error` if the span ended badly.
    end: Option<Mark>,
    /// For a turn, the event that sent it to the backend.
    sent: Option<Position>,
    usage: Option<Usage>,
    cost_usd: Option<f64>,
}

impl Projections {
    pub async fn timeline(&self, session: &SessionKey) -> Result<Timeline> {
        let mut timeline = Timeline::default();
        let mut open = HashMap::new();
        let mut pages = self.store.pages(Filter { subject: Some(session.clone()), ..Filter::default() });
        while let Some(entries) = pages.next().await? {
            for entry in entries {
                timeline.add(&entry, &entry.event()?, &mut open);
            }
        }
        Ok(timeline)
    }
}

impl MarkKind {
    fn of(event: &Event) -> Self {
        use {OutputEvent as O, RunEvent as R};
        match event {
            Event::Run(
                R::Failed { .. }
                | R::Interrupted { .. }
                | R::ApprovalDeliveryFailed { .. }
                | R::ApprovalExpired { .. }
                | R::ApprovalDelivered { verdict: Verdict::Deny, .. },
            )
            | Event::Output(O::ToolFinished { failed: true, .. }) => Self::Error,
            Event::Run(R::Requested { .. } | R::SteerSent { .. }) | Event::Output(O::Completed { .. }) => Self::Message,
            Event::Output(O::ToolStarted { .. } | O::ToolFinished { .. }) => Self::Tool,
            Event::Run(
                R::ApprovalRequested { .. }
                | R::ApprovalDecided { .. }
                | R::QuestionAsked { .. }
                | R::QuestionAnswered { .. },
            ) => Self::Approval,
            Event::Record(RecordEvent::ModelCallStarted { .. }) => Self::Model,
            _ => Self::Other,
        }
    }
}

impl Timeline {
    /// `open` holds the index of each span that has begun, by its run and its id within the run.
    fn add(&mut self, entry: &Entry, event: &Event, open: &mut HashMap<(String, String), usize>) {
        use {OutputEvent as O, RunEvent as R};
        let ending = if let Event::Run(event) = event { event.ending() } else { None };
        let mark = Mark { position: entry.position, at: entry.occurred_at(), kind: MarkKind::of(event) };
        self.marks.push(mark);

        let (span_id, label) = match event {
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
        let key = (entry.stream_id.clone(), span_id);
        if let Some(label) = label {
            open.insert(key, self.spans.len());
            let run_id = entry.stream_id.clone();
            let label = label.chars().take(MAX_LABEL_CHARS).collect();
            self.spans.push(Span { run_id, label, start: mark, end: None, sent: None, usage: None, cost_usd: None });
        } else if let Some(span) = open.get(&key).map(|index| &mut self.spans[*index]) {
            let spend = ending.and_then(|(_, spend)| spend);
            span.usage = spend.map(|spend| spend.usage);
            span.cost_usd = spend.and_then(RunCost::cost_usd);
            match event {
                Event::Run(R::Prepared { .. }) => span.sent = Some(entry.position),
                _ => span.end = Some(mark),
            }
        }
    }
}
