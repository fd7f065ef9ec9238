//! The token that is used while there is no password, and the sign-in links that it signs. The token is a file and a
//! link needs no stored state, so the command line can print either while a server is running.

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
    /// Reads the file on every call, so that a new token takes effect at once.
    pub fn token(&self) -> Result<String> {
        self.0.read_or_create()
    }

    /// The code in a sign-in link. It holds who may use it, the id of the login that it starts, its expiry, and a
    /// signature of these.
    pub fn new_link_code(&self, holder: LinkHolder) -> Result<String> {
        let prefix = if holder == LinkHolder::SameAccount { SAME_ACCOUNT } else { "" };
        let claim = format!("{prefix}{}.{}", uuid::Uuid::new_v4(), (now() + LINK_LIFETIME).0);
        Ok(format!("{claim}.{}", hex::encode(hmac::sign(&self.key()?, claim.as_bytes()))))
    }

    /// The login that a link's code starts. `None` if the code is not ours, or has expired.
    pub(crate) fn login_in(&self, code: &str) -> Result<Option<LoginId>> {
        let key = self.key()?;
        let verify = || {
            let (claim, signature) = code.rsplit_once('.')?;
            hmac::verify(&key, claim.as_bytes(), &hex::decode(signature).ok()?).ok()?;
            let (login, expires_at) = claim.split_once('.')?;
            (now() < Millis(expires_at.parse().ok()?)).then(|| LoginId::new(login))
        };
        Ok(verify())
    }

    fn key(&self) -> Result<hmac::Key> {
        Ok(hmac::Key::new(hmac::HMAC_SHA256, self.token()?.as_bytes()))
    }
}
