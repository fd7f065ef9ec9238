//! An event as a trigger and a webhook get it, with what they would otherwise have to look up.

use serde_json::{Value, json};
use studio_domain::projects::project::Project;
use studio_domain::teams::task::TaskEvent;
use studio_domain::triggers::payload::Payload;
use studio_domain::{Aggregate, Event, ProjectId, RunId};
use studio_projections::chat::sessions::SessionRow;
use studio_projections::jobs::job_list::JobRow;
use studio_projections::teams::dispatches::DispatchRow;
use studio_projections::teams::tasks::TaskRow;
use studio_store::Entry;

use crate::{Context, Result};

const MAX_OUTPUT: usize = 20_000;

pub(super) struct DescribedEvent {
    pub data: Value,
    pub project: Option<ProjectId>,
    /// It belongs to a test, a title or a summary, or it was imported. Nobody means such an event by "a turn has failed".
    pub is_incidental: bool,
}

impl DescribedEvent {
    pub fn into_payload(self) -> Payload {
        let event_type = self.data["type"].as_str().map(str::to_owned);
        Payload::new(event_type.as_deref(), self.data)
    }
}

pub(super) async fn describe(ctx: &Context, entry: &Entry) -> Result<DescribedEvent> {
    let (reader, event, id) = (ctx.read().await?.without_timeout(), entry.event()?, entry.stream_id.as_str());
    let mut data = json!({
        "type": entry.event_type,
        "position": entry.position,
        "id": id,
        "actor": entry.metadata.actor,
        "correlationId": entry.metadata.correlation_id,
        "sessionKey": entry.subject,
        "payload": event.payload().map_err(studio_store::Error::from)?,
    });
    let mut is_incidental = entry.metadata.occurred_at.is_some();
    let mut project = (entry.stream_type == Project::TYPE).then(|| ProjectId::new(id));
    if let Some(key) = &entry.subject
        && let Some(session) = reader.get::<SessionRow>(key.as_str()).await?
    {
        data["chat"] = json!({ "title": session.name() });
        is_incidental |= session.test_purpose.is_some();
        project = session.place.project;
    }
    match &event {
        Event::Task(event) => {
            data["enteredColumn"] = match event {
                TaskEvent::Created { column, .. } => json!(column),
                TaskEvent::Moved { from, column, .. } if from != column => json!(column),
                _ => Value::Null,
            };
            if let Some(row) = ctx.row_at::<TaskRow>(id, entry.position).await? {
                data["card"] = json!(row.card);
                data["card"]["column"] = json!(row.column);
                project = row.card.project_id;
            }
        }
        Event::Run(event) if event.ending().is_some() => {
            if let Some(turn) = reader.turn(&RunId::new(id)).await? {
                let (output, run) = (turn.output(), &turn.run);
                data["run"] = json!({
                    "status": run.status,
                    "output": output.chars().take(MAX_OUTPUT).collect::<String>(),
                    "isOutputCut": output.chars().nth(MAX_OUTPUT).is_some(),
                    "error": run.failure.as_ref().map(|failure| &failure.message),
                    "costUsd": run.cost_usd(),
                });
                is_incidental |= run.summary_through.is_some();
            }
        }
        Event::Dispatch(_) => project = reader.get::<DispatchRow>(id).await?.and_then(|row| row.spec.project),
        Event::Job(_) => project = reader.get::<JobRow>(id).await?.and_then(|row| row.job.spec?.project),
        _ => {}
    }
    data["projectId"] = json!(project);
    Ok(DescribedEvent { data, project, is_incidental })
}
