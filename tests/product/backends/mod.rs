//! The servers and programs that run turns.

mod acp;
mod connection;
mod import;
mod newer_gateway;
mod servers;
