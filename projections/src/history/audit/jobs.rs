//! Sentences for the events of jobs and their channels.

use studio_domain::Language;
use studio_domain::jobs::channel::ChannelEvent;
use studio_domain::jobs::job::{JobEvent, JobRunOutcome, SkipReason};

use super::sentence::localized;

pub fn job(event: &JobEvent, subject: &str, language: Language) -> String {
    use JobEvent as E;
    let ended = |outcome| match outcome {
        JobRunOutcome::Success => {
            localized!(language, "finished a run of the job {subject}", "完成了定时任务{subject}的一次运行")
        }
        JobRunOutcome::Failure => {
            localized!(language, "could not finish a run of the job {subject}", "未能完成定时任务{subject}的一次运行")
        }
        JobRunOutcome::Timeout => {
            localized!(language, "ended a run of {subject} at its time limit", "因超时结束了{subject}的一次运行")
        }
        JobRunOutcome::Cancelled => {
            localized!(language, "stopped a run of the job {subject}", "停止了定时任务{subject}的一次运行")
        }
    };
    match event {
        E::Created { listed: true, .. } => localized!(language, "created the job {subject}", "创建了定时任务{subject}"),
        E::Created { .. } => localized!(language, "asked for the one-off run {subject}", "请求了一次性运行{subject}"),
        E::Changed { .. } => localized!(language, "changed the job {subject}", "修改了定时任务{subject}"),
        E::Paused {} => localized!(language, "paused the job {subject}", "暂停了定时任务{subject}"),
        E::Resumed { .. } => localized!(language, "resumed the job {subject}", "恢复了定时任务{subject}"),
        E::Deleted {} => localized!(language, "deleted the job {subject}", "删除了定时任务{subject}"),
        E::Reopened { .. } => {
            localized!(language, "took up a run of the job {subject} again", "重新开始了定时任务{subject}的一次运行")
        }
        E::StayedSilent { .. } => localized!(
            language,
            "found that the job {subject} had nothing to report",
            "发现定时任务{subject}没有要报告的内容"
        ),
        E::LeftIncomplete { .. } => {
            localized!(
                language,
                "found that the job {subject} had left something undone",
                "发现定时任务{subject}有事项未完成"
            )
        }
        E::Fired { late: true, .. } => localized!(language, "ran the job {subject} late", "补跑了定时任务{subject}"),
        E::Fired { .. } => localized!(language, "ran the job {subject}", "运行了定时任务{subject}"),
        E::Skipped { reason: SkipReason::Overlap, .. } => {
            localized!(
                language,
                "skipped the job {subject}, which was still running",
                "跳过了仍在运行的定时任务{subject}"
            )
        }
        E::Skipped { count, .. } => localized!(
            language,
            "skipped the job {subject}, as Studio was down (times missed: {count})",
            "因 Studio 未运行而跳过了定时任务{subject}（错过 {count} 次）"
        ),
        E::Postponed { .. } => {
            localized!(
                language,
                "held a late run of {subject} until the one before ends",
                "将{subject}的补跑推迟到上一次运行结束后"
            )
        }
        E::Rescheduled { .. } => {
            localized!(
                language,
                "rescheduled the job {subject}, as the clock was set back",
                "因时钟回拨而重新安排了定时任务{subject}"
            )
        }
        E::Began { .. } => {
            localized!(language, "handed the job {subject} to its agent", "将定时任务{subject}交给了智能体")
        }
        E::Halted { outcome: JobRunOutcome::Timeout, .. } => {
            localized!(language, "found the job {subject} past its time limit", "发现定时任务{subject}已超时")
        }
        E::Halted { .. } => localized!(language, "asked to stop the job {subject}", "请求停止定时任务{subject}"),
        E::RunEnded { outcome, .. } => ended(*outcome),
        E::GatewayRunImported { run } => ended(run.outcome()),
        E::DeliveryAdvanced { parts, .. } => {
            localized!(language, "sent part {parts} of a result of {subject}", "发送了{subject}结果的第 {parts} 部分")
        }
        E::DeliveryDeferred { error, .. } => {
            localized!(language, "put off a delivery of {subject}: {error}", "推迟了{subject}的一次投递：{error}")
        }
        E::DeliveryFailed { error, .. } => {
            localized!(language, "gave up a delivery of {subject}: {error}", "放弃了{subject}的一次投递：{error}")
        }
        E::DeliveryRetried { .. } => {
            localized!(language, "retried a delivery of {subject}", "重试了{subject}的一次投递")
        }
        E::Delivered { .. } => localized!(language, "delivered a result of {subject}", "投递了{subject}的结果"),
        E::GatewayStateObserved { .. } => {
            localized!(language, "noted how {subject} stands at the gateway", "记录了{subject}在网关上的状态")
        }
        E::Triggered {} => {
            localized!(language, "asked the gateway to run the job {subject}", "请求网关运行定时任务{subject}")
        }
        E::Moved { .. } => {
            localized!(
                language,
                "moved the job {subject} to Studio's scheduler",
                "将定时任务{subject}迁移到了 Studio 的调度器"
            )
        }
    }
}

pub fn channel(event: &ChannelEvent, subject: &str, language: Language) -> String {
    match event {
        ChannelEvent::Saved { .. } => localized!(language, "set up the channel {subject}", "设置了渠道{subject}"),
        ChannelEvent::AddressChanged {} => {
            localized!(language, "gave the channel {subject} another address", "更换了渠道{subject}的地址")
        }
        ChannelEvent::Tested { error: None } => {
            localized!(language, "sent a test to the channel {subject}", "向渠道{subject}发送了测试消息")
        }
        ChannelEvent::Tested { error: Some(error) } => {
            localized!(language, "could not send a test to {subject}: {error}", "未能向{subject}发送测试消息：{error}")
        }
        ChannelEvent::Deleted {} => localized!(language, "deleted the channel {subject}", "删除了渠道{subject}"),
    }
}
