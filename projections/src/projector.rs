//! Keeps the tables in step with the log. On Postgres every node runs this, and whichever finds a
//! checkpoint unlocked advances it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::Position;
use studio_store::sql::{Sql, Tx};
use studio_store::{Entry, Filter, Store};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::checkpoints::{self, Checkpoint, Checkpoints};
use crate::console::VIEWS;
use crate::table::Table;
use crate::{ALL, Error, Fact, Result};

const BATCH: usize = 1000;
/// While another node holds a checkpoint, this is how soon its progress is noticed.
const WHILE_LOCKED: Duration = Duration::from_millis(5);
const WHILE_IDLE: Duration = Duration::from_secs(1);
/// Nodes that start together would otherwise race to create the same tables.
const SETUP_LOCK: &str = "SELECT pg_advisory_xact_lock(-('events'::regclass::oid::bigint))";

#[derive(Clone)]
pub struct Projections {
    pub(crate) store: Store,
    pub(crate) progress: watch::Receiver<Checkpoints>,
    _task: Arc<JoinSet<()>>,
}

impl Projections {
    pub fn names() -> Vec<&'static str> {
        ALL.iter().map(|table| table.name()).collect()
    }

    /// Starts following the log. The projections named in `rebuild` begin again from nothing.
    pub async fn start(store: &Store, rebuild: &[&str]) -> Result<Self> {
        if let Some(unknown) = rebuild.iter().find(|name| !Self::names().contains(name)) {
            return Err(Error::Unknown((*unknown).to_owned()));
        }
        let (publish, progress) = watch::channel(prepare(store, rebuild).await?);
        let mut task = JoinSet::new();
        task.spawn(follow(store.clone(), publish));
        Ok(Self { store: store.clone(), progress, _task: Arc::new(task) })
    }

    pub fn checkpoints(&self) -> Vec<(&'static str, Checkpoint)> {
        let progress = self.progress.borrow();
        ALL.iter().filter_map(|table| Some((table.name(), progress.get(table.name())?.clone()))).collect()
    }

    /// Where a consumer that projects the log onto something outside the database left off.
    pub async fn cursor(&self, consumer: &str) -> Result<Position> {
        let rows = self.store.read_models.reader.query(&Sql::new(checkpoints::SELECT)).await?;
        match checkpoints::parse(&rows)?.get(consumer) {
            Some(checkpoint) if belongs(&self.store, checkpoint).await? => Ok(checkpoint.position),
            _ => Ok(Position::START),
        }
    }

    pub async fn save_cursor(&self, consumer: &str, done: &Entry) -> Result<()> {
        let checkpoint = Checkpoint { position: done.position, hash: done.hash.clone(), ..Checkpoint::start(1) };
        self.store.read_models.writer.query(&checkpoint.save(consumer)).await?;
        Ok(())
    }
}

async fn belongs(store: &Store, checkpoint: &Checkpoint) -> Result<bool> {
    Ok(store.hash_at(checkpoint.position).await?.as_ref() == Some(&checkpoint.hash))
}

/// Creates the tables that are missing or outdated, and gives halted projections another try.
async fn prepare(store: &Store, rebuild: &[&str]) -> Result<Checkpoints> {
    let mut tx = store.read_models.writer.begin(SETUP_LOCK).await?;
    tx.query(&Sql::new(checkpoints::CREATE)).await?;
    // This waits for other nodes' batches, and keeps them out until the tables are ready.
    tx.query(&Sql::new("UPDATE checkpoints SET halted = NULL")).await?;
    let mut all = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT)).await?)?;
    for table in ALL {
        let keep = match all.get(table.name()) {
            Some(found) if found.version > table.version() => true,
            Some(found) if found.version == table.version() => {
                !rebuild.contains(&table.name()) && belongs(store, found).await?
            }
            _ => false,
        };
        if !keep {
            let start = Checkpoint::start(table.version());
            recreate(&mut tx, *table).await?;
            tx.query(&start.save(table.name())).await?;
            all.insert(table.name().to_owned(), start);
        }
    }
    tx.commit().await?;
    Ok(all)
}

async fn recreate(tx: &mut Tx, table: &dyn Table) -> Result<()> {
    let views = || VIEWS.iter().filter(|view| view.table == table.name());
    for view in views() {
        tx.query(&view.detach(tx.engine())).await?;
    }
    tx.query(&Sql::new(format!("DROP TABLE IF EXISTS {}", table.name()))).await?;
    table.create(tx).await?;
    for view in views() {
        tx.query(&view.define(tx.engine())).await?;
    }
    Ok(())
}

async fn follow(store: Store, progress: watch::Sender<Checkpoints>) {
    let mut head = store.watch_head();
    loop {
        let target = *head.borrow_and_update();
        let pause = match step(&store).await {
            Ok((reached, advanced)) => {
                let behind = ours(&reached).any(|(_, checkpoint)| checkpoint.position < target);
                progress.send_if_modified(|known| std::mem::replace(known, reached) != *known);
                match (behind, advanced) {
                    (true, true) => continue,
                    (true, false) => WHILE_LOCKED,
                    (false, _) => WHILE_IDLE,
                }
            }
            Err(error) => {
                tracing::error!("the projections could not be advanced: {error}");
                tokio::time::sleep(WHILE_IDLE).await;
                continue;
            }
        };
        tokio::select! {
            Ok(()) = head.changed() => {}
            () = tokio::time::sleep(pause) => {}
        }
    }
}

/// The projections that this release may advance.
fn ours(checkpoints: &Checkpoints) -> impl Iterator<Item = (&'static dyn Table, &Checkpoint)> {
    let found = ALL.iter().filter_map(|table| Some((*table, checkpoints.get(table.name())?)));
    found.filter(|(table, checkpoint)| checkpoint.version == table.version() && checkpoint.halted.is_none())
}

/// Gives each free projection one batch. Returns all the checkpoints, and whether any moved.
async fn step(store: &Store) -> Result<(Checkpoints, bool)> {
    let db = &store.read_models.writer;
    let mut tx = db.begin("").await?;
    let claimed = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT).push(db.skip_locked())).await?)?;
    let mut by_position = BTreeMap::<Position, Vec<_>>::new();
    for (table, checkpoint) in ours(&claimed) {
        by_position.entry(checkpoint.position).or_default().push((table, checkpoint));
    }
    let mut advanced = false;
    for (after, tables) in by_position {
        let entries = store.read(&Filter { after, ..Filter::default() }, BATCH).await?;
        if entries.is_empty() {
            continue;
        }
        advanced = true;
        let facts: Vec<_> = entries.iter().map(|entry| (entry, Fact::new(entry))).collect();
        for (table, checkpoint) in tables {
            advance(store, &mut tx, table, checkpoint.clone(), &facts).await?;
        }
    }
    let reached = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT)).await?)?;
    tx.commit().await?;
    Ok((reached, advanced))
}

async fn advance(
    store: &Store,
    tx: &mut Tx,
    table: &dyn Table,
    mut checkpoint: Checkpoint,
    batch: &[(&Arc<Entry>, studio_store::Result<Fact>)],
) -> Result<()> {
    let mut facts = Vec::new();
    for (entry, fact) in batch {
        match fact {
            _ if !table.reads(entry) => {}
            Ok(fact) => facts.push(fact),
            Err(error) => {
                let reason = format!("event {} cannot be read: {error}", entry.position);
                tracing::error!("the {} projection has stopped: {reason}", table.name());
                checkpoint.halted = Some(reason);
                break;
            }
        }
        checkpoint.position = entry.position;
        checkpoint.hash.clone_from(&entry.hash);
    }
    table.update(tx, &facts).await?;
    for (entry, _) in
        batch.iter().filter(|(entry, _)| entry.stream_type == "redaction" && entry.position <= checkpoint.position)
    {
        table.repair(store, tx, &store.replaced_by(entry).await?, checkpoint.position).await?;
    }
    tx.query(&checkpoint.save(table.name())).await?;
    Ok(())
}
