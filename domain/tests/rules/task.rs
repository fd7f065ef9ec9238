use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::Index;
use studio_domain::gate::mode::Mode;
use studio_domain::teams::task::{AgentMark, SortKey, closes_cycle};
use studio_domain::{RunId, TaskId};

use crate::seeded;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_dependency_is_refused_exactly_when_the_cards_could_then_not_all_be_done(
        wanted in prop::collection::vec((0..7u8, 0..7u8), 0..30),
    ) {
        let can_all_be_done = |mut open: HashMap<TaskId, Vec<TaskId>>| {
            while let Some(ready) = open.keys().find(|card| open[*card].iter().all(|on| !open.contains_key(on))).cloned() {
                open.remove(&ready);
            }
            open.is_empty()
        };
        let mut depends_on = HashMap::<TaskId, Vec<TaskId>>::new();
        for (card, on) in wanted {
            let [card, on] = [card, on].map(|number| TaskId::new(number.to_string()));
            let mut with_it = depends_on.clone();
            with_it.entry(card.clone()).or_default().push(on.clone());
            let is_refused = closes_cycle(&depends_on, &card, &on);
            prop_assert_eq!(is_refused, !can_all_be_done(with_it.clone()));
            if !is_refused {
                depends_on = with_it;
            }
        }
    }

    #[test]
    fn another_agents_mark_never_shortens_a_chain_or_loosens_a_mode(
        marks in prop::collection::vec((1..6u32, prop::sample::select(Mode::ALL.to_vec())), 1..6),
        started in 0..40usize,
    ) {
        let marks: Vec<_> = marks.into_iter().map(|(depth, mode)| AgentMark { chain: RunId::new("r"), depth, mode }).collect();
        let last = marks.iter().cloned().reduce(AgentMark::followed_by).unwrap();
        prop_assert!(marks.iter().all(|mark| last.depth >= mark.depth && last.mode <= mark.mode));
        prop_assert_eq!(last.check_start(started).is_ok(), last.depth <= 3 && started < 20);
    }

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
