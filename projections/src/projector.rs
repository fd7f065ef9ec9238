//! Keeps the tables in step with the log. On Postgres every node runs this, and whichever finds a
//! checkpoint unlocked advances it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use studio_domain::Position;
use studio_store::sql::{Sql, Tx};
use studio_store::{Entry, Store};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use crate::batches::{Batch, Batches};
use crate::checkpoints::{self, Checkpoint, Checkpoints};
use crate::console::VIEWS;
use crate::table::Table;
use crate::{ALL, Error, Result};

/// A step costs much the same for one event as for fifty. So unless a reader waits, steps are this far apart.
const PACE: Duration = Duration::from_millis(100);
/// While another node holds a checkpoint, this is how soon its progress is noticed.
const WHILE_LOCKED: Duration = Duration::from_millis(5);
const WHILE_IDLE: Duration = Duration::from_secs(1);
/// Nodes that start together would otherwise race to create the same tables.
const SETUP_LOCK: &str = "SELECT pg_advisory_xact_lock(-('events'::regclass::oid::bigint))";

#[derive(Clone)]
pub struct Projections {
    pub(crate) store: Store,
    pub(crate) progress: watch::Receiver<Checkpoints>,
    /// The furthest position that a reader has waited for.
    pub(crate) wanted: watch::Sender<Position>,
    is_failing: Arc<AtomicBool>,
    /// Each asks for the tables' file to be checked, and is answered once any damage is being rebuilt.
    damage_reports: mpsc::Sender<oneshot::Sender<()>>,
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
        if !rebuild.is_empty() {
            empty_if_damaged(store).await?;
        }
        let checkpoints = match prepare(store, rebuild).await {
            Err(error) if error.is_damaged_file() && empty_if_damaged(store).await? => prepare(store, rebuild).await?,
            prepared => prepared?,
        };
        let ((publish, progress), (damage_reports, reported)) = (watch::channel(checkpoints), mpsc::channel(1));
        let (mut task, wanted, is_failing) = (JoinSet::new(), watch::Sender::default(), Arc::<AtomicBool>::default());
        task.spawn(follow(store.clone(), publish, wanted.subscribe(), is_failing.clone(), reported));
        Ok(Self { store: store.clone(), progress, wanted, is_failing, damage_reports, _task: Arc::new(task) })
    }

    /// Whether the last try to advance them failed.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }

    /// Runs a read. If it meets a damaged page, the tables are rebuilt and it runs once more.
    pub(crate) async fn despite_damage<T, F: Future<Output = Result<T>>>(&self, read: impl Fn() -> F) -> Result<T> {
        match read().await {
            Err(error) if error.is_damaged_file() => {}
            outcome => return outcome,
        }
        let (answer, answered) = oneshot::channel();
        self.damage_reports.send(answer).await.map_err(|_| studio_store::Error::Closed)?;
        answered.await.map_err(|_| studio_store::Error::Closed)?;
        read().await
    }

    pub fn checkpoints(&self) -> Vec<(&'static str, Checkpoint)> {
        let progress = self.progress.borrow();
        ALL.iter().filter_map(|table| Some((table.name(), progress.get(table.name())?.clone()))).collect()
    }

    /// Where a consumer that projects the log onto something outside the database left off.
    pub async fn cursor(&self, consumer: &str) -> Result<Position> {
        let read = || async { Ok(self.store.read_models.reader.query(&Sql::new(checkpoints::SELECT)).await?) };
        let rows = self.despite_damage(read).await?;
        match checkpoints::parse(&rows)?.get(consumer) {
            Some(checkpoint) if belongs(&self.store, checkpoint).await? => Ok(checkpoint.position),
            _ => Ok(Position::START),
        }
    }

    pub async fn save_cursor(&self, consumer: &str, done: &Entry) -> Result<()> {
        let checkpoint = Checkpoint { position: done.position, hash: done.hash.clone(), ..Checkpoint::start(1) };
        self.store.read_models.writer.query(&checkpoints::save([(consumer, &checkpoint)])).await?;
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
            tx.query(&checkpoints::save([(table.name(), &start)])).await?;
            all.insert(table.name().to_owned(), start);
        }
    }
    let views = VIEWS.iter().map(|view| view.name);
    let relations: Vec<_> = Projections::names().into_iter().chain(views).chain(["checkpoints"]).collect();
    tx.withhold_from_public_roles(&relations).await?;
    tx.commit().await?;
    Ok(all)
}

/// False if the file is sound.
async fn empty_if_damaged(store: &Store) -> Result<bool> {
    let Some(path) = store.location.damaged_read_models().await? else { return Ok(false) };
    tracing::warn!("{} is damaged, and is being rebuilt from the log", path.display());
    store.empty_read_models().await?;
    Ok(true)
}

/// Starts all the tables again if their file is damaged. Readers wait meanwhile, as for any rebuild.
async fn repair(store: &Store, progress: &watch::Sender<Checkpoints>) -> Result<()> {
    progress.send_replace(Checkpoints::new());
    empty_if_damaged(store).await?;
    progress.send_replace(prepare(store, &[]).await?);
    Ok(())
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

async fn follow(
    store: Store,
    progress: watch::Sender<Checkpoints>,
    mut wanted: watch::Receiver<Position>,
    is_failing: Arc<AtomicBool>,
    mut damage_reports: mpsc::Receiver<oneshot::Sender<()>>,
) {
    let (mut head, mut batches) = (store.watch_head(), Batches::new(&store));
    let (mut needs_repair, mut reporter) = (false, None);
    loop {
        reporter = reporter.or_else(|| damage_reports.try_recv().ok());
        if needs_repair || reporter.is_some() {
            let repaired = repair(&store, &progress).await;
            needs_repair = repaired
                .inspect_err(|error| tracing::error!("the projections could not be repaired: {error}"))
                .is_err();
            // A reader that has left needs no answer.
            reporter.take().map(|reporter| reporter.send(()));
        }
        let (target, began) = (*head.borrow_and_update(), Instant::now());
        let target = target.max(*wanted.borrow_and_update());
        let stepped = step(&store, &mut batches).await;
        is_failing.store(stepped.is_err(), Ordering::Relaxed);
        let pause = match stepped {
            Ok((reached, outcome)) => {
                let behind = ours(&reached).any(|(_, checkpoint)| checkpoint.position < target);
                progress.send_if_modified(|known| std::mem::replace(known, reached) != *known);
                match outcome {
                    Step::Advanced if behind => continue,
                    Step::Locked if behind => WHILE_LOCKED,
                    _ => WHILE_IDLE,
                }
            }
            Err(error) => {
                tracing::error!("the projections could not be advanced: {error}");
                needs_repair |= error.is_damaged_file();
                sleep(WHILE_IDLE).await;
                continue;
            }
        };
        let news = async {
            head.changed().await.ok()?;
            sleep_until(began + PACE).await;
            Some(())
        };
        tokio::select! {
            Some(()) = news => {}
            Ok(()) = wanted.changed() => {}
            Some(report) = damage_reports.recv() => reporter = Some(report),
            () = sleep(pause) => {}
        }
    }
}

/// The projections that this release may advance.
fn ours(checkpoints: &Checkpoints) -> impl Iterator<Item = (&'static dyn Table, &Checkpoint)> {
    let found = ALL.iter().filter_map(|table| Some((*table, checkpoints.get(table.name())?)));
    found.filter(|(table, checkpoint)| checkpoint.version == table.version() && checkpoint.halted.is_none())
}

enum Step {
    Advanced,
    /// Nothing moved, and another node holds some of the checkpoints.
    Locked,
    Idle,
}

/// Gives each free projection one batch, and returns all the checkpoints.
async fn step(store: &Store, batches: &mut Batches) -> Result<(Checkpoints, Step)> {
    let db = &store.read_models.writer;
    let mut tx = db.begin("").await?;
    let claimed = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT).push(db.skip_locked())).await?)?;
    let mut by_position = BTreeMap::<Position, Vec<_>>::new();
    for (table, checkpoint) in ours(&claimed) {
        by_position.entry(checkpoint.position).or_default().push((table, checkpoint));
    }
    let mut moved = Vec::new();
    for (after, tables) in by_position {
        let batch = batches.after(after).await?;
        for (table, checkpoint) in tables.into_iter().filter(|_| !batch.is_empty()) {
            moved.push((table.name(), advance(store, &mut tx, table, checkpoint.clone(), &batch).await?));
        }
    }
    if !moved.is_empty() {
        tx.query(&checkpoints::save(moved.iter().map(|(name, checkpoint)| (*name, checkpoint)))).await?;
    }
    let reached = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT)).await?)?;
    tx.commit().await?;
    let outcome = match moved.is_empty() {
        false => Step::Advanced,
        true if claimed.len() < reached.len() => Step::Locked,
        true => Step::Idle,
    };
    Ok((reached, outcome))
}

async fn advance(
    store: &Store,
    tx: &mut Tx,
    table: &dyn Table,
    mut checkpoint: Checkpoint,
    batch: &Batch,
) -> Result<Checkpoint> {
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
    Ok(checkpoint)
}
