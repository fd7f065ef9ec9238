use proptest::prelude::*;
use serde_json::json;
use studio_domain::chat::run::RunEvent;
use studio_domain::spending::pricing::{PriceList, PriceSource};
use studio_domain::{Millis, StoredEvent};

use crate::seeded;

/// 2025-12-01, at midnight in UTC. The list keeps a model's earlier prices, so a refresh leaves these alone.
const THEN: Millis = Millis(1_764_547_200_000);

fn input_price(model: &str, provider: Option<&str>, address: Option<&str>, prompt_tokens: u64) -> Option<f64> {
    Some(PriceList::built_in().find(model, provider, address)?.price(THEN, prompt_tokens)?.input)
}

#[test]
fn a_model_is_found_by_each_spelling_and_costs_what_its_seller_asks() {
    for name in ["gpt-4o", "GPT-4o-2024-08-06", "gpt-4o-20240806", "openai/gpt-4o", "gpt-4o[high]"] {
        assert_eq!(input_price(name, Some("custom"), Some("http://127.0.0.1:4000"), 0), Some(2.5), "{name}");
    }
    assert_eq!(input_price("gpt-4o-mini", Some("openai-api"), None, 0), Some(0.15));
    assert_eq!(input_price("anthropic/claude-sonnet-4.5", None, Some("https://openrouter.ai/api"), 0), Some(3.0));
    assert_eq!(input_price("gpt-4o", Some("anthropic"), None, 0), None);
    assert_eq!(input_price("openrouter/auto", Some("openrouter"), None, 0), None);
    assert_eq!(input_price("homemade", None, None, 0), None);
}

#[test]
fn a_price_follows_the_length_of_the_prompt_the_day_and_the_hour() {
    assert_eq!(
        [200_000, 200_001].map(|tokens| input_price("gemini-2.5-pro", None, None, tokens)),
        [Some(1.25), Some(2.5)]
    );
    let model = PriceList::built_in().find("deepseek-chat", None, None).unwrap();
    let in_june = |hour: i64| model.price(Millis(1_748_736_000_000 + hour * 3_600_000), 0).unwrap().input;
    assert_eq!([in_june(8), in_june(20), model.price(THEN, 0).unwrap().input], [0.27, 0.135, 0.28]);
}

#[test]
fn a_run_that_was_recorded_at_the_blended_rate_keeps_its_cost() {
    let spend = json!({
        "usage": { "inputTokens": 1_000_000, "outputTokens": 0, "cacheReadTokens": 0, "cacheWriteTokens": 0 },
        "price": { "input": 5.0, "output": 5.0, "cacheRead": 5.0, "cacheWrite": 5.0, "blended": true },
        "model": "gpt-4o", "provider": null, "context": { "used": 1, "window": 2 },
    });
    let event = RunEvent::decode("run.completed", "1", json!({ "spend": spend })).unwrap();
    let spend = event.ending().unwrap().1.unwrap();
    assert_eq!((spend.cost_usd(), spend.price_source), (Some(5.0), PriceSource::Blended));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_name_or_time_gives_a_price_below_zero(
        name in "(gpt-4o|claude-|x/)?\\PC{0,6}(-20\\PC{2,6})?",
        at in any::<i64>(),
        tokens in any::<u64>(),
    ) {
        let price = PriceList::built_in().find(&name, None, None).and_then(|model| model.price(Millis(at), tokens));
        prop_assert!(price.is_none_or(|price| price.input >= 0.0 && price.output >= 0.0));
    }
}
