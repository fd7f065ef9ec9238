//! Errors of the inbox.

use super::problems;

problems! {
    not_in_inbox() => "the inbox has no such item; it may have been settled",
        zh: "收件箱中没有这一项，可能已经处理";
    needs_an_answer() => "an approval or a question cannot be dismissed; answer it, or stop its turn",
        zh: "审批和提问不能忽略；请作答，或停止该轮";
}
