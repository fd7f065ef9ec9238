//! Reading a revision, putting it back, and undoing it.

use std::io;

use studio_domain::backends::backend;
use studio_domain::hermes::revision::{Revision, RevisionKind, Revisions};
use studio_domain::{CommandError, Position, Problem, problem};
use studio_host::fs::text;
use studio_host::hermes::skills::Skills;
use studio_host::hermes::{config, tracked, undo};
use studio_projections::Page;
use studio_projections::hermes::revisions::RevisionRow;
use studio_store::CommandOrigin;

use super::homes::Home;
use super::profiles;
use super::revisions::file_id;
use crate::backends::connection::monitor;
use crate::effects::{self, EffectResult, RecordedEffect, run_blocking};
use crate::{Context, Error, Result};

pub struct RevisionContents {
    /// `None` for a deletion, and for what has been erased.
    pub text: Option<String>,
    /// The difference from the previous revision.
    pub diff: String,
}

#[derive(Clone, Copy)]
pub enum Reversal {
    /// Makes the file what the revision left.
    Restore,
    /// Takes out what the revision changed, and keeps later changes.
    Undo,
}

/// What a reversal would do to the file as it is now.
pub struct RestorePreview {
    /// Why the reversal is not possible, if it is not.
    pub obstacle: Option<String>,
    /// The config's secrets that it would leave empty or take out.
    pub lost_secrets: Vec<String>,
}

/// A file's bytes, or `None` where there is no file.
type Content = Option<Vec<u8>>;

/// A reversal with the contents that it needs.
struct RestorePlan {
    path: String,
    /// The content that the file is to have again, and the revision that holds it.
    wanted: (Content, Option<Position>),
    /// For an undo, the content that the undone change produced.
    undone: Option<Content>,
}

impl RestorePlan {
    /// The file's new content, and the revision that has the same content, if one does.
    fn outcome(&self, home: &Home) -> io::Result<(Content, Option<Position>)> {
        let now = match tracked::current(&home.folder, &self.path) {
            // A file that is damaged can still be replaced.
            Err(_) if self.undone.is_none() => return Ok(self.wanted.clone()),
            now => now?.map(|bytes| bytes.to_vec()),
        };
        if now == self.wanted.0 {
            return Err(io::Error::other(problem::file_already_so(&self.path)));
        }
        let Some(undone) = self.undone.as_ref().filter(|undone| **undone != now) else {
            return Ok(self.wanted.clone());
        };
        let Some(now) = now else { return Err(io::Error::other(problem::file_deleted_since(&self.path))) };
        let read = |bytes: Option<&[u8]>| bytes.and_then(text::decode).unwrap_or_default();
        let [before, after, current] = [self.wanted.0.as_deref(), undone.as_deref(), Some(&now[..])].map(read);
        match undo::without_change(&self.path, &before, &after, &current)? {
            merged if merged == current => Err(io::Error::other(problem::change_gone(&self.path))),
            merged => Ok((Some(text::encode_like(&now, &merged)), None)),
        }
    }
}

pub async fn find(ctx: &Context, id: Position) -> Result<RevisionRow> {
    Ok(ctx.read().await?.get(&id.to_string()).await?.ok_or_else(Revisions::not_found)?)
}

async fn bytes_of(ctx: &Context, revision: &Revision) -> Result<Content> {
    Ok(if let Some(blob) = &revision.blob { ctx.store().blob(blob).await? } else { None })
}

async fn revision_before(ctx: &Context, row: &RevisionRow) -> Result<Option<RevisionRow>> {
    let earlier = Page { before: Some(row.position), limit: 1 };
    Ok(ctx.read().await?.revisions_of(&row.file, earlier).await?.pop())
}

pub async fn read_contents(ctx: &Context, row: &RevisionRow) -> Result<RevisionContents> {
    let before = match revision_before(ctx, row).await? {
        Some(earlier) => bytes_of(ctx, &earlier.revision).await?,
        None => None,
    };
    let after = bytes_of(ctx, &row.revision).await?;
    let is_erased = row.revision.is_erased();
    run_blocking(move || {
        let [before, text] = [before, after].map(|bytes| text::decode(&bytes?));
        let diff = if is_erased {
            String::new()
        } else {
            tracked::diff(&before.unwrap_or_default(), text.as_deref().unwrap_or_default())
        };
        Ok(RevisionContents { text, diff })
    })
    .await
}

async fn unerased_content(ctx: &Context, row: &RevisionRow, if_erased: Problem) -> Result<Content> {
    let RevisionRow { revision, file, position, .. } = row;
    if revision.is_erased() || *file != file_id(&revision.lineage, &revision.path) {
        return Err(CommandError::Conflict(if_erased).into());
    }
    match bytes_of(ctx, revision).await? {
        None if revision.blob.is_some() => Err(Error::Internal(format!("revision {position} has lost its content"))),
        bytes => Ok(bytes),
    }
}

async fn plan_restore(ctx: &Context, row: &RevisionRow, reversal: Reversal) -> Result<(Home, RestorePlan)> {
    let content = unerased_content(ctx, row, problem::revision_erased()).await?;
    let path = row.revision.path.clone();
    let home = profiles::all_homes(ctx).await?.into_iter().find(|home| home.lineage == row.revision.lineage);
    let home = home.ok_or_else(|| CommandError::NotFound(problem::profile_gone()))?;
    let wanted = match (reversal, &row.revision.kind) {
        (Reversal::Restore, _) => {
            return Ok((home, RestorePlan { path, wanted: (content, Some(row.position)), undone: None }));
        }
        (Reversal::Undo, RevisionKind::Created) => (None, None),
        (Reversal::Undo, _) => {
            let first = || CommandError::Conflict(problem::first_revision());
            let earlier = revision_before(ctx, row).await?.ok_or_else(first)?;
            (unerased_content(ctx, &earlier, problem::earlier_revision_erased()).await?, Some(earlier.position))
        }
    };
    Ok((home, RestorePlan { path, wanted, undone: Some(content) }))
}

/// Works a reversal out without making it. Returns the secrets that the config would lose.
pub(crate) async fn try_reversal(ctx: &Context, row: &RevisionRow, reversal: Reversal) -> Result<Vec<String>> {
    let (home, plan) = plan_restore(ctx, row, reversal).await?;
    let find_lost_secrets = move |home: &Home| match plan.outcome(home)?.0 {
        Some(bytes) if plan.path == config::FILE => {
            config::secrets_lost_by_restore(&home.folder, &String::from_utf8_lossy(&bytes))
        }
        _ => Ok(Vec::new()),
    };
    home.read(find_lost_secrets).await
}

pub async fn preview(ctx: &Context, row: &RevisionRow, reversal: Reversal) -> Result<RestorePreview> {
    match try_reversal(ctx, row, reversal).await {
        Ok(lost_secrets) => Ok(RestorePreview { obstacle: None, lost_secrets }),
        Err(Error::Refused(why)) => Ok(RestorePreview { obstacle: Some(why.to_string()), lost_secrets: Vec::new() }),
        Err(error) => Err(error),
    }
}

/// Restores or undoes a revision, and returns the secrets that the config lost by that. It is refused if it would
/// change nothing, or lose a secret that is not in `may_lose`.
pub async fn reverse(
    ctx: &Context,
    origin: &CommandOrigin,
    id: Position,
    reversal: Reversal,
    may_lose: Vec<String>,
) -> Result<RecordedEffect<Vec<String>>> {
    let (home, plan) = plan_restore(ctx, &find(ctx, id).await?, reversal).await?;
    let restore = move |home: &Home| {
        let (bytes, restores) = plan.outcome(home)?;
        let write = || tracked::restore(&home.folder, &plan.path, bytes.as_deref(), &may_lose);
        let lost = Skills::in_home(&home.folder)?.keeping_disabled(&plan.path, write)?;
        Ok(EffectResult { restores, ..EffectResult::new(lost, None) })
    };
    let recorded = effects::change_home(ctx, origin, &home, restore).await?;
    monitor::reconnect_to(ctx, backend::DEFAULT).await;
    Ok(recorded)
}

/// Whether a reversal was refused only because the file is already without that change.
pub(crate) fn is_nothing_to_do(refusal: &CommandError) -> bool {
    let code = refusal.clone().into_problem().code();
    [problem::file_already_so(""), problem::change_gone("")].iter().any(|known| known.code() == code)
}
