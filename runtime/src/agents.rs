//! Commands on the agent library, and what a persona does to a turn.

use studio_domain::agent::{Agent, AgentCommand, Persona};
use studio_domain::run::Prompt;
use studio_domain::session::Session;
use studio_domain::{AgentId, Refusal};
use studio_projections::runs::RunRow;
use studio_projections::uses::Usable;
use studio_store::{Change, Commit, Origin};

use crate::sessions::Chosen;
use crate::{Result, Studio, require_version, version_of};

impl Studio {
    pub async fn change_agent(
        &self,
        origin: &Origin,
        id: &AgentId,
        command: AgentCommand,
        version: Option<&str>,
    ) -> Result<Commit> {
        let decide = |mut change: Change| async {
            let mut agent = change.load(Agent::stream(id)?).await?;
            if let Some(persona) = agent.persona() {
                require_version(version, &version_of(persona), "agent")?;
            }
            change.decide(&mut agent, command.clone()).await?;
            if matches!(command, AgentCommand::Delete) {
                self.require_unused(&mut change, Usable::Agent, id.as_str()).await?;
            }
            Ok(change)
        };
        self.store.commit(origin, decide).await
    }

    /// `None` if there is no such agent now.
    pub(crate) async fn persona(&self, id: &AgentId) -> Result<Option<Persona>> {
        Ok(self.projections.read().await?.agent(id).await?.filter(|row| !row.deleted).map(|row| row.persona))
    }

    /// What answers one turn. The agent's model stands in for the default, and a deleted agent is left out.
    pub(crate) async fn cast(&self, chosen: Chosen) -> Result<Chosen> {
        let Some(id) = &chosen.agent else { return Ok(chosen) };
        let Some(Persona { name, model, .. }) = self.persona(id).await? else {
            return Ok(Chosen { agent: None, ..chosen });
        };
        if chosen.model.as_deref().is_some_and(|model| !model.trim().is_empty()) {
            return Ok(chosen);
        }
        let unusable = |why| Refusal::Invalid(format!("the model of the agent {name} cannot be used: {why}"));
        self.require_model(&chosen.backend, model.as_deref()).await.map_err(unusable)?;
        Ok(Chosen { model, ..chosen })
    }

    /// The system text of a prompt: its persona and briefing as they were when it was `requested`, the home's
    /// guidance, and then its own.
    pub(crate) async fn instructions(
        &self,
        prompt: &Prompt,
        run: &RunRow,
        guidance: Option<&str>,
    ) -> Result<Option<String>> {
        let requested = run.position;
        let mut first = self.store.load(Session::stream(&run.session_key)).await?;
        while let Some(parent) = &first.parent {
            first = self.store.load(Session::stream(parent)).await?;
        }
        let agent = match &prompt.agent {
            Some(id) => self.projections.read_at(requested).patiently().agent(id).await?,
            None => None,
        };
        let persona = agent.map(|row| row.persona);
        let standing = match &prompt.briefing {
            Some(briefing) => Some(self.brief(briefing, persona, requested).await?),
            None => persona.map(|persona| persona.instructions()),
        };
        let parts = [standing, first.system_prompt.clone(), guidance.map(str::to_owned), prompt.instructions.clone()];
        Ok(parts.into_iter().flatten().reduce(|persona, own| format!("{persona}\n\n{own}")))
    }
}
