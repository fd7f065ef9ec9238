//! Replays, ratings, suites and their results, and the changes that wait for review.

pub mod case_runs;
pub mod cases;
pub mod proposals;
pub mod ratings;
pub mod replayed_calls;
pub mod suite_runs;
pub mod suites;
