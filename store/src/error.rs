//! What can go wrong between a command and the disk.

use std::path::PathBuf;
use std::sync::Arc;

use studio_domain::{CommandError, DecodeError, Position, Problem, problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] CommandError),
    /// A guard could not find out whether a command is allowed.
    #[error("{0}")]
    Unchecked(Problem),
    #[error("{}", problem::key_reused())]
    KeyReused,
    #[error("{}", problem::contended())]
    Contended,
    #[error("the database failed: {0}")]
    Database(Arc<sqlx::Error>),
    #[error("the database failed: {0}")]
    Sqlite(#[from] rusqlite::Error),
    #[error("a stream could not be loaded: {0}")]
    Load(#[from] cqrs_es::persist::PersistenceError),
    #[error(transparent)]
    Decode(#[from] DecodeError),
    #[error("stored JSON is malformed: {0}")]
    Json(#[from] serde_json::Error),
    #[error("{}", problem::shutting_down())]
    Closed,
    #[error("DATABASE_URL must start with postgres:// or sqlite:")]
    UnknownEngine,
    #[error(
        "DATABASE_URL leads to a connection pooler in transaction mode, such as PgBouncer's, which Studio cannot use. \
         Set pool_mode = session, or connect to Postgres itself: \
         on Supabase port 5432, on Neon the host without -pooler"
    )]
    TransactionPooler,
    #[error("{} is in use by another Hermes Studio; stop that one, or choose another STUDIO_DATA_DIR", .0.display())]
    InUse(PathBuf),
    #[error(
        "this database was written by a newer Hermes Studio (schema {0}) and has not been touched; upgrade to open it"
    )]
    NewerSchema(i64),
    #[error("the database could not be migrated: {0}")]
    Migration(sqlx::migrate::MigrateError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("line {line}: {why}")]
    Damaged { line: u64, why: String },
    #[error("this database has another log; import into an empty one, before any server has used it")]
    NotEmpty,
    #[error("the blob {0} is stored as a patch that does not fit")]
    DamagedBlob(String),
    #[error(
        "this is not a backup as `hermes-studio backup` writes it, in gzip. If it is an export, use `hermes-studio import`"
    )]
    NotABackup,
    #[error("this backup has format {0}, from a newer Hermes Studio; upgrade to read it")]
    NewerBackup(u32),
    #[error("the backup is damaged or cut short: {0}")]
    DamagedBackup(String),
    /// Its bytes are at fault, and not what they say.
    #[error("the backup is damaged or cut short: {0}")]
    UnreadableBackup(std::io::Error),
    #[error("{}", problem::chain_broken(.0))]
    BrokenChain(Position),
    #[error("{} is there already, and is not a backup", .0.display())]
    WouldOverwrite(PathBuf),
    #[error("this database has a log already. With --replace, that log is backed up and then replaced")]
    WouldReplaceLog,
    #[error(
        "the database needs an upgrade, and the backup before it failed: {0}. Nothing was changed. \
         STUDIO_BACKUP_DIR chooses another folder"
    )]
    NoBackupBeforeUpgrade(Box<Error>),
    #[error("the present log could not be backed up, so it stays: {0}. Restore into an empty database instead")]
    NoBackupBeforeRestore(Box<Error>),
    #[error("{}", problem::secret_unreadable(.0))]
    UnreadableSecret(String),
    #[error("a secret could not be encrypted")]
    Encryption,
    #[error("{}: {error}", path.display())]
    File { path: PathBuf, error: std::io::Error },
}

impl Error {
    pub fn is_disk_full(&self) -> bool {
        // SQLite's SQLITE_FULL and SQLITE_IOERR_SHMSIZE, and Postgres's disk_full.
        matches!(self.code().as_deref(), Some("13" | "4874" | "53100"))
    }

    /// Whether SQLite has found one of its files damaged.
    pub fn is_damaged_file(&self) -> bool {
        use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};
        match self {
            Self::Sqlite(error) => matches!(error.sqlite_error_code(), Some(DatabaseCorrupt | NotADatabase)),
            // SQLITE_CORRUPT, with its forms for a virtual table and an index, and SQLITE_NOTADB.
            _ => matches!(self.code().as_deref(), Some("11" | "267" | "779" | "26")),
        }
    }

    fn code(&self) -> Option<std::borrow::Cow<'_, str>> {
        let Self::Database(error) = self else { return None };
        error.as_database_error()?.code()
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}
