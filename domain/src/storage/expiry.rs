//! Which chats are past their age. Erasing a session also takes its other versions, what its forks inherited, and what
//! later steps of its crew were sent. So a session stays for as long as any of those must.

use std::collections::{HashMap, HashSet};

use crate::{Millis, Position, SessionKey};

#[derive(Debug)]
pub struct SessionAge {
    pub key: SessionKey,
    /// The session that it was forked from, or is a replay or a judgement of.
    pub parent: Option<SessionKey>,
    /// The first session of its chat, if the chat has several versions.
    pub chat: Option<SessionKey>,
    pub last_used: Millis,
    /// Of its creation, or of its last turn.
    pub position: Position,
    /// It belongs to a crew, a mission or a job.
    pub is_of_team: bool,
    /// The sessions whose steps were sent its results.
    pub informed: Vec<SessionKey>,
    pub is_pinned: bool,
    pub is_erased: bool,
    /// It goes with the session that it tests, and never by its own age.
    pub is_for_testing: bool,
}

/// A time in the past, and the last position up to which every event is that old.
#[derive(Debug, Clone, Copy)]
pub struct Cutoff {
    pub time: Millis,
    pub position: Position,
}

impl SessionAge {
    pub fn is_older_than(&self, cutoff: Cutoff) -> bool {
        self.last_used < cutoff.time && self.position <= cutoff.position
    }
}

pub struct ExpiredChat {
    /// One of its versions.
    pub key: SessionKey,
    /// Its versions, and all that depends on them.
    pub family: Vec<SessionKey>,
}

/// The chats that were last used before `cutoff`. `in_use` are the sessions that other work needs.
pub fn expired_chats(sessions: &[SessionAge], cutoff: Cutoff, in_use: &HashSet<SessionKey>) -> Vec<ExpiredChat> {
    let chat_of: HashMap<_, _> = sessions.iter().map(|it| (&it.key, it.chat.as_ref().unwrap_or(&it.key))).collect();
    let (mut versions, mut dependents) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for session in sessions {
        let chat = chat_of[&session.key];
        versions.entry(chat).or_default().push(session);
        if let Some(parent) = session.parent.as_ref().and_then(|parent| chat_of.get(parent)).filter(|it| **it != chat) {
            dependents.entry(*parent).or_default().push(chat);
        }
        dependents.entry(chat).or_default().extend(session.informed.iter().filter_map(|key| chat_of.get(key).copied()));
    }
    let must_stay =
        |it: &&SessionAge| !it.is_erased && (it.is_pinned || !it.is_older_than(cutoff) || in_use.contains(&it.key));
    let family_if_expired = |chat| {
        let (mut unvisited, mut seen, mut family) = (vec![chat], HashSet::new(), Vec::new());
        while let Some(chat) = unvisited.pop() {
            if versions[chat].iter().any(must_stay) {
                return None;
            } else if seen.insert(chat) {
                family.extend(versions[chat].iter().map(|it| it.key.clone()));
                unvisited.extend(dependents.get(chat).into_iter().flatten());
            }
        }
        Some(family)
    };
    let mut listed = HashSet::new();
    let chats = sessions.iter().filter(|it| !it.is_erased && !it.is_for_testing && listed.insert(chat_of[&it.key]));
    chats
        .filter_map(|it| Some(ExpiredChat { key: it.key.clone(), family: family_if_expired(chat_of[&it.key])? }))
        .collect()
}
