//! Errors of triggers and webhooks.

use super::problems;

problems! {
    event_type_not_offered(name) => "“{name}” is not a type that can be listened to, such as run.failed or run.*",
        zh: "“{name}”不是可监听的事件类型，例如 run.failed 或 run.*";
    filter_without_path() => "a filter needs the field that it looks at",
        zh: "过滤条件需要指定字段";
    bad_prompt_field(name) => "the double brace before “{name}” does not enclose the path of a field",
        zh: "“{name}”之前的双花括号没有括住字段路径";
    too_many_prompt_fields(n, limit) => "it names {n} fields of the payload, and the limit is {limit}",
        zh: "其中引用了 {n} 个载荷字段，上限为 {limit} 个";
    file_trigger_needs_project() => "a trigger for files needs a project",
        zh: "文件触发器需要指定项目";
    watched_folder_missing(path) => "the project has no folder {path}",
        zh: "项目中没有文件夹 {path}";
    bad_trigger_secret(n, limit) => "a secret is {n} to {limit} ASCII characters",
        zh: "密钥须为 {n} 到 {limit} 个 ASCII 字符";
    secret_not_changed_here() => "it is replaced by a request of its own, to the trigger's /secret",
        zh: "密钥须通过触发器的 /secret 单独更换";
    secret_replaced_since() => "this was done already, and its secret has been replaced since",
        zh: "此操作已经完成，其密钥此后已被更换";
    trigger_proof_missing() => "the request has no signature, token or bearer secret",
        zh: "请求中没有签名、令牌或密钥";
    trigger_proof_wrong() => "the signature or secret is not that of a trigger at this address, or its time is more than five minutes off",
        zh: "签名或密钥与此地址的触发器不符，或其时间相差超过五分钟";
    delivery_is_ping() => "a ping only tests the address",
        zh: "ping 仅用于测试地址";
    delivery_filtered(path) => "it did not pass the filter on {path}",
        zh: "未通过针对 {path} 的过滤条件";
    trigger_paused() => "the trigger is paused",
        zh: "触发器已暂停";
    trigger_chain_too_deep(n) => "{n} triggers in a row have led to this, so the chain stops here",
        zh: "已有 {n} 个触发器接连触发，链条到此为止";
    trigger_rate_limited(n) => "the trigger has reached its limit of {n} a minute",
        zh: "触发器已达到每分钟 {n} 次的上限";
    trigger_owner_lost_rights() => "the person who last saved the trigger may no longer start its work; save it as someone who may",
        zh: "最后保存此触发器的人已无权启动其工作，请由有权限的人重新保存";
    delivery_payload_gone() => "its payload has been erased, or is not yours to see",
        zh: "其载荷已被抹除，或你无权查看";
    delivery_not_waiting() => "this delivery is not waiting to be tried again",
        zh: "此投递并未等待重试";
    private_address_for_admins() => "Only an admin can aim a webhook at a private address",
        zh: "只有管理员可以将 Webhook 指向私有地址";
    trigger_is_personal() => "This trigger works with another person's rights. To take it over, replace its secret first",
        zh: "此触发器以他人的权限运行。如需接管，请先更换它的密钥";
    trigger_searches_no_chats() => "a trigger began this work, so it cannot search chats",
        zh: "此工作由触发器发起，因此不能搜索对话";
    webhook_is_personal() => "Only the person who made a webhook can change or test it, because it sends what they may see",
        zh: "Webhook 发送的是其创建者可见的内容，因此只有创建者可以修改或测试它";
    webhook_unreachable(detail) => "the address did not answer: {detail}",
        zh: "该地址没有响应：{detail}";
    webhook_refused(n) => "the address answered with the status {n}",
        zh: "该地址返回了状态码 {n}";
    webhook_secrets_lost() => "its address or secret is not stored here; enter the address again, and replace the secret",
        zh: "此处没有其地址或密钥，请重新填写地址并更换密钥";
    webhook_owner_disabled() => "the person who made it is disabled, or can only read",
        zh: "其创建者已被停用，或只有只读权限";
}
