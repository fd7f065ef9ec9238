//! Sessions, their turns, and what the model is sent.

mod attachments;
mod crashes;
mod model_input;
mod portable;
mod rooms;
mod search;
mod sessions;
mod snippets;
mod summaries;
mod titles;
mod turns;
mod versions;
mod voice;
