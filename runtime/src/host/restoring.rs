//! Reading a revision, putting it back, and undoing it.

use std::io;

use studio_domain::revision::{Kind, Revision, Revisions};
use studio_domain::{Position, Refusal};
use studio_host::skills::Skills;
use studio_host::{config, text, tracked, undo};
use studio_projections::Page;
use studio_projections::revisions::RevisionRow;
use studio_store::Origin;

use super::revisions::file_id;
use super::{Deed, Enacted, Home, on_disk};
use crate::{Error, Result, Studio};

pub struct Contents {
    /// `None` for a deletion, and for what has been erased.
    pub text: Option<String>,
    /// From the revision before.
    pub diff: String,
}

#[derive(Clone, Copy)]
pub enum Reversal {
    /// Makes the file what the revision left.
    Restore,
    /// Takes out what the revision changed, and keeps later changes.
    Undo,
}

/// What a reversal would do to the file as it is now.
pub struct Prospect {
    /// Why it cannot be done.
    pub obstacle: Option<String>,
    /// The config's secrets that it would leave empty or take out.
    pub lost_secrets: Vec<String>,
}

/// A file's bytes, or `None` where there is no file.
type Content = Option<Vec<u8>>;

/// A reversal with the contents that it needs.
struct Plan {
    path: String,
    /// What the file is to be again, and the revision that has that.
    wanted: (Content, Option<Position>),
    /// For an undo, what the change left.
    undone: Option<Content>,
}

impl Plan {
    /// What the file becomes, with the revision that it then is the same as.
    fn outcome(&self, home: &Home) -> io::Result<(Content, Option<Position>)> {
        let refused = |why: &str| io::Error::other(format!("{} {why}", self.path));
        let now = match tracked::current(&home.folder, &self.path) {
            // A file that is damaged can still be replaced.
            Err(_) if self.undone.is_none() => return Ok(self.wanted.clone()),
            now => now?.map(|bytes| bytes.to_vec()),
        };
        if now == self.wanted.0 {
            return Err(refused("is like that already"));
        }
        let Some(undone) = self.undone.as_ref().filter(|undone| **undone != now) else {
            return Ok(self.wanted.clone());
        };
        let Some(now) = now else { return Err(refused("has been deleted since; undo that first")) };
        let read = |bytes: Option<&[u8]>| bytes.and_then(text::decode).unwrap_or_default();
        let [before, after, current] = [self.wanted.0.as_deref(), undone.as_deref(), Some(&now[..])].map(read);
        match undo::without_change(&self.path, &before, &after, &current)? {
            merged if merged == current => Err(refused("no longer has this change")),
            merged => Ok((Some(text::encode_like(&now, &merged)), None)),
        }
    }
}

impl Studio {
    pub async fn revision(&self, id: Position) -> Result<RevisionRow> {
        Ok(self.projections.read().await?.get(&id.to_string()).await?.ok_or_else(Revisions::not_found)?)
    }

    async fn bytes_of(&self, revision: &Revision) -> Result<Content> {
        Ok(if let Some(blob) = &revision.blob { self.store.blob(blob).await? } else { None })
    }

    async fn revision_before(&self, row: &RevisionRow) -> Result<Option<RevisionRow>> {
        let earlier = Page { before: Some(row.position), limit: 1 };
        Ok(self.projections.read().await?.revisions_of(&row.file, earlier).await?.pop())
    }

    pub async fn contents(&self, row: &RevisionRow) -> Result<Contents> {
        let before = match self.revision_before(row).await? {
            Some(earlier) => self.bytes_of(&earlier.revision).await?,
            None => None,
        };
        let (after, is_erased) = (self.bytes_of(&row.revision).await?, row.revision.is_erased());
        on_disk(move || {
            let [before, text] = [before, after].map(|bytes| text::decode(&bytes?));
            let diff = if is_erased {
                String::new()
            } else {
                tracked::diff(&before.unwrap_or_default(), text.as_deref().unwrap_or_default())
            };
            Ok(Contents { text, diff })
        })
        .await
    }

    async fn whole_content(&self, row: &RevisionRow, if_erased: &str) -> Result<Content> {
        let RevisionRow { revision, file, position, .. } = row;
        if revision.is_erased() || *file != file_id(&revision.lineage, &revision.path) {
            return Err(Refusal::Conflict(if_erased.into()).into());
        }
        match self.bytes_of(revision).await? {
            None if revision.blob.is_some() => {
                Err(Error::Internal(format!("revision {position} has lost its content")))
            }
            bytes => Ok(bytes),
        }
    }

    async fn plan(&self, row: &RevisionRow, reversal: Reversal) -> Result<(Home, Plan)> {
        let (own, path) = (self.whole_content(row, "this revision has been erased").await?, row.revision.path.clone());
        let home = self.homes().await?.into_iter().find(|home| home.lineage == row.revision.lineage);
        let home = home.ok_or_else(|| Refusal::NotFound("the profile that had this file is gone".into()))?;
        let wanted = match (reversal, &row.revision.kind) {
            (Reversal::Restore, _) => {
                return Ok((home, Plan { path, wanted: (own, Some(row.position)), undone: None }));
            }
            (Reversal::Undo, Kind::Created) => (None, None),
            (Reversal::Undo, _) => {
                let first = || Refusal::Conflict("this is the file as it was first found, and not a change".into());
                let earlier = self.revision_before(row).await?.ok_or_else(first)?;
                (self.whole_content(&earlier, "the revision before it has been erased").await?, Some(earlier.position))
            }
        };
        Ok((home, Plan { path, wanted, undone: Some(own) }))
    }

    pub async fn prospect(&self, row: &RevisionRow, reversal: Reversal) -> Result<Prospect> {
        let losses = async {
            let (home, plan) = self.plan(row, reversal).await?;
            let look = move |home: &Home| match plan.outcome(home)?.0 {
                Some(bytes) if plan.path == config::FILE => {
                    config::lost_by(&home.folder, &String::from_utf8_lossy(&bytes))
                }
                _ => Ok(Vec::new()),
            };
            home.look(look).await
        };
        match losses.await {
            Ok(lost_secrets) => Ok(Prospect { obstacle: None, lost_secrets }),
            Err(Error::Store(studio_store::Error::Refused(why))) => {
                Ok(Prospect { obstacle: Some(why.to_string()), lost_secrets: Vec::new() })
            }
            Err(error) => Err(error),
        }
    }

    /// It is refused if it would change nothing, or lose a secret of the config that is not in `may_lose`.
    /// Gives the secrets that it has lost.
    pub async fn reverse(
        &self,
        origin: &Origin,
        id: Position,
        reversal: Reversal,
        may_lose: Vec<String>,
    ) -> Result<Enacted<Vec<String>>> {
        let (home, plan) = self.plan(&self.revision(id).await?, reversal).await?;
        let put_back = move |home: &Home| {
            let (bytes, restores) = plan.outcome(home)?;
            let write = || tracked::restore(&home.folder, &plan.path, bytes.as_deref(), &may_lose);
            let lost = Skills::in_home(&home.folder)?.keeping_disabled(&plan.path, write)?;
            Ok(Deed { restores, ..Deed::new(lost, None) })
        };
        let enacted = self.change_home(origin, &home, put_back).await?;
        self.reconnect_to(studio_domain::backend::DEFAULT).await;
        Ok(enacted)
    }
}
