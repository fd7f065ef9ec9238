//! How much room the database takes.

use crate::sql::{Db, Sql};
use crate::{Result, Store};

pub struct DatabaseSize {
    /// The events and blobs, with their indexes.
    pub log_bytes: u64,
    /// The part of that which is blobs, by the type of the first event that names each.
    pub blob_bytes: Vec<(String, u64)>,
    pub view_bytes: u64,
    /// Room in SQLite's files that is empty or holds its journals. SQLite fills it before a file grows.
    pub spare_bytes: u64,
}

async fn number(db: &Db, sql: &Sql) -> Result<u64> {
    Ok(db.first(sql).await?.map_or(Ok(0), |row| row.get::<i64>(0))?.unsigned_abs())
}

impl Store {
    /// It reads the length of every blob.
    pub async fn size(&self) -> Result<DatabaseSize> {
        const IN_USE: &str = "SELECT (page_count - freelist_count) * page_size \
            FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
        const TABLES: &str = "SELECT CAST(coalesce(sum(pg_total_relation_size(oid)), 0) AS BIGINT) FROM pg_class \
            WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'events'::regclass) \
            AND relname";
        let (log, views, length) = match self.log {
            Db::Sqlite(_) => (Sql::new(IN_USE), Sql::new(IN_USE), "length"),
            Db::Postgres(_) => {
                let tables = |test: &str| {
                    let names = crate::open::all_tables().map(|name| vec![name.into()]);
                    Sql::with_rows(format!("{TABLES} {test} (SELECT value ->> 0 FROM {{rows}})"), names)
                };
                (tables("IN"), tables("NOT IN"), "pg_column_size")
            }
        };
        let by_type = format!(
            "SELECT coalesce(named_by, ''), CAST(sum(size) AS BIGINT) FROM (SELECT {length}(bytes) AS size, \
             (SELECT event_type FROM events WHERE position = \
             (SELECT min(position) FROM blob_references WHERE blob_references.hash = blobs.hash)) AS named_by \
             FROM blobs) AS sized GROUP BY named_by"
        );
        let mut blob_bytes = Vec::new();
        for row in self.log.query(&Sql::new(by_type)).await? {
            blob_bytes.push((row.get(0)?, row.get::<i64>(1)?.unsigned_abs()));
        }
        let (log_bytes, view_bytes) = (number(&self.log, &log).await?, number(&self.read_models.reader, &views).await?);
        let files: u64 = self.location.files().iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
        Ok(DatabaseSize {
            log_bytes,
            blob_bytes,
            view_bytes,
            spare_bytes: files.saturating_sub(log_bytes + view_bytes),
        })
    }
}
