//! All that the gate's answers depend on. It is kept in memory, and brought up to date before each answer.

use studio_domain::access::sharing::SharingEvent;
use studio_domain::access::user::UserEvent;
use studio_domain::approvals::grant::GrantEvent;
use studio_domain::approvals::rule::RuleEvent;
use studio_domain::chat::run::Run;
use studio_domain::chat::session::Session;
use studio_domain::gate::mode::{Mode, Safeguards};
use studio_domain::gate::sandbox::{SandboxEvent, SandboxSettings};
use studio_domain::projects::project::ProjectEvent;
use studio_domain::spending::budget::BudgetEvent;
use studio_domain::spending::pricing::{Pricing, PricingEvent};
use studio_domain::{CommandError, Position, StoredEvent, problem};
use studio_store::{Filter, Loaded};

use crate::Result;
use crate::access::requester::Requester;
use crate::approvals::relay::StandingAnswers;
use crate::chat::model_input::assemble;
use crate::chat::runner::execute::Runner;
use crate::gate::confinement::RequestedModes;
use crate::gate::sandbox_settings;

pub(super) struct Inputs {
    pub run: Loaded<Run>,
    pub session: Loaded<Session>,
    pub settings: Settings,
    pub auto_approve: bool,
    requested_modes: RequestedModes,
    /// No setting has changed up to here.
    checked: Position,
}

/// What is the same for every turn of the session.
pub(super) struct Settings {
    pub answers: StandingAnswers,
    pub sandbox: SandboxSettings,
    pub pricing: Loaded<Pricing>,
    pub has_budgets: bool,
    pub requester: Requester,
}

impl Settings {
    async fn load(Runner { ctx, run }: &Runner) -> Result<Self> {
        let reader = ctx.read().await?.without_timeout();
        Ok(Self {
            answers: StandingAnswers::load(&reader, run).await?,
            sandbox: sandbox_settings::read(ctx, None).await?,
            pricing: ctx.store().load(Pricing::stream()).await?,
            has_budgets: !reader.budgets().await?.is_empty(),
            requester: Requester::of(ctx, run).await?,
        })
    }

    fn changes_after(position: Position) -> Filter {
        let streams = [
            RuleEvent::TYPES,
            GrantEvent::TYPES,
            SandboxEvent::TYPES,
            PricingEvent::TYPES,
            BudgetEvent::TYPES,
            UserEvent::TYPES,
            SharingEvent::TYPES,
            ProjectEvent::TYPES,
        ];
        let event_types = streams.into_iter().flatten().map(|declared| declared.name.to_owned()).collect();
        Filter { after: position, event_types, ..Filter::default() }
    }
}

impl Inputs {
    pub async fn load(runner: &Runner) -> Result<Self> {
        let Runner { ctx, run } = runner;
        let prompt = assemble::prompt_of(ctx, run).await?;
        Ok(Self {
            checked: ctx.store().head().await?,
            run: runner.state().await?,
            session: ctx.store().load(Session::stream(&run.session_key)).await?,
            settings: Settings::load(runner).await?,
            auto_approve: prompt.auto_approve,
            requested_modes: RequestedModes::of(ctx, run, &prompt).await?,
        })
    }

    /// Fails if another node has taken the run over.
    pub async fn refresh(&mut self, runner: &Runner) -> Result<()> {
        let store = runner.ctx.store();
        let head = *store.watch_head().borrow();
        let filter = Settings::changes_after(self.checked);
        let (changes, (), ()) =
            tokio::try_join!(store.read(&filter, 1), store.catch_up(&mut self.run), store.catch_up(&mut self.session))?;
        if self.run.claim_number != runner.run.claim_number {
            return Err(CommandError::Conflict(problem::taken_over_by_node()).into());
        }
        self.checked = self.checked.max(head);
        if !changes.is_empty() {
            self.checked = store.head().await?;
            self.settings = Settings::load(runner).await?;
        }
        Ok(())
    }

    pub fn is_stopped(&self) -> bool {
        self.run.stop_requested || self.session.is_deleted() || self.settings.requester.person.is_none()
    }

    /// The mode that is in force now. The user can change it in mid-turn.
    pub fn mode(&self, has_sandbox: bool) -> Mode {
        let chosen = self
            .requested_modes
            .with(self.session.mode, self.settings.requester.is_member())
            .unwrap_or(Mode::Workspace);
        Safeguards { gate: true, sandbox: has_sandbox }.in_force(chosen).unwrap_or(Mode::Ask)
    }
}
