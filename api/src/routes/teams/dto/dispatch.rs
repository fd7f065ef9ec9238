//! Dispatches and missions, with their steps.

use serde::Serialize;
use studio_domain::Problem;
use studio_domain::chat::run::FailureCause;
use studio_domain::chat::run::RunCost;
use studio_domain::gate::mode::Mode;
use studio_domain::spending::budget::{BudgetHold, BudgetUsage};
use studio_domain::teams::dispatch::{DispatchPurpose, Strategy, WorkOutcome, Worker};
use studio_domain::{
    AgentId, CrewId, DispatchId, MemberId, Millis, Position, ProjectId, RunId, SessionKey, TaskId, Usage,
};
use studio_projections::Reader;
use studio_projections::approvals::requests::{ApprovalStatus, unapproved_requests};
use studio_projections::chat::turns::Turn;
use studio_projections::teams::dispatches::{DispatchRow, DispatchView, StepStatus, StepView};
use studio_projections::teams::waiting::WaitReason;
use utoipa::ToSchema;

use crate::http::error::Result;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DispatchStatus {
    Running,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Decomposing,
    /// The plan waits for a person.
    Reviewing,
    Running,
    /// It has ended, successfully or not.
    Complete,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct MissionSettings {
    backend: String,
    #[schema(required)]
    orchestrator_model: Option<String>,
    #[schema(required)]
    worker_model: Option<String>,
    projects_dir: String,
    /// Where its workers are told to put their files.
    folder: String,
    supervised: bool,
    /// Null for the default.
    #[schema(required)]
    mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_id: Option<ProjectId>,
    /// Each step works in a worktree of its own.
    worktrees: bool,
    review_plan: bool,
    /// The agents that may work on it. With none, all.
    personas: Vec<AgentId>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct DispatchSummary {
    id: DispatchId,
    goal: String,
    status: DispatchStatus,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    /// A step was skipped, or completed without something that it asked to do. Such steps can be retried.
    incomplete: bool,
    stop_requested: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    crew_id: Option<CrewId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    strategy: Option<Strategy>,
    /// The card that it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<TaskId>,
    /// A mission has this and `settings`.
    #[serde(skip_serializing_if = "Option::is_none")]
    phase: Option<Phase>,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<MissionSettings>,
    max_parallel: usize,
    step_timeout_seconds: u64,
    /// The number of steps, without the orchestrator's.
    step_count: usize,
    total_tokens: u64,
    /// Null until some run has reported its usage.
    #[schema(required)]
    cost_usd: Option<f64>,
    /// How many turns have an unknown cost. The cost here leaves them out.
    uncosted_runs: u64,
    started_at: Millis,
    #[schema(required)]
    ended_at: Option<Millis>,
    /// The position of its start in the log, which `before` takes.
    position: Position,
    correlation_id: String,
}

impl DispatchSummary {
    fn new(row: DispatchRow, spent: BudgetUsage, waiting_for: Option<WaitReason>) -> Self {
        let (crew_id, strategy, task_id) = match row.spec.purpose.clone() {
            DispatchPurpose::Crew { crew, strategy, .. } => (Some(crew), Some(strategy), None),
            DispatchPurpose::Card { task } => (None, None, Some(task)),
            DispatchPurpose::Mission(_) => (None, None, None),
        };
        let settings = row.spec.mission().cloned().map(|mission| MissionSettings {
            folder: mission.folder(&row.id, &row.spec.goal),
            backend: mission.backend,
            orchestrator_model: mission.orchestrator_model,
            worker_model: mission.worker_model,
            projects_dir: mission.projects_dir,
            supervised: mission.supervised,
            mode: row.spec.mode,
            project_id: row.spec.project.clone(),
            worktrees: row.spec.worktrees,
            review_plan: mission.review_plan,
            personas: mission.agents,
        });
        let phase = match row {
            DispatchRow { ending: Some(_), .. } => Phase::Complete,
            DispatchRow { work_count: 0, .. } => Phase::Decomposing,
            DispatchRow { in_review: true, .. } => Phase::Reviewing,
            DispatchRow { .. } => Phase::Running,
        };
        Self {
            id: row.id,
            goal: row.spec.goal,
            status: match row.ending {
                None => DispatchStatus::Running,
                Some(WorkOutcome::Completed) => DispatchStatus::Completed,
                Some(WorkOutcome::Failed) => DispatchStatus::Failed,
                Some(WorkOutcome::Cancelled) => DispatchStatus::Cancelled,
            },
            waiting_for,
            incomplete: !row.incomplete.is_empty(),
            stop_requested: row.stop_requested,
            crew_id,
            strategy,
            task_id,
            phase: settings.is_some().then_some(phase),
            settings,
            max_parallel: row.spec.max_parallel,
            step_timeout_seconds: row.spec.step_seconds,
            step_count: row.work_count,
            total_tokens: spent.tokens,
            cost_usd: spent.usd,
            uncosted_runs: spent.uncosted_runs,
            started_at: row.started_at,
            ended_at: row.ended_at,
            position: row.position,
            correlation_id: row.correlation_id,
        }
    }

    pub async fn of_all(reader: &Reader<'_>, rows: Vec<DispatchRow>) -> Result<Vec<Self>> {
        let spent = reader.spent_by_dispatch(rows.iter().map(|row| &row.id).collect()).await?;
        let waits = reader.dispatch_waits(&rows).await?;
        let summary = |row: DispatchRow| {
            let spent_by_row = spent.get(&row.id).copied().unwrap_or_default();
            let wait = waits.get(&row.id).copied();
            Self::new(row, spent_by_row, wait)
        };
        Ok(rows.into_iter().map(summary).collect())
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Step {
    /// The id of its workflow node or plan task, or else of its member. A node for all members has one step for each.
    id: String,
    /// A number that is unique within its dispatch.
    number: usize,
    title: String,
    /// Null where its task is the goal.
    #[schema(required)]
    prompt: Option<String>,
    depends_on: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    member_id: Option<MemberId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    agent_id: Option<AgentId>,
    status: StepStatus,
    /// It completed without what is in `refused`.
    incomplete: bool,
    refused: Vec<RefusedRequest>,
    /// How often it has been run. The fields below are of the latest time.
    attempts: usize,
    #[schema(required)]
    session_key: Option<SessionKey>,
    #[schema(required)]
    run_id: Option<RunId>,
    output: String,
    /// The tool that it is waiting for.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    held_by: Option<BudgetHold>,
    /// If a budget holds it in the queue, the reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    usage: Usage,
    #[schema(required)]
    cost_usd: Option<f64>,
    #[schema(required)]
    started_at: Option<Millis>,
    #[schema(required)]
    ended_at: Option<Millis>,
    #[schema(required)]
    last_active_at: Option<Millis>,
}

/// What a step asked to do, and did not.
#[derive(Serialize, ToSchema)]
struct RefusedRequest {
    action: String,
    status: ApprovalStatus,
}

impl Step {
    fn new(dispatch: &DispatchView, StepView { number, step, status, attempts, error, turn }: StepView) -> Self {
        let mut depends_on: Vec<_> = step.after.iter().map(|&on| dispatch.state.steps[on].id.clone()).collect();
        depends_on.dedup();
        let run = turn.map(|turn| &turn.run);
        let spend = run.and_then(|run| run.spend.as_ref());
        let hold = run.and_then(|run| run.hold.clone());
        let calls = turn.filter(|turn| turn.run.ended_at.is_none()).and_then(|turn| turn.replies().last());
        Self {
            id: step.id.clone(),
            number,
            title: step.title.clone(),
            prompt: step.prompt.clone(),
            depends_on,
            member_id: if let Worker::Member(id) = &step.worker { Some(id.clone()) } else { None },
            agent_id: if let Worker::Agent(id) = &step.worker { Some(id.clone()) } else { None },
            status,
            incomplete: dispatch.state.progress[number].is_incomplete,
            refused: turn
                .iter()
                .flat_map(|turn| unapproved_requests(&turn.approvals))
                .map(|row| RefusedRequest { action: row.question.action.clone(), status: row.status })
                .collect(),
            attempts,
            session_key: run.map(|run| run.session_key.clone()),
            run_id: run.map(|run| run.id.clone()),
            output: turn.map(Turn::output).unwrap_or_default(),
            tool: calls.and_then(|reply| Some(reply.tools.iter().find(|call| call.outcome.is_none())?.name.clone())),
            error: error.map(str::to_owned),
            reason: hold.as_ref().map(BudgetHold::reason),
            held_by: hold,
            usage: spend.map(|spend| spend.usage).unwrap_or_default(),
            cost_usd: spend.and_then(RunCost::cost_usd),
            started_at: run.and_then(|run| run.started_at),
            ended_at: run.and_then(|run| run.ended_at),
            last_active_at: turn.map(Turn::last_active),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dispatch {
    #[serde(flatten)]
    head: DispatchSummary,
    /// For a mission, the tasks of its plan.
    steps: Vec<Step>,
    /// `planning` and `closing` are the orchestrator's steps at the start and the end of a mission.
    #[serde(skip_serializing_if = "Option::is_none")]
    planning: Option<Step>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closing: Option<Step>,
    /// The output of its last steps. For a mission, the orchestrator's summary.
    #[schema(required)]
    summary: Option<String>,
    /// The first step that failed, and why.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "crate::http::language::optional_error")]
    error: Option<String>,
    /// The code of that step's error, unless that is in a backend's own words.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<FailureCause>,
}

impl From<DispatchView> for Dispatch {
    fn from(view: DispatchView) -> Self {
        let mut steps = Vec::new();
        let mut planning = None;
        let mut closing = None;
        let mut error = None;
        for step in view.steps() {
            error = error.or_else(|| {
                Some(format!("{}: {}", step.step.title, step.error.filter(|_| step.status != StepStatus::Skipped)?))
            });
            match step.step.worker {
                Worker::Planner => planning = Some(Step::new(&view, step)),
                Worker::Summariser => closing = Some(Step::new(&view, step)),
                _ => steps.push(Step::new(&view, step)),
            }
        }
        Self {
            summary: view.result(),
            code: view.error().and_then(|error| Problem::from_text(error).code()),
            cause: view.cause(),
            head: DispatchSummary::new(view.row, view.spent, view.wait),
            steps,
            planning,
            closing,
            error,
        }
    }
}
