//! The mode that a bot's turns ask for.

use studio_domain::bots::bot_chat::{BotChat, BotChatEvent};
use studio_domain::gate::mode::Mode;
use studio_host::studio_yaml::Bot;
use studio_projections::bots::bot_chats::BotChatRow;
use studio_store::{Change, CommandOrigin, Commit};

use super::{settings, stream_of};
use crate::{Context, Error, Result};

/// Whether the bot has the mode `full` only because it is from before there were modes.
pub fn keeps_full_mode(bot: &Bot, chats: &[BotChatRow]) -> bool {
    bot.mode.is_none() && chats.iter().any(|chat| chat.keeps_full_mode)
}

/// `None` for the default.
pub fn mode_of(bot: &Bot, chats: &[BotChatRow]) -> Option<Mode> {
    bot.mode.or(keeps_full_mode(bot, chats).then_some(Mode::Full))
}

pub async fn adopt_default_mode(ctx: &Context, origin: &CommandOrigin, id: &str) -> Result<Commit> {
    let decide = |mut change: Change| async {
        let chats = ctx.read().await?.bot_chats(&settings(ctx, id)?.0.account()).await?;
        for row in chats.iter().filter(|row| row.keeps_full_mode) {
            let mut chat = change.extend(BotChat::stream(&stream_of(&row.account, &row.chat))).await?;
            change.decide(&mut chat, BotChatEvent::DefaultModeAdopted {}).await?;
        }
        Ok::<_, Error>(change)
    };
    ctx.store().commit(origin, decide).await
}
