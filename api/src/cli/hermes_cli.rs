//! The settings of the `hermes-runtime` backend, and a stand-in for its program.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use studio_runtime::host::system::child;
use studio_runtime::{CommandLine, Program};

use super::resolve::{expand_path, non_blank, parse_switch};

#[derive(clap::Args)]
#[command(next_help_heading = "The Hermes command line as a backend")]
pub struct CommandLineSettings {
    /// `true` offers it, as hermes-runtime [default: false]
    #[arg(long, env = "HERMES_CLI_ENABLED")]
    cli_enabled: Option<String>,

    /// [default: hermes]
    #[arg(long, env = "HERMES_CLI_COMMAND")]
    cli_command: Option<String>,

    /// Arguments before `chat`, separated by spaces
    #[arg(long, env = "HERMES_CLI_ARGS", allow_hyphen_values = true)]
    cli_args: Option<String>,

    /// Its working folder
    #[arg(long, env = "HERMES_CLI_WORKDIR")]
    cli_workdir: Option<String>,

    /// It is killed after this long [default: 120000]
    #[arg(long, env = "HERMES_CLI_TIMEOUT_MS")]
    cli_timeout_ms: Option<String>,

    /// The model, where a session has chosen none
    #[arg(long, env = "HERMES_CLI_DEFAULT_MODEL")]
    cli_default_model: Option<String>,

    /// Separated by commas
    #[arg(long, env = "HERMES_CLI_TOOLSETS")]
    cli_toolsets: Option<String>,

    /// Separated by commas
    #[arg(long, env = "HERMES_CLI_SKILLS")]
    cli_skills: Option<String>,

    /// What Hermes files these sessions under [default: tool]
    #[arg(long, env = "HERMES_CLI_SOURCE_TAG")]
    cli_source_tag: Option<String>,
}

impl CommandLineSettings {
    pub fn backend(&self, hermes_home: &std::path::Path) -> Result<CommandLine> {
        let timeout = non_blank(&self.cli_timeout_ms).unwrap_or("120000");
        let millis = timeout.parse().ok().filter(|millis| *millis > 0);
        let list = |setting| {
            non_blank(setting).map(|list| {
                list.split(',').map(str::trim).filter(|name| !name.is_empty()).collect::<Vec<_>>().join(",")
            })
        };
        Ok(CommandLine {
            enabled: parse_switch("HERMES_CLI_ENABLED", &self.cli_enabled, false)?,
            program: Program {
                command: non_blank(&self.cli_command).unwrap_or("hermes").into(),
                arguments: non_blank(&self.cli_args)
                    .unwrap_or_default()
                    .split_whitespace()
                    .map(str::to_owned)
                    .collect(),
                environment: child::environment_in(hermes_home),
                folder: non_blank(&self.cli_workdir).map(expand_path).transpose()?,
            },
            timeout: Duration::from_millis(
                millis.ok_or_else(|| anyhow!("HERMES_CLI_TIMEOUT_MS must be a number from 1 up, not {timeout:?}"))?,
            ),
            default_model: non_blank(&self.cli_default_model).map(str::to_owned),
            toolsets: list(&self.cli_toolsets),
            skills: list(&self.cli_skills),
            source_tag: non_blank(&self.cli_source_tag).unwrap_or("tool").into(),
        })
    }
}

/// Imitates `hermes chat`: prints a reply that describes its arguments, in the format that Hermes uses.
pub fn smoke(arguments: &[String]) -> Result<()> {
    let mut query = None;
    let mut others = Vec::new();
    let mut rest = arguments.iter().map(String::as_str);
    while let Some(argument) = rest.next() {
        match argument.strip_prefix("--query=") {
            Some(text) => query = Some(text),
            None if matches!(argument, "-q" | "--query") => query = rest.next(),
            None => others.push(argument),
        }
    }
    let size = query.context("the smoke runtime takes: chat --query=PROMPT")?.chars().count();
    println!("The smoke runtime got a prompt of {size} characters, with: {}\n\nsession_id: smoke", others.join(" "));
    Ok(())
}
