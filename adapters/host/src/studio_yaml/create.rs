//! Creating `studio.yaml`, and adding to it.

use std::io;
use std::path::Path;

use serde_json::{Value, json};
use studio_domain::problem;

use super::Agent;
use super::read::parse;
use crate::formats::yaml;
use crate::fs::atomic_write;
use crate::fs::root::invalid;
use crate::hermes::config;
use crate::system::child;

const KNOWN_AGENTS: [(&str, &str, &[&str]); 6] = [
    ("codex", "codex-acp", &[]),
    ("claude", "claude-agent-acp", &[]),
    ("claude-code", "claude-code-acp", &[]),
    ("kimi", "kimi", &["acp"]),
    ("gemini", "gemini", &["--acp"]),
    ("opencode", "opencode", &["acp"]),
];

/// Hermes, if its program is given, and the known agents that are on the `PATH`.
pub fn installed_agents(hermes: Option<&Path>) -> Vec<Agent> {
    let agent = |id: &str, command: &Path, args: &[&str]| Agent {
        state_folders: Vec::new(),
        id: id.into(),
        command: command.display().to_string(),
        args: args.iter().map(ToString::to_string).collect(),
        env: Default::default(),
    };
    let others = KNOWN_AGENTS.iter().filter_map(|(id, command, args)| Some(agent(id, &child::on_path(command)?, args)));
    hermes.map(|program| agent("hermes", program, &["acp"])).into_iter().chain(others).collect()
}

/// Writes a new file with these sections, which only its owner can read.
pub fn create(path: &Path, sections: &Value) -> io::Result<()> {
    let text: String =
        sections.as_object().into_iter().flatten().map(|(name, list)| yaml::render_entry(name, list)).collect();
    parse(&text, false).map_err(|why| invalid(problem::nothing_written(why.trim_start())))?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    atomic_write::write_private(path, text.as_bytes())
}

pub fn add_agent(path: &Path, agent: &Agent) -> io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let add = |config: &mut config::Config| {
        let listed = config.get(&["agents"]).and_then(Value::as_array).into_iter().flatten().cloned();
        let all = listed.chain([json!(agent)]).collect();
        config.set(&["agents"], Some(&all))
    };
    config::edit_file(path, add).map(drop)
}

/// Copies a folder without replacing anything. Returns how many files were copied, and how many were there already.
pub fn copy_missing(from: &Path, to: &Path) -> io::Result<(usize, usize)> {
    std::fs::create_dir_all(to)?;
    let mut copied = 0;
    let mut kept = 0;
    for entry in std::fs::read_dir(from)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let target = to.join(entry.file_name());
        if kind.is_dir() && !target.is_file() {
            let (copied_inside, kept_inside) = copy_missing(&entry.path(), &target)?;
            copied += copied_inside;
            kept += kept_inside;
        } else if target.symlink_metadata().is_ok() {
            kept += 1;
        } else if kind.is_symlink() {
            std::os::unix::fs::symlink(std::fs::read_link(entry.path())?, target)?;
            copied += 1;
        } else if kind.is_file() {
            std::fs::copy(entry.path(), target)?;
            copied += 1;
        }
    }
    Ok((copied, kept))
}
