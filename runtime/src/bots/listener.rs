//! Taking in what people send a bot. Each thing is acted on under its own key and then recorded, and only then does
//! the platform learn that it arrived, so a crash at any point neither loses nor repeats it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use studio_domain::chat::ChatEvent;
use studio_domain::problem::in_plain_words;
use studio_domain::{Actor, say};
use studio_messaging::{Fault, Heard, Signal};
use studio_store::Origin;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::commands::Request;
use super::courier::{self, Notice};
use super::{Bot, FIRST_PAUSE, LONGEST_PAUSE, Liveness};
use crate::{Error, Result};

/// A stranger is answered once in this time, and so many strangers at most.
const QUIET: Duration = Duration::from_secs(600);
const MAX_STRANGERS: usize = 100;
const MAX_NOTICES: usize = 50;

struct Listener<'a> {
    bot: &'a Arc<Bot>,
    tasks: JoinSet<()>,
    couriers: HashMap<String, mpsc::Sender<Notice>>,
    strangers: HashMap<(String, String), Instant>,
    /// Of the chats that have moved, by their new ids.
    first_ids: HashMap<String, String>,
}

pub(super) async fn listen(bot: &Arc<Bot>) -> Result<()> {
    let mut listener = Listener {
        bot,
        tasks: JoinSet::new(),
        couriers: HashMap::new(),
        strangers: HashMap::new(),
        first_ids: HashMap::new(),
    };
    let mut pause = FIRST_PAUSE;
    loop {
        let mut heard = Vec::new();
        for row in bot.studio.projections.read().await?.chats(&bot.account).await? {
            listener.courier(&row.chat);
            listener.first_ids.extend(row.moved_to.map(|to| (to, row.chat.clone())));
            heard.extend(row.heard.iter().filter_map(|id| id.parse().ok()).max().map(|last| (row.chat, last)));
        }
        let (mut signals, began) = (bot.platform.listen(heard), Instant::now());
        let fault = loop {
            match signals.next().await {
                Some(Ok(Signal::Connected)) => bot.set(Liveness::Running),
                Some(Ok(Signal::Interrupted(why))) => {
                    bot.set(Liveness::Starting);
                    bot.complain(why);
                }
                Some(Ok(Signal::Heard(heard))) => {
                    listener.take(&Heard { chat: listener.first_id(&heard.chat), ..heard }).await?;
                }
                Some(Ok(Signal::Moved { from, to })) => listener.follow(from, to).await?,
                Some(Err(fault)) => break fault,
                None => break Fault::Away("The connection has ended.".into()),
            }
        };
        drop(signals);
        bot.set(Liveness::Down);
        bot.complain(&fault);
        pause = if began.elapsed() > LONGEST_PAUSE { FIRST_PAUSE } else { pause };
        tokio::time::sleep(if let Fault::TooFast(asked) = fault { asked } else { pause }).await;
        pause = LONGEST_PAUSE.min(pause * 2);
    }
}

/// The platform's id, with the handle that it had then.
fn actor(Heard { user, handle, .. }: &Heard) -> Actor {
    let is_plain =
        |handle: &&String| handle.len() <= 32 && handle.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
    Actor::new(handle.as_ref().filter(is_plain).map_or(user.clone(), |handle| format!("{user} (@{handle})")))
}

impl Listener<'_> {
    fn courier(&mut self, chat: &str) -> &mpsc::Sender<Notice> {
        while self.tasks.try_join_next().is_some() {}
        self.couriers.retain(|_, courier| !courier.is_closed());
        self.couriers.entry(chat.to_owned()).or_insert_with(|| {
            let (sender, notices) = mpsc::channel(MAX_NOTICES);
            self.tasks.spawn(courier::serve(self.bot.clone(), chat.to_owned(), notices));
            sender
        })
    }

    fn tell(&mut self, chat: &str, notice: Notice) {
        if self.courier(chat).try_send(notice).is_err() {
            self.bot.complain(format!("{chat} sends commands faster than they can be answered."));
        }
    }

    /// A chat that has moved keeps its session and its place in `allowChats`, and so do its topics.
    fn first_id(&self, chat: &str) -> String {
        let renamed = |(new, first): (&String, &String)| {
            let topic = chat.strip_prefix(new).filter(|rest| rest.is_empty() || rest.starts_with(':'))?;
            Some(format!("{first}{topic}"))
        };
        self.first_ids.iter().find_map(renamed).unwrap_or_else(|| chat.to_owned())
    }

    async fn follow(&mut self, from: String, to: String) -> Result<()> {
        if !self.first_ids.contains_key(&to) && self.bot.row(&from).await?.is_some() {
            self.bot.note(&from, ChatEvent::Moved { to: to.clone() }).await?;
            self.first_ids.insert(to, from);
        }
        Ok(())
    }

    async fn take(&mut self, heard: &Heard) -> Result<()> {
        let (bot, chat, update) = (self.bot, &heard.chat, heard.id.to_string());
        if heard.text.trim().is_empty() && heard.files.is_empty() {
            return Ok(());
        } else if !bot.settings()?.0.admits(chat, &heard.user) {
            return self.refuse(heard).await;
        }
        let row = bot.row(chat).await?;
        if row.as_ref().is_some_and(|row| row.heard.contains(&update)) {
            return Ok(());
        }
        let warn = |error: String| Some(Notice::plain(format!("⚠️ {}", in_plain_words(&error, bot.language()))));
        let notice = match (Request { bot, heard, actor: actor(heard), row }).carry_out().await {
            Ok(notice) => notice,
            Err(Error::Store(studio_store::Error::Refused(why))) => warn(why.to_string()),
            Err(error @ (Error::Undelivered(_) | Error::Unavailable(_) | Error::Overloaded(_))) => {
                warn(error.to_string())
            }
            Err(error) => return Err(error),
        };
        bot.record(&Origin::new(actor(heard)), chat, ChatEvent::Heard { update }).await?;
        match notice {
            Some(notice) => self.tell(chat, notice),
            None => _ = self.courier(chat),
        }
        Ok(())
    }

    async fn refuse(&mut self, heard @ Heard { chat, user, .. }: &Heard) -> Result<()> {
        // Discord is asked for all that came after the last id, and by then this sender may have been admitted.
        if chat.starts_with("discord:") && self.bot.row(chat).await?.is_some() {
            self.bot.note(chat, ChatEvent::Heard { update: heard.id.to_string() }).await?;
        }
        self.strangers.retain(|_, told| told.elapsed() < QUIET);
        let stranger = (chat.clone(), user.clone());
        if self.strangers.len() >= MAX_STRANGERS || self.strangers.contains_key(&stranger) {
            return Ok(());
        }
        self.strangers.insert(stranger, Instant::now());
        self.bot.record(&Origin::new(actor(heard)), chat, ChatEvent::Refused { chat: chat.clone() }).await?;
        let advice = say!(
            self.bot.language(),
            "You are not admitted to this bot. Its owner can add `{user}` to `access.allowUsers`, or `{chat}` to `access.allowChats`.",
            "你未获准使用此机器人。其所有者可以把 `{user}` 加入 `access.allowUsers`，或把 `{chat}` 加入 `access.allowChats`。"
        );
        self.tell(chat, Notice::plain(advice));
        Ok(())
    }
}
