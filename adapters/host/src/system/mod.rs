//! Processes, the network, and the state of this machine.

pub mod child;
pub mod health;
pub mod http;
pub mod socket_owner;
pub mod systemd;
