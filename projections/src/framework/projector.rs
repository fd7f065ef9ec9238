//! Keeps the tables in step with the log. On Postgres every node runs this, and whichever finds a
//! checkpoint unlocked advances it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use studio_domain::history::redaction::Redaction;
use studio_domain::{Aggregate, Position};
use studio_store::sql::{Sql, Tx};
use studio_store::{Entry, Store};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until};

use super::batches::{Batch, Batches};
use super::checkpoints::{self, Checkpoints};
use super::table::Table;
use crate::history::sql::VIEWS;
use crate::{ALL_TABLES, Checkpoint, Error, Result};

/// A step costs about the same for one event as for fifty, so steps are this far apart unless a reader is waiting.
const STEP_INTERVAL: Duration = Duration::from_millis(100);
/// While another node holds a checkpoint, this is how soon its progress is noticed.
const LOCKED_POLL_INTERVAL: Duration = Duration::from_millis(5);
const IDLE_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Nodes that start together would otherwise race to create the same tables.
const SETUP_LOCK: &str = "SELECT pg_advisory_xact_lock(-('events'::regclass::oid::bigint))";

#[derive(Clone)]
pub struct Projections {
    pub(crate) store: Store,
    pub(crate) progress: watch::Receiver<Checkpoints>,
    /// The furthest position that a reader has waited for.
    pub(crate) wanted: watch::Sender<Position>,
    is_failing: Arc<AtomicBool>,
    /// A message asks for the tables' file to be checked. It is answered once any damage is being rebuilt.
    damage_reports: mpsc::Sender<oneshot::Sender<()>>,
    _task: Arc<JoinSet<()>>,
}

impl Projections {
    pub fn names() -> Vec<&'static str> {
        ALL_TABLES.iter().map(|table| table.name()).collect()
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
        let (progress_sender, progress) = watch::channel(checkpoints);
        let (damage_reports, damage_receiver) = mpsc::channel(1);
        let mut task = JoinSet::new();
        let wanted = watch::Sender::default();
        let is_failing = Arc::<AtomicBool>::default();
        task.spawn(run_projector(
            store.clone(),
            progress_sender,
            wanted.subscribe(),
            is_failing.clone(),
            damage_receiver,
        ));
        Ok(Self { store: store.clone(), progress, wanted, is_failing, damage_reports, _task: Arc::new(task) })
    }

    /// For a process that leaves the tables to a running server. A read that waits for a projection fails at once.
    pub fn stopped(store: &Store) -> Self {
        Self {
            store: store.clone(),
            progress: watch::channel(Checkpoints::default()).1,
            wanted: watch::Sender::default(),
            is_failing: Arc::default(),
            damage_reports: mpsc::channel(1).0,
            _task: Arc::default(),
        }
    }

    /// Whether the last attempt to advance the projections failed.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }

    /// Runs a read. If it meets a damaged page, the tables are rebuilt and it runs once more.
    pub(crate) async fn retry_after_repair<T, F: Future<Output = Result<T>>>(&self, read: impl Fn() -> F) -> Result<T> {
        match read().await {
            Err(error) if error.is_damaged_file() => {}
            outcome => return outcome,
        }
        let (done, wait_until_done) = oneshot::channel();
        self.damage_reports.send(done).await.map_err(|_| studio_store::Error::Closed)?;
        wait_until_done.await.map_err(|_| studio_store::Error::Closed)?;
        read().await
    }

    pub fn checkpoints(&self) -> Vec<(&'static str, Checkpoint)> {
        let progress = self.progress.borrow();
        ALL_TABLES.iter().filter_map(|table| Some((table.name(), progress.get(table.name())?.clone()))).collect()
    }

    /// The position at which a consumer left off. This is for consumers that act on the log outside the database.
    pub async fn cursor(&self, consumer: &str) -> Result<Position> {
        let read = || async { Ok(self.store.read_models.reader.query(&Sql::new(checkpoints::SELECT)).await?) };
        let rows = self.retry_after_repair(read).await?;
        match checkpoints::parse(&rows)?.get(consumer) {
            Some(checkpoint) if is_in_this_log(&self.store, checkpoint).await? => Ok(checkpoint.position),
            _ => Ok(Position::START),
        }
    }

    pub async fn save_cursor(&self, consumer: &str, last_handled: &Entry) -> Result<()> {
        let checkpoint =
            Checkpoint { position: last_handled.position, hash: last_handled.hash.clone(), ..Checkpoint::start(1) };
        self.store.read_models.writer.query(&checkpoints::save([(consumer, &checkpoint)])).await?;
        Ok(())
    }
}

async fn is_in_this_log(store: &Store, checkpoint: &Checkpoint) -> Result<bool> {
    Ok(store.hash_at(checkpoint.position).await?.as_ref() == Some(&checkpoint.hash))
}

/// Creates the tables that are missing or outdated, and gives halted projections another try.
async fn prepare(store: &Store, rebuild: &[&str]) -> Result<Checkpoints> {
    let mut tx = store.read_models.writer.begin(SETUP_LOCK).await?;
    tx.query(&Sql::new(checkpoints::CREATE)).await?;
    // This waits for other nodes' batches, and keeps them out until the tables are ready.
    tx.query(&Sql::new("UPDATE checkpoints SET halted = NULL")).await?;
    let mut all = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT)).await?)?;
    for table in ALL_TABLES {
        let keep = match all.get(table.name()) {
            Some(found) if found.version > table.version() => true,
            Some(found) if found.version == table.version() => {
                !rebuild.contains(&table.name()) && is_in_this_log(store, found).await?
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
    let relations: Vec<_> = Projections::names().into_iter().chain(views).chain(["checkpoints", "resources"]).collect();
    tx.withhold_from_public_roles(&relations).await?;
    tx.commit().await?;
    Ok(all)
}

/// Empties the read models' file if it is damaged, and returns whether it was.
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

async fn run_projector(
    store: Store,
    progress: watch::Sender<Checkpoints>,
    mut wanted: watch::Receiver<Position>,
    is_failing: Arc<AtomicBool>,
    mut damage_reports: mpsc::Receiver<oneshot::Sender<()>>,
) {
    let mut head = store.watch_head();
    let mut batches = Batches::new(&store);
    let mut needs_repair = false;
    let mut reporter = None;
    loop {
        reporter = reporter.or_else(|| damage_reports.try_recv().ok());
        if needs_repair || reporter.is_some() {
            let repaired = repair(&store, &progress).await;
            if let Err(error) = &repaired {
                tracing::error!("the projections could not be repaired: {error}");
            }
            needs_repair = repaired.is_err();
            if let Some(reporter) = reporter.take() {
                // The reader may have been dropped, and then needs no answer.
                reporter.send(()).ok();
            }
        }
        let head_position = *head.borrow_and_update();
        let began = Instant::now();
        let target = head_position.max(*wanted.borrow_and_update());
        let stepped = step(&store, &mut batches).await;
        is_failing.store(stepped.is_err(), Ordering::Relaxed);
        let pause = match stepped {
            Ok((reached, outcome)) => {
                let behind = advanceable(&reached).any(|(_, checkpoint)| checkpoint.position < target);
                progress.send_if_modified(|known| std::mem::replace(known, reached) != *known);
                match outcome {
                    ProjectorStep::Advanced if behind => continue,
                    ProjectorStep::Locked if behind => LOCKED_POLL_INTERVAL,
                    _ => IDLE_POLL_INTERVAL,
                }
            }
            Err(error) => {
                tracing::error!("the projections could not be advanced: {error}");
                needs_repair |= error.is_damaged_file();
                sleep(IDLE_POLL_INTERVAL).await;
                continue;
            }
        };
        let new_events = async {
            head.changed().await.ok()?;
            sleep_until(began + STEP_INTERVAL).await;
            Some(())
        };
        tokio::select! {
            Some(()) = new_events => {}
            Ok(()) = wanted.changed() => {}
            Some(report) = damage_reports.recv() => reporter = Some(report),
            () = sleep(pause) => {}
        }
    }
}

/// The projections that this release may advance: those that have its version and are not halted.
fn advanceable(checkpoints: &Checkpoints) -> impl Iterator<Item = (&'static dyn Table, &Checkpoint)> {
    let found = ALL_TABLES.iter().filter_map(|table| Some((*table, checkpoints.get(table.name())?)));
    found.filter(|(table, checkpoint)| checkpoint.version == table.version() && checkpoint.halted.is_none())
}

enum ProjectorStep {
    Advanced,
    /// Nothing moved, and another node holds some of the checkpoints.
    Locked,
    Idle,
}

/// Gives each free projection one batch, and returns all the checkpoints.
async fn step(store: &Store, batches: &mut Batches) -> Result<(Checkpoints, ProjectorStep)> {
    let db = &store.read_models.writer;
    let mut tx = db.begin("").await?;
    let claimed = checkpoints::parse(&tx.query(&Sql::new(checkpoints::SELECT).push(db.skip_locked())).await?)?;
    let mut by_position = BTreeMap::<Position, Vec<_>>::new();
    for (table, checkpoint) in advanceable(&claimed) {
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
    let outcome = if !moved.is_empty() {
        ProjectorStep::Advanced
    } else if claimed.len() < reached.len() {
        ProjectorStep::Locked
    } else {
        ProjectorStep::Idle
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
    let mut events = Vec::new();
    for (entry, decoded) in batch {
        match decoded {
            _ if !table.reads(entry) => {}
            Ok(decoded) => events.push(decoded),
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
    table.update(tx, &events).await?;
    for (entry, _) in
        batch.iter().filter(|(entry, _)| entry.stream_type == Redaction::TYPE && entry.position <= checkpoint.position)
    {
        table.repair(store, tx, &store.replaced_by(entry).await?, checkpoint.position).await?;
    }
    Ok(checkpoint)
}
