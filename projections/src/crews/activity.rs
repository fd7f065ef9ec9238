//! What each member of a crew is doing.

use std::collections::HashMap;

use studio_domain::MemberId;
use studio_domain::crew::MemberStatus;

use super::CrewRow;
use crate::runs::RunStatus;
use crate::sessions::SessionRow;
use crate::turns::Turn;
use crate::{Reader, Result};

#[derive(Debug, Clone, Default)]
pub struct Activity {
    pub status: MemberStatus,
    /// The end of what it said last, or why it failed.
    pub latest: Option<String>,
    /// The one that it is working in, or else last worked in.
    pub session: Option<SessionRow>,
    pub turn: Option<Turn>,
}

impl Activity {
    pub(crate) fn of(session: &SessionRow, turn: Option<&Turn>) -> Self {
        let status = match turn.map(|turn| turn.run.status) {
            _ if session.open_runs > 0 => MemberStatus::Running,
            Some(RunStatus::Completed) => MemberStatus::Done,
            Some(RunStatus::Failed | RunStatus::Interrupted) => MemberStatus::Error,
            _ => MemberStatus::Idle,
        };
        Self { status, latest: turn.and_then(Turn::preview), session: Some(session.clone()), turn: turn.cloned() }
    }
}

impl Reader<'_> {
    pub async fn activities(&self, crews: &[CrewRow]) -> Result<HashMap<MemberId, Activity>> {
        let sessions = self.team_sessions(crews.iter().map(|crew| crew.id.to_string()).collect()).await?;
        let mut latest = HashMap::<&MemberId, &SessionRow>::new();
        for session in sessions.iter().filter(|session| !session.deleted) {
            let Some(member) = session.member() else { continue };
            let known = latest.entry(member).or_insert(session);
            if known.open_runs == 0 && session.open_runs > 0 {
                *known = session;
            }
        }
        let turns = self.turns_of(latest.values().filter_map(|session| session.last_run.as_ref()).collect()).await?;
        let mut activities: HashMap<_, _> = (latest.into_iter())
            .map(|(member, session)| {
                (member.clone(), Activity::of(session, session.last_run.as_ref().and_then(|run| turns.get(run))))
            })
            .collect();
        for (member, report) in crews.iter().flat_map(|crew| &crew.reports) {
            let activity = activities.entry(member.clone()).or_default();
            if activity.turn.as_ref().is_none_or(|turn| turn.run.latest < report.position) {
                activity.status = report.status.unwrap_or(activity.status);
                activity.latest = report.activity.clone().or(activity.latest.take());
            }
        }
        Ok(activities)
    }
}
