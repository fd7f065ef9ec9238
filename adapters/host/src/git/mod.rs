//! Running the `git` program. An agent can write hooks and settings under `.git`, and those name programs. So every
//! command that reads them runs in the sandbox, where it can do no more than that agent could.

pub mod changes;
pub mod remote;
pub mod status;
mod worktree;

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::problem;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

pub use self::worktree::WorktreeFolder;
use crate::sandbox;
use crate::system::child;

const TIME_LIMIT_MINUTES: u64 = 10;
const MAX_OUTPUT_BYTES: u64 = 128 << 20;
const MAX_MESSAGE_CHARS: usize = 2000;
/// They would point Git at another repository, if Studio itself was started from a hook.
const LOCATION_VARIABLES: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

/// The launcher, and what the sandbox hides.
#[derive(Clone)]
pub struct GitSandbox {
    pub launcher: PathBuf,
    pub spec: SandboxSpec,
}

pub struct Repository {
    /// The project's folder.
    top: PathBuf,
    /// If set, commands are about this worktree.
    worktree: Option<WorktreeFolder>,
    /// `None` on a machine that has no sandbox. No agent was confined there either.
    sandbox: Option<GitSandbox>,
    scratch: TempDir,
}

/// A repository whose own folder is elsewhere does not count, because an agent could have chosen that folder.
pub fn is_repository(folder: &Path) -> bool {
    folder.join(".git").symlink_metadata().is_ok_and(|git| git.is_dir())
}

impl Repository {
    pub fn open(top: &Path, sandbox: Option<GitSandbox>) -> io::Result<Self> {
        if !is_repository(top) {
            return Err(io::Error::other(problem::not_a_repository(top.display())));
        }
        Ok(Self { top: top.to_owned(), worktree: None, sandbox, scratch: tempfile::tempdir()? })
    }

    pub fn in_worktree(&self, worktree: WorktreeFolder) -> io::Result<Self> {
        Ok(Self { worktree: Some(worktree), ..Self::open(&self.top, self.sandbox.clone())? })
    }

    pub fn work_folder(&self) -> &Path {
        self.worktree.as_ref().map_or(&self.top, |worktree| &worktree.path)
    }

    /// A worktree's `.git` file is never read, because its agent can rewrite it.
    fn git_folder(&self) -> PathBuf {
        match &self.worktree {
            Some(worktree) => self.top.join(worktree.admin_folder()),
            None => self.top.join(".git"),
        }
    }

    /// `git` in the sandbox, where it can write in these folders and has no network.
    fn confined(&self, writable: &[&Path]) -> io::Result<Command> {
        let Some(GitSandbox { launcher, spec }) = &self.sandbox else {
            return Ok(with_environment(Command::new("git"), child::environment()));
        };
        let write = writable.iter().map(|folder| folder.to_path_buf()).collect();
        let spec = SandboxSpec { write, temp: Some(self.scratch.path().to_owned()), network: false, ..spec.clone() };
        let mut command = Command::new(launcher);
        command.args(sandbox::launcher_arguments(&spec)?).arg("git");
        Ok(with_environment(command, child::environment_without_keys()))
    }

    fn command(&self, arguments: &[&str]) -> io::Result<Command> {
        self.command_that_writes(&self.top.join(".git"), arguments)
    }

    /// It can write in the work folder too. A worktree's commands cannot write the project's files.
    fn command_that_writes(&self, folder: &Path, arguments: &[&str]) -> io::Result<Command> {
        let is_real = folder.canonicalize().is_ok_and(|real| real == folder);
        let mut command = self.confined(&[if is_real { folder } else { self.work_folder() }, self.work_folder()])?;
        if self.worktree.is_some() {
            command.args(worktree::OWN_COMMAND);
        }

        command.current_dir(self.work_folder());
        command.arg("--git-dir").arg(self.git_folder()).arg("--work-tree").arg(self.work_folder());
        // A process that outlives the command would keep its pipes open.
        command.args(["-c", "core.fsmonitor=false", "-c", "gc.autoDetach=false"]).args(arguments);
        Ok(command)
    }

    /// Runs a command, and gives what it printed, without the last line break.
    async fn run(&self, arguments: &[&str]) -> io::Result<String> {
        run_for_text(self.command(arguments)?).await
    }

    /// `None` if there is no such commit.
    pub async fn resolve(&self, name: &str) -> Option<String> {
        self.run(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")]).await.ok()
    }

    /// The branch that is checked out, if it has a commit.
    pub async fn branch(&self) -> Option<String> {
        let name = self.run(&["rev-parse", "--symbolic-full-name", "HEAD"]).await.ok()?;
        name.strip_prefix("refs/heads/").map(str::to_owned)
    }
}

fn with_environment(mut command: Command, variables: impl Iterator<Item = (OsString, OsString)>) -> Command {
    command.env_clear().envs(variables.filter(|(name, _)| !LOCATION_VARIABLES.iter().any(|known| name == known)));
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0"), ("GIT_EDITOR", "true")]);
    command
}

async fn run_for_text(command: Command) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&run(command, &[]).await?).trim_end_matches('\n').to_owned())
}

async fn run(mut command: Command, input: &[u8]) -> io::Result<Vec<u8>> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound if child::on_path("git").is_none() => io::Error::other(problem::git_missing()),
        _ => error,
    })?;
    let (stdin, stdout, stderr) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let write = async {
        // A command that fails does not read its input, and its own message says why.
        if let Some(mut stdin) = stdin {
            stdin.write_all(input).await.ok();
        }
        Ok(())
    };
    let finished = async { tokio::try_join!(child.wait(), read_limited(stdout), read_limited(stderr), write) };
    let timed_out = |_| io::Error::other(problem::git_timed_out(TIME_LIMIT_MINUTES));
    let (status, printed, complaint, ()) =
        tokio::time::timeout(Duration::from_secs(60 * TIME_LIMIT_MINUTES), finished).await.map_err(timed_out)??;
    if status.success() {
        return Ok(printed);
    }
    let said = String::from_utf8_lossy(if complaint.is_empty() { &printed } else { &complaint });
    Err(io::Error::other(problem::git_failed(format!("{:.MAX_MESSAGE_CHARS$}", said.trim()))))
}

async fn read_limited(pipe: Option<impl tokio::io::AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await?;
    }
    Ok(bytes)
}
