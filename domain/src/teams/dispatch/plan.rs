//! A mission's plan: finding it in what the orchestrator wrote, and making steps of it.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use utoipa::ToSchema;

use super::step::{Step, Worker};
use crate::aggregate::{check_length, trimmed_name};
use crate::teams::agent::AgentCatalog;
use crate::teams::graph;
use crate::{CommandError, Problem, problem};

pub const MAX_TASKS: usize = 30;
const MAX_REPLY: usize = 500_000;
const MAX_ID: usize = 100;
const MAX_TITLE: usize = 200;
pub(super) const MAX_PROMPT: usize = 50_000;
/// Each attempt to parse can read the whole reply, so the number of failed attempts is limited.
const MAX_FALSE_STARTS: usize = 100;

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlannedTask {
    #[schema(value_type = String)]
    id: PlannedTaskId,
    title: Option<String>,
    prompt: String,
    #[serde(alias = "depends_on")]
    #[schema(value_type = Option<Vec<String>>)]
    depends_on: Option<Vec<PlannedTaskId>>,
    /// An agent's name or specialty. Without one, the agent is chosen by the words of the task.
    persona: Option<String>,
}

/// A task's id. Models give these as numbers as often as strings.
#[derive(Debug, Clone, PartialEq)]
struct PlannedTaskId(String);

impl<'de> Deserialize<'de> for PlannedTaskId {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        match Value::deserialize(field)? {
            Value::String(text) => Ok(Self(text.trim().to_owned())),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err(serde::de::Error::custom("a task's id must be a string")),
        }
    }
}

/// The tasks of the last plan in a reply. The plan may be bare or in a code fence, with prose around it.
pub fn find_plan(reply: &str) -> Result<Vec<PlannedTask>, CommandError> {
    check_length("the reply", reply, MAX_REPLY)?;
    let mut rest = reply;
    let mut false_starts = 0;
    let mut found = Err(CommandError::Invalid(problem::no_plan_in_reply()));
    while false_starts < MAX_FALSE_STARTS
        && let Some(start) = rest.find('{')
    {
        let candidate = &rest[start..];
        let inside = &rest[start + 1..];
        rest = inside;
        if !inside.trim_start().starts_with('"') {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(candidate).into_iter::<Value>();
        match values.next() {
            Some(Ok(mut object)) => {
                rest = &candidate[values.byte_offset()..];
                if let Some(tasks) = object.get_mut("tasks") {
                    found = Ok(tasks.take());
                }
            }
            Some(Err(error)) if inside.trim_start().starts_with("\"tasks\"") => {
                found = Err(CommandError::Invalid(problem::plan_not_json(&error)));
                false_starts += 1;
            }
            _ => false_starts += 1,
        }
    }
    let Value::Array(tasks) = found? else { return Err(CommandError::Invalid(problem::tasks_not_a_list())) };
    let read = |(number, task): (usize, Value)| {
        let brief = |error: serde_json::Error| error.to_string().chars().take(200).collect::<String>();
        serde_json::from_value(task)
            .map_err(|error| CommandError::Invalid(Problem::from_text(format!("task {number}: {}", brief(error)))))
    };
    (1..).zip(tasks).map(read).collect()
}

/// The steps that follow the planning, which is step 0: one for each task, and then the summary.
pub fn steps_for_plan(tasks: &[PlannedTask], catalog: &AgentCatalog) -> Result<Vec<Step>, CommandError> {
    if !(1..=MAX_TASKS).contains(&tasks.len()) {
        return Err(CommandError::Invalid(problem::plan_size(tasks.len(), MAX_TASKS)));
    }
    let after = dependencies(tasks)?;
    let named_agent = |task: &PlannedTask| Some(catalog.find(task.persona.as_deref()?)?.0.clone());
    let task_text = |task: &PlannedTask| format!("{} {}", task.title.as_deref().unwrap_or_default(), task.prompt);
    let unassigned: Vec<_> = tasks.iter().filter(|task| named_agent(task).is_none()).map(task_text).collect();
    let mut assigned = catalog.assign(&unassigned, tasks.iter().filter_map(named_agent).collect()).into_iter();
    let mut steps = Vec::new();
    for (task, after) in tasks.iter().zip(after) {
        let id = task.id.0.clone();
        let title =
            trimmed_name(&format!("the title of {id}"), task.title.clone(), MAX_TITLE)?.unwrap_or_else(|| id.clone());
        let prompt = trimmed_name(&format!("the prompt of {id}"), Some(task.prompt.clone()), MAX_PROMPT)?;
        let prompt = prompt.ok_or_else(|| CommandError::Invalid(problem::task_without_prompt(&id)))?;
        let agent = named_agent(task).or_else(|| assigned.next()?);
        let worker = Worker::Agent(agent.ok_or_else(|| CommandError::Invalid(problem::mission_agents_deleted()))?);
        steps.push(Step {
            id,
            title,
            prompt: Some(prompt),
            after: after.iter().map(|dependency| dependency + 1).collect(),
            worker,
        });
    }
    let summary = Step {
        id: "summary".into(),
        title: "Summary".into(),
        prompt: Some("The workers have finished. Write the mission's closing summary.".into()),
        after: (1..=tasks.len()).collect(),
        worker: Worker::Summariser,
    };
    Ok(steps.into_iter().chain([summary]).collect())
}

pub fn planning_step() -> Step {
    Step { id: "plan".into(), title: "Plan".into(), prompt: None, after: Vec::new(), worker: Worker::Planner }
}

fn dependencies(tasks: &[PlannedTask]) -> Result<Vec<Vec<usize>>, CommandError> {
    let number = |id: &PlannedTaskId| tasks.iter().position(|task| task.id == *id);
    let mut after = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        let id = trimmed_name("a task's id", Some(task.id.0.clone()), MAX_ID)?
            .ok_or_else(|| CommandError::Invalid(problem::task_without_id()))?;
        if number(&task.id) != Some(index) {
            return Err(CommandError::Invalid(problem::task_id_twice(&id)));
        }
        let mut prerequisites = Vec::new();
        for dependency in task.depends_on.iter().flatten() {
            check_length("an id in dependsOn", &dependency.0, MAX_ID)?;
            let unknown = || CommandError::Invalid(problem::unknown_dependency(&id, &dependency.0));
            let position = number(dependency).ok_or_else(unknown)?;
            if !prerequisites.contains(&position) {
                prerequisites.push(position);
            }
        }
        after.push(prerequisites);
    }
    match graph::find_cycle(&after) {
        Some(cycle) => {
            let ids: Vec<_> = cycle.iter().chain(cycle.first()).map(|&task| tasks[task].id.0.as_str()).collect();
            Err(CommandError::Invalid(problem::plan_cycle(ids.join(" → "))))
        }
        None => Ok(after),
    }
}
