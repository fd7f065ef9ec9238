//! Reading a revision, and putting it back.

use studio_domain::revision::{Revision, Revisions};
use studio_domain::{Position, Refusal};
use studio_host::{config, text, tracked};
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

impl Studio {
    pub async fn revision(&self, id: Position) -> Result<RevisionRow> {
        Ok(self.projections.read().await?.get(&id.to_string()).await?.ok_or_else(Revisions::not_found)?)
    }

    async fn bytes_of(&self, revision: &Revision) -> Result<Option<Vec<u8>>> {
        Ok(if let Some(blob) = &revision.blob { self.store.blob(blob).await? } else { None })
    }

    pub async fn contents(&self, row: &RevisionRow) -> Result<Contents> {
        let earlier = Page { before: Some(row.position), limit: 1 };
        let before = match self.projections.read().await?.revisions_of(&row.file, earlier).await?.pop() {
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

    async fn home_with(&self, revision: &Revision) -> Result<Option<Home>> {
        Ok(self.homes().await?.into_iter().find(|home| home.lineage == revision.lineage))
    }

    /// The config's secrets that restoring this revision, whose text is given, would leave empty or take out.
    pub async fn secrets_lost_by(&self, revision: &Revision, text: Option<String>) -> Result<Vec<String>> {
        let Some(text) = text.filter(|_| revision.path == config::FILE) else { return Ok(Vec::new()) };
        let Some(home) = self.home_with(revision).await? else { return Ok(Vec::new()) };
        home.look(move |home| config::lost_by(&home.folder, &text)).await
    }

    /// It is refused if it would lose a secret of the config that is not in `may_lose`. Gives those that it has lost.
    pub async fn restore(&self, origin: &Origin, id: Position, may_lose: Vec<String>) -> Result<Enacted<Vec<String>>> {
        let RevisionRow { revision, file, .. } = self.revision(id).await?;
        if revision.is_erased() || file != file_id(&revision.lineage, &revision.path) {
            return Err(Refusal::Conflict("this revision has been erased".into()).into());
        }
        let home = self.home_with(&revision).await?;
        let home = home.ok_or_else(|| Refusal::NotFound("the profile that had this file is gone".into()))?;
        let bytes = self.bytes_of(&revision).await?;
        if bytes.is_none() && revision.blob.is_some() {
            return Err(Error::Internal(format!("revision {id} has lost its content")));
        }
        let put_back = move |home: &Home| {
            let missing = tracked::restore(&home.folder, &revision.path, bytes.as_deref(), &may_lose)?;
            Ok(Deed { restores: Some(id), ..Deed::new(missing, None) })
        };
        let enacted = self.change_home(origin, &home, put_back).await?;
        self.reconnect_to(studio_domain::backend::DEFAULT).await;
        Ok(enacted)
    }
}
