//! A projection's table: a key, the row as JSON, and the columns that the projection declares. `born` and `touched` are
//! the positions of the first and last events that affected the row. They show whether it was the same at a past
//! position. `resource` decides who may see the row.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use studio_domain::Position;
use studio_store::sql::{Sql, Tx};
use studio_store::{Entry, Store};

use super::projection::{Column, apply, reads, refold, source_of};
use crate::{DecodedEvent, Projection, Result};

/// A field of a row that one event changed.
pub struct Difference {
    pub view: &'static str,
    pub field: String,
    pub before: Value,
    pub after: Value,
}

/// A [`Projection`] with its row type erased, so that they can all be listed together.
#[async_trait]
pub(crate) trait Table: Sync {
    fn name(&self) -> &'static str;
    fn version(&self) -> i64;
    fn reads(&self, entry: &Entry) -> bool;
    async fn create(&self, tx: &mut Tx) -> Result<()>;
    /// Folds a batch in memory, and writes each row that it touched once.
    async fn update(&self, tx: &mut Tx, events: &[&DecodedEvent]) -> Result<()>;
    /// Refolds the rows that these entries affect, because a redaction has changed the entries.
    async fn repair(&self, store: &Store, tx: &mut Tx, changed: &[Arc<Entry>], until: Position) -> Result<()>;
    async fn differences(&self, store: &Store, decoded: &DecodedEvent) -> Result<Vec<Difference>>;
}

impl<P> Column<P> {
    pub(crate) fn declaration(&self) -> (&'static str, &'static str) {
        match self {
            Self::Int(name, _) | Self::MaybeInt(name, _) => (name, "BIGINT"),
            Self::Real(name, _) => (name, "DOUBLE PRECISION"),
            Self::Text(name, _) => (name, "TEXT"),
        }
    }

    pub(crate) fn cell(&self, row: &P) -> Value {
        match self {
            Self::Int(_, read) => json!(read(row)),
            Self::MaybeInt(_, read) => json!(read(row)),
            Self::Real(_, read) => json!(read(row)),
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

    fn reads(&self, entry: &Entry) -> bool {
        reads::<P>(entry)
    }

    async fn create(&self, tx: &mut Tx) -> Result<()> {
        let table = P::NAME;
        let columns: String =
            P::COLUMNS.iter().map(Column::declaration).map(|(name, kind)| format!(", {name} {kind}")).collect();
        let create = format!(
            "CREATE TABLE {table} (id TEXT PRIMARY KEY, doc TEXT NOT NULL, \
             position BIGINT, source TEXT, born BIGINT, touched BIGINT, resource TEXT{columns})"
        );
        tx.query(&Sql::new(create)).await?;
        for (number, index) in P::INDEXES.iter().chain(&["touched"]).enumerate() {
            tx.query(&Sql::new(format!("CREATE INDEX {table}_{number} ON {table} ({index})"))).await?;
        }
        Ok(())
    }

    async fn update(&self, tx: &mut Tx, events: &[&DecodedEvent]) -> Result<()> {
        let mut spans = Spans::new();
        for decoded in events {
            if let Some(key) = P::key(decoded) {
                let entry = &decoded.entry;
                let (_, last) = spans.entry(key).or_insert((entry, entry.position));
                *last = entry.position;
            }
        }
        if spans.is_empty() {
            return Ok(());
        }
        // A scalar subquery keeps the planner to one index lookup for each key.
        let select =
            format!("SELECT value ->> 0, (SELECT doc FROM {0} WHERE {0}.id = value ->> 0) FROM {{rows}}", P::NAME);
        let mut rows = BTreeMap::<String, P>::new();
        for found in tx.query(&Sql::with_rows(select, spans.keys().map(|key| vec![json!(key)]))).await? {
            if let Some(doc) = found.get::<Option<&str>>(1)? {
                rows.insert(found.get(0)?, serde_json::from_str(doc)?);
            }
        }
        for decoded in events {
            apply(&mut rows, decoded);
        }
        let cells: Vec<_> = rows.into_iter().map(|(key, row)| row_cells(key, row, &spans)).collect::<Result<_>>()?;
        tx.write(&upsert::<P>(), cells.into_iter().flatten()).await?;
        Ok(())
    }

    async fn repair(&self, store: &Store, tx: &mut Tx, changed: &[Arc<Entry>], until: Position) -> Result<()> {
        let rows =
            refold::<P>(store, changed.iter().filter_map(|entry| source_of::<P>(entry)).collect(), until).await?;
        let docs = rows.into_iter().map(|(key, row)| Ok(vec![json!(key), serde_json::to_string(&row)?.into()]));
        // The declared columns hold no free text, so only the row itself can differ.
        let update = format!("UPDATE {0} SET doc = value ->> 1 FROM {{rows}} WHERE {0}.id = value ->> 0", P::NAME);
        let docs = docs.collect::<Result<Vec<_>>>()?;
        tx.write(&update, docs).await?;
        Ok(())
    }

    async fn differences(&self, store: &Store, decoded: &DecodedEvent) -> Result<Vec<Difference>> {
        let (Some(source), Some(key)) = (source_of::<P>(&decoded.entry), P::key(decoded)) else {
            return Ok(Vec::new());
        };
        let row = refold::<P>(store, vec![source], decoded.entry.position.previous()).await?.remove(&key);
        let before = serde_json::to_value(&row)?;
        let mut differences = compare(P::NAME, "", &before, &serde_json::to_value(P::reduce(row, decoded))?);
        differences.retain(|difference| !P::BOOKKEEPING.contains(&difference.field.as_str()));
        Ok(differences)
    }
}

/// The innermost values that differ, each named by its path.
fn compare(view: &'static str, path: &str, before: &Value, after: &Value) -> Vec<Difference> {
    let inside =
        |name: &str, before, after| compare(view, format!("{path}.{name}").trim_start_matches('.'), before, after);
    match after {
        _ if before == after => Vec::new(),
        Value::Object(fields) => fields.iter().flat_map(|(name, after)| inside(name, &before[name], after)).collect(),
        Value::Array(items) if items.first().is_some_and(Value::is_object) => items
            .iter()
            .enumerate()
            .flat_map(|(index, after)| inside(&index.to_string(), &before[index], after))
            .collect(),
        _ => vec![Difference { view, field: path.to_owned(), before: before.clone(), after: after.clone() }],
    }
}

/// For each key in a batch, its first entry and the position of its last.
type Spans<'a> = BTreeMap<String, (&'a Arc<Entry>, Position)>;

fn upsert<P: Projection>() -> String {
    let common = [
        ("doc", "TEXT"),
        ("position", "BIGINT"),
        ("source", "TEXT"),
        ("born", "BIGINT"),
        ("touched", "BIGINT"),
        ("resource", "TEXT"),
    ];
    let mut cells = String::new();
    let mut updates = Vec::new();
    for (number, (name, kind)) in (1..).zip(common.into_iter().chain(P::COLUMNS.iter().map(Column::declaration))) {
        cells += &format!(", CAST(value ->> {number} AS {kind})");
        if name != "born" && name != "resource" {
            updates.push(format!("{name} = excluded.{name}"));
        }
    }
    let table = P::NAME;
    let updates = updates.join(", ");
    // Without a WHERE, SQLite would read ON CONFLICT as the start of a join.
    format!(
        "INSERT INTO {table} SELECT value ->> 0{cells} FROM {{rows}} WHERE true \
         ON CONFLICT (id) DO UPDATE SET {updates}"
    )
}

/// A row for [`upsert`], or `None` if the batch did not affect it.
fn row_cells<P: Projection>(key: String, row: P, spans: &Spans) -> Result<Option<Vec<Value>>> {
    let Some((first, last)) = spans.get(&key) else { return Ok(None) };
    let common = [
        key.into(),
        serde_json::to_string(&row)?.into(),
        json!(row.position()),
        json!(source_of::<P>(first)),
        json!(first.position),
        json!(last),
        json!(P::resource(first)),
    ];
    Ok(Some(common.into_iter().chain(P::COLUMNS.iter().map(|column| column.cell(&row))).collect()))
}
