//! Cloning and pushing. These need the user's logins, which the sandbox hides. So they run outside it, and never in the
//! project's repository.

use std::io;
use std::path::{Path, PathBuf};

use studio_domain::problem;
use tokio::process::Command;

use super::{Repository, run, with_environment};
use crate::fs::root::{Root, optional};
use crate::system::child;

const MAX_SHALLOW_BYTES: u64 = 1 << 20;

/// What a push would send, and where to.
#[derive(Debug, Clone, PartialEq)]
pub struct Push {
    pub remote: String,
    /// The repository's settings say this, so the user has to see it first.
    pub url: String,
    pub branch: String,
    pub commit: String,
}

impl Push {
    /// The address without a password or a token.
    pub fn shown_url(&self) -> String {
        let without_login = |mut url: url::Url| {
            url.set_password(None).and_then(|()| url.set_username("")).ok().map(|()| url.to_string())
        };
        let web_url = url::Url::parse(&self.url).ok().filter(|url| url.scheme().starts_with("http"));
        web_url.and_then(without_login).unwrap_or_else(|| self.url.clone())
    }
}

/// The address itself, or else the repository on this machine that it leads to. That is given with links resolved,
/// because the user confirms it and the push can write there. Git takes `host:path` for an address.
fn destination(url: String, top: &Path) -> io::Result<String> {
    let folder = match url.split_once(':') {
        Some(("file", _)) => url::Url::parse(&url).ok().and_then(|url| url.to_file_path().ok()),
        Some((host, _)) if !host.contains('/') => return Ok(url),
        _ => Some(top.join(&url)),
    };
    let candidates = folder.into_iter().flat_map(|folder| [folder.join(".git"), folder]);
    let is_git_folder = |folder: &PathBuf| folder.join("HEAD").is_file() && folder.join("objects").is_dir();
    let found = candidates.filter_map(|folder| folder.canonicalize().ok()).find(is_git_folder);
    Ok(found.ok_or_else(|| io::Error::other(problem::not_a_repository(url)))?.to_string_lossy().into_owned())
}

fn unconfined(protocols: &str) -> Command {
    let mut command = with_environment(Command::new("git"), child::environment());
    // Other protocols, such as `ext`, run the address as a command.
    command.env("GIT_ALLOW_PROTOCOL", protocols).current_dir("/");
    command
}

pub async fn clone(url: &str, folder: &Path) -> io::Result<()> {
    let mut command = unconfined("https:http:ssh:git:file");
    command.args(["clone", "--quiet", "--no-local", "--"]).arg(url).arg(folder);
    run(command, &[]).await.map(drop)
}

impl Repository {
    /// The branch goes to the branch of the same name, at its own remote or else at `origin`.
    pub async fn plan_push(&self) -> io::Result<Push> {
        let no_branch = || io::Error::other(problem::no_branch_with_commit());
        let branch = self.branch().await.ok_or_else(no_branch)?;
        let commit = self.resolve("HEAD").await.ok_or_else(no_branch)?;
        let remote = self.run(&["config", "--get", &format!("branch.{branch}.remote")]).await;
        let remote = remote.unwrap_or_else(|_| "origin".into());
        let url = self.run(&["remote", "get-url", "--push", "--", &remote]).await;
        let url = destination(url.map_err(|_| io::Error::other(problem::no_remote()))?, &self.top)?;
        Ok(Push { url, remote, branch, commit })
    }

    /// Pushes from a new, empty repository that borrows the project's objects, so that none of the project's hooks or
    /// settings are read.
    pub async fn push(&self, push: &Push) -> io::Result<()> {
        let Push { remote, url, branch, commit } = push;
        let project = Root::open(&self.top)?;
        if project.children(".git/lfs/objects").is_ok_and(|objects| !objects.is_empty()) {
            return Err(io::Error::other(problem::push_needs_lfs()));
        }
        // It is outside the scratch folder, which the sandbox can write.
        let clean = tempfile::tempdir()?;
        let mut init = unconfined("");
        let format = if commit.len() > 40 { "--object-format=sha256" } else { "--object-format=sha1" };
        init.args(["init", "--quiet", "--bare", "--template=", format]).arg(clean.path());
        run(init, &[]).await?;
        let objects = self.top.join(".git/objects");
        std::fs::write(clean.path().join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        if let Some(shallow) = optional(project.read(".git/shallow", MAX_SHALLOW_BYTES))? {
            std::fs::write(clean.path().join("shallow"), shallow)?;
        }
        // A repository on this machine runs its own hooks when it receives a push.
        let mut command =
            if url.starts_with('/') { self.confined(&[url.as_ref()])? } else { unconfined("https:http:ssh:git") };
        command.arg("--git-dir").arg(clean.path()).args(["push", "--quiet", "--"]).arg(url);
        command.current_dir(clean.path()).arg(format!("{commit}:refs/heads/{branch}"));
        run(command, &[]).await?;

        // The push has happened, whether or not the repository takes note of it.
        self.run(&["update-ref", &format!("refs/remotes/{remote}/{branch}"), commit]).await.ok();
        if self.resolve("@{upstream}").await.is_none() {
            self.run(&["branch", "--quiet", &format!("--set-upstream-to={remote}/{branch}")]).await.ok();
        }
        Ok(())
    }
}
