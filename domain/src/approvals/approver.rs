//! Who may approve a request, when a rule narrows that.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::access::role::Role;
use crate::{CommandError, UserId, problem};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approver {
    /// The approver has this role, or one above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub required_role: Option<Role>,
    /// The approver is not the person whose turn it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub second_person: bool,
}

impl Approver {
    pub fn is_anyone(&self) -> bool {
        *self == Self::default()
    }

    /// What both ask for.
    pub fn and(self, other: Self) -> Self {
        Self {
            required_role: self.required_role.max(other.required_role),
            second_person: self.second_person || other.second_person,
        }
    }

    pub fn check(&self, approver: &UserId, role: Role, requester: &UserId) -> Result<(), CommandError> {
        match self.required_role {
            Some(required) if role < required => {
                Err(CommandError::Forbidden(problem::approval_needs_role(required.as_str())))
            }
            _ if self.second_person && approver == requester => {
                Err(CommandError::Forbidden(problem::approval_needs_second_person()))
            }
            _ => Ok(()),
        }
    }
}
