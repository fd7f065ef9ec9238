//! What Hermes keeps for its scheduler: scripts, and a file for each run.

use std::path::Path;
use std::time::SystemTime;

use crate::fs::root::{self, Root};
use crate::system::child;

/// The zone of this machine.
pub fn local_zone() -> Option<String> {
    std::env::var("TZ")
        .ok()
        .map(|name| name.trim_start_matches(':').to_owned())
        .or_else(|| iana_time_zone::get_timezone().ok())
}

/// The command that runs a job's script. As in Hermes, a script that is only the name of a file in `scripts/` means
/// that file.
pub fn script_command(home: &Path, script: &str) -> (String, Vec<String>) {
    let named = Root::open(&home.join("scripts")).and_then(|scripts| Ok((scripts.info(script)?, scripts.path)));
    let shell = if child::on_path("bash").is_some() { "bash" } else { "/bin/sh" };
    match named {
        Ok((file, folder)) if !file.is_folder => {
            let program = if script.to_lowercase().ends_with(".py") { "python3" } else { shell };
            (program.into(), vec![folder.join(file.path).to_string_lossy().into_owned()])
        }
        _ => (shell.into(), vec!["-c".into(), script.into()]),
    }
}

/// The file that Hermes's scheduler wrote for one run of a job.
pub struct Output {
    pub written: SystemTime,
    /// The response, or the error.
    pub result: Result<String, String>,
}

/// A job's outputs that were written after a time. There are none if the home is not on this machine.
pub fn outputs(home: &Path, job: &str, after: SystemTime) -> Vec<Output> {
    let Ok(root) = Root::open(&home.join("cron/output")) else { return Vec::new() };
    let files = root.children(job).unwrap_or_default().into_iter();
    let read = |file: root::FileInfo| {
        Some(Output {
            written: file.modified,
            result: result_in(&root.read_text(&file.path).ok()?.content.replace("\r\n", "\n")),
        })
    };
    files.filter(|file| file.modified > after && file.path.ends_with(".md")).filter_map(read).collect()
}

fn result_in(text: &str) -> Result<String, String> {
    let after = |heading| text.split_once(heading).map_or(text, |(_, rest)| rest).trim();
    // After the title comes a paragraph of fields. A run that never reached the model has its status there.
    let (fields, body) = text.split_once("\n\n").and_then(|(_, rest)| rest.split_once("\n\n")).unwrap_or_default();
    let status = fields.lines().find_map(|line| line.strip_prefix("**Status:** ")).unwrap_or_default();
    let is_failure = status.starts_with("BLOCKED") || status == "script failed";
    if text.lines().next().is_some_and(|title| title.ends_with("(FAILED)")) {
        Err(after("\n## Error\n").trim_matches('`').trim().to_owned())
    } else if is_failure {
        Err(text.split_once("\n**Reason:**").map_or(body, |(_, rest)| first_paragraph(rest)).trim().to_owned())
    } else {
        Ok(after("\n## Response\n").to_owned())
    }
}

fn first_paragraph(text: &str) -> &str {
    text.split("\n\n").next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_never_reached_the_model_has_failed() {
        let file = |rest: &str| result_in(&format!("# Cron Job: Tides\n\n**Job ID:** a1\n{rest}"));
        let blocked =
            file("**Status:** BLOCKED (configuration)\n\nIt did not run.\n\n**Reason:** no key\n\nIt is tried again.");
        assert_eq!(blocked, Err("no key".into()));
        assert_eq!(file("**Status:** BLOCKED\n\nThe scanner tripped.\n"), Err("The scanner tripped.".into()));
        assert_eq!(file("**Status:** script failed\n\nexit 3\n"), Err("exit 3".into()));
        assert_eq!(
            file("\n## Response\n\n**Status:** BLOCKED\n\nRoads.\n"),
            Ok("**Status:** BLOCKED\n\nRoads.".into())
        );
    }
}
