//! What each member of a crew is doing.

use std::collections::HashMap;

use studio_domain::MemberId;
use studio_domain::teams::crew::MemberStatus;

use super::CrewRow;
use crate::chat::runs::RunStatus;
use crate::chat::sessions::SessionRow;
use crate::chat::turns::Turn;
use crate::{Reader, Result};

#[derive(Debug, Clone, Default)]
pub struct MemberActivity {
    pub status: MemberStatus,
    /// The end of the member's last reply, or why its run failed.
    pub latest: Option<String>,
    /// The session that the member is working in, or else last worked in.
    pub session: Option<SessionRow>,
    pub turn: Option<Turn>,
    /// This field and the next three are totals over all of the member's sessions.
    pub tokens: u64,
    pub cost_usd: Option<f64>,
    pub uncosted_runs: u64,
    pub runs: u64,
}

impl MemberActivity {
    pub(crate) fn of(session: &SessionRow, turn: Option<&Turn>) -> Self {
        let status = match turn.map(|turn| turn.run.status) {
            _ if session.open_runs > 0 => MemberStatus::Running,
            Some(RunStatus::Completed) => MemberStatus::Done,
            Some(RunStatus::Failed | RunStatus::Interrupted) => MemberStatus::Error,
            _ => MemberStatus::Idle,
        };
        let mut activity = Self {
            status,
            latest: turn.and_then(Turn::preview),
            session: Some(session.clone()),
            turn: turn.cloned(),
            ..Self::default()
        };
        activity.add_totals_of(session);
        activity
    }

    fn add_totals_of(&mut self, session: &SessionRow) {
        self.tokens += session.usage.total();
        self.runs += session.run_count;
        self.uncosted_runs += session.uncosted_runs;
        self.cost_usd = self.cost_usd.into_iter().chain(session.cost_usd).reduce(|sum, cost| sum + cost);
    }
}

impl Reader<'_> {
    pub async fn member_activities(&self, crews: &[CrewRow]) -> Result<HashMap<MemberId, MemberActivity>> {
        let sessions = self.team_sessions(crews.iter().map(|crew| crew.id.to_string()).collect()).await?;
        let mut latest = HashMap::<&MemberId, &SessionRow>::new();
        for session in sessions.iter().filter(|session| !session.deleted) {
            let Some(member) = session.member() else { continue };
            let known = latest.entry(member).or_insert(session);
            if (session.open_runs > 0, session.updated_at) > (known.open_runs > 0, known.updated_at) {
                *known = session;
            }
        }
        let turns = self.turns_of(latest.values().filter_map(|session| session.last_run.as_ref()).collect()).await?;
        let mut activities: HashMap<_, _> = latest
            .into_iter()
            .map(|(member, session)| {
                (member.clone(), MemberActivity::of(session, session.last_run.as_ref().and_then(|run| turns.get(run))))
            })
            .collect();
        for (member, session) in sessions.iter().filter_map(|session| Some((session.member()?, session))) {
            let activity = activities.entry(member.clone()).or_default();
            if activity.session.as_ref().is_none_or(|shown| shown.key != session.key) {
                activity.add_totals_of(session);
            }
        }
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
