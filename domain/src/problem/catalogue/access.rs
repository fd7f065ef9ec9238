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
}
