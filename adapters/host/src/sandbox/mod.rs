//! The sandbox. Studio's own binary is its launcher: `hermes-studio sandbox SPEC PROGRAM…` confines itself, and then
//! becomes the program.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(any(target_os = "macos", test))]
mod macos;
mod paths;

use std::convert::Infallible;
use std::ffi::OsString;
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use studio_domain::gate::sandbox::SandboxSpec;
use studio_domain::problem;

#[cfg(target_os = "linux")]
use self::linux::confined_command;
#[cfg(target_os = "macos")]
use self::macos::confined_command;
pub use self::paths::state_folders_of_agent;

pub const SUBCOMMAND: &str = "sandbox";

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn confined_command(_: &SandboxSpec, _: &[paths::PathRule], _: &OsString) -> io::Result<Command> {
    Err(io::Error::other(problem::sandbox_needs_other_system()))
}

/// Replaces this process with the confined program. It returns only if that fails, and the program has then not run.
pub fn launch(spec: &SandboxSpec, program: &OsString, arguments: &[OsString]) -> io::Result<Infallible> {
    if let Some(temp) = &spec.temp {
        std::fs::DirBuilder::new().recursive(true).mode(0o700).create(temp)?;
    }
    let rules = paths::rules_for(spec, dirs::home_dir().as_deref());
    let mut command = confined_command(spec, &rules, program)?;
    command.envs(spec.temp.iter().map(|temp| ("TMPDIR", temp)));
    if let Some(temp) = spec.temp.as_ref().filter(|_| spec.is_walled) {
        command.envs([("XDG_CACHE_HOME", temp.join("cache")), ("npm_config_cache", temp.join("npm"))]);
    }
    Err(command.args(arguments).exec())
}

/// The arguments that go between the launcher and the program.
pub fn launcher_arguments(spec: &SandboxSpec) -> io::Result<[String; 2]> {
    Ok([SUBCOMMAND.to_owned(), serde_json::to_string(spec)?])
}

/// Tries the sandbox: a confined shell must write in its folder, and must neither write beside it nor read a hidden file.
pub fn check(launcher: &Path) -> io::Result<()> {
    let scratch = tempfile::tempdir()?;
    let [inside, outside, hidden] = ["inside", "outside", "hidden"].map(|name| scratch.path().join(name));
    std::fs::create_dir(&inside)?;
    std::fs::write(&hidden, "secret")?;
    let spec =
        SandboxSpec { write: vec![inside.clone()], hide: vec![hidden], read_only: true, ..SandboxSpec::default() };
    let output = Command::new(launcher)
        .args(launcher_arguments(&spec)?)
        .args(["/bin/sh", "-c", "echo > inside/made; (echo > outside); read -r text < hidden; printf %s \"$text\""])
        .current_dir(&scratch)
        .stdin(Stdio::null())
        .output()?;
    if !inside.join("made").exists() {
        Err(io::Error::other(
            String::from_utf8_lossy(&output.stderr).trim().trim_start_matches("hermes-studio: ").to_owned(),
        ))
    } else if outside.exists() || !output.stdout.is_empty() {
        Err(io::Error::other(problem::sandbox_let_through()))
    } else {
        Ok(())
    }
}
