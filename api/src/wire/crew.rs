//! A crew, with what its members are doing.

use std::collections::HashMap;

use serde::Serialize;
use studio_domain::agent::{Library, Persona};
use studio_domain::crew::{self, CrewStatus, MemberStatus, Post, Role};
use studio_domain::workflow::Graph;
use studio_domain::{AgentId, CrewId, MemberId, Millis, SessionKey};
use studio_projections::approvals::refused;
use studio_projections::crews::{Activity, CrewRow};
use studio_projections::waiting::Wait;
use studio_projections::workflows::WorkflowRow;
use studio_runtime::version_of;
use utoipa::ToSchema;

use super::looks::{colour_class, display_name};

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Crew {
    id: CrewId,
    /// To send with a change.
    version: String,
    name: String,
    goal: String,
    /// Another name for `goal`.
    description: String,
    status: CrewStatus,
    created_at: Millis,
    updated_at: Millis,
    members: Vec<Member>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Member {
    id: MemberId,
    session_key: SessionKey,
    role: Role,
    /// An agent's name or specialty, in lower case.
    persona: String,
    /// The agent that `persona` stands for now. A name that the library never had is Kai, and a deleted agent is null.
    #[schema(required)]
    agent_id: Option<AgentId>,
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
    /// In place of the agent's.
    #[schema(required)]
    system_prompt: Option<String>,
    #[schema(required)]
    profile_name: Option<String>,
    status: MemberStatus,
    /// Why it is not moving, while it is open and is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_for: Option<Wait>,
    /// Its last turn has ended without something that it asked to do.
    incomplete: bool,
    /// The end of what it said last, or why it failed.
    #[schema(required)]
    last_activity: Option<String>,
    /// In all its sessions.
    total_tokens: u64,
}

/// What the agent said stays as it is, and only a failure is put in the caller's words.
pub fn last_activity(activity: &Activity) -> Option<String> {
    let failure = activity.turn.as_ref().and_then(|turn| turn.run.failure.as_ref());
    let told = |latest: &String| {
        if failure.is_some_and(|failure| failure.message == *latest) {
            crate::language::told(latest)
        } else {
            latest.clone()
        }
    };
    activity.latest.as_ref().map(told)
}

impl Crew {
    pub fn new(row: CrewRow, library: &Library, activities: &HashMap<MemberId, Activity>) -> Self {
        let member = |member: crew::Member| {
            let (cast, model, activity) = (member.cast(library), member.model(library), activities.get(&member.id));
            let missing = || Persona { name: member.name(library), ..Persona::default() };
            let looks = cast.map_or_else(missing, |(_, persona)| persona.clone());
            let Post { persona, role, backend, model: member_model, prompt, profile } = member.post;
            let is_named = member.agent.is_some() && member.agent.as_ref() == cast.map(|(id, _)| id);
            Member {
                id: member.id,
                session_key: member.session_key,
                role,
                persona: if is_named { looks.name.to_lowercase() } else { persona },
                agent_id: cast.map(|(id, _)| id.clone()),
                display_name: display_name(&looks),
                color: colour_class(looks.colour),
                name: looks.name,
                emoji: looks.emoji,
                role_label: looks.role,
                model,
                member_model,
                backend_override: backend,
                system_prompt: prompt,
                profile_name: profile,
                status: activity.map(|activity| activity.status).unwrap_or_default(),
                waiting_for: activity.and_then(|activity| activity.session.as_ref()?.wait()),
                incomplete: activity
                    .and_then(|activity| activity.turn.as_ref())
                    .is_some_and(|turn| turn.run.ended_at.is_some() && refused(&turn.approvals).next().is_some()),
                last_activity: activity.and_then(last_activity),
                total_tokens: activity.map_or(0, |activity| activity.tokens),
            }
        };
        Self {
            id: row.id,
            version: version_of(&row.charter),
            name: row.charter.name,
            description: row.charter.goal.clone(),
            goal: row.charter.goal,
            status: row.status,
            created_at: row.created_at,
            updated_at: row.updated_at,
            members: row.charter.members.into_iter().map(member).collect(),
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Workflow {
    /// The crew's, unless it was imported with its own.
    id: String,
    crew_id: CrewId,
    /// To send with a change.
    version: String,
    #[serde(flatten)]
    graph: Graph,
    created_at: Millis,
    updated_at: Millis,
}

impl From<WorkflowRow> for Workflow {
    fn from(WorkflowRow { id, crew, graph, created_at, updated_at, .. }: WorkflowRow) -> Self {
        Self { id, crew_id: crew, version: version_of(&graph), graph, created_at, updated_at }
    }
}
