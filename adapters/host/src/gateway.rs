//! The gateway's process.

use std::io;
use std::path::Path;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};
use tokio::process::Child;

use crate::child::command;
use crate::root::Root;

const OUTPUT: &str = "logs/studio-gateway.log";

/// In a process group of its own, so that it and its turns outlive Studio. Its agent works in `workspace`.
pub fn start_gateway(program: &Path, home: &Path, workspace: &Path) -> io::Result<Child> {
    std::fs::create_dir_all(home.join("logs"))?;
    std::fs::create_dir_all(workspace).map_err(crate::root::about(&workspace.to_string_lossy()))?;
    crate::hook::install(home)?;
    let output = std::fs::File::create(home.join(OUTPUT))?;
    let mut gateway = command(program);
    // Otherwise it would serve the active profile, whose address and key may be others.
    gateway.args(["--profile", "default", "gateway", "run", "--external-supervisor"]);
    gateway.env("HERMES_HOME", std::path::absolute(home)?).env("PYTHONUNBUFFERED", "1").current_dir(workspace);
    // Where its home names no folder, Hermes takes the user's, and not the one that it was started in.
    if crate::HermesHome::read(home).runs_commands_here() {
        gateway.env("TERMINAL_CWD", std::path::absolute(workspace)?);
    }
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

/// When this home's gateway started, in milliseconds since 1970, also if it runs in another container.
pub fn started_at(home: &Path) -> Option<i64> {
    let written = std::fs::metadata(home.join("gateway.pid")).ok()?.modified().ok()?;
    i64::try_from(written.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis()).ok()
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
