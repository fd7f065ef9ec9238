//! How busy this machine is.

use std::path::Path;

use sysinfo::{Disks, MINIMUM_CPU_UPDATE_INTERVAL, System};

pub struct MachineLoad {
    pub cpu_percent: f32,
    pub cores: usize,
    /// Used and total, in bytes.
    pub memory: (u64, u64),
    pub disk: Option<(u64, u64)>,
    pub uptime_seconds: u64,
}

/// The used and the total bytes of the disk that holds `folder`.
pub fn disk_space(folder: &Path) -> Option<(u64, u64)> {
    let disks = Disks::new_with_refreshed_list();
    let folder = std::path::absolute(folder).unwrap_or_default();
    let disk = disks
        .iter()
        .filter(|disk| folder.starts_with(disk.mount_point()))
        .max_by_key(|disk| disk.mount_point().as_os_str().len());
    disk.map(|disk| (disk.total_space().saturating_sub(disk.available_space()), disk.total_space()))
}

/// Measures the machine, and the disk that holds `folder`. It blocks for a moment, because the processor's load is the
/// difference of two readings.
pub fn measure(folder: &Path) -> MachineLoad {
    let mut system = System::new();
    system.refresh_cpu_usage();
    std::thread::sleep(MINIMUM_CPU_UPDATE_INTERVAL);
    system.refresh_cpu_usage();
    system.refresh_memory();
    MachineLoad {
        cpu_percent: system.global_cpu_usage(),
        cores: system.cpus().len(),
        memory: (system.used_memory(), system.total_memory()),
        disk: disk_space(folder),
        uptime_seconds: System::uptime(),
    }
}
