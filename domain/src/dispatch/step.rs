//! One step of a dispatch, and how far it has got.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{AgentId, DispatchId, MemberId, RunId, SessionKey};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Its workflow node's or plan task's. A node that all members work on is several steps.
    pub id: String,
    pub title: String,
    /// Without one, its task is the dispatch's goal.
    pub prompt: Option<String>,
    /// The numbers of the steps whose results it needs.
    pub after: Vec<usize>,
    pub worker: Worker,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "id", rename_all = "snake_case")]
pub enum Worker {
    Member(MemberId),
    /// In a session of its own.
    Agent(AgentId),
    /// A mission's orchestrator, at its start and at its end.
    Planner,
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
pub enum Ending {
    Completed,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    #[default]
    Waiting,
    Underway,
    Over(Ending),
    /// It had failed or was stopped, and a person let the rest go on without it.
    Skipped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub run: RunId,
    pub session: SessionKey,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub stage: Stage,
    pub attempts: Vec<Attempt>,
    /// Its latest run was told to stop, for taking too long.
    pub timed_out: bool,
    /// Why it failed, where its run does not say.
    pub error: Option<String>,
    /// Its latest run completed without something that it asked to do.
    pub is_incomplete: bool,
    /// If a person has edited its prompt, the one that it had before. That may be none.
    pub(super) unedited: Option<Option<String>>,
}

/// What makes a run a step. Goals and results are named here, and put into words when the run is sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Briefing {
    pub dispatch: DispatchId,
    pub worker: Worker,
    pub inputs: Vec<Input>,
}

/// A predecessor's number, and the run that has its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    pub step: usize,
    pub run_id: RunId,
}
