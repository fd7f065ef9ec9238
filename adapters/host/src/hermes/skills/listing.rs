//! Keeping the list of skills that a new session is given in step with the disk.
//!
//! Hermes builds that list once for each set of skill folders, and caches it until it exits. So Studio adds a link to
//! an empty folder to `skills.external_dirs`, and points the link at a new folder whenever a skill changes.

use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use super::search;
use crate::fs::atomic_write;
use crate::fs::root::optional;
use crate::hermes::config;
use crate::hermes::home::HermesHome;
use crate::{STUDIO_FOLDER, digest};

/// Relative to the home.
pub(super) const LINK: &str = ".studio/skill-list/current";
const FIRST_SEEN: &str = "skills-first-seen";
const SETTING: [&str; 2] = ["skills", "external_dirs"];

/// A digest that changes whenever a skill is added, edited or removed, and the time of the latest such change if there
/// are skills.
fn fingerprint(home: &Path) -> (String, Option<SystemTime>) {
    let mut lines = String::new();
    let mut latest = None;
    for folder in search::folders(home, &HermesHome::read(home)) {
        for file in search::index_files(&folder) {
            let Ok((size, written)) =
                std::fs::metadata(&file).and_then(|metadata| Ok((metadata.len(), metadata.modified()?)))
            else {
                continue;
            };
            let nanos = written.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            lines += &format!("{} {size} {nanos}\n", file.strip_prefix(&folder).unwrap_or(&file).display());
            // A removal shows only in the times of the parent folders.
            let above = file.ancestors().take_while(|path| path.starts_with(&folder));
            latest = above
                .filter_map(|path| path.metadata().and_then(|metadata| metadata.modified()).ok())
                .max()
                .max(latest);
        }
    }
    (digest(lines.as_bytes())[..16].to_owned(), latest)
}

/// The fingerprint to pass to [`renew`], if a running Hermes may have an outdated list. If a home's skills never change
/// while Hermes runs, its config is never touched.
pub fn outdated(home: &Path) -> io::Result<Option<String>> {
    let (current, latest) = fingerprint(home);
    if let Some(target) = optional(std::fs::read_link(home.join(LINK)))? {
        let is_listed = search::names(HermesHome::read(home).value(&SETTING)).iter().any(|entry| entry == LINK);
        return Ok((target != Path::new(&current) || !is_listed).then_some(current));
    }
    let first_seen_file = home.join(STUDIO_FOLDER).join(FIRST_SEEN);
    if let Some(first) = optional(std::fs::read_to_string(&first_seen_file))? {
        return Ok((first != current).then_some(current));
    }
    let started = std::fs::metadata(home.join("gateway.pid")).and_then(|metadata| metadata.modified()).ok();
    if latest.zip(started).is_some_and(|(latest, started)| latest > started) {
        return Ok(Some(current));
    }
    atomic_write::write(&first_seen_file, current.as_bytes()).map(|()| None)
}

/// Points the link at a new folder. Returns the config keys that this changed.
pub fn renew(home: &Path, fingerprint: &str) -> io::Result<Vec<String>> {
    let link = home.join(LINK);
    let old = optional(std::fs::read_link(&link))?;
    let draft = link.with_extension(format!("{:x}", rand::random::<u64>()));
    std::fs::create_dir_all(link.with_file_name(fingerprint))?;
    std::os::unix::fs::symlink(fingerprint, &draft)?;
    std::fs::rename(draft, &link)?;
    if let Some(name) = old.as_deref().and_then(Path::file_name).filter(|name| *name != fingerprint) {
        optional(std::fs::remove_dir(link.with_file_name(name)))?;
    }
    let keys = config::edit(home, |config| config.set_listed(&SETTING, LINK, true))?;
    // Hermes follows the link again only when the config's modification time changes.
    std::fs::File::open(home.join(config::FILE))?.set_modified(SystemTime::now())?;
    Ok(keys)
}
