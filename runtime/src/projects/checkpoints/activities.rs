//! Who is acting on which folder, as far as this node knows.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use studio_domain::projects::attribution::{Activity, Reach};
use studio_domain::projects::checkpoint::ChangeAuthor;
use studio_domain::{FolderId, RunId};
use studio_host::fs::root::resolved;

use super::{WatchedFolder, recording};
use crate::Context;

#[derive(Default)]
pub(crate) struct Activities {
    periods: Mutex<Vec<Arc<Period>>>,
    /// The turns whose tool calls this node follows.
    pub(super) followed: Mutex<HashSet<RunId>>,
}

struct Period {
    activity: Mutex<Activity>,
    /// Set if its changes are recorded.
    watched: Option<WatchedFolder>,
    began: Instant,
    ended: Mutex<Option<Instant>>,
}

impl Period {
    fn is_open(&self) -> bool {
        self.ended.lock().is_none()
    }
}

/// An activity, which lasts until this is dropped.
pub(crate) struct Acting(Arc<Period>);

impl Acting {
    pub(super) fn set_reach(&self, reach: Reach) {
        self.0.activity.lock().reach = reach;
    }

    /// Ends it as of the start of the scan that has found its changes, so that the next scan leaves it out.
    pub(super) fn end_at(self, scan_began: Instant) {
        *self.0.ended.lock() = Some(scan_began);
    }
}

impl Drop for Acting {
    fn drop(&mut self) {
        self.0.ended.lock().get_or_insert_with(Instant::now);
    }
}

impl Activities {
    pub(crate) fn begin(&self, activity: Activity, watched: Option<WatchedFolder>) -> Acting {
        let mut periods = self.periods.lock();
        // One that has ended matters only to those that it overlapped.
        let first_open = periods.iter().filter(|period| period.is_open()).map(|period| period.began).min();
        periods.retain(|period| period.ended.lock().is_none_or(|ended| first_open.is_some_and(|first| ended > first)));
        let period = Arc::new(Period {
            activity: Mutex::new(activity),
            watched,
            began: Instant::now(),
            ended: Mutex::new(None),
        });
        periods.push(period.clone());
        Acting(period)
    }

    /// Those that are going on, or have been since a scan.
    pub(super) fn since(&self, scan_began: Option<Instant>, now: Instant) -> Vec<Activity> {
        let counts =
            |period: &&Arc<Period>| period.ended.lock().is_none_or(|ended| scan_began.is_some_and(|at| ended > at));
        let so_far = |period: &Arc<Period>| Activity { duration: now - period.began, ..period.activity.lock().clone() };
        self.periods.lock().iter().filter(counts).map(so_far).collect()
    }

    fn watched_now(&self) -> Vec<WatchedFolder> {
        self.periods.lock().iter().filter(|period| period.is_open()).filter_map(|it| it.watched.clone()).collect()
    }

    pub(super) fn is_watched(&self, id: &FolderId) -> bool {
        self.watched_now().iter().any(|folder| folder.id == *id)
    }
}

fn by_other(folder: &Path, reach: Reach) -> Activity {
    Activity::new(ChangeAuthor::Other, None, &resolved(folder), reach)
}

/// Takes a checkpoint of each folder in or around this one where a tool is running.
async fn checkpoint_around(ctx: &Context, folder: &Path) {
    let (folder, mut watched) = (resolved(folder), ctx.state().activities.watched_now());
    watched.retain(|other| other.path().starts_with(&folder) || folder.starts_with(other.path()));
    watched.sort_by(|one, other| one.id.cmp(&other.id));
    watched.dedup_by(|one, other| one.id == other.id);
    for folder in watched {
        // The turn that is watching it meets the same failure, and reports it.
        recording::checkpoint(ctx, &ctx.origin(), &folder).await.map(drop).ok();
    }
}

/// Does work that changes files for a person, so that no turn is taken to have made those changes.
pub(crate) async fn apart_from_turns<T>(
    ctx: &Context,
    folder: &Path,
    reach: Reach,
    work: impl Future<Output = T>,
) -> T {
    checkpoint_around(ctx, folder).await;
    let acting = ctx.state().activities.begin(by_other(folder, reach), None);
    let outcome = work.await;
    let ended = Instant::now();
    checkpoint_around(ctx, folder).await;
    acting.end_at(ended);
    outcome
}

/// A person has entered a line in a terminal. Whatever a command of a turn seems to change now may be theirs.
pub(crate) fn note_terminal_input(ctx: &Context, started_in: &Path) {
    drop(ctx.state().activities.begin(by_other(started_in, Reach::Doubtful), None));
}
