//! Errors of budgets and prices.

use super::problems;

problems! {
    budget_without_limit() => "limitUsd or limitTokens is required",
        en: "Give a limit in dollars, in tokens, or both",
        zh: "请填写美元上限、词元上限或两者";
    negative_limit() => "limitUsd cannot be negative",
        en: "The limit cannot be negative",
        zh: "上限不能为负数";
    budget_payer_gone(id) => "nothing in that scope has the id {id}",
        en: "What this budget is for does not exist",
        zh: "此预算所针对的对象不存在";
    bad_range(limit) => "the range must end on or after its first day, and span {limit} days at most",
        zh: "结束日期不能早于开始日期，且范围最多 {limit} 天";
    no_price() => "that model has no price",
        zh: "该模型没有价格";
    price_exists(model) => "{model} has a price already; change that one",
        zh: "{model} 已有价格，请修改现有价格";
    bad_price(field, limit) => "{field} must be from 0 to {limit} dollars for a million tokens",
        zh: "{field}须在每百万词元 0 到 {limit} 美元之间";
}
