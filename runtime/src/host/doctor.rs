//! What stands between this machine and a first reply. It changes nothing.

use studio_host::{ApprovalMode, hermes};
use studio_store::Store;

use crate::connection::{Mode, to_default};
use crate::{Config, Program, Result, Supervision};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Fine,
    Warning,
    Problem,
}

pub struct Finding {
    pub about: &'static str,
    pub severity: Severity,
    pub text: String,
}

/// The store, if there is one, has the gateway's address and key as they were saved.
pub async fn examine(config: &Config, store: Option<&Store>) -> Result<Vec<Finding>> {
    use Severity::{Fine, Problem, Warning};
    let (connection, mut findings) = (to_default(config, store).await?, Vec::new());
    let mut note = |about, severity, text: String| findings.push(Finding { about, severity, text });

    let home = config.hermes_home.display();
    match connection.has_home {
        true => note("Hermes home", Fine, home.to_string()),
        false => note("Hermes home", Warning, format!("{home} does not exist; memory, skills and settings need it")),
    }
    match config.read_assistant() {
        (path, Ok(assistant)) => {
            for warning in &assistant.warnings {
                note("Config", Warning, format!("{}, {warning}", path.display()));
            }
            for agent in &assistant.agents {
                match (Program { folder: None, ..config.program(agent) }).find() {
                    Some(program) => note("ACP agent", Fine, format!("{}: {}", agent.id, program.display())),
                    None => note(
                        "ACP agent",
                        Problem,
                        format!("{}: {} in {} is not there", agent.id, agent.command, path.display()),
                    ),
                }
            }
        }
        (path, Err(problem)) if path == config.assistant || connection.home_problems.is_empty() => {
            note("Config", Problem, problem)
        }
        (_, Err(_)) => {}
    }
    if let Some(obstacle) = config.command_line.obstacle().filter(|_| config.command_line.enabled) {
        note("Command line", Problem, obstacle.message);
    }
    connection.home_problems.iter().for_each(|problem| note("Hermes home", Problem, problem.clone()));
    match hermes::find(config.hermes_checkout.as_deref(), &config.own_hermes) {
        Some(program) => note("Hermes", Fine, program.display().to_string()),
        None if hermes::python().await.is_some() => {
            note("Hermes", Warning, "not found; the web app can install it".into())
        }
        None => note("Hermes", Warning, "not found, and installing it needs Python 3.11 to 3.13 with venv".into()),
    }

    let address = &connection.address;
    match (&connection.findings.problem, &connection.findings.version) {
        (Some(problem), _) => note("Gateway", Problem, problem.to_string()),
        (None, Some(version)) if connection.mode() == Mode::Enhanced => {
            note("Gateway", Fine, format!("Hermes {version} at {address}"))
        }
        (None, _) => note("Gateway", Warning, format!("{address} can chat, but has no tools or approvals")),
    }
    if connection.mode() != Mode::Enhanced {
        return Ok(findings);
    }
    match &connection.default_model {
        Some(model) if connection.findings.model_configured => note("Model", Fine, model.clone()),
        _ => note("Model", Problem, "Hermes has none; choose one in Settings".into()),
    }
    match (
        connection.approval_policy().map(|policy| policy.mode),
        connection.approval_timeout().map(|wait| wait.as_secs()),
    ) {
        (Some(ApprovalMode::Manual), Some(seconds @ 300..)) => {
            note("Approvals", Fine, format!("manual, with {seconds} s to answer"))
        }
        (Some(ApprovalMode::Manual), Some(seconds)) => {
            note("Approvals", Warning, format!("they expire after {seconds} s; raise approvals.timeout"))
        }
        (Some(_), _) => {
            note("Approvals", Warning, "dangerous commands can run without you; set approvals.mode to manual".into())
        }
        (None, _) => {}
    }
    match Supervision::of(&connection).obstacle() {
        Some(why) => note("Supervision", Warning, why.into()),
        None => note("Supervision", Fine, "the plugin is loaded".into()),
    }
    Ok(findings)
}
