//! The parsers of what agents, models and other programs send.

use std::path::Path;

use serde_json::Value;
use studio_domain::approvals::rule::RuleSpec;
use studio_domain::chat::room::Room;
use studio_domain::chat::title::title_in;
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::projects::lasting_effect::lasting_effect;
use studio_domain::replay::case_check::{CaseCheck, Observed};
use studio_domain::replay::judge::Judgement;
use studio_domain::teams::agent::AgentCatalog;
use studio_domain::triggers::filter::PayloadFilter;
use studio_domain::triggers::payload::Payload;
use studio_domain::triggers::template::Template;
use studio_domain::{Language, Problem};
use studio_host::checkpoints::compare;
use studio_host::formats::yaml;

use crate::keep;

pub fn trigger(bytes: &[u8], _: &str) {
    let Ok((prompt, filter, body)) = serde_json::from_slice::<(String, PayloadFilter, Value)>(bytes) else { return };
    let payload = Payload::new(Some("issues"), body);
    keep(filter.accepts(&payload));
    keep(Template::parse(&prompt).map(|template| (template.fill(&payload, "n"), template.headline(&payload))));
}

pub fn tool_call(bytes: &[u8], _: &str) {
    let Ok((tool, arguments, rule)) = serde_json::from_slice::<(String, Value, RuleSpec)>(bytes) else { return };
    keep(lasting_effect(&tool, &arguments, true, Path::new("/work")));
    let call = ToolCall::recorded(tool, arguments, "/work");
    keep((call.reach(), rule.validated().map(|rule| rule.applies_to(&call.prompt(false)))));
}

pub fn check(bytes: &[u8], _: &str) {
    let Ok((check, reply)) = serde_json::from_slice::<(CaseCheck, String)>(bytes) else { return };
    keep(check.result_for(&Observed { reply: Some(&reply), ..Observed::default() }, None));
}

pub fn reply(_: &[u8], text: &str) {
    keep((Judgement::in_reply(text), title_in(text), Room(AgentCatalog(Vec::new())).mentioned_in(text, true)));
}

pub fn patch(bytes: &[u8], _: &str) {
    let (base, new) = bytes.split_at(bytes.iter().position(|byte| *byte == b'|').unwrap_or_default());
    keep(studio_store::patch::apply(base, new.get(1..).unwrap_or_default()));
    assert_eq!(studio_store::patch::apply(base, &studio_store::patch::make(base, new)).as_deref(), Some(new));
}

pub fn undo(_: &[u8], text: &str) {
    if let [before, after, now] = text.splitn(3, '|').collect::<Vec<_>>()[..] {
        keep(compare::without_change(before, after, now));
        assert_eq!(compare::without_change(before, after, after).0, before);
    }
}

pub fn suite(_: &[u8], text: &str) {
    keep(yaml::from_text::<Value>(text).map(|suite| yaml::render_entry("cases", &suite)));
}

pub fn error(_: &[u8], text: &str) {
    keep(Problem::from_text(text).message(Language::Chinese));
}
