//! Replays, suites, the tests of what the agent learns, and trying rules and budgets on the past.

mod files;
mod learning;
mod previews;
mod replays;
mod suites;
