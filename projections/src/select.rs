//! A query as data, so that it can be put to a table and to rows refolded from the log alike.

use serde_json::{Value, json};
use studio_domain::Position;
use studio_store::sql::{Arg, Sql};

use crate::Projection;

/// The newest `limit` rows that come before a position.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub before: Option<Position>,
    pub limit: i64,
}

impl Page {
    pub const ALL: Self = Self::last(i64::MAX);

    pub const fn last(limit: i64) -> Self {
        Self { before: None, limit }
    }
}

pub(crate) struct Select {
    /// A column that never changes in a row, and the values that it may have.
    within: Option<(&'static str, Vec<String>)>,
    equal: Vec<(&'static str, Value)>,
    pub page: Page,
}

impl Select {
    pub fn new(page: Page) -> Self {
        Self { within: None, equal: Vec::new(), page }
    }

    pub fn within(self, column: &'static str, values: Option<Vec<String>>) -> Self {
        Self { within: values.map(|values| (column, values)), ..self }
    }

    /// A null value asks for nothing.
    pub fn equal(mut self, column: &'static str, value: Value) -> Self {
        self.equal.extend((!value.is_null()).then_some((column, value)));
        self
    }

    /// `SELECT columns` from the rows that could match at any time.
    pub fn scope(&self, columns: &str, table: &str) -> Sql {
        let select = format!("SELECT {columns} FROM {table} WHERE");
        match &self.within {
            None => Sql::new(select).push("true"),
            Some((column, values)) if let [only] = &values[..] => {
                Sql::new(select).push_bound(&format!("{column} ="), Some(only.as_str()))
            }
            Some((column, values)) => Sql::over(
                format!("{select} {column} IN (SELECT value ->> 0 FROM {{rows}})"),
                values.iter().map(|value| vec![json!(value)]),
            ),
        }
    }

    /// The matching rows, leaving out those that have changed after `until`.
    pub fn sql(&self, table: &str, until: Option<Position>) -> Sql {
        let equal = |sql: Sql, (column, value): &(&str, Value)| {
            sql.push_bound(&format!("AND {column} ="), value.as_i64().map(Arg::from).or(value.as_str().map(Arg::from)))
        };
        (self.equal.iter().fold(self.scope("doc", table), equal))
            .push_bound("AND touched <=", until.map(|until| until.0))
            .push_bound("AND position <", self.page.before.map(|before| before.0))
            .push_bound("ORDER BY position DESC LIMIT", Some(self.page.limit))
    }

    /// The same test, for a row from [`Self::scope`].
    pub fn accepts<P: Projection>(&self, row: &P) -> bool {
        let has = |(name, value): &(&str, Value)| {
            P::COLUMNS.iter().any(|column| column.declaration().0 == *name && column.cell(row) == *value)
        };
        self.page.before.is_none_or(|before| row.position() < before) && self.equal.iter().all(has)
    }
}
