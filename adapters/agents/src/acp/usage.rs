//! What each prompt to an agent used, worked out from figures that are partly running totals.

use agent_client_protocol::v1::schema::UsageUpdate;
use serde_json::Value;
use studio_domain::{ContextUse, Usage};

use crate::TurnUsage;

/// Tracks the usage of one session in one process.
#[derive(Default)]
pub(super) struct UsageMeter {
    /// Hermes's running total of tokens. Other agents report each prompt's own usage.
    pub counters: Usage,
    /// The session's cost as it was last reported.
    cost_usd: Option<f64>,
    /// How much of that cost has been assigned to turns.
    counted_usd: f64,
    context: Option<ContextUse>,
}

impl UsageMeter {
    pub fn record_update(&mut self, UsageUpdate { used, size, cost, .. }: UsageUpdate) {
        self.context = (size > 0).then_some(ContextUse { used, window: size });
        let cost = cost.filter(|cost| cost.currency.eq_ignore_ascii_case("USD")).map(|cost| cost.amount);
        // An agent that has no price for its model reports zero.
        self.cost_usd = cost.filter(|usd| *usd > 0.0).or(self.cost_usd);
    }

    /// Discards what was reported while the session was being loaded, because that belongs to its earlier turns.
    pub fn skip_earlier_turns(&mut self) {
        self.counted_usd = self.cost_usd.unwrap_or(0.0);
        self.context = None;
    }

    /// What the prompt that has just ended used. `usage` comes from its reply.
    pub fn read(&mut self, usage: &Value, is_total: bool) -> Option<TurnUsage> {
        let usage = parse_usage(usage)
            .map(|now| if is_total { used_since(std::mem::replace(&mut self.counters, now), now) } else { now });
        let cost_usd = self.cost_usd.map(|total| {
            let before = std::mem::replace(&mut self.counted_usd, total);
            if total < before { total } else { total - before }
        });
        let context = self.context.take();
        let usage = usage.or(cost_usd.filter(|usd| *usd > 0.0).map(|_| Usage::default()))?;
        Some(TurnUsage { usage, model: None, cost_usd, context })
    }
}

fn parse_usage(usage: &Value) -> Option<Usage> {
    let input = usage["inputTokens"].as_u64()?;
    let output = usage["outputTokens"].as_u64()?;
    let [cache_read_tokens, cache_write_tokens, thoughts, total] =
        ["cachedReadTokens", "cachedWriteTokens", "thoughtTokens", "totalTokens"]
            .map(|kind| usage[kind].as_u64().unwrap_or(0));
    // Agents differ on whether the input includes cached tokens, and whether the output includes reasoning. The total
    // shows which.
    let cached = cache_read_tokens.saturating_add(cache_write_tokens);
    let remainder = total.saturating_sub(input.saturating_add(output));
    let thoughts = if remainder != cached && [thoughts, thoughts.saturating_add(cached)].contains(&remainder) {
        thoughts
    } else {
        0
    };
    Some(Usage {
        input_tokens: if remainder > thoughts { input } else { input.saturating_sub(cached) },
        output_tokens: output.saturating_add(thoughts),
        cache_read_tokens,
        cache_write_tokens,
    })
}

/// The rise in the counters. If any has fallen, the counters were reset, and `now` is the whole usage.
fn used_since(before: Usage, now: Usage) -> Usage {
    let rise = now.since(before);
    if before.plus(rise) == now { rise } else { now }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_token_is_counted_once_however_an_agent_groups_them(
            (fresh, cached, answer, thought) in (0..900u64, 100..900u64, 0..900u64, 0..99u64),
            (input_has_cached, output_has_thoughts) in any::<(bool, bool)>(),
        ) {
            let usage = json!({
                "inputTokens": fresh + if input_has_cached { cached } else { 0 },
                "outputTokens": answer + if output_has_thoughts { thought } else { 0 },
                "cachedReadTokens": cached,
                "thoughtTokens": thought,
                "totalTokens": fresh + cached + answer + thought,
            });
            let expected = Usage {
                input_tokens: fresh,
                output_tokens: answer + thought,
                cache_read_tokens: cached,
                cache_write_tokens: 0,
            };
            prop_assert_eq!(parse_usage(&usage), Some(expected));
        }
    }
}
