//! Storing what the plugin reports.

use serde_json::Value;
use studio_agents::{GateMessage, ToolResult, is_failed_result};
use studio_domain::chat::output::{MAX_TEXT_BYTES, OutputCommand, too_large};
use studio_domain::chat::run::Failure;
use studio_domain::gate::record::RecordEvent;

use super::Driver;
use crate::Result;
use crate::projects::checkpoints::turn_watch::Work;

/// A result that has an image can be this much larger than a text.
const MAX_IMAGE_RESULT_BYTES: usize = 5 * MAX_TEXT_BYTES;

/// The part of a piece of text that comes after the `recorded` bytes. A piece is sent again for a new listener and in a
/// new attempt.
fn unrecorded_part(text: &str, offset: usize, recorded: usize) -> String {
    let known = recorded.checked_sub(offset).map(|known| text.ceil_char_boundary(known));
    known.map_or("", |known| &text[known..]).to_owned()
}

impl Driver<'_, '_> {
    /// The inner error means that the turn has passed a size limit, and that nothing was stored.
    pub(super) async fn store_report(&mut self, report: GateMessage) -> Result<Result<(), Failure>> {
        let (output, record) = match report {
            GateMessage::Text { message, offset, text } => {
                let text = unrecorded_part(&text, offset, self.recorder.lengths(message).0);
                return self.store_output(OutputCommand::AppendText { message, text }).await;
            }
            GateMessage::Reasoning { message, offset, text } => {
                let text = unrecorded_part(&text, offset, self.recorder.lengths(message).1);
                return self.store_output(OutputCommand::AppendReasoning { message, text }).await;
            }
            GateMessage::MessageComplete { message, text, reasoning } => {
                (vec![OutputCommand::CompleteMessage { message, text, reasoning }], None)
            }
            GateMessage::ModelReply(reply) => return self.store_reply(reply).await.map(Ok),
            GateMessage::ToolResult(result) => {
                self.watch.end(&Work::Call(result.key.clone())).await?;
                self.withdraw_requests_of_scripts(|script| *script == result.key).await?;
                return self.store_result(result).await;
            }
            GateMessage::RejectedCall { call, tool, arguments, result } => {
                let start =
                    OutputCommand::StartTool { message: call.message, call_id: call.id.clone(), name: tool, arguments };
                (
                    vec![
                        start,
                        OutputCommand::FinishTool {
                            message: call.message,
                            call_id: call.id,
                            failed: is_failed_result(&result),
                            result,
                        },
                    ],
                    None,
                )
            }
            GateMessage::ModelFailed { key, error } => (
                Vec::new(),
                self.record.model_call(&key).map(|(number, _)| RecordEvent::ModelCallFailed { number, error }),
            ),
            GateMessage::SubagentStarted { subagent, parent, call, goal } => {
                (Vec::new(), Some(RecordEvent::SubagentStarted { subagent, parent, call, goal }))
            }
            GateMessage::SubagentFinished { subagent, outcome } => {
                (Vec::new(), Some(RecordEvent::SubagentFinished { subagent, outcome }))
            }
            GateMessage::ModelCall(_) | GateMessage::ToolCall(_) | GateMessage::Ended(_) => return Ok(Ok(())),
        };
        if let Some(failure) = output.iter().find_map(|command| self.recorder.check_size(command).err()) {
            return Ok(Err(failure));
        }
        self.append(output, |_| Vec::from_iter(record)).await.map(Ok)
    }

    async fn store_output(&mut self, command: OutputCommand) -> Result<Result<(), Failure>> {
        match self.recorder.check_size(&command) {
            Ok(()) => Ok(Ok(self.recorder.record(command).await?)),
            too_large => Ok(too_large),
        }
    }

    pub(super) async fn store_result(&mut self, result: ToolResult) -> Result<Result<(), Failure>> {
        let (text, failed) = (result.text(), result.has_failed());
        let ToolResult { key, subagent, own_call, tool, result, folder } = result;
        if text.len() > MAX_TEXT_BYTES || (!result.is_string() && result.to_string().len() > MAX_IMAGE_RESULT_BYTES) {
            return Ok(Err(too_large("A tool's result", MAX_TEXT_BYTES)));
        }
        let result = Some(result).filter(|result: &Value| own_call.is_none() || !result.is_string());
        let output = own_call.map(|call| OutputCommand::FinishTool {
            message: call.message,
            call_id: call.id,
            result: text,
            failed,
        });
        if let Some(Err(failure)) = output.as_ref().map(|command| self.recorder.check_size(command)) {
            return Ok(Err(failure));
        }
        let finished = RecordEvent::CallFinished { key, subagent, tool, result, failed, folder };
        self.append(Vec::from_iter(output), |_| vec![finished]).await.map(Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::unrecorded_part;

    #[test]
    fn text_that_is_sent_again_is_recorded_once_and_text_after_a_gap_waits() {
        assert_eq!(unrecorded_part("你好", 0, 0), "你好");
        assert_eq!(unrecorded_part("你好", 0, 3), "好");
        assert_eq!(unrecorded_part("你好", 0, 9), "");
        assert_eq!(unrecorded_part("好", 3, 0), "");
    }
}
