//! The Hermes program: finding it, installing it, and running its gateway.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use futures::StreamExt;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};
use tokio::process::{Child, Command};
use tokio_util::codec::{FramedRead, LinesCodec};

use crate::child::{command, on_path};
use crate::root::Root;

/// The release that Studio is tested with.
pub const VERSION: &str = "0.19.0";
/// Written last, so that an install which died does not count.
const COMPLETE: &str = "installed-by-studio";
const OUTPUT: &str = "logs/studio-gateway.log";

/// In a checkout, or else in Studio's own virtualenv, or else on the `PATH`.
pub fn find(checkout: Option<&Path>, own: &Path) -> Option<PathBuf> {
    if let Some(path) = checkout {
        let inside = [".venv/bin/hermes", "venv/bin/hermes", "bin/hermes", "hermes"].map(|program| path.join(program));
        return [path.to_owned()].into_iter().chain(inside).find(|program| program.is_file());
    }
    own.join(COMPLETE).is_file().then(|| own.join("bin/hermes")).or_else(|| on_path("hermes"))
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
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(home).map_err(crate::root::about(&home.to_string_lossy()))
}

/// In a process group of its own, so that it and its turns outlive Studio.
pub fn start_gateway(program: &Path, home: &Path) -> io::Result<Child> {
    std::fs::create_dir_all(home.join("logs"))?;
    std::fs::create_dir_all(home.join("workspace"))?;
    let output = std::fs::File::create(home.join(OUTPUT))?;
    let mut gateway = command(program);
    // Otherwise it would serve the active profile, whose address and key may be others.
    gateway.args(["--profile", "default", "gateway", "run", "--external-supervisor"]);
    gateway
        .env("HERMES_HOME", std::path::absolute(home)?)
        .env("PYTHONUNBUFFERED", "1")
        .current_dir(home.join("workspace"));
    #[cfg(unix)]
    gateway.process_group(0);
    let started = gateway.stdout(output.try_clone()?).stderr(output).spawn();
    started.map_err(|error| io::Error::other(format!("{} cannot be run: {error}", program.display())))
}

/// The last that a gateway which Studio started has printed.
pub fn last_words(home: &Path) -> String {
    let output = Root::open(home).and_then(|root| root.read(OUTPUT, 5 << 20)).unwrap_or_default();
    let output = String::from_utf8_lossy(&output);
    let lines: Vec<_> = output.lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}

fn with_gateway<T>(home: &Path, act: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let noted: serde_json::Value = serde_json::from_slice(&std::fs::read(home.join("gateway.pid")).ok()?).ok()?;
    let (pid, mut system) = (Pid::from_u32(u32::try_from(noted["pid"].as_u64()?).ok()?), System::new());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always),
    );
    // The file outlives a crash, and the id may since have gone to another program, or to another home's gateway.
    let written = std::fs::metadata(home.join("gateway.pid"))
        .ok()?
        .modified()
        .ok()?
        .duration_since(std::time::UNIX_EPOCH)
        .ok()?;
    let is_it = |process: &&sysinfo::Process| {
        process.start_time() <= written.as_secs() + 2
            && process.cmd().iter().any(|word| word.to_string_lossy().contains("gateway"))
    };
    system.process(pid).filter(is_it).map(act)
}

/// Of this home's gateway, whoever started it.
pub fn gateway_pid(home: &Path) -> Option<u32> {
    with_gateway(home, |process| process.pid().as_u32())
}

/// After SIGTERM a gateway lingers until its turns have ended, so it gets ten seconds.
pub fn stop_gateway(home: &Path) -> io::Result<()> {
    for signal in [Signal::Term, Signal::Kill] {
        let Some(pid) = with_gateway(home, |process| (process.pid(), process.kill_with(signal)).0) else {
            return Ok(());
        };
        for _ in 0..100 {
            std::thread::sleep(std::time::Duration::from_millis(100));
            let mut system = System::new();
            system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
            if system.process(pid).is_none_or(|process| process.status() == sysinfo::ProcessStatus::Zombie) {
                return Ok(());
            }
        }
    }
    Err(io::Error::other("the gateway does not stop; it may belong to another user"))
}
