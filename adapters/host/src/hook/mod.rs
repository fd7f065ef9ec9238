//! Studio's gateway hook. It reports on the MCP servers, and keeps profiles apart where Hermes does not.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::{config, replace};

const FOLDER: &str = "hooks/hermes-studio";
const FILES: [(&str, &str); 2] = [("handler.py", include_str!("handler.py")), ("HOOK.yaml", include_str!("HOOK.yaml"))];

/// An MCP server as the gateway has it.
#[derive(Debug, Clone, Deserialize)]
pub struct Reported {
    /// Of its entry in the config when the gateway started.
    pub(crate) digest: String,
    pub(crate) status: String,
    pub(crate) error: Option<String>,
    pub(crate) tools: Vec<String>,
}

/// By profile, and then by the server's name.
pub type Report = HashMap<String, HashMap<String, Reported>>;

/// The gateway loads it when it starts.
pub fn install(home: &Path) -> io::Result<()> {
    for (name, text) in FILES {
        let path = home.join(FOLDER).join(name);
        if !std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            replace::write(&path, text.as_bytes())?;
        }
    }
    Ok(())
}

pub fn serves_profiles(config: &Value) -> bool {
    [&config["gateway"], config].iter().any(|section| section["multiplex_profiles"] == true)
}

/// Only if the gateway has MCP servers, or serves profiles.
pub fn install_if_needed(home: &Path) -> io::Result<()> {
    let config = config::read(home).unwrap_or_default();
    if serves_profiles(&config) || config["mcp_servers"].is_object() { install(home) } else { Ok(()) }
}

/// `None` if the gateway that started last has not loaded the hook.
pub fn report(home: &Path) -> Option<Report> {
    let path = home.join(FOLDER).join("report.json");
    let written = |path: &Path| std::fs::metadata(path).and_then(|facts| facts.modified()).ok();
    if written(&path)? < written(&home.join("gateway.pid"))? {
        return None;
    }
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}
