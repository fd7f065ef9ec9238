//! The files in `migrations/`, compiled in.
//!
//! `sqlx::migrate!` would do the same, but its macro crate builds all of sqlx a second time.

use futures::future::BoxFuture;
use sqlx::error::BoxDynError;
use sqlx::migrate::{Migrate, MigrateError, Migration, MigrationSource, MigrationType, Migrator};

use crate::sql::{Db, Engine, Sql};
use crate::{Error, Result};

/// One migration, which has a file of the same name for each engine.
struct MigrationFiles {
    version: i64,
    name: &'static str,
    postgres: &'static str,
    sqlite: &'static str,
}

macro_rules! files {
    ($version:literal, $name:literal) => {
        MigrationFiles {
            version: $version,
            name: $name,
            postgres: include_str!(concat!("../../migrations/postgres/", $name, ".sql")),
            sqlite: include_str!(concat!("../../migrations/sqlite/", $name, ".sql")),
        }
    };
}

const MIGRATIONS: [MigrationFiles; 4] = [
    files!(1, "0001_log"),
    files!(2, "0002_blob_references_and_encrypted_secrets"),
    files!(3, "0003_tokens_of_users"),
    files!(4, "0004_blob_patches"),
];

impl MigrationFiles {
    fn for_engine(&self, engine: Engine) -> Migration {
        let sql = match engine {
            Engine::Postgres => self.postgres,
            Engine::Sqlite => self.sqlite,
        };
        let description = self.name.split('_').skip(1).collect::<Vec<_>>().join(" ");
        Migration::new(self.version, description.into(), MigrationType::Simple, sql.into(), false)
    }
}

impl MigrationSource<'static> for Engine {
    fn resolve(self) -> BoxFuture<'static, Result<Vec<Migration>, BoxDynError>> {
        Box::pin(async move { Ok(MIGRATIONS.iter().map(|files| files.for_engine(self)).collect()) })
    }
}

pub(crate) const LATEST_SCHEMA: i64 = MIGRATIONS.len() as i64;

/// The version of the last migration that was applied, which is 0 in a new database.
pub(crate) async fn schema_version(db: &Db) -> Result<i64> {
    let find_table = match db {
        Db::Postgres(_) => "SELECT 1 WHERE to_regclass('_sqlx_migrations') IS NOT NULL",
        Db::Sqlite(_) => "SELECT 1 FROM sqlite_master WHERE name = '_sqlx_migrations'",
    };
    if db.first(&Sql::new(find_table)).await?.is_none() {
        return Ok(0);
    }
    db.first(&Sql::new("SELECT coalesce(max(version), 0) FROM _sqlx_migrations")).await?.map_or(Ok(0), |row| row.get(0))
}

/// Applies the migrations that the database lacks. A database from a newer release is refused untouched.
pub(crate) async fn migrate(engine: Engine, connection: &mut impl Migrate) -> Result<()> {
    let migrator = Migrator::new(engine).await.map_err(Error::Migration)?;
    migrator.run_direct(connection).await.map_err(|error| match error {
        MigrateError::VersionMissing(version) => Error::NewerSchema(version),
        other => Error::Migration(other),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_in_the_folder_is_listed() {
        for engine in ["postgres", "sqlite"] {
            let folder = std::fs::read_dir(format!("{}/../migrations/{engine}", env!("CARGO_MANIFEST_DIR"))).unwrap();
            let mut names: Vec<_> = folder.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
            names.sort();
            assert_eq!(names, MIGRATIONS.map(|files| format!("{}.sql", files.name)));
        }
        assert!(MIGRATIONS.iter().all(|files| files.name.starts_with(&format!("{:04}_", files.version))));
    }
}
