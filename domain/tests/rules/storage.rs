//! When a backup is due, and which chats are past their age.

use std::collections::HashSet;

use proptest::prelude::*;
use studio_domain::storage::backups::{BackupInterval, BackupSchedule, ScheduledTry};
use studio_domain::storage::expiry::{Cutoff, SessionAge, expired_chats};
use studio_domain::{Millis, Position, SessionKey};

const HOUR: i64 = 3_600_000;
const CUTOFF: Cutoff = Cutoff { time: Millis(10), position: Position(5) };

#[test]
fn a_backup_is_due_after_its_interval_soon_after_a_failure_and_at_once_after_a_wrong_clock() {
    let daily = BackupSchedule { every: BackupInterval::Day, keep: 7 };
    let now = Millis(100 * HOUR);
    let due = |hour, has_failed| daily.next_due(Some(ScheduledTry { at: Millis(hour * HOUR), has_failed }), now).0;
    assert_eq!(daily.next_due(None, now), now);
    assert_eq!([due(99, false), due(99, true), due(9000, false)], [123 * HOUR, 99 * HOUR + HOUR / 4, now.0]);
}

fn key(number: usize) -> SessionKey {
    SessionKey::new(number.to_string())
}

/// Each is a new chat, a fork of an earlier session, or a version of one.
fn sessions() -> impl Strategy<Value = Vec<SessionAge>> {
    let one = (
        0..3,
        any::<prop::sample::Index>(),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.1),
        prop::bool::weighted(0.1),
    );
    prop::collection::vec(one, 1..12).prop_map(|drawn| {
        let mut all: Vec<SessionAge> = Vec::new();
        for (number, (kind, parent, is_recent, is_pinned, is_erased)) in drawn.into_iter().enumerate() {
            let parent = (number > 0 && kind > 0).then(|| parent.index(number));
            let chat = parent.filter(|_| kind == 2).map(|at| all[at].chat.get_or_insert(key(at)).clone());
            let (parent, last_used) = (parent.map(key), Millis(if is_recent { 20 } else { 0 }));
            all.push(SessionAge {
                key: key(number),
                parent,
                chat,
                last_used,
                is_pinned,
                is_erased,
                is_for_testing: false,
                position: Position(1),
                is_of_team: false,
                informed: Vec::new(),
            });
        }
        all
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_session_goes_only_if_no_version_or_descendant_must_stay(sessions in sessions(), in_use in 0..24_usize) {
        let in_use = HashSet::from([key(in_use)]);
        let must_stay = |it: &&SessionAge| !it.is_erased && (it.is_pinned || it.last_used.0 > 10 || in_use.contains(&it.key));
        let is_same_chat = |one: &SessionAge, other: &SessionAge| one.key == other.key || (one.chat.is_some() && one.chat == other.chat);
        let mut staying: Vec<_> = sessions.iter().filter(must_stay).collect();
        while let Some(needed) = sessions.iter().find(|it| {
            staying.iter().all(|other| other.key != it.key)
                && staying.iter().any(|other| other.parent.as_ref() == Some(&it.key) || is_same_chat(it, other))
        }) {
            staying.push(needed);
        }

        let expired = expired_chats(&sessions, CUTOFF, &in_use);
        for session in sessions.iter().filter(|it| !it.is_erased) {
            let named = |chat: &SessionKey| sessions.iter().any(|it| it.key == *chat && is_same_chat(it, session));
            let stays = staying.iter().any(|it| it.key == session.key);
            prop_assert_eq!(expired.iter().filter(|chat| named(&chat.key)).count(), usize::from(!stays));
        }
    }
}
