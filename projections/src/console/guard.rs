//! Lets a query through only if it reads the views, with functions that do nothing but compute.

use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, DataType, Expr, Ident, ObjectName, Query, SetExpr, Statement, TableAlias, TableFactor, Visit, Visitor,
};
use sqlparser::dialect::{Dialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use studio_domain::Refusal;
use studio_domain::query::MAX_SQL;
use studio_store::sql::Engine;

use super::{VIEWS, plain};

/// Those of both engines. One that this engine lacks fails there.
const FUNCTIONS: &str = "\
    count sum total avg min max group_concat string_agg array_agg bool_and bool_or every mode percentile_cont \
    percentile_disc stddev stddev_pop stddev_samp variance var_pop var_samp corr \
    row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value \
    coalesce nullif ifnull iif greatest least typeof \
    abs sign round trunc ceil ceiling floor mod power pow sqrt exp ln log log10 random width_bucket \
    length char_length octet_length lower upper initcap trim ltrim rtrim btrim substr substring left right instr strpos \
    position replace concat concat_ws split_part starts_with reverse printf format regexp_replace \
    date time datetime julianday unixepoch strftime timediff now current_date current_time current_timestamp age \
    date_trunc date_part date_bin make_date make_interval timezone to_char to_date to_timestamp \
    json json_valid json_type json_extract json_array_length json_group_array json_object json_typeof jsonb_typeof \
    jsonb_array_length json_extract_path_text json_agg json_build_object jsonb_agg jsonb_build_object to_json to_jsonb \
    grouping lpad rpad char chr unicode array_length array_to_string string_to_array";

/// Those that can stand where a table does.
const SOURCES: &str = "json_each json_each_text jsonb_each jsonb_each_text json_array_elements json_array_elements_text \
    jsonb_array_elements jsonb_array_elements_text generate_series";
/// Postgres calls these without brackets.
const SESSION_WORDS: [&str; 4] = ["current_role", "current_schema", "current_catalog", "system_user"];

const READ_ONLY: &str = "only a SELECT can be run here";

/// The text to run in place of the query.
pub fn check(query: &str, engine: Engine) -> Result<String, Refusal> {
    let dialect: &dyn Dialect = if engine == Engine::Postgres { &PostgreSqlDialect {} } else { &SQLiteDialect {} };
    let checked = || {
        if query.chars().count() > MAX_SQL {
            return Err(format!("sql is longer than {MAX_SQL} characters"));
        }
        let text = plain::rewrite(&query.trim_start_matches('\u{feff}').replace('\0', "\u{fffd}"), dialect)?;
        match &Parser::parse_sql(dialect, &text).map_err(|error| error.to_string())?[..] {
            [] => Err("sql required".into()),
            [Statement::Query(query)] => {
                let mut guard = Guard { is_always_recursive: engine == Engine::Sqlite, ..Guard::default() };
                query.visit(&mut guard).break_value().or_else(|| guard.disguised_call()).map_or(Ok(text), Err)
            }
            _ => Err(READ_ONLY.into()),
        }
    };
    checked().map_err(Refusal::Invalid)
}

#[derive(Default)]
struct Guard {
    is_always_recursive: bool,
    /// The `WITH` clause of each query that the walk is inside.
    scopes: Vec<Scope>,
    /// The name of each function that stands for a table, with the columns that it was given.
    sources: Vec<(String, Vec<String>)>,
    /// Each `table.column`.
    qualified: Vec<(String, String)>,
}

impl Guard {
    /// To Postgres, `name.f` is a call of `f` if `name` has no such column.
    fn disguised_call(&self) -> Option<String> {
        let is_call = |(table, column): &&(String, String)| {
            let lacks_it = |(name, columns): &(String, Vec<String>)| {
                name == table && !columns.contains(column) && !["key", "value"].contains(&column.as_str())
            };
            column.starts_with("pg_") || self.sources.iter().any(lacks_it)
        };
        self.qualified.iter().find(is_call).map(|(table, column)| format!("{table:.60}.{column:.60} is not a column"))
    }

    fn admit_source(&mut self, function: &ObjectName, alias: Option<&TableAlias>) -> bool {
        let Some(function) = bare(function).filter(|name| SOURCES.split(' ').any(|known| known == name)) else {
            return false;
        };
        let columns = alias.iter().flat_map(|alias| &alias.columns).map(|column| folded(&column.name)).collect();
        self.sources.push((alias.map_or(function, |alias| folded(&alias.name)), columns));
        true
    }
}

struct Scope {
    names: Vec<String>,
    /// Inside its own definition a name still means the real table, unless the clause is recursive.
    visible: usize,
}

type Verdict = ControlFlow<String>;

fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { ControlFlow::Continue(()) } else { ControlFlow::Break(complaint()) }
}

fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_ascii_lowercase() }
}

/// `None` if it names a schema too.
fn bare(name: &ObjectName) -> Option<String> {
    if let [only] = &name.0[..] { only.as_ident().map(folded) } else { None }
}

fn only_reads(body: &SetExpr) -> bool {
    match body {
        SetExpr::Select(select) => select.into.is_none(),
        SetExpr::SetOperation { left, right, .. } => only_reads(left) && only_reads(right),
        SetExpr::Query(_) | SetExpr::Values(_) => true,
        _ => false,
    }
}

impl Visitor for Guard {
    type Break = String;

    fn pre_visit_query(&mut self, query: &Query) -> Verdict {
        let names: Vec<_> =
            query.with.iter().flat_map(|with| &with.cte_tables).map(|cte| folded(&cte.alias.name)).collect();
        let visible = if self.is_always_recursive || query.with.as_ref().is_some_and(|with| with.recursive) {
            names.len()
        } else {
            0
        };
        self.scopes.push(Scope { names, visible });
        require(query.locks.is_empty() && only_reads(&query.body), || READ_ONLY.into())
    }

    fn post_visit_query(&mut self, _: &Query) -> Verdict {
        self.scopes.pop();
        // A query's definitions are the first queries inside it.
        self.scopes.last_mut().into_iter().for_each(|outer| outer.visible += 1);
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> Verdict {
        if let TableFactor::Table { name, args: Some(_), alias, .. } | TableFactor::Function { name, alias, .. } =
            factor
            && self.admit_source(name, alias.as_ref())
        {
            return ControlFlow::Continue(());
        }
        let is_known = |name: String| {
            let mut defined = self.scopes.iter().flat_map(|scope| scope.names.iter().take(scope.visible));
            // Postgres reads these two as keywords before a table's name.
            (VIEWS.iter().any(|view| view.name == name) || defined.any(|known| *known == name))
                && name != "only"
                && name != "table"
        };
        let is_allowed = match factor {
            TableFactor::Table { name, args: None, sample: None, .. } => bare(name).is_some_and(is_known),
            TableFactor::Derived { .. } | TableFactor::NestedJoin { .. } => true,
            _ => false,
        };
        require(is_allowed, || {
            let views: Vec<_> = VIEWS.iter().map(|view| view.name).collect();
            format!("{:.60} is not one of the analytics views: {}", factor.to_string(), views.join(", "))
        })
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> Verdict {
        match expr {
            Expr::Function(call) => {
                let is_listed = bare(&call.name).is_some_and(|name| FUNCTIONS.split(' ').any(|known| known == name));
                require(is_listed, || format!("the function {:.60} cannot be used here", call.name.to_string()))
            }
            // To Postgres, `(value).name` is a way to call any function.
            Expr::CompoundFieldAccess { access_chain, .. } => {
                let is_indexing = access_chain.iter().all(|access| matches!(access, AccessExpr::Subscript(_)));
                require(is_indexing, || format!("{:.60} cannot be used here", expr.to_string()))
            }
            Expr::CompoundIdentifier(parts) => {
                self.qualified.extend(parts.windows(2).map(|pair| (folded(&pair[0]), folded(&pair[1]))));
                ControlFlow::Continue(())
            }
            Expr::Identifier(name) => {
                require(!SESSION_WORDS.contains(&folded(name).as_str()), || format!("{name} cannot be used here"))
            }
            Expr::Cast { data_type, .. } => castable(data_type),
            Expr::TypedString(literal) => castable(&literal.data_type),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Postgres's `regclass` and its kin look things up in the catalogue.
fn castable(kind: &DataType) -> Verdict {
    let is_plain = !matches!(kind, DataType::Regclass | DataType::Custom(..) | DataType::Array(_));
    require(is_plain, || format!("the type {:.60} cannot be used here", kind.to_string()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_defined_name_counts_only_where_the_database_would_see_it() {
        for (query, is_allowed) in [
            ("WITH a AS (SELECT 1), b AS (SELECT * FROM a) SELECT * FROM B, (SELECT * FROM a) x", true),
            ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT * FROM n", true),
            ("WITH secrets AS (SELECT * FROM secrets) SELECT * FROM secrets", false),
            ("WITH a AS (SELECT (SELECT 1), (SELECT 2), * FROM secrets), secrets AS (SELECT 1) SELECT 1", false),
            ("SELECT * FROM (WITH secrets AS (SELECT 1) SELECT 1) a, secrets", false),
            ("WITH \"SECRETS\" AS (SELECT 1) SELECT * FROM secrets", false),
            ("WITH \"only\" AS (SELECT 1) SELECT * FROM only secrets", false),
        ] {
            assert_eq!(check(query, Engine::Postgres).is_ok(), is_allowed, "{query}");
        }
    }

    #[test]
    fn input_past_a_limit_is_refused() {
        for (query, saying) in [
            (format!("SELECT '{}'", "a".repeat(MAX_SQL)), "longer"),
            (format!("SELECT 1{}", "+1".repeat(5000)), "words"),
            (format!("SELECT {}1{}", "(".repeat(21), ")".repeat(21)), "brackets"),
            (format!("SELECT {}1", "- ".repeat(3000)), "recursion"),
        ] {
            assert!(check(&query, Engine::Sqlite).unwrap_err().to_string().contains(saying), "{saying}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn a_text_stays_a_text_and_comments_go(text in r#"(['"\\;$/*-]|E|\n|secrets| )*"#) {
            let literal = format!("'{}'", text.replace('\'', "''"));
            for engine in [Engine::Postgres, Engine::Sqlite] {
                let checked = check(&format!("SELECT/* ' */{literal}; -- '"), engine);
                prop_assert_eq!(checked, Ok(format!("SELECT {literal}")));
            }
        }
    }
}
