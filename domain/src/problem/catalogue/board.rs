//! Errors of cards' details, of columns, of the agent's card tools and of Hermes's boards.

use super::problems;

problems! {
    card_is_full(limit, term) => "a card can have up to {limit} {term}";
    attached_already(name) => "this card has that file already, as “{name}”";
    dependency_cycle() => "a card cannot depend on itself, or on a card that depends on it";
    column_full(term, limit) => "{term} is at its limit of {limit}; move a card out of it, or raise the limit";
    done_has_no_limit() => "the Done column cannot have a limit";
    column_cannot_start() => "only Backlog, To Do and In Progress can start their cards";
    card_chain_too_deep(limit) => "agents have passed this work on more than {limit} times; run the card yourself to go on";
    card_chain_too_long(limit) => "one turn has led to {limit} started cards already; run the card yourself to go on";
    card_starter_gone() => "the person whose card this is can no longer run it";
    card_text_erased() => "this card's text has been erased";
    too_many_card_changes(limit) => "a turn can create or move up to {limit} cards";
    card_title_ambiguous() => "several cards have that title; give the card's id";
    board_is_private() => "other people can read this chat and it has no project, so it is not shown your cards";
    kanban_unreadable(detail) => "Hermes's board cannot be read: {detail}";
    kanban_refused(detail) => "Hermes did not change its board: {detail}";
    kanban_timed_out(n) => "hermes kanban took more than {n} seconds; look at the board before you try again";
    holds_nul(field) => "{field} cannot have a NUL character in it";
}
