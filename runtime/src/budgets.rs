//! Commands on budgets, and keeping runs within them.

use std::collections::HashMap;
use std::time::Duration;

use studio_domain::budget::{Budget, BudgetCommand, Cap, Hold, Level};
use studio_domain::run::{Run, RunCommand};
use studio_domain::session::Team;
use studio_domain::{Actor, BudgetId, Event, Refusal};
use studio_projections::Reader;
use studio_projections::budgets::Standing;
use studio_projections::runs::RunRow;
use studio_store::{Change, Commit, Entry, Origin, new_id};

use crate::{Error, Result, Studio};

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

    pub async fn change_budget(&self, origin: &Origin, id: &BudgetId, edit: impl Fn(Cap) -> Cap) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut budget = change.load(Budget::stream(id)).await?;
            let cap = edit(budget.cap()?.clone());
            change.decide(&mut budget, BudgetCommand::Change(cap)).await?;
            Ok::<_, Error>(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Holds the queued runs that a budget has no room for, and releases the others. False if nothing changed.
    pub(crate) async fn hold_to_budgets(&self, reader: &Reader<'_>, open: &[RunRow]) -> Result<bool> {
        let budgets = reader.budgets().await?;
        let (mut levels, mut changed) = (HashMap::new(), false);
        for run in open.iter().filter(|run| run.owner.is_none() && (run.hold.is_some() || !budgets.is_empty())) {
            // A deleted session's run is let through, as that is how it ends.
            let lineage = reader.lineage(&run.session_key).await?;
            let job = if let Some(dispatch) = &run.dispatch { reader.job_behind(dispatch).await? } else { None };
            let job = job.map(|job| Team::Job { job });
            let covers = |cap: &Cap| {
                lineage
                    .iter()
                    .any(|session| [&session.team, &job].iter().any(|team| cap.covers(&session.key, team.as_ref())))
            };
            let mut hold = None;
            for budget in budgets.iter().filter(|budget| covers(&budget.cap)) {
                if !levels.contains_key(&budget.id) {
                    levels.insert(&budget.id, budget.cap.level(reader.standing(budget.clone()).await?.spent));
                }
                if levels.get(&budget.id) == Some(&Level::Exhausted) {
                    hold =
                        Some(Hold { budget_id: budget.id.clone(), scope: budget.cap.scope, period: budget.cap.period });
                    break;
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
