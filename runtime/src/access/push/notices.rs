//! Which events are worth a notification, whom it is for, and what it says.

use serde::Serialize;
use serde_json::json;
use studio_domain::access::person::Person;
use studio_domain::access::push::PushOptions;
use studio_domain::access::role::Role;
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::approvals::approver::Approver;
use studio_domain::chat::run::{Run, RunEvent, RunOutcome};
use studio_domain::inbox::dismissal::InboxKind;
use studio_domain::jobs::job::{Job, JobEvent};
use studio_domain::replay::purpose::Learned;
use studio_domain::replay::suite_run::{SuiteRun, SuiteRunEvent};
use studio_domain::spending::budget::{Budget, BudgetEvent};
use studio_domain::teams::dispatch::{Dispatch, DispatchEvent, WorkOutcome};
use studio_domain::{Aggregate, DispatchId, Event, Language, Position, UserId, localized};
use studio_messaging::push::{PushMessage, Pushed, Sender, Subscription};
use studio_projections::Reader;
use studio_projections::approvals::requests::{ApprovalRow, ApprovalStatus};
use studio_projections::chat::runs::RunRow;
use studio_projections::gate::questions::{QuestionRow, QuestionStatus};
use studio_projections::jobs::job_list::JobRow;
use studio_projections::replay::suite_runs::SuiteRunRow;
use studio_projections::teams::dispatches::DispatchRow;
use studio_store::Entry;

use crate::{Context, Principal, Result};

/// A push message holds 4 kB, and a lock screen shows much less.
const MAX_TEXT_CHARS: usize = 300;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum NoticeKind {
    Approval,
    Question,
    Finished,
    Failed,
    Regressed,
    Budget,
    Test,
    /// Takes away the notification that has the same tag.
    Clear,
}

#[derive(Clone)]
enum Recipients {
    /// The one whose work it is.
    Requester(UserId),
    /// Those who can answer.
    Participants,
    Approvers(Approver, UserId),
}

#[derive(Clone)]
pub(super) struct Notice {
    kind: NoticeKind,
    tag: String,
    /// Relative to Studio's address.
    url: String,
    /// It is sent only to a device that shows text.
    text: String,
    resource: Resource,
    recipients: Recipients,
}

impl Notice {
    pub fn test() -> Self {
        let (tag, url, text) = ("test".into(), "inbox".into(), String::new());
        Self {
            kind: NoticeKind::Test,
            tag,
            url,
            text,
            resource: Resource::open(),
            recipients: Recipients::Participants,
        }
    }

    fn in_inbox(
        entry: &Entry,
        kind: NoticeKind,
        (item, raised): (InboxKind, Position),
        text: &str,
        recipients: Recipients,
    ) -> Self {
        let tag = item.item_id(raised).to_string();
        Self {
            kind,
            url: format!("inbox?item={tag}"),
            tag,
            text: text.to_owned(),
            resource: entry.resource(),
            recipients,
        }
    }

    pub async fn about(ctx: &Context, entry: &Entry) -> Result<Option<Self>> {
        let is_imported = entry.metadata.occurred_at.is_some();
        if is_imported
            || !matches!(
                entry.stream_type.as_str(),
                Run::TYPE | Dispatch::TYPE | Job::TYPE | Budget::TYPE | SuiteRun::TYPE
            )
        {
            return Ok(None);
        }
        let reader = async || ctx.read().await.map(Reader::without_timeout);
        let ending = |has_failed| {
            if has_failed {
                (NoticeKind::Failed, InboxKind::Failure)
            } else {
                (NoticeKind::Finished, InboxKind::Result)
            }
        };
        Ok(match entry.event()? {
            Event::Run(event)
                if event.approval_id().is_some() || event.question_id().is_some() || event.ending().is_some() =>
            {
                Self::about_run(&reader().await?, entry, &event).await?
            }
            Event::Dispatch(DispatchEvent::Ended {
                ending: outcome @ (WorkOutcome::Completed | WorkOutcome::Failed),
            }) => {
                let reader = reader().await?;
                let is_of_job = reader.job_run_of_dispatch(&DispatchId::new(&entry.stream_id)).await?.is_some();
                let (kind, item) = ending(outcome == WorkOutcome::Failed);
                let row = reader.get::<DispatchRow>(&entry.stream_id).await?.filter(|_| !is_of_job);
                row.map(|row| {
                    let notice = Self::in_inbox(
                        entry,
                        kind,
                        (item, entry.position),
                        &row.spec.goal,
                        Recipients::Requester(entry.user()),
                    );
                    // The inbox then lists the card, under an id that a later event gives it.
                    if kind == NoticeKind::Finished && row.spec.purpose.ends_in_review_card() {
                        Self { url: "inbox".into(), ..notice }
                    } else {
                        notice
                    }
                })
            }
            Event::Dispatch(event @ (DispatchEvent::Planned { .. } | DispatchEvent::PlanApproved {})) => {
                let row = reader().await?.get::<DispatchRow>(&entry.stream_id).await?;
                let is_approved = matches!(event, DispatchEvent::PlanApproved {});
                let kind = if is_approved { NoticeKind::Clear } else { NoticeKind::Approval };
                row.filter(|row| row.in_review || is_approved).map(|row| Self {
                    tag: format!("plan-{}", row.id),
                    ..Self::in_inbox(
                        entry,
                        kind,
                        (InboxKind::Review, entry.position),
                        &row.spec.goal,
                        Recipients::Requester(entry.user()),
                    )
                })
            }
            Event::Job(JobEvent::RunEnded { job_run, .. }) => {
                let row = reader().await?.get::<JobRow>(&entry.stream_id).await?;
                row.and_then(|row| {
                    let (kind, item) = ending(row.news.as_ref().filter(|news| news.job_run == job_run)?.has_failed);
                    Some(Self::in_inbox(
                        entry,
                        kind,
                        (item, entry.position),
                        row.job.name(),
                        Recipients::Requester(row.user.clone()),
                    ))
                })
            }
            Event::SuiteRun(SuiteRunEvent::Completed { regressions }) if !regressions.is_empty() => {
                let reader = reader().await?;
                let run =
                    reader.get::<SuiteRunRow>(&entry.stream_id).await?.filter(|run| run.spec.learned() == Learned::Now);
                let suite = if let Some(run) = run { reader.suite(&run.spec.suite).await? } else { None };
                suite.map(|suite| {
                    Self::in_inbox(
                        entry,
                        NoticeKind::Regressed,
                        (InboxKind::Failure, entry.position),
                        &suite.spec.name,
                        Recipients::Requester(entry.user()),
                    )
                })
            }
            Event::Budget(BudgetEvent::Warned { .. } | BudgetEvent::Exhausted { .. }) => Some(Self::in_inbox(
                entry,
                NoticeKind::Budget,
                (InboxKind::Budget, entry.position),
                "",
                Recipients::Participants,
            )),
            _ => None,
        })
    }

    async fn about_run(reader: &Reader<'_>, entry: &Entry, event: &RunEvent) -> Result<Option<Self>> {
        if let Some(id) = event.approval_id() {
            let Some(row) = reader.get::<ApprovalRow>(id.as_str()).await? else { return Ok(None) };
            let kind = match event {
                _ if row.answer.as_ref().is_some_and(|answer| answer.decision.is_automatic()) => return Ok(None),
                RunEvent::ApprovalRequested { .. } if row.status == ApprovalStatus::Pending => NoticeKind::Approval,
                RunEvent::ApprovalDelivered { .. }
                | RunEvent::ApprovalExpired { .. }
                | RunEvent::ApprovalCancelled { .. } => NoticeKind::Clear,
                _ => return Ok(None),
            };
            let recipients = Recipients::Approvers(row.question.approver, row.requester);
            return Ok(Some(Self::in_inbox(
                entry,
                kind,
                (InboxKind::Approval, row.position),
                &row.question.action,
                recipients,
            )));
        } else if let Some(id) = event.question_id() {
            let Some(row) = reader.get::<QuestionRow>(id.as_str()).await? else { return Ok(None) };
            let kind = match event {
                RunEvent::QuestionAsked { .. } if row.status == QuestionStatus::Pending => NoticeKind::Question,
                RunEvent::QuestionAsked { .. } => return Ok(None),
                _ => NoticeKind::Clear,
            };
            return Ok(Some(Self::in_inbox(
                entry,
                kind,
                (InboxKind::Question, row.position),
                &row.prompt.text,
                Recipients::Participants,
            )));
        }
        let kind = match event.ending() {
            Some((RunOutcome::Completed, _)) => NoticeKind::Finished,
            Some((RunOutcome::Failed(_) | RunOutcome::Interrupted(_), _)) => NoticeKind::Failed,
            _ => return Ok(None),
        };
        // A step or a job's run is reported with its work.
        let is_own_turn = |run: &RunRow| {
            run.dispatch.is_none()
                && run.summary_through.is_none()
                && run.session_key != studio_domain::jobs::job::session_of(run.id.as_str())
        };
        let Some(run) = reader.get::<RunRow>(&entry.stream_id).await?.filter(is_own_turn) else { return Ok(None) };
        Ok(reader.session(&run.session_key).await?.filter(|session| session.test_purpose.is_none()).map(|session| {
            Self {
                kind,
                tag: format!("chat-{}", session.chat_key()),
                url: format!("chat/{}", session.key),
                text: session.name().to_owned(),
                resource: entry.resource(),
                recipients: Recipients::Requester(run.user),
            }
        }))
    }

    pub async fn is_for(&self, ctx: &Context, person: &Person) -> Result<bool> {
        let is_candidate = match &self.recipients {
            Recipients::Requester(user) => *user == person.id,
            Recipients::Participants => person.role >= Role::Member,
            Recipients::Approvers(approver, requester) => {
                let may_approve =
                    person.role >= Role::Member && approver.check(&person.id, person.role, requester).is_ok();
                if may_approve && !approver.is_anyone() && person.role.is_admin() {
                    return Ok(true);
                }
                may_approve
            }
        };
        let theirs = ctx.acting_as(Principal::Person(person.clone().into()));
        Ok(is_candidate
            && theirs.read().await?.without_timeout().access_to(&self.resource).await? >= Some(Access::TakePart))
    }

    fn title(&self, language: Language) -> String {
        match self.kind {
            NoticeKind::Approval => localized!(language, "An agent needs your approval"),
            NoticeKind::Question => localized!(language, "An agent has a question"),
            NoticeKind::Finished => localized!(language, "An agent has finished"),
            NoticeKind::Failed => localized!(language, "An agent's work has failed"),
            NoticeKind::Regressed => localized!(language, "A suite has regressed"),
            NoticeKind::Budget => localized!(language, "A budget is running out"),
            NoticeKind::Test => localized!(language, "Notifications work on this device"),
            NoticeKind::Clear => localized!(language, "This has been answered"),
        }
    }

    pub async fn send(
        &self,
        sender: &Sender,
        to: &Subscription,
        options: PushOptions,
    ) -> studio_messaging::Result<Pushed> {
        let shown = if options.shows_text && self.kind != NoticeKind::Clear { MAX_TEXT_CHARS } else { 0 };
        let body: String = self.text.chars().take(shown).collect();
        let payload = json!({ "kind": self.kind, "tag": self.tag, "title": self.title(options.language), "body": body, "url": self.url });
        let topic = studio_host::digest(format!("{} {}", to.auth, self.tag).as_bytes());
        let is_urgent = matches!(self.kind, NoticeKind::Approval | NoticeKind::Question | NoticeKind::Test);
        sender.send(to, &PushMessage { payload: &payload.to_string(), topic: &topic[..32], is_urgent }).await
    }
}
