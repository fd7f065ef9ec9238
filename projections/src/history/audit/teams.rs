//! Sentences for the events of crews, missions and budgets.

use studio_domain::Language;
use studio_domain::spending::budget::{BudgetEvent, BudgetLimit, BudgetPeriod, BudgetScope};
use studio_domain::teams::crew::{CrewEvent, CrewStatus};
use studio_domain::teams::dispatch::{DispatchEvent, DispatchPurpose, WorkOutcome};
use studio_domain::teams::template::TemplateEvent;
use studio_domain::teams::workflow::WorkflowEvent;

use super::sentence::{localized, quote};

pub fn crew(event: &CrewEvent, subject: &str, language: Language) -> String {
    use CrewEvent as E;
    match event {
        E::Created { spec } => {
            let subject = quote(&spec.name);
            localized!(language, "created the crew {subject}", "创建了团队{subject}")
        }
        E::Edited { .. } => localized!(language, "changed the crew {subject}", "修改了团队{subject}"),
        E::StatusChanged { status } => match status {
            CrewStatus::Draft => localized!(language, "made the crew {subject} a draft", "将团队{subject}设为草稿"),
            CrewStatus::Active => localized!(language, "made the crew {subject} active", "启用了团队{subject}"),
            CrewStatus::Paused => localized!(language, "paused the crew {subject}", "暂停了团队{subject}"),
            CrewStatus::Complete => {
                localized!(language, "marked the crew {subject} as complete", "将团队{subject}标记为已完成")
            }
        },
        E::SessionReplaced { .. } => {
            localized!(language, "gave a member of {subject} a new chat", "为{subject}的一名成员新建了对话")
        }
        E::MemberReported { .. } => {
            localized!(language, "reported on a member of {subject}", "报告了{subject}一名成员的状态")
        }
        E::UsageReported { .. } => {
            localized!(language, "reported usage for the crew {subject}", "报告了团队{subject}的用量")
        }
        E::UsageCleared {} => {
            localized!(language, "cleared the usage of the crew {subject}", "清除了团队{subject}的用量")
        }
        E::Deleted {} => localized!(language, "deleted the crew {subject}", "删除了团队{subject}"),
    }
}

pub fn workflow(event: &WorkflowEvent, subject: &str, language: Language) -> String {
    match event {
        WorkflowEvent::Saved { .. } => {
            localized!(language, "saved the workflow of {subject}", "保存了{subject}的工作流")
        }
        WorkflowEvent::Deleted {} => {
            localized!(language, "deleted the workflow of {subject}", "删除了{subject}的工作流")
        }
    }
}

pub fn template(event: &TemplateEvent, subject: &str, language: Language) -> String {
    match event {
        TemplateEvent::Created { .. } => localized!(language, "saved the template {subject}", "保存了模板{subject}"),
        TemplateEvent::Deleted {} => localized!(language, "deleted the template {subject}", "删除了模板{subject}"),
    }
}

/// `subject` is the step's title, or else the dispatch's goal.
pub fn dispatch(event: &DispatchEvent, subject: &str, language: Language) -> String {
    use DispatchEvent as E;
    match event {
        E::Started { spec, .. } => match spec.purpose {
            DispatchPurpose::Crew { .. } => {
                localized!(language, "started the crew run {subject}", "开始了团队运行{subject}")
            }
            DispatchPurpose::Mission(_) => localized!(language, "started the mission {subject}", "发起了行动{subject}"),
            DispatchPurpose::Card { .. } => localized!(language, "had the card {subject} run", "运行了卡片{subject}"),
        },
        E::Planned { .. } => localized!(language, "set the plan for {subject}", "确定了{subject}的计划"),
        E::PlanRefused { reason } => {
            let reason = studio_domain::problem::translate(reason, language);
            localized!(language, "sent the plan for {subject} back: {reason}", "退回了{subject}的计划：{reason}")
        }
        E::PlanApproved {} => localized!(language, "approved the plan for {subject}", "批准了{subject}的计划"),
        E::StopRequested {} => localized!(language, "asked to stop the work on {subject}", "请求停止{subject}的工作"),
        E::Retried { .. } => localized!(language, "retried {subject}", "重试了{subject}"),
        E::Ended { ending: WorkOutcome::Completed } => {
            localized!(language, "finished the work on {subject}", "完成了{subject}的工作")
        }
        E::Ended { ending: WorkOutcome::Failed } => {
            localized!(language, "could not finish the work on {subject}", "未能完成{subject}的工作")
        }
        E::Ended { ending: WorkOutcome::Cancelled } => {
            localized!(language, "stopped the work on {subject}", "停止了{subject}的工作")
        }
        E::StepStarted { .. } => localized!(language, "started the step {subject}", "开始了步骤{subject}"),
        E::GoalChanged { .. } => localized!(language, "brought the goal {subject} up to date", "更新了目标{subject}"),
        E::StepLeftIncomplete { .. } => {
            localized!(
                language,
                "found that the step {subject} was not allowed all that it asked",
                "发现步骤{subject}有请求未获批准"
            )
        }
        E::StepEdited { .. } => localized!(language, "changed the step {subject}", "修改了步骤{subject}"),
        E::StepSentBack { .. } => localized!(
            language,
            "sent the step {subject} back after a failed check",
            "因检查未通过而退回了步骤{subject}"
        ),
        E::StepSkipped { .. } => localized!(language, "skipped the step {subject}", "跳过了步骤{subject}"),
        E::StepTimedOut { .. } => {
            localized!(language, "found the step {subject} past its time limit", "发现步骤{subject}已超时")
        }
        E::StepEnded { ending: WorkOutcome::Completed, .. } => {
            localized!(language, "finished the step {subject}", "完成了步骤{subject}")
        }
        E::StepEnded { ending: WorkOutcome::Failed, .. } => {
            localized!(language, "could not finish the step {subject}", "未能完成步骤{subject}")
        }
        E::StepEnded { ending: WorkOutcome::Cancelled, .. } => {
            localized!(language, "stopped the step {subject}", "停止了步骤{subject}")
        }
    }
}

pub fn budget(event: &BudgetEvent, language: Language) -> String {
    match event {
        BudgetEvent::Created { budget_limit } => {
            let budget_limit = describe_limit(budget_limit, language);
            localized!(language, "set a budget: {budget_limit}", "设置了预算：{budget_limit}")
        }
        BudgetEvent::Changed { budget_limit } => {
            let budget_limit = describe_limit(budget_limit, language);
            localized!(language, "changed a budget: {budget_limit}", "修改了预算：{budget_limit}")
        }
        BudgetEvent::Warned { .. } => localized!(language, "warned that 80% of a budget is used", "提醒预算已用去 80%"),
        BudgetEvent::Exhausted { .. } => localized!(language, "found a budget used up", "发现预算已用尽"),
        BudgetEvent::Deleted {} => localized!(language, "deleted a budget", "删除了一项预算"),
    }
}

fn describe_limit(
    BudgetLimit { scope, period, limit_usd, limit_tokens, .. }: &BudgetLimit,
    language: Language,
) -> String {
    let limits = [
        limit_usd.map(|dollars| format!("${dollars}")),
        limit_tokens.map(|tokens| localized!(language, "{tokens} tokens", "{tokens} 词元")),
    ];
    let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(&localized!(language, " or ", " 或 "));
    let period = match period {
        BudgetPeriod::Day => localized!(language, "a day", "每天"),
        BudgetPeriod::Month => localized!(language, "a month", "每月"),
        BudgetPeriod::Total => localized!(language, "in all", "总计"),
    };
    let scope = match scope {
        BudgetScope::Global => localized!(language, "all runs", "所有运行"),
        BudgetScope::Session => localized!(language, "a chat", "一个对话"),
        BudgetScope::Crew => localized!(language, "a crew", "一个团队"),
        BudgetScope::Mission => localized!(language, "a mission", "一次行动"),
        BudgetScope::Project => localized!(language, "a project", "一个项目"),
        BudgetScope::Replays => localized!(language, "replays and tests", "重放和测试"),
        BudgetScope::User => localized!(language, "a person", "一位用户"),
        BudgetScope::Job => localized!(language, "a job", "一项定时任务"),
    };
    localized!(language, "{limits} {period} for {scope}", "{scope}{period} {limits}")
}
