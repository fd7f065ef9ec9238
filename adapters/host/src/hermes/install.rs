//! Finding and installing the Hermes program.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures::StreamExt;
use studio_domain::problem;
use tokio::process::Command;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::fs::root;
use crate::system::child::{command, on_path};

/// The release that Studio is tested with.
pub const VERSION: &str = "0.19.0";
/// This file is written last, so that an interrupted install does not count.
const INSTALLED_MARKER: &str = "installed-by-studio";

/// Finds the program: in `checkout`, or else the user's own, or else the one in Studio's virtualenv. Releases after
/// [`VERSION`] come only from Hermes's installer, so the user's is passed over only if it is known to be older.
pub fn find(checkout: Option<&Path>, studio_venv: &Path) -> Option<PathBuf> {
    if let Some(path) = checkout {
        let inside = [".venv/bin/hermes", "venv/bin/hermes", "bin/hermes", "hermes"].map(|program| path.join(program));
        return [path.to_owned()].into_iter().chain(inside).find(|program| program.is_file());
    }
    // The installer puts it here, which is seldom on a service's `PATH`.
    let installed = || dirs::home_dir().map(|home| home.join(".local/bin/hermes")).filter(|program| program.is_file());
    choose(
        on_path("hermes").or_else(installed),
        studio_venv.join(INSTALLED_MARKER).is_file().then(|| studio_venv.join("bin/hermes")),
    )
}

fn choose(users: Option<PathBuf>, studios: Option<PathBuf>) -> Option<PathBuf> {
    let is_older = |users: &PathBuf| version_of(users).is_some_and(|version| version < version_numbers(VERSION));
    users.filter(|users| studios.is_none() || !is_older(users)).or(studios)
}

fn version_numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

/// The version that the program's virtualenv records.
fn version_of(program: &Path) -> Option<Vec<u32>> {
    let inside = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let pythons = inside(program.canonicalize().ok()?.parent()?.parent()?.join("lib"));
    pythons.flat_map(|python| inside(python.path().join("site-packages"))).find_map(|package| {
        Some(version_numbers(package.file_name().to_str()?.strip_prefix("hermes_agent-")?.strip_suffix(".dist-info")?))
    })
}

/// A Python that Hermes can run on.
pub async fn python() -> Option<PathBuf> {
    const CHECK: &str = "import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))";
    for program in ["python3", "python3.13", "python3.12", "python3.11"].into_iter().filter_map(on_path) {
        if command(&program).args(["-c", CHECK]).output().await.is_ok_and(|output| output.status.success()) {
            return Some(program);
        }
    }
    None
}

/// Installs Hermes into a new virtualenv. `on_line` is called with each line that the installers print.
pub async fn install(venv: &Path, on_line: impl Fn(String)) -> io::Result<()> {
    let missing = || io::Error::other(problem::no_python());
    run(command(python().await.ok_or_else(missing)?).args(["-m", "venv", "--clear"]).arg(venv), &on_line).await?;
    let mut pip = command(venv.join("bin/python"));
    pip.args([
        "-m",
        "pip",
        "install",
        "--no-input",
        "--no-compile",
        "--disable-pip-version-check",
        "--progress-bar",
        "off",
    ]);
    // The gateway needs aiohttp, which Hermes does not depend on.
    run(pip.arg(format!("hermes-agent[acp,mcp]=={VERSION}")).arg("aiohttp"), &on_line).await?;
    tokio::fs::write(venv.join(INSTALLED_MARKER), VERSION).await
}

async fn run(command: &mut Command, on_line: &impl Fn(String)) -> io::Result<()> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (output, errors) =
        child.stdout.take().zip(child.stderr.take()).ok_or_else(|| io::Error::other(problem::installer_silent()))?;
    let mut lines =
        futures::stream::select(FramedRead::new(output, LinesCodec::new()), FramedRead::new(errors, LinesCodec::new()));
    let mut last = String::new();
    while let Some(line) = lines.next().await {
        if let Some(line) = line.ok().filter(|line| !line.trim().is_empty()) {
            last.clone_from(&line);
            on_line(line);
        }
    }
    if child.wait().await?.success() {
        Ok(())
    } else {
        Err(io::Error::other(problem::installation_failed(format!("{last:.500}"))))
    }
}

/// Creates a home that only its owner can read, because it will hold keys and conversations.
pub fn make_home(home: &Path) -> io::Result<()> {
    let mut folders = std::fs::DirBuilder::new();
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(home).map_err(root::naming_path(&home.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_hermes_is_chosen_unless_it_is_older_than_studios() {
        let folder = tempfile::tempdir().unwrap();
        let studios = PathBuf::from("own/bin/hermes");
        for (version, is_chosen) in [("0.21.5", true), ("1.0.0", true), (VERSION, true), ("0.9.0", false)] {
            let venv = folder.path().join(version);
            let record = format!("lib/python3.12/site-packages/hermes_agent-{version}.dist-info");
            [&record, "bin"].iter().for_each(|inner| std::fs::create_dir_all(venv.join(inner)).unwrap());
            let users = venv.join("bin/hermes");
            std::fs::write(&users, "").unwrap();
            let chosen = choose(Some(users.clone()), Some(studios.clone())).unwrap();
            assert_eq!(chosen == users, is_chosen, "{version}");
            assert_eq!(choose(Some(users.clone()), None), Some(users));
        }
    }
}
