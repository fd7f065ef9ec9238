//! What a command or a query can fail with.

use std::io::{self, ErrorKind};

use studio_domain::{CommandError, Problem, problem};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The command was turned down, and nothing has changed.
    #[error(transparent)]
    Refused(#[from] CommandError),
    #[error(transparent)]
    Store(studio_store::Error),
    #[error(transparent)]
    Projection(studio_projections::Error),
    /// An answer to an approval was recorded, but did not reach the backend.
    #[error("{}", problem::answer_undelivered(.0))]
    Undelivered(Problem),
    #[error("{}", problem::no_hermes_home())]
    NoHome,
    #[error("{0}")]
    Overloaded(Problem),
    /// An outside service has failed.
    #[error("{0}")]
    Unavailable(Problem),
    #[error("{0}")]
    Internal(String),
}

impl From<studio_store::Error> for Error {
    fn from(error: studio_store::Error) -> Self {
        match error {
            studio_store::Error::Refused(why) => Self::Refused(why),
            other => Self::Store(other),
        }
    }
}

impl From<studio_projections::Error> for Error {
    fn from(error: studio_projections::Error) -> Self {
        match error {
            studio_projections::Error::Store(error) => error.into(),
            other => Self::Projection(other),
        }
    }
}

/// The kind of an I/O error decides what the caller is told.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = error.kind();
        // Studio's own I/O errors wrap a `Problem`. Those of the operating system have only a message.
        let problem = error.downcast().unwrap_or_else(|error| Problem::from_text(error.to_string()));
        let refusal = match kind {
            ErrorKind::HostUnreachable => return Self::Unavailable(problem),
            ErrorKind::NotFound => CommandError::NotFound,
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::InvalidFilename => CommandError::Invalid,
            ErrorKind::FileTooLarge | ErrorKind::IsADirectory | ErrorKind::NotADirectory => CommandError::Invalid,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => CommandError::Forbidden,
            _ => CommandError::Conflict,
        };
        refusal(problem).into()
    }
}
