//! The states of turns, budgets, jobs, cards, missions, crews, suites and backups that raise an item.

use std::collections::HashSet;

use studio_domain::RunId;
use studio_domain::access::visibility::{Access, Resource};
use studio_domain::inbox::dismissal::InboxKind;
use studio_domain::jobs::job::JobRunWork;
use studio_domain::teams::dispatch::{DispatchPurpose, WorkOutcome};
use studio_domain::teams::task::Column;

use super::{InboxItem, InboxSubject};
use crate::access::sight::Sight;
use crate::approvals::requests::ApprovalStatus;
use crate::chat::runs::RunRow;
use crate::gate::questions::QuestionStatus;
use crate::jobs::job_runs::JobRunRow;
use crate::replay::suites::SuiteRow;
use crate::teams::crews::CrewRow;
use crate::teams::dispatches::DispatchRow;
use crate::teams::tasks::TaskRow;
use crate::teams::work::{Work, WorkKind};
use crate::{Page, Reader, Result};

/// A result or a failure leaves the inbox by itself after this long. What waits for the user stays.
const NEWS_LIFETIME_MS: i64 = 30 * 24 * 60 * 60 * 1000;
/// How many of the latest chats and dispatches are looked at for news.
const LATEST: Page = Page::last(1000);

impl Reader<'_> {
    pub(super) async fn raised_items(&self) -> Result<Vec<InboxItem>> {
        let open_runs = self.open_runs(None).await?;
        let mut items = self.waiting_turns().await?;
        items.extend(self.budget_alerts(&open_runs).await?);
        items.extend(self.failed_chats().await?);
        items.extend(self.job_news().await?);
        items.extend(self.cards_to_review().await?);
        items.extend(self.dispatch_news().await?);
        items.extend(self.regressions().await?);
        items.extend(self.proposals_to_review().await?);
        let failed_backup = self.failed_backup().await?;
        let oldest = self.time().await?.0 - NEWS_LIFETIME_MS;
        items.retain(|item| !matches!(item.kind, InboxKind::Failure | InboxKind::Result) || item.raised.1.0 >= oldest);
        // Backups that go on failing never become old news.
        items.extend(failed_backup);
        Ok(items)
    }

    /// The requests and questions in the chats that the reader takes part in, and the requests that need an approver.
    async fn waiting_turns(&self) -> Result<Vec<InboxItem>> {
        let mut waits = Vec::new();
        for row in self.approvals(Some(ApprovalStatus::Pending), None, Page::ALL).await? {
            let raised = (row.position, row.requested_at);
            waits.push((row.run_id.clone(), InboxKind::Approval, raised, InboxSubject::Approval(row.into())));
        }
        for row in self.questions(Some(QuestionStatus::Pending), None, Page::ALL).await? {
            let raised = (row.position, row.asked_at);
            waits.push((row.run_id.clone(), InboxKind::Question, raised, InboxSubject::Question(row.into())));
        }
        let runs = self
            .unrestricted()
            .by_id(waits.iter().map(|(id, ..)| id.to_string()).collect(), |run: &RunRow| run.id.to_string())
            .await?;
        let sessions: Vec<_> = runs.values().map(|run| Resource::session(&run.session_key)).collect();
        let access = self.access_to_all(&sessions).await?;
        let is_for_reader = |run: &RunRow, subject: &InboxSubject| {
            let needs_approver = matches!(subject, InboxSubject::Approval(row) if !row.question.approver.is_anyone());
            access.get(&Resource::session(&run.session_key)).copied().flatten() >= Some(Access::TakePart)
                || (needs_approver && self.sight.is_some_and(Sight::is_admin))
        };
        let with_run = |(id, kind, raised, subject): (RunId, _, _, _)| {
            let run = runs.get(id.as_str()).filter(|run| run.ended_at.is_none() && is_for_reader(run, &subject))?;
            Some((run, kind, raised, subject))
        };
        let waits: Vec<_> = waits.into_iter().filter_map(with_run).collect();
        let places: Vec<_> = waits.iter().map(|(run, ..)| (&run.session_key, run.dispatch.as_ref())).collect();
        let works = self.works_of(&places).await?;
        let items = waits.into_iter().zip(works).map(|((run, kind, raised, subject), work)| InboxItem {
            kind,
            raised,
            subject,
            work: Some(work),
            session_key: Some(run.session_key.clone()),
        });
        Ok(items.collect())
    }

    async fn budget_alerts(&self, open_runs: &[RunRow]) -> Result<Vec<InboxItem>> {
        let now = self.time().await?;
        let mut items = Vec::new();
        for row in self.budgets().await? {
            let item = |raised, hold, session_key| InboxItem {
                kind: InboxKind::Budget,
                raised,
                subject: InboxSubject::Budget(row.id.clone(), hold),
                work: None,
                session_key,
            };
            let alert = row.alert.filter(|alert| alert.since == row.budget_limit.period_start(now));
            items.extend(alert.map(|alert| item(alert.raised, None, None)));
            let mut unpriced_models = HashSet::new();
            for run in open_runs {
                if let Some(hold) = run.hold.as_ref().filter(|hold| hold.budget_id == row.id)
                    && let Some(model) = &hold.unpriced_model
                    && unpriced_models.insert(model)
                {
                    items.push(item((run.latest, run.updated_at), Some(hold.clone()), Some(run.session_key.clone())));
                }
            }
        }
        Ok(items)
    }

    /// A chat's failure is news until the user has opened the chat.
    async fn failed_chats(&self) -> Result<Vec<InboxItem>> {
        let mut sessions = self.sessions_needing_user(LATEST).await?;
        sessions.retain(|row| row.is_for_work() || self.sight.is_none_or(|sight| *sight.user() == row.owner));
        self.merge_versions(&mut sessions).await?;
        let failed = sessions.iter().filter_map(|session| Some(session.failed_run.as_ref()?.to_string()));
        let runs = self.by_id(failed.collect(), |run: &RunRow| run.id.to_string()).await?;
        let items = sessions.iter().filter_map(|session| {
            let run = runs.get(session.failed_run.as_ref()?.as_str())?;
            (session.unread_since.is_some() && run.dispatch.is_none()).then(|| InboxItem {
                kind: InboxKind::Failure,
                raised: (run.latest, run.updated_at),
                subject: InboxSubject::Turn(run.id.clone()),
                work: Some(Work::chat(session)),
                session_key: Some(session.key.clone()),
            })
        });
        Ok(items.collect())
    }

    async fn job_news(&self) -> Result<Vec<InboxItem>> {
        let jobs = self.jobs().await?;
        let ids = jobs.iter().filter_map(|row| Some(row.news.as_ref()?.job_run.to_string())).collect();
        let runs = self.by_id(ids, |run: &JobRunRow| run.id.to_string()).await?;
        let items = jobs.iter().filter_map(|row| {
            let news = row.news.as_ref()?;
            Some(InboxItem {
                kind: if news.has_failed { InboxKind::Failure } else { InboxKind::Result },
                raised: news.ended,
                subject: InboxSubject::JobRun(news.job_run.clone()),
                work: Some(Work::new(WorkKind::Job, row.id.as_str(), row.job.name())),
                session_key: match &runs.get(news.job_run.as_str())?.work {
                    Some(JobRunWork::Run { session_key }) => Some(session_key.clone()),
                    _ => None,
                },
            })
        });
        Ok(items.collect())
    }

    async fn cards_to_review(&self) -> Result<Vec<InboxItem>> {
        let items = self.tasks(Some(Column::Review)).await?.into_iter().map(|card| InboxItem {
            kind: InboxKind::Review,
            raised: card.entered,
            work: Some(Work::new(WorkKind::Card, card.id.as_str(), &card.card.title)),
            subject: card.dispatch.map_or(InboxSubject::Work, InboxSubject::Dispatch),
            session_key: card.session_key,
        });
        Ok(items.collect())
    }

    async fn regressions(&self) -> Result<Vec<InboxItem>> {
        let runs = self.regressed_suite_runs(LATEST).await?;
        let ids = runs.iter().map(|run| run.spec.suite.to_string()).collect();
        let suites = self.by_id(ids, |suite: &SuiteRow| suite.id.to_string()).await?;
        let items = runs.iter().filter_map(|run| {
            let suite = suites.get(run.spec.suite.as_str()).filter(|suite| !suite.deleted)?;
            let work = Some(Work::new(WorkKind::Suite, run.id.as_str(), &suite.spec.name));
            Some(InboxItem {
                kind: InboxKind::Failure,
                raised: run.ended?,
                subject: InboxSubject::Work,
                work,
                session_key: None,
            })
        });
        Ok(items.collect())
    }

    async fn failed_backup(&self) -> Result<Option<InboxItem>> {
        Ok(self.backups().await?.failure.map(|failure| InboxItem {
            kind: InboxKind::Failure,
            raised: failure.since,
            subject: InboxSubject::Backup(failure.error),
            work: Some(Work::new(WorkKind::Backups, "backups", "Backups")),
            session_key: None,
        }))
    }

    async fn proposals_to_review(&self) -> Result<Vec<InboxItem>> {
        let items = self.pending_proposals().await?.into_iter().map(|row| InboxItem {
            kind: InboxKind::Review,
            raised: (row.position, row.at),
            subject: InboxSubject::Work,
            work: Some(Work::new(WorkKind::Proposal, row.id.as_str(), &row.change.summary)),
            session_key: None,
        });
        Ok(items.collect())
    }

    /// A job reports on its own dispatches, and a card in Review on the one that it presents.
    async fn dispatch_news(&self) -> Result<Vec<InboxItem>> {
        let mut rows = self.dispatches(None, LATEST).await?;
        rows.retain(|row| row.ending.is_some());
        // A plan waits however old it is.
        let ended: HashSet<_> = rows.iter().map(|row| row.id.clone()).collect();
        rows.extend(
            self.open_dispatches(None).await?.into_iter().filter(|row| row.in_review && !ended.contains(&row.id)),
        );
        let of_jobs = self.job_runs_of_dispatches(rows.iter().map(|row| &row.id).collect()).await?;
        let owners = || rows.iter().map(|row| row.owner().to_owned()).collect();
        let cards = self.by_id(owners(), |card: &TaskRow| card.id.to_string()).await?;
        let crews = self.by_id(owners(), |crew: &CrewRow| crew.id.to_string()).await?;
        let item = |row: &DispatchRow| {
            let kind = match row.ending {
                None if row.in_review && !row.stop_requested => InboxKind::Review,
                Some(WorkOutcome::Failed) => InboxKind::Failure,
                Some(WorkOutcome::Completed) if !row.spec.purpose.ends_in_review_card() => InboxKind::Result,
                _ => return None,
            };
            let (work, session_key) = match &row.spec.purpose {
                DispatchPurpose::Mission(_) => (Work::new(WorkKind::Mission, row.id.as_str(), &row.spec.goal), None),
                DispatchPurpose::Crew { crew, .. } => {
                    let name = &crews.get(crew.as_str()).filter(|crew| !crew.deleted)?.spec.name;
                    (Work::new(WorkKind::Crew, crew.as_str(), name), None)
                }
                DispatchPurpose::Card { task } => {
                    let card = cards.get(task.as_str())?;
                    let is_open =
                        !card.deleted && card.column != Column::Done && card.dispatch.as_ref() == Some(&row.id);
                    is_open.then(|| {
                        (Work::new(WorkKind::Card, task.as_str(), &card.card.title), card.session_key.clone())
                    })?
                }
            };
            let subject = InboxSubject::Dispatch(row.id.clone());
            Some(InboxItem { kind, raised: row.reported, subject, work: Some(work), session_key })
        };
        Ok(rows.iter().filter(|row| !of_jobs.contains_key(&row.id)).filter_map(item).collect())
    }
}
