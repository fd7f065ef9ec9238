//! Errors of budgets and prices.

use super::problems;

problems! {
    budget_without_limit() => "limitUsd or limitTokens is required",
        en: "Give a limit in dollars, in tokens, or both";
    negative_limit() => "limitUsd cannot be negative",
        en: "The limit cannot be negative";
    budget_payer_gone(id) => "nothing in that scope has the id {id}",
        en: "What this budget is for does not exist";
    bad_range(limit) => "the range must end on or after its first day, and span {limit} days at most";
    no_price() => "that model has no price";
    price_exists(model) => "{model} has a price already; change that one";
    bad_price(field, limit) => "{field} must be from 0 to {limit} dollars for a million tokens";
}
