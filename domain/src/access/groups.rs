//! Which role the groups of a single sign-on provider give.

use std::str::FromStr;

use super::role::Role;

/// Stands for everyone whom the provider signs in.
const ANY_GROUP: &str = "*";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct GroupRoles(Vec<(String, Role)>);

impl GroupRoles {
    /// The highest role that any of the groups gives.
    pub fn role_for(&self, groups: &[String]) -> Option<Role> {
        self.0.iter().filter(|(group, _)| group == ANY_GROUP || groups.contains(group)).map(|(_, role)| *role).max()
    }
}

/// Reads a list such as `ops=admin, staff=member, *=viewer`.
impl FromStr for GroupRoles {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let pair = |item: &str| {
            let (group, role) = item.rsplit_once('=').filter(|(group, _)| !group.trim().is_empty())?;
            let is_named = |known: &Role| known.as_str().eq_ignore_ascii_case(role.trim());
            Some((group.trim().to_owned(), [Role::Admin, Role::Member, Role::Viewer].into_iter().find(is_named)?))
        };
        let items = list.split(',').map(str::trim).filter(|item| !item.is_empty());
        let read = |item| pair(item).ok_or(format!("{item:?} is not GROUP=admin, GROUP=member or GROUP=viewer"));
        let pairs = items.map(read).collect::<Result<Vec<_>, _>>()?;
        if pairs.is_empty() { Err("it names no group, so nobody could sign in".into()) } else { Ok(Self(pairs)) }
    }
}
