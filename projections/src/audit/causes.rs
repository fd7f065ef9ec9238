//! Why an event happened. An answer is sent as a command of its own, so its metadata does not name the question.

use std::sync::Arc;

use studio_domain::dispatch::DispatchEvent;
use studio_domain::run::RunEvent;
use studio_domain::{Event, Position};
use studio_store::{Entry, Filter};

use crate::approvals::ApprovalRow;
use crate::grants::GrantRow;
use crate::rules::RuleRow;
use crate::{Reader, Result};

impl Reader<'_> {
    /// An entry, then what led to it, and so on. A grant or a rule that decided comes just after its decision.
    pub async fn causes(&self, entry: Arc<Entry>) -> Result<Vec<Arc<Entry>>> {
        let (store, mut chain, mut next) = (&self.projections.store, Vec::new(), Some(entry));
        while let Some(entry) = next.take() {
            for entry in store.causes(entry).await? {
                let (grounds, question) = self.answered_by(&entry).await?;
                let question = question.filter(|question| *question < entry.position);
                chain.push(entry);
                for position in grounds {
                    chain.extend(store.entry(position).await?);
                }
                if let Some(position) = question {
                    next = store.entry(position).await?;
                    break;
                }
            }
        }
        Ok(chain)
    }

    /// If the entry is an answer: the grants or the rule that gave it, and what it answers.
    async fn answered_by(&self, entry: &Entry) -> Result<(Vec<Position>, Option<Position>)> {
        let mut grounds = Vec::new();
        let question = match entry.event() {
            Ok(Event::Run(RunEvent::ApprovalDecided { approval_id, decision })) => {
                for id in &decision.grants {
                    grounds.extend(self.get::<GrantRow>(id.as_str()).await?.map(|row| row.position));
                }
                if let Some(id) = &decision.rule {
                    grounds.extend(self.get::<RuleRow>(id.as_str()).await?.map(|row| row.position));
                }
                self.get::<ApprovalRow>(approval_id.as_str()).await?.map(|row| row.position)
            }
            Ok(Event::Run(RunEvent::ApprovalRetried { .. })) => {
                self.last_before(entry, "approval.delivery_failed").await?
            }
            Ok(Event::Dispatch(DispatchEvent::PlanApproved {})) => self.last_before(entry, "dispatch.planned").await?,
            _ => None,
        };
        Ok((grounds, question))
    }

    async fn last_before(&self, entry: &Entry, event_type: &str) -> Result<Option<Position>> {
        let earlier = Filter {
            until: Some(entry.position),
            stream_type: Some(entry.stream_type.clone()),
            stream_id: Some(entry.stream_id.clone()),
            event_types: vec![event_type.to_owned()],
            newest_first: true,
            ..Filter::default()
        };
        Ok(self.projections.store.read(&earlier, 1).await?.pop().map(|found| found.position))
    }
}
