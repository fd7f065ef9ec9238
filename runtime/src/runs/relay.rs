//! A runner's part in approvals: recording the question, applying rules and grants, and passing answers on.

use std::time::Duration;

use studio_agents::Delivery;
use studio_domain::grant::{Grant, GrantCommand};
use studio_domain::rule::Rule;
use studio_domain::run::{Decision, Question, Report, Scope, Stage, Standing, Verdict};
use studio_domain::session::Session;
use studio_domain::{Actor, ApprovalId, GrantId, Millis};
use studio_projections::approvals::ApprovalRow;
use studio_store::{Change, Origin, new_id, now};

use super::runner::{Runner, Underway};
use crate::{Error, Result};

/// An answer that races the backend's timeout could land on the next request, so ours ends sooner.
const DEADLINE_MARGIN: Duration = Duration::from_millis(300);

impl Runner {
    pub(super) async fn ask(&self, turn: &Underway, question: Question, since: Option<Millis>) -> Result<()> {
        let question = Question { folder: question.folder.map(|folder| turn.connection.resolve(&folder)), ..question };
        let wait = turn.connection.approval_timeout().map(|timeout| timeout.saturating_sub(DEADLINE_MARGIN));
        let expires_at = wait.map(|wait| since.unwrap_or_else(now) + wait);

        let decide = |mut change: Change| async {
            let mut standing = self.standing(&question).await?;
            if let Some(Decision { grants, rule, .. }) = standing.clone() {
                // Loading them makes this conflict with a revocation that the projection has not seen.
                for id in &grants {
                    let in_force = change.load(Grant::stream(id, None)).await?.is_in_force();
                    standing.take_if(|_| !in_force);
                }
                if let Some(id) = &rule {
                    let in_force = change.load(Rule::stream(id)).await?.in_force;
                    standing.take_if(|_| !in_force);
                }
            }
            change.actor = standing.is_some().then(Actor::system);
            let asked = Report::Asked {
                approval_id: ApprovalId::new(new_id()),
                question: question.clone(),
                expires_at,
                standing,
            };
            change.execute(self.stream(), self.command(asked)).await?;
            Ok::<_, Error>(change)
        };
        self.studio.store.commit(&self.origin(Actor::agent()), decide).await.map(drop)
    }

    async fn standing(&self, question: &Question) -> Result<Option<Decision>> {
        let (reader, session) = (self.studio.projections.read().await?.patiently(), &self.run.session_key);
        let (rules, grants) = (reader.rules().await?, reader.grants(Some(session)).await?);
        let grants = grants.iter().filter(|it| it.grant.backend.as_ref() == Some(&self.run.backend));
        let standing = Standing {
            rules: rules.iter().map(|rule| (&rule.id, &rule.terms)).collect(),
            grants: grants.filter_map(|it| Some((&it.grant.id, it.scope(), it.coverage()?))).collect(),
            is_supervised: self.studio.store.load(Session::stream(session)).await?.is_supervised(),
            auto_approve: self.studio.prompt_of(&self.run).await?.auto_approve,
            has_just_allowed: self.state().await?.has_just_allowed(question),
        };
        Ok(standing.decide(question))
    }

    /// Passes on a decision that is waiting to be delivered, if there is one.
    pub(super) async fn relay(&self, turn: &Underway) -> Result<()> {
        let state = self.state().await?;
        let Some(approval) = state.open_approval() else { return Ok(()) };
        let Stage::Delivering(decision) = &approval.stage else { return Ok(()) };
        match turn.backend.answer(&turn.ticket, approval, decision.verdict).await {
            Ok(Delivery::Settled(verdict)) => self.close_approval(verdict).await,
            Ok(Delivery::Overtaken) => Ok(()),
            Err(failure) => {
                let failed = Report::DeliveryFailed { approval_id: approval.id.clone(), error: failure.message };
                self.report(&self.origin(Actor::system()), failed).await
            }
        }
    }

    /// Settles the open approval, if there is one, as the backend did.
    pub(super) async fn close_approval(&self, verdict: Option<Verdict>) -> Result<()> {
        let Some(approval_id) = self.state().await?.open_approval().map(|open| open.id.clone()) else {
            return Ok(());
        };
        let row = self.studio.projections.read().await?.patiently().get::<ApprovalRow>(approval_id.as_str()).await?;
        let mut origin = self.origin(Actor::agent());

        if let Some(row @ ApprovalRow { answer: Some(answer), .. }) = &row
            && verdict == Some(answer.decision.verdict)
        {
            origin = Origin::following(Actor::system(), &self.run.correlation_id, answer.position);
            if verdict == Some(Verdict::Approve) && answer.decision.scope != Scope::Once {
                // Named after its approval, so that giving it again after a crash changes nothing.
                let id = GrantId::new(approval_id.as_str());
                let session_key = (answer.decision.scope == Scope::Session).then(|| self.run.session_key.clone());
                let stream = Grant::stream(&id, session_key.as_ref());
                let give = GrantCommand::Give {
                    backend: self.run.backend.clone(),
                    session_key: session_key.clone(),
                    approval_id: approval_id.clone(),
                };
                let giver = Origin::following(answer.by.clone(), &answer.correlation_id, answer.position);
                // Two requests for the same call can wait at once, and both be allowed for good.
                let decide = |mut change: Change| async {
                    let reader = self.studio.projections.read().await?.patiently();
                    change.expect_at_most(0, "grant.given", reader.position);
                    let grants = reader.grants(Some(&self.run.session_key)).await?;
                    if !grants
                        .iter()
                        .any(|given| given.is_for(Some(&self.run.backend), session_key.as_ref(), row.coverage()))
                    {
                        change.execute(stream.clone(), give.clone()).await?;
                    }
                    Ok::<_, Error>(change)
                };
                self.studio.store.commit(&giver, decide).await?;
            }
        }
        self.report(&origin, Report::ApprovalClosed { approval_id, verdict }).await
    }
}
