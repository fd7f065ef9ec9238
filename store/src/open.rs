//! Opening and migrating the database.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Executor};

use crate::backup::{BackupFolder, back_up_before_upgrade};
use crate::migrations::{migrate, schema_version};
use crate::pooler::connect_directly;
use crate::read::tail::Feed;
use crate::sql::{Db, DbPools, Engine, Sql};
use crate::write::appender::{APPEND_LOCK, Appender};
use crate::{Error, Leases, Result, SecretKey, Store, StoreState};

/// What a restore replaces.
pub(crate) const DATA_TABLES: [&str; 6] =
    ["events", "blobs", "blob_references", "blob_patches", "secrets", "login_tokens"];
const POSTGRES_CONNECTIONS: u32 = 12;
const SQLITE_READERS: u32 = 4;
/// Large enough that a connection's thread can hand over a whole page of the log without waiting for its reader.
const ROW_BUFFER_SIZE: usize = 1024;
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Location {
    Postgres(Box<PgConnectOptions>),
    Sqlite(PathBuf),
}

impl Location {
    pub fn engine(&self) -> Engine {
        if matches!(self, Self::Postgres(_)) { Engine::Postgres } else { Engine::Sqlite }
    }

    /// The files that SQLite keeps the log and the views in.
    pub fn files(&self) -> Vec<PathBuf> {
        let Self::Sqlite(log) = self else { return Vec::new() };
        let with_journals =
            |file: PathBuf| ["", "-wal", "-shm"].map(|suffix| PathBuf::from(format!("{}{suffix}", file.display())));
        [log.clone(), read_models_file(log)].into_iter().flat_map(with_journals).collect()
    }

    pub fn parse(url: &str) -> Result<Self> {
        match url.split_once(':').map(|(scheme, _)| scheme) {
            Some("postgres" | "postgresql") => {
                // Poolers refuse this parameter, and Postgres gives exact floats without it.
                Ok(Self::Postgres(Box::new(url.parse::<PgConnectOptions>()?.extra_float_digits(None))))
            }
            Some("sqlite") => Ok(Self::Sqlite(url.parse::<SqliteConnectOptions>()?.get_filename().to_owned())),
            _ => Err(Error::UnknownEngine),
        }
    }
}

/// Names the database without its password.
impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Postgres(options) => {
                write!(
                    f,
                    "Postgres at {}:{}/{}",
                    options.get_host(),
                    options.get_port(),
                    options.get_database().unwrap_or_default()
                )
            }
            Self::Sqlite(path) => write!(f, "SQLite at {}", path.display()),
        }
    }
}

/// Every table that is not a projection's.
pub(crate) fn all_tables() -> impl Iterator<Item = &'static str> {
    DATA_TABLES.into_iter().chain(["instance", "leases", "_sqlx_migrations"])
}

/// A database that has been migrated, and that this process may write.
pub(crate) struct OpenPools {
    pub log: DbPools,
    read_models: DbPools,
    lock_files: Vec<File>,
}

impl OpenPools {
    pub async fn open(location: &Location, key: &SecretKey, backups: Option<&BackupFolder>) -> Result<Self> {
        let back_up = async |log: &DbPools| match backups {
            Some(folder) => back_up_before_upgrade(&log.reader, key, folder).await,
            None => Ok(()),
        };
        match location {
            Location::Postgres(options) => {
                let name = options.get_application_name().unwrap_or("hermes-studio");
                let options = options.clone().application_name(name).disable_statement_logging();
                // Connect once without a pool. A pool retries a refused connection until it times out, and then hides
                // the cause.
                let mut connection = connect_directly(&options).await?;
                let (log, read_models) = postgres_pools(&options);
                back_up(&log).await?;
                migrate(Engine::Postgres, &mut connection).await?;
                connection.close().await?;
                Ok(Self { log, read_models, lock_files: Vec::new() })
            }
            Location::Sqlite(path) => {
                let lock_files = lock_database(path)?;
                let log = open_sqlite(path, SqliteSynchronous::Full).await?;
                back_up(&log).await?;
                if let Db::Sqlite(pool) = &log.writer {
                    migrate(Engine::Sqlite, &mut *pool.acquire().await?).await?;
                }
                Ok(Self { log, read_models: open_sqlite_read_models(&read_models_file(path)).await?, lock_files })
            }
        }
    }

    pub async fn close(self) {
        for db in [self.log.reader, self.log.writer, self.read_models.reader, self.read_models.writer] {
            match db {
                Db::Postgres(pool) => pool.close().await,
                Db::Sqlite(pool) => pool.close().await,
            }
        }
    }
}

impl Store {
    /// Creates or migrates the database. Before a migration, a backup is put in `backups`.
    pub async fn open(location: &Location, secret_key: SecretKey, backups: Option<&BackupFolder>) -> Result<Self> {
        let OpenPools { log, read_models, lock_files } = OpenPools::open(location, &secret_key, backups).await?;
        // The lock also waits for a restore, which must end before the head is read.
        if location.engine() == Engine::Postgres {
            let mut tx = log.writer.begin(APPEND_LOCK).await?;
            tx.withhold_from_public_roles(&Vec::from_iter(all_tables())).await?;
            tx.commit().await?;
        }
        let store = Self::from_pools(location, secret_key, log, read_models, lock_files).await?;
        store.encrypt_plain_secrets().await?;
        Ok(store)
    }

    /// Opens only the log, without migrating or writing, so it works beside a running server.
    pub async fn inspect(location: &Location, secret_key: SecretKey) -> Result<Self> {
        let db = match location {
            Location::Postgres(options) => {
                connect_directly(options).await?.close().await?;
                let pool = PgPoolOptions::new().max_connections(3).after_connect(|connection, _| {
                    Box::pin(async { connection.execute("SET default_transaction_read_only = on").await.map(drop) })
                });
                Db::Postgres(pool.connect_lazy_with(*options.clone()))
            }
            Location::Sqlite(path) => {
                path.metadata().map_err(file_error(path))?;
                let options =
                    SqliteConnectOptions::new().filename(path).read_only(true).row_buffer_size(ROW_BUFFER_SIZE);
                Db::Sqlite(SqlitePoolOptions::new().max_connections(2).connect_lazy_with(options))
            }
        };
        let pools = DbPools { writer: db.clone(), reader: db };
        Self::from_pools(location, secret_key, pools.clone(), pools, Vec::new()).await
    }

    async fn from_pools(
        location: &Location,
        secret_key: SecretKey,
        log: DbPools,
        read_models: DbPools,
        lock_files: Vec<File>,
    ) -> Result<Self> {
        let schema_version = schema_version(&log.reader).await?;
        let feed = Feed::start(log.reader.clone()).await?;
        let state = Arc::new(StoreState {
            location: location.clone(),
            appender: Appender::start(log.writer.clone(), feed.waker()),
            log_writer: log.writer,
            leases: Leases::new(&log.reader),
            log: log.reader,
            feed,
            read_models,
            secret_key,
            schema_version,
            _lock_files: lock_files,
        });
        Ok(Self { state, guard: None })
    }
}

pub(crate) fn read_models_file(log: &Path) -> PathBuf {
    log.with_extension("views.db")
}

fn postgres_pools(options: &PgConnectOptions) -> (DbPools, DbPools) {
    let pool = |size, test_before_acquire| {
        let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(ACQUIRE_TIMEOUT);
        Db::Postgres(pool.test_before_acquire(test_before_acquire).connect_lazy_with(options.clone()))
    };
    // Each writer has its own connection, so that it never queues behind readers. The log's writer skips the test of
    // its connection, because a failed append is retried anyway.
    let reader = pool(POSTGRES_CONNECTIONS, true);
    (DbPools { writer: pool(1, false), reader: reader.clone() }, DbPools { writer: pool(1, true), reader })
}

/// The read models can be rebuilt from the log, so a damaged file is replaced.
async fn open_sqlite_read_models(path: &Path) -> Result<DbPools> {
    let open = || async {
        let pools = open_sqlite(path, SqliteSynchronous::Normal).await?;
        pools.writer.query(&Sql::new("SELECT count(*) FROM sqlite_master")).await?;
        Ok::<_, Error>(pools)
    };
    match open().await {
        Err(Error::Database(error)) => {
            tracing::warn!("{} is unreadable and will be rebuilt: {error}", path.display());
            std::fs::remove_file(path).map_err(file_error(path))?;
            open().await
        }
        opened => opened,
    }
}

/// The SQLite that sqlx bundles can corrupt a file when one connection checkpoints while another
/// commits. So each file has exactly one connection that writes.
async fn open_sqlite(path: &Path, durability: SqliteSynchronous) -> Result<DbPools> {
    if !path.exists() {
        create_private_file(path)?;
    }
    let options =
        SqliteConnectOptions::new().filename(path).disable_statement_logging().row_buffer_size(ROW_BUFFER_SIZE);
    let pool = |size| {
        let pool = SqlitePoolOptions::new().max_connections(size).acquire_timeout(ACQUIRE_TIMEOUT);
        pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false)
    };
    let writing =
        options.clone().journal_mode(SqliteJournalMode::Wal).synchronous(durability).pragma("secure_delete", "ON");
    // Otherwise each insert of many rows would keep its journal in a temporary file.
    let writing = writing.pragma("temp_store", "MEMORY");
    // On a full disk SQLite rolls back by itself, while sqlx believes that the transaction is still open. Such a
    // connection is dropped.
    let writer = pool(1).after_release(|connection, _| {
        Box::pin(async {
            if connection.is_in_transaction() {
                connection.ping().await?;
            }
            Ok(!connection.is_in_transaction())
        })
    });
    Ok(DbPools {
        writer: Db::Sqlite(writer.connect_with(writing).await?),
        reader: Db::Sqlite(pool(SQLITE_READERS).connect_lazy_with(options.read_only(true))),
    })
}

/// Keeps a second process from writing. The operating system releases the locks however this process ends.
fn lock_database(database: &Path) -> Result<Vec<File>> {
    let hold = |path: &Path| {
        let file = create_private_file(path)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(database.to_owned())),
            Err(TryLockError::Error(error)) => Err(file_error(path)(error)),
        }
    };
    if !database.exists() {
        create_private_file(database)?;
    }
    let mut held = vec![hold(&database.canonicalize().map_err(file_error(database))?.with_extension("lock"))?];
    // A hard link or a bind mount gives the database another path, and so another lock file. To cover that, the
    // database itself is locked too, but only on Linux: elsewhere that lock would collide with SQLite's own.
    if cfg!(target_os = "linux") {
        held.push(hold(database)?);
    }
    Ok(held)
}

/// The database holds conversations, so only its owner may read it.
fn create_private_file(path: &Path) -> Result<File> {
    if let Some(parent) = path.parent() {
        create_private_folder(parent).map_err(file_error(parent))?;
    }
    File::options().mode(0o600).create(true).append(true).open(path).map_err(file_error(path))
}

pub(crate) fn create_private_folder(path: &Path) -> std::io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(path)
}

pub(crate) fn file_error(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    let path = path.to_owned();
    |error| Error::File { path, error }
}
