//! Tells the model where its reply will be read. Left to itself, Hermes takes Studio for a plain-text client.

use studio_domain::Actor;
use studio_domain::chat::run::Prompt;
use studio_domain::chat::session::Team;
use studio_projections::chat::runs::RunRow;
use studio_projections::chat::sessions::SessionRow;
use studio_store::now;

use crate::backends::connection::{Connection, Executor};
use crate::jobs::commands;
use crate::{Context, Result};

const CORRECTION: &str =
    "This replaces what is said elsewhere about an API server or a terminal, plain text and brevity.";
const WEB: &str = "Your reply is read in Hermes Studio's web app, which renders Markdown: headings, lists, tables, \
    links, fenced code with its language, LaTeX between $ or $$, and Mermaid in a mermaid fence. It does not render \
    HTML or load remote images. To show a picture or offer a file from your working directory, write MEDIA:/its/path \
    on a line of its own.";
const TELEGRAM: &str = "Your reply is read in Telegram. Write Markdown: bold, italics, strikethrough, links, lists, \
    quotes, inline code and fenced code are shown. Tables, LaTeX, diagrams and HTML are not, and you cannot send \
    pictures or files.";
const DISCORD: &str = "Your reply is read in Discord. Write Markdown: headings down to ###, bold, italics, \
    strikethrough, links, lists, quotes, inline code and fenced code are shown. Tables, LaTeX, diagrams and HTML are \
    not, and you cannot send pictures or files.";
const JOB: &str = "Your reply is the result of a scheduled job, and may be posted to chat apps. Write simple Markdown: \
    bold, links, lists and fenced code, and no tables, LaTeX, diagrams or HTML.";
const NO_LATER_POSTS: &str = "Once your turn has ended, nothing that you started can post in this conversation: \
    neither a cron job nor a background process.";

#[derive(Clone, Copy, PartialEq)]
enum Audience {
    Web,
    Telegram,
    Discord,
    Job,
}

impl Audience {
    fn of(sender: &Actor, team: Option<&Team>) -> Self {
        match sender.platform() {
            Some("telegram") => Self::Telegram,
            Some("discord") => Self::Discord,
            _ if matches!(team, Some(Team::Job { .. })) => Self::Job,
            _ => Self::Web,
        }
    }

    fn formatting(self) -> &'static str {
        match self {
            Self::Web => WEB,
            Self::Telegram => TELEGRAM,
            Self::Discord => DISCORD,
            Self::Job => JOB,
        }
    }
}

/// The system text about the audience. Backends other than Hermes get one only for a chat app: they write Markdown by
/// default, and some models accept no system text.
pub(crate) async fn instructions(
    ctx: &Context,
    run: &RunRow,
    prompt: &Prompt,
    connection: &Connection,
) -> Result<Option<String>> {
    let Some(request) = ctx.store().entry(run.position).await?.filter(|_| prompt.summary_through.is_none()) else {
        return Ok(None);
    };
    let session = ctx.read().await?.without_timeout().get::<SessionRow>(run.session_key.as_str()).await?;
    let audience = Audience::of(&request.metadata.actor, session.as_ref().and_then(|row| row.team.as_ref()));
    let is_hermes = connection.probe.version.is_some() || matches!(connection.executor, Some(Executor::CommandLine(_)));
    Ok(match audience {
        _ if is_hermes => {
            let today = today_in_words(ctx).await?;
            Some(format!("{CORRECTION} {} {NO_LATER_POSTS} Today is {today}.", audience.formatting()))
        }
        Audience::Telegram | Audience::Discord => Some(audience.formatting().to_owned()),
        Audience::Web | Audience::Job => None,
    })
}

/// Hermes gives the model only the day on which its session began.
async fn today_in_words(ctx: &Context) -> Result<String> {
    let time = chrono::DateTime::from_timestamp_millis(now().0).unwrap_or_default();
    Ok(time.with_timezone(&commands::default_zone(ctx).await?).format("%A, %B %-d, %Y").to_string())
}
