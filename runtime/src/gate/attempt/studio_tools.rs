//! Carrying out a call of one of Studio's own tools, once the mode and the rules have let it through.

use serde_json::Value;
use studio_domain::Actor;
use studio_domain::access::role::TokenScope;
use studio_domain::gate::mode::Mode;
use studio_domain::gate::studio_tools::StudioToolCall;
use studio_domain::gate::tool_call::ToolCall;
use studio_domain::teams::task::Task;
use studio_store::Idempotency;

use super::{Driver, Response};
use crate::access::turn_source::TurnSource;
use crate::chat::runner::execute::Runner;
use crate::gate::card_tools::CardTools;
use crate::gate::chat_search;
use crate::{Error, Principal, Result};

impl Driver<'_, '_> {
    pub(super) async fn run_studio_tool(&mut self, call: &ToolCall) -> Result<Response> {
        let parsed = match StudioToolCall::parse(&call.tool, &call.arguments) {
            Ok(parsed) => parsed,
            Err(error) => {
                return self.refuse(call, &format!("The arguments are wrong: {:.300}", error.to_string())).await;
            }
        };
        // The reply that asks for the call is stored before the call has any effect. That fails if the turn is another node's.
        self.show(call, None).await?;
        self.recorder.commit_staged().await?;
        match self.carry_out(call, parsed).await {
            Ok(result) => self.give_result(call, result).await,
            Err(Error::Refused(why)) => self.refuse(call, &why.to_string()).await,
            Err(error) => Err(error),
        }
    }

    async fn carry_out(&mut self, call: &ToolCall, parsed: StudioToolCall) -> Result<Value> {
        let Runner { ctx, run } = self.runner;
        let person = self.inputs.settings.requester.person.clone().ok_or_else(Task::not_found)?;
        let source = TurnSource::of(ctx, run, &person).await?;
        match parsed {
            StudioToolCall::ChatSearch { .. } => source.require_chats()?,
            StudioToolCall::CardList { .. } | StudioToolCall::CardRead { .. } => {
                source.require(TokenScope::Tasks).or_else(|_| source.require(TokenScope::Read))?;
            }
            _ => source.require(TokenScope::Tasks)?,
        }
        let ctx = &ctx.acting_as(Principal::Person(person.into()));
        // The call's place in its turn is its key. If Studio dies before the result is stored, the call is made again,
        // finds its own events, and adds none.
        let key = Idempotency::new(format!("tool call {} of run {}", call.key, run.id).as_bytes(), &[]);
        let origin = self.runner.origin(Actor::agent()).with_idempotency(key);
        let mode =
            if self.inputs.session.is_supervised() { self.policy().mode.min(Mode::Ask) } else { self.policy().mode };
        let project = self.inputs.session.place.project.clone();
        let cards = CardTools { ctx, run, origin, mode, project };
        match parsed {
            StudioToolCall::CardList { column, query } => {
                cards.list(column, query.as_deref().unwrap_or_default()).await
            }
            StudioToolCall::CardRead { card } => cards.read(card.as_deref()).await,
            StudioToolCall::CardCreate(card) => cards.create(&card).await,
            StudioToolCall::CardMove { card, column } => cards.move_to(card.as_deref(), column).await,
            StudioToolCall::CardComment { card, text } => cards.comment(card.as_deref(), &text).await,
            StudioToolCall::ChatSearch { query } => chat_search::answer(ctx, run, &query).await,
        }
    }
}
