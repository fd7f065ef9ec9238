//! A person's own tokens for scripts.

use studio_domain::access::api_token::{ApiToken, ApiTokenCommand, ApiTokenEventType};
use studio_domain::access::person::Person;
use studio_domain::access::role::{Requirement, TokenScope};
use studio_domain::{Actor, ApiTokenId, CommandError, Millis, problem};
use studio_projections::Reader;
use studio_projections::access::api_tokens::ApiTokenRow;
use studio_store::{Change, CommandOrigin, Commit, StoredToken, TokenPurpose, new_id, now};

use super::login;
use crate::{Context, Error, Result};

const MAX_TOKENS: usize = 100;
/// Lets a scanner for secrets recognise a token.
const PREFIX: &str = "hst_";

pub struct NewToken {
    pub id: ApiTokenId,
    pub token: String,
    pub commit: Commit,
}

pub async fn create(
    ctx: &Context,
    origin: &CommandOrigin,
    name: &str,
    scopes: &[TokenScope],
    expires_at: Option<Millis>,
) -> Result<NewToken> {
    let person = ctx.person();
    scopes.iter().try_for_each(|scope| person.require(Requirement::Scope(*scope)))?;
    let (id, token) = (ApiTokenId::new(new_id()), format!("{PREFIX}{}", login::new_token()));
    let decide = |mut change: Change| async {
        if ctx.read().await?.api_tokens(&person.id).await?.len() >= MAX_TOKENS {
            return Err(CommandError::Conflict(problem::too_many(MAX_TOKENS, "tokens")).into());
        }
        let mut created = change.create(ApiToken::stream(&id));
        let create = ApiTokenCommand::Create { name: name.to_owned(), scopes: scopes.to_vec(), expires_at, now: now() };
        change.decide(&mut created, create).await?;
        let stored =
            StoredToken::new(TokenPurpose::Api, id.as_str(), &person.id, expires_at.unwrap_or(Millis(i64::MAX)));
        change.add_token(&login::token_hash(&token, None), &stored);
        Ok::<_, Error>(change)
    };
    let commit = ctx.store().commit(origin, decide).await?;
    if commit.find(ApiTokenEventType::Created).is_none_or(|created| created.stream_id != id.as_str()) {
        return Err(CommandError::Conflict(problem::token_shown_once()).into());
    }
    Ok(NewToken { id, token, commit })
}

/// Each with what is stored of it. A token without that has expired, or was left behind by an export.
pub async fn list(ctx: &Context, reader: &Reader<'_>) -> Result<Vec<(ApiTokenRow, Option<StoredToken>)>> {
    let stored = ctx.store().tokens_of(&ctx.person().id, TokenPurpose::Api).await?;
    let with_stored = |row: ApiTokenRow| {
        let stored = stored.iter().find(|token| token.id == row.id.as_str()).cloned();
        (row, stored)
    };
    Ok(reader.api_tokens(&ctx.person().id).await?.into_iter().map(with_stored).collect())
}

pub async fn revoke(ctx: &Context, origin: &CommandOrigin, id: &ApiTokenId) -> Result<Commit> {
    let decide = |mut change: Change| async {
        if ctx.read().await?.api_tokens(&ctx.person().id).await?.iter().all(|token| token.id != *id) {
            return Err(CommandError::NotFound(problem::no_such_thing("token")).into());
        }
        change.execute(ApiToken::stream(id), ApiTokenCommand::Revoke).await?;
        change.remove_token(id.as_str());
        Ok::<_, Error>(change)
    };
    ctx.unrestricted().store().commit(origin, decide).await
}

/// The person, held to the scopes of `actor` if that is a token. A token that has since been revoked keeps its scopes here.
pub(crate) async fn held_to_scopes(ctx: &Context, person: &Person, actor: &Actor) -> Result<Person> {
    let Some(id) = actor.token_id() else { return Ok(person.clone()) };
    let row = ctx.unrestricted().read().await?.without_timeout().get::<ApiTokenRow>(id.as_str()).await?;
    Ok(Person { token: Some((id, row.map(|row| row.scopes).unwrap_or_default())), ..person.clone() })
}
