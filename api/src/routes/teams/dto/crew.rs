//! A crew, with what its members are doing.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::gate::mode::Mode;
use studio_domain::teams::agent::{AgentCatalog, Persona};
use studio_domain::teams::crew::{self, CrewRole, CrewStatus, MemberSpec, MemberStatus};
use studio_domain::teams::workflow::WorkflowGraph;
use studio_domain::{AgentId, CrewId, MemberId, Millis, ProjectId, SessionKey};
use studio_projections::approvals::requests::unapproved_requests;
use studio_projections::teams::crews::{CrewRow, MemberActivity};
use studio_projections::teams::waiting::WaitReason;
use studio_projections::teams::workflows::WorkflowRow;
use studio_runtime::version::version_of;
use utoipa::ToSchema;

use super::appearance::{colour_class, display_name};
use crate::http::language;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Crew {
    id: CrewId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    name: String,
    goal: String,
    /// Another name for `goal`.
    description: String,
    status: CrewStatus,
    /// Null for the default.
    #[schema(required)]
    mode: Option<Mode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    project_id: Option<ProjectId>,
    created_at: Millis,
    updated_at: Millis,
    members: Vec<Member>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Member {
    id: MemberId,
    session_key: SessionKey,
    role: CrewRole,
    /// An agent's name or specialty, in lower case.
    persona: String,
    /// The agent that `persona` stands for now. A name that the library never had is Kai, and a deleted agent is null.
    #[schema(required)]
    agent_id: Option<AgentId>,
    /// The library has no agent for `persona`, so Kai does the work.
    is_stand_in: bool,
    name: String,
    emoji: String,
    display_name: String,
    role_label: String,
    color: String,
    /// The agent's own, or else `memberModel`.
    #[schema(required)]
    model: Option<String>,
    #[schema(required)]
    member_model: Option<String>,
    #[schema(required)]
    backend_override: Option<String>,
    /// Replaces the agent's system prompt.
    #[schema(required)]
    system_prompt: Option<String>,
    #[schema(required)]
    profile_name: Option<String>,
    status: MemberStatus,
    /// What it is waiting for, if it is open and not making progress.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<WaitReason>,
    /// Its last turn ended without doing something that it had asked approval for.
    incomplete: bool,
    /// The end of its last reply, or the reason why it failed.
    #[schema(required)]
    last_activity: Option<String>,
    /// The tokens of all its sessions.
    total_tokens: u64,
}

/// A member's latest activity. A failure is translated into the caller's language, but the agent's own words are not.
pub fn last_activity(activity: &MemberActivity) -> Option<String> {
    let failure = activity.turn.as_ref().and_then(|turn| turn.run.failure.as_ref());
    let translate = |latest: &String| {
        if failure.is_some_and(|failure| failure.message == *latest) {
            language::translated(latest)
        } else {
            latest.clone()
        }
    };
    activity.latest.as_ref().map(translate)
}

impl Crew {
    pub fn new(row: CrewRow, catalog: &AgentCatalog, activities: &HashMap<MemberId, MemberActivity>) -> Self {
        let member = |member: crew::Member| {
            let agent = member.resolve_agent(catalog);
            let model = member.model(catalog);
            let activity = activities.get(&member.id);
            let missing = || Persona { name: member.name(catalog), ..Persona::default() };
            let appearance = agent.map_or_else(missing, |(_, persona)| persona.clone());
            let is_stand_in = member.has_stand_in(catalog);
            let MemberSpec { persona, role, backend, model: member_model, prompt, profile } = member.spec;
            let is_named = member.agent.is_some() && member.agent.as_ref() == agent.map(|(id, _)| id);
            Member {
                id: member.id,
                session_key: member.session_key,
                role,
                persona: if is_named { appearance.name.to_lowercase() } else { persona },
                agent_id: agent.map(|(id, _)| id.clone()),
                is_stand_in,
                display_name: display_name(&appearance),
                color: colour_class(appearance.colour),
                name: appearance.name,
                emoji: appearance.emoji,
                role_label: appearance.role,
                model,
                member_model,
                backend_override: backend,
                system_prompt: prompt,
                profile_name: profile,
                status: activity.map(|activity| activity.status).unwrap_or_default(),
                waiting_for: activity.and_then(|activity| activity.session.as_ref()?.wait_reason()),
                incomplete: activity.and_then(|activity| activity.turn.as_ref()).is_some_and(|turn| {
                    turn.run.ended_at.is_some() && unapproved_requests(&turn.approvals).next().is_some()
                }),
                last_activity: activity.and_then(last_activity),
                total_tokens: activity.map_or(0, |activity| activity.tokens),
            }
        };
        Self {
            id: row.id,
            version: version_of(&row.spec),
            name: row.spec.name,
            description: row.spec.goal.clone(),
            goal: row.spec.goal,
            status: row.status,
            mode: row.spec.mode,
            project_id: row.spec.project.clone(),
            created_at: row.created_at,
            updated_at: row.updated_at,
            members: row.spec.members.into_iter().map(member).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workflow {
    /// The crew's id, unless the workflow was imported with its own.
    id: String,
    crew_id: CrewId,
    /// Send this back with a change, so that the change cannot overwrite a newer one.
    version: String,
    #[serde(flatten)]
    graph: WorkflowGraph,
    created_at: Millis,
    updated_at: Millis,
}

impl From<WorkflowRow> for Workflow {
    fn from(WorkflowRow { id, crew, graph, created_at, updated_at, .. }: WorkflowRow) -> Self {
        Self { id, crew_id: crew, version: version_of(&graph), graph, created_at, updated_at }
    }
}
