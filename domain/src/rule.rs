//! The user's standing answers, by tool and pattern. They act only on what a backend asks about.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::aggregate::{aggregate, name};
use crate::event::events;
use crate::pattern::{fits, is_found, matches};
use crate::run::Question;
use crate::{Refusal, RuleId, StreamId};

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

    /// Whether some tool whose name begins so could be one of its tools.
    pub fn may_cover_tools_under(&self, prefix: &str) -> bool {
        let (start, prefix) = (self.tool.split('*').next().unwrap_or_default(), prefix.to_lowercase());
        start.starts_with(&prefix) || (self.tool.contains('*') && prefix.starts_with(start))
    }

    /// An allow rule must fit exactly, and the others need only be found somewhere.
    pub fn applies_to(&self, Question { tool, action, reason, patterns, screened, folder, .. }: &Question) -> bool {
        if self.effect == Effect::Allow {
            // With neither the backend's patterns nor a folder, the request was pieced together and may not be what runs.
            return (!patterns.is_empty() || folder.is_some())
                && tool.as_deref().is_some_and(|tool| self.covers_tool(tool))
                && (self.pattern == "*" || fits(&self.pattern, action));
        }
        let is_its_tool = |tool: &str| self.covers_tool(tool) || self.also_guards() == Some(tool);
        // The plugin's reason is the call's other arguments and its resolved path. Only a pattern with a slash is
        // sought in a whole path, or a word that is in the workspace's name would stop every call.
        let is_path = self.pattern.contains('/');
        let rest = reason.lines().filter(|line| *screened && (is_path || line.starts_with("workdir: ")));
        let texts: Vec<_> =
            [action.as_str()].into_iter().chain(rest).chain(folder.as_deref().filter(|_| is_path)).collect();
        tool.as_deref().is_none_or(is_its_tool) && is_found(&self.pattern, &texts.join(" "))
    }
}

/// The rule that decides a question, if any does.
pub fn deciding<'a, T>(question: &Question, rules: &'a [T], terms: fn(&T) -> &Terms) -> Option<&'a T> {
    rules.iter().filter(|rule| terms(rule).applies_to(question)).max_by_key(|rule| terms(rule).effect)
}
