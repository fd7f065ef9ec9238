//! Why an event happened. An answer, such as an approval, is sent as a new command, so its metadata does not name the
//! event that it answers. That link is looked up here.

use std::sync::Arc;

use studio_domain::chat::run::{RunEvent, RunEventType};
use studio_domain::teams::dispatch::{DispatchEvent, DispatchEventType};
use studio_domain::{Event, EventType, Position};
use studio_store::{Entry, Filter};

use crate::approvals::grants::GrantRow;
use crate::approvals::requests::ApprovalRow;
use crate::approvals::rules::RuleRow;
use crate::{Reader, Result};

impl Reader<'_> {
    /// The entry, then what led to it, and so on. A grant or a rule that decided comes just after its decision.
    pub async fn causes(&self, entry: Arc<Entry>) -> Result<Vec<Arc<Entry>>> {
        let store = &self.projections.store;
        let mut chain = Vec::new();
        let mut next = Some(entry);
        while let Some(entry) = next.take() {
            for entry in store.causes(entry).await? {
                let (deciders, question) = self.answer_links(&entry).await?;
                let question = question.filter(|question| *question < entry.position);
                chain.push(entry);
                for position in deciders {
                    chain.extend(store.entry(position).await?);
                }
                if let Some(position) = question {
                    next = store.entry(position).await?;
                    break;
                }
            }
        }
        self.visible_among(chain).await
    }

    /// If the entry is an answer, the positions of the grants or rule that gave it, and of the event that it answers.
    async fn answer_links(&self, entry: &Entry) -> Result<(Vec<Position>, Option<Position>)> {
        let mut deciders = Vec::new();
        let question = match entry.event() {
            Ok(Event::Run(RunEvent::ApprovalDecided { approval_id, decision })) => {
                for id in &decision.grants {
                    deciders.extend(self.get::<GrantRow>(id.as_str()).await?.map(|row| row.position));
                }
                if let Some(id) = &decision.rule {
                    deciders.extend(self.get::<RuleRow>(id.as_str()).await?.map(|row| row.position));
                }
                self.get::<ApprovalRow>(approval_id.as_str()).await?.map(|row| row.position)
            }
            // At the gate, a decision and its delivery are one command.
            Ok(Event::Run(RunEvent::ApprovalDelivered { approval_id, .. })) => {
                match self.get::<ApprovalRow>(approval_id.as_str()).await? {
                    Some(row) if row.question.gate.is_some() => {
                        self.last_before(entry, RunEventType::ApprovalDecided).await?
                    }
                    _ => None,
                }
            }
            Ok(Event::Run(RunEvent::QuestionAnswered { .. })) => {
                self.last_before(entry, RunEventType::QuestionAsked).await?
            }
            Ok(Event::Run(RunEvent::ApprovalRetried { .. })) => {
                self.last_before(entry, RunEventType::ApprovalDeliveryFailed).await?
            }
            Ok(Event::Dispatch(DispatchEvent::PlanApproved {})) => {
                self.last_before(entry, DispatchEventType::Planned).await?
            }
            _ => None,
        };
        Ok((deciders, question))
    }

    async fn last_before(&self, entry: &Entry, event_type: EventType<'_>) -> Result<Option<Position>> {
        let earlier = Filter {
            until: Some(entry.position),
            stream_type: Some(entry.stream_type.clone()),
            stream_id: Some(entry.stream_id.clone()),
            event_types: vec![event_type.into()],
            newest_first: true,
            ..Filter::default()
        };
        Ok(self.projections.store.read(&earlier, 1).await?.pop().map(|found| found.position))
    }
}
