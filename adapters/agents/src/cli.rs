//! The Hermes command line, run once for each turn. It resumes nothing, so the history goes in its prompt.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use async_stream::stream;
use async_trait::async_trait;
use studio_domain::output::OutputCommand;
use studio_domain::run::{Approval, Bookmark, Cause, Failure, Outcome, Verdict};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::process::{Group, Program};
use crate::{Backend, Cancelling, Delivery, Recorded, Started, Ticket, Turn, Update, Updates};

const INTERPRETERS: [&str; 6] = ["node", "tsx", "bun", "deno", "python", "python3"];
const MAX_OUTPUT: u64 = 10 << 20;
const QUOTED: usize = 1000;

#[derive(Debug, Clone)]
pub struct CommandLine {
    pub enabled: bool,
    pub program: Program,
    pub timeout: Duration,
    pub default_model: Option<String>,
    /// These two are lists with commas.
    pub toolsets: Option<String>,
    pub skills: Option<String>,
    pub source_tag: String,
}

impl CommandLine {
    /// Linux takes no argument over 128 KiB.
    pub const MAX_PROMPT_BYTES: usize = 130_000;

    /// Why it cannot be used. Nothing is run to find out.
    pub fn obstacle(&self) -> Option<Failure> {
        let Program { command, arguments, folder, .. } = &self.program;
        let is_interpreter =
            Path::new(command).file_name().is_some_and(|name| INTERPRETERS.iter().any(|known| name == *known));
        let script = arguments.first().filter(|first| is_interpreter && !first.starts_with('-'));
        let is_missing = |script: &&String| !folder.clone().unwrap_or_default().join(script).exists();
        if !self.enabled {
            Some(Failure::new(Cause::Disabled, "The command line backend is off. Set HERMES_CLI_ENABLED=true."))
        } else if self.program.find().is_none() {
            Some(self.program.not_found())
        } else if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
            Some(Failure::new(
                Cause::WorkdirNotFound,
                format!("HERMES_CLI_WORKDIR, {}, is not a folder.", folder.display()),
            ))
        } else {
            let missing = |script| {
                Failure::new(Cause::ScriptNotFound, format!("The script {script} in HERMES_CLI_ARGS does not exist."))
            };
            script.filter(is_missing).map(missing)
        }
    }
}

#[async_trait]
impl Backend for CommandLine {
    async fn prepare(&self, _: &str) -> Result<Bookmark, Failure> {
        Ok(Bookmark::CommandLine { source: self.source_tag.clone() })
    }

    async fn start(&self, _: &Bookmark, turn: &Turn) -> Result<Started, Failure> {
        let prompt = (turn.preamble(true, true) + &turn.text + turn.unseen_images()).replace('\0', "\u{fffd}");
        if prompt.len() > Self::MAX_PROMPT_BYTES {
            let (size, limit) = (prompt.len() / 1000, Self::MAX_PROMPT_BYTES / 1000);
            return Err(Failure::new(
                Cause::Rejected,
                format!("This turn is {size} kB, and a command line takes {limit} kB at most."),
            ));
        }
        // After `-q`, a prompt that begins with a dash would be taken for a flag.
        let mut arguments =
            vec!["chat".into(), format!("--query={prompt}"), "-Q".into(), "--source".into(), self.source_tag.clone()];
        let model = turn.model.clone().or(self.default_model.clone());
        for (flag, value) in [("-m", &model), ("-t", &self.toolsets), ("-s", &self.skills)] {
            arguments.extend(value.iter().flat_map(|value| [flag.to_owned(), value.clone()]));
        }
        tracing::debug!(
            "running {} {:?} chat --query=… {:?}",
            self.program.command,
            self.program.arguments,
            &arguments[2..]
        );
        let ending = wait_for(self.program.start(&arguments, Stdio::null())?, self.timeout);
        let program = self.program.clone();
        let updates = Box::pin(stream! {
            match ending.await {
                Ok((reasoning, text)) => {
                    yield Update::Output(OutputCommand::Close { message: 1, text, reasoning });
                    yield Update::ended(Outcome::Completed);
                }
                Err(Failure { cause, message }) => yield Update::ended(Outcome::Failed(Failure::new(cause, program.mask(&message)))),
            }
        });
        Ok(Started { backend_run: None, updates })
    }

    fn recover(&self, _: &Ticket, _: Recorded) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(&self, _: &Ticket, _: &Approval, _: Verdict) -> Result<Delivery, Failure> {
        Ok(Delivery::Settled(None))
    }

    async fn cancel(&self, _: &Ticket) -> Result<Cancelling, Failure> {
        Ok(Cancelling::HangUp)
    }
}

async fn read(output: Option<impl AsyncRead + Unpin>) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    if let Some(output) = output {
        // What was read before a failure is all that there is.
        output.take(MAX_OUTPUT).read_to_end(&mut bytes).await.ok();
    }
    if bytes.len() as u64 == MAX_OUTPUT {
        return Err(crate::reply_too_large());
    }
    Ok(strip_ansi_escapes::strip_str(String::from_utf8_lossy(&bytes).replace('\t', "\u{e000}"))
        .replace('\u{e000}', "\t"))
}

/// Gives the reasoning and the reply.
async fn wait_for(mut group: Group, timeout: Duration) -> Result<(Option<String>, String), Failure> {
    let (output, errors) = (read(group.child.stdout.take()), read(group.child.stderr.take()));
    // This ends the group, as what it has left running would hold its output open.
    let status = async move { Ok(group.child.wait().await) };
    let late = |_| {
        Failure::new(
            Cause::BackendLost,
            format!("The command line was killed after HERMES_CLI_TIMEOUT_MS, {} ms.", timeout.as_millis()),
        )
    };
    let (status, output, errors) =
        tokio::time::timeout(timeout, async { tokio::try_join!(status, output, errors) }).await.map_err(late)??;
    let status =
        status.map_err(|error| Failure::new(Cause::BackendLost, format!("The command line was lost: {error}.")))?;
    let (reasoning, text) = tidy(&output);
    if status.success() && !text.is_empty() {
        return Ok((reasoning, text));
    }
    let said = format!("{text}\n{}", tidy(&errors).1);
    let end = said[said.ceil_char_boundary(said.len().saturating_sub(QUOTED))..].trim();
    Err(Failure::new(Cause::Provider, format!("The command line gave no reply ({status}). {end}")))
}

/// The reasoning, where its box was closed, and the reply, without what Hermes prints around them.
fn tidy(output: &str) -> (Option<String>, String) {
    let mut lines: Vec<_> = output.trim().lines().collect();
    lines.pop_if(|last| last.starts_with("session_id: "));
    let (mut reasoning, mut rest) = (Vec::<&str>::new(), &lines[..]);
    while let [first, others @ ..] = rest {
        if first.starts_with("┌─ Reasoning") {
            let end = others.iter().position(|line| line.starts_with("└─"));
            reasoning.extend(&others[..end.unwrap_or(0)]);
            rest = &others[end.map_or(0, |end| end + 1)..];
        } else if first.trim().is_empty()
            || first.starts_with("Warning: Unknown toolsets")
            || first.trim_start().starts_with("⏱ Timeout")
        {
            tracing::debug!("the command line says: {first}");
            rest = others;
        } else {
            break;
        }
    }
    (Some(reasoning.join("\n")).filter(|text: &String| !text.is_empty()), rest.join("\n").trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::tidy;

    #[test]
    fn only_the_reply_is_kept() {
        for output in [
            "a\n\nb\n",
            "a\r\n\r\nb\r\n\r\nsession_id: 1\r\n",
            "\n┌─ Reasoning ─┐\na\n\nb",
            "Warning: Unknown toolsets: x\na\n\nb",
        ] {
            assert_eq!(tidy(output), (None, "a\n\nb".into()), "{output}");
        }
        assert_eq!(
            tidy("┌─ Reasoning ─┐\nhm\n└──┘\nsession_id: is a field\nok"),
            (Some("hm".into()), "session_id: is a field\nok".into())
        );
    }
}
