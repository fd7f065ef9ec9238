//! A runner's part in approvals: recording the question, applying rules and grants, and passing answers on.

use std::time::Duration;

use studio_agents::Delivery;
use studio_domain::approvals::approval::{ApprovalPrompt, ApprovalScope, ApprovalStage, Decision, Verdict};
use studio_domain::approvals::grant::Grant;
use studio_domain::approvals::policy::ApprovalPolicy;
use studio_domain::approvals::rule::Rule;
use studio_domain::chat::run::RunReport;
use studio_domain::{Actor, ApprovalId, Millis};
use studio_projections::Reader;
use studio_projections::approvals::grants::GrantedCall;
use studio_projections::approvals::requests::{ApprovalAnswer, ApprovalRow};
use studio_projections::approvals::rules::RuleRow;
use studio_projections::chat::runs::RunRow;
use studio_store::{Change, CommandOrigin, new_id, now};

use super::grants;
use crate::chat::model_input::assemble;
use crate::chat::runner::execute::{ActiveTurn, Runner};
use crate::projects::checkpoints::turn_watch::TurnWatch;
use crate::{Error, Result};

/// Studio's deadline is this much earlier than the backend's. An answer that raced the backend's timeout could
/// otherwise be applied to the next request.
const DEADLINE_MARGIN: Duration = Duration::from_millis(300);

/// The rules, and the grants that apply to one run.
pub(crate) struct StandingAnswers {
    rules: Vec<RuleRow>,
    grants: Vec<GrantedCall>,
}

impl StandingAnswers {
    pub async fn load(reader: &Reader<'_>, run: &RunRow) -> Result<Self> {
        let mut grants = reader.grants(Some(&run.session_key)).await?;
        grants.retain(|granted| granted.grant.backend.as_ref() == Some(&run.backend));
        let project = reader.project_of(&run.session_key).await?.map(|row| row.id);
        let mut rules = reader.rules().await?;
        rules.retain(|rule| rule.project.is_none() || rule.project == project);
        Ok(Self { rules, grants })
    }

    pub fn policy(&self, auto_approve: bool) -> ApprovalPolicy<'_> {
        let grants =
            self.grants.iter().filter_map(|granted| Some((&granted.grant.id, granted.scope(), granted.coverage()?)));
        ApprovalPolicy {
            rules: self.rules.iter().map(|rule| (&rule.id, &rule.spec)).collect(),
            grants: grants.collect(),
            auto_approve,
        }
    }
}

impl Runner {
    /// Records the backend's request for approval, with the decision if a rule or a grant already gives one.
    pub(crate) async fn record_approval_request(
        &self,
        turn: &ActiveTurn,
        question: ApprovalPrompt,
        since: Option<Millis>,
    ) -> Result<()> {
        let question = ApprovalPrompt {
            folder: question.folder.map(|folder| turn.connection.absolute_folder(&folder)),
            ..question
        };
        let answers = StandingAnswers::load(&self.ctx.read().await?.without_timeout(), &self.run).await?;
        let question = answers.policy(false).with_approver(question);
        let wait = turn.connection.approval_timeout().map(|timeout| timeout.saturating_sub(DEADLINE_MARGIN));
        let expires_at = wait.map(|wait| since.unwrap_or_else(now) + wait);

        let decide = |mut change: Change| async {
            let mut automatic = self.automatic_decision(&question).await?;
            if let Some(Decision { grants, rule, .. }) = automatic.clone() {
                // Loading the grants and the rule makes this change conflict with a revocation that the projection has
                // not seen yet.
                for id in &grants {
                    if !change.load(Grant::stream(id, None)).await?.is_in_force() {
                        automatic = None;
                    }
                }
                if let Some(id) = &rule
                    && !change.load(Rule::stream(id)).await?.in_force
                {
                    automatic = None;
                }
            }
            change.actor = automatic.is_some().then(Actor::system);
            let report = RunReport::ApprovalRequested {
                approval_id: ApprovalId::new(new_id()),
                prompt: question.clone(),
                expires_at,
                automatic_decision: automatic,
            };
            change.execute(self.stream(), self.command(report)).await?;
            Ok::<_, Error>(change)
        };
        self.ctx.store().commit(&self.origin(Actor::agent()), decide).await.map(drop)
    }

    async fn automatic_decision(&self, question: &ApprovalPrompt) -> Result<Option<Decision>> {
        if self.run.summary_through.is_some() {
            return Ok(Some(Decision::new(Verdict::Deny, ApprovalScope::Once)));
        }
        let answers = StandingAnswers::load(&self.ctx.read().await?.without_timeout(), &self.run).await?;
        Ok(answers.policy(assemble::prompt_of(&self.ctx, &self.run).await?.auto_approve).decide(question))
    }

    /// Passes on a decision that is waiting to be delivered, if there is one.
    pub(crate) async fn deliver_decision(&self, turn: &ActiveTurn, watch: &mut TurnWatch<'_>) -> Result<()> {
        let state = self.state().await?;
        let Some(approval) = state.open_approval() else { return Ok(()) };
        let ApprovalStage::Delivering(decision) = &approval.stage else { return Ok(()) };
        watch.follow_program(None).await?;
        match turn.backend.answer(&turn.turn_handle, approval, decision.verdict).await {
            Ok(Delivery::Settled(verdict)) => self.close_approval(verdict).await,
            Ok(Delivery::AnsweredElsewhere) => Ok(()),
            Err(failure) => {
                let failed = RunReport::DeliveryFailed { approval_id: approval.id.clone(), error: failure.message };
                self.report(&self.origin(Actor::system()), failed).await
            }
        }
    }

    /// Closes the open approval, if there is one, with the verdict that the backend applied.
    pub(crate) async fn close_approval(&self, verdict: Option<Verdict>) -> Result<()> {
        let Some(approval_id) = self.state().await?.open_approval().map(|open| open.id.clone()) else {
            return Ok(());
        };
        let row = self.ctx.read().await?.without_timeout().get::<ApprovalRow>(approval_id.as_str()).await?;
        let mut origin = self.origin(Actor::agent());

        if let Some(row @ ApprovalRow { answer: Some(answer), .. }) = &row
            && verdict == Some(answer.decision.verdict)
        {
            origin = CommandOrigin::caused_by(Actor::system(), &self.run.correlation_id, answer.position)
                .on_behalf_of(&self.run.user);
            if verdict == Some(Verdict::Approve) && answer.decision.scope != ApprovalScope::Once {
                self.give_grant(row, answer).await?;
            }
        }
        self.report(&origin, RunReport::ApprovalClosed { approval_id, verdict }).await
    }

    /// Creates the grant for an approval that was given for the whole session or for good.
    async fn give_grant(&self, approval: &ApprovalRow, answer: &ApprovalAnswer) -> Result<()> {
        let origin = CommandOrigin::caused_by(answer.by.clone(), &answer.correlation_id, answer.position);
        let decide = |mut change: Change| async {
            grants::give(&self.ctx, &mut change, &self.run.backend, approval, &answer.decision).await.map(|()| change)
        };
        self.ctx.store().commit(&origin, decide).await.map(drop)
    }
}
