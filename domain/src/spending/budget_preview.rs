//! When a budget would have stopped work, had it been there.

use serde::Serialize;
use utoipa::ToSchema;

use super::budget::{BudgetLevel, BudgetLimit, BudgetUsage};
use crate::Millis;

/// One period in which the budget would have been used up.
#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct BudgetStop {
    /// The end of the turn that used it up.
    pub at: Millis,
    /// How many later turns of that period it would have held.
    pub held_turns: u32,
    /// What those cost. Null if none of their costs is known.
    #[schema(required)]
    pub held_usd: Option<f64>,
}

/// `turns` are in the order of their ends.
pub fn stops_among(limit: &BudgetLimit, turns: &[(Millis, BudgetUsage)]) -> Vec<BudgetStop> {
    let mut stops = Vec::new();
    let mut rest = turns;
    while let Some((first, _)) = rest.first() {
        let end = limit.period_end(limit.period_start(*first));
        let (period, later) = rest.split_at(rest.partition_point(|(at, _)| end.is_none_or(|end| *at < end)).max(1));
        rest = later;
        let (mut spent, mut held) = (BudgetUsage::default(), period);
        while limit.level(spent) != BudgetLevel::Exhausted
            && let Some(((_, used), others)) = held.split_first()
        {
            (spent, held) = (spent.plus(*used), others);
        }
        if limit.level(spent) == BudgetLevel::Exhausted {
            let (at, _) = period[(period.len() - held.len()).saturating_sub(1)];
            let held_usd = held.iter().fold(BudgetUsage::default(), |sum, (_, used)| sum.plus(*used)).usd;
            stops.push(BudgetStop { at, held_turns: held.len() as u32, held_usd });
        }
    }
    stops
}
