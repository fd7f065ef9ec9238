//! The audit trail. It is the log itself, described in sentences as it is read, so it can miss nothing and keeps no
//! copy of what is later erased.

mod access;
mod board;
mod causes;
mod chat;
mod gate;
mod hermes;
mod jobs;
mod matching;
mod projects;
mod replay;
mod sentence;
mod session;
mod storage;
mod subjects;
mod teams;
mod triggers;
mod turn;

use std::sync::Arc;

pub use studio_domain::Language;
use studio_domain::{Event, UserId};
use studio_store::Entry;

use self::sentence::sentence;
use self::subjects::Subjects;
use crate::chat::sessions::SessionRow;
use crate::{Reader, Result};

pub struct AuditLine {
    pub entry: Arc<Entry>,
    pub sentence: String,
    /// The entry's session, as it is now.
    pub session: Option<SessionRow>,
    /// The actor's name now, if it is a person who is not alone.
    pub actor_name: Option<String>,
}

impl Reader<'_> {
    /// Describes each entry in a sentence.
    pub async fn describe(&self, entries: Vec<Arc<Entry>>, language: Language) -> Result<Vec<AuditLine>> {
        let events: Vec<_> = entries.iter().map(|entry| entry.event()).collect();
        let keys = entries.iter().filter_map(|entry| entry.subject.as_ref().map(ToString::to_string));
        let sessions = self.by_id(keys.collect(), |row: &SessionRow| row.key.to_string()).await?;
        let subjects = Subjects::load(self, &entries, &events).await?;
        let actors = entries.iter().filter_map(|entry| entry.metadata.actor.user_id());
        let mentioned = entries
            .iter()
            .zip(&events)
            .filter_map(|(entry, event)| access::mentioned_user(entry, event.as_ref().ok()?));
        let names = self.names_of(actors.chain(mentioned).collect::<Vec<_>>()).await?;
        let reading_user = self.sight.map_or(UserId::first_owner(), |sight| sight.user().clone());

        let describe = |(entry, event): (Arc<Entry>, studio_store::Result<Event>)| {
            let actor = &entry.metadata.actor;
            let actor_name = actor.user_id().and_then(|user| names.get(&user).cloned());
            let sentence = match event {
                Ok(event) => {
                    let user = access::mentioned_user(&entry, &event).and_then(|user| names.get(&user).cloned());
                    let about = user.or_else(|| subjects.name_for(&entry, &event)).unwrap_or_default();
                    let who = access::who(actor, actor_name.as_deref(), &reading_user, language);
                    sentence(&event, who, &about, language)
                }
                Err(unreadable) => unreadable.to_string(),
            };
            let session = entry.subject.as_ref().and_then(|key| sessions.get(key.as_str()).cloned());
            AuditLine { entry, sentence, session, actor_name }
        };
        Ok(entries.into_iter().zip(events).map(describe).collect())
    }
}
