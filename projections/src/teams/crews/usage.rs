//! What each member of a crew has used since its usage was last cleared.

use std::collections::{BTreeMap, HashMap};

use studio_domain::{AgentId, MemberId, Millis, Usage};

use super::CrewRow;
use crate::chat::runs::RunRow;
use crate::framework::select::Select;
use crate::{Page, Reader, Result};

#[derive(Debug, Default)]
pub struct MemberUsage {
    /// `None` for a member who has left, and for a session key that a script made up.
    pub member: Option<MemberId>,
    pub agent: Option<AgentId>,
    /// The name that a script reported.
    pub display_name: Option<String>,
    pub model: Option<String>,
    pub usage: Usage,
    /// The cost of the tokens that had a price.
    pub cost_usd: f64,
    pub unpriced_tokens: u64,
    /// The number of runs whose cost is unknown, and so missing from `cost_usd`.
    pub uncosted_runs: u64,
    pub updated_at: Millis,
}

impl Reader<'_> {
    /// Keyed by each member's current session. The member's earlier sessions are counted under that key too.
    pub async fn crew_usage(&self, crew: &CrewRow) -> Result<BTreeMap<String, MemberUsage>> {
        let mut by_session = BTreeMap::<String, MemberUsage>::new();
        for (key, (tally, _, at)) in &crew.usage_reports {
            let reported = MemberUsage {
                display_name: Some(tally.display_name.clone()),
                model: tally.model.clone(),
                usage: tally.usage,
                cost_usd: tally.price.map_or(0.0, |price| price.cost_usd(tally.usage)),
                unpriced_tokens: if tally.price.is_none() { tally.usage.total() } else { 0 },
                uncosted_runs: tally.price.is_none().into(),
                updated_at: *at,
                ..MemberUsage::default()
            };
            by_session.insert(key.clone(), reported);
        }
        let sessions = self.team_sessions(vec![crew.id.to_string()]).await?;
        let sessions: HashMap<_, _> = sessions.iter().map(|session| (&session.key, session)).collect();
        let keys = sessions.keys().map(ToString::to_string).collect();
        let runs: Vec<RunRow> = self.select(Select::new(Page::ALL).where_in("session_key", Some(keys))).await?;
        for run in runs.iter().rev() {
            let is_counted = run.spend.is_some() || run.is_uncosted;
            let Some(session) = sessions.get(&run.session_key).filter(|_| is_counted) else { continue };
            let member = session.member().and_then(|id| crew.spec.member(id.as_str()));
            let key = member.map_or(&run.session_key, |member| &member.session_key).to_string();
            if run.latest > crew.usage_reports.get(&key).map_or(crew.usage_cleared, |(_, position, _)| *position) {
                let sum = by_session.entry(key).or_default();
                sum.member = member.map(|member| member.id.clone());
                sum.agent = session.agent.clone();
                let usage = run.spend.as_ref().map(|spend| spend.usage).unwrap_or_default();
                sum.usage = sum.usage.plus(usage);
                sum.uncosted_runs += u64::from(run.is_uncosted);
                match run.cost_usd() {
                    Some(cost) => sum.cost_usd += cost,
                    None => sum.unpriced_tokens = sum.unpriced_tokens.saturating_add(usage.total()),
                }
                sum.model = run.answering_model().map(str::to_owned);
                sum.updated_at = sum.updated_at.max(run.updated_at);
            }
        }
        Ok(by_session)
    }
}
