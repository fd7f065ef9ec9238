//! The token that stands in for a password, and the sign-in links that it signs. It is a file and a link is stateless,
//! so the command line can give either beside a running server.

use std::time::Duration;

use ring::hmac;
use studio_domain::{LoginId, Millis};
use studio_store::{KeyFile, Result, now};

pub const LINK_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone)]
pub struct TokenFile(pub KeyFile);

impl TokenFile {
    /// It is read each time, so that a new one takes effect at once.
    pub fn token(&self) -> Result<String> {
        self.0.read_or_create()
    }

    /// What a sign-in link carries: the login that it begins, when it lapses, and a signature of both.
    pub fn new_link_code(&self) -> Result<String> {
        let claim = format!("{}.{}", uuid::Uuid::new_v4(), (now() + LINK_LIFETIME).0);
        Ok(format!("{claim}.{}", hex::encode(hmac::sign(&self.key()?, claim.as_bytes()))))
    }

    /// `None` if the code is not ours, or has lapsed.
    pub(super) fn login_in(&self, code: &str) -> Result<Option<LoginId>> {
        let key = self.key()?;
        let read = || {
            let (claim, signature) = code.rsplit_once('.')?;
            hmac::verify(&key, claim.as_bytes(), &hex::decode(signature).ok()?).ok()?;
            let (login, lapses_at) = claim.split_once('.')?;
            (now() < Millis(lapses_at.parse().ok()?)).then(|| LoginId::new(login))
        };
        Ok(read())
    }

    fn key(&self) -> Result<hmac::Key> {
        Ok(hmac::Key::new(hmac::HMAC_SHA256, self.token()?.as_bytes()))
    }
}
