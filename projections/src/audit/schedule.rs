//! The events of jobs and their channels in words.

use studio_domain::channel::ChannelEvent;
use studio_domain::job::{JobEvent, Outcome, Skip};

use super::sentence::{Language, say};

pub fn job(event: &JobEvent, it: &str, language: Language) -> String {
    use JobEvent as E;
    let ended = |outcome| match outcome {
        Outcome::Success => say!(language, "finished a run of the job {it}", "完成了定时任务{it}的一次运行"),
        Outcome::Failure => say!(language, "could not finish a run of the job {it}", "未能完成定时任务{it}的一次运行"),
        Outcome::Timeout => say!(language, "ended a run of {it} at its time limit", "因超时结束了{it}的一次运行"),
        Outcome::Cancelled => say!(language, "stopped a run of the job {it}", "停止了定时任务{it}的一次运行"),
    };
    match event {
        E::Created { listed: true, .. } => say!(language, "created the job {it}", "创建了定时任务{it}"),
        E::Created { .. } => say!(language, "asked for the one-off run {it}", "请求了一次性运行{it}"),
        E::Changed { .. } => say!(language, "changed the job {it}", "修改了定时任务{it}"),
        E::Paused {} => say!(language, "paused the job {it}", "暂停了定时任务{it}"),
        E::Resumed { .. } => say!(language, "resumed the job {it}", "恢复了定时任务{it}"),
        E::Deleted {} => say!(language, "deleted the job {it}", "删除了定时任务{it}"),
        E::Reopened { .. } => say!(language, "took up a run of the job {it} again", "重新开始了定时任务{it}的一次运行"),
        E::LeftIncomplete { .. } => {
            say!(language, "found that the job {it} had left something undone", "发现定时任务{it}有事项未完成")
        }
        E::Fired { late: true, .. } => say!(language, "ran the job {it} late", "补跑了定时任务{it}"),
        E::Fired { .. } => say!(language, "ran the job {it}", "运行了定时任务{it}"),
        E::Skipped { reason: Skip::Overlap, .. } => {
            say!(language, "skipped the job {it}, which was still running", "跳过了仍在运行的定时任务{it}")
        }
        E::Skipped { count, .. } => say!(
            language,
            "skipped the job {it}, as Studio was down (times missed: {count})",
            "因 Studio 未运行而跳过了定时任务{it}（错过 {count} 次）"
        ),
        E::Postponed { .. } => {
            say!(language, "held a late run of {it} until the one before ends", "将{it}的补跑推迟到上一次运行结束后")
        }
        E::Rescheduled { .. } => {
            say!(language, "rescheduled the job {it}, as the clock was set back", "因时钟回拨而重新安排了定时任务{it}")
        }
        E::Began { .. } => say!(language, "handed the job {it} to its agent", "将定时任务{it}交给了智能体"),
        E::Halted { outcome: Outcome::Timeout, .. } => {
            say!(language, "found the job {it} past its time limit", "发现定时任务{it}已超时")
        }
        E::Halted { .. } => say!(language, "asked to stop the job {it}", "请求停止定时任务{it}"),
        E::Settled { outcome, .. } => ended(*outcome),
        E::Recounted { run } => ended(run.outcome()),
        E::DeliveryAdvanced { parts, .. } => {
            say!(language, "sent part {parts} of a result of {it}", "发送了{it}结果的第 {parts} 部分")
        }
        E::DeliveryDeferred { error, .. } => {
            say!(language, "put off a delivery of {it}: {error}", "推迟了{it}的一次投递：{error}")
        }
        E::DeliveryFailed { error, .. } => {
            say!(language, "gave up a delivery of {it}: {error}", "放弃了{it}的一次投递：{error}")
        }
        E::DeliveryRetried { .. } => say!(language, "retried a delivery of {it}", "重试了{it}的一次投递"),
        E::Delivered { .. } => say!(language, "delivered a result of {it}", "投递了{it}的结果"),
        E::Sighted { .. } => say!(language, "noted how {it} stands at the gateway", "记录了{it}在网关上的状态"),
        E::Triggered {} => say!(language, "asked the gateway to run the job {it}", "请求网关运行定时任务{it}"),
        E::Moved { .. } => {
            say!(language, "moved the job {it} to Studio's scheduler", "将定时任务{it}迁移到了 Studio 的调度器")
        }
    }
}

pub fn channel(event: &ChannelEvent, it: &str, language: Language) -> String {
    match event {
        ChannelEvent::Saved { .. } => say!(language, "set up the channel {it}", "设置了渠道{it}"),
        ChannelEvent::AddressChanged {} => {
            say!(language, "gave the channel {it} another address", "更换了渠道{it}的地址")
        }
        ChannelEvent::Tested { error: None } => {
            say!(language, "sent a test to the channel {it}", "向渠道{it}发送了测试消息")
        }
        ChannelEvent::Tested { error: Some(error) } => {
            say!(language, "could not send a test to {it}: {error}", "未能向{it}发送测试消息：{error}")
        }
        ChannelEvent::Deleted {} => say!(language, "deleted the channel {it}", "删除了渠道{it}"),
    }
}
