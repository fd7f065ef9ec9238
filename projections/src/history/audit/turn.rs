//! Sentences for a turn and its output.

use serde_json::Value;
use studio_domain::approvals::approval::{ApprovalScope, Verdict};
use studio_domain::chat::output::OutputEvent;
use studio_domain::chat::run::{FailureCause, ParkCause, RunEvent};
use studio_domain::problem::translate;

use super::sentence::{Language, localized, quote};

pub fn run(event: &RunEvent, subject: &str, language: Language) -> String {
    use RunEvent as E;
    match event {
        E::Requested { prompt, .. } if prompt.writes_title => {
            localized!(language, "asked the model for a title", "请模型拟一个标题")
        }
        E::Requested { prompt, .. } if prompt.summary_through.is_some() => {
            localized!(language, "asked for a summary of the earlier turns", "请求总结此前的对话")
        }
        E::Requested { prompt, .. } if prompt.room.as_ref().is_some_and(|room| room.number > 1) => {
            localized!(language, "gave the turn to an agent that was mentioned", "将轮次交给了被提及的智能体")
        }
        E::ChainStopped { .. } => localized!(
            language,
            "stopped the room's agents at the limit of turns for one message",
            "因达到单条消息的轮次上限而停止了智能体的接力"
        ),
        E::Requested { prompt, .. } => {
            let file = prompt.attachments.first().filter(|_| prompt.text.is_empty());
            let excerpt = quote(file.map_or(&prompt.text, |file| &file.name));
            localized!(language, "sent {excerpt}", "发送了{excerpt}")
        }
        E::Held { hold } if let Some(model) = &hold.unpriced_model => {
            localized!(language, "held the turn back, as {model} has no price", "因 {model} 没有价格而暂缓了本轮")
        }
        E::Held { .. } => localized!(language, "held the turn back, as a budget is used up", "因预算用尽而暂缓了本轮"),
        E::Released {} => localized!(language, "let the held turn go ahead", "放行了被暂缓的本轮"),
        E::Started { .. } => localized!(language, "started the turn", "开始了本轮"),
        E::Prepared { .. } => localized!(language, "gathered the history for the turn", "为本轮整理了历史"),
        E::Submitted { .. } => localized!(language, "handed the turn to the backend", "将本轮交给了后端"),
        E::TakenOver { .. } => localized!(language, "picked the turn up again", "重新接管了本轮"),
        E::Gated { folder } => {
            localized!(language, "put the turn behind the gate, in {folder}", "让本轮经过闸口，文件夹为 {folder}")
        }
        E::Parked { cause: ParkCause::Waiting } => {
            localized!(language, "set the turn aside while it waits", "在等待期间搁置了本轮")
        }
        E::Parked { cause: ParkCause::GatewayLost } => {
            localized!(language, "set the turn aside, as its gateway was lost", "因网关断开而搁置了本轮")
        }
        E::Resumed { .. } => localized!(language, "took the turn up again", "重新接手了本轮"),
        E::SteerSent { text, .. } => {
            let text = quote(text);
            localized!(language, "steered the turn with {text}", "用{text}引导了本轮")
        }
        E::SteerDelivered { .. } => localized!(language, "gave the model a steering message", "把引导消息交给了模型"),
        E::QuestionAsked { prompt, .. } => {
            let text = quote(&prompt.text);
            localized!(language, "asked {text}", "询问了{text}")
        }
        E::QuestionAnswered { answer, .. } => {
            let answer = quote(answer);
            localized!(language, "answered a question with {answer}", "用{answer}回答了问题")
        }
        E::QuestionExpired { .. } => {
            localized!(language, "stopped waiting for an answer to a question", "不再等待问题的回答")
        }
        E::QuestionCancelled { .. } => {
            localized!(language, "withdrew a question, as its turn ended", "因本轮结束而撤回了问题")
        }
        E::StopRequested {} => localized!(language, "asked to stop the turn", "请求停止本轮"),
        E::Completed { .. } => localized!(language, "finished the turn", "完成了本轮"),
        E::Cancelled { .. } => localized!(language, "stopped the turn", "停止了本轮"),
        E::Failed { cause: FailureCause::Diverged, .. } => {
            localized!(
                language,
                "made a call that the record lacks, so the replay stopped",
                "发起了记录中没有的调用，重放因此停止"
            )
        }
        E::Failed { error, .. } | E::Interrupted { error, .. } => {
            let why = quote(&translate(error, language));
            localized!(language, "could not finish the turn: {why}", "未能完成本轮：{why}")
        }
        E::ApprovalRequested { answered: false, .. } => {
            localized!(language, "asked to run {subject}", "请求运行{subject}")
        }
        E::ApprovalRequested { answered: true, .. } => {
            localized!(language, "checked {subject} against the rules and permissions", "按规则与授权核对了{subject}")
        }
        E::ApprovalDecided { decision, .. } => match (decision.verdict, decision.scope) {
            (Verdict::Deny, _) => localized!(language, "denied {subject}", "拒绝了{subject}"),
            (_, ApprovalScope::Once) => localized!(language, "approved {subject}", "批准了{subject}"),
            (_, ApprovalScope::Session) => {
                localized!(language, "approved {subject} for the chat", "在本对话内批准了{subject}")
            }
            (_, ApprovalScope::Always) => localized!(language, "approved {subject} for good", "永久批准了{subject}"),
        },
        E::ApprovalDeliveryFailed { .. } => {
            localized!(language, "could not pass on the answer to {subject}", "未能转达对{subject}的答复")
        }
        E::ApprovalRetried { .. } => localized!(language, "answered {subject} again", "再次答复了{subject}"),
        E::ApprovalDelivered { .. } => {
            localized!(language, "passed on the answer to {subject}", "转达了对{subject}的答复")
        }
        E::ApprovalCancelled { .. } => {
            localized!(
                language,
                "dropped the request to run {subject} with its turn",
                "随本轮一并取消了运行{subject}的请求"
            )
        }
        E::ApprovalExpired { .. } => {
            localized!(language, "stopped waiting for an answer to {subject}", "不再等待对{subject}的答复")
        }
    }
}

pub fn output(event: &OutputEvent, language: Language) -> String {
    use OutputEvent as E;
    let excerpt = match event {
        E::Delta { text, .. } | E::Reasoned { text, .. } | E::Completed { text, .. } => quote(text),
        E::ToolStarted { arguments, .. } => {
            let values = arguments.as_object().into_iter().flat_map(|fields| fields.values());
            values
                .chain([arguments])
                .find_map(Value::as_str)
                .map(|argument| format!(" {}", quote(argument)))
                .unwrap_or_default()
        }
        E::ToolFinished { .. } | E::HandedOver {} => String::new(),
    };
    match event {
        E::Delta { .. } => localized!(language, "wrote {excerpt}", "写下了{excerpt}"),
        E::Reasoned { .. } => localized!(language, "thought {excerpt}", "思考了{excerpt}"),
        E::Completed { text, .. } if text.is_empty() => {
            localized!(language, "ended a message without words", "结束了一条没有文字的消息")
        }
        E::Completed { .. } => localized!(language, "said {excerpt}", "回复了{excerpt}"),
        E::ToolStarted { name, .. } => localized!(language, "called {name}{excerpt}", "调用了 {name}{excerpt}"),
        E::ToolFinished { name, failed: false, .. } => {
            localized!(language, "got the result of {name}", "得到了 {name} 的结果")
        }
        E::ToolFinished { name, failed: true, .. } => {
            localized!(language, "got an error from {name}", "从 {name} 得到了错误")
        }
        E::HandedOver {} => localized!(language, "shut the turn's previous owner out", "阻止了本轮的原节点继续写入"),
    }
}
