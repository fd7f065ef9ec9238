//! Whom a bot's message is from.

use studio_domain::access::role::Role;
use studio_domain::access::visibility::Resource;
use studio_domain::{Actor, SessionKey, UserId, localized};
use studio_messaging::IncomingMessage;

use super::Bot;
use super::outbound::Notice;
use crate::access::{bot_accounts, people};
use crate::{Context, Principal, Result};

const LINK_COMMAND: &str = "link";

pub(super) struct Sender {
    pub ctx: Context,
    pub actor: Actor,
}

/// The sender as the log names them if they have linked no account: their id on the platform, with their handle then.
pub(super) fn unlinked_actor(IncomingMessage { user, handle, .. }: &IncomingMessage) -> Actor {
    let is_plain =
        |handle: &&String| handle.len() <= 32 && handle.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    Actor::new(handle.as_ref().filter(is_plain).map_or(user.clone(), |handle| format!("{user} (@{handle})")))
}

/// A linked account acts as its user. While the first owner is alone, any other that the bot's settings admit acts as
/// them. `None` is someone who may not use the bot.
pub(super) async fn identify(bot: &Bot, incoming: &IncomingMessage) -> Result<Option<Sender>> {
    let platform = incoming.user.split(':').next().unwrap_or_default();
    let (user, actor) = match bot_accounts::user_of(&bot.ctx, &incoming.user).await? {
        Some(user) => (user.clone(), Actor::person_on(&user, platform)),
        None if bot.settings()?.0.allows(&incoming.chat, &incoming.user) && people::is_alone(&bot.ctx).await? => {
            (UserId::first_owner(), unlinked_actor(incoming))
        }
        None => return Ok(None),
    };
    let person = people::find(&bot.ctx, &user).await?.filter(|person| person.role >= Role::Member);
    Ok(person.map(|person| Sender { ctx: bot.ctx.acting_as(Principal::Person(person.into())), actor }))
}

/// Whether the bot may still post a session's turns for this sender, who is an account or the actor of a linked one.
pub(super) async fn may_read(bot: &Bot, chat: &str, sender: &str, session: &SessionKey) -> Result<bool> {
    let Some(user) = bot_accounts::user_of(&bot.ctx, sender).await?.or(Actor::new(sender).user_id()) else {
        return Ok(bot.settings()?.0.allows(chat, sender));
    };
    let Some(person) = people::find(&bot.ctx, &user).await? else { return Ok(false) };
    let theirs = bot.ctx.acting_as(Principal::Person(person.into()));
    Ok(theirs.read().await?.without_timeout().access_to(&Resource::session(session)).await?.is_some())
}

/// The code, if the message asks for its sender's account to be linked.
pub(super) fn link_code<'a>(bot: &Bot, incoming: &'a IncomingMessage) -> Option<&'a str> {
    let (command, code) = incoming.text.trim().strip_prefix(bot.platform.prefix())?.split_once(char::is_whitespace)?;
    command.eq_ignore_ascii_case(LINK_COMMAND).then_some(code)
}

pub(super) async fn link(bot: &Bot, incoming: &IncomingMessage, code: &str) -> Result<Notice> {
    let name = bot_accounts::link(&bot.ctx, code, &incoming.user, incoming.handle.as_deref()).await?;
    Ok(Notice::plain(localized!(bot.language(), "This account now acts as `{name}`.", name)))
}
