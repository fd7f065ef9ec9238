//! Keeps a person's commands to what they may see and change, whichever route the commands came by.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::BoxFuture;
use studio_domain::access::member_limits;
use studio_domain::access::person::Person;
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::chat::session::{Session, SessionEvent};
use studio_domain::inbox::dismissal::Dismissal;
use studio_domain::workspace::trash::TrashEntry;
use studio_domain::{Aggregate, CommandError, Event, problem};
use studio_projections::Projections;
use studio_projections::access::sight::Sight;
use studio_store::{Error, Result, StreamGuard};

pub(crate) struct Guard {
    pub projections: Projections,
    pub person: Arc<Person>,
    pub sight: Arc<Sight>,
}

/// Why someone with this access cannot do what needs more.
pub(super) fn refusal(resource: &Resource, held: Option<Access>) -> CommandError {
    match held {
        _ if [Resource::open(), Resource::administration()].contains(resource) => {
            CommandError::Forbidden(problem::admins_only())
        }
        None if resource.kind() == Session::TYPE => Session::not_found(),
        None => CommandError::NotFound(problem::no_such_thing("item")),
        Some(Access::Read) => CommandError::Forbidden(problem::only_reader()),
        Some(_) => CommandError::Forbidden(problem::only_chat_owner()),
    }
}

impl Guard {
    /// A resource that does not exist yet is left out.
    async fn access_to(&self, resources: &[Resource]) -> Result<Vec<(Resource, Option<Access>)>> {
        let read = async { self.projections.read(Some(&self.sight)).await?.access_to_all(resources).await };
        match read.await {
            Ok(access) => Ok(access.into_iter().collect()),
            Err(studio_projections::Error::Store(error)) => Err(error),
            Err(behind) => Err(Error::Unchecked(behind.problem())),
        }
    }
}

impl StreamGuard for Guard {
    fn may_load<'a>(&'a self, resource: &'a Resource) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            // Commands read the settings. A trash is reached through its folder, and a dismissal through its item.
            if [Resource::open(), Resource::administration()].contains(resource)
                || matches!(resource.kind(), TrashEntry::TYPE | Dismissal::TYPE)
            {
                return Ok(true);
            }
            // A stream that has begun since the shares were read is not known to be this person's.
            Ok(self.access_to(std::slice::from_ref(resource)).await?.pop().is_some_and(|(_, access)| access.is_some()))
        })
    }

    fn check_events(&self, events: Vec<(Resource, Event)>) -> BoxFuture<'_, Result<()>> {
        Box::pin(async move {
            let mut needed = BTreeMap::new();
            for (resource, event) in &events {
                if let Some(access) = member_limits::access_needed(event) {
                    let most = needed.entry(resource.clone()).or_insert(access);
                    *most = access.max(*most);
                }
            }
            for (resource, held) in self.access_to(&Vec::from_iter(needed.keys().cloned())).await? {
                let is_created = |(of, event): &(Resource, Event)| {
                    *of == resource && matches!(event, Event::Session(SessionEvent::Created { .. }))
                };
                if held.is_none() && events.iter().any(is_created) {
                    return Err(CommandError::Conflict(problem::session_key_taken()).into());
                } else if held < needed.get(&resource).copied() {
                    return Err(refusal(&resource, held).into());
                }
            }
            Ok(events.iter().try_for_each(|(_, event)| member_limits::check(&self.person, event))?)
        })
    }
}
