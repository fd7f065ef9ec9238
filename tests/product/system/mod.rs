//! What holds for the whole server: starting, limits, streams, damage and faults.

mod clock;
mod command_line;
mod damage;
mod edits;
mod faults;
mod limits;
mod manual;
mod operations;
mod poolers;
mod projections;
mod requests;
mod startup;
mod streams;
mod transfer;
