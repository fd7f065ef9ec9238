//! The two tables that say who may see what. `resources` gives each resource its root, which is the resource whose
//! shares it has. `shares` has a copy of those for each resource, so that a check or a list reads one index.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};
use studio_domain::access::visibility::{Access, Holder, Resource, Share, VisibilityChange, built_in_resources};
use studio_domain::chat::output::Output;
use studio_domain::gate::record::Record;
use studio_domain::{Aggregate, Millis, Position};
use studio_store::sql::{Row, Sql, Tx};
use studio_store::{Entry, Store};

use crate::framework::table::Table;
use crate::{DecodedEvent, Difference, Result};

pub(crate) struct Shares;

pub(super) fn access_from_rank(rank: i64) -> Access {
    Access::ALL.into_iter().find(|access| *access as i64 == rank).unwrap_or(Access::Read)
}

/// What a batch of events has done so far.
#[derive(Default)]
struct Folded {
    roots: BTreeMap<Resource, Resource>,
    shares: BTreeMap<Resource, Vec<Share>>,
    /// The resources that were in the table before the batch, with their roots then.
    stored: BTreeMap<Resource, Resource>,
    changed: BTreeSet<Resource>,
    /// For whom the batch's first event of each resource happened.
    creators: BTreeMap<Resource, Holder>,
}

fn as_rows<'a>(resources: impl IntoIterator<Item = &'a Resource>) -> impl Iterator<Item = Vec<Value>> {
    resources.into_iter().map(|resource| vec![json!(resource)])
}

fn share_from_row(row: &Row) -> Result<Share> {
    Ok(Share {
        reason: row.get(1)?,
        holder: Holder::from_stored(row.get::<String>(2)?),
        access: access_from_rank(row.get(3)?),
        until: Some(Millis(row.get(4)?)).filter(|until| until.0 != i64::MAX),
    })
}

impl Folded {
    async fn load(tx: &mut Tx, changes: &[(Resource, VisibilityChange, Holder)]) -> Result<Self> {
        const ROOTS: &str =
            "SELECT value ->> 0, (SELECT root FROM resources WHERE resources.resource = value ->> 0) FROM {rows}";
        const SHARES: &str = "SELECT resource, reason, holder, access, expires_at FROM {rows} CROSS JOIN shares \
            WHERE resource = value ->> 0";
        let mut named = BTreeSet::new();
        for (resource, change, _) in changes {
            named.insert(resource);
            if let VisibilityChange::Follow(parent) = change {
                named.insert(parent);
            }
        }
        let mut folded = Self::default();
        for row in tx.query(&Sql::with_rows(ROOTS, as_rows(named))).await? {
            if let Some(root) = row.get::<Option<String>>(1)? {
                folded.stored.insert(Resource::from_stored(row.get::<String>(0)?), Resource::from_stored(root));
            }
        }
        let edited = changes.iter().filter(|(_, change, _)| !matches!(change, VisibilityChange::Follow(_)));
        let edited: BTreeSet<_> =
            edited.map(|(resource, ..)| resource).filter(|it| folded.stored.get(it) == Some(it)).collect();
        if !edited.is_empty() {
            for row in tx.query(&Sql::with_rows(SHARES, as_rows(edited))).await? {
                folded
                    .shares
                    .entry(Resource::from_stored(row.get::<String>(0)?))
                    .or_default()
                    .push(share_from_row(&row)?);
            }
        }
        folded.roots = folded.stored.clone();
        Ok(folded)
    }

    /// A resource can begin to follow another before that one has found its own root.
    fn root_of<'a>(&'a self, mut resource: &'a Resource) -> &'a Resource {
        while let Some(root) = self.roots.get(resource).filter(|root| *root != resource) {
            resource = root;
        }
        resource
    }

    fn apply(&mut self, resource: Resource, change: VisibilityChange) {
        let root = match &change {
            // What follows something goes on doing so. A crew's session takes the steps of many dispatches.
            _ if *self.root_of(&resource) != resource => return,
            VisibilityChange::Follow(parent) => self.root_of(parent).clone(),
            _ => resource.clone(),
        };
        if root == resource && matches!(change, VisibilityChange::Follow(_)) {
            return;
        }
        change.apply_to(self.shares.entry(resource.clone()).or_default());
        self.roots.insert(resource.clone(), root);
        self.changed.insert(resource);
    }

    async fn write(&self, tx: &mut Tx) -> Result<()> {
        const ROOTED_AT: &str = "SELECT resource FROM {rows} CROSS JOIN resources WHERE root = value ->> 0";
        const REROOT: &str = "UPDATE resources SET root = value ->> 1 FROM {rows} WHERE root = value ->> 0";
        const FORGET: &str = "DELETE FROM shares WHERE resource IN (SELECT value ->> 0 FROM {rows})";
        const ADD_RESOURCES: &str =
            "INSERT INTO resources SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3 FROM {rows}";
        const ADD_TO_ROOTS: &str = "INSERT INTO shares SELECT resource, kind, value ->> 1, value ->> 2, \
            CAST(value ->> 3 AS BIGINT), CAST(value ->> 4 AS BIGINT), CAST(creator = value ->> 2 AS INTEGER) \
            FROM {rows} CROSS JOIN resources WHERE resource = value ->> 0";
        const COPY_TO_FOLLOWERS: &str = "INSERT INTO shares SELECT resources.resource, resources.kind, reason, holder, \
            access, expires_at, CAST(creator = holder AS INTEGER) FROM {rows} CROSS JOIN resources CROSS JOIN shares \
            WHERE resources.resource = value ->> 0 AND root <> resources.resource AND shares.resource = root";
        let mut affected = self.changed.clone();
        for row in tx.query(&Sql::with_rows(ROOTED_AT, as_rows(&self.changed))).await? {
            affected.insert(Resource::from_stored(row.get::<String>(0)?));
        }
        let followers = self.changed.iter().filter(|resource| self.root_of(resource) != *resource);
        tx.write(REROOT, followers.map(|it| vec![json!(it), json!(self.root_of(it))]).collect::<Vec<_>>()).await?;
        tx.write(FORGET, as_rows(&affected).collect::<Vec<_>>()).await?;
        let added = self.changed.iter().filter(|resource| !self.stored.contains_key(resource)).map(|it| {
            let creator = self.creators.get(it).map_or("", Holder::as_str);
            vec![json!(it), json!(it.kind()), json!(self.root_of(it)), json!(creator)]
        });
        tx.write(ADD_RESOURCES, added.collect::<Vec<_>>()).await?;
        let mut rows = Vec::new();
        for (root, shares) in self.shares.iter().filter(|(root, _)| self.changed.contains(root)) {
            rows.extend(shares.iter().map(|Share { reason, holder, access, until }| {
                let expires_at = until.map_or(i64::MAX, |until| until.0);
                vec![json!(root), json!(reason), json!(holder), json!(*access as i64), json!(expires_at)]
            }));
        }
        tx.write(ADD_TO_ROOTS, rows).await?;
        Ok(tx.write(COPY_TO_FOLLOWERS, as_rows(&affected).collect::<Vec<_>>()).await?)
    }
}

#[async_trait]
impl Table for Shares {
    fn name(&self) -> &'static str {
        "shares"
    }

    fn version(&self) -> i64 {
        2
    }

    fn reads(&self, entry: &Entry) -> bool {
        !matches!(entry.stream_type.as_str(), Output::TYPE | Record::TYPE)
    }

    async fn create(&self, tx: &mut Tx) -> Result<()> {
        for statement in [
            "DROP TABLE IF EXISTS resources",
            "CREATE TABLE resources (resource TEXT PRIMARY KEY, kind TEXT, root TEXT, creator TEXT)",
            "CREATE INDEX resources_by_root ON resources (root)",
            "CREATE TABLE shares (resource TEXT, kind TEXT, reason TEXT, holder TEXT, access BIGINT, \
             expires_at BIGINT, is_creators BIGINT)",
            "CREATE INDEX shares_by_resource ON shares (resource, holder, expires_at, access)",
            "CREATE INDEX shares_by_holder ON shares (holder, kind, is_creators, expires_at, resource)",
        ] {
            tx.query(&Sql::new(statement)).await?;
        }
        let mut folded = Folded::default();
        for (resource, shares) in built_in_resources() {
            folded.apply(resource, VisibilityChange::Reset(shares));
        }
        folded.write(tx).await
    }

    async fn update(&self, tx: &mut Tx, events: &[&DecodedEvent]) -> Result<()> {
        let change_of = |DecodedEvent { entry, event }: &DecodedEvent| {
            let resource = entry.resource();
            let change = VisibilityChange::of(&resource, entry.sequence == 1, event, entry.user())?;
            Some((resource, change, Holder::user(&entry.user())))
        };
        let changes: Vec<_> = events.iter().copied().filter_map(change_of).collect();
        if changes.is_empty() {
            return Ok(());
        }
        let mut folded = Folded::load(tx, &changes).await?;
        for (resource, change, creator) in changes {
            folded.creators.entry(resource.clone()).or_insert(creator);
            folded.apply(resource, change);
        }
        folded.write(tx).await
    }

    async fn repair(&self, _: &Store, _: &mut Tx, _: &[Arc<Entry>], _: Position) -> Result<()> {
        Ok(())
    }

    async fn differences(&self, _: &Store, _: &DecodedEvent) -> Result<Vec<Difference>> {
        Ok(Vec::new())
    }
}
