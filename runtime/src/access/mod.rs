//! The password or the token, and the logins that they give.

mod token;

use std::time::Duration;

use argon2::password_hash::SaltString;
use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use sha2::{Digest, Sha256};
use studio_domain::login::{Login, LoginCommand};
use studio_domain::settings::{Secret, Settings};
use studio_domain::{LoginId, Position, Refusal};
use studio_store::{Change, Commit, Origin, new_id, now};
use subtle::ConstantTimeEq;

pub use self::token::{LinkHolder, TokenFile};
use crate::settings::put_secret;
use crate::{Error, Result, Studio};

pub const LOGIN_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);
pub const MAX_PASSWORD: usize = 1000;
const MIN_NEW_PASSWORD: usize = 8;

/// What a caller's tokens are good for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Pass {
    /// There is no password, and the token is turned off.
    Open,
    /// It is the token itself.
    Token,
    SignedIn(LoginId),
    Refused,
}

pub struct SignedIn {
    pub token: String,
    pub position: Position,
}

/// What a caller has to know.
#[derive(Clone)]
enum Credential {
    GivenPassword(String),
    HashedPassword(String),
    Token(String),
}

impl Credential {
    async fn matches(&self, guess: &str) -> Result<bool> {
        match self.clone() {
            // Digests have one length, so not even the password's is given away.
            Self::GivenPassword(password) | Self::Token(password) => {
                Ok(Sha256::digest(password).ct_eq(&Sha256::digest(guess)).into())
            }
            Self::HashedPassword(hash) => {
                let guess = guess.to_owned();
                slowly(move || {
                    Ok(Argon2::default().verify_password(guess.as_bytes(), &PasswordHash::new(&hash)?).is_ok())
                })
                .await
            }
        }
    }

    /// A token is found by its hash, which leaks nothing through timing. The credential is part of
    /// that hash, so changing it ends every login.
    fn token_hash(&self, token: &str) -> String {
        let (Self::GivenPassword(password) | Self::HashedPassword(password) | Self::Token(password)) = self;
        hex::encode(Sha256::new().chain_update(Sha256::digest(token)).chain_update(password).finalize())
    }
}

async fn slowly<T: Send + 'static>(
    work: impl FnOnce() -> argon2::password_hash::Result<T> + Send + 'static,
) -> Result<T> {
    let failed = |why: String| Error::Internal(format!("a password could not be hashed: {why}"));
    let done = tokio::task::spawn_blocking(work).await.map_err(|error| failed(error.to_string()))?;
    done.map_err(|error| failed(error.to_string()))
}

impl Studio {
    async fn password(&self) -> Result<Option<Credential>> {
        match &self.config.password {
            Some(given) => Ok(Some(Credential::GivenPassword(given.clone()))),
            None => Ok(self.store.secret(Secret::Password.id()).await?.map(Credential::HashedPassword)),
        }
    }

    pub async fn has_password(&self) -> Result<bool> {
        Ok(self.password().await?.is_some())
    }

    async fn credential(&self) -> Result<Option<Credential>> {
        Ok(match (self.password().await?, &self.config.token) {
            (None, Some(file)) => Some(Credential::Token(file.token()?)),
            (password, _) => password,
        })
    }

    pub async fn admit(&self, tokens: &[String]) -> Result<Pass> {
        let Some(credential) = self.credential().await? else { return Ok(Pass::Open) };
        for token in tokens {
            if matches!(credential, Credential::Token(_)) && credential.matches(token).await? {
                return Ok(Pass::Token);
            } else if let Some(login) = self.store.login_of(&credential.token_hash(token)).await? {
                return Ok(Pass::SignedIn(login));
            }
        }
        Ok(Pass::Refused)
    }

    /// With the password, or without one the token. `None` if it is wrong. Either way the attempt is recorded.
    pub async fn log_in(&self, origin: &Origin, guess: &str, address: &str) -> Result<Option<SignedIn>> {
        if guess.chars().count() > MAX_PASSWORD {
            return Err(Refusal::Invalid(format!("password is over {MAX_PASSWORD} characters")).into());
        }
        let credential =
            self.credential().await?.ok_or(Refusal::Invalid("no password is set, so none is needed".into()))?;
        let login = LoginId::new(new_id());
        if !credential.matches(guess).await? {
            self.store.execute(origin, Login::stream(&login), LoginCommand::Refuse { address: address.into() }).await?;
            return Ok(None);
        }
        self.begin_login(origin, &credential, &login, address).await.map(Some)
    }

    /// `None` if the link has been used, has lapsed or is not ours, or if a password has been set.
    pub async fn log_in_by_link(&self, origin: &Origin, code: &str, address: &str) -> Result<Option<SignedIn>> {
        let (Some(credential @ Credential::Token(_)), Some(file)) = (self.credential().await?, &self.config.token)
        else {
            return Ok(None);
        };
        let Some(login) = file.login_in(code)? else { return Ok(None) };
        match self.begin_login(origin, &credential, &login, address).await {
            Err(Error::Store(studio_store::Error::Refused(_))) => Ok(None),
            begun => begun.map(Some),
        }
    }

    /// For the caller who has just changed the password, and so ended their own login. `None` if none is needed now.
    pub async fn renew_login(&self, origin: &Origin, address: &str) -> Result<Option<SignedIn>> {
        let Some(credential) = self.credential().await? else { return Ok(None) };
        self.begin_login(origin, &credential, &LoginId::new(new_id()), address).await.map(Some)
    }

    async fn begin_login(
        &self,
        origin: &Origin,
        credential: &Credential,
        login: &LoginId,
        address: &str,
    ) -> Result<SignedIn> {
        let (token, expires_at) = (hex::encode(rand::random::<[u8; 32]>()), now() + LOGIN_LIFETIME);
        let decide = |mut change: Change| async {
            change.add_login_token(&credential.token_hash(&token), login, expires_at);
            change.execute(Login::stream(login), LoginCommand::Admit { address: address.into(), expires_at }).await?;
            Ok::<_, Error>(change)
        };
        let position = self.store.commit(origin, decide).await?.position;
        Ok(SignedIn { token, position })
    }

    pub async fn log_out(&self, origin: &Origin, pass: &Pass) -> Result<Commit> {
        if *pass == Pass::Token {
            let why = "this is the instance's own token; replace it with `hermes-studio token --reset`";
            return Err(Refusal::Invalid(why.into()).into());
        }
        let decide = |mut change: Change| async {
            if let Pass::SignedIn(login) = pass {
                change.remove_login_token(login);
                change.execute(Login::stream(login), LoginCommand::End).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// Sets, changes or removes the stored password. A forgotten one can be removed by starting with
    /// `HERMES_PASSWORD`, which then counts as the current one.
    pub async fn set_password(&self, origin: &Origin, current: Option<&str>, new: Option<String>) -> Result<Commit> {
        let hash = match new {
            Some(_) if self.config.password.is_some() => {
                return Err(Refusal::Conflict("HERMES_PASSWORD sets the password; change it there".into()).into());
            }
            Some(new) if !(MIN_NEW_PASSWORD..=MAX_PASSWORD).contains(&new.chars().count()) => {
                let rule = format!("password must have {MIN_NEW_PASSWORD} to {MAX_PASSWORD} characters");
                return Err(Refusal::Invalid(rule).into());
            }
            Some(new) => Some(slowly(move || hash(&new)).await?),
            None => None,
        };
        let decide = |mut change: Change| async {
            let mut settings = change.load(Settings::stream()).await?;
            if let Some(password) = self.password().await?
                && !password.matches(current.ok_or(Refusal::Invalid("currentPassword required".into()))?).await?
            {
                return Err(Refusal::Invalid("currentPassword is wrong".into()).into());
            }
            change.remove_all_login_tokens();
            put_secret(&mut change, &mut settings, Secret::Password, hash.as_deref()).await?;
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }
}

fn hash(password: &str) -> argon2::password_hash::Result<String> {
    let salt = SaltString::encode_b64(&rand::random::<[u8; 16]>())?;
    Ok(Argon2::default().hash_password(password.as_bytes(), &salt)?.to_string())
}
