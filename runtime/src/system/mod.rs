//! The machine that Studio runs on, and Studio's own service there.

pub mod machine;
pub mod systemd;
