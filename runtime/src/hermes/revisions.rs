//! Noticing changes to memory, skills and the config, whoever makes them.
//!
//! A file that has never changed has no revision. What it holds is kept in memory, and recorded with its first change.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use futures::future::BoxFuture;
use studio_domain::chat::output::{OutputEvent, OutputEventType};
use studio_domain::gate::record::{RecordEvent, RecordEventType};
use studio_domain::hermes::revision::{Revision, RevisionKind, Revisions};
use studio_domain::{Actor, BlobHash, Event, Position, RunId};
use studio_host::digest;
use studio_host::fs::root::normalize_relative;
use studio_host::hermes::memory;
use studio_host::hermes::tracked::{self, FileSnapshot, FileSnapshots};
use studio_projections::Page;
use studio_projections::hermes::revisions::RevisionRow;
use studio_store::{Change, CommandOrigin, Entry, Filter};
use tokio::task::block_in_place;

use super::homes::Home;
use super::{keys, profiles};
use crate::cluster::leader;
use crate::{Context, Result};

const INTERVAL: Duration = Duration::from_secs(2);
/// Time for a writer to finish, and for its tool call to reach the log.
const SETTLE_TIME: Duration = Duration::from_secs(1);
/// A write is attributed to a tool call only if the call started within this time of it.
const MAX_CALL_DISTANCE_MS: i64 = 10_000;

type Changes = Vec<(String, Option<FileSnapshot>)>;

pub(super) fn file_id(profile: &str, path: &str) -> String {
    digest(format!("{profile}/{path}").as_bytes())[..32].to_owned()
}

fn millis(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

/// The last seen state of each home's tracked files, by lineage.
#[derive(Default)]
pub(crate) struct TrackedHomes(HashMap<String, Arc<FileSnapshots>>);

impl TrackedHomes {
    pub async fn changes(&self, home: &Home, settle_time: Duration) -> Result<Changes> {
        let known = self.0.get(&home.lineage).cloned().unwrap_or_default();
        home.read(move |home| tracked::changes(&home.folder, &known, settle_time)).await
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
pub(crate) enum Author<'a> {
    /// The sender of the command that is being recorded.
    Sender {
        restores: Option<Position>,
    },
    /// An agent, in the tool call that this entry started.
    Call(&'a Entry),
    Unknown,
}

async fn latest_revision(ctx: &Context, home: &Home, path: &str) -> Result<Option<RevisionRow>> {
    let reader = ctx.read().await?.without_timeout();
    Ok(reader.revisions_of(&file_id(&home.lineage, path), Page::last(1)).await?.pop())
}

pub(crate) fn record_revisions<'a>(
    ctx: &'a Context,
    change: &'a mut Change,
    homes: &'a TrackedHomes,
    home: &'a Home,
    changes: &'a [(String, Option<FileSnapshot>)],
    author: Author<'a>,
) -> BoxFuture<'a, Result<()>> {
    Box::pin(async move {
        for (path, now) in changes {
            let content = match now {
                Some(FileSnapshot { content: None, .. }) => continue,
                now => now.as_ref().and_then(|now| now.content.clone()),
            };
            let call = if let Author::Call(call) = author { Some(call) } else { None };
            let stream = Revisions::stream(&file_id(&home.lineage, path), call.and_then(|call| call.subject.as_ref()));
            // The stream's version is taken before the last revision is read, so that two nodes cannot both record one
            // change.
            let mut stream = change.extend(stream).await?;
            let last = latest_revision(ctx, home, path).await?;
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
            if let Some(seen) = seen.clone().filter(|_| last.is_none()) {
                let initial = revision(RevisionKind::Found, Some(change.put_blob(seen)));
                change.actor = Some(Actor::system());
                change.decide(&mut stream, initial).await?;
                change.actor = None;
            }
            let kind = match (&before, &content) {
                (_, None) => RevisionKind::Deleted,
                (None, _) => RevisionKind::Created,
                _ => RevisionKind::Changed,
            };
            let earlier = seen.unwrap_or_default();
            let blob = content.map(|content| block_in_place(|| change.put_blob_version(content, &earlier)));
            let revision = Revision {
                run_id: call.map(|call| RunId::new(&call.stream_id)),
                restores: if let Author::Sender { restores } = author { restores } else { None },
                ..revision(kind, blob)
            };
            change.decide(&mut stream, revision).await?;
        }
        Ok(())
    })
}

/// Records what something other than Studio has changed since the last scan.
pub(crate) async fn record_outside_changes(
    ctx: &Context,
    homes: &mut TrackedHomes,
    home: &Home,
    settle_time: Duration,
) -> Result<()> {
    let is_first_scan = !homes.0.contains_key(&home.lineage);
    let changes = homes.changes(home, if is_first_scan { Duration::ZERO } else { settle_time }).await?;
    let unrecorded = if is_first_scan { changed_while_unwatched(ctx, home, &changes).await? } else { changes.clone() };
    for file in unrecorded.chunks(1) {
        let call = find_writing_call(ctx, home, &file[0]).await?;
        let (origin, author) = match &call {
            Some(call) => (
                CommandOrigin::caused_by(Actor::agent(), &call.metadata.correlation_id, call.position),
                Author::Call(call),
            ),
            None => (CommandOrigin::new(Actor::external("disk")), Author::Unknown),
        };
        let homes = &*homes;
        let decide = |mut change: Change| async move {
            record_revisions(ctx, &mut change, homes, home, file, author).await.map(|()| change)
        };
        ctx.store().commit(&origin, decide).await?;
    }
    homes.accept(home, changes);
    Ok(())
}

/// Among the files that have revisions, those that may have been written or deleted before this node's first scan.
async fn changed_while_unwatched(ctx: &Context, home: &Home, on_disk: &Changes) -> Result<Changes> {
    let rows = ctx.read().await?.without_timeout().revisions_in(&home.lineage, Page::ALL).await?;
    let latest: HashMap<_, _> = rows.iter().rev().map(|row| (&row.file, row)).collect();
    let on_disk: HashMap<_, _> = on_disk.iter().filter_map(|(path, now)| Some((path, now.as_ref()?))).collect();
    let changed = |RevisionRow { file, revision, at, .. }: &RevisionRow| {
        let now = on_disk.get(&revision.path).copied();
        let is_erased = revision.is_erased() && now.is_some_and(|now| millis(now.modified) <= at.0);
        (!is_erased && *file == file_id(&home.lineage, &revision.path)).then(|| (revision.path.clone(), now.cloned()))
    };
    Ok(latest.into_values().filter_map(changed).collect())
}

/// The call that could have written the file, and began nearest to when it was written.
async fn find_writing_call(
    ctx: &Context,
    home: &Home,
    (path, now): &(String, Option<FileSnapshot>),
) -> Result<Option<Arc<Entry>>> {
    let written = millis(now.as_ref().map_or_else(SystemTime::now, |now| now.modified));
    let after = latest_revision(ctx, home, path).await?.map(|row| row.position).unwrap_or_default();
    let calls = Filter {
        after,
        event_types: vec![OutputEventType::ToolStarted.into(), RecordEventType::CallRequested.into()],
        newest_first: true,
        ..Filter::default()
    };
    let could_have_written = |call: &Arc<Entry>| {
        let Ok(
            Event::Output(OutputEvent::ToolStarted { name, arguments, .. })
            | Event::Record(RecordEvent::CallRequested { tool: name, arguments, .. }),
        ) = call.event()
        else {
            return false;
        };
        match name.as_str() {
            "memory" => path == if arguments["target"] == "user" { memory::USER_PATH } else { memory::NOTES_PATH },
            "skill_manage" => arguments["name"].as_str().is_some_and(|skill| path.contains(&format!("/{skill}/"))),
            "write_file" | "patch" | "terminal" | "execute_code" => arguments.to_string().contains(path.as_str()),
            _ => false,
        }
    };
    let distance = |call: &Arc<Entry>| (call.occurred_at().0 - written).abs();
    Ok(ctx
        .store()
        .read(&calls, 100)
        .await?
        .into_iter()
        .filter(|call| distance(call) <= MAX_CALL_DISTANCE_MS && could_have_written(call))
        .min_by_key(distance))
}

/// The revisions of one file, or of all files if `path` is empty, newest first. `path` may be absolute.
/// Outside changes are recorded first, so that the list matches the files as they are now.
pub async fn list(
    ctx: &Context,
    home: &Home,
    path: &str,
    as_of: Option<Position>,
    page: Page,
) -> Result<Vec<RevisionRow>> {
    let in_home = Path::new(path).strip_prefix(&home.folder).ok().and_then(Path::to_str);
    let path = normalize_relative(in_home.unwrap_or(path))?;
    record_outside_changes(ctx, &mut *ctx.state().tracked_homes.lock().await, home, SETTLE_TIME).await?;
    let reader = ctx.read_as_of(as_of).await?;
    Ok(match path.as_str() {
        "" => reader.revisions_in(&home.lineage, page).await?,
        path => reader.revisions_of(&file_id(&home.lineage, path), page).await?,
    })
}

/// Records every change that has been made so far, without waiting for the next scan.
pub(crate) async fn record_changes_now(ctx: &Context) -> Result<()> {
    scan_homes(ctx, Duration::ZERO).await
}

async fn scan_homes(ctx: &Context, settle_time: Duration) -> Result<()> {
    let mut homes = ctx.state().tracked_homes.lock().await;
    let current_homes = profiles::all_homes(ctx).await?;
    homes.0.retain(|lineage, _| current_homes.iter().any(|home| home.lineage == *lineage));
    for home in &current_homes {
        record_outside_changes(ctx, &mut homes, home, settle_time).await?;
    }
    Ok(())
}

/// Polls the homes for changes. A home is often on a volume that sends no file notifications.
pub(crate) async fn run_revision_watcher(ctx: Context) {
    let poll = || async {
        loop {
            keys::record_removed_keys(&ctx).await?;
            scan_homes(&ctx, SETTLE_TIME).await?;
            tokio::time::sleep(INTERVAL).await;
        }
    };
    leader::run_as_leader(&ctx, "watch on the Hermes home", poll).await;
}
