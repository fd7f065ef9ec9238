//! Conversations of the home's other profiles. They are read from their files, as the gateway may not serve them.

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use super::state_file::{ProfileFile, files_of_profiles};
use super::{ConversationState, INTERVAL, state_of};
use crate::effects::run_blocking;
use crate::{Context, Result};

/// When a database and its write-ahead file were last written.
type ModifiedTimes = [Option<SystemTime>; 2];

/// The state of a profile's file and of its conversations when they were last fully imported.
#[derive(Default)]
struct ImportedProfile {
    file: ModifiedTimes,
    conversations: HashMap<String, ConversationState>,
}

fn modified_times(path: &Path) -> ModifiedTimes {
    [path, &path.with_extension("db-wal")].map(|file| file.metadata().and_then(|metadata| metadata.modified()).ok())
}

pub(super) async fn run_profile_importer(ctx: &Context) -> Result<()> {
    let mut up_to_date = HashMap::<String, ImportedProfile>::new();
    loop {
        let home = ctx.config().hermes_home.clone();
        let list = move || {
            Ok(Vec::from_iter(files_of_profiles(&home).into_iter().map(|file| (modified_times(&file.1), file))))
        };
        for (modified, (profile, path)) in run_blocking(list).await? {
            let known = up_to_date.entry(profile.clone()).or_default();
            if known.file == modified {
                continue;
            }
            match import_profile(ctx, &profile, &path, &mut known.conversations).await {
                Ok(true) => known.file = modified,
                Ok(false) => {}
                Err(error) => {
                    tracing::warn!("the conversations of the profile {profile} could not be imported: {error}")
                }
            }
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// Returns false if some conversation is not fully imported yet.
async fn import_profile(
    ctx: &Context,
    profile: &str,
    path: &Path,
    up_to_date: &mut HashMap<String, ConversationState>,
) -> Result<bool> {
    let file = ProfileFile::open(profile, path)?;
    let mut is_complete = true;
    for listed in file.conversations()? {
        if up_to_date.get(&listed.id) == Some(&state_of(&listed)) {
            continue;
        } else if file.import_changes(ctx, &listed).await? {
            up_to_date.insert(listed.id.clone(), state_of(&listed));
        } else {
            is_complete = false;
        }
    }
    Ok(is_complete)
}
