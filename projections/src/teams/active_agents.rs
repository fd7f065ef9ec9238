//! Every agent that is working or worked recently: crews' members, missions' workers, and agents in plain chats.

use studio_domain::chat::session::Team;
use studio_domain::teams::crew::Member;
use studio_domain::{CrewId, Millis};

use super::crews::MemberActivity;
use super::dispatches::DispatchRow;
use crate::chat::sessions::SessionRow;
use crate::{Page, Reader, Result};

const RECENT_MS: i64 = 24 * 60 * 60 * 1000;
const MAX_SESSIONS: i64 = 200;

pub enum Assignment {
    Crew { id: CrewId, name: String, member: Box<Member> },
    Mission(Box<DispatchRow>),
    Chat,
}

pub struct ActiveAgent {
    pub assignment: Assignment,
    pub activity: MemberActivity,
}

impl Reader<'_> {
    pub async fn active_agents(&self) -> Result<Vec<ActiveAgent>> {
        let crews = self.crews().await?;
        let mut activities = self.member_activities(&crews).await?;
        let mut active_agents = Vec::new();
        for (crew, member) in crews.iter().flat_map(|crew| crew.spec.members.iter().map(move |member| (crew, member))) {
            active_agents.push(ActiveAgent {
                assignment: Assignment::Crew {
                    id: crew.id.clone(),
                    name: crew.spec.name.clone(),
                    member: Box::new(member.clone()),
                },
                activity: activities.remove(&member.id).unwrap_or_default(),
            });
        }

        let since = Millis(self.time().await?.0 - RECENT_MS);
        let mut sessions = self.sessions(Page::last(MAX_SESSIONS)).await?;
        sessions.retain(|session| session.member().is_none() && (session.open_runs > 0 || session.updated_at >= since));
        let mission = |session: &SessionRow| session.team.as_ref().map(Team::id).map(str::to_owned);
        let ids = sessions.iter().filter_map(mission).collect();
        let missions = self.by_id(ids, |row: &DispatchRow| row.id.to_string()).await?;
        let turns = self.turns_of(sessions.iter().filter_map(|session| session.last_run.as_ref()).collect()).await?;
        for session in &sessions {
            let Some(turn) = session.last_run.as_ref().and_then(|run| turns.get(run)) else { continue };
            let mission = mission(session).and_then(|id| missions.get(&id).cloned().map(Box::new));
            let assignment = mission.map_or(Assignment::Chat, Assignment::Mission);
            active_agents.push(ActiveAgent { assignment, activity: MemberActivity::of(session, Some(turn)) });
        }
        Ok(active_agents)
    }
}
