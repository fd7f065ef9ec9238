//! How far running work has got: each open turn's current step, and the true state of a card.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};
use studio_domain::chat::run::FailureCause;
use studio_domain::projects::check::CheckStatus;
use studio_domain::spending::budget::BudgetUsage;
use studio_domain::teams::dispatch::WorkOutcome;
use studio_domain::{DispatchId, Millis, TaskId};
use studio_store::sql::Sql;
use utoipa::ToSchema;

use super::dispatches::{DispatchRow, DispatchView};
use super::tasks::TaskRow;
use super::waiting::WaitReason;
use super::work::Work;
use crate::chat::messages::MessageRow;
use crate::chat::runs::RunRow;
use crate::framework::select::Select;
use crate::{Page, Reader, Result};

const MAX_ARGUMENT_CHARACTERS: usize = 300;

/// The tool call that a turn is making.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct CurrentStep {
    tool: String,
    /// Long texts in it are cut short.
    arguments: Value,
}

pub struct OpenTurn {
    pub run: RunRow,
    pub work: Work,
    /// `None` while the model writes.
    pub step: Option<CurrentStep>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CardState {
    Queued,
    Working,
    NeedsYou,
    Failed,
    Stopped,
    Finished,
}

pub struct CardProgress {
    pub card: TaskId,
    pub state: CardState,
    pub wait: Option<WaitReason>,
    pub step: Option<CurrentStep>,
    pub error: Option<String>,
    pub cause: Option<FailureCause>,
    /// How long its ended turns took together.
    pub ended_turns_ms: i64,
    /// When its open turn began.
    pub open_since: Option<Millis>,
    pub spent: BudgetUsage,
    pub check: Option<CheckStatus>,
}

fn shortened(value: Value) -> Value {
    match value {
        Value::String(text) => text.chars().take(MAX_ARGUMENT_CHARACTERS).collect::<String>().into(),
        Value::Array(items) => items.into_iter().take(MAX_ARGUMENT_CHARACTERS).map(shortened).collect(),
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, shortened(value))).collect(),
        other => other,
    }
}

impl Reader<'_> {
    async fn current_step(&self, run: &RunRow) -> Result<Option<CurrentStep>> {
        if run.started_at.is_none() {
            return Ok(None);
        }
        let last: Vec<MessageRow> =
            self.select(Select::new(Page::last(1)).where_in("run_id", Some(vec![run.id.to_string()]))).await?;
        let call = last.into_iter().flat_map(|message| message.tools).find(|call| call.outcome.is_none());
        Ok(call.map(|call| CurrentStep { tool: call.name, arguments: shortened(call.arguments) }))
    }

    /// The first `limit` open turns, with those that have started first, and how many there are in all.
    pub async fn open_turns(&self, limit: usize) -> Result<(Vec<OpenTurn>, usize)> {
        let mut runs = self.open_runs(None).await?;
        runs.retain(|run| !run.writes_title);
        let count = runs.len();
        runs.sort_by_key(|run| run.started_at.is_none());
        runs.truncate(limit);
        let works = self
            .works_of(&runs.iter().map(|run| (&run.session_key, run.dispatch.as_ref())).collect::<Vec<_>>())
            .await?;
        let mut turns = Vec::new();
        for (run, work) in runs.into_iter().zip(works) {
            turns.push(OpenTurn { step: self.current_step(&run).await?, run, work });
        }
        Ok((turns, count))
    }

    /// The progress of those of these cards that have a dispatch.
    pub async fn card_progress(&self, cards: &[TaskRow]) -> Result<Vec<CardProgress>> {
        let ids: Vec<_> = cards.iter().filter_map(|card| card.dispatch.as_ref()).collect();
        let dispatches =
            self.by_id(ids.iter().map(ToString::to_string).collect(), |row: &DispatchRow| row.id.to_string()).await?;
        let durations = self.durations_by_dispatch(&ids).await?;
        let spent = self.spent_by_dispatch(ids).await?;
        let waits = self.dispatch_waits(&dispatches.values().cloned().collect::<Vec<_>>()).await?;
        let with_checks = dispatches.values().filter(|row| row.spec.project.is_some() && row.titles.len() == 1);
        let checks = self.latest_checks(with_checks.map(|row| row.id.to_string()).collect()).await?;
        let open_runs = self.open_runs(None).await?;
        let mut all = Vec::new();
        for card in cards {
            let Some(row) = card.dispatch.as_ref().and_then(|id| dispatches.get(id.as_str())) else { continue };
            let wait = waits.get(&row.id).copied();
            let state = match (row.ending, wait) {
                (Some(WorkOutcome::Completed), _) => CardState::Finished,
                (Some(WorkOutcome::Failed), _) => CardState::Failed,
                (Some(WorkOutcome::Cancelled), _) => CardState::Stopped,
                (None, Some(wait)) if wait.needs_user() => CardState::NeedsYou,
                (None, Some(_)) => CardState::Queued,
                (None, None) => CardState::Working,
            };
            let open = open_runs.iter().find(|run| run.dispatch.as_ref() == Some(&row.id));
            let failed = if state == CardState::Failed { self.dispatch(&row.id).await? } else { None };
            all.push(CardProgress {
                card: card.id.clone(),
                state,
                wait,
                step: if let Some(run) = open { self.current_step(run).await? } else { None },
                cause: failed.as_ref().and_then(DispatchView::cause),
                error: failed.and_then(|view| view.error()),
                ended_turns_ms: durations.get(&row.id).copied().unwrap_or(0),
                open_since: open.and_then(|run| run.started_at),
                spent: spent.get(&row.id).copied().unwrap_or_default(),
                check: checks.get(&row.id).copied(),
            });
        }
        Ok(all)
    }

    async fn durations_by_dispatch(&self, ids: &[&DispatchId]) -> Result<HashMap<DispatchId, i64>> {
        let select = "SELECT dispatch, CAST(coalesce(sum(duration_ms), 0) AS BIGINT) FROM runs \
            WHERE dispatch IN (SELECT value ->> 0 FROM {rows}) AND touched + 0 <= $2 GROUP BY dispatch";
        let sql = Sql::with_rows(select, ids.iter().map(|id| vec![json!(id)])).bind(self.position.0);
        let rows = self.query::<RunRow>(&sql).await?;
        rows.iter().map(|row| Ok((DispatchId::new(row.get::<String>(0)?), row.get(1)?))).collect()
    }
}
