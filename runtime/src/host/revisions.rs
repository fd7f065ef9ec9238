//! Noticing changes to memory, skills and the config, whoever makes them.
//!
//! A file that has never changed has no revision. What it holds is kept in memory, and recorded with its first change.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use studio_domain::output::OutputEvent;
use studio_domain::revision::{Kind, Revision, Revisions};
use studio_domain::{Actor, BlobHash, Event, Position, RunId};
use studio_host::digest;
use studio_host::tracked::{self, Sighting, Sightings};
use studio_projections::Page;
use studio_projections::revisions::RevisionRow;
use studio_store::{Change, Entry, Filter, Origin};

use super::Home;
use crate::{Result, Studio};

const INTERVAL: Duration = Duration::from_secs(2);
/// Time for a writer to finish, and for its tool call to reach the log.
const SETTLING: Duration = Duration::from_secs(1);
/// How far, in milliseconds, a tool call's start may be from the write that is put down to it.
const NEARBY: i64 = 10_000;

type Changes = Vec<(String, Option<Sighting>)>;

pub fn file_id(profile: &str, path: &str) -> String {
    digest(format!("{profile}/{path}").as_bytes())[..32].to_owned()
}

fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

/// By lineage.
#[derive(Default)]
pub(super) struct Homes(HashMap<String, Arc<Sightings>>);

impl Homes {
    pub async fn changes(&self, home: &Home, settling: Duration) -> Result<Changes> {
        let known = self.0.get(&home.lineage).cloned().unwrap_or_default();
        home.look(move |home| tracked::changes(&home.folder, &known, settling)).await
    }

    pub fn accept(&mut self, home: &Home, changes: Changes) {
        let known = Arc::make_mut(self.0.entry(home.lineage.clone()).or_default());
        for (path, now) in changes {
            match now {
                Some(now) => known.insert(path, now),
                None => known.remove(&path),
            };
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Author<'a> {
    /// Of the command.
    Sender {
        restores: Option<Position>,
    },
    /// The start of a tool call.
    Call(&'a Entry),
    Unknown,
}

impl Studio {
    async fn latest_revision(&self, home: &Home, path: &str) -> Result<Option<RevisionRow>> {
        let reader = self.projections.read().await?.patiently();
        Ok(reader.revisions_of(&file_id(&home.lineage, path), Page::last(1)).await?.pop())
    }

    pub(super) async fn revise(
        &self,
        change: &mut Change,
        homes: &Homes,
        home: &Home,
        changes: &[(String, Option<Sighting>)],
        author: Author<'_>,
    ) -> Result<()> {
        for (path, now) in changes {
            let content = match now {
                Some(Sighting { content: None, .. }) => continue,
                now => now.as_ref().and_then(|now| now.content.clone()),
            };
            let call = if let Author::Call(call) = author { Some(call) } else { None };
            let stream = Revisions::stream(&file_id(&home.lineage, path), call.and_then(|call| call.subject.as_ref()));
            // Noted before the last revision is read, so that two nodes do not both record one change.
            let mut stream = change.extend(stream).await?;
            let last = self.latest_revision(home, path).await?;
            let seen = homes.0.get(&home.lineage).and_then(|known| known.get(path)?.content.clone());
            let hash = |bytes: &Arc<[u8]>| BlobHash::new(digest(bytes));
            let before = last.as_ref().map_or(seen.as_ref().map(hash), |last| last.revision.blob.clone());
            if before == content.as_ref().map(hash) {
                continue;
            }
            let revision = |kind, blob| Revision {
                lineage: home.lineage.clone(),
                path: path.clone(),
                kind,
                blob,
                run_id: None,
                restores: None,
            };
            if let Some(seen) = seen.filter(|_| last.is_none()) {
                let found = revision(Kind::Found, Some(change.put_blob(seen)));
                change.actor = Some(Actor::system());
                change.decide(&mut stream, found).await?;
                change.actor = None;
            }
            let kind = match (&before, &content) {
                (_, None) => Kind::Deleted,
                (None, _) => Kind::Created,
                _ => Kind::Changed,
            };
            let revision = Revision {
                run_id: call.map(|call| RunId::new(&call.stream_id)),
                restores: if let Author::Sender { restores } = author { restores } else { None },
                ..revision(kind, content.map(|content| change.put_blob(content)))
            };
            change.decide(&mut stream, revision).await?;
        }
        Ok(())
    }

    /// Records what others have changed since the last look.
    pub(super) async fn note_changes(&self, homes: &mut Homes, home: &Home, settling: Duration) -> Result<()> {
        let is_first_look = !homes.0.contains_key(&home.lineage);
        let changes = homes.changes(home, if is_first_look { Duration::ZERO } else { settling }).await?;
        let news = if is_first_look { self.changed_meanwhile(home, &changes).await? } else { changes.clone() };
        for file in news.chunks(1) {
            let call = self.writing_call(home, &file[0]).await?;
            let (origin, author) = match &call {
                Some(call) => (
                    Origin::following(Actor::agent(), &call.metadata.correlation_id, call.position),
                    Author::Call(call),
                ),
                None => (Origin::new(Actor::elsewhere("disk")), Author::Unknown),
            };
            let homes = &*homes;
            let decide = |mut change: Change| async move {
                self.revise(&mut change, homes, home, file, author).await.map(|()| change)
            };
            self.store.commit(&origin, decide).await?;
        }
        homes.accept(home, changes);
        Ok(())
    }

    /// Of the files that have revisions, those that were written or deleted while this node was not looking.
    async fn changed_meanwhile(&self, home: &Home, on_disk: &Changes) -> Result<Changes> {
        let rows = self.projections.read().await?.patiently().revisions_in(&home.lineage, Page::ALL).await?;
        let latest: HashMap<_, _> = rows.iter().rev().map(|row| (&row.file, row)).collect();
        let on_disk: HashMap<_, _> = on_disk.iter().filter_map(|(path, now)| Some((path, now.as_ref()?))).collect();
        let changed = |RevisionRow { file, revision, at, .. }: &RevisionRow| {
            let now = on_disk.get(&revision.path).copied();
            let is_erased = revision.is_erased() && now.is_some_and(|now| millis(now.modified) <= at.0);
            (!is_erased && *file == file_id(&home.lineage, &revision.path))
                .then(|| (revision.path.clone(), now.cloned()))
        };
        Ok(latest.into_values().filter_map(changed).collect())
    }

    /// The call that could have written the file, and began nearest to when it was written.
    async fn writing_call(&self, home: &Home, (path, now): &(String, Option<Sighting>)) -> Result<Option<Arc<Entry>>> {
        let written = millis(now.as_ref().map_or_else(SystemTime::now, |now| now.modified));
        let after = self.latest_revision(home, path).await?.map(|row| row.position).unwrap_or_default();
        let calls = Filter { after, event_types: vec!["tool.started".into()], newest_first: true, ..Filter::default() };
        let could_have = |call: &Arc<Entry>| {
            let Ok(Event::Output(OutputEvent::ToolStarted { name, arguments, .. })) = call.event() else {
                return false;
            };
            match name.as_str() {
                "memory" => {
                    path == if arguments["target"] == "user" {
                        studio_host::memory::USER
                    } else {
                        studio_host::memory::NOTES
                    }
                }
                "skill_manage" => arguments["name"].as_str().is_some_and(|skill| path.contains(&format!("/{skill}/"))),
                "write_file" | "patch" | "terminal" | "execute_code" => arguments.to_string().contains(path.as_str()),
                _ => false,
            }
        };
        let distance = |call: &Arc<Entry>| (call.occurred_at().0 - written).abs();
        Ok(self
            .store
            .read(&calls, 100)
            .await?
            .into_iter()
            .filter(|call| distance(call) <= NEARBY && could_have(call))
            .min_by_key(distance))
    }

    /// So that a list of revisions is of the files as they are now.
    pub async fn catch_up_with(&self, home: &Home) -> Result<()> {
        self.note_changes(&mut *self.machine.homes.lock().await, home, SETTLING).await
    }

    async fn look_over_homes(&self) -> Result<()> {
        let mut homes = self.machine.homes.lock().await;
        let found = self.homes().await?;
        homes.0.retain(|lineage, _| found.iter().any(|home| home.lineage == *lineage));
        for home in &found {
            self.note_changes(&mut homes, home, SETTLING).await?;
        }
        Ok(())
    }
}

/// It polls, as a home is often a volume on which no notice of a change arrives.
pub(crate) async fn watch(studio: Studio) {
    let poll = || async {
        loop {
            studio.note_removed_keys().await?;
            studio.look_over_homes().await?;
            tokio::time::sleep(INTERVAL).await;
        }
    };
    studio.whenever_leased("watch on the Hermes home", poll).await;
}
