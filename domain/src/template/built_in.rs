//! The templates that every Studio has.

use super::{Blueprint, Category, ConductorConfig, Seat};
use crate::TemplateId;
use crate::crew::Role::{self, Coordinator, Executor, Reviewer, Specialist};

struct BuiltIn {
    id: &'static str,
    icon: &'static str,
    name: &'static str,
    category: Category,
    description: &'static str,
    goal: &'static str,
    seats: &'static [(&'static str, Role)],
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
        seats: &[("luna", Executor), ("ada", Reviewer), ("kai", Coordinator)],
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
        seats: &[("luna", Executor), ("roger", Executor), ("kai", Coordinator)],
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
        seats: &[
            ("kai", Coordinator),
            ("roger", Executor),
            ("sally", Executor),
            ("max", Specialist),
            ("ada", Reviewer),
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
        seats: &[("ada", Executor), ("luna", Reviewer), ("nova", Specialist)],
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
        seats: &[("bill", Coordinator), ("luna", Executor), ("roger", Reviewer)],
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
        seats: &[("max", Coordinator), ("sally", Executor), ("kai", Executor)],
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
        seats: &[("kai", Coordinator), ("roger", Executor), ("sally", Executor), ("ada", Reviewer)],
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
        seats: &[("kai", Coordinator), ("nova", Executor)],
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
        seats: &[("kai", Coordinator), ("roger", Executor), ("ada", Reviewer)],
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
        seats: &[("ada", Reviewer), ("nova", Specialist)],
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
        seats: &[("kai", Coordinator), ("roger", Executor)],
        tags: "deploy infrastructure conductor",
        conductor: Some(ConductorConfig { max_parallel: 1, supervised: true }),
    },
];

pub fn built_in() -> impl Iterator<Item = (TemplateId, Blueprint)> {
    ALL.iter().map(|template| {
        let seat = |(persona, role): &(&str, Role)| Seat { persona: (*persona).into(), role: *role };
        let blueprint = Blueprint {
            name: template.name.into(),
            description: template.description.into(),
            icon: template.icon.into(),
            category: template.category,
            default_goal: template.goal.into(),
            default_members: template.seats.iter().map(seat).collect(),
            tags: template.tags.split(' ').map(Into::into).collect(),
            conductor_config: template.conductor,
        };
        (TemplateId::new(template.id), blueprint)
    })
}
