//! The files that Hermes makes its system prompt from.

use std::path::Path;

use sha2::{Digest, Sha256};

use super::config;
use super::skills::Skills;

const IN_HOME: [&str; 4] = ["SOUL.md", "memories/MEMORY.md", "memories/USER.md", config::FILE];
const IN_WORKSPACE: [&str; 7] =
    [".hermes.md", "HERMES.md", "AGENTS.md", "agents.md", "CLAUDE.md", "claude.md", ".cursorrules"];

/// A digest that changes whenever a new Hermes session might get a different system prompt.
pub fn digest(home: &Path, workspace: &Path) -> String {
    let mut hash = Sha256::new();
    for path in IN_HOME.map(|name| home.join(name)).into_iter().chain(IN_WORKSPACE.map(|name| workspace.join(name))) {
        // Hermes also ignores a file that it cannot read.
        let content = if path.is_file() { std::fs::read(path).unwrap_or_default() } else { Vec::new() };
        hash.update(Sha256::digest(content));
    }
    for skill in Skills::in_home(home).map(|skills| skills.list()).unwrap_or_default() {
        hash.update(format!("{:?}", (&skill.id, skill.name(), skill.manifest.description(), skill.enabled)));
    }
    hex::encode(hash.finalize())
}
