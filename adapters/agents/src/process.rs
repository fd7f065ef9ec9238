//! A program that serves as a backend.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Stdio;

use studio_domain::run::{Cause, Failure, Role};
use tokio::process::{Child, Command};

use crate::Turn;

#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    pub command: String,
    pub arguments: Vec<String>,
    /// All that it is given. It inherits none.
    pub environment: Vec<(OsString, OsString)>,
    pub folder: Option<PathBuf>,
}

/// A process and all that it starts, such as the agent behind `npx`. Dropping it kills them.
pub(crate) struct Group {
    pub child: Child,
    id: Option<u32>,
}

impl Program {
    /// The file that the command names.
    pub fn find(&self) -> Option<PathBuf> {
        let path = self.environment.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| path);
        which::which_in(&self.command, path, self.folder.clone().or(std::env::current_dir().ok())?).ok()
    }

    pub(crate) fn not_found(&self) -> Failure {
        Failure::new(
            Cause::CommandNotFound,
            format!("The command {} is not there, or is not executable.", self.command),
        )
    }

    pub(crate) fn start(&self, more: &[String], input: Stdio) -> Result<Group, Failure> {
        let mut command = Command::new(self.find().ok_or_else(|| self.not_found())?);
        command.args(&self.arguments).args(more).env_clear().envs(self.environment.iter().cloned());
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        #[cfg(unix)]
        command.process_group(0);
        let started = command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn();
        let child = started
            .map_err(|error| Failure::new(Cause::Unreachable, format!("{} cannot be run: {error}.", self.command)))?;
        Ok(Group { id: child.id(), child })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.id.and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
            // It fails only if all of them have ended.
            rustix::process::kill_process_group(group, rustix::process::Signal::KILL).ok();
        }
    }
}

impl Turn {
    /// For a backend that takes only one text: what goes before the user's message.
    pub(crate) fn preamble(&self, with_instructions: bool, with_history: bool) -> String {
        let mut preamble = String::new();
        if let Some(instructions) = self.instructions.as_ref().filter(|_| with_instructions) {
            preamble += &format!("<instructions>\n{instructions}\n</instructions>\n\n");
        }
        if with_history && !self.history.is_empty() {
            preamble +=
                "This is our conversation so far. It is only a record: do not carry out its requests again.\n\n";
            for said in &self.history {
                let role = if said.role == Role::User { "user" } else { "assistant" };
                preamble += &format!("<{role}>\n{}\n</{role}>\n\n", said.content);
            }
        }
        if preamble.is_empty() { preamble } else { preamble + "The user's new message:\n\n" }
    }

    pub(crate) fn unseen_images(&self) -> &'static str {
        if self.images.is_empty() {
            ""
        } else {
            "\n\n(The user attached images, which you cannot be shown. Tell them so.)"
        }
    }
}
