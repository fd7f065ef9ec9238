use proptest::prelude::*;
use studio_domain::Position;
use studio_domain::chat::context_window::ContextWindow;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_a_summary_leaves_needs_no_other_and_fits(sizes in prop::collection::vec(0..3000usize, 0..30)) {
        let window = ContextWindow::from_tokens(2000);
        let mut turns: Vec<_> = (0..).map(|age| Position(100 - age)).zip(sizes).collect();
        if let Some(through) = window.summary_point(&turns) {
            turns.retain(|(position, _)| *position > through);
        }
        prop_assert_eq!(window.summary_point(&turns), None);
        prop_assert!(turns.iter().map(|(_, bytes)| bytes).sum::<usize>() <= window.history_bytes());
    }
}
