//! Keeping the list of skills that a new session is given in step with the disk.
//!
//! Hermes builds that list once for each set of skill folders, and keeps it until it ends. So `skills.external_dirs`
//! gets a link to an empty folder, and that is another folder whenever a skill has changed.

use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use super::search;
use crate::root::optional;
use crate::{HermesHome, STUDIO_FOLDER, config, digest, replace};

/// From the home.
pub(super) const LINK: &str = ".studio/skill-list/current";
const FIRST_SEEN: &str = "skills-first-seen";
const SETTING: [&str; 2] = ["skills", "external_dirs"];

/// Differs whenever a skill is added, edited or removed. With the time of the latest such change, if there are skills.
fn fingerprint(home: &Path) -> (String, Option<SystemTime>) {
    let (mut lines, mut latest) = (String::new(), None);
    for folder in search::folders(home, &HermesHome::read(home)) {
        for file in search::index_files(&folder) {
            let Ok((size, written)) = std::fs::metadata(&file).and_then(|facts| Ok((facts.len(), facts.modified()?)))
            else {
                continue;
            };
            let nanos = written.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
            lines += &format!("{} {size} {nanos}\n", file.strip_prefix(&folder).unwrap_or(&file).display());
            // A removal shows only in the folders above.
            let above = file.ancestors().take_while(|path| path.starts_with(&folder));
            latest = above.filter_map(|path| path.metadata().and_then(|facts| facts.modified()).ok()).max().max(latest);
        }
    }
    (digest(lines.as_bytes())[..16].to_owned(), latest)
}

/// The fingerprint that [`renew`] needs, if a running Hermes may have an older list. A home whose skills never change
/// under it keeps its config as it is.
pub fn outdated(home: &Path) -> io::Result<Option<String>> {
    let (now, latest) = fingerprint(home);
    if let Some(target) = optional(std::fs::read_link(home.join(LINK)))? {
        let is_listed = search::names(HermesHome::read(home).value(&SETTING)).iter().any(|entry| entry == LINK);
        return Ok((target != Path::new(&now) || !is_listed).then_some(now));
    }
    let note = home.join(STUDIO_FOLDER).join(FIRST_SEEN);
    if let Some(first) = optional(std::fs::read_to_string(&note))? {
        return Ok((first != now).then_some(now));
    }
    let started = std::fs::metadata(home.join("gateway.pid")).and_then(|facts| facts.modified()).ok();
    if latest.zip(started).is_some_and(|(latest, started)| latest > started) {
        return Ok(Some(now));
    }
    replace::write(&note, now.as_bytes()).map(|()| None)
}

/// Gives the config's keys that this has changed.
pub fn renew(home: &Path, fingerprint: &str) -> io::Result<Vec<String>> {
    let link = home.join(LINK);
    let (old, draft) =
        (optional(std::fs::read_link(&link))?, link.with_extension(format!("{:x}", rand::random::<u64>())));
    std::fs::create_dir_all(link.with_file_name(fingerprint))?;
    std::os::unix::fs::symlink(fingerprint, &draft)?;
    std::fs::rename(draft, &link)?;
    if let Some(name) = old.as_deref().and_then(Path::file_name).filter(|name| *name != fingerprint) {
        optional(std::fs::remove_dir(link.with_file_name(name)))?;
    }
    let keys = config::edit(home, |config| config.set_listed(&SETTING, LINK, true))?;
    // Hermes follows the link again only when the config's time differs.
    std::fs::File::open(home.join(config::FILE))?.set_modified(SystemTime::now())?;
    Ok(keys)
}
