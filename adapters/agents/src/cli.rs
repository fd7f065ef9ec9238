//! The Hermes command line, run once for each turn. It resumes nothing, so the history goes in its prompt.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use async_stream::stream;
use async_trait::async_trait;
use studio_domain::approvals::approval::{Approval, Verdict};
use studio_domain::chat::output::OutputCommand;
use studio_domain::chat::run::{Failure, FailureCause, RecoveryPoint, RunOutcome};
use studio_domain::problem;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::process::ProcessGroup;
use crate::{Backend, CancelOutcome, Delivery, Program, RecordedProgress, Started, Turn, TurnHandle, Update, Updates};

const INTERPRETERS: [&str; 6] = ["node", "tsx", "bun", "deno", "python", "python3"];
const MAX_OUTPUT_BYTES: u64 = 10 << 20;
const QUOTED_ERROR_BYTES: usize = 1000;

#[derive(Debug, Clone)]
pub struct CommandLine {
    pub enabled: bool,
    pub program: Program,
    pub timeout: Duration,
    pub default_model: Option<String>,
    /// Comma-separated, like `skills`.
    pub toolsets: Option<String>,
    pub skills: Option<String>,
    pub source_tag: String,
}

impl CommandLine {
    /// Linux takes no argument over 128 KiB.
    pub const MAX_PROMPT_BYTES: usize = 130_000;

    /// Why the command line cannot be used, if it cannot. Nothing is run to find out.
    pub fn unavailable_reason(&self) -> Option<Failure> {
        let Program { command, arguments, folder, .. } = &self.program;
        let is_interpreter =
            Path::new(command).file_name().is_some_and(|name| INTERPRETERS.iter().any(|known| name == *known));
        let script = arguments.first().filter(|first| is_interpreter && !first.starts_with('-'));
        let is_missing = |script: &&String| !folder.clone().unwrap_or_default().join(script).exists();
        if !self.enabled {
            Some(Failure::new(FailureCause::Disabled, problem::command_line_off()))
        } else if self.program.find().is_none() {
            Some(self.program.not_found())
        } else if let Some(folder) = folder.as_ref().filter(|folder| !folder.is_dir()) {
            Some(Failure::new(FailureCause::WorkdirNotFound, problem::command_line_folder(folder.display())))
        } else {
            let missing = |script| Failure::new(FailureCause::ScriptNotFound, problem::command_line_script(script));
            script.filter(is_missing).map(missing)
        }
    }
}

#[async_trait]
impl Backend for CommandLine {
    async fn prepare(&self, _: &str) -> Result<RecoveryPoint, Failure> {
        Ok(RecoveryPoint::CommandLine { source: self.source_tag.clone() })
    }

    async fn start(&self, _: &RecoveryPoint, turn: &Turn) -> Result<Started, Failure> {
        let prompt = (turn.preamble(true, true) + &turn.text + turn.unseen_images_note()).replace('\0', "\u{fffd}");
        if prompt.len() > Self::MAX_PROMPT_BYTES {
            let size = prompt.len() / 1000;
            let limit = Self::MAX_PROMPT_BYTES / 1000;
            return Err(Failure::new(FailureCause::Rejected, problem::command_line_too_long(size, limit)));
        }
        // After `-q`, a prompt that begins with a dash would be taken for a flag.
        let mut arguments =
            vec!["chat".into(), format!("--query={prompt}"), "-Q".into(), "--source".into(), self.source_tag.clone()];
        let model = turn.model.clone().or(self.default_model.clone());
        for (flag, value) in [("-m", &model), ("-t", &self.toolsets), ("-s", &self.skills)] {
            if let Some(value) = value {
                arguments.extend([flag.to_owned(), value.clone()]);
            }
        }
        tracing::debug!(
            "running {} {:?} chat --query=… {:?}",
            self.program.command,
            self.program.arguments,
            &arguments[2..]
        );
        let ending = wait_for_reply(self.program.start(&arguments, Stdio::null())?, self.timeout);
        let program = self.program.clone();
        let updates = Box::pin(stream! {
            match ending.await {
                Ok((reasoning, text)) => {
                    yield Update::Output(OutputCommand::CompleteMessage { message: 1, text, reasoning });
                    yield Update::ended(RunOutcome::Completed);
                }
                Err(Failure { cause, message }) => {
                    yield Update::ended(RunOutcome::Failed(Failure { cause, message: program.mask(&message) }));
                }
            }
        });
        Ok(Started { backend_run: None, updates })
    }

    fn recover(&self, _: &TurnHandle, _: RecordedProgress) -> Updates {
        crate::unrecoverable()
    }

    async fn answer(&self, _: &TurnHandle, _: &Approval, _: Verdict) -> Result<Delivery, Failure> {
        Ok(Delivery::Settled(None))
    }

    async fn cancel(&self, _: &TurnHandle) -> Result<CancelOutcome, Failure> {
        Ok(CancelOutcome::DropUpdates)
    }
}

async fn read_output(output: Option<impl AsyncRead + Unpin>) -> Result<String, Failure> {
    let mut bytes = Vec::new();
    if let Some(output) = output {
        // If reading fails, keep what was read before the failure.
        output.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).await.ok();
    }
    if bytes.len() as u64 == MAX_OUTPUT_BYTES {
        return Err(crate::reply_too_large());
    }
    Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string().replace('\r', ""))
}

/// Waits for the process to end, and returns its reasoning and its reply.
async fn wait_for_reply(mut group: ProcessGroup, timeout: Duration) -> Result<(Option<String>, String), Failure> {
    let output = read_output(group.child.stdout.take());
    let errors = read_output(group.child.stderr.take());
    // This future owns the group, so it kills the group when the process exits. Otherwise leftover children would hold
    // the output open.
    let status = async move { Ok(group.child.wait().await) };
    let timed_out = |_| Failure::new(FailureCause::BackendLost, problem::command_line_killed(timeout.as_millis()));
    let (status, output, errors) = tokio::time::timeout(timeout, async { tokio::try_join!(status, output, errors) })
        .await
        .map_err(timed_out)??;
    let status = status.map_err(|error| Failure::new(FailureCause::BackendLost, problem::command_line_lost(&error)))?;
    let (reasoning, text) = split_output(&output);
    if status.success() && !text.is_empty() {
        return Ok((reasoning, text));
    }
    let printed = format!("{text}\n{}", split_output(&errors).1);
    let end = printed[printed.ceil_char_boundary(printed.len().saturating_sub(QUOTED_ERROR_BYTES))..].trim();
    Err(Failure::new(FailureCause::Provider, problem::command_line_silent(format!("({status}). {end}"))))
}

/// Splits the output into the reasoning (if its box was closed) and the reply, without what Hermes prints around them.
fn split_output(output: &str) -> (Option<String>, String) {
    let mut lines: Vec<_> = output.trim().lines().collect();
    lines.pop_if(|last| last.starts_with("session_id: "));
    let mut reasoning = Vec::<&str>::new();
    let mut rest = &lines[..];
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
    let reasoning = reasoning.join("\n");
    ((!reasoning.is_empty()).then_some(reasoning), rest.join("\n").trim_end().to_owned())
}

#[cfg(test)]
mod tests {
    use super::split_output;

    #[test]
    fn only_the_reply_is_kept() {
        for output in [
            "a\n\nb\n",
            "a\r\n\r\nb\r\n\r\nsession_id: 1\r\n",
            "\n┌─ Reasoning ─┐\na\n\nb",
            "Warning: Unknown toolsets: x\na\n\nb",
        ] {
            assert_eq!(split_output(output), (None, "a\n\nb".into()), "{output}");
        }
        assert_eq!(
            split_output("┌─ Reasoning ─┐\nhm\n└──┘\nsession_id: is a field\nok"),
            (Some("hm".into()), "session_id: is a field\nok".into())
        );
    }
}
