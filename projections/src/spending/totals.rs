//! What runs have used, added up.

use std::collections::HashMap;

use serde_json::json;
use studio_domain::spending::budget::{BudgetLimit, BudgetPeriod, BudgetScope, BudgetUsage};
use studio_domain::{DispatchId, Millis};
use studio_store::sql::{Row, Sql};

use crate::access::sight::VisibleRows;
use crate::chat::runs::RunRow;
use crate::chat::sessions::SessionRow;
use crate::gate::model_calls::ModelCallRow;
use crate::jobs::job_runs::JobRunRow;
use crate::{Projection, Reader, Result};

pub(super) const SUM_TOKENS: &str =
    "CAST(sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens) AS BIGINT)";

pub(super) const SUM_COSTS: &str = "sum(cost_usd), count(CASE WHEN uncosted = 1 THEN 1 END)";

const SUM_CHARGES: &str =
    "CAST(sum(tokens) AS BIGINT), sum(cost_usd), count(DISTINCT CASE WHEN uncosted = 1 THEN run_id END)";
/// What budgets count: each model call of a turn at the gate, and each other turn as a whole.
const CHARGES: &str = "(\
    SELECT id AS run_id, user_id, runs.resource, session_key, dispatch, backend, model, unpriced_model, ended_at, touched, cost_usd, uncosted, \
        input_tokens + output_tokens + cache_read_tokens + cache_write_tokens AS tokens \
    FROM runs WHERE gated = 0 \
    UNION ALL \
    SELECT run_id, user_id, runs.resource, session_key, dispatch, backend, calls.model, calls.unpriced_model, calls.ended_at, calls.touched, \
        calls.cost_usd, calls.uncosted, calls.tokens \
    FROM model_calls AS calls JOIN runs ON runs.id = run_id) AS charges";

/// The tokens that Studio's own runs used of a model on a backend while the model had no price.
pub struct UnpricedUsage {
    pub backend: String,
    pub model: String,
    /// The name that the backend gave for the model. A price can be set under this name too.
    pub answered_as: Option<String>,
    pub tokens: u64,
}

pub(super) fn budget_usage_from_row(row: &Row) -> Result<BudgetUsage> {
    Ok(BudgetUsage {
        tokens: row.get::<Option<i64>>(0)?.unwrap_or(0).unsigned_abs(),
        usd: row.get(1)?,
        uncosted_runs: row.get::<i64>(2)?.unsigned_abs(),
    })
}

impl Reader<'_> {
    pub async fn spent_within(&self, budget_limit: &BudgetLimit, since: Millis) -> Result<BudgetUsage> {
        let sql = self.charges_within(SUM_CHARGES, budget_limit, since).await?;
        self.query::<RunRow>(&sql).await?.first().map_or(Ok(BudgetUsage::default()), budget_usage_from_row)
    }

    /// The usage that a budget in dollars could not count.
    pub async fn unpriced_within(&self, budget_limit: &BudgetLimit, since: Millis) -> Result<Vec<UnpricedUsage>> {
        if budget_limit.limit_usd.is_none() {
            return Ok(Vec::new());
        }
        let sql = self
            .unrestricted()
            .charges_within("backend, unpriced_model, model, CAST(sum(tokens) AS BIGINT)", budget_limit, since)
            .await?;
        let sql =
            sql.push("AND unpriced_model IS NOT NULL GROUP BY unpriced_model, backend, model ORDER BY unpriced_model");
        let unpriced = |row: &Row| {
            Ok(UnpricedUsage {
                backend: row.get(0)?,
                model: row.get(1)?,
                answered_as: row.get(2)?,
                tokens: row.get::<i64>(3)?.unsigned_abs(),
            })
        };
        self.query::<RunRow>(&sql).await?.iter().map(unpriced).collect()
    }

    /// What each turn in a budget's scope has used since a time, in the order of their ends.
    pub async fn turns_within(&self, budget_limit: &BudgetLimit, since: Millis) -> Result<Vec<(Millis, BudgetUsage)>> {
        let all_periods = BudgetLimit { period: BudgetPeriod::Total, ..budget_limit.clone() };
        let sql = self.charges_within(&format!("{SUM_CHARGES}, max(ended_at)"), &all_periods, since).await?;
        let rows = self.query::<RunRow>(&sql.push("AND ended_at IS NOT NULL GROUP BY run_id ORDER BY 4")).await?;
        rows.iter().map(|row| Ok((Millis(row.get(3)?), budget_usage_from_row(row)?))).collect()
    }

    /// Selects the charges in a budget's scope, with forks but not their replays, that ended in the period from `since`. No event changes
    /// one after its end, so `touched` tells whether it had ended at the reader's position.
    async fn charges_within(&self, columns: &str, budget_limit: &BudgetLimit, since: Millis) -> Result<Sql> {
        self.wait_for_projection(ModelCallRow::NAME, ModelCallRow::VERSION).await?;
        let id = budget_limit.scope_id.as_deref();
        let mut all = Sql::new(format!("SELECT {columns} FROM {CHARGES} WHERE touched + 0 <= $1"))
            .bind(self.position.0)
            .push_bound("AND ended_at >=", (since.0 > 0).then_some(since.0))
            .push_bound("AND ended_at <", budget_limit.period_end(since).map(|until| until.0));
        if let VisibleRows::Checked(sight) = self.visible_rows(None).await? {
            all = sight.push_check(all.push("AND"), "charges.resource");
        }
        if matches!(budget_limit.scope, BudgetScope::Global | BudgetScope::User) {
            return Ok(all.push_bound("AND user_id =", id));
        }
        self.wait_for_projection(SessionRow::NAME, SessionRow::VERSION).await?;
        if budget_limit.scope == BudgetScope::Replays {
            return Ok(all.push("AND (SELECT for_testing FROM sessions WHERE sessions.id = session_key) = 1"));
        } else if budget_limit.scope == BudgetScope::Project {
            return Ok(all.push_bound("AND session_key IN (SELECT id FROM sessions WHERE project =", id).push(")"));
        }
        let column = if budget_limit.scope == BudgetScope::Session { "id" } else { "team" };
        let roots = format!("AND (session_key IN (WITH RECURSIVE kin(id) AS (SELECT id FROM sessions WHERE {column} =");
        let in_sessions = all
            .push_bound(&roots, id)
            .push("UNION SELECT sessions.id FROM sessions JOIN kin ON parent = kin.id AND for_testing = 0) SELECT id FROM kin)");
        if budget_limit.scope != BudgetScope::Job {
            return Ok(in_sessions.push(")"));
        }
        self.wait_for_projection(JobRunRow::NAME, JobRunRow::VERSION).await?;
        Ok(in_sessions.push_bound("OR dispatch IN (SELECT dispatch FROM firings WHERE job =", id).push("))"))
    }

    /// It includes the model calls of the turns that are running.
    pub async fn spent_by_dispatch(&self, ids: Vec<&DispatchId>) -> Result<HashMap<DispatchId, BudgetUsage>> {
        let select = format!(
            "SELECT {SUM_TOKENS}, {SUM_COSTS}, dispatch FROM runs \
             WHERE dispatch IN (SELECT value ->> 0 FROM {{rows}}) AND touched + 0 <= $2 GROUP BY dispatch"
        );
        let sql = Sql::with_rows(select, ids.iter().map(|id| vec![json!(id)])).bind(self.position.0);
        let rows = self.query::<RunRow>(&sql).await?;
        let ended = |row: &Row| Ok((DispatchId::new(row.get::<String>(3)?), budget_usage_from_row(row)?));
        let mut spent = rows.iter().map(ended).collect::<Result<HashMap<_, _>>>()?;
        for run in self.open_runs(None).await?.iter().filter(|run| run.spend.is_some()) {
            if let Some(id) = run.dispatch.as_ref().filter(|id| ids.contains(id)) {
                let sum = spent.entry(id.clone()).or_default();
                *sum = sum.plus(run.spent());
            }
        }
        Ok(spent)
    }
}
