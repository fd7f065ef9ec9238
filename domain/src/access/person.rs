//! Someone who is making a request, with the rights that they have at that moment.

use std::collections::BTreeSet;

use super::role::{Requirement, Role, TokenScope};
use super::visibility::Holder;
use crate::{Actor, ApiTokenId, CommandError, ProjectId, UserId, problem};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Person {
    pub id: UserId,
    pub role: Role,
    /// The projects that they have joined. An admin belongs to all the others too.
    pub projects: BTreeSet<ProjectId>,
    /// Set if the request came with an API token.
    pub token: Option<(ApiTokenId, Vec<TokenScope>)>,
    /// Nobody else has ever had an account, so there is nothing to keep from them.
    pub is_alone: bool,
}

impl Person {
    pub fn alone() -> Self {
        Self { id: UserId::first_owner(), role: Role::Owner, projects: BTreeSet::new(), token: None, is_alone: true }
    }

    pub fn actor(&self) -> Actor {
        match &self.token {
            Some((token, _)) => Actor::token(&self.id, token),
            None => Actor::person(&self.id),
        }
    }

    pub fn belongs_to(&self, project: &ProjectId) -> bool {
        self.role.is_admin() || self.projects.contains(project)
    }

    /// All that a share can name to reach this person.
    pub fn holders(&self) -> Vec<Holder> {
        let groups: Vec<_> = if self.role.is_admin() {
            vec![Holder::admins()]
        } else {
            self.projects.iter().map(Holder::project).collect()
        };
        [Holder::everyone(), Holder::user(&self.id)].into_iter().chain(groups).collect()
    }

    pub fn require(&self, requirement: Requirement) -> Result<(), CommandError> {
        let problem = match (requirement, &self.token) {
            (Requirement::Account, Some(_)) => problem::needs_login(),
            (Requirement::Scope(TokenScope::Admin), _) if !self.role.is_admin() => problem::admins_only(),
            (Requirement::Scope(scope), _) if !self.role.allows(scope) => problem::viewers_only_read(),
            (Requirement::Scope(scope), Some((_, scopes)))
                if !scopes.contains(&scope) && !scopes.contains(&TokenScope::Admin) =>
            {
                problem::token_lacks_scope(scope.as_str())
            }
            _ => return Ok(()),
        };
        Err(CommandError::Forbidden(problem))
    }
}
