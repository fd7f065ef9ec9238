//! Studio as a systemd user service.

use std::io;
use std::path::PathBuf;

use crate::child::command;
use crate::replace;
use crate::root::{invalid, optional};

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
    let config = dirs::config_dir().ok_or_else(|| io::Error::other("this user has no folder for settings"))?;
    Ok((config.join("systemd/user").join(UNIT), config.join("hermes-studio/service.env")))
}

async fn systemctl(words: &[&str]) -> io::Result<String> {
    if !cfg!(target_os = "linux") {
        return Err(invalid("only Linux has systemd"));
    }
    let output = command("systemctl").arg("--user").args(words).output().await;
    let output = output.map_err(|error| io::Error::other(format!("systemctl cannot be run: {error}")))?;
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).trim().to_owned();
    if output.status.success() { Ok(said) } else { Err(io::Error::other(said)) }
}

pub async fn status() -> Status {
    match systemctl(&["show", UNIT, "--property=LoadState,ActiveState,UnitFileState"]).await {
        Ok(output) => {
            let has = |line| output.lines().any(|said| said == line);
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
    let escaped = |text: &str, signs: &str| {
        text.chars().flat_map(|c| signs.contains(c).then_some('\\').into_iter().chain([c])).collect::<String>()
    };
    let lines: String =
        settings.iter().map(|(name, value)| format!("{name}=\"{}\"\n", escaped(value, "\\\"`$"))).collect();
    let program = escaped(&std::env::current_exe()?.to_string_lossy(), "\\\"").replace('%', "%%");
    let text = format!(
        "[Unit]\nDescription=Hermes Studio\n\n[Service]\nExecStart=\"{program}\"\nWorkingDirectory={}\nEnvironmentFile={}\nRestart=on-failure\nRestartSec=5\n\
         # A gateway that Studio started goes on with its turns.\nKillMode=process\n\n[Install]\nWantedBy=default.target\n",
        std::env::current_dir()?.to_string_lossy().replace('%', "%%"),
        variables.to_string_lossy().replace('%', "%%")
    );
    replace::write_private(&variables, lines.as_bytes())?;
    replace::write(&unit, text.as_bytes())?;
    systemctl(&["daemon-reload"]).await.map(|_| format!("Wrote {}", unit.display()))
}

/// It goes on running until it is stopped.
pub async fn uninstall() -> io::Result<String> {
    let ((unit, variables), said) = (paths()?, systemctl(&["disable", UNIT]).await?);
    optional(std::fs::remove_file(unit))?;
    optional(std::fs::remove_file(variables))?;
    systemctl(&["daemon-reload"]).await.map(|_| said)
}

/// It does not wait, as the service that stops may be this process.
pub async fn control(verb: &str) -> io::Result<String> {
    systemctl(&[verb, "--no-block", UNIT]).await
}
