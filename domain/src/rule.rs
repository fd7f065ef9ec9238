//! The user's standing answers, by tool and pattern. They act only on what a backend asks about.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::run::Question;
use crate::{Refusal, RuleId, StreamId};

/// What lets one line of shell run a second command, write a file, or become other words.
const CHAINING: [char; 11] = ['$', ';', '&', '|', '\n', '\r', '`', '(', ')', '<', '>'];

/// The later of these wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Allow,
    Ask,
    Deny,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Terms {
    pub effect: Effect,
    /// A tool's name, in which `*` is any text.
    pub tool: String,
    /// The command or code, in which `*` is any text.
    pub pattern: String,
}

events! {
    pub enum RuleEvent {
        "rule.added" text("terms.pattern") => Added { terms: Terms },
        "rule.removed" => Removed {},
    }
}

#[derive(Debug, Clone)]
pub enum RuleCommand {
    Add(Terms),
    Remove,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rule {
    pub in_force: bool,
}

aggregate!(Rule, "rule", RuleCommand, RuleEvent);

impl Rule {
    pub fn stream(id: &RuleId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> Refusal {
        Refusal::NotFound("there is no such rule".into())
    }

    fn decide(&self, command: RuleCommand) -> Result<Vec<RuleEvent>, Refusal> {
        match command {
            RuleCommand::Add(Terms { effect, tool, pattern }) => {
                let tool = name("tool", Some(tool), 100)?.unwrap_or_else(|| "*".into()).to_lowercase();
                if !tool.chars().all(|c| c.is_ascii_alphanumeric() || "*_-.:".contains(c)) {
                    return Err(Refusal::Invalid("tool must be a tool's name, such as terminal, or *".into()));
                }
                let pattern = name("pattern", Some(pattern), 500)?;
                let pattern = pattern.ok_or(Refusal::Invalid("pattern required; * matches everything".into()))?;
                Ok(vec![RuleEvent::Added { terms: Terms { effect, tool, pattern } }])
            }
            RuleCommand::Remove if self.in_force => Ok(vec![RuleEvent::Removed {}]),
            RuleCommand::Remove => Err(Self::not_found()),
        }
    }

    fn evolve(&mut self, event: RuleEvent) {
        self.in_force = matches!(event, RuleEvent::Added { .. });
    }
}

impl Terms {
    /// A script can run commands, so what an ask or deny rule says of those holds for scripts too.
    pub fn also_guards(&self) -> Option<&'static str> {
        self.covers_tool("terminal").then_some("execute_code")
    }

    pub fn covers_tool(&self, tool: &str) -> bool {
        matches(&self.tool, &tool.to_lowercase())
    }

    /// An ask or deny rule applies to no call that lacks one of these, whatever their case.
    pub fn words(&self) -> Vec<String> {
        let words = self.pattern.split(|c: char| !c.is_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// Doubt counts against the agent: an allow rule must fit exactly, and the others need only be found somewhere.
    pub fn applies_to(&self, Question { tool, action, reason, patterns, screened, .. }: &Question) -> bool {
        if self.effect == Effect::Allow {
            let chaining = |text: &str| text.chars().filter(|c| CHAINING.contains(c)).collect::<String>();
            let climbs = |text: &str| text.matches("..").count();
            let [wanted, given] = [&self.pattern, action].map(|text| text.split_whitespace().collect::<Vec<_>>());
            let is_plain =
                chaining(action.trim()) == chaining(&self.pattern) && climbs(action) == climbs(&self.pattern);
            // Without the backend's patterns, the request was pieced together and may not be what runs.
            return !patterns.is_empty()
                && tool.as_deref().is_some_and(|tool| self.covers_tool(tool))
                && (self.pattern == "*" || (is_plain && matches_words(&wanted, &given)));
        }
        let is_its_tool = |tool: &str| self.covers_tool(tool) || self.also_guards() == Some(tool);
        let loose = |text: &str| {
            let words = text.split(|c: char| c.is_whitespace() || CHAINING.contains(&c) || "\"'".contains(c));
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
        };
        // The plugin's reason is the call's other arguments and its resolved path, where a folder may be named.
        let rest = if *screened && self.pattern.contains('/') { reason.as_str() } else { "" };
        let action = format!(" {} ", loose(&format!("{action} {rest}")));
        // A lone `*` may stand for no word at all, and a folder's name for all that is in it.
        let pattern = loose(&self.pattern);
        let inner = pattern.trim_start_matches("* ").trim_end_matches(" *").replace(" * ", "* ");
        let inner = inner.strip_suffix('/').filter(|rest| !rest.ends_with(' ')).unwrap_or(&inner);
        let is_found = |(before, after): &(&str, &str)| matches(&format!("*{before}{inner}{after}*"), &action);
        tool.as_deref().is_none_or(is_its_tool) && [(" ", " "), (" ", "/"), ("/", " "), ("/", "/")].iter().any(is_found)
    }
}

/// The rule that decides a question, if any does.
pub fn deciding<'a, T>(question: &Question, rules: &'a [T], terms: fn(&T) -> &Terms) -> Option<&'a T> {
    rules.iter().filter(|rule| terms(rule).applies_to(question)).max_by_key(|rule| terms(rule).effect)
}

/// A lone `*` stands for any number of words, and any other for part of one.
fn matches_words(pattern: &[&str], words: &[&str]) -> bool {
    let mut reached = vec![false; words.len() + 1];
    reached[0] = true;
    for wanted in pattern {
        let first = reached.iter().position(|is_reached| *is_reached).unwrap_or(usize::MAX);
        let follows = |end: usize| end > 0 && reached[end - 1] && matches(wanted, words[end - 1]);
        reached = (0..=words.len()).map(|end| if *wanted == "*" { end >= first } else { follows(end) }).collect();
    }
    reached[words.len()]
}

fn matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
