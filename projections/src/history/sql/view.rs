//! A documented SQL view over one projection's table, written once for both engines.

use studio_store::sql::{Engine, Sql};

use crate::access::sight::Sight;

pub struct View {
    pub name: &'static str,
    pub about: &'static str,
    pub(crate) table: &'static str,
    /// The SQL that follows the table's name. `{each}` is the engine's function that lists a JSON array as `value`.
    pub(super) rest: &'static str,
    pub fields: &'static [Field],
}

/// A column: its name, its kind, the expression for it, and what it means. `{doc}` is the row as JSON.
pub struct Field(pub &'static str, pub FieldType, pub(super) &'static str, pub &'static str);

#[derive(Debug, Clone, Copy, serde::Serialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ColumnType)]
pub enum FieldType {
    Text,
    Integer,
    Real,
    /// `timestamptz` on Postgres, and on SQLite text in UTC that compares with what `datetime()` gives.
    Time,
    /// `YYYY-MM-DD` in UTC, or in the time zone that a query is given.
    Day,
}

impl FieldType {
    fn cast(self, value: &str, engine: Engine) -> String {
        let seconds = format!("CAST({value} AS BIGINT) / 1000.0");
        match (self, engine) {
            (Self::Text, _) => format!("CAST({value} AS TEXT)"),
            (Self::Integer, _) => format!("CAST({value} AS BIGINT)"),
            // Postgres rounds only this type to a number of places.
            (Self::Real, Engine::Postgres) => format!("CAST({value} AS NUMERIC)"),
            (Self::Real, Engine::Sqlite) => format!("CAST({value} AS DOUBLE PRECISION)"),
            (Self::Time, Engine::Postgres) => format!("to_timestamp({seconds})"),
            (Self::Time, Engine::Sqlite) => format!("strftime('%Y-%m-%d %H:%M:%f', {seconds}, 'unixepoch')"),
            (Self::Day, Engine::Postgres) => {
                format!("to_char(to_timestamp({seconds}) AT TIME ZONE 'UTC', 'YYYY-MM-DD')")
            }
            (Self::Day, Engine::Sqlite) => format!("date({seconds}, 'unixepoch')"),
        }
    }
}

impl View {
    pub(crate) fn define(&self, engine: Engine) -> Sql {
        let create = if engine == Engine::Postgres { "CREATE OR REPLACE" } else { "CREATE" };
        Sql::new(format!("{create} VIEW {} AS {}", self.name, self.select(engine, None, |field| field.2.to_owned())))
    }

    /// The view's query, over the rows that `sight` may see. `value` gives the expression for each column.
    pub(super) fn select(&self, engine: Engine, sight: Option<&Sight>, value: impl Fn(&Field) -> String) -> String {
        let (doc, each) = match engine {
            Engine::Postgres => ("CAST(doc AS JSON)", "json_array_elements"),
            Engine::Sqlite => ("doc", "json_each"),
        };
        let Self { table, rest, .. } = self;
        let columns = self.columns(engine, value);
        // The OFFSET keeps a query's own conditions away from the hidden rows, whose text an error could otherwise show.
        let fence = if engine == Engine::Postgres { "OFFSET 0" } else { "LIMIT -1 OFFSET 0" };
        let table = sight.map_or((*table).to_owned(), |sight| {
            format!("(SELECT * FROM {table} WHERE resource IN ({}) {fence}) AS {table}", sight.visible_resources_sql())
        });
        format!("SELECT {columns} FROM {table} {rest}").replace("{doc}", doc).replace("{each}", each)
    }

    /// Detaches the view from its table, so that the table can be dropped. On Postgres the view itself stays, which
    /// keeps users' grants on it and their own views over it.
    pub(crate) fn detach(&self, engine: Engine) -> Sql {
        Sql::new(match engine {
            Engine::Postgres => {
                format!("CREATE OR REPLACE VIEW {} AS SELECT {}", self.name, self.columns(engine, |_| "NULL".into()))
            }
            Engine::Sqlite => format!("DROP VIEW IF EXISTS {}", self.name),
        })
    }

    fn columns(&self, engine: Engine, value: impl Fn(&Field) -> String) -> String {
        let column = |field: &Field| {
            let Field(name, field_type, ..) = field;
            format!("{} AS {name}", field_type.cast(&value(field), engine))
        };
        self.fields.iter().map(column).collect::<Vec<_>>().join(", ")
    }
}
