//! Accepts a query only if it reads nothing but the views, and calls only functions that have no side effects.

use std::ops::ControlFlow;

use sqlparser::ast::{
    AccessExpr, DataType, Expr, Ident, ObjectName, Query, SetExpr, Statement, TableAlias, TableFactor, Visit, Visitor,
};
use sqlparser::dialect::{Dialect, PostgreSqlDialect, SQLiteDialect};
use sqlparser::parser::Parser;
use studio_domain::history::saved_query::MAX_SQL;
use studio_domain::{CommandError, Problem, problem};
use studio_store::sql::Engine;

use super::reprint;
use super::views::VIEWS;

/// The allowed functions of both engines. One that the current engine lacks fails when the query runs.
const FUNCTIONS: &str = "\
    count sum total avg min max group_concat string_agg array_agg bool_and bool_or every mode percentile_cont \
    percentile_disc stddev stddev_pop stddev_samp variance var_pop var_samp corr \
    row_number rank dense_rank percent_rank cume_dist ntile lag lead first_value last_value nth_value \
    coalesce nullif ifnull iif greatest least typeof \
    abs sign round trunc ceil ceiling floor mod power pow sqrt exp ln log log10 random width_bucket \
    length char_length octet_length lower upper initcap trim ltrim rtrim btrim substr substring left right instr \
    strpos position replace concat concat_ws split_part starts_with reverse printf format regexp_replace \
    date time datetime julianday unixepoch strftime timediff now current_date current_time current_timestamp age \
    date_trunc date_part date_bin make_date make_interval timezone to_char to_date to_timestamp \
    json json_valid json_type json_extract json_array_length json_group_array json_object json_typeof jsonb_typeof \
    jsonb_array_length json_extract_path_text json_agg json_build_object jsonb_agg jsonb_build_object to_json to_jsonb \
    grouping lpad rpad char chr unicode array_length array_to_string string_to_array";

/// The allowed functions that can stand in place of a table.
const TABLE_FUNCTIONS: &str = "json_each json_each_text jsonb_each jsonb_each_text json_array_elements \
    json_array_elements_text jsonb_array_elements jsonb_array_elements_text generate_series";
/// Postgres functions that are called without brackets, and so look like column names.
const BRACKETLESS_FUNCTIONS: [&str; 4] = ["current_role", "current_schema", "current_catalog", "system_user"];

/// Checks a query, and returns the rewritten text to run in its place.
pub fn check(query: &str, engine: Engine) -> Result<String, CommandError> {
    check_and_rewrite(query, engine).map_err(CommandError::Invalid)
}

fn check_and_rewrite(query: &str, engine: Engine) -> Result<String, Problem> {
    if query.chars().count() > MAX_SQL {
        return Err(problem::longer_than("sql", MAX_SQL));
    }
    let dialect: &dyn Dialect = if engine == Engine::Postgres { &PostgreSqlDialect {} } else { &SQLiteDialect {} };
    let text = reprint::rewrite(&query.trim_start_matches('\u{feff}').replace('\0', "\u{fffd}"), dialect)?;
    match &Parser::parse_sql(dialect, &text).map_err(|error| Problem::from_text(error.to_string()))?[..] {
        [] => Err(problem::required("sql")),
        [Statement::Query(query)] => {
            let mut guard = Guard { is_always_recursive: engine == Engine::Sqlite, ..Guard::default() };
            query.visit(&mut guard).break_value().or_else(|| guard.disguised_call()).map_or(Ok(text), Err)
        }
        _ => Err(problem::query_not_a_select()),
    }
}

#[derive(Default)]
struct Guard {
    /// SQLite treats every `WITH` clause as recursive.
    is_always_recursive: bool,
    /// The `WITH` clause of each query that the walk is inside.
    scopes: Vec<CteScope>,
    /// The name or alias of each table function, with the columns that its alias declares.
    table_functions: Vec<(String, Vec<String>)>,
    /// Each `table.column`.
    qualified_columns: Vec<(String, String)>,
}

impl Guard {
    /// Finds a function call that looks like a column. Postgres reads `name.f` as a call of `f` if `name` has no such
    /// column.
    fn disguised_call(&self) -> Option<Problem> {
        let is_call = |(table, column): &&(String, String)| {
            let lacks_column = |(name, columns): &(String, Vec<String>)| {
                name == table && !columns.contains(column) && !["key", "value"].contains(&column.as_str())
            };
            column.starts_with("pg_") || self.table_functions.iter().any(lacks_column)
        };
        self.qualified_columns
            .iter()
            .find(is_call)
            .map(|(table, column)| Problem::from_text(format!("{table:.60}.{column:.60} is not a column")))
    }

    fn accept_table_function(&mut self, function: &ObjectName, alias: Option<&TableAlias>) -> bool {
        let Some(function) = unqualified(function).filter(|name| TABLE_FUNCTIONS.split(' ').any(|known| known == name))
        else {
            return false;
        };
        let columns = alias.iter().flat_map(|alias| &alias.columns).map(|column| normalized(&column.name)).collect();
        self.table_functions.push((alias.map_or(function, |alias| normalized(&alias.name)), columns));
        true
    }
}

struct CteScope {
    names: Vec<String>,
    /// How many of `names` are in scope so far. Inside its own definition a name still means the real table, unless the
    /// clause is recursive.
    visible: usize,
}

type GuardResult = ControlFlow<Problem>;

fn require(condition: bool, problem: impl FnOnce() -> Problem) -> GuardResult {
    if condition { ControlFlow::Continue(()) } else { ControlFlow::Break(problem()) }
}

fn normalized(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_ascii_lowercase() }
}

/// The name, or `None` if it is qualified by a schema.
fn unqualified(name: &ObjectName) -> Option<String> {
    if let [only] = &name.0[..] { only.as_ident().map(normalized) } else { None }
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
    type Break = Problem;

    fn pre_visit_query(&mut self, query: &Query) -> GuardResult {
        let names: Vec<_> =
            query.with.iter().flat_map(|with| &with.cte_tables).map(|cte| normalized(&cte.alias.name)).collect();
        let visible = if self.is_always_recursive || query.with.as_ref().is_some_and(|with| with.recursive) {
            names.len()
        } else {
            0
        };
        self.scopes.push(CteScope { names, visible });
        require(query.locks.is_empty() && only_reads(&query.body), problem::query_not_a_select)
    }

    fn post_visit_query(&mut self, _: &Query) -> GuardResult {
        self.scopes.pop();
        // A query's `WITH` definitions are the first queries that are visited inside it, so one more is now in scope.
        if let Some(outer) = self.scopes.last_mut() {
            outer.visible += 1;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, factor: &TableFactor) -> GuardResult {
        if let TableFactor::Table { name, args: Some(_), alias, .. } | TableFactor::Function { name, alias, .. } =
            factor
            && self.accept_table_function(name, alias.as_ref())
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
            TableFactor::Table { name, args: None, sample: None, .. } => unqualified(name).is_some_and(is_known),
            TableFactor::Derived { .. } | TableFactor::NestedJoin { .. } => true,
            _ => false,
        };
        require(is_allowed, || {
            let views: Vec<_> = VIEWS.iter().map(|view| view.name).collect();
            problem::not_among_views(format!("{:.60}", factor.to_string()), views.join(", "))
        })
    }

    fn pre_visit_expr(&mut self, expr: &Expr) -> GuardResult {
        match expr {
            Expr::Function(call) => {
                let is_listed =
                    unqualified(&call.name).is_some_and(|name| FUNCTIONS.split(' ').any(|known| known == name));
                require(is_listed, || problem::function_not_allowed(format!("{:.60}", call.name.to_string())))
            }
            // To Postgres, `(value).name` is a way to call any function.
            Expr::CompoundFieldAccess { access_chain, .. } => {
                let is_indexing = access_chain.iter().all(|access| matches!(access, AccessExpr::Subscript(_)));
                require(is_indexing, || problem::not_allowed_in_query(format!("{:.60}", expr.to_string())))
            }
            Expr::CompoundIdentifier(parts) => {
                self.qualified_columns
                    .extend(parts.windows(2).map(|pair| (normalized(&pair[0]), normalized(&pair[1]))));
                ControlFlow::Continue(())
            }
            Expr::Identifier(name) => require(!BRACKETLESS_FUNCTIONS.contains(&normalized(name).as_str()), || {
                problem::not_allowed_in_query(name)
            }),
            Expr::Cast { data_type, .. } => check_cast(data_type),
            Expr::TypedString(literal) => check_cast(&literal.data_type),
            _ => ControlFlow::Continue(()),
        }
    }
}

/// Refuses a cast to `regclass` or a similar type, because Postgres looks those up in its catalogue.
fn check_cast(kind: &DataType) -> GuardResult {
    let is_plain = !matches!(kind, DataType::Regclass | DataType::Custom(..) | DataType::Array(_));
    require(is_plain, || problem::type_not_allowed(format!("{:.60}", kind.to_string())))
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
        for (query, expected) in [
            (format!("SELECT '{}'", "a".repeat(MAX_SQL)), "longer"),
            (format!("SELECT 1{}", "+1".repeat(5000)), "words"),
            (format!("SELECT {}1{}", "(".repeat(21), ")".repeat(21)), "brackets"),
            (format!("SELECT {}1", "- ".repeat(3000)), "recursion"),
        ] {
            assert!(check(&query, Engine::Sqlite).unwrap_err().to_string().contains(expected), "{expected}");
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
