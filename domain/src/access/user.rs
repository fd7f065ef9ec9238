//! A person's account. Their password is a secret, and is not in the log.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::role::Role;
use crate::aggregate::{aggregate, trimmed_name};
use crate::event::events;
use crate::{CommandError, ProjectId, StreamId, UserId, problem};

const MAX_NAME: usize = 80;
/// What the first owner is called until they choose a name.
pub const FIRST_OWNER_NAME: &str = "owner";
/// `decidedBy` uses these for what is not a person.
const RESERVED_NAMES: [&str; 7] = ["user", "agent", "system", "schedule", "trigger", "rule", "grant"];

events! {
    pub enum UserEvent, UserEventType {
        /// The first owner has the id `owner`, and is added along with the first change to any account.
        "user.added" text("name") => Added { name: String, role: Role },
        "user.renamed" text("name") => Renamed { name: String },
        "user.role_changed" => RoleChanged { role: Role },
        /// Their logins, tokens, terminals and open turns end with it.
        "user.disabled" => Disabled {},
        "user.enabled" => Enabled {},
        /// A link was made with which they can choose a password. Earlier ones stop working.
        "user.invited" => Invited {},
        "user.password_set" => PasswordSet {},
        /// They were given a code with which to link an account of Telegram or Discord.
        "user.bot_code_made" => BotCodeMade {},
        "user.joined_project" => JoinedProject { project: ProjectId },
        "user.left_project" => LeftProject { project: ProjectId },
    }
}

#[derive(Debug, Clone)]
pub enum UserCommand {
    Add { name: String, role: Role },
    Rename(String),
    ChangeRole(Role),
    Disable(bool),
    Invite,
    SetPassword,
    MakeBotCode,
    BelongTo(ProjectId, bool),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct User {
    pub exists: bool,
    pub name: String,
    pub role: Role,
    pub disabled: bool,
    pub projects: BTreeSet<ProjectId>,
    /// They have a link with which to choose a password, and have not used it.
    pub is_invited: bool,
    /// A link that signs them in holds this number, and stops working when it rises.
    pub link_generation: u32,
}

impl Default for User {
    fn default() -> Self {
        Self {
            exists: false,
            name: String::new(),
            role: Role::Viewer,
            disabled: false,
            projects: BTreeSet::new(),
            is_invited: false,
            link_generation: 0,
        }
    }
}

aggregate!(User, "user", UserCommand, UserEvent);

pub fn is_same_name(one: &str, other: &str) -> bool {
    one.trim().to_lowercase() == other.trim().to_lowercase()
}

/// Such a character would let one person pass for another.
fn is_invisible(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

fn with_single_spaces(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn checked_name(name: &str) -> Result<String, CommandError> {
    let name = trimmed_name("name", Some(with_single_spaces(name)), MAX_NAME)?;
    let name = name.ok_or(CommandError::Invalid(problem::required("name")))?;
    if name.contains(is_invisible) {
        return Err(CommandError::Invalid(problem::name_with_hidden_characters()));
    } else if RESERVED_NAMES.iter().any(|reserved| is_same_name(reserved, &name)) {
        return Err(CommandError::Conflict(problem::user_name_taken(name)));
    }
    Ok(name)
}

/// A valid name that is like `wanted`, with a number if that is taken.
pub fn free_name(wanted: &str, taken: &[String]) -> String {
    let visible: String =
        with_single_spaces(wanted).chars().filter(|c| !is_invisible(*c)).take(MAX_NAME - 10).collect();
    let numbered = (2..).map(|number| format!("{visible} {number}"));
    let mut free = [visible.clone()].into_iter().chain(numbered).filter_map(|name| checked_name(&name).ok());
    free.find(|name| !taken.iter().any(|other| is_same_name(other, name))).unwrap_or_default()
}

impl User {
    pub fn stream(id: &UserId) -> StreamId<Self> {
        StreamId::new(id.as_str(), None)
    }

    pub fn not_found() -> CommandError {
        CommandError::NotFound(problem::no_such_thing("user"))
    }

    /// The first owner, before the log has any event about them.
    pub fn first_owner() -> Self {
        Self { exists: true, name: FIRST_OWNER_NAME.into(), role: Role::Owner, ..Self::default() }
    }

    pub fn is_active(&self) -> bool {
        self.exists && !self.disabled
    }

    fn decide(&self, command: UserCommand) -> Result<Vec<UserEvent>, CommandError> {
        use {UserCommand as C, UserEvent as E};
        let event = match command {
            C::Add { .. } if self.exists => None,
            C::Add { name, role } => Some(E::Added { name: checked_name(&name)?, role }),
            _ if !self.exists => return Err(Self::not_found()),
            C::Rename(name) => {
                Some(checked_name(&name)?).filter(|name| *name != self.name).map(|name| E::Renamed { name })
            }
            C::ChangeRole(role) => (role != self.role).then_some(E::RoleChanged { role }),
            C::Disable(disabled) if disabled == self.disabled => None,
            C::Disable(true) => Some(E::Disabled {}),
            C::Disable(false) => Some(E::Enabled {}),
            C::Invite | C::SetPassword if self.disabled => {
                return Err(CommandError::Conflict(problem::user_disabled()));
            }
            C::Invite => Some(E::Invited {}),
            C::MakeBotCode => Some(E::BotCodeMade {}),
            C::SetPassword => Some(E::PasswordSet {}),
            C::BelongTo(project, belongs) if belongs == self.projects.contains(&project) => None,
            C::BelongTo(project, true) => Some(E::JoinedProject { project }),
            C::BelongTo(project, false) => Some(E::LeftProject { project }),
        };
        Ok(Vec::from_iter(event))
    }

    fn evolve(&mut self, event: UserEvent) {
        if matches!(event, UserEvent::Disabled {} | UserEvent::Invited {} | UserEvent::PasswordSet {}) {
            self.link_generation += 1;
            self.is_invited = event == UserEvent::Invited {};
        }
        match event {
            UserEvent::Added { name, role } => *self = Self { exists: true, name, role, ..Self::default() },
            UserEvent::Renamed { name } => self.name = name,
            UserEvent::RoleChanged { role } => self.role = role,
            UserEvent::Disabled {} => self.disabled = true,
            UserEvent::Enabled {} => self.disabled = false,
            UserEvent::Invited {} | UserEvent::PasswordSet {} | UserEvent::BotCodeMade {} => {}
            UserEvent::JoinedProject { project } => _ = self.projects.insert(project),
            UserEvent::LeftProject { project } => _ = self.projects.remove(&project),
        }
    }
}
