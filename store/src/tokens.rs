//! The hashes of the tokens that people hold. One is written as part of a change, with the event that refers to it.

use std::time::Duration;

use serde_json::json;
use studio_domain::{Millis, UserId};

use crate::sql::{Row, Sql};
use crate::{Change, Result, Store, now};

/// A token's last use is known to within this time, so that most requests write nothing.
const LAST_USE_PRECISION: Duration = Duration::from_secs(60);
const SELECT: &str = "SELECT login_id, user_id, purpose, expires_at, last_used_at FROM login_tokens WHERE";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenPurpose {
    Login,
    Api,
    /// Its id is the chat's key, a space, and the link's id.
    ShareLink,
    BotLink,
}

impl TokenPurpose {
    const ALL: [Self; 4] = [Self::Login, Self::Api, Self::ShareLink, Self::BotLink];

    fn as_str(self) -> &'static str {
        match self {
            Self::Login => "login",
            Self::Api => "api",
            Self::ShareLink => "share_link",
            Self::BotLink => "bot_link",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StoredToken {
    /// The id of the login, the API token or the link.
    pub id: String,
    pub user: UserId,
    pub purpose: TokenPurpose,
    pub expires_at: Millis,
    pub last_used_at: Option<Millis>,
}

impl StoredToken {
    pub fn new(purpose: TokenPurpose, id: &str, user: &UserId, expires_at: Millis) -> Self {
        Self { id: id.to_owned(), user: user.clone(), purpose, expires_at, last_used_at: None }
    }

    fn from_row(row: &Row) -> Result<Self> {
        let purpose: &str = row.get(2)?;
        let purpose = TokenPurpose::ALL.into_iter().find(|known| known.as_str() == purpose);
        Ok(Self {
            id: row.get(0)?,
            user: UserId::new(row.get::<String>(1)?),
            purpose: purpose.ok_or(sqlx::Error::RowNotFound)?,
            expires_at: Millis(row.get(3)?),
            last_used_at: row.get::<Option<i64>>(4)?.map(Millis),
        })
    }
}

impl Change {
    pub fn add_token(&mut self, hash: &str, token: &StoredToken) {
        const INSERT: &str =
            "INSERT INTO login_tokens (hash, login_id, user_id, purpose, expires_at) VALUES ($1, $2, $3, $4, $5)";
        self.side_writes.push(Sql::new("DELETE FROM login_tokens WHERE expires_at <= $1").bind(now().0));
        let insert = Sql::new(INSERT).bind(hash).bind(token.id.as_str()).bind(token.user.as_str());
        self.side_writes.push(insert.bind(token.purpose.as_str()).bind(token.expires_at.0));
    }

    /// With `None`, it is the tokens of every purpose.
    pub fn remove_tokens_of(&mut self, user: &UserId, purpose: Option<TokenPurpose>) {
        let delete = Sql::new("DELETE FROM login_tokens WHERE user_id = $1").bind(user.as_str());
        self.side_writes.push(delete.push_bound("AND purpose =", purpose.map(TokenPurpose::as_str)));
    }

    pub fn remove_token(&mut self, id: &str) {
        self.side_writes.push(Sql::new("DELETE FROM login_tokens WHERE login_id = $1").bind(id));
    }
}

impl Store {
    pub async fn has_logins(&self) -> Result<bool> {
        let any = Sql::new("SELECT 1 FROM login_tokens WHERE purpose = 'login' AND expires_at > $1 LIMIT 1");
        Ok(self.log.first(&any.bind(now().0)).await?.is_some())
    }

    /// The token that has one of these hashes, unless it has expired.
    pub async fn find_token(&self, [one, other]: [&str; 2]) -> Result<Option<StoredToken>> {
        let sql = Sql::new(SELECT).push("hash IN ($1, $2) AND expires_at > $3").bind(one).bind(other).bind(now().0);
        self.log.first(&sql).await?.as_ref().map(StoredToken::from_row).transpose()
    }

    /// The user's tokens that have not expired.
    pub async fn tokens_of(&self, user: &UserId, purpose: TokenPurpose) -> Result<Vec<StoredToken>> {
        let sql = Sql::new(SELECT).push("user_id = $1 AND purpose = $2 AND expires_at > $3");
        let rows = self.log.query(&sql.bind(user.as_str()).bind(purpose.as_str()).bind(now().0)).await?;
        rows.iter().map(StoredToken::from_row).collect()
    }

    /// Those of these tokens that still exist and have not expired.
    pub async fn tokens_among(&self, ids: &[&str]) -> Result<Vec<StoredToken>> {
        let select = format!("{SELECT} login_id IN (SELECT value ->> 0 FROM {{rows}}) AND expires_at > $2");
        let sql = Sql::with_rows(select, ids.iter().map(|id| vec![json!(id)])).bind(now().0);
        self.log.query(&sql).await?.iter().map(StoredToken::from_row).collect()
    }

    /// Notes the use in the background, so that a request neither waits for the writer nor fails with it.
    pub fn note_token_use(&self, token: &StoredToken) {
        if token.last_used_at.is_some_and(|used| used + LAST_USE_PRECISION > now()) {
            return;
        }
        let update = Sql::new("UPDATE login_tokens SET last_used_at = $1 WHERE login_id = $2");
        let (writer, update) = (self.log_writer.clone(), update.bind(now().0).bind(token.id.as_str()));
        tokio::spawn(async move {
            if let Err(error) = writer.query(&update).await {
                tracing::debug!("the use of a token was not noted: {error}");
            }
        });
    }
}
