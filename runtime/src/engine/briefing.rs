//! What a step's model is told beside its task: its part in the whole, and its predecessors' results.
//!
//! A run records only what to look up. To reword a released text, keep the old one for the runs that were sent it.

use studio_domain::agent::Persona;
use studio_domain::crew::{Charter, Member, Role};
use studio_domain::dispatch::{Briefing, MAX_TASKS, Mission, Purpose, Strategy, Worker};
use studio_domain::{AgentId, Position};
use studio_projections::Reader;
use studio_projections::crews::CrewRow;
use studio_projections::dispatches::DispatchRow;

use crate::runs::shorten;
use crate::{Error, Result, Studio};

const UNATTENDED: &str = "Nobody is there to answer questions: make sensible assumptions, and state them. Your reply \
    is passed on as your result, so let it stand on its own, and say plainly what you did not finish.";

const PLANNING: &str = r#"You are the orchestrator of a mission. Split the user's goal into tasks for worker agents. Do not carry them out yourself.

Reply with one JSON object:

{"tasks": [{"id": "short-name", "title": "A few words", "prompt": "All that the worker needs to know", "dependsOn": ["another-id"], "persona": "an agent's name"}]}

A worker sees the goal, its own prompt and the results of the tasks that it depends on, and nothing else. Say in each prompt what to produce. Use as few tasks as the goal needs, and leave out dependsOn where a task needs no other's result, so that it runs alongside. There can be no cycle. You will write the closing summary yourself, so plan no task for it."#;

const SUMMARISING: &str = "You are the orchestrator of a mission that you planned. From the workers' results, tell \
    the user in Markdown what was achieved, where to find it, and what is left open. Claim nothing that the results \
    do not show. Write in the language of the goal, and use no tools.";

async fn dispatch(reader: &Reader<'_>, briefing: &Briefing) -> Result<DispatchRow> {
    let row = reader.get(briefing.dispatch.as_str()).await?;
    row.ok_or_else(|| Error::Internal(format!("a run is a step of {}, which does not exist", briefing.dispatch)))
}

impl Studio {
    /// The persona, with a member's own prompt in place of its agent's, and then the step's part.
    pub(crate) async fn brief(
        &self,
        briefing: &Briefing,
        mut persona: Option<Persona>,
        requested: Position,
    ) -> Result<String> {
        let reader = self.projections.read_at(requested).patiently();
        let DispatchRow { id, order, .. } = dispatch(&reader, briefing).await?;
        let goal = &order.goal;
        let part = match (&order.purpose, &briefing.worker) {
            (Purpose::Crew { crew, strategy, .. }, Worker::Member(member)) => {
                let charter = reader.get::<CrewRow>(crew.as_str()).await?.map(|row| row.charter).unwrap_or_default();
                let member = charter.member(member.as_str());
                if let (Some(persona), Some(own)) = (&mut persona, member.and_then(|member| member.post.prompt.clone()))
                {
                    persona.prompt = own;
                }
                in_crew(&charter, member, *strategy, goal)
            }
            (Purpose::Mission(mission), Worker::Planner) => {
                let agents = reader.library().await?.narrowed_to(&mission.agents);
                planning(mission, &mission.folder(&id, goal), order.max_parallel, &agents.0)
            }
            (Purpose::Mission(_), Worker::Summariser) => format!("{SUMMARISING}\n\nThe mission's goal:\n\n{goal}"),
            (Purpose::Mission(mission), _) => format!(
                "You are one of the workers on a mission. Do your own task, and leave the rest to the others. Put any \
                 file that you make under {}, and use absolute paths. {UNATTENDED}\n\nThe mission's goal:\n\n{goal}",
                mission.folder(&id, goal)
            ),
            _ => format!("You have been assigned a card on the user's board. Do what it asks. {UNATTENDED}"),
        };
        Ok(persona.map_or_else(|| part.clone(), |persona| format!("{}\n\n{part}", persona.instructions())))
    }

    /// What goes before a step's task. Where the results are more than `room` bytes, the longest are cut.
    pub(crate) async fn results_for(&self, briefing: &Briefing, requested: Position, room: usize) -> Result<String> {
        if briefing.inputs.is_empty() {
            return Ok(String::new());
        }
        let reader = self.projections.read_at(requested).patiently();
        let titles = dispatch(&reader, briefing).await?.titles;
        let turns = reader.turns_of(briefing.inputs.iter().map(|input| &input.run_id).collect()).await?;
        let output = |run| turns.get(run).map(|turn| turn.output()).unwrap_or_default();
        let results: Vec<_> =
            briefing.inputs.iter().map(|input| (titles.get(input.step), output(&input.run_id))).collect();
        let share = fair_share(results.iter().map(|(_, output)| output.len()).collect(), room);
        let part = |(title, output): &(Option<&String>, String)| {
            format!("<result of={:?}>\n{}\n</result>\n\n", title.map_or("", String::as_str), shorten(output, share))
        };
        let parts: String = results.iter().map(part).collect();
        Ok(format!("These are the results of the steps before yours.\n\n{parts}Your task:\n\n"))
    }
}

/// The length to cut each to, so that together they fit and the short ones stay whole.
fn fair_share(mut lengths: Vec<usize>, mut room: usize) -> usize {
    lengths.sort_unstable();
    for (index, length) in lengths.iter().enumerate() {
        let share = room / (lengths.len() - index);
        if *length > share {
            return share;
        }
        room -= length;
    }
    usize::MAX
}

fn in_crew(
    Charter { name, goal: purpose, .. }: &Charter,
    member: Option<&Member>,
    strategy: Strategy,
    goal: &str,
) -> String {
    let role = match member.map(|member| member.post.role).unwrap_or_default() {
        Role::Coordinator => {
            "its coordinator: keep the whole in view, decide what matters most, and bring the parts together"
        }
        Role::Executor => "an executor: do the work itself",
        Role::Reviewer => "a reviewer: check the work, and say what is wrong or missing before what is good",
        Role::Specialist => "a specialist: keep to what your own field has to say about the work",
    };
    let mut parts = vec![format!("You are working in the crew “{name}”, as {role}. {UNATTENDED}")];
    parts.extend((!purpose.is_empty() && purpose != goal).then(|| format!("What the crew is for:\n\n{purpose}")));
    parts.extend((strategy == Strategy::Dag).then(|| format!("Your task is one step towards this goal:\n\n{goal}")));
    parts.join("\n\n")
}

fn planning(mission: &Mission, folder: &str, at_once: usize, agents: &[(AgentId, Persona)]) -> String {
    let line =
        |(_, Persona { name, role, tags, .. }): &(AgentId, Persona)| format!("\n- {name}, {role}: {}", tags.join(", "));
    let agents: String = agents.iter().map(line).collect();
    let supervised = if mission.supervised { " A person approves each of their tool calls." } else { "" };
    format!(
        "{PLANNING}\n\nA plan has {MAX_TASKS} tasks at most, of which {at_once} can run at a time. Workers put their \
         files under {folder}.{supervised}\n\nThe agents:{agents}"
    )
}
