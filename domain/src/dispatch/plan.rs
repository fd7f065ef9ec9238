//! A mission's plan: finding it in what the orchestrator wrote, and making steps of it.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use utoipa::ToSchema;

use super::{Step, Worker};
use crate::agent::Library;
use crate::aggregate::{name, within};
use crate::{Refusal, graph};

pub const MAX_TASKS: usize = 30;
const MAX_REPLY: usize = 500_000;
const MAX_ID: usize = 100;
const MAX_TITLE: usize = 200;
pub(super) const MAX_PROMPT: usize = 50_000;
/// Each try can read the whole reply, so the openings that turn out not to be JSON are counted.
const MAX_FALSE_STARTS: usize = 100;

#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PlannedTask {
    #[schema(value_type = String)]
    id: TaskName,
    title: Option<String>,
    prompt: String,
    #[serde(alias = "depends_on")]
    #[schema(value_type = Option<Vec<String>>)]
    depends_on: Option<Vec<TaskName>>,
    /// An agent's name or specialty. Without one, the task's words choose.
    persona: Option<String>,
}

/// Models number their tasks as often as they name them.
#[derive(Debug, Clone, PartialEq)]
struct TaskName(String);

impl<'de> Deserialize<'de> for TaskName {
    fn deserialize<D: Deserializer<'de>>(field: D) -> Result<Self, D::Error> {
        match Value::deserialize(field)? {
            Value::String(text) => Ok(Self(text.trim().to_owned())),
            Value::Number(number) => Ok(Self(number.to_string())),
            _ => Err(serde::de::Error::custom("a task's id must be a string")),
        }
    }
}

fn invalid(why: impl Into<String>) -> Refusal {
    Refusal::Invalid(why.into())
}

/// The tasks of the last plan in a reply, which may stand bare or fenced amid prose.
pub fn find_plan(reply: &str) -> Result<Vec<PlannedTask>, Refusal> {
    within("the reply", reply, MAX_REPLY)?;
    let (mut rest, mut false_starts) = (reply, 0);
    let mut found = Err(invalid("the reply has no JSON object with a list of tasks"));
    while false_starts < MAX_FALSE_STARTS
        && let Some(start) = rest.find('{')
    {
        let (candidate, inside) = (&rest[start..], &rest[start + 1..]);
        rest = inside;
        if !inside.trim_start().starts_with('"') {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(candidate).into_iter::<Value>();
        match values.next() {
            Some(Ok(mut object)) => {
                rest = &candidate[values.byte_offset()..];
                found = object.get_mut("tasks").map(Value::take).map_or(found, Ok);
            }
            Some(Err(error)) if inside.trim_start().starts_with("\"tasks\"") => {
                (found, false_starts) =
                    (Err(invalid(format!("the plan is not valid JSON: {error}"))), false_starts + 1);
            }
            _ => false_starts += 1,
        }
    }
    let Value::Array(tasks) = found? else { return Err(invalid("tasks is not a list")) };
    let read = |(number, task): (usize, Value)| {
        let brief = |error: serde_json::Error| error.to_string().chars().take(200).collect::<String>();
        serde_json::from_value(task).map_err(|error| invalid(format!("task {number}: {}", brief(error))))
    };
    (1..).zip(tasks).map(read).collect()
}

/// The steps that follow the planning, which is step 0: one for each task, and then the summary.
pub fn steps_of(tasks: &[PlannedTask], library: &Library) -> Result<Vec<Step>, Refusal> {
    if !(1..=MAX_TASKS).contains(&tasks.len()) {
        return Err(invalid(format!("the plan has {} tasks; it must have 1 to {MAX_TASKS}", tasks.len())));
    }
    let after = dependencies(tasks)?;
    let named = |task: &PlannedTask| Some(library.find(task.persona.as_deref()?)?.0.clone());
    let words = |task: &PlannedTask| format!("{} {}", task.title.as_deref().unwrap_or_default(), task.prompt);
    let open: Vec<_> = tasks.iter().filter(|task| named(task).is_none()).map(words).collect();
    let mut suited = library.share_out(&open, tasks.iter().filter_map(named).collect()).into_iter();
    let mut steps = Vec::new();
    for (task, after) in tasks.iter().zip(after) {
        let id = task.id.0.clone();
        let title = name(&format!("the title of {id}"), task.title.clone(), MAX_TITLE)?.unwrap_or_else(|| id.clone());
        let prompt = name(&format!("the prompt of {id}"), Some(task.prompt.clone()), MAX_PROMPT)?;
        let prompt = prompt.ok_or_else(|| invalid(format!("the task {id} has no prompt")))?;
        let agent = named(task).or_else(|| suited.next()?);
        let worker = Worker::Agent(agent.ok_or_else(|| invalid("the mission's agents have all been deleted"))?);
        steps.push(Step { id, title, prompt: Some(prompt), after: after.iter().map(|on| on + 1).collect(), worker });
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

pub fn planning() -> Step {
    Step { id: "plan".into(), title: "Plan".into(), prompt: None, after: Vec::new(), worker: Worker::Planner }
}

fn dependencies(tasks: &[PlannedTask]) -> Result<Vec<Vec<usize>>, Refusal> {
    let number = |id: &TaskName| tasks.iter().position(|task| task.id == *id);
    let mut after = Vec::new();
    for (index, task) in tasks.iter().enumerate() {
        let id = name("a task's id", Some(task.id.0.clone()), MAX_ID)?.ok_or_else(|| invalid("a task has no id"))?;
        if number(&task.id) != Some(index) {
            return Err(invalid(format!("two tasks have the id {id}")));
        }
        let mut own = Vec::new();
        for on in task.depends_on.iter().flatten() {
            within("an id in dependsOn", &on.0, MAX_ID)?;
            let unknown = || invalid(format!("the task {id} depends on {}, which is not in the plan", on.0));
            own.extend(Some(number(on).ok_or_else(unknown)?).filter(|on| !own.contains(on)));
        }
        after.push(own);
    }
    match graph::cycle(&after) {
        Some(cycle) => {
            let ids: Vec<_> = cycle.iter().chain(cycle.first()).map(|&task| tasks[task].id.0.as_str()).collect();
            Err(invalid(format!("the tasks depend on each other in a cycle: {}", ids.join(" → "))))
        }
        None => Ok(after),
    }
}
