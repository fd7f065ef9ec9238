//! Errors of triggers and webhooks.

use super::problems;

problems! {
    event_type_not_offered(name) => "“{name}” is not a type that can be listened to, such as run.failed or run.*";
    filter_without_path() => "a filter needs the field that it looks at";
    bad_prompt_field(name) => "the double brace before “{name}” does not enclose the path of a field";
    too_many_prompt_fields(n, limit) => "it names {n} fields of the payload, and the limit is {limit}";
    file_trigger_needs_project() => "a trigger for files needs a project";
    watched_folder_missing(path) => "the project has no folder {path}";
    bad_trigger_secret(n, limit) => "a secret is {n} to {limit} ASCII characters";
    secret_not_changed_here() => "it is replaced by a request of its own, to the trigger's /secret";
    secret_replaced_since() => "this was done already, and its secret has been replaced since";
    trigger_proof_missing() => "the request has no signature, token or bearer secret";
    trigger_proof_wrong() => "the signature or secret is not that of a trigger at this address, or its time is more than five minutes off";
    delivery_is_ping() => "a ping only tests the address";
    delivery_filtered(path) => "it did not pass the filter on {path}";
    trigger_paused() => "the trigger is paused";
    trigger_chain_too_deep(n) => "{n} triggers in a row have led to this, so the chain stops here";
    trigger_rate_limited(n) => "the trigger has reached its limit of {n} a minute";
    trigger_owner_lost_rights() => "the person who last saved the trigger may no longer start its work; save it as someone who may";
    delivery_payload_gone() => "its payload has been erased, or is not yours to see";
    delivery_not_waiting() => "this delivery is not waiting to be tried again";
    private_address_for_admins() => "Only an admin can aim a webhook at a private address";
    trigger_is_personal() => "This trigger works with another person's rights. To take it over, replace its secret first";
    trigger_searches_no_chats() => "a trigger began this work, so it cannot search chats";
    webhook_is_personal() => "Only the person who made a webhook can change or test it, because it sends what they may see";
    webhook_unreachable(detail) => "the address did not answer: {detail}";
    webhook_refused(n) => "the address answered with the status {n}";
    webhook_secrets_lost() => "its address or secret is not stored here; enter the address again, and replace the secret";
    webhook_owner_disabled() => "the person who made it is disabled, or can only read";
}
