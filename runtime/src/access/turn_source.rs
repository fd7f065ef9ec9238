//! What led to a turn, where that leaves its agent fewer rights in Studio than its person has.

use studio_domain::access::person::Person;
use studio_domain::access::role::{Requirement, TokenScope};
use studio_domain::{Actor, CommandError, problem};
use studio_projections::chat::runs::RunRow;

use super::api_tokens;
use crate::{Context, Result};

pub(crate) enum TurnSource {
    /// Whoever wrote its payload may be steering the agent.
    Trigger,
    /// The person, held to the scopes of the token that asked.
    Token(Box<Person>),
    Other,
}

impl TurnSource {
    /// It goes by the nearest trigger or token among the causes, so the work that a turn starts has no more than that turn.
    pub async fn of(ctx: &Context, run: &RunRow, person: &Person) -> Result<Self> {
        let Some(request) = ctx.store().entry(run.position).await? else { return Ok(Self::Other) };
        for cause in ctx.store().causes(request).await? {
            let actor = &cause.metadata.actor;
            if *actor == Actor::trigger() {
                return Ok(Self::Trigger);
            } else if actor.is_token() {
                return Ok(Self::Token(Box::new(api_tokens::held_to_scopes(ctx, person, actor).await?)));
            }
        }
        Ok(Self::Other)
    }

    pub fn require_chats(&self) -> Result<(), CommandError> {
        match self {
            Self::Trigger => Err(CommandError::Forbidden(problem::trigger_searches_no_chats())),
            _ => self.require(TokenScope::Read),
        }
    }

    pub fn require(&self, scope: TokenScope) -> Result<(), CommandError> {
        if let Self::Token(person) = self { person.require(Requirement::Scope(scope)) } else { Ok(()) }
    }
}
