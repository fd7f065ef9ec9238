//! What a step's model is told beside its task: its part in the whole, and its predecessors' results.
//!
//! A run records only references, and these texts are added again when it is read back. To reword a text that has been
//! released, keep the old one for the runs that were sent it.

use studio_domain::teams::agent::Persona;
use studio_domain::teams::crew::{CrewRole, CrewSpec, Member};
use studio_domain::teams::dispatch::{DispatchPurpose, MAX_TASKS, Mission, StepContext, Strategy, Worker};
use studio_domain::{AgentId, Position};
use studio_projections::Reader;
use studio_projections::teams::crews::CrewRow;
use studio_projections::teams::dispatches::DispatchRow;

use crate::chat::model_input::history::shorten;
use crate::{Context, Error, Result};

const UNATTENDED: &str = "Nobody is there to answer questions: make sensible assumptions, and state them. Your reply \
    is passed on as your result, so let it stand on its own, and say plainly what you did not finish.";

const PLANNING: &str = "You are the orchestrator of a mission. Split the user's goal into tasks for worker agents. \
Do not carry them out yourself.

Reply with one JSON object:

{\"tasks\": [{\"id\": \"short-name\", \"title\": \"A few words\", \"prompt\": \"All that the worker needs to know\", \
\"dependsOn\": [\"another-id\"], \"persona\": \"an agent's name\"}]}

A worker sees the goal, its own prompt and the results of the tasks that it depends on, and nothing else. Say in each \
prompt what to produce. Use as few tasks as the goal needs, and leave out dependsOn where a task needs no other's \
result, so that it runs alongside. There can be no cycle. You will write the closing summary yourself, so plan no task \
for it.";

const SUMMARISING: &str = "You are the orchestrator of a mission that you planned. From the workers' results, tell \
    the user in Markdown what was achieved, where to find it, and what is left open. Claim nothing that the results \
    do not show. Write in the language of the goal, and use no tools.";

async fn find_dispatch(reader: &Reader<'_>, step_context: &StepContext) -> Result<DispatchRow> {
    let row = reader.get(step_context.dispatch.as_str()).await?;
    row.ok_or_else(|| Error::Internal(format!("a run is a step of {}, which does not exist", step_context.dispatch)))
}

/// A step's instructions: the persona, with a member's own prompt in place of its agent's, followed by the step's role.
pub(crate) async fn step_instructions(
    ctx: &Context,
    step_context: &StepContext,
    mut persona: Option<Persona>,
    requested: Position,
) -> Result<String> {
    let reader = ctx.read_at(requested).without_timeout();
    let DispatchRow { id, spec, .. } = find_dispatch(&reader, step_context).await?;
    let goal = &spec.goal;
    let folder_of = |mission: &Mission| match spec.project {
        Some(_) => "the folder that each is given".to_owned(),
        None => mission.folder(&id, goal),
    };
    let part = match (&spec.purpose, &step_context.worker) {
        (DispatchPurpose::Crew { crew, strategy, .. }, Worker::Member(member)) => {
            let crew_spec = reader.get::<CrewRow>(crew.as_str()).await?.map(|row| row.spec).unwrap_or_default();
            let member = crew_spec.member(member.as_str());
            if let (Some(persona), Some(member_prompt)) =
                (&mut persona, member.and_then(|member| member.spec.prompt.clone()))
            {
                persona.prompt = member_prompt;
            }
            crew_instructions(&crew_spec, member, *strategy, goal)
        }
        (DispatchPurpose::Mission(mission), Worker::Planner) => {
            let agents = reader.agent_catalog().await?.narrowed_to(&mission.agents);
            planning_instructions(mission, &folder_of(mission), spec.max_parallel, &agents.0)
        }
        (DispatchPurpose::Mission(_), Worker::Summariser) => format!("{SUMMARISING}\n\nThe mission's goal:\n\n{goal}"),
        (DispatchPurpose::Mission(_), _) if spec.project.is_some() => format!(
            "You are one of the workers on a mission. Do your own task, and leave the rest to the others. {UNATTENDED}\
             \n\nThe mission's goal:\n\n{goal}"
        ),
        (DispatchPurpose::Mission(mission), _) => format!(
            "You are one of the workers on a mission. Do your own task, and leave the rest to the others. Put any \
                 file that you make under {}, and use absolute paths. {UNATTENDED}\n\nThe mission's goal:\n\n{goal}",
            mission.folder(&id, goal)
        ),
        _ => format!("You have been assigned a card on the user's board. Do what it asks. {UNATTENDED}"),
    };
    Ok(persona.map_or_else(|| part.clone(), |persona| format!("{}\n\n{part}", persona.instructions())))
}

/// What goes before a step's task. Where the results are more than `max_bytes` bytes, the longest are cut.
pub(crate) async fn results_for(
    ctx: &Context,
    step_context: &StepContext,
    requested: Position,
    max_bytes: usize,
) -> Result<String> {
    if step_context.inputs.is_empty() {
        return Ok(String::new());
    }
    let reader = ctx.read_at(requested).without_timeout();
    let titles = find_dispatch(&reader, step_context).await?.titles;
    let turns = reader.turns_of(step_context.inputs.iter().map(|input| &input.run_id).collect()).await?;
    let output = |run| turns.get(run).map(|turn| turn.output()).unwrap_or_default();
    let results: Vec<_> =
        step_context.inputs.iter().map(|input| (titles.get(input.step), output(&input.run_id))).collect();
    let share = fair_share(results.iter().map(|(_, output)| output.len()).collect(), max_bytes);
    let part = |(title, output): &(Option<&String>, String)| {
        format!("<result of={:?}>\n{}\n</result>\n\n", title.map_or("", String::as_str), shorten(output, share))
    };
    let parts: String = results.iter().map(part).collect();
    Ok(format!("These are the results of the steps before yours.\n\n{parts}Your task:\n\n"))
}

/// The length to cut each to, so that together they fit and the short ones stay whole.
fn fair_share(mut lengths: Vec<usize>, mut max_bytes: usize) -> usize {
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = max_bytes / (lengths.len() - index);
        if *length > share {
            return share;
        }
        max_bytes -= length;
    }
    usize::MAX
}

fn crew_instructions(
    CrewSpec { name, goal: purpose, .. }: &CrewSpec,
    member: Option<&Member>,
    strategy: Strategy,
    goal: &str,
) -> String {
    let role = match member.map(|member| member.spec.role).unwrap_or_default() {
        CrewRole::Coordinator => {
            "its coordinator: keep the whole in view, decide what matters most, and bring the parts together"
        }
        CrewRole::Executor => "an executor: do the work itself",
        CrewRole::Reviewer => "a reviewer: check the work, and say what is wrong or missing before what is good",
        CrewRole::Specialist => "a specialist: keep to what your own field has to say about the work",
    };
    let mut parts = vec![format!("You are working in the crew “{name}”, as {role}. {UNATTENDED}")];
    if !purpose.is_empty() && purpose != goal {
        parts.push(format!("What the crew is for:\n\n{purpose}"));
    }
    if strategy == Strategy::Dag {
        parts.push(format!("Your task is one step towards this goal:\n\n{goal}"));
    }
    parts.join("\n\n")
}

fn planning_instructions(
    mission: &Mission,
    folder: &str,
    max_parallel: usize,
    agents: &[(AgentId, Persona)],
) -> String {
    let line =
        |(_, Persona { name, role, tags, .. }): &(AgentId, Persona)| format!("\n- {name}, {role}: {}", tags.join(", "));
    let agents: String = agents.iter().map(line).collect();
    let supervised = if mission.supervised { " A person approves each of their tool calls." } else { "" };
    format!(
        "{PLANNING}\n\nA plan has {MAX_TASKS} tasks at most, of which {max_parallel} can run at a time. Workers \
         put their files under {folder}.{supervised}\n\nThe agents:{agents}"
    )
}
