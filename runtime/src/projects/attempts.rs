//! The attempts at a card, side by side. There is one, unless the card was tried with several agents.

use studio_domain::projects::check::Check;
use studio_domain::spending::budget::BudgetUsage;
use studio_domain::teams::dispatch::Worker;
use studio_domain::teams::task::Task;
use studio_domain::{AgentId, RunId, SessionKey, TaskId};
use studio_projections::Reader;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_projections::projects::checks::CheckRow;
use studio_projections::projects::worktrees::WorktreeRow;
use studio_projections::teams::dispatches::StepStatus;

use crate::Result;

pub struct CardAttempt {
    pub step_id: String,
    pub status: StepStatus,
    pub agent: AgentId,
    pub model: Option<String>,
    pub session_key: SessionKey,
    /// Its latest turn.
    pub run_id: RunId,
    pub output: String,
    pub error: Option<String>,
    pub spent: BudgetUsage,
    pub check: Option<Check>,
    /// How often a failed check has gone back to the agent.
    pub times_sent_back: u32,
    pub worktree: Option<WorktreeRow>,
}

/// Those of the card's latest run.
pub async fn list(reader: &Reader<'_>, id: &TaskId) -> Result<Vec<CardAttempt>> {
    let card = reader.task(id).await?.ok_or_else(Task::not_found)?;
    let Some(view) = (if let Some(id) = &card.dispatch { reader.dispatch(id).await? } else { None }) else {
        return Ok(Vec::new());
    };
    let mut attempts = Vec::new();
    for step in view.steps() {
        let progress = &view.state.progress[step.number];
        let (Worker::Agent(agent), Some(latest)) = (&step.step.worker, progress.attempts.last()) else { continue };
        let (mut spent, mut model) = (BudgetUsage::default(), None);
        for attempt in &progress.attempts {
            if let Some(run) = reader.get::<RunRow>(attempt.run.as_str()).await? {
                spent = spent.plus(run.spent());
                model = run.answering_model().map(str::to_owned).or(model);
            }
        }
        let worktree = reader.get::<SessionRow>(latest.session.as_str()).await?.and_then(|row| row.place.worktree);
        attempts.push(CardAttempt {
            step_id: step.step.id.clone(),
            status: step.status,
            agent: agent.clone(),
            model,
            session_key: latest.session.clone(),
            run_id: latest.run.clone(),
            output: step.turn.map(|turn| turn.output()).unwrap_or_default(),
            error: step.error.map(str::to_owned),
            spent,
            check: reader.get::<CheckRow>(latest.run.as_str()).await?.map(|row| row.check),
            times_sent_back: progress.times_sent_back,
            worktree: if let Some(id) = worktree { reader.get(id.as_str()).await? } else { None },
        });
    }
    Ok(attempts)
}
