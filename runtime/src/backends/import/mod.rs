//! Imports the conversations that Hermes had outside Studio. A session's name at backends is derived from its origin,
//! and its stream records how far it has been read, so nothing is imported twice.

mod outside_turns;
mod profiles;
pub(crate) mod record;
pub mod state_file;

use std::collections::HashMap;
use std::time::Duration;

use sha2::{Digest, Sha256};
use studio_agents::{Backend, ListedSession};
use studio_domain::backends::backend;
use studio_domain::chat::session::{Session, SessionEventType};
use studio_domain::{Millis, SessionKey};
use studio_projections::chat::sessions::SessionRow;
use studio_store::Filter;

use super::connection::monitor;
use crate::cluster::leader;
use crate::{Context, Result};

const INTERVAL: Duration = Duration::from_secs(8);

pub(crate) async fn run_importer(ctx: Context, backend: String) {
    let importer = || async {
        let from_gateway = Importer { ctx: &ctx, backend: &backend, up_to_date: HashMap::new() }.run();
        if backend == backend::DEFAULT {
            tokio::try_join!(from_gateway, profiles::run_profile_importer(&ctx)).map(drop)
        } else {
            from_gateway.await
        }
    };
    leader::run_as_leader(&ctx, &format!("{backend} importer"), importer).await;
}

struct Importer<'a> {
    ctx: &'a Context,
    backend: &'a str,
    /// By id, each conversation's state when it was last fully imported.
    up_to_date: HashMap<String, ConversationState>,
}

/// What the listing says of a conversation. When this changes, there may be more to import.
#[derive(PartialEq)]
struct ConversationState {
    active_at: Millis,
    message_count: Option<u64>,
    has_title: bool,
}

fn state_of(listed: &ListedSession) -> ConversationState {
    ConversationState {
        active_at: listed.active_at(),
        message_count: listed.message_count,
        has_title: listed.title().is_some(),
    }
}

/// The name of an imported session at backends. It depends on the conversation's id and start time, so two backends
/// that point at one gateway agree on it, while equal ids on two gateways do not clash. Turns that are sent from Studio
/// go to a copy with this name, and leave the original alone.
fn backend_name_for(listed: &ListedSession) -> String {
    let digest = Sha256::digest(format!("{} {}", listed.started_at().0, listed.root()));
    let bytes = std::array::from_fn(|index| digest[index]);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().to_string()
}

/// The key is Hermes's own id if that is free, because scripts and 1.20's crews know the conversation by it.
async fn session_key_for(ctx: &Context, listed: &ListedSession) -> Result<SessionKey> {
    let reader = ctx.read().await?.without_timeout();
    let name = backend_name_for(listed);
    Ok(match (reader.session_by_backend_name(&name).await?, SessionKey::parse(listed.root())) {
        (Some(known), _) => known.key,
        (None, Ok(id))
            if reader.get::<SessionRow>(id.as_str()).await?.is_none_or(|row| row.alias.as_ref() == Some(&name)) =>
        {
            id
        }
        _ => SessionKey::new(name),
    })
}

/// Imports one conversation now, and returns its session's key.
pub(crate) async fn import_conversation(
    ctx: &Context,
    id: &str,
    backend: &dyn Backend,
    listed: &ListedSession,
) -> Result<SessionKey> {
    let key = session_key_for(ctx, listed).await?;
    if !ctx.store().load(Session::stream(&key)).await?.is_deleted() {
        record::catch_up(ctx, id, backend, listed, &key).await?;
    }
    Ok(key)
}

impl Importer<'_> {
    async fn run(mut self) -> Result<()> {
        loop {
            if let Ok(backend) = monitor::connection_to(self.ctx, self.backend).await.backend() {
                // Oldest first, so that the list of sessions ends up in their order.
                for listed in self.changed(backend.as_ref()).await.iter().rev() {
                    match self.import_changes(backend.as_ref(), listed).await {
                        Ok(true) => drop(self.up_to_date.insert(listed.id.clone(), state_of(listed))),
                        Ok(false) => {}
                        Err(error) => tracing::warn!("conversation {} could not be imported: {error}", listed.id),
                    }
                }
            }
            tokio::time::sleep(INTERVAL).await;
        }
    }

    /// The conversations that have changed. The list is sorted by latest activity, so it is read only until a page ends
    /// with an unchanged one.
    async fn changed(&self, backend: &dyn Backend) -> Vec<ListedSession> {
        let is_changed = |listed: &ListedSession| self.up_to_date.get(&listed.id) != Some(&state_of(listed));
        let mut changed = backend.conversations(&is_changed).await.unwrap_or_default();
        changed.retain(is_changed);
        changed
    }

    /// Returns false if the conversation is not fully imported yet.
    async fn import_changes(&self, backend: &dyn Backend, listed: &ListedSession) -> Result<bool> {
        match import_status(self.ctx, listed).await? {
            // After a restart, conversations that Studio was the last to use are not read again.
            ImportStatus::StudioCopy(session)
                if self.up_to_date.contains_key(&listed.id) || listed.active_at() > session.updated_at =>
            {
                outside_turns::catch_up(self.ctx, self.backend, backend, listed, &session.key).await
            }
            ImportStatus::StudioCopy(_) | ImportStatus::UpToDate => Ok(true),
            ImportStatus::External(key) => record::catch_up(self.ctx, self.backend, backend, listed, &key).await,
        }
    }
}

enum ImportStatus {
    /// The conversation is the backend's copy of this Studio session.
    StudioCopy(Box<SessionRow>),
    /// The conversation began outside Studio, and has something to import under this key.
    External(SessionKey),
    UpToDate,
}

async fn import_status(ctx: &Context, listed: &ListedSession) -> Result<ImportStatus> {
    if listed.message_count == Some(0) {
        return Ok(ImportStatus::UpToDate);
    }
    let reader = ctx.read().await?.without_timeout();
    let key = session_key_for(ctx, listed).await?;
    let find_session = async |name| reader.session_by_backend_name(Session::base_name_of(name)).await;
    if let Some(session) = find_session(listed.root()).await? {
        return Ok(if session.deleted { ImportStatus::UpToDate } else { ImportStatus::StudioCopy(Box::new(session)) });
    }
    let is_branch_of_ours = match &listed.parent_session_id {
        Some(parent) => find_session(parent).await?.is_some(),
        None => false,
    };
    let is_done = |row: SessionRow| {
        let is_read = row.import.is_some_and(|import| import.active_at >= listed.active_at());
        row.deleted || (is_read && (row.title.is_some() || listed.title().is_none()))
    };
    let is_up_to_date = is_branch_of_ours
        || reader.get(key.as_str()).await?.is_some_and(is_done)
        || is_from_studio_program(ctx, listed).await?;
    Ok(if is_up_to_date { ImportStatus::UpToDate } else { ImportStatus::External(key) })
}

/// Whether Hermes had this conversation as Studio's ACP agent or command-line backend. It lists those beside its other
/// conversations.
async fn is_from_studio_program(ctx: &Context, listed: &ListedSession) -> Result<bool> {
    let source = listed.source.as_deref().unwrap_or_default();
    if source != "acp" && source != ctx.config().command_line.source_tag {
        return Ok(false);
    }
    let contains = Some(if source == "acp" { listed.root() } else { backend::COMMAND_LINE }.to_owned());
    let bindings = Filter { event_types: vec![SessionEventType::Bound.into()], contains, ..Filter::default() };
    Ok(!ctx.store().read(&bindings, 1).await?.is_empty())
}
