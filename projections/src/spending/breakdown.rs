//! What a span of time was spent on: by chat, card, crew, mission and job, and then by turn.

use std::collections::HashMap;

use studio_domain::Millis;
use studio_domain::spending::budget::BudgetUsage;
use studio_store::sql::{Row, Sql};

use super::totals::{SUM_COSTS, SUM_TOKENS, budget_usage_from_row};
use crate::chat::messages::{MessageRow, message_id};
use crate::chat::runs::RunRow;
use crate::chat::sessions::SessionRow;
use crate::jobs::job_runs::JobRunRow;
use crate::teams::dispatches::DispatchRow;
use crate::teams::work::Work;
use crate::{Projection, Reader, Result};

const MAX_PROMPT_CHARACTERS: usize = 200;

/// The runs that ended from `$1` until `$2`, each with the id of its [`Work`].
const ENDED_RUNS: &str = "(SELECT runs.*, coalesce(\
        CASE WHEN sessions.for_testing = 1 THEN 'replays' END, \
        (SELECT job FROM firings WHERE firings.dispatch = runs.dispatch LIMIT 1), \
        sessions.team, \
        (SELECT owner FROM dispatches WHERE dispatches.id = sessions.card_dispatch), \
        sessions.chat, sessions.id) AS work \
    FROM runs JOIN sessions ON sessions.id = runs.session_key WHERE ended_at >= $1 AND ended_at < $2";

/// A span of time. A turn counts in the span in which it ended, and one that is running counts now.
#[derive(Debug, Clone, Copy)]
pub struct Span {
    pub since: Millis,
    pub until: Millis,
}

impl Span {
    /// The span before this one. While this one is under way, it is only as long as this one has lasted.
    pub fn previous(self, now: Millis) -> Self {
        let length = self.until.0.saturating_sub(self.since.0);
        Self {
            since: Millis(self.since.0.saturating_sub(length)),
            until: Millis(self.until.min(now).0.saturating_sub(length)),
        }
    }
}

#[derive(Default)]
pub struct WorkTotals {
    pub turns: u64,
    pub spent: BudgetUsage,
    /// The id of one of its runs.
    any_run: String,
}

/// The costliest first, and among equals the one with the most tokens.
fn by_cost(one: BudgetUsage, other: BudgetUsage) -> std::cmp::Ordering {
    other.usd.unwrap_or(0.0).total_cmp(&one.usd.unwrap_or(0.0)).then(other.tokens.cmp(&one.tokens))
}

impl Reader<'_> {
    async fn ended_runs(&self, columns: &str, span: Span) -> Result<Sql> {
        self.wait_for_projection(SessionRow::NAME, SessionRow::VERSION).await?;
        self.wait_for_projection(DispatchRow::NAME, DispatchRow::VERSION).await?;
        self.wait_for_projection(JobRunRow::NAME, JobRunRow::VERSION).await?;
        let sql = Sql::new(format!("SELECT {columns} FROM {ENDED_RUNS}")).bind(span.since.0).bind(span.until.0);
        Ok(self.push_whose_work(sql).push(") AS ended"))
    }

    async fn with_works(&self, runs: Vec<RunRow>) -> Result<Vec<(RunRow, Work)>> {
        let places: Vec<_> = runs.iter().map(|run| (&run.session_key, run.dispatch.as_ref())).collect();
        let works = self.works_of(&places).await?;
        Ok(runs.into_iter().zip(works).collect())
    }

    async fn running_within(&self, span: Span) -> Result<Vec<(RunRow, Work)>> {
        let is_under_way = (span.since..span.until).contains(&self.time().await?);
        let mut runs = if is_under_way { self.counted_open_runs().await? } else { Vec::new() };
        runs.retain(|run| run.spend.is_some());
        self.unrestricted().with_works(runs).await
    }

    /// By the id of the work.
    pub async fn totals_by_work(&self, span: Span) -> Result<HashMap<String, WorkTotals>> {
        let sql = self.ended_runs(&format!("{SUM_TOKENS}, {SUM_COSTS}, count(*), min(id), work"), span).await?;
        let read = |row: &Row| {
            let (turns, spent) = (row.get::<i64>(3)?.unsigned_abs(), budget_usage_from_row(row)?);
            Ok((row.get(5)?, WorkTotals { turns, spent, any_run: row.get(4)? }))
        };
        let rows = self.query::<RunRow>(&sql.push("GROUP BY work")).await?;
        let mut totals = rows.iter().map(read).collect::<Result<HashMap<String, _>>>()?;
        for (run, work) in self.running_within(span).await? {
            let sum = totals.entry(work.id).or_default();
            *sum = WorkTotals { turns: sum.turns + 1, spent: sum.spent.plus(run.spent()), any_run: run.id.to_string() };
        }
        Ok(totals)
    }

    /// The `limit` costliest pieces of work, and the sum of the others.
    pub async fn costliest_work(&self, span: Span, limit: usize) -> Result<(Vec<(Work, WorkTotals)>, WorkTotals)> {
        let mut totals: Vec<_> = self.totals_by_work(span).await?.into_values().collect();
        totals.sort_by(|one, other| by_cost(one.spent, other.spent).then_with(|| one.any_run.cmp(&other.any_run)));
        let mut others = totals.split_off(limit.min(totals.len()));
        let runs = self
            .by_id(totals.iter().map(|sum| sum.any_run.clone()).collect(), |run: &RunRow| run.id.to_string())
            .await?;
        // A private chat is not named.
        others.extend(totals.extract_if(.., |sum| !runs.contains_key(&sum.any_run)));
        let others = others.into_iter().fold(WorkTotals::default(), |sum, more| WorkTotals {
            turns: sum.turns + more.turns,
            spent: sum.spent.plus(more.spent),
            ..sum
        });
        let works = self.with_works(runs.into_values().collect()).await?;
        let mut works: HashMap<_, _> = works.into_iter().map(|(run, work)| (run.id.to_string(), work)).collect();
        Ok((totals.into_iter().filter_map(|sum| Some((works.remove(&sum.any_run)?, sum))).collect(), others))
    }

    /// The `limit` costliest turns of one piece of work, each with the start of its prompt unless its chat is deleted.
    pub async fn costliest_turns(&self, span: Span, work: &str, limit: usize) -> Result<Vec<(RunRow, String)>> {
        let sql = self.ended_runs("doc", span).await?.push_bound("WHERE work =", Some(work));
        let order =
            "ORDER BY coalesce(cost_usd, 0) DESC, coalesce(input_tokens + output_tokens, 0) DESC, position LIMIT";
        let rows = self.query::<RunRow>(&sql.push_bound(order, Some(limit as i64))).await?;
        let mut runs =
            rows.iter().map(|row| Ok(serde_json::from_str(row.get(0)?)?)).collect::<Result<Vec<RunRow>>>()?;
        runs.extend(self.running_within(span).await?.into_iter().filter(|(_, of)| of.id == work).map(|(run, _)| run));
        runs.sort_by(|one, other| by_cost(one.spent(), other.spent()));
        let keys = runs.iter().map(|run| run.session_key.to_string()).collect();
        let sessions = self.by_id(keys, |row: &SessionRow| row.key.to_string()).await?;
        runs.retain(|run| sessions.contains_key(run.session_key.as_str()));
        let is_shown = |run: &&RunRow| sessions.get(run.session_key.as_str()).is_some_and(|session| !session.deleted);
        let ids = runs.iter().filter(is_shown).map(|run| message_id(run.id.as_str(), 0)).collect();
        let prompts = self.by_id(ids, |message: &MessageRow| message.run_id.to_string()).await?;
        let start_of = |prompt: &MessageRow| prompt.text.chars().take(MAX_PROMPT_CHARACTERS).collect();
        let with_prompt = |run: RunRow| {
            let prompt = prompts.get(run.id.as_str()).map(start_of).unwrap_or_default();
            (run, prompt)
        };
        Ok(runs.into_iter().map(with_prompt).collect())
    }
}
