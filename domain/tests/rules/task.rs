use proptest::prelude::*;
use proptest::sample::Index;
use studio_domain::teams::task::SortKey;

use crate::seeded;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn there_is_always_room_between_two_cards_and_their_positions_never_cross(
        drops in prop::collection::vec((any::<Index>(), 1..80usize, any::<bool>()), 1..6),
    ) {
        let mut column = vec![SortKey(vec![1.8e12, 7.0]), SortKey(vec![1.8e12 + 1.0, 3.0])];
        for (place, times, downwards) in drops {
            let mut index = place.index(column.len() + 1);
            for _ in 0..times {
                let order = SortKey::between(index.checked_sub(1).map(|above| &column[above]), column.get(index));
                column.insert(index, order);
                index += usize::from(downwards);
            }
        }
        prop_assert!(column.is_sorted_by(|a, b| a.compare(b).is_lt() && a.position() <= b.position()));
    }
}
