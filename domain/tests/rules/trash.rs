use proptest::prelude::*;
use studio_domain::Millis;
use studio_domain::trash::{MAX_BYTES, MAX_ITEMS, staying};

use crate::seeded;

const HOUR: i64 = 60 * 60 * 1000;
const NOW: Millis = Millis(10_000 * HOUR);

fn aged(hours: i64, bytes: u64) -> (Millis, u64) {
    (Millis(NOW.0 - hours * HOUR), bytes)
}

#[test]
fn an_item_stays_for_thirty_days_and_a_full_trash_drops_its_oldest() {
    assert_eq!(staying(&[aged(719, 1), aged(720, 1)], NOW), 1);
    assert_eq!(staying(&[aged(1, 5 * MAX_BYTES), aged(23, 1), aged(24, 1)], NOW), 2);
    assert_eq!(staying(&[aged(30, 1); MAX_ITEMS + 5], NOW), MAX_ITEMS);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn all_of_the_first_day_stays_and_anything_older_only_within_the_bounds(
        mut items in prop::collection::vec((prop_oneof![0..48_i64, 0..1000_i64], 0..MAX_BYTES / 3), 0..12),
    ) {
        items.sort();
        let count = staying(&items.iter().map(|(hours, bytes)| aged(*hours, *bytes)).collect::<Vec<_>>(), NOW);
        let (kept, gone) = items.split_at(count);
        let bytes: u64 = kept.iter().map(|(_, bytes)| bytes).sum();
        prop_assert!(kept.last().is_none_or(|(hours, _)| *hours < 24 || (*hours < 720 && bytes <= MAX_BYTES)));
        prop_assert!(gone.first().is_none_or(|(hours, more)| *hours >= 720 || (*hours >= 24 && bytes + more > MAX_BYTES)));
    }
}
