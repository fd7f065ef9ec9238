//! A copy of a folder as it was at its last checkpoint. A command gives no warning of what it will overwrite, so this
//! is where a changed file's earlier content comes from. It is disposable: the log has all that an undo needs.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::SystemTime;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use studio_domain::projects::checkpoint::{EntryKind, FileChange, FileVersion, MAX_FILE_BYTES, is_same};
use studio_domain::{BlobHash, Position};

use super::index::{Index, Indexed, Stat, nanoseconds};
use super::walk::Tree;
use crate::digest;

/// A power cut may damage the file, which is then made anew. A crash of Studio alone cannot.
const SCHEMA: &str = "PRAGMA auto_vacuum = FULL; PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE;
    CREATE TABLE IF NOT EXISTS entries (path TEXT PRIMARY KEY, hash TEXT, entry TEXT NOT NULL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS entries_by_hash ON entries (hash);
    CREATE TABLE IF NOT EXISTS contents (hash TEXT PRIMARY KEY, bytes BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS progress (began INTEGER NOT NULL, position INTEGER NOT NULL);";
/// Some file systems keep times to two seconds.
const RACY_NANOSECONDS: i64 = 2_000_000_000;
/// The clock that stamps files runs a little behind the system's.
const CLOCK_LAG_NANOSECONDS: i64 = 30_000_000;

pub struct Mirror {
    file: PathBuf,
    db: Mutex<Connection>,
    index: Index,
    walks: u32,
    /// The log's position when the mirror last took in a change. `None` before its first scan is accepted.
    pub position: Option<Position>,
    /// When the last accepted scan began. It is also the time of the mirror's file.
    pub scanned_at: SystemTime,
}

/// How the folder differs from the mirror.
pub struct Scan {
    pub changes: Vec<FileChange>,
    /// The index's new entries. `None` removes one.
    updates: BTreeMap<String, Option<Indexed>>,
    began: SystemTime,
}

impl Scan {
    pub fn base_of(&self, path: &str) -> Option<BlobHash> {
        self.updates.get(path)?.as_ref()?.base.clone()
    }

    pub fn set_base(&mut self, path: &str, base: BlobHash) {
        if let Some(Some(entry)) = self.updates.get_mut(path) {
            entry.base = Some(base);
        }
    }
}

impl Mirror {
    pub(super) fn open(file: &Path) -> io::Result<Self> {
        let scanned_at = file.metadata().and_then(|it| it.modified()).unwrap_or(SystemTime::UNIX_EPOCH);
        let open = || -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
            let db = Connection::open(file)?;
            db.execute_batch(SCHEMA)?;
            let position =
                db.query_row("SELECT position FROM progress", [], |row| row.get(0).map(Position)).optional()?;
            let mut index = Index::new();
            for row in db.prepare("SELECT path, entry FROM entries")?.query_map([], |row| row.try_into())? {
                let (path, entry): (String, String) = row?;
                index.insert(path, serde_json::from_str(&entry)?);
            }
            Ok(Self { file: file.to_owned(), db: Mutex::new(db), index, walks: 0, position, scanned_at })
        };
        open().map_err(io::Error::other)
    }

    /// The log's position when the mirror in this file was made.
    pub(super) fn began(file: &Path) -> Option<Position> {
        let db = Connection::open_with_flags(file, rusqlite::OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
        db.query_row("SELECT began FROM progress", [], |row| row.get(0).map(Position)).ok()
    }

    pub fn version(&self, path: &str) -> Option<FileVersion> {
        self.index.get(path).map(Indexed::version)
    }

    pub fn stamp(&self, path: &str) -> Option<String> {
        self.index.get(path).map(|entry| entry.stat.stamp())
    }

    pub fn versions(&self) -> impl Iterator<Item = (&str, FileVersion)> {
        self.index.iter().map(|(path, entry)| (path.as_str(), entry.version()))
    }

    /// The content of a file that the mirror or an unaccepted scan has.
    pub fn content(&self, hash: &BlobHash) -> io::Result<Option<Vec<u8>>> {
        let db = self.db.lock();
        let found = db.query_row("SELECT bytes FROM contents WHERE hash = ?", [hash.as_str()], |row| row.get(0));
        let bytes: Option<Vec<u8>> = found.optional().map_err(io::Error::other)?;
        Ok(bytes.filter(|bytes| digest(bytes) == hash.as_str()))
    }

    /// Compares the folder with the mirror, and copies the new contents. A first scan reports no changes.
    pub fn scan(&mut self, tree: &Tree) -> io::Result<Scan> {
        let mut scan = Scan { changes: Vec::new(), updates: BTreeMap::new(), began: SystemTime::now() };
        let dir = Dir::open_ambient_dir(&tree.folder, cap_std::ambient_authority())?;
        self.walks += 1;
        let differing = Mutex::new(Vec::new());
        tree.walk(self.index.len(), |path, stat| {
            let known = self.index.get(path).inspect(|known| known.last_seen.store(self.walks, Relaxed));
            if known.is_none_or(|known| known.stat != stat || known.is_racy) {
                differing.lock().push((path.to_owned(), stat));
            }
        })?;
        for (path, known) in self.index.iter().filter(|(_, known)| known.last_seen.load(Relaxed) != self.walks) {
            // What is still there has only become ignored.
            if super::restore::stamp_at(&tree.folder, path).is_none() {
                let before = Some(known.version());
                scan.changes.push(FileChange { path: path.clone(), before, after: None, uncertain: false });
            }
            scan.updates.insert(path.clone(), None);
        }
        self.read_differing(&dir, differing.into_inner(), &mut scan).map_err(io::Error::other)?;
        if self.position.is_none() {
            scan.changes.clear();
        }
        self.set_aside_older_files(&mut scan);
        scan.changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(scan)
    }

    fn read_differing(&self, dir: &Dir, differing: Vec<(String, Stat)>, scan: &mut Scan) -> rusqlite::Result<()> {
        let mut db = self.db.lock();
        let tx = db.transaction()?;
        for (path, stat) in differing {
            let known = self.index.get(&path);
            let content = read_content(dir, &path, &stat);
            let hash = content.as_deref().map(digest).map(BlobHash::new);
            if let Some(hash) = hash.as_ref().filter(|hash| known.is_none_or(|known| known.hash.as_ref() != Some(hash)))
            {
                tx.prepare_cached("INSERT OR IGNORE INTO contents VALUES (?, ?)")?
                    .execute(params![hash.as_str(), content])?;
            }
            let is_racy = hash.is_some() && stat.changed > nanoseconds(scan.began) - RACY_NANOSECONDS;
            let base = known.and_then(|known| known.base.clone());
            let entry = Indexed { stat, hash, base, is_racy, last_seen: AtomicU32::new(self.walks) };
            let (before, after) = (known.map(Indexed::version), Some(entry.version()));
            if !is_same(before.as_ref(), after.as_ref()) {
                scan.changes.push(FileChange { path: path.clone(), before, after, uncertain: false });
            } else if is_racy && known.is_some_and(|known| known.stat == stat) {
                continue;
            }
            scan.updates.insert(path, Some(entry));
        }
        tx.commit()
    }

    /// A file can be new to the mirror and yet older than its last scan: it was ignored until now, or was moved in from
    /// elsewhere. Undoing that addition would delete the only copy.
    fn set_aside_older_files(&self, scan: &mut Scan) {
        let last_scan = nanoseconds(self.scanned_at) - CLOCK_LAG_NANOSECONDS;
        let have_rules_changed = scan.changes.iter().any(|change| change.path.rsplit('/').next() == Some(".gitignore"));
        let known_inodes: HashSet<_> =
            scan.updates.keys().filter_map(|path| Some(self.index.get(path)?.stat.inode)).collect();
        scan.changes.retain_mut(|change| {
            let is_older = |stat: &Stat| {
                stat.kind != EntryKind::Folder && stat.born < last_scan && !known_inodes.contains(&stat.inode)
            };
            let added = scan.updates.get(&change.path).and_then(Option::as_ref).filter(|_| change.before.is_none());
            let Some(stat) = added.map(|entry| entry.stat).filter(is_older) else { return true };
            change.uncertain = true;
            !(have_rules_changed && stat.changed < last_scan)
        });
    }

    /// Makes the scan the mirror's state. Its changes are in the log by `position`, if that is given.
    pub fn accept(&mut self, scan: Scan, position: Option<Position>) -> io::Result<()> {
        if !scan.updates.is_empty() || position.is_some() {
            self.write(&scan, position).map_err(io::Error::other)?;
        }
        for (path, entry) in scan.updates {
            match entry {
                Some(entry) => self.index.insert(path, entry),
                None => self.index.remove(&path),
            };
        }
        self.position = position.or(self.position);
        self.scanned_at = scan.began;
        rustix::fs::utimensat(rustix::fs::CWD, &self.file, &timestamps(scan.began), rustix::fs::AtFlags::empty())?;
        Ok(())
    }

    fn write(&self, scan: &Scan, position: Option<Position>) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        const DELETE_IF_UNUSED: &str =
            "DELETE FROM contents WHERE hash = ?1 AND NOT EXISTS (SELECT 1 FROM entries WHERE hash = ?1)";
        let mut db = self.db.lock();
        let tx = db.transaction()?;
        for (path, entry) in &scan.updates {
            match entry {
                Some(entry) => tx.prepare_cached("REPLACE INTO entries VALUES (?, ?, ?)")?.execute(params![
                    path,
                    entry.hash.as_ref().map(BlobHash::as_str),
                    serde_json::to_string(entry)?
                ])?,
                None => tx.prepare_cached("DELETE FROM entries WHERE path = ?")?.execute([path])?,
            };
        }
        for old in scan.updates.keys().filter_map(|path| self.index.get(path)?.hash.as_ref()) {
            tx.prepare_cached(DELETE_IF_UNUSED)?.execute([old.as_str()])?;
        }
        match (position, self.position) {
            (Some(position), None) => tx.execute("INSERT INTO progress VALUES (?1, ?1)", [position.0])?,
            (Some(position), Some(_)) => tx.execute("UPDATE progress SET position = ?", [position.0])?,
            (None, _) => 0,
        };
        Ok(tx.commit()?)
    }
}

fn timestamps(time: SystemTime) -> rustix::fs::Timestamps {
    let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    let time = rustix::fs::Timespec { tv_sec: since.as_secs().cast_signed(), tv_nsec: since.subsec_nanos().into() };
    rustix::fs::Timestamps { last_access: time, last_modification: time }
}

/// `None` for a folder, and for what is too large or cannot be read. The path cannot lead out of `dir`, even if it has
/// become a link since it was listed.
pub(super) fn read_content(dir: &Dir, path: &str, stat: &Stat) -> Option<Vec<u8>> {
    match stat.kind {
        EntryKind::Link => Some(dir.read_link_contents(path).ok()?.into_os_string().into_vec()),
        EntryKind::File if stat.size <= MAX_FILE_BYTES => {
            // It may have become a pipe, and opening one would wait for ever.
            let no_waiting = rustix::fs::OFlags::NONBLOCK.bits().cast_signed();
            let file = dir.open_with(path, OpenOptions::new().read(true).custom_flags(no_waiting)).ok()?;
            let mut bytes = Vec::with_capacity(stat.size as usize);
            (file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).ok()? as u64 <= MAX_FILE_BYTES).then_some(bytes)
        }
        EntryKind::File | EntryKind::Folder => None,
    }
}
