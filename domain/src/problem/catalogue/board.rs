//! Errors of cards' details, of columns, of the agent's card tools and of Hermes's boards.

use super::problems;

problems! {
    card_is_full(limit, term) => "a card can have up to {limit} {term}",
        zh: "一张卡片最多可有 {limit} 个{term}";
    attached_already(name) => "this card has that file already, as “{name}”",
        zh: "此卡片已有该文件，名为“{name}”";
    dependency_cycle() => "a card cannot depend on itself, or on a card that depends on it",
        zh: "卡片不能依赖自身，也不能依赖那些依赖它的卡片";
    column_full(term, limit) => "{term} is at its limit of {limit}; move a card out of it, or raise the limit",
        zh: "“{term}”已达到 {limit} 张卡片的上限；请移出一张卡片，或提高上限";
    done_has_no_limit() => "the Done column cannot have a limit",
        zh: "“已完成”列不能设置上限";
    column_cannot_start() => "only Backlog, To Do and In Progress can start their cards",
        zh: "只有“待规划”“待办”和“进行中”可以自动启动卡片";
    card_chain_too_deep(limit) => "agents have passed this work on more than {limit} times; run the card yourself to go on",
        zh: "智能体已将这项工作转交超过 {limit} 次；如需继续，请手动运行卡片";
    card_chain_too_long(limit) => "one turn has led to {limit} started cards already; run the card yourself to go on",
        zh: "同一个回合已引发 {limit} 张卡片启动；如需继续，请手动运行卡片";
    card_starter_gone() => "the person whose card this is can no longer run it",
        zh: "此卡片所属的用户已无法运行它";
    card_text_erased() => "this card's text has been erased",
        zh: "此卡片的文本已被抹除";
    too_many_card_changes(limit) => "a turn can create or move up to {limit} cards",
        zh: "一个回合最多可创建或移动 {limit} 张卡片";
    card_title_ambiguous() => "several cards have that title; give the card's id",
        zh: "有多张卡片使用该标题；请提供卡片的 ID";
    board_is_private() => "other people can read this chat and it has no project, so it is not shown your cards",
        zh: "其他人可以查看此对话，且它不属于任何项目，因此不会向它显示你的卡片";
    kanban_unreadable(detail) => "Hermes's board cannot be read: {detail}",
        zh: "无法读取 Hermes 的看板：{detail}";
    kanban_refused(detail) => "Hermes did not change its board: {detail}",
        zh: "Hermes 未更改其看板：{detail}";
    kanban_timed_out(n) => "hermes kanban took more than {n} seconds; look at the board before you try again",
        zh: "hermes kanban 运行超过 {n} 秒；请先查看看板，再重试";
    holds_nul(field) => "{field} cannot have a NUL character in it",
        zh: "{field}不能包含 NUL 字符";
}
