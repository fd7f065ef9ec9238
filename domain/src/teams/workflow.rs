//! A crew's workflow: tasks on a canvas, and which needs which.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::crew::Member;
use super::dispatch::{Step, Worker};
use super::graph;
use crate::aggregate::{aggregate, check_length};
use crate::event::events;
use crate::{CommandError, CrewId, MemberId, StreamId, problem};

const MAX_NODES: usize = 500;
const MAX_EDGES: usize = 2000;
const MAX_STEPS: usize = 1000;
const MAX_ID: usize = 100;
const MAX_LABEL: usize = 200;
const MAX_PROMPT: usize = 50_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorkflowTask)]
pub struct WorkflowNode {
    pub id: String,
    #[serde(default)]
    #[schema(required)]
    pub label: String,
    #[serde(default)]
    #[schema(required)]
    pub prompt: String,
    /// Null for all members.
    #[schema(required)]
    pub assignee_id: Option<MemberId>,
    #[serde(default)]
    #[schema(required)]
    pub x: f64,
    #[serde(default)]
    #[schema(required)]
    pub y: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = WorkflowEdge)]
pub struct WorkflowEdge {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct WorkflowGraph {
    pub tasks: Vec<WorkflowNode>,
    pub edges: Vec<WorkflowEdge>,
}

events! {
    pub enum WorkflowEvent, WorkflowEventType {
        /// Only an imported workflow has an `id` that differs from its crew's.
        "workflow.saved"
            text("graph.tasks.label", "graph.tasks.prompt")
            safe("graph.edges.from", "graph.edges.to", "graph.tasks.id", "id")
            => Saved { graph: WorkflowGraph, id: Option<String> },
        "workflow.deleted" => Deleted {},
    }
}

/// Each event replaces all before it, so there is nothing to load.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Workflow;

aggregate!(Workflow, "workflow", WorkflowEvent, WorkflowEvent);

impl Workflow {
    pub fn stream(crew: &CrewId) -> StreamId<Self> {
        StreamId::new(crew.as_str(), None)
    }

    fn decide(&self, event: WorkflowEvent) -> Result<Vec<WorkflowEvent>, CommandError> {
        if let WorkflowEvent::Saved { graph, .. } = &event {
            graph.dependencies()?;
        }
        Ok(vec![event])
    }

    fn evolve(&mut self, _: WorkflowEvent) {}
}

impl WorkflowNode {
    fn title(&self) -> &str {
        let label = self.label.trim();
        if label.is_empty() { &self.id } else { label }
    }
}

impl WorkflowGraph {
    /// For each task, the numbers of those that come before it.
    pub(crate) fn dependencies(&self) -> Result<Vec<Vec<usize>>, CommandError> {
        if self.tasks.len() > MAX_NODES || self.edges.len() > MAX_EDGES {
            return Err(CommandError::Invalid(problem::workflow_too_large(MAX_NODES, MAX_EDGES)));
        }
        let mut numbers = HashMap::new();
        for (number, WorkflowNode { id, label, prompt, assignee_id, .. }) in self.tasks.iter().enumerate() {
            check_length("a task's id", id, MAX_ID)?;
            check_length("a task's assigneeId", assignee_id.as_ref().map_or("", MemberId::as_str), MAX_ID)?;
            check_length("a task's label", label, MAX_LABEL)?;
            check_length("a task's prompt", prompt, MAX_PROMPT)?;
            if id.is_empty() || numbers.insert(id, number).is_some() {
                return Err(CommandError::Invalid(problem::task_id_not_unique(id).about("tasks")));
            }
        }
        let number = |id: &String| {
            check_length("an edge's end", id, MAX_ID)?;
            numbers.get(id).copied().ok_or_else(|| CommandError::Invalid(problem::link_to_nothing(id).about("edges")))
        };
        let mut after = vec![Vec::new(); self.tasks.len()];
        for WorkflowEdge { from, to } in &self.edges {
            let first = number(from)?;
            let then = number(to)?;
            if after[then].contains(&first) {
                return Err(CommandError::Invalid(problem::link_twice(from, to).about("edges")));
            }
            after[then].push(first);
        }
        if graph::find_cycle(&after).is_some() {
            Err(CommandError::Invalid(problem::workflow_cycle()))
        } else {
            Ok(after)
        }
    }

    /// A step for each task and each member that it is assigned to.
    pub fn steps(&self, members: &[Member]) -> Result<Vec<Step>, CommandError> {
        if self.tasks.is_empty() {
            return Err(CommandError::Invalid(problem::workflow_empty().about("strategy")));
        }
        let mut steps = Vec::new();
        let mut spans = Vec::new();
        for node in &self.tasks {
            let first = steps.len();
            let is_assigned = |member: &&Member| node.assignee_id.as_ref().is_none_or(|id| *id == member.id);
            steps.extend(members.iter().filter(is_assigned).map(|member| Step {
                id: node.id.clone(),
                title: node.title().to_owned(),
                prompt: Some(if node.prompt.trim().is_empty() { node.title() } else { node.prompt.trim() }.to_owned()),
                after: Vec::new(),
                worker: Worker::Member(member.id.clone()),
            }));
            if steps.len() == first {
                return Err(CommandError::Invalid(problem::step_unstaffed(node.title())));
            }
            spans.push(first..steps.len());
        }
        if steps.len() > MAX_STEPS {
            return Err(CommandError::Invalid(problem::workflow_too_many_steps(steps.len(), MAX_STEPS)));
        }
        for (span, after) in spans.iter().zip(self.dependencies()?) {
            let after: Vec<_> = after.into_iter().flat_map(|dependency| spans[dependency].clone()).collect();
            for step in &mut steps[span.clone()] {
                step.after.clone_from(&after);
            }
        }
        Ok(steps)
    }

    /// Reassigns the tasks to another crew's members. `old` holds the id that each of the `new` members had in this
    /// graph.
    pub fn reassigned(mut self, old: &[Option<&MemberId>], new: &[Member]) -> Self {
        for assignee in self.tasks.iter_mut().filter_map(|node| node.assignee_id.as_mut()) {
            if let Some((_, counterpart)) = old.iter().zip(new).find(|(id, _)| **id == Some(&*assignee)) {
                *assignee = counterpart.id.clone();
            }
        }
        self
    }
}
