//! Who can read a chat. What a turn finds becomes part of its chat, so it may find only what they all can see.

use studio_domain::access::visibility::{Holder, Resource};
use studio_domain::bots::bot_chat::{BotChatEvent, BotChatEventType, is_direct_message};
use studio_domain::{Event, ProjectId};
use studio_projections::chat::runs::RunRow;
use studio_store::Filter;

use super::people;
use crate::{Context, Result};

/// For each reader but the context's own person, all that a share can name to reach them.
pub(crate) struct OtherReaders(Vec<Vec<Holder>>);

impl OtherReaders {
    pub async fn of(ctx: &Context, run: &RunRow) -> Result<Self> {
        let chat = &run.session_key;
        // Studio does not know who is in a group, so they count as people who see nothing.
        let mut readers = Vec::from_iter(is_in_group(ctx, run).await?.then(Vec::new));
        if ctx.person().is_alone {
            return Ok(Self(readers));
        }
        for (holder, _) in ctx.read().await?.without_timeout().holders_of(&Resource::session(chat)).await? {
            let person = match holder.user_id() {
                Some(user) if user == ctx.person().id => continue,
                Some(user) => people::find(ctx, &user).await?,
                None => None,
            };
            readers.push(person.map_or_else(|| vec![holder, Holder::everyone()], |person| person.holders()));
        }
        Ok(Self(readers))
    }

    /// The readers of a project's work.
    pub fn project(id: &ProjectId) -> Self {
        Self(vec![vec![Holder::project(id), Holder::everyone()]])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A look that will end does not count, because the copy would outlast it.
    pub async fn all_see(&self, ctx: &Context, resource: &Resource) -> Result<bool> {
        if self.is_empty() {
            return Ok(true);
        }
        let holders = ctx.read().await?.without_timeout().holders_of(resource).await?;
        let sees = |reader: &Vec<Holder>| holders.iter().any(|(holder, ends)| !ends && reader.contains(holder));
        Ok(self.0.iter().all(sees))
    }
}

/// Whether the turn is answered in a chat app, and not in a direct message. A bot also posts the turns that are typed in Studio.
pub(crate) async fn is_in_group(ctx: &Context, run: &RunRow) -> Result<bool> {
    let binding = Filter {
        event_types: vec![BotChatEventType::Bound.into()],
        contains: Some(run.session_key.to_string()),
        newest_first: true,
        ..Filter::default()
    };
    let bound = ctx.store().read(&binding, 1).await?.pop().map(|entry| entry.event()).transpose()?;
    if let Some(Event::BotChat(BotChatEvent::Bound { chat, .. })) = bound {
        return Ok(!is_direct_message(&chat));
    }
    Ok(ctx.store().entry(run.position).await?.is_some_and(|request| request.metadata.actor.platform().is_some()))
}
