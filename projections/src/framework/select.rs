//! A query as data, so that it can be applied both to a table and to rows refolded from the log.

use serde_json::{Value, json};
use studio_domain::Position;
use studio_store::sql::{Arg, Sql};

use crate::Projection;
use crate::access::sight::VisibleRows;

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
    /// A column whose value never changes within a row, and the values to accept.
    one_of: Option<(&'static str, Vec<String>)>,
    equal: Vec<(&'static str, Value)>,
    pub page: Page,
    /// Set if the rows' ids are those of resources of this kind.
    kind: Option<&'static str>,
}

impl Select {
    pub fn new(page: Page) -> Self {
        Self { one_of: None, equal: Vec::new(), page, kind: None }
    }

    /// Says that each row is a resource of this kind, so that a list can begin with the few that its reader may see.
    pub fn of_resources(self, kind: &'static str) -> Self {
        Self { kind: Some(kind), ..self }
    }

    pub fn kind(&self) -> Option<&'static str> {
        self.kind.filter(|_| self.one_of.is_none())
    }

    /// Requires `column` to be one of `values`. `None` adds no condition.
    pub fn where_in(self, column: &'static str, values: Option<Vec<String>>) -> Self {
        Self { one_of: values.map(|values| (column, values)), ..self }
    }

    /// Requires `column` to equal `value`. A null value adds no condition.
    pub fn equal(mut self, column: &'static str, value: Value) -> Self {
        if !value.is_null() {
            self.equal.push((column, value));
        }
        self
    }

    /// `SELECT columns` from the visible rows that could match at any time.
    pub fn scope<P: Projection>(&self, columns: &str, visible: VisibleRows<'_>) -> Sql {
        match visible {
            VisibleRows::All => self.among_all(columns, P::NAME),
            VisibleRows::Few(sight, kind) => sight.select_from_few(columns, P::NAME, kind),
            VisibleRows::OwnChatsAndFew(sight) => sight.select_from_own_chats_and_few(columns),
            VisibleRows::Checked(sight) => {
                let also = P::ALSO_SHOWN_TO_ADMINS.filter(|_| sight.is_admin()).unwrap_or("false");
                let sql = self.among_all(columns, P::NAME).push(&format!("AND ({also} OR"));
                sight.push_check(sql, &format!("{}.resource", P::NAME)).push(")")
            }
        }
    }

    fn among_all(&self, columns: &str, table: &str) -> Sql {
        let select = format!("SELECT {columns} FROM {table} WHERE");
        match &self.one_of {
            None => Sql::new(select).push("true"),
            Some((column, values)) if let [only] = &values[..] => {
                Sql::new(select).push_bound(&format!("{column} ="), Some(only.as_str()))
            }
            Some((column, values)) => Sql::with_rows(
                format!("{select} {column} IN (SELECT value ->> 0 FROM {{rows}})"),
                values.iter().map(|value| vec![json!(value)]),
            ),
        }
    }

    /// The matching rows, leaving out those that have changed after `until`.
    pub fn sql<P: Projection>(&self, visible: VisibleRows<'_>, until: Option<Position>) -> Sql {
        let equal = |sql: Sql, (column, value): &(&str, Value)| {
            sql.push_bound(&format!("AND {column} ="), value.as_i64().map(Arg::from).or(value.as_str().map(Arg::from)))
        };
        // SQLite reads a union in the order of its indexes only if the column that it is sorted by is selected.
        self.equal
            .iter()
            .fold(self.scope::<P>("doc, position", visible), equal)
            .push_bound("AND touched <=", until.map(|until| until.0))
            .push_bound("AND position <", self.page.before.map(|before| before.0))
            .push_bound("ORDER BY position DESC LIMIT", Some(self.page.limit))
    }

    /// Applies the same conditions as [`Self::sql`] to a row that is already known to be in [`Self::scope`].
    pub fn accepts<P: Projection>(&self, row: &P) -> bool {
        let has = |(name, value): &(&str, Value)| {
            P::COLUMNS.iter().any(|column| column.declaration().0 == *name && column.cell(row) == *value)
        };
        self.page.before.is_none_or(|before| row.position() < before) && self.equal.iter().all(has)
    }
}
