//! Sentences for projects, checkpoints, undos and Git.

use studio_domain::projects::check::{CheckEvent, CheckStatus};
use studio_domain::projects::checkpoint::{ChangeAuthor, CheckpointEvent};
use studio_domain::projects::git::GitEvent;
use studio_domain::projects::project::ProjectEvent;
use studio_domain::projects::storage::StorageEvent;
use studio_domain::projects::turn_changes::{ChangeTotals, TurnChangesEvent};
use studio_domain::projects::undo::UndoEvent;
use studio_domain::projects::worktree::WorktreeEvent;

use super::sentence::{Language, localized, quote};

/// The first path, and how many more there are.
fn some_of<'a>(mut paths: impl ExactSizeIterator<Item = &'a String>, language: Language) -> String {
    let first = paths.next().map(|path| quote(path, language));
    match (first, paths.len()) {
        (None, _) => localized!(language, "no files"),
        (Some(first), 0) => first,
        (Some(first), more) => localized!(language, "{first} and {more} more", first, more),
    }
}

pub fn project(event: &ProjectEvent, subject: &str, language: Language) -> String {
    match event {
        ProjectEvent::Created { spec } => {
            let (name, path) = (quote(&spec.name, language), &spec.path);
            localized!(language, "created the project {name} in {path}", name, path)
        }
        ProjectEvent::Changed { spec } => {
            let name = quote(&spec.name, language);
            localized!(language, "changed the project {name}", name)
        }
        ProjectEvent::Archived {} => localized!(language, "archived the project {subject}", subject),
        ProjectEvent::Restored {} => localized!(language, "restored the project {subject}", subject),
    }
}

pub fn checkpoint(event: &CheckpointEvent, language: Language) -> String {
    let CheckpointEvent::Recorded { author, files, .. } = event else {
        return localized!(language, "took a folder's first checkpoint");
    };
    let paths = some_of(files.iter().map(|file| &file.path), language);
    match author {
        ChangeAuthor::Turn(_) => {
            localized!(language, "recorded a turn's changes to {paths}", paths)
        }
        ChangeAuthor::Undo(_) => {
            localized!(language, "recorded an undo's changes to {paths}", paths)
        }
        ChangeAuthor::Other => {
            localized!(language, "recorded changes to {paths} that no turn made", paths)
        }
    }
}

pub fn storage(event: &StorageEvent, language: Language) -> String {
    match event {
        StorageEvent::Limited { limit_bytes } => {
            let megabytes = limit_bytes / 1_000_000;
            localized!(language, "limited checkpoints to {megabytes} MB", megabytes)
        }
        StorageEvent::Dropped { folder: Some(_), .. } => {
            localized!(language, "deleted a project's checkpoints")
        }
        StorageEvent::Dropped { through, .. } => {
            localized!(language, "dropped the checkpoints up to event {through}", through)
        }
    }
}

pub fn turn_changes(event: &TurnChangesEvent, language: Language) -> String {
    match event {
        TurnChangesEvent::Watched { path, .. } => {
            localized!(language, "began to watch the turn's changes in {path}", path)
        }
        TurnChangesEvent::Missed { .. } => {
            localized!(language, "could not record all of the turn's changes")
        }
        TurnChangesEvent::Counted { totals: ChangeTotals { files, added_lines, removed_lines } } => localized!(
            language,
            "counted the turn's changes (files: {files}, +{added_lines} −{removed_lines})",
            files,
            added_lines,
            removed_lines
        ),
        TurnChangesEvent::Undone { whole: true, .. } => {
            localized!(language, "undid the turn's changes")
        }
        TurnChangesEvent::Undone { .. } => {
            localized!(language, "undid some of the turn's changes")
        }
        TurnChangesEvent::Redone { .. } => localized!(language, "brought the turn's changes back"),
    }
}

pub fn undo(event: &UndoEvent, language: Language) -> String {
    match event {
        UndoEvent::Started { plan, .. } if plan.undoes.is_some() => {
            localized!(language, "asked to take back an undo")
        }
        UndoEvent::Started { .. } => localized!(language, "asked to take back changes"),
        UndoEvent::Finished { outcome } => {
            let (paths, left) = (some_of(outcome.restored.iter(), language), outcome.conflicts.len());
            localized!(language, "restored {paths} (left alone: {left})", paths, left)
        }
    }
}

pub fn git(event: &GitEvent, subject: &str, language: Language) -> String {
    match event {
        GitEvent::Staged { paths, staged, .. } => {
            let all = || localized!(language, "all changes");
            let paths = if paths.is_empty() { all() } else { some_of(paths.iter(), language) };
            if *staged {
                localized!(language, "staged {paths} in {subject}", paths, subject)
            } else {
                localized!(language, "unstaged {paths} in {subject}", paths, subject)
            }
        }
        GitEvent::Committed { message, .. } => {
            let message = quote(message, language);
            localized!(language, "committed {message} in {subject}", message, subject)
        }
        GitEvent::Pushed { remote, branch, .. } => {
            localized!(language, "pushed {branch} of {subject} to {remote}", branch, subject, remote)
        }
    }
}

pub fn worktree(event: &WorktreeEvent, subject: &str, language: Language) -> String {
    match event {
        WorktreeEvent::Requested { .. } => {
            localized!(language, "asked for the worktree {subject}", subject)
        }
        WorktreeEvent::Created { checkout } => {
            let base = &checkout.base_branch;
            localized!(language, "made the worktree {subject} from {base}", subject, base)
        }
        WorktreeEvent::ConflictsLeft { .. } => {
            localized!(language, "handed the conflicts in {subject} to its agent", subject)
        }
        WorktreeEvent::Merged { .. } => localized!(language, "merged the worktree {subject}", subject),
        WorktreeEvent::Discarded { .. } => {
            localized!(language, "discarded the worktree {subject}", subject)
        }
    }
}

pub fn check(event: &CheckEvent, language: Language) -> String {
    match event {
        CheckEvent::Started { command } => {
            let command = quote(command, language);
            localized!(language, "started the check {command}", command)
        }
        CheckEvent::Finished { status: CheckStatus::Passed, .. } => {
            localized!(language, "saw the check pass")
        }
        CheckEvent::Finished { status: CheckStatus::Failed, .. } => {
            localized!(language, "saw the check fail")
        }
        CheckEvent::Finished { .. } => localized!(language, "could not finish the check"),
    }
}
