//! Receives the messages that people send to a bot. Each message is handled under its own idempotency key and then
//! recorded. Only after that is it acknowledged to the platform, so a crash at any point neither loses nor repeats it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use studio_domain::bots::bot_chat::BotChatEvent;
use studio_domain::problem::translate;
use studio_domain::{CommandError, localized, problem};
use studio_messaging::{IncomingMessage, PlatformEvent, SendError};
use studio_store::CommandOrigin;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::commands::BotRequest;
use super::outbound::{self, Notice};
use super::senders::{self, Sender};
use super::{Bot, BotLiveness, MAX_BACKOFF, MIN_BACKOFF};
use crate::{Error, Result};

/// A sender who is not admitted is answered once in this time, and at most `MAX_REFUSED_SENDERS` of them are.
const REFUSAL_INTERVAL: Duration = Duration::from_secs(600);
const MAX_REFUSED_SENDERS: usize = 100;
const MAX_NOTICES: usize = 50;

struct Listener<'a> {
    bot: &'a Arc<Bot>,
    tasks: JoinSet<()>,
    reply_senders: HashMap<String, mpsc::Sender<Notice>>,
    refused_senders: HashMap<(String, String), Instant>,
    /// The original id of each chat that has moved, by its new id.
    original_ids: HashMap<String, String>,
}

pub(super) async fn listen(bot: &Arc<Bot>) -> Result<()> {
    let mut listener = Listener {
        bot,
        tasks: JoinSet::new(),
        reply_senders: HashMap::new(),
        refused_senders: HashMap::new(),
        original_ids: HashMap::new(),
    };
    let mut pause = MIN_BACKOFF;
    loop {
        let mut last_received = Vec::new();
        for row in bot.ctx.read().await?.bot_chats(&bot.account).await? {
            listener.reply_sender(&row.chat);
            if let Some(new_id) = row.moved_to {
                listener.original_ids.insert(new_id, row.chat.clone());
            }
            if let Some(last) = row.handled_updates.iter().filter_map(|id| id.parse().ok()).max() {
                last_received.push((row.chat, last));
            }
        }
        let mut events = bot.platform.listen(last_received);
        let began = Instant::now();
        let send_error = loop {
            match events.next().await {
                Some(Ok(PlatformEvent::Connected)) => bot.set_liveness(BotLiveness::Running),
                Some(Ok(PlatformEvent::Interrupted(why))) => {
                    bot.set_liveness(BotLiveness::Starting);
                    bot.report_error(why);
                }
                Some(Ok(PlatformEvent::Message(incoming))) => {
                    listener
                        .handle_message(&IncomingMessage { chat: listener.original_id(&incoming.chat), ..incoming })
                        .await?;
                }
                Some(Ok(PlatformEvent::Moved { from, to })) => listener.record_move(from, to).await?,
                Some(Err(send_error)) => break send_error,
                None => break SendError::Unreachable("The connection has ended.".into()),
            }
        };
        drop(events);
        bot.set_liveness(BotLiveness::Down);
        bot.report_error(&send_error);
        if began.elapsed() > MAX_BACKOFF {
            pause = MIN_BACKOFF;
        }
        tokio::time::sleep(if let SendError::RateLimited(retry_after) = send_error { retry_after } else { pause })
            .await;
        pause = MAX_BACKOFF.min(pause * 2);
    }
}

impl Listener<'_> {
    /// The queue of the task that posts to this chat. The task is started if it is not running.
    fn reply_sender(&mut self, chat: &str) -> &mpsc::Sender<Notice> {
        while self.tasks.try_join_next().is_some() {}
        self.reply_senders.retain(|_, reply_sender| !reply_sender.is_closed());
        self.reply_senders.entry(chat.to_owned()).or_insert_with(|| {
            let (sender, notices) = mpsc::channel(MAX_NOTICES);
            self.tasks.spawn(outbound::serve(self.bot.clone(), chat.to_owned(), notices));
            sender
        })
    }

    fn send_notice(&mut self, chat: &str, notice: Notice) {
        if self.reply_sender(chat).try_send(notice).is_err() {
            self.bot.report_error(format!("{chat} sends commands faster than they can be answered."));
        }
    }

    /// The id that a chat had before it moved. Using it lets the chat and its topics keep their sessions and their
    /// entry in `allowChats`.
    fn original_id(&self, chat: &str) -> String {
        let renamed = |(new, original): (&String, &String)| {
            let topic = chat.strip_prefix(new).filter(|rest| rest.is_empty() || rest.starts_with(':'))?;
            Some(format!("{original}{topic}"))
        };
        self.original_ids.iter().find_map(renamed).unwrap_or_else(|| chat.to_owned())
    }

    async fn record_move(&mut self, from: String, to: String) -> Result<()> {
        if !self.original_ids.contains_key(&to) && self.bot.row(&from).await?.is_some() {
            self.bot.record_as_system(&from, BotChatEvent::Moved { to: to.clone() }).await?;
            self.original_ids.insert(to, from);
        }
        Ok(())
    }

    async fn handle_message(&mut self, incoming: &IncomingMessage) -> Result<()> {
        let bot = self.bot;
        let chat = &incoming.chat;
        let update = incoming.id.to_string();
        if incoming.text.trim().is_empty() && incoming.files.is_empty() {
            return Ok(());
        }
        let sender = senders::identify(bot, incoming).await?;
        let row = bot.row(chat).await?;
        if row.as_ref().is_some_and(|row| row.handled_updates.contains(&update)) {
            return Ok(());
        }
        let is_listed = bot.settings()?.0.allows(chat, &incoming.user);
        let warn = |error: String| Some(Notice::plain(format!("⚠️ {}", translate(&error, bot.language()))));
        let outcome = match (senders::link_code(bot, incoming), &sender) {
            (Some(code), _) => senders::link(bot, incoming, code).await.map(Some),
            (None, Some(Sender { ctx, actor })) => {
                BotRequest { bot, ctx, incoming, actor: actor.clone(), row }.execute().await
            }
            (None, None) => Err(CommandError::Forbidden(problem::bot_needs_link()).into()),
        };
        let notice = match outcome {
            // A stranger's guesses are limited like their other messages.
            Err(Error::Refused(_)) if sender.is_none() && !is_listed => return self.refuse(incoming).await,
            Ok(notice) => notice,
            Err(Error::Refused(why)) => warn(why.to_string()),
            Err(error @ (Error::Undelivered(_) | Error::Unavailable(_) | Error::Overloaded(_))) => {
                warn(error.to_string())
            }
            Err(error) => return Err(error),
        };
        let actor = sender.map_or_else(|| senders::unlinked_actor(incoming), |sender| sender.actor);
        bot.record(&CommandOrigin::new(actor), chat, BotChatEvent::UpdateHandled { update }).await?;
        match notice {
            Some(notice) => self.send_notice(chat, notice),
            None => _ = self.reply_sender(chat),
        }
        Ok(())
    }

    async fn refuse(&mut self, incoming @ IncomingMessage { chat, user, .. }: &IncomingMessage) -> Result<()> {
        // After reconnecting, the bot asks Discord for everything after the last recorded id. Recording this one keeps
        // the message from being handled then, when its sender may have been admitted.
        if chat.starts_with("discord:") && self.bot.row(chat).await?.is_some() {
            self.bot.record_as_system(chat, BotChatEvent::UpdateHandled { update: incoming.id.to_string() }).await?;
        }
        self.refused_senders.retain(|_, answered_at| answered_at.elapsed() < REFUSAL_INTERVAL);
        let sender = (chat.clone(), user.clone());
        if self.refused_senders.len() >= MAX_REFUSED_SENDERS || self.refused_senders.contains_key(&sender) {
            return Ok(());
        }
        self.refused_senders.insert(sender, Instant::now());
        self.bot
            .record(
                &CommandOrigin::new(senders::unlinked_actor(incoming)),
                chat,
                BotChatEvent::Refused { chat: chat.clone() },
            )
            .await?;
        let advice = localized!(
            self.bot.language(),
            "You are not admitted to this bot. Its owner can add `{user}` to `access.allowUsers`, \
             or `{chat}` to `access.allowChats`.",
            user,
            chat
        );
        self.send_notice(chat, Notice::plain(advice));
        Ok(())
    }
}
