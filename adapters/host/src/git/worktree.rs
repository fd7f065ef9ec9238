//! Making, merging and removing a worktree. Conflicts only ever arise in the worktree: the project's folder is changed
//! by a fast-forward or not at all.

use std::io;
use std::path::PathBuf;

use studio_domain::problem;

use super::{Repository, run, run_for_text};
use crate::fs::root::{MAX_TEXT_BYTES, Root, optional};

/// A worktree's agent can write the project's hooks if they are tracked files, and must not reach the project's folder
/// through them. The key that would sign a commit is hidden in the sandbox.
pub(super) const OWN_COMMAND: [&str; 4] = ["-c", "core.hooksPath=/dev/null", "-c", "commit.gpgSign=false"];
/// Ignored files that tools make again by themselves.
const CACHES: [&str; 11] = [
    "node_modules",
    "__pycache__",
    ".venv",
    "target",
    ".cache",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".gradle",
    ".DS_Store",
    crate::STUDIO_FOLDER,
];
const DEFAULT_IDENTITY: [&str; 4] = ["-c", "user.name=Hermes Studio", "-c", "user.email=studio@localhost"];

#[derive(Debug, Clone)]
pub struct WorktreeFolder {
    pub path: PathBuf,
    pub branch: String,
}

impl WorktreeFolder {
    /// From the project's folder.
    pub(super) fn admin_folder(&self) -> String {
        format!(".git/worktrees/{}", self.path.file_name().unwrap_or_default().to_string_lossy())
    }
}

impl Repository {
    async fn run_own(&self, arguments: &[&str]) -> io::Result<String> {
        let has_identity = self.run(&["-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT"]).await.is_ok();
        let identity = if has_identity { &[][..] } else { &DEFAULT_IDENTITY };
        run_for_text(self.command(&[&OWN_COMMAND, identity, arguments].concat())?).await
    }

    /// Checks out the worktree's branch, which begins at `start` unless it exists.
    pub async fn add_worktree(&self, worktree: &WorktreeFolder, start: &str) -> io::Result<()> {
        let WorktreeFolder { path, branch } = worktree;
        self.remove_worktree_folder(worktree)?;
        std::fs::create_dir_all(path)?;
        if self.resolve(&format!("refs/heads/{branch}")).await.is_none() {
            self.run(&["branch", "--no-track", "--", branch, start]).await?;
        }
        let mut add = self.confined(&[&self.top, path])?;
        add.current_dir(&self.top).args(OWN_COMMAND).args(["worktree", "add", "--quiet", "--"]).arg(path).arg(branch);
        run(add, &[]).await.map(drop).or_else(|error| self.remove_worktree_folder(worktree).and(Err(error)))
    }

    fn remove_worktree_folder(&self, worktree: &WorktreeFolder) -> io::Result<()> {
        optional(std::fs::remove_dir_all(&worktree.path))?;
        optional(Root::open(&self.top)?.remove(&worktree.admin_folder())).map(drop)
    }

    /// The folder goes last, so that it shows whether a removal has been finished.
    pub async fn remove_worktree(&self, worktree: &WorktreeFolder) -> io::Result<()> {
        self.run_own(&["update-ref", "-d", &format!("refs/heads/{}", worktree.branch)]).await?;
        self.remove_worktree_folder(worktree)
    }

    /// Where this worktree's own work begins.
    pub async fn fork_point(&self, base_branch: &str) -> io::Result<String> {
        // In the middle of a merge, the files have what is being merged too.
        let merging = self.resolve("MERGE_HEAD").await;
        let base = format!("refs/heads/{base_branch}");
        self.run(&[&["merge-base", &base, "HEAD"], merging.as_deref().as_slice()].concat()).await
    }

    /// The files of an unfinished merge that still have conflict markers.
    pub async fn unresolved_paths(&self) -> io::Result<Vec<String>> {
        let root = Root::open(self.work_folder())?;
        let has_markers = |bytes: Vec<u8>| bytes.split(|byte| *byte == b'\n').any(|line| line.starts_with(b"<<<<<<< "));
        let mut paths = self.conflicted_paths().await?;
        paths.retain(|path| root.read(path, MAX_TEXT_BYTES).is_ok_and(has_markers));
        Ok(paths)
    }

    async fn conflicted_paths(&self) -> io::Result<Vec<String>> {
        Ok(self.status().await?.files.into_iter().filter(|file| file.conflicted).map(|file| file.path).collect())
    }

    /// The ignored files and folders, caches aside. They are in no commit, so they go with the worktree.
    pub async fn ignored_paths(&self) -> io::Result<Vec<String>> {
        let listed = self
            .run(&["status", "--porcelain", "--ignored=matching", "--untracked-files=all", "--no-renames", "-z"])
            .await?;
        let paths = listed.split('\0').filter_map(|entry| entry.strip_prefix("!! "));
        Ok(paths.filter(|path| !path.split('/').any(|part| CACHES.contains(&part))).map(str::to_owned).collect())
    }

    /// Commits all that has changed, and gives the last commit.
    pub async fn commit_all(&self, message: &str) -> io::Result<String> {
        self.run(&["add", "--all"]).await?;
        if self.resolve("MERGE_HEAD").await.is_some() || self.status().await?.files.iter().any(|file| file.staged) {
            self.run_own(&["commit", "--quiet", "--allow-empty-message", "--message", message]).await?;
        }
        self.run(&["rev-parse", "HEAD"]).await
    }

    /// Merges a commit into this worktree, and gives the paths that conflict. The merge is then left unfinished.
    pub async fn merge(&self, commit: &str) -> io::Result<Vec<String>> {
        let Err(error) = self.run_own(&["merge", "--quiet", "--ff", "--no-edit", "--end-of-options", commit]).await
        else {
            return Ok(Vec::new());
        };
        let paths = self.conflicted_paths().await?;
        if paths.is_empty() { Err(error) } else { Ok(paths) }
    }

    pub async fn abort_merge(&self) -> io::Result<()> {
        self.run_own(&["merge", "--abort"]).await.map(drop)
    }

    /// Git refuses this if it would overwrite a change that is not committed, or an ignored file.
    pub async fn fast_forward(&self, branch: &str, commit: &str) -> io::Result<()> {
        if self.branch().await.as_deref() != Some(branch) {
            return Err(io::Error::other(problem::not_on_base_branch(branch)));
        }
        self.run_own(&["merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", commit])
            .await
            .map(drop)
    }
}
