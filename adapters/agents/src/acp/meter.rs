//! What each of an agent's prompts used, from figures that are partly running totals.

use agent_client_protocol::v1::schema::UsageUpdate;
use serde_json::Value;
use studio_domain::{ContextUse, Usage};

use crate::Metered;

/// Of one session in one process.
#[derive(Default)]
pub(super) struct Meter {
    /// Hermes's tokens so far. It alone reports a total, and the others each prompt's own.
    pub counters: Usage,
    /// The session's cost as it was last reported, and how much of that is accounted for.
    cost_usd: Option<f64>,
    counted_usd: f64,
    context: Option<ContextUse>,
}

impl Meter {
    pub fn note(&mut self, UsageUpdate { used, size, cost, .. }: UsageUpdate) {
        self.context = (size > 0).then_some(ContextUse { used, window: size });
        let cost = cost.filter(|cost| cost.currency.eq_ignore_ascii_case("USD")).map(|cost| cost.amount);
        // An agent that has no price for its model says zero.
        self.cost_usd = cost.filter(|usd| *usd > 0.0).or(self.cost_usd);
    }

    /// What was reported while a session was loaded is of its earlier turns.
    pub fn skip_past(&mut self) {
        (self.counted_usd, self.context) = (self.cost_usd.unwrap_or(0.0), None);
    }

    /// At the end of a prompt, with its reply's `usage`.
    pub fn read(&mut self, usage: &Value, is_total: bool) -> Option<Metered> {
        let usage = tokens(usage)
            .map(|now| if is_total { used_since(std::mem::replace(&mut self.counters, now), now) } else { now });
        let cost_usd = self.cost_usd.map(|total| {
            let before = std::mem::replace(&mut self.counted_usd, total);
            if total < before { total } else { total - before }
        });
        let context = self.context.take();
        let usage = usage.or(cost_usd.filter(|usd| *usd > 0.0).map(|_| Usage::default()))?;
        Some(Metered { usage, model: None, cost_usd, context })
    }
}

fn tokens(usage: &Value) -> Option<Usage> {
    let (input, output) = (usage["inputTokens"].as_u64()?, usage["outputTokens"].as_u64()?);
    let [cache_read_tokens, cache_write_tokens, thoughts, total] =
        ["cachedReadTokens", "cachedWriteTokens", "thoughtTokens", "totalTokens"]
            .map(|kind| usage[kind].as_u64().unwrap_or(0));
    // Agents differ on whether the input includes what was cached, and the output the thoughts. Their total tells.
    let (cached, apart) =
        (cache_read_tokens.saturating_add(cache_write_tokens), total.saturating_sub(input.saturating_add(output)));
    let thoughts =
        if apart != cached && [thoughts, thoughts.saturating_add(cached)].contains(&apart) { thoughts } else { 0 };
    Some(Usage {
        input_tokens: if apart > thoughts { input } else { input.saturating_sub(cached) },
        output_tokens: output.saturating_add(thoughts),
        cache_read_tokens,
        cache_write_tokens,
    })
}

/// Counters that have fallen have begun anew.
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
            (fresh, cached, said, thought) in (0..900u64, 100..900u64, 0..900u64, 0..99u64),
            (input_has_cached, output_has_thoughts) in any::<(bool, bool)>(),
        ) {
            let usage = json!({
                "inputTokens": fresh + if input_has_cached { cached } else { 0 },
                "outputTokens": said + if output_has_thoughts { thought } else { 0 },
                "cachedReadTokens": cached,
                "thoughtTokens": thought,
                "totalTokens": fresh + cached + said + thought,
            });
            let expected = Usage { input_tokens: fresh, output_tokens: said + thought, cache_read_tokens: cached, cache_write_tokens: 0 };
            prop_assert_eq!(tokens(&usage), Some(expected));
        }
    }
}
