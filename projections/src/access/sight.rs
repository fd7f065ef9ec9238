//! What one person may see, as conditions in SQL. Every query of a [`Reader`] that has a sight goes through here.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;
use studio_domain::access::person::Person;
use studio_domain::access::role::Role;
use studio_domain::access::visibility::{Access, Holder, OPEN_STREAMS, PERSONAL_STREAMS, Resource};
use studio_domain::chat::session::Session;
use studio_domain::projects::worktree::Worktree;
use studio_domain::spending::budget::Budget;
use studio_domain::teams::crew::Crew;
use studio_domain::teams::workflow::Workflow;
use studio_domain::{Aggregate, Event, UserId};
use studio_store::sql::{Row, Sql};
use studio_store::{Entry, Filter, VisibleStreams, now};

use super::shares::{Shares, access_from_rank};
use crate::framework::table::Table;
use crate::{Reader, Result};

/// Up to this many of others' chats, an admin's list begins with them. With more, it walks the table and checks each row.
const FEW: i64 = 2000;
/// How many pages of the log an admin's read tries in order, before it lists all that they may see.
const PAGES_IN_ORDER: usize = 3;
/// An admin sees every stream of the other types, unless it is filed under a session.
const FOLLOW_PRIVATE_CHATS: [&str; 2] = [Worktree::TYPE, Budget::TYPE];

#[derive(Debug)]
pub struct Sight {
    person: Person,
    holders: Vec<Holder>,
}

/// How a query keeps to the rows that its reader may see.
#[derive(Clone, Copy)]
pub(crate) enum VisibleRows<'a> {
    All,
    /// It begins with the visible resources of this kind.
    Few(&'a Sight, &'static str),
    /// An admin's own chats, which they always see, and the few others that they may see.
    OwnChatsAndFew(&'a Sight),
    Checked(&'a Sight),
}

impl Sight {
    pub fn of(person: &Person) -> Self {
        Self { holders: person.holders(), person: person.clone() }
    }

    pub fn user(&self) -> &UserId {
        &self.person.id
    }

    pub fn is_admin(&self) -> bool {
        self.person.role.is_admin()
    }

    /// Appends the condition that a row of `shares` is this person's, now.
    fn push_is_held(&self, sql: Sql) -> Sql {
        let holders = self.holders.iter().zip(["shares.holder IN ("].into_iter().chain(std::iter::repeat(",")));
        let sql = holders.fold(sql, |sql, (holder, before)| sql.push_bound(before, Some(holder.as_str())));
        sql.push_bound(") AND shares.expires_at >", Some(now().0))
    }

    /// Appends the condition that the resource, an SQL expression, is visible.
    pub(crate) fn push_check(&self, sql: Sql, resource: &str) -> Sql {
        self.push_is_held(sql.push(&format!("EXISTS (SELECT 1 FROM shares WHERE shares.resource = {resource} AND")))
            .push(")")
    }

    /// Appends a query for the visible resources, each once or more. A condition on `shares` can be appended.
    fn push_visible(&self, sql: Sql, columns: &str) -> Sql {
        self.push_is_held(sql.push(&format!("SELECT {columns} FROM shares WHERE")))
    }

    /// Appends the tables and the condition for the rows whose ids are visible resources of one kind.
    fn push_few(&self, sql: Sql, table: &str, kind: &str, condition: &str) -> Sql {
        let id = format!("DISTINCT substr(shares.resource, {}) AS visible_id", kind.len() + 2);
        self.push_visible(sql.push("("), &id).push(&format!(
            "AND shares.kind = '{kind}' {condition}) AS visible CROSS JOIN {table} WHERE {table}.id = visible_id"
        ))
    }

    /// Begins a query for [`VisibleRows::Few`].
    pub(crate) fn select_from_few(&self, columns: &str, table: &str, kind: &str) -> Sql {
        self.push_few(Sql::new(format!("SELECT {columns} FROM")), table, kind, "")
    }

    /// Begins a query for [`VisibleRows::OwnChatsAndFew`]. The condition on the owner stands outside the union, because
    /// Postgres merges only a branch without one in the order of its index.
    pub(crate) fn select_from_own_chats_and_few(&self, columns: &str) -> Sql {
        let sql = Sql::new(format!(
            "SELECT {columns} FROM (SELECT sessions.*, owner AS reader FROM sessions \
             UNION ALL SELECT sessions.*, CAST($1 AS TEXT) FROM"
        ));
        self.push_few(sql.bind(self.user().as_str()), "sessions", Session::TYPE, "AND shares.is_creators = 0")
            .push("AND owner <> $1) AS sessions WHERE reader = $1")
    }

    /// A query for the visible resources that has no parameters, for the SQL console.
    pub(crate) fn visible_resources_sql(&self) -> String {
        let holders: Vec<_> =
            self.holders.iter().map(|holder| format!("'{}'", holder.as_str().replace('\'', "''"))).collect();
        format!("SELECT resource FROM shares WHERE holder IN ({}) AND expires_at > {}", holders.join(", "), now().0)
    }
}

impl<'a> Reader<'a> {
    async fn query_shares(&self, sql: &Sql) -> Result<Vec<Row>> {
        self.wait_for_shares().await?;
        self.query_table(Shares.name(), Shares.version(), sql).await
    }

    pub(crate) async fn visible_rows(&self, kind: Option<&'static str>) -> Result<VisibleRows<'a>> {
        let Some(sight) = self.sight else { return Ok(VisibleRows::All) };
        let Some(kind) = kind else { return self.wait_for_shares().await.map(|()| VisibleRows::Checked(sight)) };
        // Counting takes as long as listing, so it is done for an admin alone, who may see nearly everything.
        if !sight.is_admin() {
            return self.wait_for_shares().await.map(|()| VisibleRows::Few(sight, kind));
        } else if kind != Session::TYPE {
            return self.wait_for_shares().await.map(|()| VisibleRows::Checked(sight));
        }
        let one_too_many = sight
            .push_visible(Sql::new(""), "1")
            .push(&format!("AND kind = '{kind}' AND is_creators = 0 LIMIT 1 OFFSET {FEW}"));
        Ok(if self.query_shares(&one_too_many).await?.is_empty() {
            VisibleRows::OwnChatsAndFew(sight)
        } else {
            VisibleRows::Checked(sight)
        })
    }

    /// The reader's access to each of the resources that exist. It is `None` where the reader may not see one.
    pub async fn access_to_all(&self, resources: &[Resource]) -> Result<HashMap<Resource, Option<Access>>> {
        let Some(sight) = self.sight.filter(|_| !resources.is_empty()) else {
            return Ok(resources.iter().map(|resource| (resource.clone(), Some(Access::Manage))).collect());
        };
        let select = "SELECT resource, (SELECT max(access) FROM shares WHERE shares.resource = resources.resource AND";
        let sql = Sql::with_rows(select, resources.iter().map(|resource| vec![json!(resource)]));
        let sql = sight.push_is_held(sql).push(") FROM {rows} CROSS JOIN resources WHERE resource = value ->> 0");
        let most = if sight.person.role == Role::Viewer { Access::Read } else { Access::Manage };
        let read = |row: &Row| {
            Ok((
                Resource::from_stored(row.get::<String>(0)?),
                row.get::<Option<i64>>(1)?.map(|rank| access_from_rank(rank).min(most)),
            ))
        };
        self.query_shares(&sql).await?.iter().map(read).collect()
    }

    pub async fn access_to(&self, resource: &Resource) -> Result<Option<Access>> {
        Ok(self.access_to_all(std::slice::from_ref(resource)).await?.remove(resource).flatten())
    }

    /// Those who can see a resource now, each with whether that is only for a while.
    pub async fn holders_of(&self, resource: &Resource) -> Result<Vec<(Holder, bool)>> {
        let sql = Sql::new("SELECT holder, expires_at FROM shares WHERE resource = $1 AND expires_at > $2");
        let read = |row: &Row| Ok((Holder::from_stored(row.get::<String>(0)?), row.get::<i64>(1)? != i64::MAX));
        self.query_shares(&sql.bind(resource.as_str()).bind(now().0)).await?.iter().map(read).collect()
    }

    /// Those of the entries that the reader may see.
    pub async fn visible_among(&self, mut entries: Vec<Arc<Entry>>) -> Result<Vec<Arc<Entry>>> {
        if self.sight.is_some() {
            let resources: HashSet<_> = entries.iter().map(|entry| entry.resource()).collect();
            let access = self.access_to_all(&Vec::from_iter(resources)).await?;
            entries.retain(|entry| access.get(&entry.resource()).is_some_and(Option::is_some));
        }
        Ok(entries)
    }

    /// The first `limit` visible entries that match.
    ///
    /// Listing all that an admin may see takes long, and they often see most of the log. So their read first takes a few
    /// pages as they come, and checks those.
    pub async fn read_log(&self, filter: &Filter, limit: usize) -> Result<Vec<Arc<Entry>>> {
        let store = &self.projections.store;
        let (mut found, mut rest) = (Vec::new(), filter.clone());
        let is_in_order = self.sight.is_some_and(Sight::is_admin) && filter.subject.is_none() && filter.skip == 0;
        for _ in 0..if is_in_order { PAGES_IN_ORDER } else { 0 } {
            let page = store.read(&rest, limit).await?;
            let reached = page.last().map(|last| last.position).filter(|_| page.len() == limit);
            found.extend(self.visible_among(page).await?);
            match reached {
                Some(position) if found.len() < limit => rest = rest.continued_past(position),
                _ => {
                    found.truncate(limit);
                    return Ok(found);
                }
            }
        }
        found.extend(store.read(&self.narrowed(rest).await?, limit - found.len()).await?);
        Ok(found)
    }

    /// The filter, narrowed to what the reader may see.
    pub async fn narrowed(&self, filter: Filter) -> Result<Filter> {
        let Some(sight) = self.sight.filter(|_| filter.visible.is_none()) else { return Ok(filter) };
        if let Some(session) = &filter.subject {
            let is_visible = self.access_to(&Resource::session(session)).await?.is_some();
            return Ok(Filter { visible: (!is_visible).then(Arc::default), ..filter });
        }
        let listed_kinds = || PERSONAL_STREAMS.into_iter().chain(FOLLOW_PRIVATE_CHATS).chain([Session::TYPE]);
        let mut visible = VisibleStreams {
            stream_types: OPEN_STREAMS.into(),
            are_many: sight.is_admin(),
            ..VisibleStreams::default()
        };
        let mut sql = sight.push_visible(Sql::new(""), "DISTINCT resource");
        if sight.is_admin() {
            let types: HashSet<_> = Event::types().map(|(stream_type, _)| stream_type).collect();
            visible.stream_types =
                types.into_iter().filter(|kind| listed_kinds().all(|listed| listed != *kind)).collect();
            visible.stream_types.sort_unstable();
            sql = sql.push(&format!("AND kind IN ('{}')", listed_kinds().collect::<Vec<_>>().join("', '")));
        }
        for row in self.query_shares(&sql).await? {
            let resource = Resource::from_stored(row.get::<String>(0)?);
            let id = resource.id().to_owned();
            match resource.kind() {
                Session::TYPE => visible.sessions.push(id),
                Crew::TYPE => {
                    visible.streams.extend([Crew::TYPE, Workflow::TYPE].map(|kind| (kind.to_owned(), id.clone())))
                }
                kind => visible.streams.push((kind.to_owned(), id)),
            }
        }
        Ok(Filter { visible: Some(Arc::new(visible)), ..filter })
    }
}
