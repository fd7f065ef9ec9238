//! Commands on sessions.

use std::time::Duration;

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
        let decide = |mut change: studio_store::Change| async {
            self.require_model(model.as_deref()).await?;
            let (mut session, alias) = match &key {
                Some(key) => (change.load(Session::stream(key)).await?, self.alias_for(key).await),
                None => (change.create(Session::stream(&SessionKey::new(new_id()))), None),
            };
            change
                .decide(&mut session, SessionCommand::Create { title: title.clone(), model: model.clone(), alias })
                .await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// A key that a caller chose may name one of the gateway's own sessions, which Studio must not
    /// rename, write to or delete. Unless the gateway says that the key is free, it gets another name.
    pub(crate) async fn alias_for(&self, key: &SessionKey) -> Option<String> {
        let is_taken = async { self.connection().await.backend()?.has(key.as_str()).await };
        (tokio::time::timeout(Duration::from_secs(3), is_taken).await != Ok(Ok(false))).then(new_id)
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
