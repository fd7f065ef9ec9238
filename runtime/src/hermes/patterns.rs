//! Patterns and corrections, which are the entries of the agent's notes in `memories/MEMORY.md`.

use studio_domain::backends::backend;
use studio_domain::chat::session::{Session, SessionCommand};
use studio_domain::{CommandError, SessionKey, problem};
use studio_host::hermes::memory::{self, Memory, MemoryEntry};
use studio_store::{Change, CommandOrigin, Commit};

use super::homes::{self, Home};
use crate::effects::{self, EffectResult};
use crate::{Context, Result};

pub struct Patterns {
    pub entries: Vec<MemoryEntry>,
    pub used_chars: usize,
    pub max_chars: u64,
}

pub async fn list(home: &Home) -> Result<Patterns> {
    home.read(|home| {
        let memory = Memory::in_home(&home.folder)?;
        let notes = memory.notes()?;
        Ok(Patterns {
            entries: memory::entries(&notes),
            used_chars: notes.trim().chars().count(),
            max_chars: memory.limit(memory::NOTES_PATH).unwrap_or_default(),
        })
    })
    .await
}

pub async fn add(
    ctx: &Context,
    origin: &CommandOrigin,
    home: &Home,
    text: &str,
    is_correction: bool,
) -> Result<(Commit, MemoryEntry)> {
    let (part, entry) = Memory::entry_for(text, is_correction)?;
    let add = move |home: &Home| Ok(EffectResult::new(Memory::in_home(&home.folder)?.add_entry(&part)?, None));
    Ok((effects::change_home(ctx, origin, home, add).await?.commit, entry))
}

pub async fn remove(ctx: &Context, origin: &CommandOrigin, home: &Home, id: String) -> Result<Commit> {
    let remove = move |home: &Home| Ok(EffectResult::new(Memory::in_home(&home.folder)?.remove_entry(&id)?, None));
    Ok(effects::change_home(ctx, origin, home, remove).await?.commit)
}

/// Applies a pattern to a session's turns, or stops applying it.
pub async fn set_applied(
    ctx: &Context,
    origin: &CommandOrigin,
    key: &SessionKey,
    id: &str,
    applied: bool,
) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut session = change.load(Session::stream(key)).await?;
        change.decide(&mut session, SessionCommand::ApplyPattern { id: id.to_owned(), applied }).await?;
        if !applied {
            return Ok(change);
        }
        let home = homes::find(ctx, backend::profile_of(session.backend())).await?;
        let notes = home.read(|home| Memory::in_home(&home.folder)?.notes()).await?;
        if !memory::entries(&notes).iter().any(|entry| entry.id == id && !entry.is_correction) {
            return Err(CommandError::NotFound(problem::no_such_pattern_in_profile()).into());
        }
        Ok(change)
    };
    ctx.store().commit(origin, decide).await
}
