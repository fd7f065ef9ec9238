//! Studio as a systemd user service.

use std::io;
use std::path::PathBuf;

use studio_domain::problem;

use super::child::command;
use crate::fs::atomic_write;
use crate::fs::root::{invalid, optional};

const UNIT: &str = "hermes-studio.service";

#[derive(Debug, Default)]
pub struct Status {
    pub available: bool,
    pub installed: bool,
    pub active: bool,
    pub enabled: bool,
    pub output: String,
}

fn paths() -> io::Result<(PathBuf, PathBuf)> {
    let config = dirs::config_dir().ok_or_else(|| io::Error::other(problem::no_settings_folder()))?;
    Ok((config.join("systemd/user").join(UNIT), config.join("hermes-studio/service.env")))
}

async fn systemctl(words: &[&str]) -> io::Result<String> {
    if !cfg!(target_os = "linux") {
        return Err(invalid(problem::no_systemd()));
    }
    let output = command("systemctl").arg("--user").args(words).output().await;
    let output = output.map_err(|error| io::Error::other(problem::cannot_run("systemctl", &error)))?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    if output.status.success() { Ok(printed) } else { Err(io::Error::other(printed)) }
}

pub async fn status() -> Status {
    match systemctl(&["show", UNIT, "--property=LoadState,ActiveState,UnitFileState"]).await {
        Ok(output) => {
            let has = |line| output.lines().any(|printed| printed == line);
            Status {
                available: true,
                installed: has("LoadState=loaded"),
                active: has("ActiveState=active"),
                enabled: has("UnitFileState=enabled"),
                output,
            }
        }
        Err(error) => Status { output: error.to_string(), ..Status::default() },
    }
}

/// The settings may hold secrets, so they go in a file that only the user can read.
pub async fn install(settings: &[(String, String)]) -> io::Result<String> {
    systemctl(&["show-environment"]).await?;
    let (unit, variables) = paths()?;
    let escaped = |text: &str, special: &str| {
        text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect::<String>()
    };
    let lines: String =
        settings.iter().map(|(name, value)| format!("{name}=\"{}\"\n", escaped(value, "\\\"`$"))).collect();
    let program = escaped(&std::env::current_exe()?.to_string_lossy(), "\\\"").replace('%', "%%");
    let text = format!(
        "[Unit]\n\
         Description=Hermes Studio\n\n\
         [Service]\n\
         ExecStart=\"{program}\"\n\
         WorkingDirectory={}\n\
         EnvironmentFile={}\n\
         Restart=on-failure\n\
         RestartSec=5\n\
         # A gateway that Studio started goes on with its turns.\n\
         KillMode=process\n\n\
         [Install]\n\
         WantedBy=default.target\n",
        std::env::current_dir()?.to_string_lossy().replace('%', "%%"),
        variables.to_string_lossy().replace('%', "%%")
    );
    atomic_write::write_private(&variables, lines.as_bytes())?;
    atomic_write::write(&unit, text.as_bytes())?;
    systemctl(&["daemon-reload"]).await.map(|_| format!("Wrote {}", unit.display()))
}

/// Removes the unit. A running service keeps running until it is stopped.
pub async fn uninstall() -> io::Result<String> {
    let (unit, variables) = paths()?;
    let printed = systemctl(&["disable", UNIT]).await?;
    optional(std::fs::remove_file(unit))?;
    optional(std::fs::remove_file(variables))?;
    systemctl(&["daemon-reload"]).await.map(|_| printed)
}

/// Runs a `systemctl` verb without waiting, because the service that it stops may be this process.
pub async fn control(verb: &str) -> io::Result<String> {
    systemctl(&[verb, "--no-block", UNIT]).await
}
