use proptest::prelude::*;
use studio_domain::Millis;
use studio_domain::workspace::trash::{MAX_BYTES, MAX_ITEMS, items_to_keep};

use crate::seeded;

const HOUR: i64 = 60 * 60 * 1000;
const NOW: Millis = Millis(10_000 * HOUR);

fn aged(hours: i64, bytes: u64) -> (Millis, u64) {
    (Millis(NOW.0 - hours * HOUR), bytes)
}

#[test]
fn an_item_stays_for_thirty_days_and_a_full_trash_drops_its_oldest() {
    assert_eq!(items_to_keep(&[aged(719, 1), aged(720, 1)], NOW), [true, false]);
    assert_eq!(items_to_keep(&[aged(30, MAX_BYTES), aged(31, 1)], NOW), [true, false]);
    assert_eq!(items_to_keep(&[aged(30, 1); MAX_ITEMS + 5], NOW).iter().position(|stays| !stays), Some(MAX_ITEMS));
}

#[test]
fn one_large_deletion_pushes_nothing_else_out() {
    assert_eq!(items_to_keep(&[aged(1, 5 * MAX_BYTES), aged(48, 1)], NOW), [true, true]);
    assert_eq!(items_to_keep(&[aged(25, 5 * MAX_BYTES), aged(72, 1)], NOW), [false, true]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn all_of_the_first_day_stays_and_anything_older_only_within_the_bounds(
        mut items in prop::collection::vec((prop_oneof![0..48_i64, 0..1000_i64], 0..MAX_BYTES / 3), 0..12),
    ) {
        items.sort();
        let stays = items_to_keep(&items.iter().map(|(hours, bytes)| aged(*hours, *bytes)).collect::<Vec<_>>(), NOW);
        let older = items.iter().zip(&stays).filter(|((hours, _), stays)| **stays && *hours >= 24);
        let kept: u64 = older.map(|((_, bytes), _)| bytes).sum();
        prop_assert!(kept <= MAX_BYTES);
        for ((hours, bytes), stays) in items.into_iter().zip(stays) {
            let has_to_go = hours >= 720 || (hours >= 24 && kept + bytes > MAX_BYTES);
            prop_assert!((stays && hours < 720) || (!stays && has_to_go));
        }
    }
}
