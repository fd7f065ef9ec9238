//! Detecting damage in SQLite's files, and emptying the read models' file, which can be rebuilt.

use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::open::read_models_file;
use crate::sql::Db;
use crate::{Error, Location, Result, Store};

impl Location {
    /// The path of the log's file, if it is damaged. The check reads the whole file.
    pub async fn damaged_log(&self) -> Result<Option<PathBuf>> {
        let Self::Sqlite(log) = self else { return Ok(None) };
        if_damaged(log.clone()).await
    }

    /// The path of the read models' file, if it is damaged.
    pub async fn damaged_read_models(&self) -> Result<Option<PathBuf>> {
        let Self::Sqlite(log) = self else { return Ok(None) };
        if_damaged(read_models_file(log)).await
    }
}

async fn if_damaged(path: PathBuf) -> Result<Option<PathBuf>> {
    let check = move || match is_intact(&path) {
        Ok(true) => Ok(None),
        Err(error) if !error.is_damaged_file() => Err(error),
        _ => Ok(Some(path)),
    };
    tokio::task::spawn_blocking(check).await.map_err(std::io::Error::from)?
}

fn is_intact(path: &Path) -> Result<bool> {
    if !path.exists() {
        return Ok(true);
    }
    let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    Ok(connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get::<_, String>(0))? == "ok")
}

impl Store {
    /// Drops every read model. Unlike `DROP TABLE`, it works on a damaged file.
    pub async fn empty_read_models(&self) -> Result<()> {
        let (Location::Sqlite(log), Db::Sqlite(pool)) = (&self.location, &self.read_models.writer) else {
            return Ok(());
        };
        // Hold the pool's only connection, so that the file never has two writers.
        let _writer = pool.acquire().await?;
        let path = read_models_file(log);
        let empty = move || {
            let connection = Connection::open(path)?;
            // Reading the header first keeps the file in WAL mode. If that fails, there is no mode to keep.
            connection.query_row("PRAGMA schema_version", [], |_| Ok(())).ok();
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, true)?;
            connection.execute_batch("VACUUM")?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_RESET_DATABASE, false)?;
            Ok::<_, Error>(connection.query_row("PRAGMA journal_mode = WAL", [], |_| Ok(()))?)
        };
        tokio::task::spawn_blocking(empty).await.map_err(std::io::Error::from)?
    }
}
