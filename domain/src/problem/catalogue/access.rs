//! Errors of signing in, and of who may call.

use super::problems;

problems! {
    unauthorized() => "Unauthorized",
        en: "You are not signed in";
    wrong_password() => "Invalid password",
        en: "The password is wrong";
    wrong_current_password() => "currentPassword is wrong",
        en: "The current password is wrong";
    password_length(n, limit) => "password must have {n} to {limit} characters";
    no_password_set() => "no password is set, so none is needed";
    password_from_environment() => "HERMES_PASSWORD sets the password; change it there";
    own_token() => "this is the instance's own token; replace it with `hermes-studio token --reset`";
    link_used() => "this sign-in link has been used";
    link_for_other_account() => "This link is for the account that runs Studio. Open the one that Studio printed.";
    too_many_attempts(n) => "Too many attempts; try again in {n} seconds";
    foreign_origin() => "This request comes from another site. If that is Studio's own address behind a proxy, add it \
            to STUDIO_ALLOWED_HOSTS.";
    foreign_host() => "Without a password, Studio answers only at localhost. Set HERMES_PASSWORD, or add this host to \
            STUDIO_ALLOWED_HOSTS.";
    wrong_name_or_password() => "The name or the password is wrong";
    admins_only() => "Only an admin can do this";
    owners_only() => "Only an owner can add an owner, or change one's account";
    viewers_only_read() => "A viewer can only read";
    needs_login() => "An API token cannot do this; sign in instead";
    token_lacks_scope(id) => "This token lacks the scope {id}";
    token_without_scopes() => "A token needs at least one scope";
    token_shown_once() => "This token was made already, and is shown only once; revoke it and make another";
    expiry_passed() => "The time at which it expires has passed";
    bad_expiry() => "expiresAt must be an ISO time with its zone, or milliseconds",
        en: "The time at which it expires cannot be read";
    user_name_taken(name) => "The name {name} is taken";
    name_with_hidden_characters() => "A name cannot have invisible characters";
    user_disabled() => "This account is disabled";
    last_owner() => "The last owner cannot be removed; make someone else an owner first";
    people_need_login() => "STUDIO_AUTH is none, so anyone could act as the owner; set a password first";
    password_needed() => "Only the first owner's password can be removed";
    link_invalid() => "This link has been used, has expired or has been replaced; ask for a new one";
    identity_taken() => "This passkey or account is linked to someone else";
    passkey_refused(reason) => "The passkey was not accepted: {reason}";
    passkey_unknown() => "This passkey belongs to no account here";
    passkeys_need_host_name() => "Passkeys need a host name, such as localhost, and not a numeric address";
    sign_in_lapsed() => "This sign-in has lapsed, or began in another browser; try again";
    no_single_sign_on() => "Single sign-on is not set up; see STUDIO_OIDC_ISSUER";
    single_sign_on_failed(reason) => "Single sign-on has failed: {reason}";
    no_group_with_role() => "You are in no group that may use this Studio";
    bot_code_unknown() => "This code is wrong or has expired; get a new one in Settings";
    bot_needs_link() => "Several people use this Studio, so link this account first; get a code in Settings, under Account";
    bot_chat_of_another() => "This chat with the bot is someone else's; begin your own with the command new";
    only_reader() => "This chat is shared with you to read; fork it to go on from here";
    only_chat_owner() => "Only the person whose chat this is can do that";
    work_follows_project() => "The chat of a card, a crew, a mission or a job is shared through its project";
    cannot_share_management() => "A chat is shared to read or to take part";
    share_needs_one_target() => "give either userId or projectId",
        en: "Choose one person or one project";
    look_needs_reason() => "Give a reason; the person whose chat it is will see it";
    link_lasts_too_long(n) => "A link can last {n} days at most";
    share_link_gone() => "This link has expired or has been revoked";
    not_in_project() => "You do not belong to this project";
    folder_out_of_reach() => "This folder is not yours, and is not that of one of your projects";
    full_mode_for_admins() => "Only an admin can use full access, or change work that has it";
    mode_looser_than_project() => "Only an admin can choose a looser mode than the project's";
    job_for_admins() => "Only an admin can save a job that runs a script, delivers to a channel or runs at the gateway";
    always_for_admins() => "Only an admin can allow a call for good";
    unconfined_turn_for_admins() => "This could run outside the sandbox, so only an admin can answer it";
    member_needs_sandbox() => "A member's turn needs a gateway with Studio's plugin and a sandbox, or a backend without tools";
    requester_lost_rights() => "The person whose turn this is may no longer run it";
    request_is_personal() => "What the model was sent holds another person's memory, so only they can read it";
    proxy_keeps_chats_private() => "With more than one person here, the proxy does not pass on requests about chats";
    approver_needs_ask() => "Only a rule that asks can require a role or a second person";
    approval_needs_role(term) => "A rule says that this needs the approval of someone with the role {term}";
    approval_needs_second_person() => "A rule says that someone else must approve this";
    push_needs_login() => "Notifications belong to a signed-in browser, and this request has no login";
    not_subscribed() => "This device takes no notifications; turn them on again";
    push_host_unknown(host) => "{host} is not a known push service; an admin can add it to STUDIO_PUSH_HOSTS";
    bad_push_subscription() => "The browser's push subscription has a malformed address or key";
    push_failed(reason) => "The notification was not sent: {reason}";
    receipt_needs_one_subject() => "give one of approvalId, runId, or since with until",
        en: "Choose an approval, a turn or a period";
    log_altered(n) => "Event {n} has been altered, so Studio does not sign the log";
    receipt_too_large(n) => "A receipt holds {n} MB of events at most; choose a shorter period";
}
