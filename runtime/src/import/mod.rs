//! Brings in the conversations that Hermes had elsewhere. A session's name at backends follows from its
//! origin, and its stream says how far it has been read, so nothing comes in twice.

pub(crate) mod heritage;
mod profiles;
mod record;
mod rejoin;
mod state_file;

use std::collections::HashMap;
use std::time::Duration;

use sha2::{Digest, Sha256};
use studio_agents::{Backend, Listed};
use studio_domain::session::Session;
use studio_domain::{Millis, SessionKey, backend};
use studio_projections::sessions::SessionRow;
use studio_store::Filter;

use crate::{Result, Studio};

const INTERVAL: Duration = Duration::from_secs(8);

pub(crate) async fn follow(studio: Studio, backend: String) {
    let importer = || async {
        let from_gateway = Importer { studio: &studio, backend: &backend, settled: HashMap::new() }.run();
        if backend == backend::DEFAULT {
            tokio::try_join!(from_gateway, profiles::follow(&studio)).map(drop)
        } else {
            from_gateway.await
        }
    };
    studio.whenever_leased(&format!("{backend} importer"), importer).await;
}

struct Importer<'a> {
    studio: &'a Studio,
    backend: &'a str,
    /// How each conversation looked when there was nothing more to do for it.
    settled: HashMap<String, Look>,
}

type Look = (Millis, Option<u64>, bool);

fn look(listed: &Listed) -> Look {
    (listed.active_at(), listed.message_count, listed.title().is_some())
}

/// Two backends that are one gateway give the same name, and two gateways with one id do not. Turns that are had
/// here go to a copy of this name, and leave the original alone.
fn name_of(listed: &Listed) -> String {
    let digest = Sha256::digest(format!("{} {}", listed.started_at().0, listed.root()));
    let bytes = std::array::from_fn(|index| digest[index]);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string()
}

/// Hermes's own id if that is free, as scripts and the crews of 1.20 know it by that.
async fn key_of(studio: &Studio, listed: &Listed) -> Result<SessionKey> {
    let (reader, name) = (studio.projections.read().await?.patiently(), name_of(listed));
    Ok(match (reader.known_as(&name).await?, SessionKey::chosen(listed.root())) {
        (Some(known), _) => known.key,
        (None, Ok(id))
            if reader.get::<SessionRow>(id.as_str()).await?.is_none_or(|row| row.alias.as_ref() == Some(&name)) =>
        {
            id
        }
        _ => SessionKey::new(name),
    })
}

/// Reads one conversation now, and gives its session's key.
pub(crate) async fn bring(studio: &Studio, id: &str, backend: &dyn Backend, listed: &Listed) -> Result<SessionKey> {
    let key = key_of(studio, listed).await?;
    if !studio.store.load(Session::stream(&key)).await?.is_deleted() {
        record::catch_up(studio, id, backend, listed, &key).await?;
    }
    Ok(key)
}

impl Importer<'_> {
    async fn run(mut self) -> Result<()> {
        loop {
            if let Ok(backend) = self.studio.connection_to(self.backend).await.backend() {
                // Oldest first, so that the list of sessions ends up in their order.
                for listed in self.changed(backend.as_ref()).await.iter().rev() {
                    match self.bring_in(backend.as_ref(), listed).await {
                        Ok(true) => drop(self.settled.insert(listed.id.clone(), look(listed))),
                        Ok(false) => {}
                        Err(error) => tracing::warn!("conversation {} could not be imported: {error}", listed.id),
                    }
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    /// The list is by latest activity, so it is read until a page ends in one that has not changed.
    async fn changed(&self, backend: &dyn Backend) -> Vec<Listed> {
        let is_changed = |listed: &Listed| self.settled.get(&listed.id) != Some(&look(listed));
        let mut changed = backend.conversations(&is_changed).await.unwrap_or_default();
        changed.retain(is_changed);
        changed
    }

    /// False if there is more to come.
    async fn bring_in(&self, backend: &dyn Backend, listed: &Listed) -> Result<bool> {
        match standing(self.studio, listed).await? {
            // At a start, those that Studio was the last to use are not all read again.
            Standing::Own(own) if self.settled.contains_key(&listed.id) || listed.active_at() > own.updated_at => {
                rejoin::catch_up(self.studio, self.backend, backend, listed, &own.key).await
            }
            Standing::Own(_) | Standing::Settled => Ok(true),
            Standing::Foreign(key) => record::catch_up(self.studio, self.backend, backend, listed, &key).await,
        }
    }
}

enum Standing {
    /// It is the backend's copy of this session.
    Own(Box<SessionRow>),
    /// It has something to bring in, under this key.
    Foreign(SessionKey),
    Settled,
}

async fn standing(studio: &Studio, listed: &Listed) -> Result<Standing> {
    if listed.message_count == Some(0) {
        return Ok(Standing::Settled);
    }
    let (reader, key) = (studio.projections.read().await?.patiently(), key_of(studio, listed).await?);
    let known = async |name| reader.known_as(Session::name_of_copy(name)).await;
    if let Some(own) = known(listed.root()).await? {
        return Ok(if own.deleted { Standing::Settled } else { Standing::Own(Box::new(own)) });
    }
    let is_branch_of_ours = match &listed.parent_session_id {
        Some(parent) => known(parent).await?.is_some(),
        None => false,
    };
    let is_done = |row: SessionRow| {
        let is_read = row.import.is_some_and(|import| import.active_at >= listed.active_at());
        row.deleted || (is_read && (row.title.is_some() || listed.title().is_none()))
    };
    let is_settled = is_branch_of_ours
        || reader.get(key.as_str()).await?.is_some_and(is_done)
        || is_of_our_program(studio, listed).await?;
    Ok(if is_settled { Standing::Settled } else { Standing::Foreign(key) })
}

/// Hermes keeps what it does as Studio's ACP agent or command line beside its other conversations.
async fn is_of_our_program(studio: &Studio, listed: &Listed) -> Result<bool> {
    let source = listed.source.as_deref().unwrap_or_default();
    if source != "acp" && source != studio.config.command_line.source_tag {
        return Ok(false);
    }
    let contains = Some(if source == "acp" { listed.root() } else { backend::COMMAND_LINE }.to_owned());
    let bindings = Filter { event_types: vec!["session.bound".into()], contains, ..Filter::default() };
    Ok(!studio.store.read(&bindings, 1).await?.is_empty())
}
