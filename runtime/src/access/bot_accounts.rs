//! Linking an account of Telegram or Discord to a user. They get a code in Studio, and send it to a bot.

use std::time::Duration;

use studio_domain::access::identity::{Identity, IdentityCommand, IdentityKind};
use studio_domain::access::user::UserCommand;
use studio_domain::{Actor, CommandError, Millis, Position, UserId, problem};
use studio_store::{Change, CommandOrigin, StoredToken, TokenPurpose, new_id, now};

use super::{identities, login, people, users};
use crate::{Context, Error, Result};

const ISSUER: &str = "bot";
const CODE_LIFETIME: Duration = Duration::from_secs(10 * 60);

/// The code replaces the user's earlier one.
pub async fn new_code(ctx: &Context) -> Result<(String, Millis, Position)> {
    let id = &ctx.person().id;
    let (code, expires_at) = (hex::encode(rand::random::<[u8; 6]>()), now() + CODE_LIFETIME);
    let decide = |mut change: Change| async {
        let mut user = users::load(&mut change, id).await?;
        change.decide(&mut user, UserCommand::MakeBotCode).await?;
        change.remove_tokens_of(id, Some(TokenPurpose::BotLink));
        change.add_token(
            &login::token_hash(&code, None),
            &StoredToken::new(TokenPurpose::BotLink, &new_id(), id, expires_at),
        );
        Ok::<_, Error>(change)
    };
    let position = ctx.unrestricted().store().commit(&ctx.origin(), decide).await?.position;
    Ok((code, expires_at, position))
}

/// `account` is like `telegram:42`.
pub(crate) async fn user_of(ctx: &Context, account: &str) -> Result<Option<UserId>> {
    identities::user_of(ctx, &identities::id_of(ISSUER, account.as_bytes())).await
}

/// Spends the code, and returns the name of its user.
pub(crate) async fn link(ctx: &Context, code: &str, account: &str, handle: Option<&str>) -> Result<String> {
    let stored = login::find_token(ctx, &code.trim().to_lowercase(), TokenPurpose::BotLink).await?;
    let StoredToken { id, user, .. } = stored.ok_or(CommandError::NotFound(problem::bot_code_unknown()))?;
    let (platform, number) = account.split_once(':').unwrap_or_default();
    let kind = if platform == "discord" { IdentityKind::Discord } else { IdentityKind::Telegram };
    let label = handle.map_or(number.to_owned(), |handle| format!("@{handle}"));
    let decide = |mut change: Change| async {
        let link = IdentityCommand::Link { user: user.clone(), kind, label: label.clone(), credential: None };
        change.execute(Identity::stream(&identities::id_of(ISSUER, account.as_bytes())), link).await?;
        change.remove_token(&id);
        Ok::<_, Error>(change)
    };
    ctx.store().commit(&CommandOrigin::new(Actor::person_on(&user, platform)), decide).await?;
    Ok(people::account(ctx, &user).await?.name)
}
