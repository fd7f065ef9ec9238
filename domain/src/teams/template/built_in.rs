//! The templates that every Studio has.

use super::{Category, ConductorConfig, TemplateMember, TemplateSpec};
use crate::teams::crew::CrewRole::{self, Coordinator, Executor, Reviewer, Specialist};
use crate::teams::workflow::{WorkflowEdge, WorkflowGraph, WorkflowNode};
use crate::{MemberId, TemplateId};

const COLUMN_WIDTH: f64 = 280.0;
const ROW_HEIGHT: f64 = 120.0;

struct BuiltIn {
    id: &'static str,
    icon: &'static str,
    name: &'static str,
    category: Category,
    description: &'static str,
    goal: &'static str,
    members: &'static [(&'static str, CrewRole)],
    /// Its workflow: for each step, who does it, what it is, and the numbers of the steps that it follows.
    steps: &'static [(&'static str, &'static str, &'static [usize])],
    tags: &'static str,
    conductor: Option<ConductorConfig>,
}

const ALL: [BuiltIn; 11] = [
    BuiltIn {
        id: "builtin-research-team",
        icon: "🔬",
        name: "Research Team",
        category: Category::Research,
        description: "One researches, one checks the findings, and one writes them up.",
        goal: "Research the topic, check each finding against its source, and write a short report with recommendations.",
        members: &[("luna", Executor), ("ada", Reviewer), ("kai", Coordinator)],
        steps: &[
            ("luna", "Research the topic", &[]),
            ("ada", "Check each finding against its source", &[0]),
            ("kai", "Write the report", &[0, 1]),
        ],
        tags: "research analysis reporting",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-deep-dive",
        icon: "🧐",
        name: "Deep Dive",
        category: Category::Research,
        description: "Two look into a question from different sides, and a third weighs what they found.",
        goal: "Investigate the question from two independent angles, then reconcile the findings into one answer.",
        members: &[("luna", Executor), ("roger", Executor), ("kai", Coordinator)],
        steps: &[
            ("luna", "Investigate from the evidence", &[]),
            ("roger", "Investigate from the opposing view", &[]),
            ("kai", "Reconcile the findings", &[0, 1]),
        ],
        tags: "research investigation analysis",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-fullstack-squad",
        icon: "🏗️",
        name: "Full-Stack Squad",
        category: Category::Engineering,
        description: "Interface, server, deployment and tests for one feature.",
        goal: "Deliver the feature from its data model to its interface, tested and ready to deploy.",
        members: &[
            ("kai", Coordinator),
            ("roger", Executor),
            ("sally", Executor),
            ("max", Specialist),
            ("ada", Reviewer),
        ],
        steps: &[
            ("kai", "Design the feature", &[]),
            ("roger", "Build the interface", &[0]),
            ("sally", "Build the server side", &[0]),
            ("ada", "Test and review the feature", &[1, 2]),
            ("max", "Prepare the deployment", &[3]),
        ],
        tags: "engineering fullstack feature",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-code-review",
        icon: "🔍",
        name: "Code Review Crew",
        category: Category::Engineering,
        description: "A change read for bugs, for design and for security.",
        goal: "Review the change for correctness, design and security, and list the findings by severity.",
        members: &[("ada", Executor), ("luna", Reviewer), ("nova", Specialist)],
        steps: &[],
        tags: "engineering review quality",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-content-studio",
        icon: "✍️",
        name: "Content Studio",
        category: Category::Creative,
        description: "A piece planned, researched, written and edited.",
        goal: "Write a well-sourced piece for the intended readers, edited and ready to publish.",
        members: &[("bill", Coordinator), ("luna", Executor), ("roger", Reviewer)],
        steps: &[
            ("bill", "Plan the piece", &[]),
            ("luna", "Research and write the piece", &[0]),
            ("roger", "Edit the piece", &[1]),
        ],
        tags: "creative content writing marketing",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-ops-team",
        icon: "⚙️",
        name: "Ops Team",
        category: Category::Operations,
        description: "Infrastructure examined, mended and documented.",
        goal: "Find what puts the service at risk, fix what is safe to fix, and write down the rest.",
        members: &[("max", Coordinator), ("sally", Executor), ("kai", Executor)],
        steps: &[
            ("max", "Find what puts the service at risk", &[]),
            ("sally", "Fix what is safe to fix", &[0]),
            ("kai", "Write down what was done and what is left", &[0, 1]),
        ],
        tags: "operations devops infrastructure",
        conductor: None,
    },
    BuiltIn {
        id: "builtin-sprint-team",
        icon: "⚡",
        name: "Sprint Team",
        category: Category::Operations,
        description: "A short list of work shared out, built and checked.",
        goal: "Work through the sprint's tasks in order of priority, and check each before calling it done.",
        members: &[("kai", Coordinator), ("roger", Executor), ("sally", Executor), ("ada", Reviewer)],
        steps: &[
            ("kai", "Share out the tasks between Roger and Sally", &[]),
            ("roger", "Do Roger's tasks", &[0]),
            ("sally", "Do Sally's tasks", &[0]),
            ("ada", "Check the work", &[1, 2]),
        ],
        tags: "operations sprint delivery",
        conductor: None,
    },
    BuiltIn {
        id: "conductor-research",
        icon: "🔬",
        name: "Research Mission",
        category: Category::Conductor,
        description: "A question split into lines of inquiry.",
        goal: "Research this topic and write a report that cites its sources: ",
        members: &[("kai", Coordinator), ("nova", Executor)],
        steps: &[],
        tags: "research analysis conductor",
        conductor: Some(ConductorConfig { max_parallel: 2, supervised: false }),
    },
    BuiltIn {
        id: "conductor-build",
        icon: "🏗️",
        name: "Build Mission",
        category: Category::Conductor,
        description: "Something planned, built and then tested.",
        goal: "Build this, test it, and explain how to run it: ",
        members: &[("kai", Coordinator), ("roger", Executor), ("ada", Reviewer)],
        steps: &[],
        tags: "build development conductor",
        conductor: Some(ConductorConfig { max_parallel: 2, supervised: false }),
    },
    BuiltIn {
        id: "conductor-review",
        icon: "🔍",
        name: "Review Mission",
        category: Category::Conductor,
        description: "An audit in which you approve every tool call.",
        goal: "Review this for bugs and security problems, and change nothing: ",
        members: &[("ada", Reviewer), ("nova", Specialist)],
        steps: &[],
        tags: "review audit conductor",
        conductor: Some(ConductorConfig { max_parallel: 2, supervised: true }),
    },
    BuiltIn {
        id: "conductor-deploy",
        icon: "🚀",
        name: "Deploy Mission",
        category: Category::Conductor,
        description: "One step at a time, each tool call approved by you.",
        goal: "Deploy this, check that it is healthy, and say how to roll it back: ",
        members: &[("kai", Coordinator), ("roger", Executor)],
        steps: &[],
        tags: "deploy infrastructure conductor",
        conductor: Some(ConductorConfig { max_parallel: 1, supervised: true }),
    },
];

impl BuiltIn {
    fn workflow(&self) -> Option<WorkflowGraph> {
        let id = |number: usize| format!("step-{}", number + 1);
        let mut graph = WorkflowGraph::default();
        let mut columns = Vec::<usize>::new();
        for (number, (persona, label, after)) in self.steps.iter().enumerate() {
            let column = after.iter().map(|&on| columns[on] + 1).max().unwrap_or(0);
            let row = columns.iter().filter(|other| **other == column).count();
            columns.push(column);
            graph.edges.extend(after.iter().map(|&on| WorkflowEdge { from: id(on), to: id(number) }));
            graph.tasks.push(WorkflowNode {
                id: id(number),
                label: (*label).into(),
                prompt: String::new(),
                assignee_id: Some(MemberId::new(*persona)),
                x: column as f64 * COLUMN_WIDTH,
                y: row as f64 * ROW_HEIGHT,
            });
        }
        (!graph.tasks.is_empty()).then_some(graph)
    }
}

pub fn built_in() -> impl Iterator<Item = (TemplateId, TemplateSpec)> {
    ALL.iter().map(|template| {
        let member = |(persona, role): &(&str, CrewRole)| TemplateMember {
            id: (!template.steps.is_empty()).then(|| MemberId::new(*persona)),
            persona: (*persona).into(),
            role: *role,
            ..TemplateMember::default()
        };
        let spec = TemplateSpec {
            name: template.name.into(),
            description: template.description.into(),
            icon: template.icon.into(),
            category: template.category,
            default_goal: template.goal.into(),
            default_members: template.members.iter().map(member).collect(),
            tags: template.tags.split(' ').map(Into::into).collect(),
            conductor_config: template.conductor,
            workflow: template.workflow().map(Box::new),
        };
        (TemplateId::new(template.id), spec)
    })
}
