//! Keeping a chat's versions together. One of them is current: it is listed, and has the chat's title, marks and tags.

use std::collections::BTreeSet;

use studio_domain::SessionKey;
use studio_domain::chat::run::{Run, RunCommand};
use studio_domain::chat::session::{Session, SessionCommand, SessionEventType};
use studio_store::{Change, CommandOrigin, Commit, Loaded};

use crate::{Context, Error, Result};

/// These sessions and their chats' other versions. The change starts again if a version is added meanwhile.
pub(crate) async fn with_other_versions(
    ctx: &Context,
    change: &mut Change,
    keys: &[SessionKey],
) -> Result<BTreeSet<SessionKey>> {
    let reader = ctx.read().await?;
    change.expect_at_most(0, SessionEventType::Versioned, reader.position);
    let mut all: BTreeSet<_> = keys.iter().cloned().collect();
    for key in keys {
        all.extend(reader.chat_versions(key).await?.0.into_iter().map(|row| row.key));
    }
    Ok(all)
}

/// Stops the open turns of all of a chat's versions, so that none goes on working out of sight.
pub(crate) async fn stop_turns(ctx: &Context, change: &mut Change, key: &SessionKey) -> Result<()> {
    let reader = ctx.read().await?;
    for version in reader.chat_versions(key).await?.0.iter().filter(|version| version.open_runs > 0) {
        for run in reader.open_runs(Some(&version.key)).await? {
            change.execute(Run::stream(&run.id, &version.key), RunCommand::Stop).await?;
        }
    }
    Ok(())
}

/// The current version of each of these sessions' chats. A key that names no session is kept.
pub(crate) async fn current_versions(ctx: &Context, keys: &[SessionKey]) -> Result<BTreeSet<SessionKey>> {
    let reader = ctx.read().await?;
    let mut current = BTreeSet::new();
    for key in keys {
        let versions = reader.chat_versions(key).await?.0;
        current.insert(versions.into_iter().find(|row| !row.is_superseded).map_or_else(|| key.clone(), |row| row.key));
    }
    Ok(current)
}

pub async fn make_current(ctx: &Context, origin: &CommandOrigin, key: &SessionKey) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let mut session = change.load(Session::stream(key)).await?;
        session.require_open()?;
        bring_back(ctx, &mut change, key, &mut session).await?;
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}

/// Makes a session its chat's current version, if it is not.
pub(crate) async fn bring_back(
    ctx: &Context,
    change: &mut Change,
    key: &SessionKey,
    session: &mut Loaded<Session>,
) -> Result<()> {
    if let Some(chat) = session.chat.clone().filter(|_| session.is_superseded && !session.is_deleted()) {
        take_over(ctx, change, &chat, key, session).await?;
    }
    Ok(())
}

/// Has the session take the place of the chat's current version.
pub(crate) async fn take_over(
    ctx: &Context,
    change: &mut Change,
    chat: &SessionKey,
    key: &SessionKey,
    session: &mut Loaded<Session>,
) -> Result<()> {
    for other in
        with_other_versions(ctx, change, std::slice::from_ref(chat)).await?.iter().filter(|other| *other != key)
    {
        let mut other = change.load(Session::stream(other)).await?;
        if other.is_superseded {
            continue;
        }
        change.decide(&mut other, SessionCommand::Supersede { chat: chat.clone() }).await?;
        for command in [
            SessionCommand::Rename { title: other.title().map(str::to_owned) },
            SessionCommand::Pin(other.pinned),
            SessionCommand::Archive(other.archived),
            SessionCommand::Tag(other.tags.clone()),
        ] {
            change.decide(session, command).await?;
        }
    }
    Ok(change.decide(session, SessionCommand::MakeCurrent).await?)
}
