//! Appending to the log.

pub(crate) mod appender;
pub(crate) mod change;
pub(crate) mod commit;
pub(crate) mod guard;
pub(crate) mod origin;
pub(crate) mod redact;
