//! Commands on the board.

use std::time::{SystemTime, UNIX_EPOCH};

use studio_domain::dispatch::{self, Dispatch, Purpose, Step, Worker};
use studio_domain::task::{Card, Column, Edit, Order, Provenance, Task, TaskCommand};
use studio_domain::{Refusal, TaskId, backend};
use studio_store::{Change, Commit, Origin, new_id, now};

use crate::engine::{Advance, Subject, halt};
use crate::sessions::Chosen;
use crate::{Result, Studio, require_version, version_of};

/// Where in its column a card goes.
pub enum Place {
    /// Wherever its order puts it.
    Unchanged,
    Position(f64),
    /// Just below this card, or with none at the top.
    Below(Option<TaskId>),
}

/// The clock's finest digits set apart cards that are given the same position.
fn order_at(position: f64) -> Order {
    Order(vec![position, SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos().into()])
}

pub(crate) fn creation(card: Edit, column: Column, from: Provenance) -> TaskCommand {
    TaskCommand::Create { card, column, order: order_at(now().0 as f64), from }
}

/// What its assignee is asked.
pub(crate) fn goal_of(card: &Card) -> String {
    format!("{}\n\n{}\n\n{}", card.title, card.description, card.source_links.join("\n"))
}

impl Studio {
    pub async fn create_task(&self, origin: &Origin, card: Edit, column: Column, from: Provenance) -> Result<Commit> {
        let create = creation(card, column, from);
        let decide = |mut change: Change| async {
            let mut task = change.create(Task::stream(&TaskId::new(new_id())));
            change.decide(&mut task, create.clone()).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn change_task(
        &self,
        origin: &Origin,
        id: &TaskId,
        edit: Edit,
        to: Option<(Column, Place)>,
        version: Option<&str>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut task = change.load(Task::stream(id)).await?;
            require_version(version, &version_of(&(&task.card, task.column()?)), "card")?;
            change.decide(&mut task, TaskCommand::Edit(edit.clone())).await?;
            if let Some((column, place)) = &to {
                let order = match place {
                    Place::Unchanged => None,
                    Place::Position(position) => Some(order_at(*position)),
                    Place::Below(above) => self.order_below(id, *column, above.as_ref()).await?,
                };
                change.decide(&mut task, TaskCommand::Move { column: *column, order }).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// If it is being run, that stops.
    pub async fn delete_task(&self, origin: &Origin, id: &TaskId) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut task = change.load(Task::stream(id)).await?;
            change.decide(&mut task, TaskCommand::Delete).await?;
            for open in self.projections.read().await?.open_dispatches(Some(id.as_str())).await? {
                halt(&mut change, &open.id).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Has the agent that a card is assigned to do what it says.
    pub async fn run_task(&self, origin: &Origin, id: &TaskId, step_seconds: u64) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let task = change.load(Task::stream(id)).await?;
            task.column()?;
            if let Some(last) = &task.dispatch
                && self.store.load(Dispatch::stream(last)).await?.ending.is_none()
            {
                return Err(Refusal::Conflict("this card is being run already".into()).into());
            }
            let (card, library) = (&task.card, self.projections.read().await?.library().await?);
            let nobody = || Refusal::Invalid("assignee: to run a card, assign it to an agent of the library".into());
            let (agent, _) = card.assignee.as_deref().and_then(|name| library.named(name)).ok_or_else(nobody)?;
            self.cast(Chosen { backend: backend::DEFAULT.into(), model: None, agent: Some(agent.clone()) }).await?;
            let step = Step {
                id: id.to_string(),
                title: card.title.clone(),
                prompt: None,
                after: Vec::new(),
                worker: Worker::Agent(agent.clone()),
            };
            let goal = goal_of(card);
            let order =
                dispatch::Order { goal, purpose: Purpose::Card { task: id.clone() }, max_parallel: 1, step_seconds };
            Advance::start(self, change, Subject::Card(task), order, vec![step]).await?.finish().await
        };
        self.store.commit(origin, decide).await
    }

    /// `None` if the card is there already.
    async fn order_below(&self, id: &TaskId, column: Column, above: Option<&TaskId>) -> Result<Option<Order>> {
        let mut cards = self.projections.read().await?.tasks(Some(column)).await?;
        cards.sort_by(|a, b| a.order.compare(&b.order));
        let gone = || Refusal::Conflict("afterId is not a card in that column; it may have just been moved".into());
        let index = above.map(|above| cards.iter().position(|card| card.id == *above).ok_or_else(gone)).transpose()?;
        let (above, below) = (index.map(|index| &cards[index]), cards.get(index.map_or(0, |index| index + 1)));
        let is_there = [above, below].into_iter().flatten().any(|card| card.id == *id);
        Ok((!is_there).then(|| Order::between(above.map(|card| &card.order), below.map(|card| &card.order))))
    }
}
