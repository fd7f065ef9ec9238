//! Opening and migrating the database.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Executor};

use crate::appender::{Appender, LOCK};
use crate::feed::Feed;
use crate::pooler::connect_directly;
use crate::sql::{Access, Db, Engine, Sql};
use crate::{Error, Leases, Result, SecretKey, Shared, Store};

const TABLES: [&str; 8] =
    ["events", "blobs", "blob_references", "secrets", "instance", "login_tokens", "leases", "_sqlx_migrations"];
const POSTGRES_CONNECTIONS: u32 = 12;
const SQLITE_READERS: u32 = 4;
/// A connection's thread can hand over a whole page of the log without waiting for its reader.
const ROWS: usize = 1024;
const CONNECTION_WAIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Location {
    Postgres(Box<PgConnectOptions>),
    Sqlite(PathBuf),
}

impl Location {
    pub fn engine(&self) -> Engine {
        if matches!(self, Self::Postgres(_)) { Engine::Postgres } else { Engine::Sqlite }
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
            Self::Postgres(to) => {
                write!(f, "Postgres at {}:{}/{}", to.get_host(), to.get_port(), to.get_database().unwrap_or_default())
            }
            Self::Sqlite(path) => write!(f, "SQLite at {}", path.display()),
        }
    }
}

impl Store {
    pub async fn open(location: &Location, secret_key: SecretKey) -> Result<Self> {
        let (log, read_models, single_writer) = match location {
            Location::Postgres(options) => {
                let (log, read_models) = postgres(options).await?;
                (log, read_models, Vec::new())
            }
            Location::Sqlite(path) => {
                let lock = lock(path)?;
                (sqlite_log(path).await?, sqlite_read_models(&views_file(path)).await?, lock)
            }
        };
        let store = Self::over(location, secret_key, log, read_models, single_writer).await?;
        if location.engine() == Engine::Postgres {
            let mut tx = store.log_writer.begin(LOCK).await?;
            tx.withhold_from_public_roles(&TABLES).await?;
            tx.commit().await?;
        }
        store.encrypt_plain_secrets().await?;
        Ok(store)
    }

    /// Opens the log alone, without migrating or writing, which works beside a running server.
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
                let options = SqliteConnectOptions::new().filename(path).read_only(true).row_buffer_size(ROWS);
                Db::Sqlite(SqlitePoolOptions::new().max_connections(2).connect_lazy_with(options))
            }
        };
        let access = Access { writer: db.clone(), reader: db };
        Self::over(location, secret_key, access.clone(), access, Vec::new()).await
    }

    async fn over(
        location: &Location,
        secret_key: SecretKey,
        log: Access,
        read_models: Access,
        single_writer: Vec<File>,
    ) -> Result<Self> {
        let schema = log.reader.first(&Sql::new("SELECT max(version) FROM _sqlx_migrations")).await?;
        let feed = Feed::start(log.reader.clone()).await?;
        Ok(Self(Arc::new(Shared {
            location: location.clone(),
            appender: Appender::start(log.writer.clone(), feed.bell()),
            log_writer: log.writer,
            leases: Leases::new(&log.reader),
            log: log.reader,
            feed,
            read_models,
            secret_key,
            schema: schema.map_or(Ok(0), |row| row.get(0))?,
            _single_writer: single_writer,
        })))
    }
}

pub(crate) fn views_file(log: &Path) -> PathBuf {
    log.with_extension("views.db")
}

async fn postgres(options: &PgConnectOptions) -> Result<(Access, Access)> {
    let name = options.get_application_name().unwrap_or("hermes-studio");
    let options = options.clone().application_name(name).disable_statement_logging();
    // A pool retries a refused connection until it times out, and then no longer knows the cause.
    let mut connection = connect_directly(&options).await?;
    sqlx::migrate!("../migrations/postgres").run_direct(&mut connection).await.map_err(migration_error)?;
    connection.close().await?;

    let pool = |size, pings| {
        let pool = PgPoolOptions::new().max_connections(size).acquire_timeout(CONNECTION_WAIT);
        Db::Postgres(pool.test_before_acquire(pings).connect_lazy_with(options.clone()))
    };
    // Each writer has a connection of its own, so that it never queues behind readers. An append is tried again anyway.
    let reader = pool(POSTGRES_CONNECTIONS, true);
    Ok((Access { writer: pool(1, false), reader: reader.clone() }, Access { writer: pool(1, true), reader }))
}

async fn sqlite_log(path: &Path) -> Result<Access> {
    let access = sqlite(path, SqliteSynchronous::Full).await?;
    if let Db::Sqlite(pool) = &access.writer {
        let mut connection = pool.acquire().await?;
        sqlx::migrate!("../migrations/sqlite").run_direct(&mut *connection).await.map_err(migration_error)?;
    }
    Ok(access)
}

/// The read models can be rebuilt from the log, so a damaged file is replaced.
async fn sqlite_read_models(path: &Path) -> Result<Access> {
    let open = || async {
        let access = sqlite(path, SqliteSynchronous::Normal).await?;
        access.writer.query(&Sql::new("SELECT count(*) FROM sqlite_master")).await?;
        Ok::<_, Error>(access)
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
async fn sqlite(path: &Path, durability: SqliteSynchronous) -> Result<Access> {
    if !path.exists() {
        create_private(path)?;
    }
    let options = SqliteConnectOptions::new().filename(path).disable_statement_logging().row_buffer_size(ROWS);
    let pool = |size| {
        let pool = SqlitePoolOptions::new().max_connections(size).acquire_timeout(CONNECTION_WAIT);
        pool.idle_timeout(None).max_lifetime(None).test_before_acquire(false)
    };
    let writing =
        options.clone().journal_mode(SqliteJournalMode::Wal).synchronous(durability).pragma("secure_delete", "ON");
    // Or each insert of many rows would keep its journal in a temporary file.
    let writing = writing.pragma("temp_store", "MEMORY");
    // On a full disk SQLite rolls back by itself, and sqlx then takes that transaction to be open for ever.
    let writer = pool(1).after_release(|connection, _| {
        Box::pin(async {
            if connection.is_in_transaction() {
                connection.ping().await?;
            }
            Ok(!connection.is_in_transaction())
        })
    });
    Ok(Access {
        writer: Db::Sqlite(writer.connect_with(writing).await?),
        reader: Db::Sqlite(pool(SQLITE_READERS).connect_lazy_with(options.read_only(true))),
    })
}

/// Keeps a second process from writing. The system releases the lock however this one ends.
fn lock(database: &Path) -> Result<Vec<File>> {
    let hold = |path: &Path| {
        let file = create_private(path)?;
        match file.try_lock() {
            Ok(()) => Ok(file),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(database.to_owned())),
            Err(TryLockError::Error(error)) => Err(file_error(path)(error)),
        }
    };
    if !database.exists() {
        create_private(database)?;
    }
    let mut held = vec![hold(&database.canonicalize().map_err(file_error(database))?.with_extension("lock"))?];
    // A hard link or a bind mount has a path of its own. Elsewhere than on Linux this lock would collide with SQLite's.
    if cfg!(target_os = "linux") {
        held.push(hold(database)?);
    }
    Ok(held)
}

/// The database holds conversations, so only its owner may read it.
fn create_private(path: &Path) -> Result<File> {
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

fn migration_error(error: MigrateError) -> Error {
    match error {
        MigrateError::VersionMissing(version) => Error::NewerSchema(version),
        other => Error::Migration(other),
    }
}
