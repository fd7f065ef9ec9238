//! Finding and installing the Hermes program.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures::StreamExt;
use tokio::process::Command;
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::child::{command, on_path};

/// The release that Studio is tested with.
pub const VERSION: &str = "0.19.0";
/// Written last, so that an install which died does not count.
const COMPLETE: &str = "installed-by-studio";

/// In a checkout, or else the user's own, or else the one in Studio's virtualenv. Releases after [`VERSION`] come
/// only from Hermes's installer, so the user's gives way only if it is known to be older.
pub fn find(checkout: Option<&Path>, own: &Path) -> Option<PathBuf> {
    if let Some(path) = checkout {
        let inside = [".venv/bin/hermes", "venv/bin/hermes", "bin/hermes", "hermes"].map(|program| path.join(program));
        return [path.to_owned()].into_iter().chain(inside).find(|program| program.is_file());
    }
    // Where the installer puts it, which a service's `PATH` seldom has.
    let installed = || Some(dirs::home_dir()?.join(".local/bin/hermes")).filter(|program| program.is_file());
    choose(on_path("hermes").or_else(installed), own.join(COMPLETE).is_file().then(|| own.join("bin/hermes")))
}

fn choose(users: Option<PathBuf>, own: Option<PathBuf>) -> Option<PathBuf> {
    let is_older = |users: &PathBuf| version_of(users).is_some_and(|version| version < numbers(VERSION));
    users.filter(|users| own.is_none() || !is_older(users)).or(own)
}

fn numbers(version: &str) -> Vec<u32> {
    version.split('.').map_while(|part| part.parse().ok()).collect()
}

/// As its virtualenv has it on record.
fn version_of(program: &Path) -> Option<Vec<u32>> {
    let inside = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let pythons = inside(program.canonicalize().ok()?.parent()?.parent()?.join("lib"));
    pythons.flat_map(|python| inside(python.path().join("site-packages"))).find_map(|package| {
        Some(numbers(package.file_name().to_str()?.strip_prefix("hermes_agent-")?.strip_suffix(".dist-info")?))
    })
}

/// One that Hermes runs on.
pub async fn python() -> Option<PathBuf> {
    const CHECK: &str = "import ensurepip, sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))";
    for program in ["python3", "python3.13", "python3.12", "python3.11"].into_iter().filter_map(on_path) {
        if command(&program).args(["-c", CHECK]).output().await.is_ok_and(|output| output.status.success()) {
            return Some(program);
        }
    }
    None
}

/// `tell` hears each line that the installers print.
pub async fn install(venv: &Path, tell: impl Fn(String)) -> io::Result<()> {
    let missing = || io::Error::other("Hermes needs Python 3.11 to 3.13 with its venv module, and none is on the PATH");
    run(command(python().await.ok_or_else(missing)?).args(["-m", "venv", "--clear"]).arg(venv), &tell).await?;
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
    // The gateway needs aiohttp, which Hermes does not bring.
    run(pip.arg(format!("hermes-agent[acp,mcp]=={VERSION}")).arg("aiohttp"), &tell).await?;
    tokio::fs::write(venv.join(COMPLETE), VERSION).await
}

async fn run(command: &mut Command, tell: &impl Fn(String)) -> io::Result<()> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let (output, errors) =
        child.stdout.take().zip(child.stderr.take()).ok_or_else(|| io::Error::other("the installer has no output"))?;
    let mut lines =
        futures::stream::select(FramedRead::new(output, LinesCodec::new()), FramedRead::new(errors, LinesCodec::new()));
    let mut last = String::new();
    while let Some(line) = lines.next().await {
        if let Some(line) = line.ok().filter(|line| !line.trim().is_empty()) {
            last.clone_from(&line);
            tell(line);
        }
    }
    if child.wait().await?.success() {
        Ok(())
    } else {
        Err(io::Error::other(format!("the installation failed: {last:.500}")))
    }
}

/// For its owner alone, as it will hold keys and conversations.
pub fn make_home(home: &Path) -> io::Result<()> {
    let mut folders = std::fs::DirBuilder::new();
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(home).map_err(crate::root::about(&home.to_string_lossy()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_hermes_is_chosen_unless_it_is_older_than_studios() {
        let (folder, own) = (tempfile::tempdir().unwrap(), PathBuf::from("own/bin/hermes"));
        for (version, is_chosen) in [("0.21.5", true), ("1.0.0", true), (VERSION, true), ("0.9.0", false)] {
            let venv = folder.path().join(version);
            let record = format!("lib/python3.12/site-packages/hermes_agent-{version}.dist-info");
            [&record, "bin"].iter().for_each(|inner| std::fs::create_dir_all(venv.join(inner)).unwrap());
            let users = venv.join("bin/hermes");
            std::fs::write(&users, "").unwrap();
            let chosen = choose(Some(users.clone()), Some(own.clone())).unwrap();
            assert_eq!(chosen == users, is_chosen, "{version}");
            assert_eq!(choose(Some(users.clone()), None), Some(users));
        }
    }
}
