//! Turns that other programs ask for, through the OpenAI-compatible endpoint and the MCP server.

pub mod agent_names;
pub mod asked_turn;
pub mod client_history;
