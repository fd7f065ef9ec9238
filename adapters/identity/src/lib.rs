//! Proving who someone is without a password. The state of a sign-in that is under way is returned as text, so the
//! caller can keep it anywhere.

pub mod oidc;
pub mod passkeys;

use std::error::Error;

pub type Result<T> = std::result::Result<T, IdentityError>;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct IdentityError(String);

/// The error with its causes, which the libraries' own messages leave out.
fn explain(error: impl Error) -> IdentityError {
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    IdentityError(causes.map(|cause| format!("{:.300}", cause.to_string())).collect::<Vec<_>>().join(": "))
}
