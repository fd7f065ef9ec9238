//! Running a past turn again against its record, and the tests that are made of such replays.

pub mod bisection;
pub mod case;
pub mod case_check;
pub mod case_run;
mod json_schema;
pub mod judge;
pub mod matching;
pub mod proposal;
pub mod purpose;
pub mod rating;
pub mod request_texts;
pub mod suite;
pub mod suite_run;
pub mod tally;
