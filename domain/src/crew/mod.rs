//! A named team of agents, each with a session of its own.

mod member;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use member::{Member, MemberStatus, Post, Role};

use crate::agent::Library;
use crate::aggregate::{aggregate, name, within};
use crate::dispatch::{Step, Worker};
use crate::event::{events, same_fields};
use crate::session::MAX_MODEL;
use crate::{CrewId, MemberId, Price, Refusal, SessionKey, StreamId, Usage};

pub const MAX_MEMBERS: usize = 8;
const MAX_REPORTED: usize = 100;
pub(crate) const MAX_NAME: usize = 200;
pub(crate) const MAX_GOAL: usize = 20_000;
pub const MAX_ACTIVITY: usize = 2000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CrewStatus {
    #[default]
    Draft,
    Active,
    /// Its dispatches begin no further step.
    Paused,
    Complete,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Charter {
    pub name: String,
    pub goal: String,
    pub members: Vec<Member>,
}

/// A session's totals as a script counted them. They replace what Studio had counted until then.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub session_key: String,
    pub display_name: String,
    pub model: Option<String>,
    pub usage: Usage,
    /// `None` if its model had none.
    pub price: Option<Price>,
}

events! {
    pub enum CrewEvent {
        "crew.created" text("charter.name", "charter.goal", "charter.members.persona", "charter.members.prompt")
            => Created { charter: Charter },
        "crew.edited" text("charter.name", "charter.goal", "charter.members.persona", "charter.members.prompt")
            => Edited { charter: Charter },
        "crew.status_changed" => StatusChanged { status: CrewStatus },
        "crew.session_replaced" => SessionReplaced { member: MemberId, session_key: SessionKey },
        /// A script's word on a member, which stands until the member's next run.
        "crew.member_reported" text("activity")
            => MemberReported { member: MemberId, status: Option<MemberStatus>, activity: Option<String> },
        "crew.usage_reported" text("tally.displayName") upcast(same_fields) => UsageReported { tally: Tally },
        "crew.usage_cleared" => UsageCleared {},
        "crew.deleted" => Deleted {},
    }
}

#[derive(Debug, Clone)]
pub enum CrewCommand {
    Create(Charter),
    Edit(Charter),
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
    ReportUsage(Tally),
    ClearUsage,
    /// Tells of a change that an import knows only the time of.
    Touch,
    Delete,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Crew {
    charter: Option<Charter>,
    pub status: CrewStatus,
    /// The sessions whose usage has been reported.
    reported: BTreeSet<String>,
}

aggregate!(Crew, "crew", CrewCommand, CrewEvent);

impl Charter {
    pub fn check_size(members: usize) -> Result<(), Refusal> {
        if (1..=MAX_MEMBERS).contains(&members) {
            return Ok(());
        }
        Err(Refusal::Invalid(format!("members: a crew has 1 to {MAX_MEMBERS}, not {members}")))
    }

    fn checked(self) -> Result<Self, Refusal> {
        let title = name("name", Some(self.name), MAX_NAME)?.ok_or(Refusal::Invalid("name is required".into()))?;
        Self::check_size(self.members.len())?;
        Ok(Self { name: title, goal: name("goal", Some(self.goal), MAX_GOAL)?.unwrap_or_default(), ..self })
    }

    pub fn name_of_copy(&self) -> String {
        format!("Copy of {}", self.name).chars().take(MAX_NAME).collect()
    }

    /// By its id or its session's key.
    pub fn member(&self, wanted: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.id.as_str() == wanted || member.session_key.as_str() == wanted)
    }

    pub fn replace_session(&mut self, member: &MemberId, key: &SessionKey) {
        self.members.iter_mut().filter(|known| known.id == *member).for_each(|known| known.session_key = key.clone());
    }
}

/// A step for each of these members, all with the dispatch's goal as their task.
pub fn steps_for(members: &[&Member], in_turn: bool, library: &Library) -> Vec<Step> {
    let step = |(number, member): (usize, &&Member)| Step {
        id: member.id.to_string(),
        title: member.name(library),
        prompt: None,
        after: if in_turn { (0..number).collect() } else { Vec::new() },
        worker: Worker::Member(member.id.clone()),
    };
    members.iter().enumerate().map(step).collect()
}

impl Crew {
    pub fn stream(id: &CrewId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("Crew not found".into())
    }

    pub fn no_such_member() -> Refusal {
        Refusal::NotFound("the crew has no such member".into())
    }

    pub fn charter(&self) -> Result<&Charter, Refusal> {
        self.charter.as_ref().ok_or_else(Self::not_found)
    }

    fn decide(&self, command: CrewCommand) -> Result<Vec<CrewEvent>, Refusal> {
        use {CrewCommand as C, CrewEvent as E};
        let event = match (command, &self.charter) {
            (C::Create(charter), _) => Some(E::Created { charter: charter.checked()? }),
            (_, None) => return Err(Self::not_found()),
            (C::Edit(new), Some(old)) => {
                Some(new.checked()?).filter(|new| new != old).map(|charter| E::Edited { charter })
            }
            (C::SetStatus(status), _) => (status != self.status).then_some(E::StatusChanged { status }),
            (C::ReplaceSession { member, .. } | C::ReportMember { member, .. }, Some(charter))
                if charter.member(member.as_str()).is_none() =>
            {
                return Err(Self::no_such_member());
            }
            (C::ReplaceSession { member, session_key }, _) => Some(E::SessionReplaced { member, session_key }),
            (C::ReportMember { member, status, activity }, _) => {
                Some(E::MemberReported { member, status, activity: name("lastActivity", activity, MAX_ACTIVITY)? })
            }
            (C::ReportUsage(tally), _) => {
                let required = Refusal::Invalid("sessionKey is required".into());
                let session_key = name("sessionKey", Some(tally.session_key), MAX_NAME)?.ok_or(required)?;
                if self.reported.len() >= MAX_REPORTED && !self.reported.contains(&session_key) {
                    return Err(Refusal::Invalid(format!("sessionKey: a crew's usage has at most {MAX_REPORTED}")));
                }
                within("displayName", &tally.display_name, MAX_NAME)?;
                let model = name("model", tally.model, MAX_MODEL)?;
                Some(E::UsageReported { tally: Tally { session_key, model, ..tally } })
            }
            (C::ClearUsage, _) => Some(E::UsageCleared {}),
            (C::Touch, Some(charter)) => Some(E::Edited { charter: charter.clone() }),
            (C::Delete, _) => Some(E::Deleted {}),
        };
        Ok(event.into_iter().collect())
    }

    fn evolve(&mut self, event: CrewEvent) {
        match event {
            CrewEvent::Created { charter } | CrewEvent::Edited { charter } => self.charter = Some(charter),
            CrewEvent::StatusChanged { status } => self.status = status,
            CrewEvent::SessionReplaced { member, session_key } => {
                self.charter.iter_mut().for_each(|charter| charter.replace_session(&member, &session_key));
            }
            CrewEvent::UsageReported { tally } => drop(self.reported.insert(tally.session_key)),
            CrewEvent::UsageCleared {} => self.reported.clear(),
            CrewEvent::MemberReported { .. } => {}
            CrewEvent::Deleted {} => self.charter = None,
        }
    }
}
