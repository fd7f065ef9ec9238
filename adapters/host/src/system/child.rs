//! Programs that Studio starts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

const SECRET_VARIABLES: [&str; 13] = [
    "STUDIO_TOKEN",
    "STUDIO_OIDC_CLIENT_SECRET",
    "STUDIO_SECRET_KEY",
    "STUDIO_METRICS_TOKEN",
    "OTEL_EXPORTER_OTLP_HEADERS",
    "OTEL_EXPORTER_OTLP_TRACES_HEADERS",
    "HERMES_PASSWORD",
    "HERMES_API_TOKEN",
    "DATABASE_URL",
    "SKILLSMP_API_KEY",
    "GITHUB_TOKEN",
    "PGPASSWORD",
    "PGPASSFILE",
];
/// A server that the user starts in a terminal would take these for its own address.
const LISTEN_VARIABLES: [&str; 2] = ["HOST", "PORT"];

/// The environment for a child process: Studio's own, without its secrets and its address.
pub fn environment() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
        .filter(|(name, _)| !SECRET_VARIABLES.iter().chain(&LISTEN_VARIABLES).any(|withheld| name == withheld))
}

/// [`environment`] without anything that looks like a key, for a program that an agent may have written.
pub fn environment_without_keys() -> impl Iterator<Item = (OsString, OsString)> {
    const SIGNS: [&str; 5] = ["_KEY", "TOKEN", "SECRET", "PASSWORD", "CREDENTIAL"];
    let is_key = |name: &str| !name.starts_with("GIT_CONFIG_KEY_") && SIGNS.iter().any(|sign| name.contains(sign));
    environment().filter(move |(name, _)| !is_key(&name.to_string_lossy().to_uppercase()))
}

/// One variable of [`environment`].
pub(crate) fn variable(name: &str) -> Option<String> {
    environment().find(|(known, _)| known == name).and_then(|(_, value)| value.into_string().ok())
}

/// [`environment`] with `HERMES_HOME` set, for a program that may be Hermes.
pub fn environment_in(home: &Path) -> Vec<(OsString, OsString)> {
    environment().chain([("HERMES_HOME".into(), home.into())]).collect()
}

pub fn command(program: impl AsRef<std::ffi::OsStr>) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(program);
    command.env_clear().envs(environment()).stdin(std::process::Stdio::null());
    command
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    which::which(name).ok()
}
