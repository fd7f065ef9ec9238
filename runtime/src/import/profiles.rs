//! Conversations of the home's other profiles. They are read from their files, as the gateway may not serve them.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use super::state_file::{ProfileFile, files_of_profiles};
use super::{INTERVAL, Look, look};
use crate::host::on_disk;
use crate::{Result, Studio};

/// When a database and its write-ahead file were last written.
type Written = [Option<SystemTime>; 2];

/// How a profile's file and its conversations looked when there was nothing more to do for them.
#[derive(Default)]
struct Settled {
    file: Written,
    conversations: HashMap<String, Look>,
}

fn written(path: &Path) -> Written {
    [path, &path.with_extension("db-wal")].map(|file| file.metadata().and_then(|found| found.modified()).ok())
}

pub(super) async fn follow(studio: &Studio) -> Result<()> {
    let mut settled = HashMap::<String, Settled>::new();
    loop {
        let home = studio.config.hermes_home.clone();
        let list =
            move || Ok(Vec::from_iter(files_of_profiles(&home).into_iter().map(|file| (written(&file.1), file))));
        for (now, (profile, path)) in on_disk(list).await? {
            let known = settled.entry(profile.clone()).or_default();
            if known.file == now {
                continue;
            }
            match bring_in(studio, &profile, &path, &mut known.conversations).await {
                Ok(true) => known.file = now,
                Ok(false) => {}
                Err(error) => {
                    tracing::warn!("the conversations of the profile {profile} could not be imported: {error}")
                }
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// False if there is more to come.
async fn bring_in(studio: &Studio, profile: &str, path: &Path, settled: &mut HashMap<String, Look>) -> Result<bool> {
    let (file, mut is_all_in) = (ProfileFile::open(profile, path)?, true);
    for listed in file.conversations()? {
        if settled.get(&listed.id) == Some(&look(&listed)) {
            continue;
        } else if file.bring_in(studio, &listed).await? {
            settled.insert(listed.id.clone(), look(&listed));
        } else {
            is_all_in = false;
        }
    }
    Ok(is_all_in)
}
