//! A folder as it was at a position in the log: as it is now, with the later checkpoints taken back.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use studio_domain::projects::checkpoint::{CheckpointEventType, EntryKind, FileVersion};
use studio_domain::{CommandError, Position, problem};
use studio_host::checkpoints::copy;
use studio_host::fs::root::{FileInfo, normalize_relative, resolved};
use studio_host::workspace::browse::FileTreeEntry;
use studio_store::Filter;
use tokio::task::block_in_place;

use super::checkpoints::recording::{self, CheckedFolder};
use super::checkpoints::{WatchedFolder, contents, reading};
use crate::{Context, Error, Result};

pub struct PastFolder {
    checked: CheckedFolder,
    versions: BTreeMap<String, FileVersion>,
    time: SystemTime,
    /// False if the folder went unwatched for some time since then, so that it may show later changes.
    pub is_exact: bool,
}

impl PastFolder {
    pub async fn open(ctx: &Context, path: &Path, at: Position) -> Result<Self> {
        let folder = WatchedFolder::open(ctx, &resolved(path)).await?;
        let checked = recording::checkpoint(ctx, &ctx.origin(), &folder).await?;
        let mut versions: BTreeMap<_, _> =
            checked.mirror()?.versions().map(|(path, it)| (path.to_owned(), it)).collect();
        let later = reading::read(ctx, reading::of_folder(&folder.id, at), |_| true).await?;
        for file in later.into_iter().rev().flat_map(|checkpoint| checkpoint.files) {
            match file.before {
                Some(before) => versions.insert(file.path, before),
                None => versions.remove(&file.path),
            };
        }
        let beginnings =
            Filter { event_types: vec![CheckpointEventType::Began.into()], ..reading::of_folder(&folder.id, at) };
        let millis = ctx.read_at(at).time().await?.0.unsigned_abs();
        let is_exact = ctx.store().read(&beginnings, 1).await?.is_empty();
        Ok(Self { checked, versions, time: UNIX_EPOCH + Duration::from_millis(millis), is_exact })
    }

    pub(crate) fn versions(&self) -> &BTreeMap<String, FileVersion> {
        &self.versions
    }

    /// Fills an empty folder. A file whose content was not kept is left out.
    pub(crate) async fn copy_to(&self, ctx: &Context, folder: &Path) -> Result<()> {
        let (links, others): (Vec<_>, Vec<_>) =
            self.versions.iter().partition(|(_, version)| version.kind == EntryKind::Link);
        for (path, version) in others.into_iter().chain(links.into_iter().rev()) {
            let content = match self.read(ctx, path).await {
                Err(Error::Refused(_)) if version.is_folder() => Vec::new(),
                Err(Error::Refused(_)) => continue,
                content => content?,
            };
            block_in_place(|| copy::add(folder, path, version, &content))?;
        }
        Ok(())
    }

    pub fn is_file(&self, path: &str) -> bool {
        self.versions.get(path).is_some_and(|version| !version.is_folder())
    }

    /// Folders first, and then by name. A checkpoint has no times, so each entry has that of the position.
    pub fn list(&self, folder: &str, depth: usize, entries_left: &mut usize) -> Vec<FileTreeEntry> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let below = self.versions.range(prefix.clone()..).take_while(|(path, _)| path.starts_with(&prefix));
        let mut children: Vec<_> = below.filter(|(path, _)| !path[prefix.len()..].contains('/')).collect();
        children.sort_by_cached_key(|(path, version)| (!version.is_folder(), path.to_lowercase()));
        children.truncate(*entries_left);
        *entries_left -= children.len();
        let entry = |(path, version): (&String, &FileVersion)| FileTreeEntry {
            info: FileInfo {
                path: path.clone(),
                is_folder: version.is_folder(),
                size: version.size,
                modified: self.time,
            },
            children: (version.is_folder() && depth > 1).then(|| self.list(path, depth - 1, entries_left)),
        };
        children.into_iter().map(entry).collect()
    }

    pub async fn read(&self, ctx: &Context, path: &str) -> Result<Vec<u8>> {
        let version = self.versions.get(&normalize_relative(path)?).filter(|version| !version.is_folder());
        let version = version.ok_or(CommandError::NotFound(problem::does_not_exist(format!("{path:.200}"))))?;
        let mirror = self.checked.mirror()?;
        let unchanged =
            version.content_hash().map(|hash| block_in_place(|| mirror.content(hash))).transpose()?.flatten();
        let content = if unchanged.is_some() { unchanged } else { contents::load(ctx, version).await? };
        Ok(content.ok_or(CommandError::NotFound(problem::content_not_kept(path)))?)
    }
}
