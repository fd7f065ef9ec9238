//! Commands on the agent's memory, and reading it together with its knowledge.

use std::io;
use std::path::PathBuf;

use studio_domain::host::HostEvent;
use studio_domain::session::{Session, SessionCommand};
use studio_domain::trash::Reason;
use studio_domain::{Refusal, SessionKey, backend};
use studio_host::knowledge::{Knowledge, page_path};
use studio_host::memory::{self, Entry, Memory};
use studio_host::root::{Root, Text};
use studio_host::skills::Skills;
use studio_host::text::encode_in_place;
use studio_host::tracked::is_tracked;
use studio_store::{Change, Commit, Origin};

use super::trash::Disposal;
use super::{Deed, Enacted, Home, on_disk};
use crate::{Error, Result, Studio};

fn shown(home: &Home, path: &str) -> String {
    home.folder.join(path).display().to_string()
}

impl Studio {
    /// With `version`, only if the file has not changed since. Gives its new version.
    /// A file that has no revisions goes to the trash if it is replaced unread.
    pub async fn write_memory(
        &self,
        origin: &Origin,
        home: &Home,
        path: &str,
        content: String,
        version: Option<String>,
    ) -> Result<Enacted<String>> {
        let path = memory::checked(path)?;
        self.change_home(origin, home, move |home| {
            let (memory, mut disposal) = (Memory::in_home(&home.folder)?, Disposal::from_home(home));
            let skills = Skills::in_home(&home.folder)?;
            let write = || skills.keeping_disabled(&path, || memory.write(&path, &content, version.as_deref()));
            let keeps_old = version.is_none() && !is_tracked(&path);
            let version =
                if keeps_old { disposal.replace(&memory.0, &path, content.as_bytes(), write) } else { write() }?;
            let written = HostEvent::FileWritten { path: shown(home, &path), bytes: content.len() as u64 };
            Ok(disposal.with(Deed::new(version, (!is_tracked(&path)).then_some(written))))
        })
        .await
    }

    pub async fn delete_memory(&self, origin: &Origin, home: &Home, path: &str) -> Result<Commit> {
        let path = memory::checked(path)?;
        let remove = move |home: &Home| {
            let (memory, mut disposal) = (Memory::in_home(&home.folder)?, Disposal::from_home(home));
            if is_tracked(&path) {
                return memory.remove(&path).map(|()| Deed::new((), None));
            }
            memory.0.file(&path)?;
            disposal.remove(&memory.0, &path, Reason::Deleted)?;
            Ok(disposal.with(Deed::new((), [HostEvent::FileDeleted { path: shown(home, &path) }])))
        };
        Ok(self.change_home(origin, home, remove).await?.commit)
    }

    pub async fn add_pattern(
        &self,
        origin: &Origin,
        home: &Home,
        text: &str,
        is_correction: bool,
    ) -> Result<(Commit, Entry)> {
        let (part, entry) = Memory::entry_for(text, is_correction)?;
        let add = move |home: &Home| Ok(Deed::new(Memory::in_home(&home.folder)?.add_entry(&part)?, None));
        Ok((self.change_home(origin, home, add).await?.commit, entry))
    }

    pub async fn remove_pattern(&self, origin: &Origin, home: &Home, id: String) -> Result<Commit> {
        let remove = move |home: &Home| Ok(Deed::new(Memory::in_home(&home.folder)?.remove_entry(&id)?, None));
        Ok(self.change_home(origin, home, remove).await?.commit)
    }

    pub async fn apply_pattern(&self, origin: &Origin, key: &SessionKey, id: &str, applied: bool) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            change.decide(&mut session, SessionCommand::ApplyPattern { id: id.to_owned(), applied }).await?;
            let notes = self
                .home(backend::profile_of(session.backend()))
                .await?
                .look(|home| Memory::in_home(&home.folder)?.notes())
                .await?;
            if applied && !memory::entries(&notes).iter().any(|entry| entry.id == id && !entry.is_correction) {
                return Err(Refusal::NotFound(
                    "there is no such pattern in the memory of this session's profile".into(),
                )
                .into());
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// It may not exist, and there may be no home.
    pub async fn knowledge_folder(&self, home: Option<&Home>) -> Result<PathBuf> {
        let own = home.map_or(&self.config.hermes_home, |home| &home.folder).join("knowledge");
        let (chosen, wiki) = (self.config.knowledge.clone(), self.config.user_home.join("knowledge/wiki"));
        on_disk(move || Ok(chosen.unwrap_or_else(|| if !own.is_dir() && wiki.is_dir() { wiki } else { own }))).await
    }

    /// With the folder that the pages are in.
    pub async fn knowledge<T: Send + 'static>(
        &self,
        home: Option<Home>,
        read: impl FnOnce(Knowledge, PathBuf) -> T + Send + 'static,
    ) -> Result<T> {
        let folder = self.knowledge_folder(home.as_ref()).await?;
        on_disk(move || Ok(read(Knowledge::read(&folder, home.as_ref().map(|home| home.folder.as_path())), folder)))
            .await
    }

    /// The whole file of a page, for editing.
    pub async fn page_text(&self, home: Option<&Home>, path: &str) -> Result<Text> {
        let (folder, path) = (self.knowledge_folder(home).await?, page_path(path)?);
        on_disk(move || Root::open(&folder)?.read_text(&path)).await
    }

    /// Only if the page has not changed since `version`, which is empty for a new one. With `keep_old`, what it held
    /// goes to the trash if the pages are in the home. Gives its new version.
    pub async fn write_page(
        &self,
        origin: &Origin,
        home: Option<Home>,
        path: &str,
        content: String,
        version: String,
        keep_old: bool,
    ) -> Result<Enacted<String>> {
        let (folder, path) = (self.knowledge_folder(home.as_ref()).await?, page_path(path)?);
        if home.is_none() && folder.starts_with(&self.config.hermes_home) {
            return Err(Error::NoHome);
        }
        let save = move || -> io::Result<_> {
            let (root, place) = (Root::create(&folder)?, folder.join(&path));
            let write = || root.write_text(&path, &content, Some(&version), encode_in_place);
            let written = [HostEvent::FileWritten { path: place.display().to_string(), bytes: content.len() as u64 }];
            let in_home = home.as_ref().and_then(|home| Some((home, place.strip_prefix(&home.folder).ok()?.to_str()?)));
            let Some((home, from_home)) = in_home.filter(|_| keep_old) else { return Ok(Deed::new(write()?, written)) };
            let mut disposal = Disposal::from_home(home);
            let version = disposal.replace(&Root::open(&home.folder)?, from_home, content.as_bytes(), write)?;
            Ok(disposal.with(Deed::new(version, written)))
        };
        // So that of two saves from one version, only the first holds.
        let _held = self.machine.homes.lock().await;
        self.enact(origin, None, on_disk(save)).await
    }
}
