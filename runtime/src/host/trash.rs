//! Putting files in the trash, taking them out, and keeping it within its bounds.

use std::io;
use std::time::{Duration, UNIX_EPOCH};

use studio_domain::redaction::Needle;
use studio_domain::trash::{self, Area, Item, Reason, TrashEntry, TrashEvent};
use studio_domain::{Actor, Millis, TrashId};
use studio_host::memory::Memory;
use studio_host::profiles::DEFAULT;
use studio_host::root::{Root, relative};
use studio_host::trash::{Extent, IN_HOME, Trash};
use studio_projections::trash::TrashRow;
use studio_store::{Commit, Origin, new_id, now};

use super::{Deed, Folder, Home, on_disk};
use crate::{Result, Studio};

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

/// One command's use of a profile's trash, with the events that tell of it.
pub(super) struct Disposal {
    trash: Trash,
    lineage: String,
    area: Area,
    events: Vec<(TrashId, TrashEvent)>,
}

impl Disposal {
    pub fn from_workspace(folder: &Folder) -> Self {
        Self { trash: folder.trash.clone(), lineage: folder.lineage.clone(), area: Area::Workspace, events: Vec::new() }
    }

    pub fn from_home(home: &Home) -> Self {
        let trash = Trash(home.folder.join(IN_HOME));
        Self { trash, lineage: home.lineage.clone(), area: Area::Home, events: Vec::new() }
    }

    fn note(&mut self, id: String, path: &str, reason: Reason, Extent { is_folder, bytes }: Extent) {
        let item = Item { area: self.area, path: path.to_owned(), reason, is_folder, bytes };
        self.events.push((TrashId::new(id), TrashEvent::Added { lineage: self.lineage.clone(), item }));
    }

    pub fn remove(&mut self, root: &Root, path: &str, reason: Reason) -> io::Result<()> {
        let id = new_id();
        self.trash.move_in(&id, root, path).map(|extent| self.note(id, path, reason, extent))
    }

    /// Keeps the file that `write` replaces with `new`, unless there is none, or it is empty or the same.
    pub fn replace<T>(
        &mut self,
        root: &Root,
        path: &str,
        new: &[u8],
        write: impl FnOnce() -> io::Result<T>,
    ) -> io::Result<T> {
        let is_same = |size| size == new.len() as u64 && root.read(path, size).is_ok_and(|old| old == new);
        if !root.find(path).is_ok_and(|old| !old.is_folder && old.size > 0 && !is_same(old.size)) {
            return write();
        }
        let id = new_id();
        let extent = self.trash.copy_in(&id, root, path)?;
        let written = write().or_else(|error| self.trash.purge(&id).and(Err(error)))?;
        self.note(id, path, Reason::Replaced, extent);
        Ok(written)
    }

    /// For a command that has failed half way.
    pub fn take_back(&mut self, root: &Root) -> io::Result<()> {
        while let Some((id, TrashEvent::Added { item, .. })) = self.events.pop() {
            if root.has(&item.path)? {
                root.remove(&item.path)?;
            }
            self.trash.move_out(id.as_str(), root, &item.path)?;
        }
        Ok(())
    }

    pub fn with<T>(self, deed: Deed<T>) -> Deed<T> {
        Deed { trash: self.events, ..deed }
    }

    fn restore(&mut self, root: &Root, TrashRow { id, item, .. }: TrashRow, replace: bool) -> io::Result<()> {
        let path = relative(&item.path)?;
        self.trash.find(id.as_str())?;
        if replace && root.has(&path)? {
            self.remove(root, &path, Reason::Replaced)?;
        }
        self.trash.move_out(id.as_str(), root, &path).or_else(|error| self.take_back(root).and(Err(error)))?;
        self.events.push((id, TrashEvent::Restored {}));
        Ok(())
    }
}

fn root_of(area: Area, workspace: &Folder, home: Option<&Home>) -> io::Result<Root> {
    match (area, home) {
        (Area::Workspace, _) => workspace.create(),
        (Area::Home, Some(home)) => Ok(Memory::in_home(&home.folder)?.0),
        (Area::Home, None) => Err(io::Error::other("the Hermes home that it came from is gone")),
    }
}

impl Studio {
    async fn trash_in(&self, folder: &Folder) -> Result<Vec<TrashRow>> {
        Ok(self.projections.read().await?.trash(&folder.lineage).await?)
    }

    async fn trashed(&self, folder: &Folder, id: &TrashId) -> Result<TrashRow> {
        Ok(self.trash_in(folder).await?.into_iter().find(|row| row.id == *id).ok_or_else(TrashEntry::not_found)?)
    }

    /// With `replace`, what is at its path now goes to the trash in its turn.
    pub async fn restore_from_trash(
        &self,
        origin: &Origin,
        folder: &Folder,
        id: &TrashId,
        replace: bool,
    ) -> Result<Commit> {
        let (studio, folder, id) = (self.clone(), folder.clone(), id.clone());
        let restore = async move {
            let (row, home) = (studio.trashed(&folder, &id).await?, studio.home(Some(&folder.profile)).await.ok());
            on_disk(move || {
                let mut disposal = Disposal { area: row.item.area, ..Disposal::from_workspace(&folder) };
                disposal.restore(&root_of(row.item.area, &folder, home.as_ref())?, row, replace)?;
                Ok(disposal.with(Deed::new((), None)))
            })
            .await
        };
        let _held = self.machine.homes.lock().await;
        Ok(self.enact(origin, None, restore).await?.commit)
    }

    /// One item, or with `None` all of them.
    pub async fn purge_trash(&self, origin: &Origin, folder: &Folder, id: Option<TrashId>) -> Result<Commit> {
        let (studio, folder) = (self.clone(), folder.clone());
        let purge = async move {
            let rows = match id {
                Some(id) => vec![studio.trashed(&folder, &id).await?],
                None => studio.trash_in(&folder).await?,
            };
            purge(folder, rows).await
        };
        let _held = self.machine.homes.lock().await;
        Ok(self.enact(origin, None, purge).await?.commit)
    }

    /// The default profile's is among them even without a home.
    async fn workspaces(&self) -> Result<Vec<Folder>> {
        let mut folders = Vec::from_iter(self.workspace(Some(DEFAULT)).await.ok());
        for home in self.homes().await?.iter().filter(|home| home.profile != DEFAULT) {
            folders.extend(self.workspace(Some(&home.profile)).await.ok());
        }
        Ok(folders)
    }

    /// A sentence for each item that has the text. Like the workspace's files, they are the user's to delete.
    pub(crate) async fn trash_holding(&self, text: &str) -> Result<Vec<String>> {
        let mut sentences = Vec::new();
        for folder in self.workspaces().await? {
            let (rows, needle) = (self.trash_in(&folder).await?, Needle::new(text)?);
            let holding = on_disk(move || {
                let has_it =
                    |row: &TrashRow| folder.trash.holds(row.id.as_str(), |text| needle.is_in(text)).unwrap_or(false);
                let sentence = |row: TrashRow| {
                    format!(
                        "{} in the trash of the profile {}. Delete it for good under Files.",
                        row.item.path, folder.profile
                    )
                };
                Ok(rows.into_iter().filter(has_it).map(sentence).collect::<Vec<_>>())
            });
            sentences.extend(holding.await?);
        }
        Ok(sentences)
    }

    async fn sweep(&self, folder: Folder) -> Result<()> {
        let _held = self.machine.homes.lock().await;
        let mut rows = self.projections.read().await?.patiently().trash(&folder.lineage).await?;
        let sizes: Vec<_> = rows.iter().map(|row| (row.added_at, row.item.bytes)).collect();
        let mut stays = trash::staying(&sizes, now()).into_iter();
        let overdue: Vec<_> = rows.extract_if(.., |_| stays.next() == Some(false)).collect();
        if !overdue.is_empty() {
            self.enact(&Origin::new(Actor::system()), None, purge(folder.clone(), overdue)).await?;
        }
        // What came in just before a crash has no event.
        on_disk(move || {
            for (id, added) in folder.trash.ids()? {
                let added = Millis(added.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64);
                if trash::is_expired(added, now()) && rows.iter().all(|row| row.id.as_str() != id) {
                    folder.trash.purge(&id)?;
                }
            }
            Ok(())
        })
        .await
    }
}

async fn purge(folder: Folder, rows: Vec<TrashRow>) -> Result<Deed<()>> {
    on_disk(move || {
        let mut disposal = Disposal::from_workspace(&folder);
        for row in rows {
            folder.trash.purge(row.id.as_str())?;
            disposal.events.push((row.id, TrashEvent::Purged {}));
        }
        Ok(disposal.with(Deed::new((), None)))
    })
    .await
}

pub(crate) async fn sweep_trash(studio: Studio) {
    let sweep = || async {
        loop {
            for folder in studio.workspaces().await? {
                if let Err(error) = studio.sweep(folder).await {
                    tracing::warn!("old items were not removed from the trash: {error}");
                }
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    };
    studio.whenever_leased("sweep of the trash", sweep).await;
}
