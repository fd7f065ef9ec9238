//! Commands on budgets, and keeping runs within them.

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::budget::{Budget, BudgetCommand, Cap, Hold, Level};
use studio_domain::pricing::Pricing;
use studio_domain::run::{Run, RunCommand};
use studio_domain::session::Team;
use studio_domain::{Actor, BudgetId, Event, Refusal};
use studio_projections::Reader;
use studio_projections::budgets::Standing;
use studio_projections::runs::RunRow;
use studio_projections::spending::Unpriced;
use studio_store::{Change, Commit, Entry, Origin, new_id, now};

use crate::connection::Answering;
use crate::{Error, Result, Studio, require_version, version_of};

/// Each is looked at before every run.
const MAX_BUDGETS: usize = 500;

impl Studio {
    pub async fn create_budget(&self, origin: &Origin, cap: &Cap) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let cap = self.add_budget(&mut change, cap.clone()).await?;
            if let Some(id) = &cap.scope_id
                && self.projections.read().await?.scope_name(&cap).await?.is_none()
            {
                return Err(Refusal::Invalid(format!("scopeId: nothing in that scope has the id {id}")).into());
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Gives the cap as it was tidied.
    pub(crate) async fn add_budget(&self, change: &mut Change, cap: Cap) -> Result<Cap> {
        let reader = self.projections.read().await?;
        let Some(room) = (MAX_BUDGETS - 1).checked_sub(reader.budgets().await?.len()) else {
            return Err(Refusal::Conflict(format!("there are {MAX_BUDGETS} budgets already; delete one")).into());
        };
        change.expect_at_most(room as i64, "budget.created", reader.position);
        let mut budget = change.create(Budget::stream(&BudgetId::new(new_id())));
        change.decide(&mut budget, BudgetCommand::Create(cap)).await?;
        Ok(budget.cap()?.clone())
    }

    pub async fn change_budget(
        &self,
        origin: &Origin,
        id: &BudgetId,
        version: Option<&str>,
        edit: impl Fn(Cap) -> Cap,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut budget = change.load(Budget::stream(id)).await?;
            require_version(version, &version_of(budget.cap()?), "budget")?;
            let cap = edit(budget.cap()?.clone());
            change.decide(&mut budget, BudgetCommand::Change(cap)).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// The name of the run's model, if it has been used without a price and still has none. That a provider reports
    /// no cost shows only once it has answered, so a model's first turn is not held.
    async fn unpriced_model(&self, run: &RunRow, unpriced: &[Unpriced]) -> Result<Option<String>> {
        if !unpriced.iter().any(|used| used.backend == run.backend) {
            return Ok(None);
        }
        let Answering { expected_model, mut served, .. } = self.answering(&run.backend, run.model.as_deref()).await;
        let is_it = |used: &&Unpriced| {
            used.backend == run.backend && Pricing::key(&used.model) == Pricing::key(&expected_model)
        };
        let alike: Vec<_> = unpriced.iter().filter(is_it).collect();
        if alike.is_empty() {
            return Ok(None);
        }
        served.names.extend(alike.iter().filter_map(|used| used.answered_as.clone()));
        let quote = self.store.load(Pricing::stream()).await?.quote(&served, None, now(), 0);
        Ok(quote.price.is_none().then_some(expected_model))
    }

    /// Holds the queued runs that a budget has no room for or cannot count, and releases the others. False if nothing changed.
    pub(crate) async fn hold_to_budgets(&self, reader: &Reader<'_>, open: &[RunRow]) -> Result<bool> {
        let budgets = reader.budgets().await?;
        let (mut standings, mut changed) = (HashMap::new(), false);
        for run in open.iter().filter(|run| run.owner.is_none() && (run.hold.is_some() || !budgets.is_empty())) {
            // A deleted session's run is let through, as that is how it ends.
            let lineage = reader.lineage(&run.session_key).await?;
            let job = if let Some(dispatch) = &run.dispatch { reader.firing_behind(dispatch).await? } else { None };
            let job = job.map(|firing| Team::Job { job: firing.job });
            let covers = |cap: &Cap| {
                lineage
                    .iter()
                    .any(|session| [&session.team, &job].iter().any(|team| cap.covers(&session.key, team.as_ref())))
            };
            let mut hold = None;
            for budget in budgets.iter().filter(|budget| covers(&budget.cap)) {
                if !standings.contains_key(&budget.id) {
                    let Standing { since, spent, .. } = reader.standing(budget.clone()).await?;
                    let unpriced = reader.unpriced_within(&budget.cap, since).await?;
                    standings.insert(&budget.id, (budget.cap.level(spent), unpriced));
                }
                let Some((level, unpriced)) = standings.get(&budget.id) else { continue };
                let Cap { scope, period, .. } = budget.cap;
                let held = |unpriced_model| Hold { budget_id: budget.id.clone(), scope, period, unpriced_model };
                if *level == Level::Exhausted {
                    hold = Some(held(None));
                    break;
                } else if hold.is_none() {
                    hold = self.unpriced_model(run, unpriced).await?.map(Some).map(held);
                }
            }
            if hold != run.hold {
                let origin = Origin::following(Actor::system(), &run.correlation_id, run.position);
                self.store.execute(&origin, Run::stream(&run.id, &run.session_key), RunCommand::Hold(hold)).await?;
                changed = true;
            }
        }
        Ok(changed)
    }

    async fn note_levels(&self, cause: Option<&Entry>) -> Result<()> {
        let reader = self.projections.read().await?;
        for budget in reader.budgets().await? {
            let Standing { budget, since, spent } = reader.standing(budget).await?;
            if budget.cap.level(spent) != Level::Ok {
                let origin = match cause {
                    Some(entry) => Origin::following(Actor::system(), &entry.metadata.correlation_id, entry.position),
                    None => Origin::new(Actor::system()),
                };
                self.store.execute(&origin, Budget::stream(&budget.id), BudgetCommand::Note { spent, since }).await?;
            }
        }
        Ok(())
    }
}

/// Records each budget's warning, and that it is used up, as runs end.
pub(crate) async fn watch(studio: Studio) {
    let mut tail = studio.store.tail_from_now();
    let mut cause = None;
    loop {
        let seen = *studio.store.watch_head().borrow();
        if let Err(error) = studio.note_levels(cause.as_deref()).await {
            tracing::warn!("budgets are not being watched: {error}");
            tokio::time::sleep(Duration::from_secs(1)).await;
            continue;
        }
        let matters = |entry: &Entry| match entry.stream_type.as_str() {
            "budget" => true,
            "run" => matches!(entry.event(), Ok(Event::Run(event)) if event.ending().is_some()),
            _ => false,
        };
        cause = Some(tail.wait_for(|entry| entry.position > seen && matters(entry)).await);
    }
}
