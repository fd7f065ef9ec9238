//! Tokens and what they cost.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Tokens by kind. The kinds do not overlap: `input_tokens` leaves out what came from the cache.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
}

impl Usage {
    /// Everything that the model read, cached or not.
    pub fn prompt_tokens(self) -> u64 {
        self.input_tokens.saturating_add(self.cache_read_tokens).saturating_add(self.cache_write_tokens)
    }

    pub fn total(self) -> u64 {
        self.prompt_tokens().saturating_add(self.output_tokens)
    }

    pub fn plus(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }

    /// How far counters have moved since an earlier reading.
    pub fn since(self, earlier: Self) -> Self {
        self.zip(earlier, u64::saturating_sub)
    }

    fn zip(self, other: Self, combine: fn(u64, u64) -> u64) -> Self {
        Self {
            input_tokens: combine(self.input_tokens, other.input_tokens),
            output_tokens: combine(self.output_tokens, other.output_tokens),
            cache_read_tokens: combine(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: combine(self.cache_write_tokens, other.cache_write_tokens),
        }
    }
}

/// US dollars per million tokens of each kind.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    /// Whether this is a single rate that stood in for an unknown price. New runs never have such a price.
    pub blended: bool,
}

impl Price {
    pub const FREE: Self = Self { input: 0.0, output: 0.0, cache_read: 0.0, cache_write: 0.0, blended: false };

    pub fn cost_usd(self, usage: Usage) -> f64 {
        (usage.input_tokens as f64 * self.input
            + usage.output_tokens as f64 * self.output
            + usage.cache_read_tokens as f64 * self.cache_read
            + usage.cache_write_tokens as f64 * self.cache_write)
            / 1e6
    }
}

/// How full the model's window is, in tokens.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ContextUse {
    pub used: u64,
    pub window: u64,
}

impl ContextUse {
    /// Estimates the context from a turn's total usage. Each call to the model reads the whole conversation again, so
    /// the total is divided by the number of calls.
    pub fn of_turn(usage: Usage, calls: usize, window: u64) -> Self {
        Self { used: usage.total() / calls.max(1) as u64, window }
    }

    /// Estimates a number of tokens, at 3.5 characters a token.
    pub fn estimate(characters: usize) -> u64 {
        (characters as u64 * 2).div_ceil(7)
    }

    pub fn percent(self) -> f64 {
        (100.0 * self.used as f64 / self.window.max(1) as f64).min(100.0)
    }
}
