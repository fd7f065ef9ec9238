//! Errors of the inbox.

use super::problems;

problems! {
    not_in_inbox() => "the inbox has no such item; it may have been settled";
    needs_an_answer() => "an approval or a question cannot be dismissed; answer it, or stop its turn";
}
