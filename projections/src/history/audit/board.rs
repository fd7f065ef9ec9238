//! Sentences for the events of cards and columns.

use studio_domain::Language;
use studio_domain::hermes::kanban::KanbanAction;
use studio_domain::problem::translate;
use studio_domain::teams::board::BoardEvent;
use studio_domain::teams::task::{CardEdit, Column, TaskEvent};

use super::sentence::{localized, quote};

pub fn task(event: &TaskEvent, subject: &str, language: Language) -> String {
    let column_name = |column: &Column| column.name(language);
    match event {
        TaskEvent::Created { card, column, .. } => {
            let subject = quote(&card.title);
            let column = column_name(column);
            localized!(language, "added {subject} to {column}", "将{subject}加入{column}")
        }
        TaskEvent::Edited {
            edit:
                CardEdit {
                    title,
                    description,
                    priority,
                    assignee,
                    tags,
                    due_date,
                    source_links,
                    mode,
                    project_id,
                    worktree,
                },
        } => {
            let fields = [
                title.as_ref().map(|_| localized!(language, "title", "标题")),
                description.as_ref().map(|_| localized!(language, "description", "描述")),
                priority.map(|_| localized!(language, "priority", "优先级")),
                assignee.as_ref().map(|_| localized!(language, "assignee", "负责人")),
                tags.as_ref().map(|_| localized!(language, "tags", "标签")),
                due_date.as_ref().map(|_| localized!(language, "due date", "截止日期")),
                source_links.as_ref().map(|_| localized!(language, "links", "链接")),
                mode.map(|_| localized!(language, "mode", "模式")),
                project_id.as_ref().map(|_| localized!(language, "project", "项目")),
                worktree.map(|_| localized!(language, "worktree", "工作树")),
            ];
            let fields = fields.into_iter().flatten().collect::<Vec<_>>().join(&localized!(language, ", ", "、"));
            match fields.as_str() {
                "" => localized!(language, "changed {subject}", "修改了{subject}"),
                _ => localized!(language, "changed the {fields} of {subject}", "修改了{subject}的{fields}"),
            }
        }
        TaskEvent::Moved { from, column, .. } => match (column_name(from), column_name(column)) {
            (from, to) if from == to => localized!(language, "moved {subject} within {to}", "在{to}中移动了{subject}"),
            (from, to) => localized!(language, "moved {subject} from {from} to {to}", "将{subject}从{from}移到{to}"),
        },
        TaskEvent::Linked { .. } => {
            localized!(language, "linked {subject} to the work on it", "将{subject}关联到了相应的工作")
        }
        TaskEvent::Deleted {} => localized!(language, "deleted the card {subject}", "删除了卡片{subject}"),
        TaskEvent::Commented { sends_back: false, .. } => {
            localized!(language, "commented on {subject}", "评论了{subject}")
        }
        TaskEvent::Commented { .. } => {
            localized!(language, "sent {subject} to its agent with a comment", "附上评论，将{subject}交给其智能体")
        }
        TaskEvent::DependencyAdded { .. } => {
            localized!(language, "made {subject} depend on another card", "为{subject}添加了依赖")
        }
        TaskEvent::DependencyRemoved { .. } => {
            localized!(language, "removed a dependency of {subject}", "移除了{subject}的一个依赖")
        }
        TaskEvent::ItemAdded { text, .. } => {
            let item = quote(text);
            localized!(language, "added {item} to the checklist of {subject}", "将{item}加入{subject}的清单")
        }
        TaskEvent::ItemReworded { text, .. } => {
            let item = quote(text);
            localized!(language, "reworded an item of {subject} as {item}", "将{subject}的一个清单项改为{item}")
        }
        TaskEvent::ItemChecked { text, done: true, .. } => {
            let item = quote(text);
            localized!(language, "ticked {item} on {subject}", "勾选了{subject}中的{item}")
        }
        TaskEvent::ItemChecked { text, .. } => {
            let item = quote(text);
            localized!(language, "unticked {item} on {subject}", "取消勾选了{subject}中的{item}")
        }
        TaskEvent::ItemRemoved { text, .. } => {
            let item = quote(text);
            localized!(language, "removed {item} from the checklist of {subject}", "从{subject}的清单中移除了{item}")
        }
        TaskEvent::Attached { file, .. } => {
            let name = quote(&file.name);
            localized!(language, "attached {name} to {subject}", "为{subject}添加了附件{name}")
        }
        TaskEvent::Detached { name, .. } => {
            let name = quote(name);
            localized!(language, "removed the attachment {name} from {subject}", "移除了{subject}的附件{name}")
        }
        TaskEvent::Marked { mark, .. } => {
            let mode = mark.mode.as_str();
            localized!(language, "handled {subject} in the mode {mode}", "以 {mode} 模式处理了{subject}")
        }
        TaskEvent::StartRefused { reason } => {
            let reason = translate(reason, language);
            localized!(language, "did not start {subject}: {reason}", "未启动{subject}：{reason}")
        }
    }
}

pub fn column(event: &BoardEvent, language: Language) -> String {
    let (BoardEvent::LimitSet { column, .. } | BoardEvent::SelfStartSet { column, .. }) = event;
    let column = column.name(language);
    match event {
        BoardEvent::LimitSet { limit: Some(limit), .. } => {
            localized!(language, "set the limit of {column} to {limit}", "将{column}的上限设为 {limit} 张卡片")
        }
        BoardEvent::LimitSet { .. } => localized!(language, "removed the limit of {column}", "取消了{column}的上限"),
        BoardEvent::SelfStartSet { starts_cards: true, .. } => {
            localized!(language, "let {column} start its cards", "让{column}自动启动卡片")
        }
        BoardEvent::SelfStartSet { .. } => {
            localized!(language, "stopped {column} from starting its cards", "停止让{column}自动启动卡片")
        }
    }
}

pub fn kanban(board: &str, card: &str, action: KanbanAction, language: Language) -> String {
    let verb = match action {
        KanbanAction::Create => localized!(language, "created", "创建"),
        KanbanAction::Comment => localized!(language, "commented on", "评论"),
        KanbanAction::Assign => localized!(language, "changed the assignee of", "改派"),
        KanbanAction::Promote => localized!(language, "readied", "放行"),
        KanbanAction::Block => localized!(language, "blocked", "阻塞"),
        KanbanAction::Unblock => localized!(language, "unblocked", "恢复"),
        KanbanAction::Complete => localized!(language, "completed", "完成"),
        KanbanAction::Archive => localized!(language, "archived", "归档"),
    };
    localized!(
        language,
        "{verb} the card {card} on Hermes's board {board}",
        "在 Hermes 看板 {board} 上{verb}了卡片 {card}"
    )
}
