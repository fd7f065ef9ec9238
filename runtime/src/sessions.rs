//! Commands on sessions.

use studio_domain::SessionKey;
use studio_domain::grant::{Grant, GrantCommand};
use studio_domain::session::{Session, SessionCommand};
use studio_store::{Commit, Origin, new_id};

use crate::{Result, Studio};

/// For each field, `None` leaves it as it is and `Some(None)` clears it.
#[derive(Debug, Default)]
pub struct SessionChanges {
    pub title: Option<Option<String>>,
    pub model: Option<Option<String>>,
}

impl Studio {
    pub async fn create_session(
        &self,
        origin: &Origin,
        key: Option<SessionKey>,
        title: Option<String>,
        model: Option<String>,
    ) -> Result<Commit> {
        let create = SessionCommand::Create { title, model: model.clone() };
        let decide = |mut change: studio_store::Change| async {
            self.require_model(model.as_deref()).await?;
            let mut session = match &key {
                Some(key) => change.load(Session::stream(key)).await?,
                None => change.create(Session::stream(&SessionKey::new(new_id()))),
            };
            change.decide(&mut session, create.clone()).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    pub async fn change_session(&self, origin: &Origin, key: &SessionKey, changes: &SessionChanges) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            let mut session = change.load(Session::stream(key)).await?;
            session.require_open()?;
            if let Some(title) = changes.title.clone() {
                change.decide(&mut session, SessionCommand::Rename { title }).await?;
            }
            if let Some(model) = changes.model.clone() {
                self.require_model(model.as_deref()).await?;
                change.decide(&mut session, SessionCommand::ChooseModel { model }).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Its grants end with it. Its runs notice, and stop.
    pub async fn delete_session(&self, origin: &Origin, key: &SessionKey) -> Result<Commit> {
        let decide = |mut change: studio_store::Change| async {
            change.execute(Session::stream(key), SessionCommand::Delete).await?;
            let grants = self.projections.read().await?.grants(Some(key)).await?;
            for own in grants.iter().filter(|grant| grant.session_key.is_some()) {
                let mut grant = change.load(Grant::stream(&own.id, Some(key))).await?;
                if grant.is_in_force() {
                    change.decide(&mut grant, GrantCommand::Revoke).await?;
                }
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }
}
