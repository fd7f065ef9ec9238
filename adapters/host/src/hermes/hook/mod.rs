//! Studio's gateway hook. It reports on the MCP servers, and keeps profiles apart where Hermes does not.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::config;
use crate::fs::atomic_write;

const FOLDER: &str = "hooks/hermes-studio";
const FILES: [(&str, &str); 2] = [
    ("handler.py", include_str!("../../../../../plugin/src/hermes_studio_hook/handler.py")),
    ("HOOK.yaml", include_str!("../../../../../plugin/src/hermes_studio_hook/HOOK.yaml")),
];

/// An MCP server as the gateway reports it.
#[derive(Debug, Clone, Deserialize)]
pub struct ReportedServer {
    /// The digest of the server's entry in the config when the gateway started.
    pub(crate) digest: String,
    pub(crate) status: String,
    pub(crate) error: Option<String>,
    pub(crate) tools: Vec<String>,
}

/// By profile, and then by the server's name.
pub type HookReport = HashMap<String, HashMap<String, ReportedServer>>;

/// Installs the hook. The gateway loads it at its next start.
pub fn install(home: &Path) -> io::Result<()> {
    for (name, text) in FILES {
        let path = home.join(FOLDER).join(name);
        if !std::fs::read(&path).is_ok_and(|old| old == text.as_bytes()) {
            atomic_write::write(&path, text.as_bytes())?;
        }
    }
    Ok(())
}

pub fn serves_profiles(config: &Value) -> bool {
    [&config["gateway"], config].iter().any(|section| section["multiplex_profiles"] == true)
}

/// Installs the hook only if the gateway has MCP servers or serves profiles.
pub fn install_if_needed(home: &Path) -> io::Result<()> {
    let config = config::read(home).unwrap_or_default();
    if serves_profiles(&config) || config["mcp_servers"].is_object() { install(home) } else { Ok(()) }
}

/// `None` if the gateway that started last has not loaded the hook.
pub fn report(home: &Path) -> Option<HookReport> {
    let path = home.join(FOLDER).join("report.json");
    let written = |path: &Path| std::fs::metadata(path).and_then(|metadata| metadata.modified()).ok();
    if written(&path)? < written(&home.join("gateway.pid"))? {
        return None;
    }
    serde_json::from_slice(&std::fs::read(path).ok()?).ok()
}
