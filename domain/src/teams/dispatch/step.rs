//! One step of a dispatch, and how far it has got.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, DispatchId, MemberId, RunId, SessionKey};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The id of the workflow node or planned task. A node that all members work on becomes several steps with one id.
    pub id: String,
    pub title: String,
    /// If `None`, the step's task is the dispatch's goal.
    pub prompt: Option<String>,
    /// The numbers of the steps whose results it needs.
    pub after: Vec<usize>,
    pub worker: Worker,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum Worker {
    Member(MemberId),
    /// An agent that works in a new session.
    Agent(AgentId),
    /// A mission's orchestrator, making the plan.
    Planner,
    /// A mission's orchestrator, writing the closing summary.
    Summariser,
}

impl Worker {
    pub fn is_orchestrator(&self) -> bool {
        matches!(self, Self::Planner | Self::Summariser)
    }
}

/// How a step or a whole dispatch ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum WorkOutcome {
    Completed,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum StepStage {
    #[default]
    Waiting,
    Underway,
    Over(WorkOutcome),
    /// The step failed or was stopped, and a person let the rest continue without it.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub run: RunId,
    pub session: SessionKey,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StepProgress {
    pub stage: StepStage,
    pub attempts: Vec<Attempt>,
    /// The latest run was asked to stop because it took too long.
    pub timed_out: bool,
    /// Why the step failed, if its run does not record that.
    pub error: Option<String>,
    /// The latest run completed without something that it asked to do.
    pub is_incomplete: bool,
    /// How often a failed check has gone back to it since a person last started it.
    pub times_sent_back: u32,
    /// Set if a person has edited the prompt. It holds the prompt from before the edit, which may itself be `None`.
    pub(super) unedited: Option<Option<String>>,
}

/// Ties a run to a step of a dispatch. It only refers to the goal and to earlier results; their text is filled in when
/// the run is sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StepContext {
    pub dispatch: DispatchId,
    pub worker: Worker,
    pub inputs: Vec<StepInput>,
}

/// A predecessor's number, and the run that has its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StepInput {
    pub step: usize,
    pub run_id: RunId,
}
