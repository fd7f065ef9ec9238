//! Sentences about ratings, suites and the changes that wait for review.

use studio_domain::replay::bisection::BisectionEnding;
use studio_domain::replay::case::CaseEvent;
use studio_domain::replay::case_check::CheckVerdict;
use studio_domain::replay::case_run::CaseRunEvent;
use studio_domain::replay::proposal::{ProposalEvent, ProposalStatus};
use studio_domain::replay::purpose::TestPurpose;
use studio_domain::replay::rating::{RatingEvent, Thumb};
use studio_domain::replay::suite::SuiteEvent;
use studio_domain::replay::suite_run::SuiteRunEvent;

use super::sentence::{Language, localized, quote};

pub fn purpose(purpose: &TestPurpose, language: Language) -> String {
    match purpose {
        TestPurpose::Replay(_) => localized!(language, "began a replay of a turn", "开始重放一轮对话"),
        TestPurpose::Judgement { .. } => localized!(language, "had a model judge a replay", "让模型评判一次重放"),
        TestPurpose::ImportedCase { .. } => localized!(language, "imported the turn of a case", "导入了一个用例的轮次"),
    }
}

pub fn rating(RatingEvent::Rated { thumb, .. }: &RatingEvent, language: Language) -> String {
    match thumb {
        Some(Thumb::Up) => localized!(language, "gave a turn a thumb up", "给一轮回复点了赞"),
        Some(Thumb::Down) => localized!(language, "gave a turn a thumb down", "给一轮回复点了踩"),
        None => localized!(language, "took back a turn's rating", "撤回了对一轮回复的评价"),
    }
}

pub fn suite(event: &SuiteEvent, subject: &str, language: Language) -> String {
    match event {
        SuiteEvent::Created { .. } => localized!(language, "created the suite {subject}", "创建了测试集{subject}"),
        SuiteEvent::Changed { .. } => localized!(language, "changed the suite {subject}", "修改了测试集{subject}"),
        SuiteEvent::Deleted {} => localized!(language, "deleted the suite {subject}", "删除了测试集{subject}"),
    }
}

pub fn case(event: &CaseEvent, subject: &str, language: Language) -> String {
    match event {
        CaseEvent::Saved { .. } => {
            localized!(language, "saved a turn as the case {subject}", "将一轮对话保存为用例{subject}")
        }
        CaseEvent::Changed { .. } => localized!(language, "changed the case {subject}", "修改了用例{subject}"),
        CaseEvent::Deleted {} => localized!(language, "deleted the case {subject}", "删除了用例{subject}"),
    }
}

pub fn suite_run(event: &SuiteRunEvent, subject: &str, language: Language) -> String {
    match event {
        SuiteRunEvent::Started { .. } => localized!(language, "ran the suite {subject}", "运行了测试集{subject}"),
        SuiteRunEvent::Stopped {} => localized!(language, "stopped the suite {subject}", "停止了测试集{subject}"),
        SuiteRunEvent::Completed { regressions } => {
            let count = regressions.len();
            localized!(
                language,
                "finished the suite {subject} (regressions: {count})",
                "完成了测试集{subject}（退步 {count} 项）"
            )
        }
        SuiteRunEvent::BisectionBegan { .. } => {
            localized!(language, "began to look for the change that broke {subject}", "开始查找导致{subject}退步的变更")
        }
        SuiteRunEvent::BisectionStepBegan { applied, .. } => {
            localized!(
                language,
                "tried {subject} on earlier memory and skills (changes applied: {applied})",
                "在以前的记忆和技能上试运行了{subject}（应用 {applied} 项变更）"
            )
        }
        SuiteRunEvent::BisectionStepEnded { is_broken: true } => {
            localized!(language, "saw {subject} fail there", "发现{subject}在该处未通过")
        }
        SuiteRunEvent::BisectionStepEnded { is_broken: false } => {
            localized!(language, "saw {subject} pass there", "发现{subject}在该处通过")
        }
        SuiteRunEvent::BisectionEnded { ending: BisectionEnding::Found { .. } } => {
            localized!(language, "found the change that broke {subject}", "找到了导致{subject}退步的变更")
        }
        SuiteRunEvent::BisectionEnded { .. } => {
            localized!(
                language,
                "ended the search without finding what broke {subject}",
                "结束了查找，未找到导致{subject}退步的变更"
            )
        }
    }
}

pub fn case_run(event: &CaseRunEvent, language: Language) -> String {
    match event {
        CaseRunEvent::Began { .. } => localized!(language, "began to run a case", "开始运行一个用例"),
        CaseRunEvent::JudgeAsked { .. } => {
            localized!(language, "asked a model about a case's rubric", "就用例的评分标准询问了模型")
        }
        CaseRunEvent::Checked { result } => match result.verdict {
            CheckVerdict::Passed => localized!(language, "saw a case pass", "确认一个用例通过"),
            CheckVerdict::Failed => localized!(language, "saw a case fail", "确认一个用例未通过"),
            CheckVerdict::Error => localized!(language, "could not check a case", "无法检查一个用例"),
        },
    }
}

pub fn proposal(event: &ProposalEvent, subject: &str, language: Language) -> String {
    match event {
        ProposalEvent::Made { change } => {
            let summary = quote(&change.summary);
            localized!(language, "proposed the change {summary}", "提出了变更{summary}")
        }
        ProposalEvent::Settled { status: ProposalStatus::Accepted } => {
            localized!(language, "accepted the change {subject}", "接受了变更{subject}")
        }
        ProposalEvent::Settled { status: ProposalStatus::Rejected } => {
            localized!(language, "rejected the change {subject}", "拒绝了变更{subject}")
        }
        ProposalEvent::Settled { status: ProposalStatus::SettledElsewhere | ProposalStatus::Pending } => {
            localized!(
                language,
                "saw that the change {subject} was settled in Hermes",
                "发现变更{subject}已在 Hermes 中处理"
            )
        }
    }
}
