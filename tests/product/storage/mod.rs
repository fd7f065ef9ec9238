//! Keeping data: backups, retention, and what uses the disk.

mod backups;
mod disk;
mod restore;
mod retention;

/// The text inside a backup.
pub fn unpacked(backup: &str) -> String {
    let output = std::process::Command::new("gzip").arg("-d").stdin(std::fs::File::open(backup).unwrap()).output();
    String::from_utf8(output.unwrap().stdout).unwrap()
}
