//! Passkeys. They are discoverable, so signing in asks for no name.

use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;
use webauthn_rs::prelude::{Passkey, PublicKeyCredential};
use webauthn_rs::{Webauthn, WebauthnBuilder};

use crate::{Result, explain};

/// A passkey works only on the host where it was made.
pub struct Passkeys(Webauthn);

pub struct Challenge {
    /// For `navigator.credentials`, in WebAuthn's JSON form.
    pub options: Value,
    pub state: String,
}

pub struct Credential {
    pub id: Vec<u8>,
    /// The public key and the counter, as JSON.
    pub stored: String,
}

/// The id of the passkey that gave an answer.
pub fn credential_id(answer: &Value) -> Result<Vec<u8>> {
    let answer: PublicKeyCredential = serde_json::from_value(answer.clone()).map_err(explain)?;
    Ok(answer.get_credential_id().to_vec())
}

impl Passkeys {
    /// `None` if the page's host is a numeric address.
    pub fn for_page(page: &Url) -> Option<Self> {
        let origin = page.join("/").ok()?;
        WebauthnBuilder::new(origin.domain()?, &origin).ok()?.rp_name("Hermes Studio").build().ok().map(Self)
    }

    /// `known` are the user's stored passkeys, which an authenticator must not replace.
    pub fn begin_adding(&self, user: Uuid, name: &str, known: &[String]) -> Result<Challenge> {
        let known = known.iter().filter_map(|stored| serde_json::from_str::<Passkey>(stored).ok());
        let excluded = known.map(|passkey| passkey.cred_id().clone()).collect();
        let (challenge, state) =
            self.0.start_passkey_registration(user, name, name, Some(excluded)).map_err(explain)?;
        let mut options = json!(challenge.public_key);
        options["authenticatorSelection"]["residentKey"] = json!("required");
        options["authenticatorSelection"]["requireResidentKey"] = json!(true);
        Ok(Challenge { options, state: json!(state).to_string() })
    }

    pub fn finish_adding(&self, state: &str, answer: Value) -> Result<Credential> {
        let answer = serde_json::from_value(answer).map_err(explain)?;
        let state = serde_json::from_str(state).map_err(explain)?;
        let passkey = self.0.finish_passkey_registration(&answer, &state).map_err(explain)?;
        Ok(Credential { id: passkey.cred_id().to_vec(), stored: json!(passkey).to_string() })
    }

    pub fn begin_sign_in(&self) -> Result<Challenge> {
        let (challenge, state) = self.0.start_discoverable_authentication().map_err(explain)?;
        Ok(Challenge { options: json!(challenge.public_key), state: json!(state).to_string() })
    }

    /// Returns the passkey as it is to be stored from now on.
    pub fn finish_sign_in(&self, state: &str, answer: Value, stored: &str) -> Result<String> {
        let answer = serde_json::from_value(answer).map_err(explain)?;
        let state = serde_json::from_str(state).map_err(explain)?;
        let mut passkey: Passkey = serde_json::from_str(stored).map_err(explain)?;
        let used = self.0.finish_discoverable_authentication_v2(&answer, state, &passkey).map_err(explain)?;
        passkey.update_credential(&used);
        Ok(json!(passkey).to_string())
    }
}
