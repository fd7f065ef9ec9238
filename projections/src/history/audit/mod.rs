//! The audit trail. It is the log itself, described in sentences as it is read, so it can miss nothing and keeps no
//! copy of what is later erased.

mod causes;
mod chat;
mod gate;
mod hermes;
mod jobs;
mod matching;
mod projects;
mod sentence;
mod session;
mod subjects;
mod teams;
mod turn;

use std::sync::Arc;

use studio_domain::Event;
pub use studio_domain::Language;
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
}

impl Reader<'_> {
    /// Describes each entry in a sentence.
    pub async fn describe(&self, entries: Vec<Arc<Entry>>, language: Language) -> Result<Vec<AuditLine>> {
        let events: Vec<_> = entries.iter().map(|entry| entry.event()).collect();
        let keys = entries.iter().filter_map(|entry| entry.subject.as_ref().map(ToString::to_string));
        let sessions = self.by_id(keys.collect(), |row: &SessionRow| row.key.to_string()).await?;
        let subjects = Subjects::load(self, &entries, &events).await?;

        let describe = |(entry, event): (Arc<Entry>, studio_store::Result<Event>)| {
            let sentence = match event {
                Ok(event) => {
                    let about = subjects.name_for(&entry, &event).unwrap_or_default();
                    sentence(&event, entry.metadata.actor.as_str(), &about, language)
                }
                Err(unreadable) => unreadable.to_string(),
            };
            let session = entry.subject.as_ref().and_then(|key| sessions.get(key.as_str()).cloned());
            AuditLine { entry, sentence, session }
        };
        Ok(entries.into_iter().zip(events).map(describe).collect())
    }
}
