//! Errors of projects, checkpoints and Git.

use super::problems;

problems! {
    unknown_project(name) => "no project is called {name}",
        zh: "没有名为 {name} 的项目";
    project_archived(name) => "the project {name} is archived; restore it first",
        zh: "项目 {name} 已归档，请先恢复";
    project_has_worktrees() => "this project has open worktrees; merge or discard them first",
        zh: "该项目还有未关闭的工作树，请先合并或丢弃";
    path_not_absolute(path) => "{path} must begin with / or ~/",
        zh: "{path} 必须以 / 或 ~/ 开头";
    folder_too_wide(path) => "{path} is or holds a home folder, or Studio's own data; choose a folder inside it",
        zh: "{path} 是（或包含）主目录或 Studio 自己的数据，请选择其中的某个文件夹";
    folder_has_too_many_files(path, limit) => "{path} has more than {limit} files that Git does not ignore; list some in a .gitignore, or choose a folder inside it",
        zh: "{path} 中未被 Git 忽略的文件超过 {limit} 个，请将一部分写入 .gitignore，或选择其中的某个文件夹";
    folder_has_too_many_bytes(path, limit) => "{path} has more than {limit} MB that Git does not ignore; list some files in a .gitignore, or give checkpoints more room",
        zh: "{path} 中未被 Git 忽略的内容超过 {limit} MB，请将一部分写入 .gitignore，或调高检查点的空间上限";
    project_folder_gone(path) => "the project's folder {path} is missing; put it back, or change the project's folder",
        zh: "项目文件夹 {path} 不存在，请将其放回，或更改项目的文件夹";
    project_needs_local_backend() => "this backend cannot work in a project's folder; use the gateway of Studio's own Hermes home with Studio's plugin, an ACP agent or the command line",
        zh: "该后端无法在项目文件夹中工作，请使用 Studio 所用 Hermes 主目录中装有插件的网关、ACP 智能体或命令行";
    first_checkpoint_late() => "Studio had no copy of the folder from before the turn's tools ran",
        zh: "Studio 没有该文件夹在本轮工具运行之前的副本";
    content_not_kept(path) => "that version of {path} was too large to keep, or has been dropped or erased",
        zh: "{path} 的该版本因过大而未保存，或已被丢弃、抹除";
    copy_in_mirror() => "Studio's copy of a folder in which a tool is running. It is deleted when that tool has ended.",
        zh: "Studio 为某个正有工具运行的文件夹保存的副本。该工具结束后即会删除";
    not_among_changes(path) => "{path} is not among these changes",
        zh: "{path} 不在这些改动之中";
    turn_still_open() => "a turn is still going on there; wait for it, or stop it",
        zh: "那里仍有一轮在进行，请等待其结束或将其停止";
    force_without_paths() => "force needs paths",
        zh: "force 需要同时给出 paths";
    rewind_without_point() => "give at or redoRunId",
        en: "Say where to rewind to",
        zh: "请指明回退到何处";
    folder_too_large_to_download(limit) => "this folder has more than {limit} MB; download a folder inside it",
        zh: "该文件夹超过 {limit} MB，请下载其中的某个文件夹";
    preview_expired() => "this preview has expired; open the file again",
        zh: "该预览已过期，请重新打开文件";
    not_a_repository(path) => "{path} is not the top folder of a Git repository",
        zh: "{path} 不是 Git 仓库的顶层文件夹";
    git_failed(detail) => "Git says: {detail}",
        zh: "Git 报告：{detail}";
    git_missing() => "Git is not installed on Studio's machine",
        zh: "Studio 所在的机器上没有安装 Git";
    git_timed_out(n) => "Git was stopped after {n} minutes",
        zh: "Git 运行 {n} 分钟后被停止";
    no_branch_with_commit() => "the repository must be on a branch that has a commit",
        zh: "仓库必须位于一个已有提交的分支上";
    nothing_staged() => "nothing is staged; stage the files to commit first",
        zh: "没有已暂存的内容，请先暂存要提交的文件";
    no_remote() => "the repository has no remote to push to",
        zh: "该仓库没有可推送的远程仓库";
    push_changed() => "the commit or the address is not the one that was confirmed; look at it again",
        zh: "提交或地址与已确认的不一致，请重新查看";
    push_needs_lfs() => "this repository uses Git LFS, whose files Studio does not upload; push from the terminal",
        zh: "该仓库使用 Git LFS，Studio 不会上传其文件，请在终端中推送";
    worktree_needs_project() => "a worktree needs a project",
        zh: "使用工作树需要先选择项目";
    worktree_not_open() => "this worktree has been merged or discarded, or is not made yet",
        zh: "该工作树已合并或已丢弃，或尚未创建";
    worktree_has_work(n) => "this worktree has unmerged work in {n} files; confirm to discard it",
        zh: "该工作树中有 {n} 个文件的改动尚未合并，确认后才会丢弃";
        worktree_has_ignored_files(paths) => "Git ignores these files, so they would be deleted with the worktree: {paths}",
        zh: "Git 忽略了以下文件，它们会随工作树一起被删除：{paths}";
    ignore_file_unusable(path) => "{path} is not an ordinary file of at most 1 MB, so Studio cannot tell what Git ignores there",
        zh: "{path} 不是 1 MB 以内的普通文件，Studio 无法判断 Git 在那里忽略哪些文件";
worktree_holds_repository(path) => "{path} in the worktree is a repository of its own, which a merge would lose; move or delete it first",
        zh: "工作树中的 {path} 本身是一个仓库，合并会将其丢失，请先移走或删除";
    not_on_base_branch(name) => "the project's folder is not on the branch {name}, which this work began from; switch to it first",
        zh: "项目文件夹不在这项工作所基于的分支 {name} 上，请先切换过去";
    merge_conflicts(paths) => "the merge has conflicts in {paths}",
        zh: "合并在以下文件中有冲突：{paths}";
    no_merge_conflicts() => "this worktree has no conflicts; it can be merged",
        zh: "该工作树没有冲突，可以直接合并";
    check_stopped() => "the turn was stopped before the check had ended",
        zh: "检查尚未结束，本轮已被停止";
}
