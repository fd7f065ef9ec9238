//! Trying a budget on what has been spent.

use std::time::Duration;

use studio_domain::Millis;
use studio_domain::spending::budget::BudgetLimit;
use studio_domain::spending::budget_preview::{BudgetStop, stops_among};
use studio_store::now;

use crate::{Context, Result};

const SPAN: Duration = Duration::from_secs(90 * 24 * 60 * 60);

pub struct BudgetPreview {
    /// The start of the time that was looked at. A budget without a period is tried on all time.
    pub since: Millis,
    pub turns: usize,
    pub stops: Vec<BudgetStop>,
}

/// It is for an admin. A budget counts all that it covers, so this does too.
pub async fn of(ctx: &Context, limit: BudgetLimit) -> Result<BudgetPreview> {
    let limit = limit.validated()?;
    let since = limit.period_start(Millis(now().0 - SPAN.as_millis() as i64));
    let turns = ctx.unrestricted().read().await?.turns_within(&limit, since).await?;
    Ok(BudgetPreview { since, turns: turns.len(), stops: stops_among(&limit, &turns) })
}
