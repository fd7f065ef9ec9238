//! Errors of agents, crews, dispatches, missions and tasks.

use super::problems;

problems! {
    built_in_agent() => "a built-in agent cannot be changed; duplicate it",
        zh: "内置智能体不能修改，请复制一个";
    built_in_template() => "a built-in template cannot be deleted",
        zh: "内置模板不能删除";
    too_many_tags(limit, name) => "the limit is {limit}, and “{name}” is one too many",
        zh: "上限为 {limit} 个，“{name}”超出了上限";
    no_such_persona(name) => "no agent is named {name}, or has that specialty",
        zh: "没有名为 {name} 或具备该专长的智能体";
    agent_model_unusable {
        agent_model_unusable(name, why) => "the model of the agent {name} cannot be used: {why}",
        member_model_unusable(name, why) => "the model of {name} cannot be used: {why}",
    }
        en: "The model of {name} cannot be used: {why}",
        zh: "{name} 的模型无法使用：{why}";
    profile_or_backend() => "a member has either a profileName or a backendOverride",
        en: "A member has either a profile or a backend",
        zh: "成员只能指定配置档或后端中的一个";
    crew_size(limit, n) => "a crew has 1 to {limit}, not {n}",
        zh: "团队须有 1 到 {limit} 名成员，而不是 {n} 名";
    no_such_member {
        no_such_member() => "the crew has no such member",
        no_matching_members() => "no matching members found",
    }
        en: "The crew has no such member",
        zh: "团队中没有该成员";
    member_agent_deleted(name) => "the agent of the member {name} has been deleted; choose another in the crew",
        zh: "成员 {name} 的智能体已被删除，请在团队中另选一个";
    step_member_gone() => "The member that it is assigned to is no longer in the crew.",
        zh: "负责此步骤的成员已不在团队中";
    step_agent_deleted() => "The agent that it is assigned to has been deleted.",
        zh: "负责此步骤的智能体已被删除";
    step_timed_out(n) => "It was stopped at its time limit of {n} seconds.",
        zh: "已达到 {n} 秒的时限，因此被停止";
    no_plan_to_review() => "this mission has no plan that waits for review",
        zh: "此行动没有待审阅的计划";
    dispatch_erased() => "this dispatch has been erased",
        en: "This work has been erased",
        zh: "这项工作已被抹除";
    dispatch_stopping() => "this dispatch is still being stopped",
        en: "This work is still being stopped",
        zh: "这项工作仍在停止中";
    nothing_to_retry() => "only a step that failed, was stopped or is incomplete can be retried",
        zh: "只有失败、被停止或部分完成的步骤才能重试";
    nothing_to_skip() => "only a step that failed or was stopped can be skipped",
        zh: "只有失败或被停止的步骤才能跳过";
    follower_running() => "a step that has its result is still running; wait for that, or stop it",
        zh: "用到其结果的步骤仍在运行，请等待或先停止";
    plan_not_skippable() => "a mission cannot go on without its plan",
        zh: "没有计划，行动无法继续";
    too_many_attempts_at_step(n) => "a step is run {n} times at most; start afresh",
        zh: "一个步骤最多运行 {n} 次，请重新发起";
    card_moved_on() => "its card has been deleted or run again since",
        zh: "其卡片此后已被删除或再次运行";
    bad_projects_folder() => "projectsDir must be a folder's path, on one line",
        en: "The folder for its files must be a path, on one line",
        zh: "文件夹须为单行路径";
    plan_unusable(why, more) => "The plan could not be used: {why}. Nor could its repair: {more}.",
        zh: "计划无法使用：{why}。修正后的计划同样无法使用：{more}";
    no_plan_in_reply {
        no_plan_in_reply() => "the reply has no JSON object with a list of tasks",
        tasks_not_a_list() => "tasks is not a list",
    }
        en: "The reply has no list of tasks",
        zh: "回复中没有任务列表";
    plan_not_json(detail) => "the plan is not valid JSON: {detail}",
        zh: "计划不是有效的 JSON：{detail}";
    plan_size(n, limit) => "the plan has {n} tasks; it must have 1 to {limit}",
        zh: "计划有 {n} 个任务，须为 1 到 {limit} 个";
    task_without_prompt(name) => "the task {name} has no prompt",
        zh: "任务 {name} 没有提示词";
    task_without_id() => "a task has no id",
        zh: "有任务缺少标识";
    task_id_twice {
        task_id_twice(name) => "two tasks have the id {name}",
        task_id_not_unique(name) => "each needs an id of its own, and “{name}” is not one",
    }
        en: "Two tasks go by “{name}”",
        zh: "有两个任务使用了标识“{name}”";
    unknown_dependency(name, other) => "the task {name} depends on {other}, which is not in the plan",
        zh: "任务 {name} 依赖的 {other} 不在计划中";
    plan_cycle(names) => "the tasks depend on each other in a cycle: {names}",
        zh: "任务之间循环依赖：{names}";
    mission_agents_deleted() => "the mission's agents have all been deleted",
        zh: "此行动的智能体均已被删除";
    workflow_too_large(n, limit) => "a workflow has {n} tasks and {limit} edges at most",
        en: "A workflow has {n} steps and {limit} links at most",
        zh: "工作流最多 {n} 个步骤、{limit} 条连线";
    workflow_too_many_steps(n, limit) => "this workflow comes to {n} steps; the limit is {limit}",
        zh: "此工作流共有 {n} 个步骤，上限为 {limit} 个";
    link_to_nothing(name) => "there is no task {name}",
        en: "A link leads to {name}, which is not a step",
        zh: "有连线指向不存在的步骤 {name}";
    link_twice(name, other) => "the edge from {name} to {other} is there twice",
        en: "The link from {name} to {other} is there twice",
        zh: "从 {name} 到 {other} 的连线重复了";
    workflow_cycle() => "Workflow contains a cycle",
        en: "The workflow has a cycle",
        zh: "工作流中有循环";
    workflow_empty() => "this crew's workflow has no tasks",
        en: "This crew's workflow has no steps",
        zh: "此团队的工作流没有步骤";
    step_unstaffed(name) => "the task “{name}” is assigned to someone who is not in the crew",
        en: "The step “{name}” is assigned to someone who is not in the crew",
        zh: "步骤“{name}”的负责人不在团队中";
    no_result_to_change() => "this card has no result yet; run it first",
        zh: "此卡片还没有结果；请先运行";
    result_chat_deleted() => "the chat that made this result has been deleted; restore it, or run the card again",
        zh: "产生此结果的对话已被删除；请恢复该对话，或重新运行卡片";
    card_running() => "this card is being run already",
        zh: "此卡片已在运行";
    card_without_agent() => "to run a card, assign it to an agent of the library",
        en: "To run this card, assign it to one of your agents",
        zh: "要运行卡片，请将其指派给智能体库中的智能体";
    card_place_gone() => "afterId is not a card in that column; it may have just been moved",
        en: "The card above that place has just been moved",
        zh: "该位置上方的卡片刚被移走";
}
