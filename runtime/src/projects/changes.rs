//! Changes as a person reviews them: a turn's, a whole chat's, or those that Git finds.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use studio_domain::chat::run::Run;
use studio_domain::chat::session::Session;
use studio_domain::projects::checkpoint::{ChangeAuthor, EntryKind, FileVersion};
use studio_domain::projects::net_change::{self, ChangeKind, ListedChange, NetChange};
use studio_domain::projects::turn_changes::ChangeTotals;
use studio_domain::projects::undo::Undo;
use studio_domain::{CommandError, Position, RunId, SessionKey, problem};
use studio_host::checkpoints::compare::{TextChange, compare};
use studio_host::git::changes::{GitChange, GitFile};
use studio_projections::chat::runs::RunRow;
use studio_projections::projects::turn_changes::TurnChangesRow;
use studio_projections::{Page, Reader};
use studio_store::Filter;
use tokio::task::block_in_place;

use super::checkpoints::contents;
use super::checkpoints::reading::{self, Checkpoint};
use crate::access::own_folder;
use crate::{Context, Result};

/// A list has no more than this of one file's diff, and of all diffs. The others can be asked for one at a time.
const MAX_DIFF_BYTES: usize = 500_000;
const MAX_ALL_DIFF_BYTES: usize = 4_000_000;

/// Where one side's content can be read.
pub enum ContentSource {
    Checkpoint(Position),
    GitObject(String),
    /// The file as it is now.
    Folder,
}

pub struct FileSide {
    pub size: u64,
    pub mode: u32,
    pub is_link: bool,
    /// `None` if the content was too large to keep, or has been dropped or erased.
    pub source: Option<ContentSource>,
}

pub struct ReviewedFile {
    pub path: String,
    pub kind: ChangeKind,
    pub renamed_from: Option<String>,
    pub before: Option<FileSide>,
    pub after: Option<FileSide>,
    /// `None` if a side is binary or was not kept.
    pub text: Option<TextChange>,
    /// Its diff is left out of this list, for its size.
    pub is_diff_omitted: bool,
    pub uncertain: bool,
    /// Someone else changed it in between, and the diff has that change too.
    pub is_mixed: bool,
}

/// Collects files, and keeps their diffs within the limits.
#[derive(Default)]
pub struct Review {
    pub files: Vec<ReviewedFile>,
    pub totals: ChangeTotals,
    /// Why some changes are in no checkpoint.
    pub missed: Option<String>,
    /// If set, the review is of this file alone, with its whole diff.
    only: Option<String>,
    diff_bytes: usize,
}

impl Review {
    fn of(only: Option<&str>) -> Self {
        Self { only: only.map(str::to_owned), ..Self::default() }
    }

    fn wants(&self, path: &str) -> bool {
        self.only.as_deref().is_none_or(|only| only == path)
    }

    fn add(&mut self, mut file: ReviewedFile) {
        self.totals.files += 1;
        if let Some(TextChange { diff, added_lines, removed_lines }) = &mut file.text {
            self.totals.added_lines += *added_lines;
            self.totals.removed_lines += *removed_lines;
            file.is_diff_omitted = self.only.is_none()
                && (diff.len() > MAX_DIFF_BYTES || self.diff_bytes + diff.len() > MAX_ALL_DIFF_BYTES);
            if file.is_diff_omitted {
                *diff = String::new();
            }
            self.diff_bytes += diff.len();
        }
        self.files.push(file);
    }

    pub(crate) async fn of_checkpoints(
        ctx: &Context,
        checkpoints: Vec<Checkpoint>,
        only: Option<&str>,
    ) -> Result<Self> {
        let mut review = Self::of(only);
        for changes in reading::add_up(checkpoints).values() {
            for listed in net_change::list(changes) {
                if review.wants(&listed.change.path) {
                    review.add(review_file(ctx, &listed).await?);
                }
            }
        }
        Ok(review)
    }

    /// With `is_staged`, the later side is in Git too, and not only in the folder.
    pub(super) fn of_git(changes: Vec<GitChange>, is_staged: bool, only: Option<&str>) -> Self {
        let mut review = Self::of(only);
        for GitChange { before, after } in changes {
            let Some(path) = after.as_ref().or(before.as_ref()).map(|file| file.path.clone()) else { continue };
            if !review.wants(&path) {
                continue;
            }
            let renamed_from = before.as_ref().map(|old| old.path.clone()).filter(|old| *old != path);
            let kind = match (&before, &after) {
                (None, _) => ChangeKind::Added,
                (_, None) => ChangeKind::Deleted,
                _ if renamed_from.is_some() => ChangeKind::Renamed,
                _ => ChangeKind::Modified,
            };
            let [old, new] =
                [&before, &after].map(|file| file.as_ref().map(|it| (it.path.as_str(), it.content.as_deref())));
            let text = compare_kept(old, new);
            let side = |file: GitFile, is_in_git| FileSide {
                size: file.size,
                mode: file.mode & 0o777,
                is_link: file.is_link(),
                source: file
                    .content
                    .map(|_| if is_in_git { ContentSource::GitObject(file.object) } else { ContentSource::Folder }),
            };
            let (before, after) = (before.map(|file| side(file, true)), after.map(|file| side(file, is_staged)));
            let (is_diff_omitted, uncertain, is_mixed) = (false, false, false);
            review.add(ReviewedFile {
                path,
                kind,
                renamed_from,
                before,
                after,
                text,
                is_diff_omitted,
                uncertain,
                is_mixed,
            });
        }
        review
    }
}

/// A file's path, with its content if that was kept. `None` where there is no file.
type Side<'a> = Option<(&'a str, Option<&'a [u8]>)>;

fn compare_kept<'a>(before: Side<'a>, after: Side<'a>) -> Option<TextChange> {
    let kept = |side: Side<'a>| side.map_or(Some(None), |(path, content)| Some(Some((path, content?))));
    let (before, after) = (kept(before)?, kept(after)?);
    block_in_place(|| compare(before, after))
}

async fn review_file(
    ctx: &Context,
    ListedChange { change, kind, renamed_from }: &ListedChange<'_>,
) -> Result<ReviewedFile> {
    async fn side(
        ctx: &Context,
        version: Option<&FileVersion>,
        at: Position,
    ) -> Result<Option<(FileSide, Option<Vec<u8>>)>> {
        let Some(version) = version.filter(|version| !version.is_folder()) else { return Ok(None) };
        let content = contents::load(ctx, version).await?;
        let source = content.as_ref().map(|_| ContentSource::Checkpoint(at));
        Ok(Some((
            FileSide { size: version.size, mode: version.mode, is_link: version.kind == EntryKind::Link, source },
            content,
        )))
    }
    let old: &NetChange = renamed_from.unwrap_or(change);
    let before = side(ctx, old.before(), old.first.checkpoint).await?;
    let after = side(ctx, change.after(), change.last().last_checkpoint).await?;
    let text = compare_kept(
        before.as_ref().map(|(_, content)| (old.path.as_str(), content.as_deref())),
        after.as_ref().map(|(_, content)| (change.path.as_str(), content.as_deref())),
    );
    Ok(ReviewedFile {
        path: change.path.clone(),
        kind: *kind,
        renamed_from: renamed_from.map(|old| old.path.clone()),
        before: before.map(|(side, _)| side),
        after: after.map(|(side, _)| side),
        text,
        is_diff_omitted: false,
        uncertain: change.uncertain || old.uncertain,
        is_mixed: !change.later.is_empty(),
    })
}

pub(super) async fn count(ctx: &Context, run: &RunRow) -> Result<ChangeTotals> {
    Ok(Review::of_checkpoints(ctx, reading::of_run(ctx, run, None).await?, None).await?.totals)
}

pub async fn of_run(ctx: &Context, reader: &Reader<'_>, id: &RunId, only: Option<&str>) -> Result<Review> {
    let run = reader.get::<RunRow>(id.as_str()).await?.ok_or_else(Run::not_found)?;
    let review = Review::of_checkpoints(ctx, reading::of_run(ctx, &run, Some(reader.position)).await?, only).await?;
    Ok(Review { missed: reader.get::<TurnChangesRow>(id.as_str()).await?.and_then(|row| row.missed), ..review })
}

/// The checkpoints after a position of these turns of a chat, and of the undos that were about them.
pub(super) async fn checkpoints_of_turns(
    ctx: &Context,
    reader: &Reader<'_>,
    key: &SessionKey,
    runs: &HashSet<RunId>,
    after: Position,
) -> Result<Vec<Checkpoint>> {
    let mut checkpoints = Vec::new();
    for session in reader.lineage(key).await? {
        let filter = Filter { until: Some(reader.position), ..reading::of_session(&session.key, after) };
        let is_wanted = |it: &Checkpoint| !matches!(&it.author, ChangeAuthor::Turn(run) if !runs.contains(run));
        checkpoints.extend(reading::read(ctx, filter, is_wanted).await?);
    }
    let mut unrelated = BTreeSet::new();
    for author in checkpoints.iter().map(|checkpoint| &checkpoint.author).collect::<BTreeSet<_>>() {
        if let ChangeAuthor::Undo(id) = author {
            let undo = ctx.store().load(Undo::stream(id, None)).await?;
            if !undo.plan.iter().flat_map(|plan| &plan.runs).any(|run| runs.contains(run)) {
                unrelated.insert(author.clone());
            }
        }
    }
    checkpoints.retain(|checkpoint| !unrelated.contains(&checkpoint.author));
    Ok(checkpoints)
}

/// What a chat's turns have changed together, leaving out what has been undone.
pub async fn of_session(ctx: &Context, reader: &Reader<'_>, key: &SessionKey, only: Option<&str>) -> Result<Review> {
    reader.session(key).await?.ok_or_else(Session::not_found)?;
    let rows: Vec<_> = reader.turns(key, Page::ALL).await?.into_iter().filter_map(|turn| turn.changes).collect();
    let runs = rows.iter().map(|row| row.run_id.clone()).collect();
    let checkpoints = checkpoints_of_turns(ctx, reader, key, &runs, Position::START).await?;
    let review = Review::of_checkpoints(ctx, checkpoints, only).await?;
    Ok(Review { missed: rows.into_iter().find_map(|row| row.missed), ..review })
}

/// A file as it was just before a checkpoint, or as the checkpoint found it.
pub async fn content_at(ctx: &Context, checkpoint: Position, path: &str, is_before: bool) -> Result<Vec<u8>> {
    let Checkpoint { folder, files, author, .. } = reading::at(ctx, checkpoint).await?;
    // What a turn changed is as private as its chat. Anything else is for those who can open the folder.
    if ctx.log().entry(checkpoint).await?.is_none()
        && (matches!(author, ChangeAuthor::Turn(_)) || !own_folder::can_reach(ctx, &folder).await?)
    {
        return Err(CommandError::NotFound(problem::no_such_thing("checkpoint")).into());
    }
    let file = files.into_iter().find(|file| Path::new(&file.path) == Path::new(path));
    let version = file.and_then(|file| if is_before { file.before } else { file.after });
    let version = version.ok_or(CommandError::NotFound(problem::not_among_changes(format!("{path:.200}"))))?;
    Ok(contents::load(ctx, &version).await?.ok_or(CommandError::NotFound(problem::content_not_kept(path)))?)
}
