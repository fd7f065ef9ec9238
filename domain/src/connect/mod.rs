//! What other programs need in order to talk to an agent.

pub mod reply_text;
