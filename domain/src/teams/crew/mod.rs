//! A named team of agents, each with a session of its own.

mod member;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::member::{CrewRole, Member, MemberSpec, MemberStatus};

use super::agent::AgentCatalog;
use super::dispatch::{Step, Worker};
use crate::aggregate::{aggregate, check_length, trimmed_name};
use crate::chat::session::MAX_MODEL;
use crate::event::{events, same_fields};
use crate::gate::mode::Mode;
use crate::{CommandError, CrewId, MemberId, Price, ProjectId, SessionKey, StreamId, Usage, problem};

pub const MAX_MEMBERS: usize = 8;
const MAX_REPORTED_SESSIONS: usize = 100;
pub(crate) const MAX_NAME: usize = 200;
pub(crate) const MAX_GOAL: usize = 20_000;
pub const MAX_ACTIVITY: usize = 2000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CrewStatus {
    #[default]
    Draft,
    Active,
    /// The crew's dispatches start no further steps.
    Paused,
    Complete,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CrewSpec {
    pub name: String,
    pub goal: String,
    pub members: Vec<Member>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<Mode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<ProjectId>,
}

/// A session's totals as a script counted them. They replace what Studio had counted until then.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UsageReport {
    pub session_key: String,
    pub display_name: String,
    pub model: Option<String>,
    pub usage: Usage,
    /// `None` if the model had no price.
    pub price: Option<Price>,
}

events! {
    pub enum CrewEvent, CrewEventType {
        "crew.created"
            text("charter.name", "charter.goal", "charter.members.persona", "charter.members.prompt")
            safe("charter.members.backend", "charter.members.model", "charter.members.profile")
            upcast(same_fields)
            => Created { #[serde(rename = "charter")] spec: CrewSpec },
        "crew.edited"
            text("charter.name", "charter.goal", "charter.members.persona", "charter.members.prompt")
            safe("charter.members.backend", "charter.members.model", "charter.members.profile")
            upcast(same_fields)
            => Edited { #[serde(rename = "charter")] spec: CrewSpec },
        "crew.status_changed" => StatusChanged { status: CrewStatus },
        "crew.session_replaced" => SessionReplaced { member: MemberId, session_key: SessionKey },
        /// A script has reported a member's status. It is shown until the member's next run.
        "crew.member_reported" text("activity")
            => MemberReported { member: MemberId, status: Option<MemberStatus>, activity: Option<String> },
        "crew.usage_reported"
            text("tally.displayName")
            safe("tally.model", "tally.sessionKey")
            upcast(same_fields)
            => UsageReported { #[serde(rename = "tally")] report: UsageReport },
        "crew.usage_cleared" => UsageCleared {},
        "crew.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum CrewCommand {
    Create(CrewSpec),
    Edit(CrewSpec),
    SetStatus(CrewStatus),
    ReplaceSession {
        member: MemberId,
        session_key: SessionKey,
    },
    ReportMember {
        member: MemberId,
        status: Option<MemberStatus>,
        activity: Option<String>,
    },
    ReportUsage(UsageReport),
    ClearUsage,
    /// Records an edit that changes nothing. An import uses it to keep the time of the last change.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Crew {
    spec: Option<CrewSpec>,
    pub status: CrewStatus,
    /// The sessions whose usage has been reported.
    reported: BTreeSet<String>,
}

aggregate!(Crew, "crew", CrewCommand, CrewEvent);

impl CrewSpec {
    pub fn check_size(members: usize) -> Result<(), CommandError> {
        if (1..=MAX_MEMBERS).contains(&members) {
            return Ok(());
        }
        Err(CommandError::Invalid(problem::crew_size(MAX_MEMBERS, members).about("members")))
    }

    fn validated(self) -> Result<Self, CommandError> {
        let name = trimmed_name("name", Some(self.name), MAX_NAME)?
            .ok_or(CommandError::Invalid(problem::is_required("name")))?;
        Self::check_size(self.members.len())?;
        let goal = trimmed_name("goal", Some(self.goal), MAX_GOAL)?.unwrap_or_default();
        Ok(Self { name, goal, ..self })
    }

    pub fn name_of_copy(&self) -> String {
        format!("Copy of {}", self.name).chars().take(MAX_NAME).collect()
    }

    /// Finds a member by its id or by its session's key.
    pub fn member(&self, id_or_key: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.id.as_str() == id_or_key || member.session_key.as_str() == id_or_key)
    }

    pub fn replace_session(&mut self, id: &MemberId, key: &SessionKey) {
        for member in self.members.iter_mut().filter(|member| member.id == *id) {
            member.session_key = key.clone();
        }
    }
}

/// A step for each of these members, all with the dispatch's goal as their task.
pub fn steps_for(members: &[&Member], is_sequential: bool, catalog: &AgentCatalog) -> Vec<Step> {
    let step = |(number, member): (usize, &&Member)| Step {
        id: member.id.to_string(),
        title: member.name(catalog),
        prompt: None,
        after: if is_sequential { (0..number).collect() } else { Vec::new() },
        worker: Worker::Member(member.id.clone()),
    };
    members.iter().enumerate().map(step).collect()
}

impl Crew {
    pub fn stream(id: &CrewId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::thing_not_found("Crew"))
    }

    pub fn no_such_member() -> CommandError {
        CommandError::NotFound(problem::no_such_member())
    }

    pub fn spec(&self) -> Result<&CrewSpec, CommandError> {
        self.spec.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: CrewCommand) -> Result<Vec<CrewEvent>, CommandError> {
        use {CrewCommand as C, CrewEvent as E};
        let event = match (command, &self.spec) {
            (C::Create(spec), _) => Some(E::Created { spec: spec.validated()? }),
            (_, None) => return Err(Self::not_found()),
            (C::Edit(new), Some(old)) => {
                let spec = new.validated()?;
                (spec != *old).then_some(E::Edited { spec })
            }
            (C::SetStatus(status), _) => (status != self.status).then_some(E::StatusChanged { status }),
            (C::ReplaceSession { member, .. } | C::ReportMember { member, .. }, Some(spec))
                if spec.member(member.as_str()).is_none() =>
            {
                return Err(Self::no_such_member());
            }
            (C::ReplaceSession { member, session_key }, _) => Some(E::SessionReplaced { member, session_key }),
            (C::ReportMember { member, status, activity }, _) => Some(E::MemberReported {
                member,
                status,
                activity: trimmed_name("lastActivity", activity, MAX_ACTIVITY)?,
            }),
            (C::ReportUsage(report), _) => {
                let required = CommandError::Invalid(problem::is_required("sessionKey"));
                let session_key = trimmed_name("sessionKey", Some(report.session_key), MAX_NAME)?.ok_or(required)?;
                if self.reported.len() >= MAX_REPORTED_SESSIONS && !self.reported.contains(&session_key) {
                    return Err(CommandError::Invalid(
                        problem::crew_usage_too_large(MAX_REPORTED_SESSIONS).about("sessionKey"),
                    ));
                }
                check_length("displayName", &report.display_name, MAX_NAME)?;
                let model = trimmed_name("model", report.model, MAX_MODEL)?;
                Some(E::UsageReported { report: UsageReport { session_key, model, ..report } })
            }
            (C::ClearUsage, _) => Some(E::UsageCleared {}),
            (C::Touch, Some(spec)) => Some(E::Edited { spec: spec.clone() }),
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: CrewEvent) {
        match event {
            CrewEvent::Created { spec } | CrewEvent::Edited { spec } => self.spec = Some(spec),
            CrewEvent::StatusChanged { status } => self.status = status,
            CrewEvent::SessionReplaced { member, session_key } => {
                if let Some(spec) = &mut self.spec {
                    spec.replace_session(&member, &session_key);
                }
            }
            CrewEvent::UsageReported { report } => {
                self.reported.insert(report.session_key);
            }
            CrewEvent::UsageCleared {} => self.reported.clear(),
            CrewEvent::MemberReported { .. } => {}
            CrewEvent::Deleted {} => self.spec = None,
        }
    }
}
