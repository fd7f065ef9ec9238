//! Makes one chat show what the log has, at the platform's pace. Each chat has its own, so a pause holds up no other.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use studio_domain::SessionKey;
use studio_domain::chat::ChatEvent;
use studio_messaging::{Button, Fault, Post};
use studio_projections::chats::ChatRow;
use studio_projections::runs::RunStatus;
use studio_projections::turns::Turn;
use studio_store::new_id;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};

use super::wording::{Piece, pieces};
use super::{Bot, FIRST_PAUSE, LONGEST_PAUSE};
use crate::Result;

/// Telegram shows it for five seconds.
const TYPING: Duration = Duration::from_millis(4500);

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

struct Courier {
    bot: Arc<Bot>,
    chat: String,
    /// What each part of the current turn shows, as far as this process knows.
    shown: HashMap<String, Post>,
    next_write: Instant,
    next_typing: Instant,
}

/// It ends if the chat has no session, and nothing more to be told.
pub(super) async fn serve(bot: Arc<Bot>, chat: String, mut notices: mpsc::Receiver<Notice>) {
    let mut courier =
        Courier { bot, chat, shown: HashMap::new(), next_write: Instant::now(), next_typing: Instant::now() };
    while let Err(error) = courier.work(&mut notices).await {
        courier.bot.complain(error);
        tokio::time::sleep(FIRST_PAUSE).await;
    }
}

impl Courier {
    async fn work(&mut self, notices: &mut mpsc::Receiver<Notice>) -> Result<()> {
        let (bot, stream) = (self.bot.clone(), self.bot.stream_of(&self.chat));
        loop {
            if let Ok(notice) = notices.try_recv() {
                self.tell(notice).await;
                continue;
            }
            // So that each edit has all that there is by then.
            sleep_until(self.next_write).await;
            let mut tail = bot.studio.store.tail(bot.studio.store.head().await?, None);
            let Some(row) = bot.row(&self.chat).await? else {
                match tokio::time::timeout(LONGEST_PAUSE, notices.recv()).await {
                    Ok(Some(notice)) => self.tell(notice).await,
                    _ => return Ok(()),
                }
                continue;
            };
            let turn = self.owed(&row).await?;
            if let Some(turn) = &turn
                && self.advance(&row, turn).await?
            {
                continue;
            }
            let is_working = turn.is_some_and(|turn| turn.run.status == RunStatus::Running);
            let is_ours = |session: &SessionKey| row.sessions().any(|own| own == session);
            tokio::select! {
                biased;
                Some(notice) = notices.recv() => self.tell(notice).await,
                () = sleep_until(self.next_typing), if is_working => {
                    self.next_typing = Instant::now() + TYPING;
                    // A reply matters, and will say what is wrong.
                    bot.platform.show_typing(&self.chat).await.ok();
                }
                _ = tail.wait_for(|entry| entry.stream_id == stream || entry.subject.as_ref().is_some_and(is_ours)) => {}
            }
        }
    }

    /// The earliest turn that the chat does not have whole.
    async fn owed(&self, row: &ChatRow) -> Result<Option<Turn>> {
        let (reader, mut next) = (self.bot.studio.projections.read().await?.patiently(), Vec::new());
        for session in row.sessions() {
            next.extend(reader.turns_after(session, row.delivered, 1).await?.0);
        }
        Ok(next.into_iter().min_by_key(|turn| turn.run.position))
    }

    fn posts(&self, Notice { text, buttons }: Notice) -> Vec<Post> {
        let mut posts = self.bot.platform.split(&text);
        posts.last_mut().into_iter().for_each(|last| last.buttons.clone_from(&buttons));
        posts
    }

    async fn tell(&mut self, notice: Notice) {
        for post in self.posts(notice) {
            self.write(None, &post, &new_id()).await;
        }
    }

    /// Makes the first change that the chat lacks. False if there is none just now.
    async fn advance(&mut self, row: &ChatRow, turn: &Turn) -> Result<bool> {
        let bot = self.bot.clone();
        let (settings, profile) = bot.settings()?;
        let request = bot.studio.store.entry(turn.run.position).await?;
        let author = request.as_ref().and_then(|entry| entry.metadata.actor.as_str().split(' ').next());
        let author = author.filter(|author| author.starts_with(settings.channel.name()));
        let mut wanted = Vec::new();
        // One who is no longer admitted is sent nothing more.
        let is_admitted = author.or(row.user.as_deref()).is_some_and(|user| settings.admits(&self.chat, user));
        for Piece { name, notice, is_stale } in
            pieces(turn, profile.output_mode, bot.platform.prefix(), settings.language, author.is_none())
        {
            if is_admitted && (!is_stale || row.posted.contains_key(&format!("{name}/0"))) {
                wanted.extend(
                    self.posts(notice).into_iter().enumerate().map(|(number, post)| (format!("{name}/{number}"), post)),
                );
            }
        }
        // A text can shrink, and what is posted cannot be empty.
        let spare: Vec<_> = row
            .posted
            .keys()
            .filter(|part| is_admitted && wanted.iter().all(|(name, _)| name != *part))
            .cloned()
            .collect();
        wanted.extend(spare.into_iter().zip(std::iter::repeat(bot.platform.split("…")).flatten()));

        let Some((part, post)) = wanted.into_iter().find(|(part, post)| self.shown.get(part) != Some(post)) else {
            if turn.run.ended_at.is_some() {
                bot.note(&self.chat, ChatEvent::Delivered { through: turn.run.position }).await?;
                self.shown.clear();
            }
            return Ok(turn.run.ended_at.is_some());
        };
        let (known, nonce) = (row.posted.get(&part), format!("{}/{part}/{:?}", turn.run.id, row.posted.get(&part)));
        if let Some(message) = self.write(known, &post, &nonce).await {
            bot.note(&self.chat, ChatEvent::Posted { part: part.clone(), message }).await?;
        }
        self.shown.insert(part, post);
        Ok(true)
    }

    /// Edits the message, or posts one and gives its id. It gives up only on what the platform will never take.
    async fn write(&mut self, mut message: Option<&String>, post: &Post, name: &str) -> Option<String> {
        let (platform, nonce, mut pause) = (&self.bot.platform, studio_host::digest(name.as_bytes()), FIRST_PAUSE);
        loop {
            sleep_until(self.next_write).await;
            let outcome = match message {
                Some(message) => platform.edit(&self.chat, message, post).await.map(|()| None),
                None => platform.post(&self.chat, post, &nonce).await.map(Some),
            };
            self.next_write = Instant::now() + platform.pace(&self.chat);
            match outcome {
                Ok(posted) => return posted,
                Err(Fault::TooFast(asked)) => self.next_write = self.next_write.max(Instant::now() + asked),
                Err(Fault::Away(why)) => {
                    self.bot.complain(why);
                    self.next_write += pause;
                    pause = LONGEST_PAUSE.min(pause * 2);
                }
                // Somebody has deleted it.
                Err(Fault::Refused(_)) if message.is_some() => message = None,
                Err(Fault::Refused(why)) => {
                    self.bot.complain(format!("A message to {} was not delivered. {why}", self.chat));
                    return None;
                }
            }
        }
    }
}
