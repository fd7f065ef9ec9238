//! Who may see what. Every event, and every row that is folded from it, belongs to one [`Resource`]. A resource has
//! shares of its own, or follows those of another, as a card's run follows the card.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::api_token::{ApiToken, ApiTokenEventType};
use super::identity::{Identity, IdentityEvent};
use super::login::{Login, LoginEventType};
use super::push::PushSubscription;
use super::sharing::{ShareTarget, Sharing, SharingEvent};
use super::user::User;
use crate::approvals::rule::{Rule, RuleEvent};
use crate::backends::settings::SettingsEventType;
use crate::chat::run::RunEvent;
use crate::chat::session::{Session, SessionEvent, Team};
use crate::chat::snippet::Snippet;
use crate::hermes::host_events::Host;
use crate::history::redaction::Redaction;
use crate::history::saved_query::SavedQuery;
use crate::inbox::dismissal::Dismissal;
use crate::jobs::job::{Job, JobEvent, JobEventType};
use crate::projects::git::Git;
use crate::projects::project::Project;
use crate::projects::worktree::{Worktree, WorktreeEvent};
use crate::replay::purpose::{ReplaySpec, TestPurpose};
use crate::replay::suite::{Suite, SuiteEvent, SuiteEventType};
use crate::replay::suite_run::{SuiteRun, SuiteRunEvent};
use crate::spending::budget::{Budget, BudgetEvent, BudgetLimit, BudgetScope};
use crate::spending::pricing::Pricing;
use crate::teams::agent::Agent;
use crate::teams::board::Board;
use crate::teams::crew::{Crew, CrewEvent, CrewEventType};
use crate::teams::dispatch::{Dispatch, DispatchEvent, DispatchPurpose};
use crate::teams::task::{Task, TaskEvent, TaskEventType};
use crate::teams::template::Template;
use crate::teams::workflow::Workflow;
use crate::triggers::trigger::{Trigger, TriggerEvent, TriggerEventType};
use crate::triggers::trigger_delivery::{TriggerDelivery, TriggerDeliveryEvent};
use crate::triggers::webhook::{Webhook, WebhookEvent};
use crate::triggers::webhook_delivery::{WebhookDelivery, WebhookDeliveryEvent};
use crate::workspace::trash::TrashEntry;
use crate::{Aggregate, Event, EventType, Millis, ProjectId, SessionKey, UserId};

/// Everyone sees the events of these streams.
pub const OPEN_STREAMS: [&str; 4] = [Agent::TYPE, Template::TYPE, Pricing::TYPE, Redaction::TYPE];
/// Only the person whose they are sees these, and no admin.
pub const PERSONAL_STREAMS: [&str; 5] =
    [WebhookDelivery::TYPE, Snippet::TYPE, SavedQuery::TYPE, Dismissal::TYPE, PushSubscription::TYPE];
/// The admins see these, and so do the holders of their shares. A stream that is in no list is for the admins alone.
const SHARED_STREAMS: [&str; 21] = [
    Trigger::TYPE,
    TriggerDelivery::TYPE,
    Webhook::TYPE,
    Suite::TYPE,
    SuiteRun::TYPE,
    User::TYPE,
    Login::TYPE,
    ApiToken::TYPE,
    Identity::TYPE,
    Project::TYPE,
    Task::TYPE,
    Board::TYPE,
    Crew::TYPE,
    Dispatch::TYPE,
    Job::TYPE,
    Rule::TYPE,
    Budget::TYPE,
    Git::TYPE,
    Host::TYPE,
    TrashEntry::TYPE,
    Workflow::TYPE,
];

/// From the least to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ShareAccess)]
pub enum Access {
    Read,
    /// Also sending messages, answering requests and stopping turns.
    TakePart,
    /// Also renaming, sharing, deleting and changing the mode.
    Manage,
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Read, Self::TakePart, Self::Manage];
}

/// Written as `kind:id`, where the kind is a stream's type.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Resource(String);

impl Resource {
    pub fn new(kind: &str, id: &str) -> Self {
        Self(format!("{kind}:{id}"))
    }

    pub fn from_stored(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The resource of all that everyone may see.
    pub fn open() -> Self {
        Self::new("open", "")
    }

    /// The resource of all that only the admins may see.
    pub fn administration() -> Self {
        Self::new("administration", "")
    }

    pub fn session(key: &SessionKey) -> Self {
        Self::new(Session::TYPE, key.as_str())
    }

    /// Whatever is filed under a session belongs to that session.
    pub fn of_stream(stream_type: &str, id: &str, subject: Option<&SessionKey>) -> Self {
        match subject {
            Some(session) => Self::session(session),
            None if stream_type == Workflow::TYPE => Self::new(Crew::TYPE, id),
            None if OPEN_STREAMS.contains(&stream_type) => Self::open(),
            None if stream_type == Worktree::TYPE
                || PERSONAL_STREAMS.contains(&stream_type)
                || SHARED_STREAMS.contains(&stream_type) =>
            {
                Self::new(stream_type, id)
            }
            None => Self::administration(),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn kind(&self) -> &str {
        self.0.split_once(':').unwrap_or_default().0
    }

    pub fn id(&self) -> &str {
        self.0.split_once(':').unwrap_or_default().1
    }
}

/// Whom a share is for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Holder(String);

impl Holder {
    pub fn everyone() -> Self {
        Self("everyone".into())
    }

    pub fn admins() -> Self {
        Self("admins".into())
    }

    pub fn user(id: &UserId) -> Self {
        Self(format!("user:{id}"))
    }

    pub fn project(id: &ProjectId) -> Self {
        Self(format!("project:{id}"))
    }

    pub fn from_stored(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn user_id(&self) -> Option<UserId> {
        self.0.strip_prefix("user:").map(UserId::new)
    }

    fn is_project(&self) -> bool {
        self.0.starts_with("project:")
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Share {
    /// Why it exists. A later event replaces the shares that have the same reason.
    pub reason: String,
    pub holder: Holder,
    pub access: Access,
    pub until: Option<Millis>,
}

/// The reason of the share that a resource has from its creator or its project.
const HOME: &str = "home";

impl Share {
    pub fn home(holder: Holder) -> Self {
        Self { reason: HOME.into(), holder, access: Access::Manage, until: None }
    }

    fn for_admins() -> Self {
        Self { reason: "admins".into(), ..Self::home(Holder::admins()) }
    }
}

/// What an event does to the visibility of its resource.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum VisibilityChange {
    /// These become its only shares.
    Reset(Vec<Share>),
    /// From now on it has the shares of another resource.
    Follow(Resource),
    /// It moves to a project. With `None` it leaves its project, if it has one, for the person who moved it.
    Move(Option<ProjectId>, UserId),
    /// These replace its shares with this reason.
    Replace(String, Vec<Share>),
}

impl VisibilityChange {
    /// `user` is the person for whom the event happened.
    pub fn of(resource: &Resource, is_first: bool, event: &Event, user: UserId) -> Option<Self> {
        let private = |user: &UserId| Self::Reset(vec![Share::home(Holder::user(user))]);
        let with_admins = |holder| Self::Reset(vec![Share::home(holder), Share::for_admins()]);
        let work =
            |project: &Option<ProjectId>| with_admins(project.as_ref().map_or(Holder::user(&user), Holder::project));
        let follow = |kind, id: &str| Self::Follow(Resource::new(kind, id));
        Some(match event {
            Event::Session(SessionEvent::Created { .. }) => private(&user),
            Event::Session(SessionEvent::Versioned { of }) => Self::Follow(Resource::session(&of.chat)),
            Event::Session(SessionEvent::Joined { team }) => match team {
                Team::Crew { crew, .. } => follow(Crew::TYPE, crew.as_str()),
                Team::Mission { mission } => follow(Dispatch::TYPE, mission.as_str()),
                Team::Job { job } => follow(Job::TYPE, job.as_str()),
            },
            Event::Session(SessionEvent::MadeForTesting { purpose }) => match purpose {
                TestPurpose::Replay(ReplaySpec { of, .. }) | TestPurpose::Judgement { of } => {
                    Self::Follow(Resource::session(of))
                }
                TestPurpose::ImportedCase { suite } => follow(Suite::TYPE, suite.as_str()),
            },
            Event::Suite(SuiteEvent::Created { spec }) => work(&spec.project),
            Event::Suite(SuiteEvent::Changed { spec }) => Self::Move(spec.project.clone(), user),
            Event::SuiteRun(SuiteRunEvent::Started { spec }) => follow(Suite::TYPE, spec.suite.as_str()),
            // This is how a card's session shows that it is one. A step that is sent again in a fork is not the card's.
            Event::Run(RunEvent::Requested { prompt, .. }) if prompt.redoes.is_none() => {
                follow(Dispatch::TYPE, prompt.step_context.as_ref()?.dispatch.as_str())
            }
            Event::Sharing(event) => return Self::of_sharing(event),
            Event::Task(TaskEvent::Created { card, .. }) => work(&card.project_id),
            Event::Task(TaskEvent::Edited { edit }) => Self::Move(edit.project_id.clone()?, user),
            Event::Board(event) => match event.project() {
                Some(project) => follow(Project::TYPE, project.as_str()),
                None => Self::Follow(Resource::open()),
            },
            Event::Crew(CrewEvent::Created { spec }) => work(&spec.project),
            Event::Crew(CrewEvent::Edited { spec }) => Self::Move(spec.project.clone(), user),
            Event::Job(JobEvent::Created { spec, .. }) => work(&spec.project),
            Event::Job(JobEvent::Changed { spec, .. }) => Self::Move(spec.project.clone(), user),
            Event::Trigger(TriggerEvent::Created { spec }) => work(&spec.project_id),
            Event::Trigger(TriggerEvent::Changed { spec }) => Self::Move(spec.project_id.clone(), user),
            Event::TriggerDelivery(TriggerDeliveryEvent::Received { trigger, .. }) => {
                follow(Trigger::TYPE, trigger.as_str())
            }
            Event::Webhook(WebhookEvent::Created { .. }) => work(&None),
            // The deliveries tell of the person's private chats.
            Event::WebhookDelivery(WebhookDeliveryEvent::Attempted { .. }) if is_first => private(&user),
            Event::Dispatch(DispatchEvent::Started { spec, .. }) => match &spec.purpose {
                DispatchPurpose::Crew { crew, .. } => follow(Crew::TYPE, crew.as_str()),
                DispatchPurpose::Card { task } => follow(Task::TYPE, task.as_str()),
                DispatchPurpose::Mission(_) => work(&spec.project),
            },
            Event::Worktree(WorktreeEvent::Requested { session_key, .. }) => {
                Self::Follow(Resource::session(session_key))
            }
            Event::Git(event) => follow(Project::TYPE, event.project().as_str()),
            Event::Rule(RuleEvent::Added { project: Some(project), .. }) => follow(Project::TYPE, project.as_str()),
            Event::Rule(RuleEvent::Added { project: None, .. }) => Self::Follow(Resource::open()),
            Event::Budget(BudgetEvent::Created { budget_limit }) => Self::Follow(payer_of(budget_limit)),
            Event::Identity(IdentityEvent::Linked { user, .. }) => with_admins(Holder::user(user)),
            Event::Project(_) if is_first => with_admins(Holder::project(&ProjectId::new(resource.id()))),
            Event::User(_) if is_first => with_admins(Holder::user(&UserId::new(resource.id()))),
            Event::Login(_) | Event::ApiToken(_) | Event::Host(_) | Event::TrashEntry(_) if is_first => {
                follow(User::TYPE, user.as_str())
            }
            Event::Snippet(_) | Event::SavedQuery(_) | Event::PushSubscription(_) if is_first => private(&user),
            Event::Dismissal(_) => private(&user),
            _ => return None,
        })
    }

    fn of_sharing(event: &SharingEvent) -> Option<Self> {
        let replace = |reason: String, holders: Vec<Holder>, access, until| {
            let share = |holder| Share { reason: reason.clone(), holder, access, until };
            Self::Replace(reason.clone(), holders.into_iter().map(share).collect())
        };
        match event {
            SharingEvent::Granted { with, access } => {
                let admins = matches!(with, ShareTarget::ProjectId(_)).then(Holder::admins);
                Some(replace(with.holder().0, [with.holder()].into_iter().chain(admins).collect(), *access, None))
            }
            SharingEvent::Withdrawn { with } => Some(Self::Replace(with.holder().0, Vec::new())),
            SharingEvent::Looked { user, until, .. } => {
                Some(replace(format!("look:{user}"), vec![Holder::user(user)], Access::Read, Some(*until)))
            }
            SharingEvent::LinkCreated { .. } | SharingEvent::LinkRevoked { .. } => None,
        }
    }

    pub fn apply_to(self, shares: &mut Vec<Share>) {
        match self {
            Self::Reset(new) => *shares = new,
            Self::Follow(_) => shares.clear(),
            Self::Move(project, user) => {
                for share in shares.iter_mut().filter(|share| share.reason == HOME) {
                    match &project {
                        Some(project) => share.holder = Holder::project(project),
                        None if share.holder.is_project() => share.holder = Holder::user(&user),
                        None => {}
                    }
                }
            }
            Self::Replace(reason, new) => {
                shares.retain(|share| share.reason != reason);
                shares.extend(new);
            }
        }
    }
}

/// The resources that exist before any event, with their shares.
pub fn built_in_resources() -> [(Resource, Vec<Share>); 3] {
    let first_owner = UserId::first_owner();
    [
        (
            Resource::open(),
            vec![Share { access: Access::Read, ..Share::home(Holder::everyone()) }, Share::for_admins()],
        ),
        (Resource::administration(), vec![Share::for_admins()]),
        (
            Resource::new(User::TYPE, first_owner.as_str()),
            vec![Share::home(Holder::user(&first_owner)), Share::for_admins()],
        ),
    ]
}

fn payer_of(budget: &BudgetLimit) -> Resource {
    let kind = match budget.scope {
        BudgetScope::Global | BudgetScope::Replays => return Resource::administration(),
        BudgetScope::Session => Session::TYPE,
        BudgetScope::Crew => Crew::TYPE,
        BudgetScope::Mission => Dispatch::TYPE,
        BudgetScope::Job => Job::TYPE,
        BudgetScope::Project => Project::TYPE,
        BudgetScope::User => User::TYPE,
    };
    Resource::new(kind, budget.scope_id.as_deref().unwrap_or_default())
}

/// Whether such an event can end a login, or change the rights of its person.
pub fn may_change_rights(stream_type: &str, event_type: EventType<'_>) -> bool {
    stream_type == User::TYPE
        || matches!(
            event_type,
            LoginEventType::Ended
                | ApiTokenEventType::Revoked
                | SettingsEventType::SecretSet
                | SettingsEventType::SecretCleared
        )
}

/// Whether such an event can change who sees a resource that exists already.
pub fn may_change_shares(stream_type: &str, event_type: EventType<'_>) -> bool {
    stream_type == Sharing::TYPE
        || matches!(
            event_type,
            TaskEventType::Edited
                | CrewEventType::Edited
                | JobEventType::Changed
                | SuiteEventType::Changed
                | TriggerEventType::Changed
        )
}
