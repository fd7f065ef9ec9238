//! Posts and edits messages until a chat shows what the log has, within the platform's rate limits. Each chat has its
//! own task, so waiting for one does not hold up the others.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::Actor;
use studio_domain::bots::bot_chat::BotChatEvent;
use studio_messaging::{Button, OutgoingPost, SendError};
use studio_projections::bots::bot_chats::BotChatRow;
use studio_projections::chat::runs::RunStatus;
use studio_projections::chat::turns::Turn;
use studio_store::{Entry, new_id};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::render::{OutgoingMessage, render_turn};
use super::senders;
use super::{Bot, MAX_BACKOFF, MIN_BACKOFF};
use crate::Result;

/// Telegram shows the typing indicator for five seconds.
const TYPING_INTERVAL: Duration = Duration::from_millis(4500);

pub(super) struct Notice {
    /// Markdown.
    pub text: String,
    pub buttons: Vec<Button>,
}

impl Notice {
    pub fn plain(text: String) -> Self {
        Self { text, buttons: Vec::new() }
    }
}

struct ReplySender {
    bot: Arc<Bot>,
    chat: String,
    /// What each part of the current turn shows, as far as this process knows.
    shown: HashMap<String, OutgoingPost>,
    next_write: Instant,
    next_typing: Instant,
}

/// Serves one chat. It returns once the chat has no session and no notices are left to send.
pub(super) async fn serve(bot: Arc<Bot>, chat: String, mut notices: mpsc::Receiver<Notice>) {
    let mut reply_sender =
        ReplySender { bot, chat, shown: HashMap::new(), next_write: Instant::now(), next_typing: Instant::now() };
    while let Err(error) = reply_sender.run(&mut notices).await {
        reply_sender.bot.report_error(error);
        tokio::time::sleep(MIN_BACKOFF).await;
    }
}

impl ReplySender {
    async fn run(&mut self, notices: &mut mpsc::Receiver<Notice>) -> Result<()> {
        let bot = self.bot.clone();
        let stream = self.bot.stream_of(&self.chat);
        loop {
            if let Ok(notice) = notices.try_recv() {
                self.send_notice(notice).await;
                continue;
            }
            // Waiting before reading lets each edit include everything that has arrived by then.
            sleep_until(self.next_write).await;
            let mut tail = bot.ctx.store().tail(bot.ctx.store().head().await?, None);
            let Some(row) = bot.row(&self.chat).await? else {
                // Someone who has just linked their account has been sent a notice, and has no session yet.
                tokio::select! {
                    biased;
                    Some(notice) = notices.recv() => self.send_notice(notice).await,
                    _ = tail.wait_for(|entry| entry.stream_id == stream) => {}
                    () = tokio::time::sleep(MAX_BACKOFF) => return Ok(()),
                }
                continue;
            };
            let turn = self.next_undelivered_turn(&row).await?;
            if let Some(turn) = &turn
                && self.post_next_change(&row, turn).await?
            {
                continue;
            }
            let is_working = turn.is_some_and(|turn| turn.run.status == RunStatus::Running);
            let concerns_chat = |entry: &Entry| {
                entry.stream_id == stream || row.sessions().any(|session| entry.subject.as_ref() == Some(session))
            };
            tokio::select! {
                biased;
                Some(notice) = notices.recv() => self.send_notice(notice).await,
                () = sleep_until(self.next_typing), if is_working => {
                    self.next_typing = Instant::now() + TYPING_INTERVAL;
                    // A failure is ignored here. Posting the reply will report what is wrong.
                    bot.platform.show_typing(&self.chat).await.ok();
                }
                _ = tail.wait_for(concerns_chat) => {}
            }
        }
    }

    /// The earliest turn that has not been fully posted to the chat.
    async fn next_undelivered_turn(&self, row: &BotChatRow) -> Result<Option<Turn>> {
        let reader = self.bot.ctx.read().await?.without_timeout();
        let mut next = Vec::new();
        for session in row.sessions() {
            next.extend(reader.turns_after(session, row.delivered, 1).await?.0);
        }
        Ok(next.into_iter().min_by_key(|turn| turn.run.position))
    }

    fn posts(&self, Notice { text, buttons }: Notice) -> Vec<OutgoingPost> {
        let mut posts = self.bot.platform.split(&text);
        if let Some(last) = posts.last_mut() {
            last.buttons = buttons;
        }
        posts
    }

    async fn send_notice(&mut self, notice: Notice) {
        for post in self.posts(notice) {
            self.write(None, &post, &new_id()).await;
        }
    }

    /// Posts or edits the first part of the turn that is out of date. Returns false if there is nothing to do for now.
    async fn post_next_change(&mut self, row: &BotChatRow, turn: &Turn) -> Result<bool> {
        let bot = self.bot.clone();
        let (settings, profile) = bot.settings()?;
        let request = bot.ctx.store().entry(turn.run.position).await?;
        let author = request.as_ref().and_then(|entry| entry.metadata.actor.as_str().split(' ').next());
        let channel = settings.channel.name();
        let author =
            author.filter(|author| author.starts_with(channel) || Actor::new(*author).platform() == Some(channel));
        let mut wanted = Vec::new();
        // A user who is no longer admitted is sent nothing more.
        let is_admitted = match author.or(row.user.as_deref()) {
            Some(sender) => senders::may_read(&bot, &self.chat, sender, &turn.run.session_key).await?,
            None => false,
        };
        for OutgoingMessage { name, notice, is_stale } in
            render_turn(turn, profile.output_mode, bot.platform.prefix(), settings.language, author.is_none())
        {
            if is_admitted && (!is_stale || row.posted.contains_key(&format!("{name}/0"))) {
                wanted.extend(
                    self.posts(notice).into_iter().enumerate().map(|(number, post)| (format!("{name}/{number}"), post)),
                );
            }
        }
        // A text can shrink to fewer parts. A posted message cannot be empty, so each surplus part becomes an ellipsis.
        let surplus_parts: Vec<_> = row
            .posted
            .keys()
            .filter(|part| is_admitted && wanted.iter().all(|(name, _)| name != *part))
            .cloned()
            .collect();
        wanted.extend(surplus_parts.into_iter().zip(std::iter::repeat(bot.platform.split("…")).flatten()));

        let Some((part, post)) = wanted.into_iter().find(|(part, post)| self.shown.get(part) != Some(post)) else {
            if turn.run.ended_at.is_some() {
                bot.record_as_system(&self.chat, BotChatEvent::Delivered { through: turn.run.position }).await?;
                self.shown.clear();
            }
            return Ok(turn.run.ended_at.is_some());
        };
        let known = row.posted.get(&part);
        let nonce = format!("{}/{part}/{:?}", turn.run.id, row.posted.get(&part));
        if let Some(message) = self.write(known, &post, &nonce).await {
            bot.record_as_system(&self.chat, BotChatEvent::Posted { part: part.clone(), message }).await?;
        }
        self.shown.insert(part, post);
        Ok(true)
    }

    /// Edits `message`, or posts a new one and returns its id. It retries until the platform accepts or refuses for
    /// good.
    async fn write(&mut self, mut message: Option<&String>, post: &OutgoingPost, name: &str) -> Option<String> {
        let platform = &self.bot.platform;
        let nonce = studio_host::digest(name.as_bytes());
        let mut pause = MIN_BACKOFF;
        loop {
            sleep_until(self.next_write).await;
            let outcome = match message {
                Some(message) => platform.edit(&self.chat, message, post).await.map(|()| None),
                None => platform.post(&self.chat, post, &nonce).await.map(Some),
            };
            self.next_write = Instant::now() + platform.min_interval(&self.chat);
            match outcome {
                Ok(posted) => return posted,
                Err(SendError::RateLimited(retry_after)) => {
                    self.next_write = self.next_write.max(Instant::now() + retry_after)
                }
                Err(SendError::Unreachable(why)) => {
                    self.bot.report_error(why);
                    self.next_write += pause;
                    pause = MAX_BACKOFF.min(pause * 2);
                }
                // Somebody has deleted the message, so a new one is posted.
                Err(SendError::Rejected(_)) if message.is_some() => message = None,
                Err(SendError::Rejected(why)) => {
                    self.bot.report_error(format!("A message to {} was not delivered. {why}", self.chat));
                    return None;
                }
            }
        }
    }
}
