//! Every agent that is at work or was lately: crews' members, missions' workers, and those in plain chats.

use studio_domain::crew::Member;
use studio_domain::session::Team;
use studio_domain::{CrewId, Millis};

use crate::crews::Activity;
use crate::dispatches::DispatchRow;
use crate::sessions::SessionRow;
use crate::{Page, Reader, Result};

const RECENT: i64 = 24 * 60 * 60 * 1000;
const MAX_SESSIONS: i64 = 200;

pub enum Employer {
    Crew { id: CrewId, name: String, member: Box<Member> },
    Mission(Box<DispatchRow>),
    Nobody,
}

pub struct Operator {
    pub employer: Employer,
    pub activity: Activity,
}

impl Reader<'_> {
    pub async fn operators(&self) -> Result<Vec<Operator>> {
        let crews = self.crews().await?;
        let mut activities = self.activities(&crews).await?;
        let mut operators = Vec::new();
        for (crew, member) in
            crews.iter().flat_map(|crew| crew.charter.members.iter().map(move |member| (crew, member)))
        {
            operators.push(Operator {
                employer: Employer::Crew {
                    id: crew.id.clone(),
                    name: crew.charter.name.clone(),
                    member: Box::new(member.clone()),
                },
                activity: activities.remove(&member.id).unwrap_or_default(),
            });
        }

        let since = Millis(self.time().await?.0 - RECENT);
        let mut sessions = self.sessions(Page::last(MAX_SESSIONS)).await?;
        sessions.retain(|session| session.member().is_none() && (session.open_runs > 0 || session.updated_at >= since));
        let mission = |session: &SessionRow| session.team.as_ref().map(Team::id).map(str::to_owned);
        let ids = sessions.iter().filter_map(mission).collect();
        let missions = self.by_id(ids, |row: &DispatchRow| row.id.to_string()).await?;
        let turns = self.turns_of(sessions.iter().filter_map(|session| session.last_run.as_ref()).collect()).await?;
        for session in &sessions {
            let Some(turn) = session.last_run.as_ref().and_then(|run| turns.get(run)) else { continue };
            let mission = mission(session).and_then(|id| missions.get(&id).cloned().map(Box::new));
            let employer = mission.map_or(Employer::Nobody, Employer::Mission);
            operators.push(Operator { employer, activity: Activity::of(session, Some(turn)) });
        }
        Ok(operators)
    }
}
