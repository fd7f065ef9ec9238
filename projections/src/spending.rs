//! What runs have used, added up.

use std::collections::HashMap;

use serde_json::json;
use studio_domain::budget::{Cap, Scope, Spent};
use studio_domain::{DispatchId, Millis};
use studio_store::sql::{Row, Sql};

use crate::firings::FiringRow;
use crate::runs::RunRow;
use crate::sessions::SessionRow;
use crate::{Projection, Reader, Result};

const TOKENS: &str = "CAST(sum(input_tokens + output_tokens + cache_read_tokens + cache_write_tokens) AS BIGINT)";

const COSTS: &str = "sum(cost_usd), count(CASE WHEN uncosted = 1 THEN 1 END)";

/// What Studio's own runs have used of a model on a backend, while it had no price.
pub struct Unpriced {
    pub backend: String,
    pub model: String,
    /// The backend's own name for it, which can be priced too.
    pub answered_as: Option<String>,
    pub tokens: u64,
}

fn spent(row: &Row) -> Result<Spent> {
    Ok(Spent {
        tokens: row.get::<Option<i64>>(0)?.unwrap_or(0).unsigned_abs(),
        usd: row.get(1)?,
        uncosted_runs: row.get::<i64>(2)?.unsigned_abs(),
    })
}

impl Reader<'_> {
    pub async fn spent_within(&self, cap: &Cap, since: Millis) -> Result<Spent> {
        let sql = self.runs_within(&format!("{TOKENS}, {COSTS}"), cap, since).await?;
        self.query::<RunRow>(&sql).await?.first().map_or(Ok(Spent::default()), spent)
    }

    /// What a budget in dollars could not count.
    pub async fn unpriced_within(&self, cap: &Cap, since: Millis) -> Result<Vec<Unpriced>> {
        if cap.limit_usd.is_none() {
            return Ok(Vec::new());
        }
        let sql = self.runs_within(&format!("backend, unpriced_model, model, {TOKENS}"), cap, since).await?;
        let sql =
            sql.push("AND unpriced_model IS NOT NULL GROUP BY unpriced_model, backend, model ORDER BY unpriced_model");
        let unpriced = |row: &Row| {
            Ok(Unpriced {
                backend: row.get(0)?,
                model: row.get(1)?,
                answered_as: row.get(2)?,
                tokens: row.get::<i64>(3)?.unsigned_abs(),
            })
        };
        self.query::<RunRow>(&sql).await?.iter().map(unpriced).collect()
    }

    /// The runs in a budget's scope, forks included, that ended in the period from `since`. Nothing touches a run after its end.
    async fn runs_within(&self, columns: &str, cap: &Cap, since: Millis) -> Result<Sql> {
        let id = cap.scope_id.as_deref();
        let all = Sql::new(format!("SELECT {columns} FROM runs WHERE touched + 0 <= $1"))
            .bind(self.position.0)
            .push_bound("AND ended_at >=", (since.0 > 0).then_some(since.0))
            .push_bound("AND ended_at <", cap.until(since).map(|until| until.0));
        Ok(if cap.scope == Scope::Global {
            all
        } else {
            self.caught_up(SessionRow::NAME, SessionRow::VERSION).await?;
            let column = if cap.scope == Scope::Session { "id" } else { "team" };
            let roots =
                format!("AND (session_key IN (WITH RECURSIVE kin(id) AS (SELECT id FROM sessions WHERE {column} =");
            let own = all
                .push_bound(&roots, id)
                .push("UNION SELECT sessions.id FROM sessions JOIN kin ON parent = kin.id) SELECT id FROM kin)");
            if cap.scope == Scope::Job {
                self.caught_up(FiringRow::NAME, FiringRow::VERSION).await?;
                own.push_bound("OR dispatch IN (SELECT dispatch FROM firings WHERE job =", id).push("))")
            } else {
                own.push(")")
            }
        })
    }

    pub async fn spent_by_dispatch(&self, ids: Vec<&DispatchId>) -> Result<HashMap<DispatchId, Spent>> {
        let select = format!(
            "SELECT {TOKENS}, {COSTS}, dispatch FROM runs WHERE dispatch IN (SELECT value ->> 0 FROM {{rows}}) AND touched + 0 <= $2 \
             GROUP BY dispatch"
        );
        let sql = Sql::over(select, ids.into_iter().map(|id| vec![json!(id)])).bind(self.position.0);
        let rows = self.query::<RunRow>(&sql).await?;
        rows.iter().map(|row| Ok((DispatchId::new(row.get::<String>(3)?), spent(row)?))).collect()
    }
}
