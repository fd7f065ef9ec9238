//! Checks everything that this machine needs for a first reply. It changes nothing.

use studio_agents::Program;
use studio_host::hermes::home::ApprovalMode;
use studio_host::hermes::install;

use self::Severity::{Fine, Problem, Warning};
use crate::backends::connection::{Connection, Mode, to_default};
use crate::gate::plugin::Supervision;
use crate::{Config, Context, Result};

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

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add(&mut self, about: &'static str, severity: Severity, text: impl Into<String>) {
        self.0.push(Finding { about, severity, text: text.into() });
    }
}

/// With a `ctx`, the gateway's address and key that were saved in Studio are used.
pub async fn examine(config: &Config, ctx: Option<&Context>) -> Result<Vec<Finding>> {
    let connection = to_default(config, ctx.map(Context::store)).await?;
    let mut findings = Findings::default();
    check_files(&mut findings, config, &connection);
    check_installation(&mut findings, config).await;
    check_gateway(&mut findings, &connection);
    if connection.mode() == Mode::Enhanced {
        check_gateway_settings(&mut findings, &connection);
        check_gate(&mut findings, &connection).await;
    }
    Ok(findings.0)
}

fn check_files(findings: &mut Findings, config: &Config, connection: &Connection) {
    let home = config.hermes_home.display();
    if connection.has_home {
        findings.add("Hermes home", Fine, home.to_string());
    } else {
        findings.add("Hermes home", Warning, format!("{home} does not exist; memory, skills and settings need it"));
    }
    match config.read_studio_yaml() {
        (path, Ok(studio_yaml)) => {
            let path = path.display();
            for warning in &studio_yaml.warnings {
                findings.add("Config", Warning, format!("{path}, {warning}"));
            }
            for agent in &studio_yaml.agents {
                let (severity, text) = match (Program { folder: None, ..config.program(agent) }).find() {
                    Some(program) => (Fine, format!("{}: {}", agent.id, program.display())),
                    None => (Problem, format!("{}: {} in {path} is not there", agent.id, agent.command)),
                };
                findings.add("ACP agent", severity, text);
            }
        }
        (path, Err(problem)) if path == config.studio_yaml || connection.home_problems.is_empty() => {
            findings.add("Config", Problem, problem)
        }
        // The file is Hermes's own config, whose problems are reported below.
        (_, Err(_)) => {}
    }
    if let Some(obstacle) = config.command_line.unavailable_reason()
        && config.command_line.enabled
    {
        findings.add("Command line", Problem, obstacle.message);
    }
    for problem in &connection.home_problems {
        findings.add("Hermes home", Problem, problem);
    }
}

async fn check_installation(findings: &mut Findings, config: &Config) {
    let (severity, text) = match install::find(config.hermes_checkout.as_deref(), &config.hermes_install_folder) {
        Some(program) => (Fine, program.display().to_string()),
        None if install::python().await.is_some() => (Warning, "not found; the web app can install it".into()),
        None => (Warning, "not found, and installing it needs Python 3.11 to 3.13 with venv".into()),
    };
    findings.add("Hermes", severity, text);
}

fn check_gateway(findings: &mut Findings, connection: &Connection) {
    let address = &connection.address;
    let (severity, text) = match (&connection.probe.problem, &connection.probe.version) {
        (Some(problem), _) => (Problem, problem.to_string()),
        (None, Some(version)) if connection.mode() == Mode::Enhanced => {
            (Fine, format!("Hermes {version} at {address}"))
        }
        (None, _) => (Warning, format!("{address} can chat, but has no tools or approvals")),
    };
    findings.add("Gateway", severity, text);
}

fn check_gateway_settings(findings: &mut Findings, connection: &Connection) {
    match &connection.default_model {
        Some(model) if connection.probe.model_configured => findings.add("Model", Fine, model),
        _ => findings.add("Model", Problem, "Hermes has none; choose one in Settings"),
    }
    if let Some(policy) = connection.approval_policy().filter(|_| connection.gate.is_none()) {
        let (severity, text) = match (policy.mode, connection.approval_timeout().map(|timeout| timeout.as_secs())) {
            (ApprovalMode::Manual, Some(seconds @ 300..)) => (Fine, format!("manual, with {seconds} s to answer")),
            (ApprovalMode::Manual, Some(seconds)) => {
                (Warning, format!("they expire after {seconds} s; raise approvals.timeout"))
            }
            _ => (Warning, "dangerous commands can run without you; set approvals.mode to manual".into()),
        };
        findings.add("Approvals", severity, text);
    }
}

/// Has the plugin refuse one real command, and run another in the sandbox.
async fn check_gate(findings: &mut Findings, connection: &Connection) {
    if let Some(why) = Supervision::of(connection).obstacle() {
        findings.add("Plugin", Warning, why.to_string());
    }
    let Some((gate, status)) = connection.gate_client().zip(connection.gate.as_ref()) else {
        return findings.add("Gate", Warning, "there is none, so the agent's tools run unconfined");
    };
    let diagnosis = match gate.diagnose().await {
        Ok(diagnosis) => diagnosis,
        Err(failure) => return findings.add("Gate", Problem, failure.message),
    };
    match diagnosis.gate {
        Some(why) => findings.add("Gate", Problem, why),
        None => findings.add("Gate", Fine, "a command that it refused did not run"),
    }
    match diagnosis.sandbox {
        Some(why) if status.no_sandbox.is_some() => {
            findings.add("Sandbox", Warning, format!("there is none, so sessions ask first: {why}"))
        }
        Some(why) => findings.add("Sandbox", Problem, why),
        None => findings.add("Sandbox", Fine, "a command could write in its folder, and not outside it"),
    }
}
