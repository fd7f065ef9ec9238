//! A crew's workflow: tasks on a canvas, and which needs which.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, within};
use crate::crew::Member;
use crate::dispatch::{Step, Worker};
use crate::event::events;
use crate::{CrewId, MemberId, Refusal, StreamId, graph};

const MAX_NODES: usize = 500;
const MAX_EDGES: usize = 2000;
const MAX_STEPS: usize = 1000;
const MAX_ID: usize = 100;
const MAX_LABEL: usize = 200;
const MAX_PROMPT: usize = 50_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = WorkflowTask)]
pub struct Node {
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
pub struct Edge {
    pub from: String,
    pub to: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Graph {
    pub tasks: Vec<Node>,
    pub edges: Vec<Edge>,
}

events! {
    pub enum WorkflowEvent {
        /// Only an imported one has an `id` other than its crew's.
        "workflow.saved" text("graph.tasks.label", "graph.tasks.prompt")
            => Saved { graph: Graph, id: Option<String> },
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

    fn decide(&self, event: WorkflowEvent) -> Result<Vec<WorkflowEvent>, Refusal> {
        if let WorkflowEvent::Saved { graph, .. } = &event {
            graph.dependencies()?;
        }
        Ok(vec![event])
    }

    fn evolve(&mut self, _: WorkflowEvent) {}
}

fn invalid<T>(why: String) -> Result<T, Refusal> {
    Err(Refusal::Invalid(why))
}

impl Node {
    fn title(&self) -> &str {
        Some(self.label.trim()).filter(|label| !label.is_empty()).unwrap_or(&self.id)
    }
}

impl Graph {
    /// For each task, the numbers of those that come before it.
    pub(crate) fn dependencies(&self) -> Result<Vec<Vec<usize>>, Refusal> {
        if self.tasks.len() > MAX_NODES || self.edges.len() > MAX_EDGES {
            return invalid(format!("a workflow has {MAX_NODES} tasks and {MAX_EDGES} edges at most"));
        }
        let mut numbers = HashMap::new();
        for (number, Node { id, label, prompt, assignee_id, .. }) in self.tasks.iter().enumerate() {
            within("a task's id", id, MAX_ID)?;
            within("a task's assigneeId", assignee_id.as_ref().map_or("", MemberId::as_str), MAX_ID)?;
            within("a task's label", label, MAX_LABEL)?;
            within("a task's prompt", prompt, MAX_PROMPT)?;
            if id.is_empty() || numbers.insert(id, number).is_some() {
                return invalid(format!("tasks: each needs an id of its own, and “{id}” is not one"));
            }
        }
        let number = |id: &String| {
            within("an edge's end", id, MAX_ID)?;
            numbers.get(id).map_or_else(|| invalid(format!("edges: there is no task {id}")), |number| Ok(*number))
        };
        let mut after = vec![Vec::new(); self.tasks.len()];
        for Edge { from, to } in &self.edges {
            let (first, then) = (number(from)?, number(to)?);
            if after[then].contains(&first) {
                return invalid(format!("edges: the edge from {from} to {to} is there twice"));
            }
            after[then].push(first);
        }
        if graph::cycle(&after).is_some() { invalid("Workflow contains a cycle".into()) } else { Ok(after) }
    }

    /// A step for each task and each member that it is assigned to.
    pub fn steps(&self, members: &[Member]) -> Result<Vec<Step>, Refusal> {
        if self.tasks.is_empty() {
            return invalid("strategy: this crew's workflow has no tasks".into());
        }
        let (mut steps, mut spans) = (Vec::new(), Vec::new());
        for node in &self.tasks {
            let first = steps.len();
            let is_meant = |member: &&Member| node.assignee_id.as_ref().is_none_or(|id| *id == member.id);
            steps.extend(members.iter().filter(is_meant).map(|member| Step {
                id: node.id.clone(),
                title: node.title().to_owned(),
                prompt: Some(if node.prompt.trim().is_empty() { node.title() } else { node.prompt.trim() }.to_owned()),
                after: Vec::new(),
                worker: Worker::Member(member.id.clone()),
            }));
            if steps.len() == first {
                return invalid(format!("the task “{}” is assigned to someone who is not in the crew", node.title()));
            }
            spans.push(first..steps.len());
        }
        if steps.len() > MAX_STEPS {
            return invalid(format!("this workflow comes to {} steps; the limit is {MAX_STEPS}", steps.len()));
        }
        for (span, after) in spans.iter().zip(self.dependencies()?) {
            let after: Vec<_> = after.into_iter().flat_map(|on| spans[on].clone()).collect();
            steps[span.clone()].iter_mut().for_each(|step| step.after.clone_from(&after));
        }
        Ok(steps)
    }

    /// For another crew. `old` are the ids that its members had in this graph, in their order.
    pub fn reassigned(mut self, old: &[Option<&MemberId>], new: &[Member]) -> Self {
        for assignee in self.tasks.iter_mut().filter_map(|node| node.assignee_id.as_mut()) {
            if let Some((_, counterpart)) = old.iter().zip(new).find(|(id, _)| **id == Some(&*assignee)) {
                *assignee = counterpart.id.clone();
            }
        }
        self
    }
}
