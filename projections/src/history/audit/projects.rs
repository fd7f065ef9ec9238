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
    let first = paths.next().map(|path| quote(path));
    match (first, paths.len()) {
        (None, _) => localized!(language, "no files", "零个文件"),
        (Some(first), 0) => first,
        (Some(first), more) => localized!(language, "{first} and {more} more", "{first}及另外 {more} 项"),
    }
}

pub fn project(event: &ProjectEvent, subject: &str, language: Language) -> String {
    match event {
        ProjectEvent::Created { spec } => {
            let (name, path) = (quote(&spec.name), &spec.path);
            localized!(language, "created the project {name} in {path}", "在 {path} 创建了项目{name}")
        }
        ProjectEvent::Changed { spec } => {
            let name = quote(&spec.name);
            localized!(language, "changed the project {name}", "修改了项目{name}")
        }
        ProjectEvent::Archived {} => localized!(language, "archived the project {subject}", "归档了项目{subject}"),
        ProjectEvent::Restored {} => localized!(language, "restored the project {subject}", "恢复了项目{subject}"),
    }
}

pub fn checkpoint(event: &CheckpointEvent, language: Language) -> String {
    let CheckpointEvent::Recorded { author, files, .. } = event else {
        return localized!(language, "took a folder's first checkpoint", "为一个文件夹建立了首个检查点");
    };
    let paths = some_of(files.iter().map(|file| &file.path), language);
    match author {
        ChangeAuthor::Turn(_) => {
            localized!(language, "recorded a turn's changes to {paths}", "记录了本轮对{paths}的改动")
        }
        ChangeAuthor::Undo(_) => {
            localized!(language, "recorded an undo's changes to {paths}", "记录了撤销对{paths}的改动")
        }
        ChangeAuthor::Other => {
            localized!(language, "recorded changes to {paths} that no turn made", "记录了{paths}在各轮之外发生的改动")
        }
    }
}

pub fn storage(event: &StorageEvent, language: Language) -> String {
    match event {
        StorageEvent::Limited { limit_bytes } => {
            let megabytes = limit_bytes / 1_000_000;
            localized!(language, "limited checkpoints to {megabytes} MB", "将检查点的空间上限设为 {megabytes} MB")
        }
        StorageEvent::Dropped { folder: Some(_), .. } => {
            localized!(language, "deleted a project's checkpoints", "删除了一个项目的检查点")
        }
        StorageEvent::Dropped { through, .. } => {
            localized!(language, "dropped the checkpoints up to event {through}", "丢弃了事件 {through} 及之前的检查点")
        }
    }
}

pub fn turn_changes(event: &TurnChangesEvent, language: Language) -> String {
    match event {
        TurnChangesEvent::Watched { path, .. } => {
            localized!(language, "began to watch the turn's changes in {path}", "开始记录本轮在 {path} 中的改动")
        }
        TurnChangesEvent::Missed { .. } => {
            localized!(language, "could not record all of the turn's changes", "未能记录本轮的全部改动")
        }
        TurnChangesEvent::Counted { totals: ChangeTotals { files, added_lines, removed_lines } } => localized!(
            language,
            "counted the turn's changes (files: {files}, +{added_lines} −{removed_lines})",
            "统计了本轮的改动（{files} 个文件，+{added_lines} −{removed_lines}）"
        ),
        TurnChangesEvent::Undone { whole: true, .. } => {
            localized!(language, "undid the turn's changes", "撤销了本轮的改动")
        }
        TurnChangesEvent::Undone { .. } => {
            localized!(language, "undid some of the turn's changes", "撤销了本轮的部分改动")
        }
        TurnChangesEvent::Redone { .. } => localized!(language, "brought the turn's changes back", "恢复了本轮的改动"),
    }
}

pub fn undo(event: &UndoEvent, language: Language) -> String {
    match event {
        UndoEvent::Started { plan, .. } if plan.undoes.is_some() => {
            localized!(language, "asked to take back an undo", "要求收回一次撤销")
        }
        UndoEvent::Started { .. } => localized!(language, "asked to take back changes", "要求撤销改动"),
        UndoEvent::Finished { outcome } => {
            let (paths, left) = (some_of(outcome.restored.iter(), language), outcome.conflicts.len());
            localized!(language, "restored {paths} (left alone: {left})", "还原了{paths}（{left} 项保持不变）")
        }
    }
}

pub fn git(event: &GitEvent, subject: &str, language: Language) -> String {
    match event {
        GitEvent::Staged { paths, staged, .. } => {
            let all = || localized!(language, "all changes", "全部改动");
            let paths = if paths.is_empty() { all() } else { some_of(paths.iter(), language) };
            if *staged {
                localized!(language, "staged {paths} in {subject}", "在{subject}中暂存了{paths}")
            } else {
                localized!(language, "unstaged {paths} in {subject}", "在{subject}中取消暂存了{paths}")
            }
        }
        GitEvent::Committed { message, .. } => {
            let message = quote(message);
            localized!(language, "committed {message} in {subject}", "在{subject}中提交了{message}")
        }
        GitEvent::Pushed { remote, branch, .. } => {
            localized!(language, "pushed {branch} of {subject} to {remote}", "将{subject}的 {branch} 推送到了 {remote}")
        }
    }
}

pub fn worktree(event: &WorktreeEvent, subject: &str, language: Language) -> String {
    match event {
        WorktreeEvent::Requested { .. } => {
            localized!(language, "asked for the worktree {subject}", "请求了工作树{subject}")
        }
        WorktreeEvent::Created { checkout } => {
            let base = &checkout.base_branch;
            localized!(language, "made the worktree {subject} from {base}", "基于 {base} 创建了工作树{subject}")
        }
        WorktreeEvent::ConflictsLeft { .. } => {
            localized!(language, "handed the conflicts in {subject} to its agent", "将{subject}中的冲突交给了智能体")
        }
        WorktreeEvent::Merged { .. } => localized!(language, "merged the worktree {subject}", "合并了工作树{subject}"),
        WorktreeEvent::Discarded { .. } => {
            localized!(language, "discarded the worktree {subject}", "丢弃了工作树{subject}")
        }
    }
}

pub fn check(event: &CheckEvent, language: Language) -> String {
    match event {
        CheckEvent::Started { command } => {
            let command = quote(command);
            localized!(language, "started the check {command}", "开始了检查{command}")
        }
        CheckEvent::Finished { status: CheckStatus::Passed, .. } => {
            localized!(language, "saw the check pass", "确认检查已通过")
        }
        CheckEvent::Finished { status: CheckStatus::Failed, .. } => {
            localized!(language, "saw the check fail", "发现检查未通过")
        }
        CheckEvent::Finished { .. } => localized!(language, "could not finish the check", "未能完成检查"),
    }
}
