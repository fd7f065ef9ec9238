//! The commands for everyday work, which are clients of a Studio that is running.

mod approvals;
mod ask;
mod fields;
mod jobs;
mod mcp;
mod open;
mod project;
mod sessions;
mod tasks;

use anyhow::Result;
use serde_json::Value;

pub use self::ask::Interrupted;
use super::remote::{Remote, RemoteFlags};
use super::{Cli, print};

#[derive(clap::Subcommand)]
pub enum ConnectCommand {
    /// Send a message to an agent, and print its reply as it comes
    Ask(Box<ask::AskFlags>),
    /// List, search, read and stop chats
    Sessions(Group<sessions::Action>),
    /// List, approve and deny what agents ask to do
    Approvals(Group<approvals::Action>),
    /// List, add, move, comment on and run the cards of the board
    Tasks(Group<tasks::Action>),
    /// List, run and pause scheduled jobs
    Jobs(Group<jobs::Action>),
    /// Open Studio in the browser
    Open(open::OpenFlags),
    /// Serve Studio's MCP tools on standard input and output
    Mcp(RemoteFlags),
}

/// A command with several actions. Without one, it lists.
#[derive(clap::Args)]
pub struct Group<A: clap::Subcommand> {
    #[command(subcommand)]
    action: Option<A>,
    /// Print JSON, as the API gives it
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    remote: RemoteFlags,
}

/// What an action has to show, in both forms.
struct Shown {
    json: Value,
    in_words: Box<dyn FnOnce() -> Result<()>>,
}

impl Shown {
    fn text(json: Value, text: String) -> Self {
        Self { json, in_words: Box::new(move || print::line(&text)) }
    }

    fn table<const N: usize>(
        items: Vec<Value>,
        header: [&'static str; N],
        row: impl Fn(&Value) -> [String; N],
        if_empty: &'static str,
    ) -> Self {
        let rows = items.iter().map(row).collect();
        Self { json: items.into(), in_words: Box::new(move || print::table(header, rows, if_empty)) }
    }
}

impl<A: clap::Subcommand + Default> Group<A> {
    async fn show(&self, cli: &Cli, act: impl AsyncFnOnce(&Remote, &A) -> Result<Shown>) -> Result<()> {
        let listing = A::default();
        let shown = act(&Remote::new(cli, &self.remote)?, self.action.as_ref().unwrap_or(&listing)).await?;
        if self.json { print::json(&shown.json) } else { (shown.in_words)() }
    }
}

impl ConnectCommand {
    pub async fn run(&self, cli: &Cli) -> Result<()> {
        match self {
            Self::Ask(flags) => ask::ask(cli, flags).await,
            Self::Sessions(group) => group.show(cli, sessions::act).await,
            Self::Approvals(group) => group.show(cli, approvals::act).await,
            Self::Tasks(group) => group.show(cli, tasks::act).await,
            Self::Jobs(group) => group.show(cli, jobs::act).await,
            Self::Open(flags) => open::open(cli, flags).await,
            Self::Mcp(flags) => mcp::serve(Remote::new(cli, flags)?).await,
        }
    }
}
