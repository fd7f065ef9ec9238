//! The events of crews, missions and budgets in words.

use studio_domain::budget::{BudgetEvent, Cap, Period, Scope};
use studio_domain::crew::{CrewEvent, CrewStatus};
use studio_domain::dispatch::{DispatchEvent, Ending, Purpose};
use studio_domain::template::TemplateEvent;
use studio_domain::workflow::WorkflowEvent;

use super::sentence::{Language, quote, say};

pub fn crew(event: &CrewEvent, it: &str, language: Language) -> String {
    use CrewEvent as E;
    match event {
        E::Created { charter } => {
            let it = quote(&charter.name);
            say!(language, "created the crew {it}", "创建了团队{it}")
        }
        E::Edited { .. } => say!(language, "changed the crew {it}", "修改了团队{it}"),
        E::StatusChanged { status } => match status {
            CrewStatus::Draft => say!(language, "made the crew {it} a draft", "将团队{it}设为草稿"),
            CrewStatus::Active => say!(language, "made the crew {it} active", "启用了团队{it}"),
            CrewStatus::Paused => say!(language, "paused the crew {it}", "暂停了团队{it}"),
            CrewStatus::Complete => say!(language, "marked the crew {it} as complete", "将团队{it}标记为已完成"),
        },
        E::SessionReplaced { .. } => {
            say!(language, "gave a member of {it} a new session", "为{it}的一名成员新建了会话")
        }
        E::MemberReported { .. } => say!(language, "reported on a member of {it}", "报告了{it}一名成员的状态"),
        E::UsageReported { .. } => say!(language, "reported usage for the crew {it}", "报告了团队{it}的用量"),
        E::UsageCleared {} => say!(language, "cleared the usage of the crew {it}", "清除了团队{it}的用量"),
        E::Deleted {} => say!(language, "deleted the crew {it}", "删除了团队{it}"),
    }
}

pub fn workflow(event: &WorkflowEvent, it: &str, language: Language) -> String {
    match event {
        WorkflowEvent::Saved { .. } => say!(language, "saved the workflow of {it}", "保存了{it}的工作流"),
        WorkflowEvent::Deleted {} => say!(language, "deleted the workflow of {it}", "删除了{it}的工作流"),
    }
}

pub fn template(event: &TemplateEvent, it: &str, language: Language) -> String {
    match event {
        TemplateEvent::Created { .. } => say!(language, "saved the template {it}", "保存了模板{it}"),
        TemplateEvent::Deleted {} => say!(language, "deleted the template {it}", "删除了模板{it}"),
    }
}

/// `it` is the step's title, or else the dispatch's goal.
pub fn dispatch(event: &DispatchEvent, it: &str, language: Language) -> String {
    use DispatchEvent as E;
    match event {
        E::Started { order, .. } => match order.purpose {
            Purpose::Crew { .. } => say!(language, "dispatched a crew to {it}", "派遣团队执行{it}"),
            Purpose::Mission(_) => say!(language, "started the mission {it}", "发起了行动{it}"),
            Purpose::Card { .. } => say!(language, "had the card {it} run", "运行了卡片{it}"),
        },
        E::Planned { .. } => say!(language, "set the plan for {it}", "确定了{it}的计划"),
        E::PlanRefused { reason } => {
            let reason = studio_domain::problem::in_plain_words(reason, language);
            say!(language, "sent the plan for {it} back: {reason}", "退回了{it}的计划：{reason}")
        }
        E::PlanApproved {} => say!(language, "approved the plan for {it}", "批准了{it}的计划"),
        E::StopRequested {} => say!(language, "asked to stop the work on {it}", "请求停止{it}的工作"),
        E::Retried { .. } => say!(language, "retried {it}", "重试了{it}"),
        E::Ended { ending: Ending::Completed } => say!(language, "finished the work on {it}", "完成了{it}的工作"),
        E::Ended { ending: Ending::Failed } => {
            say!(language, "could not finish the work on {it}", "未能完成{it}的工作")
        }
        E::Ended { ending: Ending::Cancelled } => say!(language, "stopped the work on {it}", "停止了{it}的工作"),
        E::StepStarted { .. } => say!(language, "started the step {it}", "开始了步骤{it}"),
        E::GoalChanged { .. } => say!(language, "brought the goal {it} up to date", "更新了目标{it}"),
        E::StepLeftIncomplete { .. } => {
            say!(language, "found that the step {it} was not allowed all that it asked", "发现步骤{it}有请求未获批准")
        }
        E::StepEdited { .. } => say!(language, "changed the step {it}", "修改了步骤{it}"),
        E::StepSkipped { .. } => say!(language, "skipped the step {it}", "跳过了步骤{it}"),
        E::StepTimedOut { .. } => say!(language, "found the step {it} past its time limit", "发现步骤{it}已超时"),
        E::StepEnded { ending: Ending::Completed, .. } => say!(language, "finished the step {it}", "完成了步骤{it}"),
        E::StepEnded { ending: Ending::Failed, .. } => {
            say!(language, "could not finish the step {it}", "未能完成步骤{it}")
        }
        E::StepEnded { ending: Ending::Cancelled, .. } => say!(language, "stopped the step {it}", "停止了步骤{it}"),
    }
}

pub fn budget(event: &BudgetEvent, language: Language) -> String {
    match event {
        BudgetEvent::Created { cap } => {
            let cap = terms(cap, language);
            say!(language, "set a budget: {cap}", "设置了预算：{cap}")
        }
        BudgetEvent::Changed { cap } => {
            let cap = terms(cap, language);
            say!(language, "changed a budget: {cap}", "修改了预算：{cap}")
        }
        BudgetEvent::Warned { .. } => say!(language, "warned that 80% of a budget is used", "提醒预算已用去 80%"),
        BudgetEvent::Exhausted { .. } => say!(language, "found a budget used up", "发现预算已用尽"),
        BudgetEvent::Deleted {} => say!(language, "deleted a budget", "删除了一项预算"),
    }
}

fn terms(Cap { scope, period, limit_usd, limit_tokens, .. }: &Cap, language: Language) -> String {
    let limits = [
        limit_usd.map(|dollars| format!("${dollars}")),
        limit_tokens.map(|tokens| say!(language, "{tokens} tokens", "{tokens} 词元")),
    ];
    let limits = limits.into_iter().flatten().collect::<Vec<_>>().join(&say!(language, " or ", " 或 "));
    let period = match period {
        Period::Day => say!(language, "a day", "每天"),
        Period::Month => say!(language, "a month", "每月"),
        Period::Total => say!(language, "in all", "总计"),
    };
    let scope = match scope {
        Scope::Global => say!(language, "all runs", "所有运行"),
        Scope::Session => say!(language, "a session", "一个会话"),
        Scope::Crew => say!(language, "a crew", "一个团队"),
        Scope::Mission => say!(language, "a mission", "一次行动"),
        Scope::Job => say!(language, "a job", "一项定时任务"),
    };
    say!(language, "{limits} {period} for {scope}", "{scope}{period} {limits}")
}
