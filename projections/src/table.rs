//! A projection's table: a key, the row as JSON, and the columns that it declares.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use async_trait::async_trait;
use serde_json::{Value, json};
use studio_store::sql::{Sql, Tx};

use crate::projection::{Column, apply};
use crate::{Fact, Projection, Result};

/// A [`Projection`] with its row type erased, so that they can all be listed together.
#[async_trait]
pub(crate) trait Table: Sync {
    fn name(&self) -> &'static str;
    fn version(&self) -> i64;
    fn reads(&self, stream_type: &str) -> bool;
    async fn recreate(&self, tx: &mut Tx) -> Result<()>;
    /// Folds a batch in memory, and writes each row that it touched once.
    async fn update(&self, tx: &mut Tx, facts: &[&Fact]) -> Result<()>;
}

impl<P> Column<P> {
    fn declaration(&self) -> (&'static str, &'static str) {
        match self {
            Self::Int(name, _) => (name, "BIGINT"),
            Self::Text(name, _) => (name, "TEXT"),
        }
    }

    fn cell(&self, row: &P) -> Value {
        match self {
            Self::Int(_, read) => json!(read(row)),
            Self::Text(_, read) => json!(read(row)),
        }
    }
}

#[async_trait]
impl<P: Projection> Table for PhantomData<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn version(&self) -> i64 {
        P::VERSION
    }

    fn reads(&self, stream_type: &str) -> bool {
        P::STREAMS.contains(&stream_type)
    }

    async fn recreate(&self, tx: &mut Tx) -> Result<()> {
        let table = P::NAME;
        let columns: String =
            P::COLUMNS.iter().map(Column::declaration).map(|(name, kind)| format!(", {name} {kind}")).collect();
        tx.query(&Sql::new(format!("DROP TABLE IF EXISTS {table}"))).await?;
        tx.query(&Sql::new(format!("CREATE TABLE {table} (id TEXT PRIMARY KEY, doc TEXT NOT NULL{columns})"))).await?;
        for (number, index) in P::INDEXES.iter().enumerate() {
            tx.query(&Sql::new(format!("CREATE INDEX {table}_{number} ON {table} ({index})"))).await?;
        }
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, facts: &[&Fact]) -> Result<()> {
        let keys: BTreeSet<String> = facts.iter().filter_map(|fact| P::key(fact)).collect();
        if keys.is_empty() {
            return Ok(());
        }
        // A scalar subquery keeps the planner to one index lookup for each key.
        let select =
            format!("SELECT value ->> 0, (SELECT doc FROM {0} WHERE {0}.id = value ->> 0) FROM {{rows}}", P::NAME);
        let mut rows = BTreeMap::<String, P>::new();
        for found in tx.query(&Sql::over(select, keys.iter().map(|key| vec![json!(key)]))).await? {
            if let Some(doc) = found.get::<Option<&str>>(1)? {
                rows.insert(found.get(0)?, serde_json::from_str(doc)?);
            }
        }
        for fact in facts {
            apply(&mut rows, fact);
        }
        for gone in keys.iter().filter(|key| !rows.contains_key(*key)) {
            tx.query(&Sql::new(format!("DELETE FROM {} WHERE id = $1", P::NAME)).bind(gone.as_str())).await?;
        }
        tx.query(&upsert(&rows)?).await?;
        Ok(())
    }
}

fn upsert<P: Projection>(rows: &BTreeMap<String, P>) -> Result<Sql> {
    let (mut cells, mut updates) = (String::new(), String::new());
    for (number, (name, kind)) in (2..).zip(P::COLUMNS.iter().map(Column::declaration)) {
        cells += &format!(", CAST(value ->> {number} AS {kind})");
        updates += &format!(", {name} = excluded.{name}");
    }
    // Without a WHERE, SQLite would read ON CONFLICT as the start of a join.
    let text = format!(
        "INSERT INTO {} SELECT value ->> 0, value ->> 1{cells} FROM {{rows}} WHERE true \
         ON CONFLICT (id) DO UPDATE SET doc = excluded.doc{updates}",
        P::NAME
    );
    let cells = rows.iter().map(|(key, row)| {
        let declared = P::COLUMNS.iter().map(|column| column.cell(row));
        Ok([json!(key), json!(serde_json::to_string(row)?)].into_iter().chain(declared).collect())
    });
    Ok(Sql::over(text, cells.collect::<Result<Vec<_>>>()?))
}
