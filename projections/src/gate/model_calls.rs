//! Each call to a model. Budgets count a turn at the gate by these, so that it is counted while it runs.

use serde::{Deserialize, Serialize};
use studio_domain::chat::run::RunCost;
use studio_domain::gate::record::{CallKey, CallPurpose, Record, RecordEvent, RequestChange, StoredReply};
use studio_domain::{Aggregate, Event, Millis, Position, RunId, Usage};

use crate::chat::runs::capped_tokens;
use crate::framework::projection::Column;
use crate::framework::select::Select;
use crate::{DecodedEvent, Page, Projection, Reader, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelCallRow {
    pub run_id: RunId,
    pub number: u32,
    pub position: Position,
    pub subagent: Option<CallKey>,
    pub purpose: CallPurpose,
    pub model: String,
    pub request: RequestChange,
    pub started_at: Millis,
    pub ended_at: Option<Millis>,
    pub reply: Option<StoredReply>,
    pub error: Option<String>,
    pub spend: Option<RunCost>,
}

impl ModelCallRow {
    fn tokens(&self, kind: fn(Usage) -> u64) -> Option<i64> {
        self.spend.as_ref().map(|spend| capped_tokens(kind(spend.usage)))
    }

    fn is_uncosted(&self) -> bool {
        self.ended_at.is_some() && self.error.is_none() && self.spend.as_ref().and_then(RunCost::cost_usd).is_none()
    }
}

impl Projection for ModelCallRow {
    const NAME: &str = "model_calls";
    const VERSION: i64 = 3;
    const STREAMS: &[&str] = &[Record::TYPE];
    const COLUMNS: &[Column<Self>] = &[
        Column::Text("run_id", |row| Some(row.run_id.as_str())),
        Column::Text("model", |row| Some(&row.model)),
        Column::MaybeInt("ended_at", |row| Some(row.ended_at?.0)),
        Column::MaybeInt("tokens", |row| row.tokens(Usage::total)),
        Column::Real("cost_usd", |row| row.spend.as_ref()?.cost_usd()),
        Column::Int("uncosted", |row| row.is_uncosted().into()),
        Column::Text("unpriced_model", |row| row.spend.as_ref()?.unpriced_model()),
    ];
    const INDEXES: &[&str] = &["run_id", "ended_at"];

    fn position(&self) -> Position {
        self.position
    }

    fn key(decoded: &DecodedEvent) -> Option<String> {
        use RecordEvent::{ModelCallFailed, ModelCallFinished, ModelCallStarted};
        match &decoded.event {
            Event::Record(
                ModelCallStarted { number, .. } | ModelCallFinished { number, .. } | ModelCallFailed { number, .. },
            ) => Some(format!("{}.{number}", decoded.entry.stream_id)),
            _ => None,
        }
    }

    fn reduce(row: Option<Self>, DecodedEvent { entry, event }: &DecodedEvent) -> Option<Self> {
        let Event::Record(event) = event.clone() else { return row };
        let ended_at = Some(entry.occurred_at());
        Some(match event {
            RecordEvent::ModelCallStarted { number, subagent, purpose, model, request, .. } => Self {
                run_id: RunId::new(&entry.stream_id),
                number,
                position: entry.position,
                subagent,
                purpose,
                model,
                request,
                started_at: entry.occurred_at(),
                ended_at: None,
                reply: None,
                error: None,
                spend: None,
            },
            RecordEvent::ModelCallFinished { reply, spend, .. } => Self { reply, spend, ended_at, ..row? },
            RecordEvent::ModelCallFailed { error, .. } => Self { error: Some(error), ended_at, ..row? },
            _ => row?,
        })
    }
}

impl Reader<'_> {
    /// In the order in which they began.
    pub async fn model_calls(&self, run: &RunId) -> Result<Vec<ModelCallRow>> {
        let mut calls = self.select(Select::new(Page::ALL).where_in("run_id", Some(vec![run.to_string()]))).await?;
        calls.reverse();
        Ok(calls)
    }
}
