//! Errors of agents, crews, dispatches, missions and tasks.

use super::problems;

problems! {
    built_in_agent() => "a built-in agent cannot be changed; duplicate it";
    built_in_template() => "a built-in template cannot be deleted";
    too_many_tags(limit, name) => "the limit is {limit}, and “{name}” is one too many";
    no_such_persona(name) => "no agent is named {name}, or has that specialty";
    agent_model_unusable {
        agent_model_unusable(name, why) => "the model of the agent {name} cannot be used: {why}",
        member_model_unusable(name, why) => "the model of {name} cannot be used: {why}",
    }
        en: "The model of {name} cannot be used: {why}";
    profile_or_backend() => "a member has either a profileName or a backendOverride",
        en: "A member has either a profile or a backend";
    crew_size(limit, n) => "a crew has 1 to {limit}, not {n}";
    no_such_member {
        no_such_member() => "the crew has no such member",
        no_matching_members() => "no matching members found",
    }
        en: "The crew has no such member";
    member_agent_deleted(name) => "the agent of the member {name} has been deleted; choose another in the crew";
    step_member_gone() => "The member that it is assigned to is no longer in the crew.";
    step_agent_deleted() => "The agent that it is assigned to has been deleted.";
    step_timed_out(n) => "It was stopped at its time limit of {n} seconds.";
    no_plan_to_review() => "this mission has no plan that waits for review";
    dispatch_erased() => "this dispatch has been erased",
        en: "This work has been erased";
    dispatch_stopping() => "this dispatch is still being stopped",
        en: "This work is still being stopped";
    nothing_to_retry() => "only a step that failed, was stopped or is incomplete can be retried";
    nothing_to_skip() => "only a step that failed or was stopped can be skipped";
    follower_running() => "a step that has its result is still running; wait for that, or stop it";
    plan_not_skippable() => "a mission cannot go on without its plan";
    too_many_attempts_at_step(n) => "a step is run {n} times at most; start afresh";
    card_moved_on() => "its card has been deleted or run again since";
    bad_projects_folder() => "projectsDir must be a folder's path, on one line",
        en: "The folder for its files must be a path, on one line";
    plan_unusable(why, more) => "The plan could not be used: {why}. Nor could its repair: {more}.";
    no_plan_in_reply {
        no_plan_in_reply() => "the reply has no JSON object with a list of tasks",
        tasks_not_a_list() => "tasks is not a list",
    }
        en: "The reply has no list of tasks";
    plan_not_json(detail) => "the plan is not valid JSON: {detail}";
    plan_size(n, limit) => "the plan has {n} tasks; it must have 1 to {limit}";
    task_without_prompt(name) => "the task {name} has no prompt";
    task_without_id() => "a task has no id";
    task_id_twice {
        task_id_twice(name) => "two tasks have the id {name}",
        task_id_not_unique(name) => "each needs an id of its own, and “{name}” is not one",
    }
        en: "Two tasks go by “{name}”";
    unknown_dependency(name, other) => "the task {name} depends on {other}, which is not in the plan";
    plan_cycle(names) => "the tasks depend on each other in a cycle: {names}";
    mission_agents_deleted() => "the mission's agents have all been deleted";
    workflow_too_large(n, limit) => "a workflow has {n} tasks and {limit} edges at most",
        en: "A workflow has {n} steps and {limit} links at most";
    workflow_too_many_steps(n, limit) => "this workflow comes to {n} steps; the limit is {limit}";
    link_to_nothing(name) => "there is no task {name}",
        en: "A link leads to {name}, which is not a step";
    link_twice(name, other) => "the edge from {name} to {other} is there twice",
        en: "The link from {name} to {other} is there twice";
    workflow_cycle() => "Workflow contains a cycle",
        en: "The workflow has a cycle";
    workflow_empty() => "this crew's workflow has no tasks",
        en: "This crew's workflow has no steps";
    step_unstaffed(name) => "the task “{name}” is assigned to someone who is not in the crew",
        en: "The step “{name}” is assigned to someone who is not in the crew";
    no_result_to_change() => "this card has no result yet; run it first";
    result_chat_deleted() => "the chat that made this result has been deleted; restore it, or run the card again";
    card_running() => "this card is being run already";
    card_without_agent() => "to run a card, assign it to an agent of the library",
        en: "To run this card, assign it to one of your agents";
    card_place_gone() => "afterId is not a card in that column; it may have just been moved",
        en: "The card above that place has just been moved";
}
