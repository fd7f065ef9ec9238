//! The gateway's process.

use std::io;
use std::path::Path;

use studio_domain::problem;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};
use tokio::process::Child;

use super::{home, hook};
use crate::fs::root::{self, Root};
use crate::system::child::command;

const OUTPUT_LOG: &str = "logs/studio-gateway.log";

/// Starts the gateway in its own process group, so that it and its turns outlive Studio. Its agent works in
/// `workspace`.
pub fn start_gateway(program: &Path, home: &Path, workspace: &Path) -> io::Result<Child> {
    std::fs::create_dir_all(home.join("logs"))?;
    std::fs::create_dir_all(workspace).map_err(root::naming_path(&workspace.to_string_lossy()))?;
    hook::install(home)?;
    let output = std::fs::File::create(home.join(OUTPUT_LOG))?;
    let mut gateway = command(program);
    // Without `--profile` it would serve the active profile, which may have another address and key.
    gateway.args(["--profile", "default", "gateway", "run", "--external-supervisor"]);
    gateway.env("HERMES_HOME", std::path::absolute(home)?).env("PYTHONUNBUFFERED", "1").current_dir(workspace);
    // If the home names no folder, Hermes uses the user's home folder, not the one that it was started in.
    if home::HermesHome::read(home).runs_commands_here() {
        gateway.env("TERMINAL_CWD", std::path::absolute(workspace)?);
    }
    gateway.process_group(0);
    let started = gateway.stdout(output.try_clone()?).stderr(output).spawn();
    started.map_err(|error| io::Error::other(problem::cannot_run(program.display(), &error)))
}

/// The last lines printed by a gateway that Studio started.
pub fn last_output(home: &Path) -> String {
    let output = Root::open(home).and_then(|root| root.read(OUTPUT_LOG, 5 << 20)).unwrap_or_default();
    let output = String::from_utf8_lossy(&output);
    let lines: Vec<_> = output.lines().filter(|line| line.contains(char::is_alphanumeric)).collect();
    lines[lines.len().saturating_sub(8)..].join("\n")
}

fn with_gateway<T>(home: &Path, act: impl FnOnce(&sysinfo::Process) -> T) -> Option<T> {
    let pid_file: serde_json::Value = serde_json::from_slice(&std::fs::read(home.join("gateway.pid")).ok()?).ok()?;
    let pid = Pid::from_u32(u32::try_from(pid_file["pid"].as_u64()?).ok()?);
    let mut system = System::new();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always),
    );
    // The file outlives a crash, and its pid may since have gone to another program or to another home's gateway.
    let written = std::fs::metadata(home.join("gateway.pid"))
        .ok()?
        .modified()
        .ok()?
        .duration_since(std::time::UNIX_EPOCH)
        .ok()?;
    let is_this_gateway = |process: &&sysinfo::Process| {
        process.start_time() <= written.as_secs() + 2
            && process.cmd().iter().any(|word| word.to_string_lossy().contains("gateway"))
    };
    system.process(pid).filter(is_this_gateway).map(act)
}

/// The pid of this home's gateway, whoever started it.
pub fn gateway_pid(home: &Path) -> Option<u32> {
    with_gateway(home, |process| process.pid().as_u32())
}

/// When this home's gateway started, in milliseconds since 1970. This works even if it runs in another container.
pub fn started_at(home: &Path) -> Option<i64> {
    let written = std::fs::metadata(home.join("gateway.pid")).ok()?.modified().ok()?;
    i64::try_from(written.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis()).ok()
}

/// Stops the gateway. After SIGTERM it waits for its turns to end, so it gets ten seconds before SIGKILL.
pub fn stop_gateway(home: &Path) -> io::Result<()> {
    // The gateway removes its pid file before it has ended, so the file is read only once.
    let Some((pid, started)) = with_gateway(home, |process| (process.pid(), process.start_time())) else {
        return Ok(());
    };
    for signal in [Signal::Term, Signal::Kill] {
        for poll in 0..100 {
            let mut system = System::new();
            system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
            // The start time is worked out from the time of the boot, and can differ by a second between two readings.
            let is_running = |process: &&sysinfo::Process| {
                process.start_time().abs_diff(started) <= 1 && process.status() != sysinfo::ProcessStatus::Zombie
            };
            let Some(process) = system.process(pid).filter(is_running) else { return Ok(()) };
            if poll == 0 {
                process.kill_with(signal);
            }
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
    }
    Err(io::Error::other(problem::gateway_does_not_stop()))
}
