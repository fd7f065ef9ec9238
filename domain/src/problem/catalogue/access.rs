//! Errors of signing in, and of who may call.

use super::problems;

problems! {
    unauthorized() => "Unauthorized",
        en: "You are not signed in",
        zh: "你尚未登录";
    wrong_password() => "Invalid password",
        en: "The password is wrong",
        zh: "密码错误";
    wrong_current_password() => "currentPassword is wrong",
        en: "The current password is wrong",
        zh: "当前密码错误";
    password_length(n, limit) => "password must have {n} to {limit} characters",
        zh: "密码须为 {n} 到 {limit} 个字符";
    no_password_set() => "no password is set, so none is needed",
        zh: "未设置密码，因此无需输入";
    password_from_environment() => "HERMES_PASSWORD sets the password; change it there",
        zh: "密码由 HERMES_PASSWORD 设定，请在那里修改";
    own_token() => "this is the instance's own token; replace it with `hermes-studio token --reset`",
        zh: "这是本实例自己的令牌，请用 `hermes-studio token --reset` 更换";
    link_used() => "this sign-in link has been used",
        zh: "此登录链接已被使用";
    link_for_other_account() => "This link is for the account that runs Studio. Open the one that Studio printed.",
        zh: "此链接仅供运行 Studio 的账户使用，请打开 Studio 输出的那个链接";
    too_many_attempts(n) => "Too many attempts; try again in {n} seconds",
        zh: "尝试次数过多，请在 {n} 秒后重试";
    foreign_origin() => "This request comes from another site. If that is Studio's own address behind a proxy, add it \
            to STUDIO_ALLOWED_HOSTS.",
        zh: "此请求来自其他站点。如果那是 Studio 在代理之后的地址，请将其加入 STUDIO_ALLOWED_HOSTS";
    foreign_host() => "Without a password, Studio answers only at localhost. Set HERMES_PASSWORD, or add this host to \
            STUDIO_ALLOWED_HOSTS.",
        zh: "未设置密码时，Studio 只在 localhost 上应答。请设置 HERMES_PASSWORD，或将此主机加入 STUDIO_ALLOWED_HOSTS";
    wrong_name_or_password() => "The name or the password is wrong",
        zh: "名称或密码错误";
    admins_only() => "Only an admin can do this",
        zh: "只有管理员可以执行此操作";
    owners_only() => "Only an owner can add an owner, or change one's account",
        zh: "只有所有者可以添加所有者或更改所有者的账户";
    viewers_only_read() => "A viewer can only read",
        zh: "查看者只能阅读";
    needs_login() => "An API token cannot do this; sign in instead",
        zh: "API 令牌无法执行此操作，请登录";
    token_lacks_scope(id) => "This token lacks the scope {id}",
        zh: "此令牌没有 {id} 权限范围";
    token_without_scopes() => "A token needs at least one scope",
        zh: "令牌至少需要一个权限范围";
    token_shown_once() => "This token was made already, and is shown only once; revoke it and make another",
        zh: "此令牌已经创建，且只显示一次；请撤销后重新创建";
    expiry_passed() => "The time at which it expires has passed",
        zh: "到期时间已过";
    bad_expiry() => "expiresAt must be an ISO time with its zone, or milliseconds",
        en: "The time at which it expires cannot be read",
        zh: "无法识别到期时间";
    user_name_taken(name) => "The name {name} is taken",
        zh: "名称 {name} 已被使用";
    name_with_hidden_characters() => "A name cannot have invisible characters",
        zh: "名称不能包含不可见字符";
    user_disabled() => "This account is disabled",
        zh: "此账户已停用";
    last_owner() => "The last owner cannot be removed; make someone else an owner first",
        zh: "不能移除最后一位所有者，请先将其他人设为所有者";
    people_need_login() => "STUDIO_AUTH is none, so anyone could act as the owner; set a password first",
        zh: "STUDIO_AUTH 为 none，任何人都能以所有者身份操作，请先设置密码";
    password_needed() => "Only the first owner's password can be removed",
        zh: "只有第一位所有者的密码可以移除";
    link_invalid() => "This link has been used, has expired or has been replaced; ask for a new one",
        zh: "此链接已被使用、已过期或已被替换，请索取新链接";
    identity_taken() => "This passkey or account is linked to someone else",
        zh: "此通行密钥或账户已关联到其他人";
    passkey_refused(reason) => "The passkey was not accepted: {reason}",
        zh: "通行密钥未被接受：{reason}";
    passkey_unknown() => "This passkey belongs to no account here",
        zh: "此通行密钥不属于这里的任何账户";
    passkeys_need_host_name() => "Passkeys need a host name, such as localhost, and not a numeric address",
        zh: "通行密钥需要主机名（如 localhost），不能使用数字地址";
    sign_in_lapsed() => "This sign-in has lapsed, or began in another browser; try again",
        zh: "此次登录已失效，或是在其他浏览器中发起的，请重试";
    no_single_sign_on() => "Single sign-on is not set up; see STUDIO_OIDC_ISSUER",
        zh: "尚未设置单点登录，请参阅 STUDIO_OIDC_ISSUER";
    single_sign_on_failed(reason) => "Single sign-on has failed: {reason}",
        zh: "单点登录失败：{reason}";
    no_group_with_role() => "You are in no group that may use this Studio",
        zh: "你不在任何可以使用此 Studio 的群组中";
    bot_code_unknown() => "This code is wrong or has expired; get a new one in Settings",
        zh: "此代码有误或已过期，请在设置中获取新代码";
    bot_needs_link() => "Several people use this Studio, so link this account first; get a code in Settings, under Account",
        zh: "此 Studio 有多人使用，请先关联此账户；在“设置”的“账户”中获取代码";
    bot_chat_of_another() => "This chat with the bot is someone else's; begin your own with the command new",
        zh: "与机器人的这个对话属于其他人，请用 new 命令开始你自己的对话";
    only_reader() => "This chat is shared with you to read; fork it to go on from here",
        zh: "此对话仅供你阅读，如需继续请创建分支";
    only_chat_owner() => "Only the person whose chat this is can do that",
        zh: "只有此对话的所有者可以这样做";
    work_follows_project() => "The chat of a card, a crew, a mission or a job is shared through its project",
        zh: "卡片、团队、行动或定时任务的对话通过其项目共享";
    cannot_share_management() => "A chat is shared to read or to take part",
        zh: "对话只能以阅读或参与的方式共享";
    share_needs_one_target() => "give either userId or projectId",
        en: "Choose one person or one project",
        zh: "请选择一个人或一个项目";
    look_needs_reason() => "Give a reason; the person whose chat it is will see it",
        zh: "请填写原因，对话的所有者将看到它";
    link_lasts_too_long(n) => "A link can last {n} days at most",
        zh: "链接的有效期最长为 {n} 天";
    share_link_gone() => "This link has expired or has been revoked",
        zh: "此链接已过期或已被撤销";
    not_in_project() => "You do not belong to this project",
        zh: "你不是此项目的成员";
    folder_out_of_reach() => "This folder is not yours, and is not that of one of your projects",
        zh: "此文件夹不属于你，也不属于你的任何项目";
    full_mode_for_admins() => "Only an admin can use full access, or change work that has it",
        zh: "只有管理员可以使用完全访问，或更改使用完全访问的工作";
    mode_looser_than_project() => "Only an admin can choose a looser mode than the project's",
        zh: "只有管理员可以选择比项目更宽松的模式";
    job_for_admins() => "Only an admin can save a job that runs a script, delivers to a channel or runs at the gateway",
        zh: "只有管理员可以保存运行脚本、发送到渠道或在网关上运行的定时任务";
    always_for_admins() => "Only an admin can allow a call for good",
        zh: "只有管理员可以始终允许某个调用";
    unconfined_turn_for_admins() => "This could run outside the sandbox, so only an admin can answer it",
        zh: "这可能在沙箱之外运行，因此只有管理员可以答复";
    member_needs_sandbox() => "A member's turn needs a gateway with Studio's plugin and a sandbox, or a backend without tools",
        zh: "成员的轮次需要装有 Studio 插件且带沙箱的网关，或没有工具的后端";
    requester_lost_rights() => "The person whose turn this is may no longer run it",
        zh: "发起此轮次的人已无权运行它";
    request_is_personal() => "What the model was sent holds another person's memory, so only they can read it",
        zh: "发送给模型的内容包含他人的记忆，因此只有其本人可以查看";
    proxy_keeps_chats_private() => "With more than one person here, the proxy does not pass on requests about chats",
        zh: "这里不止一个人，因此代理不转发与对话有关的请求";
    approver_needs_ask() => "Only a rule that asks can require a role or a second person",
        zh: "只有“询问”规则可以要求角色或第二人";
    approval_needs_role(term) => "A rule says that this needs the approval of someone with the role {term}",
        zh: "规则要求此操作须由角色为{term}的人批准";
    approval_needs_second_person() => "A rule says that someone else must approve this",
        zh: "规则要求此操作须由其他人批准";
    push_needs_login() => "Notifications belong to a signed-in browser, and this request has no login",
        zh: "通知属于已登录的浏览器，而此请求没有登录";
    not_subscribed() => "This device takes no notifications; turn them on again",
        zh: "此设备未接收通知，请重新开启";
    push_host_unknown(host) => "{host} is not a known push service; an admin can add it to STUDIO_PUSH_HOSTS",
        zh: "{host} 不是已知的推送服务，管理员可以将其加入 STUDIO_PUSH_HOSTS";
    bad_push_subscription() => "The browser's push subscription has a malformed address or key",
        zh: "浏览器的推送订阅中地址或密钥格式有误";
    push_failed(reason) => "The notification was not sent: {reason}",
        zh: "通知未能发送：{reason}";
    receipt_needs_one_subject() => "give one of approvalId, runId, or since with until",
        en: "Choose an approval, a turn or a period",
        zh: "请选择一次批准、一个轮次或一段时间";
    log_altered(n) => "Event {n} has been altered, so Studio does not sign the log",
        zh: "事件 {n} 已被篡改，因此 Studio 不会为日志签名";
    receipt_too_large(n) => "A receipt holds {n} MB of events at most; choose a shorter period",
        zh: "一份凭证最多包含 {n} MB 的事件，请选择更短的时间段";
}
