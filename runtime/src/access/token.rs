//! The token that stands in for a password, and the sign-in links that it signs. It is a file and a link is stateless,
//! so the command line can give either beside a running server.

use std::time::Duration;

use ring::hmac;
use studio_domain::{LoginId, Millis};
use studio_store::{KeyFile, Result, now};

pub const LINK_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);
const SAME_ACCOUNT: &str = "own-";

/// Who may use a link.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkHolder {
    Anyone,
    /// A program of the account that runs Studio. This is for a link that others can see in the list of processes.
    SameAccount,
}

impl LinkHolder {
    pub fn of(code: &str) -> Self {
        if code.starts_with(SAME_ACCOUNT) { Self::SameAccount } else { Self::Anyone }
    }
}

#[derive(Debug, Clone)]
pub struct TokenFile(pub KeyFile);

impl TokenFile {
    /// It is read each time, so that a new one takes effect at once.
    pub fn token(&self) -> Result<String> {
        self.0.read_or_create()
    }

    /// What a sign-in link carries: whom it is for, the login that it begins, when it lapses, and a signature of these.
    pub fn new_link_code(&self, holder: LinkHolder) -> Result<String> {
        let prefix = if holder == LinkHolder::SameAccount { SAME_ACCOUNT } else { "" };
        let claim = format!("{prefix}{}.{}", uuid::Uuid::new_v4(), (now() + LINK_LIFETIME).0);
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
