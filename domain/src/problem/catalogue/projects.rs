//! Errors of projects, checkpoints and Git.

use super::problems;

problems! {
    unknown_project(name) => "no project is called {name}";
    project_archived(name) => "the project {name} is archived; restore it first";
    project_has_worktrees() => "this project has open worktrees; merge or discard them first";
    path_not_absolute(path) => "{path} must begin with / or ~/";
    folder_too_wide(path) => "{path} is or holds a home folder, or Studio's own data; choose a folder inside it";
    folder_has_too_many_files(path, limit) => "{path} has more than {limit} files that Git does not ignore; list some in a .gitignore, or choose a folder inside it";
    folder_has_too_many_bytes(path, limit) => "{path} has more than {limit} MB that Git does not ignore; list some files in a .gitignore, or give checkpoints more room";
    project_folder_gone(path) => "the project's folder {path} is missing; put it back, or change the project's folder";
    project_needs_local_backend() => "this backend cannot work in a project's folder; use the gateway of Studio's own Hermes home with Studio's plugin, an ACP agent or the command line";
    first_checkpoint_late() => "Studio had no copy of the folder from before the turn's tools ran";
    content_not_kept(path) => "that version of {path} was too large to keep, or has been dropped or erased";
    copy_in_mirror() => "Studio's copy of a folder in which a tool is running. It is deleted when that tool has ended.";
    not_among_changes(path) => "{path} is not among these changes";
    turn_still_open() => "a turn is still going on there; wait for it, or stop it";
    force_without_paths() => "force needs paths";
    rewind_without_point() => "give at or redoRunId",
        en: "Say where to rewind to";
    folder_too_large_to_download(limit) => "this folder has more than {limit} MB; download a folder inside it";
    preview_expired() => "this preview has expired; open the file again";
    not_a_repository(path) => "{path} is not the top folder of a Git repository";
    git_failed(detail) => "Git says: {detail}";
    git_missing() => "Git is not installed on Studio's machine";
    git_timed_out(n) => "Git was stopped after {n} minutes";
    no_branch_with_commit() => "the repository must be on a branch that has a commit";
    nothing_staged() => "nothing is staged; stage the files to commit first";
    no_remote() => "the repository has no remote to push to";
    push_changed() => "the commit or the address is not the one that was confirmed; look at it again";
    push_needs_lfs() => "this repository uses Git LFS, whose files Studio does not upload; push from the terminal";
    worktree_needs_project() => "a worktree needs a project";
    worktree_not_open() => "this worktree has been merged or discarded, or is not made yet";
    worktree_has_work(n) => "this worktree has unmerged work in {n} files; confirm to discard it";
        worktree_has_ignored_files(paths) => "Git ignores these files, so they would be deleted with the worktree: {paths}";
    ignore_file_unusable(path) => "{path} is not an ordinary file of at most 1 MB, so Studio cannot tell what Git ignores there";
worktree_holds_repository(path) => "{path} in the worktree is a repository of its own, which a merge would lose; move or delete it first";
    not_on_base_branch(name) => "the project's folder is not on the branch {name}, which this work began from; switch to it first";
    merge_conflicts(paths) => "the merge has conflicts in {paths}";
    no_merge_conflicts() => "this worktree has no conflicts; it can be merged";
    check_stopped() => "the turn was stopped before the check had ended";
}
