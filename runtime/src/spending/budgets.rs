//! Commands on budgets, and keeping runs within them.

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::chat::session::Team;
use studio_domain::gate::record::{Record, RecordEventType};
use studio_domain::spending::budget::{
    Budget, BudgetCommand, BudgetEventType, BudgetHold, BudgetLevel, BudgetLimit, BudgetPeriod, BudgetScope,
    BudgetUsage,
};
use studio_domain::spending::pricing::Pricing;
use studio_domain::{Actor, Aggregate, BudgetId, CommandError, Event, problem};
use studio_projections::Reader;
use studio_projections::chat::runs::RunRow;
use studio_projections::spending::budgets::{BudgetRow, BudgetStatus};
use studio_projections::spending::totals::UnpricedUsage;
use studio_store::{Change, CommandOrigin, Commit, Entry, new_id, now};

use crate::backends::connection::{ResolvedModel, model};
use crate::version::{require_version, version_of};
use crate::{Context, Error, Result};

/// There is a limit because every budget is checked before every run.
const MAX_BUDGETS: usize = 500;

pub struct BudgetDetails {
    pub status: BudgetStatus,
    /// The session's title, the crew's name or the mission's goal.
    pub scope_name: Option<String>,
    pub unpriced: Vec<UnpricedModel>,
}

/// Usage that a limit in dollars could not count, because the model had no price.
pub struct UnpricedModel {
    pub usage: UnpricedUsage,
    /// The model has been given a price since, so its turns are no longer held.
    pub has_price: bool,
}

async fn details(reader: &Reader<'_>, row: BudgetRow) -> Result<BudgetDetails> {
    let status = reader.budget_status(row).await?;
    let limit = &status.budget.budget_limit;
    let priced: Vec<_> = reader.prices().await?.iter().map(|(model, _)| Pricing::key(model)).collect();
    let unpriced = reader.unpriced_within(limit, status.since).await?.into_iter().map(|usage| {
        let has_price = usage.answered_as.iter().chain([&usage.model]).any(|name| priced.contains(&Pricing::key(name)));
        UnpricedModel { usage, has_price }
    });
    Ok(BudgetDetails { unpriced: unpriced.collect(), scope_name: reader.scope_name(limit).await?, status })
}

/// The budgets, newest first.
pub async fn list(reader: &Reader<'_>) -> Result<Vec<BudgetDetails>> {
    let mut budgets = Vec::new();
    for row in reader.budgets().await? {
        budgets.push(details(reader, row).await?);
    }
    Ok(budgets)
}

pub async fn find(reader: &Reader<'_>, id: &str) -> Result<BudgetDetails> {
    let row = reader.get::<BudgetRow>(id).await?.filter(|row| !row.deleted);
    details(reader, row.ok_or_else(Budget::not_found)?).await
}

pub async fn create(ctx: &Context, origin: &CommandOrigin, budget_limit: &BudgetLimit) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let budget_limit = add(ctx, &mut change, budget_limit.clone()).await?;
        if let Some(id) = &budget_limit.scope_id
            && ctx.read().await?.scope_name(&budget_limit).await?.is_none()
        {
            return Err(CommandError::Invalid(problem::budget_payer_gone(id).about("scopeId")).into());
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}

pub async fn delete(ctx: &Context, origin: &CommandOrigin, id: &BudgetId) -> Result<Commit> {
    Ok(ctx.store().execute(origin, Budget::stream(id), BudgetCommand::Delete).await?)
}

/// Adds a budget to a change, and returns its limit as it was stored.
pub(crate) async fn add(ctx: &Context, change: &mut Change, budget_limit: BudgetLimit) -> Result<BudgetLimit> {
    let all = ctx.unrestricted();
    let reader = all.read().await?;
    let Some(free_slots) = (MAX_BUDGETS - 1).checked_sub(reader.budgets().await?.len()) else {
        return Err(CommandError::Conflict(problem::too_many(MAX_BUDGETS, "budgets")).into());
    };
    change.expect_at_most(free_slots as i64, BudgetEventType::Created, reader.position);
    let mut budget = change.create(Budget::stream(&BudgetId::new(new_id())));
    change.decide(&mut budget, BudgetCommand::Create(budget_limit)).await?;
    Ok(budget.budget_limit()?.clone())
}

/// `None` leaves a field as it is, and `Some(None)` removes a limit.
pub struct BudgetChanges {
    /// The version that the edit began from.
    pub version: Option<String>,
    pub period: Option<BudgetPeriod>,
    pub timezone: Option<String>,
    pub limit_usd: Option<Option<f64>>,
    pub limit_tokens: Option<Option<u64>>,
}

impl BudgetChanges {
    fn applied_to(&self, old: BudgetLimit) -> BudgetLimit {
        BudgetLimit {
            period: self.period.unwrap_or(old.period),
            timezone: self.timezone.clone().unwrap_or(old.timezone),
            limit_usd: self.limit_usd.unwrap_or(old.limit_usd),
            limit_tokens: self.limit_tokens.unwrap_or(old.limit_tokens),
            ..old
        }
    }
}

pub async fn change(ctx: &Context, origin: &CommandOrigin, id: &BudgetId, changes: &BudgetChanges) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut budget = change.load(Budget::stream(id)).await?;
        require_version(changes.version.as_deref(), &version_of(budget.budget_limit()?), "budget")?;
        let budget_limit = changes.applied_to(budget.budget_limit()?.clone());
        change.decide(&mut budget, BudgetCommand::Change(budget_limit)).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// The name of the run's model, if it has been used without a price and still has none. A model's first call is never
/// held, because only its answer shows whether the provider reports a cost.
async fn unpriced_model(ctx: &Context, run: &RunRow, unpriced: &[UnpricedUsage]) -> Result<Option<String>> {
    if !unpriced.iter().any(|used| used.backend == run.backend) {
        return Ok(None);
    }
    let ResolvedModel { expected_model, mut served, .. } =
        model::resolve_model(ctx, &run.backend, run.model.as_deref()).await;
    let is_same_model = |used: &&UnpricedUsage| {
        used.backend == run.backend && Pricing::key(&used.model) == Pricing::key(&expected_model)
    };
    let of_same_model: Vec<_> = unpriced.iter().filter(is_same_model).collect();
    if of_same_model.is_empty() {
        return Ok(None);
    }
    served.names.extend(of_same_model.iter().filter_map(|used| used.answered_as.clone()));
    let quote = ctx.store().load(Pricing::stream()).await?.quote(&served, None, now(), 0);
    Ok(quote.price.is_none().then_some(expected_model))
}

/// Checks runs against the budgets. Each budget's usage is read once.
pub(crate) struct BudgetCheck<'a> {
    ctx: &'a Context,
    reader: &'a Reader<'a>,
    budgets: Vec<BudgetRow>,
    usage: HashMap<BudgetId, (BudgetUsage, Vec<UnpricedUsage>)>,
}

impl<'a> BudgetCheck<'a> {
    pub async fn new(ctx: &'a Context, reader: &'a Reader<'a>) -> Result<Self> {
        Ok(Self { ctx, reader, budgets: reader.budgets().await?, usage: HashMap::new() })
    }

    /// The budget that holds the run, because it is used up or cannot count the run's model. `reserved` counts as used.
    pub async fn hold_for(&mut self, run: &RunRow, reserved: BudgetUsage) -> Result<Option<BudgetHold>> {
        let reader = self.reader;
        if self.budgets.is_empty() {
            return Ok(None);
        }
        // A deleted session has no lineage, so its run is let through. That is how the run gets to end.
        let mut lineage = reader.lineage(&run.session_key).await?;
        // A replay is no work of the chat, the crew or the job that it comes from.
        let is_test = lineage.first().is_some_and(|session| session.test_purpose.is_some());
        lineage.truncate(if is_test { 1 } else { lineage.len() });
        let job = if let Some(dispatch) = &run.dispatch { reader.job_run_of_dispatch(dispatch).await? } else { None };
        let job = job.map(|job_run| Team::Job { job: job_run.job });
        let project = lineage.first().and_then(|session| session.place.project.as_ref());
        let covers = |budget_limit: &BudgetLimit| {
            budget_limit.covers_user(&run.user)
                || (is_test && budget_limit.scope == BudgetScope::Replays)
                || project.is_some_and(|project| budget_limit.covers_project(project))
                || lineage.iter().any(|session| {
                    [&session.team, &job].iter().any(|team| budget_limit.covers(&session.key, team.as_ref()))
                })
        };
        let mut hold = None;
        for budget in self.budgets.iter().filter(|budget| covers(&budget.budget_limit)) {
            if !self.usage.contains_key(&budget.id) {
                let BudgetStatus { since, spent, .. } = reader.budget_status(budget.clone()).await?;
                let unpriced = reader.unpriced_within(&budget.budget_limit, since).await?;
                self.usage.insert(budget.id.clone(), (spent, unpriced));
            }
            let Some((spent, unpriced)) = self.usage.get(&budget.id) else { continue };
            let BudgetLimit { scope, period, .. } = budget.budget_limit;
            let held = |unpriced_model| BudgetHold { budget_id: budget.id.clone(), scope, period, unpriced_model };
            if budget.budget_limit.level(spent.plus(reserved)) == BudgetLevel::Exhausted {
                return Ok(Some(held(None)));
            } else if hold.is_none() {
                hold = unpriced_model(self.ctx, run, unpriced).await?.map(Some).map(held);
            }
        }
        Ok(hold)
    }
}

/// Holds the queued and parked runs that a budget does not allow, and releases the others. Returns whether anything
/// changed.
pub(crate) async fn hold_to_budgets(ctx: &Context, reader: &Reader<'_>, open_runs: &[RunRow]) -> Result<bool> {
    let mut check = BudgetCheck::new(ctx, reader).await?;
    let mut changed = false;
    for run in open_runs.iter().filter(|run| run.claimed_by.is_none() && run.wait.is_none()) {
        let hold = check.hold_for(run, BudgetUsage::default()).await?;
        if hold != run.hold {
            let origin =
                CommandOrigin::caused_by(Actor::system(), &run.correlation_id, run.position).on_behalf_of(&run.user);
            ctx.store().execute(&origin, Run::stream(&run.id, &run.session_key), RunCommand::Hold(hold)).await?;
            changed = true;
        }
    }
    Ok(changed)
}

async fn record_levels(ctx: &Context, cause: Option<&Entry>) -> Result<()> {
    let reader = ctx.read().await?;
    for budget in reader.budgets().await? {
        let BudgetStatus { budget, since, spent } = reader.budget_status(budget).await?;
        if budget.budget_limit.level(spent) != BudgetLevel::Ok {
            let origin = match cause {
                Some(entry) => {
                    CommandOrigin::caused_by(Actor::system(), &entry.metadata.correlation_id, entry.position)
                }
                None => CommandOrigin::new(Actor::system()),
            };
            ctx.store()
                .execute(&origin, Budget::stream(&budget.id), BudgetCommand::CheckUsage { spent, since })
                .await?;
        }
    }
    Ok(())
}

/// Records when a budget reaches its warning level or is used up. It checks whenever a run or a model call ends.
pub(crate) async fn run_budget_watcher(ctx: Context) {
    let mut tail = ctx.store().tail_from_now();
    let mut cause = None;
    loop {
        let seen = *ctx.store().watch_head().borrow();
        if let Err(error) = record_levels(&ctx, cause.as_deref()).await {
            tracing::warn!("budgets are not being watched: {error}");
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        }
        let is_relevant = |entry: &Entry| match entry.stream_type.as_str() {
            Budget::TYPE => true,
            Record::TYPE => entry.event_type == RecordEventType::ModelCallFinished,
            Run::TYPE => matches!(entry.event(), Ok(Event::Run(event)) if event.ending().is_some()),
            _ => false,
        };
        cause = Some(tail.wait_for(|entry| entry.position > seen && is_relevant(entry)).await);
    }
}
