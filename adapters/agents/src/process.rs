//! A program that Studio runs: a backend, or a job's script.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;

use studio_domain::chat::run::{Failure, FailureCause};
use studio_domain::problem;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub command: String,
    pub arguments: Vec<String>,
    /// The program's whole environment. It inherits nothing from Studio.
    pub environment: Vec<(OsString, OsString)>,
    pub folder: Option<PathBuf>,
}

/// A process and all that it starts, such as the agent behind `npx`. Dropping it kills them.
pub(crate) struct ProcessGroup {
    pub child: Child,
    id: Option<u32>,
}

impl Program {
    /// The file that the command names.
    pub fn find(&self) -> Option<PathBuf> {
        let path = self.environment.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path);
        which::which_in(&self.command, path, self.folder.clone().or(std::env::current_dir().ok())?).ok()
    }

    /// Hides the program's secrets in its output. Programs quote their keys in errors, which are stored and shown.
    pub(crate) fn mask(&self, printed: &str) -> String {
        let is_secret = |name: &str| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.contains(word));
        let secrets = self.environment.iter().filter(|(name, _)| is_secret(&name.to_string_lossy().to_uppercase()));
        let secrets = secrets.filter_map(|(_, value)| value.to_str()).filter(|value| value.len() >= 8);
        secrets.fold(printed.to_owned(), |text, secret| text.replace(secret, "••••"))
    }

    pub(crate) fn not_found(&self) -> Failure {
        Failure::new(FailureCause::CommandNotFound, problem::command_not_found(&self.command))
    }

    pub(crate) fn start(&self, extra_arguments: &[String], input: Stdio) -> Result<ProcessGroup, Failure> {
        let mut command = Command::new(self.find().ok_or_else(|| self.not_found())?);
        command.args(&self.arguments).args(extra_arguments).env_clear().envs(self.environment.iter().cloned());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command.process_group(0);
        let started = command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let child = started.map_err(|error| {
            Failure::new(FailureCause::Unreachable, problem::backend_cannot_run(&self.command, &error))
        })?;
        Ok(ProcessGroup { id: child.id(), child })
    }

    /// Runs the program to its end, and returns the first `limit` bytes that it printed. Anything that it left running
    /// is killed.
    pub async fn output(&self, limit: u64) -> Result<String, String> {
        // A background shell waits on stdin. That pipe closes however Studio ends, and the shell then kills the group.
        const WATCHDOG_SCRIPT: &str =
            r#"exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-"#;
        let arguments = ["-c", WATCHDOG_SCRIPT, "sh", &self.command].map(String::from).into();
        let watched = Self { command: "/bin/sh".into(), arguments, ..self.clone() };
        let mut group = watched.start(&self.arguments, Stdio::piped()).map_err(|failure| failure.message)?;
        let _watchdog_pipe = group.child.stdin.take();
        let printed = group.child.stdout.take();
        let stderr = group.child.stderr.take();
        let ending = async move {
            let status = group.child.wait().await;
            drop(group);
            status
        };
        match tokio::try_join!(ending, read_shortened(printed, limit), read_shortened(stderr, 2000)) {
            Ok((status, printed, _)) if status.success() => Ok(self.mask(&printed)),
            Ok((status, _, stderr)) => {
                Err(self.mask(problem::process_ended(format!("{status}. {stderr}")).to_string().trim_end()))
            }
            Err(error) => Err(error.to_string()),
        }
    }
}

/// Keeps the start and the end of what is printed, which together have `limit` bytes at most. What lies between is read
/// and discarded, or the program would block on its pipe.
async fn read_shortened(pipe: Option<impl AsyncRead + Unpin>, limit: u64) -> std::io::Result<String> {
    let Some(mut pipe) = pipe else { return Ok(String::new()) };
    let kept_of_end = limit / 5;
    let (mut start, mut end, mut left_out) = (Vec::new(), Vec::new(), 0);
    (&mut pipe).take(limit - kept_of_end).read_to_end(&mut start).await?;
    while (&mut pipe).take(limit).read_to_end(&mut end).await? > 0 {
        left_out += end.drain(..end.len().saturating_sub(kept_of_end as usize)).len();
    }
    if left_out > 0 {
        start.extend(format!("\n[{left_out} more bytes were left out]\n").bytes());
    }
    start.extend(end);
    Ok(String::from_utf8_lossy(&start).trim_end().to_owned())
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(group) = self.id.and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            // This fails only if all the processes have ended already.
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }
}
