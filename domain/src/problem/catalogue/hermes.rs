//! Errors of the Hermes home, and of the Hermes that runs in it.

use super::problems;

problems! {
    capability_unavailable {
        no_hermes_home() => "there is no Hermes home on this machine; set HERMES_HOME, or install Hermes in Settings",
        hermes_home_missing() => "there is no Hermes home on this machine",
    }
        en: "There is no Hermes home on this machine; set HERMES_HOME, or install Hermes in Settings";
    not_markdown() => "path must end in .md",
        en: "The name must end in .md";
    bad_memory_text() => "text is required, and cannot have a line with only §";
    memory_full(n, limit) => "the agent's notes would have {n} characters, and memory.memory_char_limit is {limit}; \
            shorten them or raise it";
    no_such_pattern {
        no_such_pattern() => "there is no such pattern; the agent may have changed it",
        no_such_pattern_in_profile() => "there is no such pattern in the memory of this session's profile",
    }
        en: "There is no such pattern; the agent may have changed it";
    no_such_page(path) => "there is no page {path}";
    home_gone {
        home_gone() => "the Hermes home that it came from is gone",
        profile_gone() => "the profile that had this file is gone",
    }
        en: "The profile that it came from is gone";
    revision_erased() => "this revision has been erased";
    would_remove_config() => "that would remove the config, and its secrets with it";
    would_lose_secrets(names, detail) => "this would empty or remove the secrets {names}; {detail}",
        en: "This would empty or remove the secrets {names}";
    unsafe_setting(name, path) => "{name} in {path} cannot be changed safely; edit it yourself";
    keeps_changing(path) => "{path} keeps changing; try again";
    not_settings(path) => "{path} is not a mapping of settings";
    bad_yaml_at
        text: "{path} is not valid YAML at line {n}, column {column}";
    bad_yaml
        text: "{path} is not valid YAML";
    bad_variable_name(name) => "{name} is not a variable's name";
    bad_variable(name) => "{name} must be one line of up to 10,000 characters";
    only_a_mask(name) => "{name} is only a mask; give the secret again";
    auth_file_damaged() => "auth.json in the Hermes home is damaged; mend or remove it";
    name_reserved(name) => "the name {name} is reserved";
    profile_exists(name) => "there is a profile {name} already";
    default_profile_fixed() => "the default profile cannot be renamed or deleted";
    profile_active() => "the active profile cannot be deleted; activate another first";
    bad_profile_name(limit) => "a profile's name is up to {limit} letters, digits and the signs _ and -";
    no_such_profile(name) => "there is no profile {name}";
    skill_file_outside(path) => "the skill has a file outside its folder: {path}";
    skill_has_link(path) => "the skill has a link, which could lead anywhere: {path}";
    not_a_skill() => "this is not a ZIP file, a tar file or a SKILL.md";
    archive_damaged(why) => "the archive is damaged: {why}";
    no_skill_file() => "there is no SKILL.md in it";
    several_skills(n) => "there are {n} skills in it; give one of their folders";
    skill_unusable(why) => "SKILL.md cannot be used: {why}";
    skill_front_matter(field, limit) => "its front matter needs a {field} of up to {limit} characters";
    skill_too_large(n, limit) => "a skill has {n} files and {limit} MB at most, unpacked";
    skill_other_platform(names) => "Hermes offers it only on {names}";
    skill_file_name(name) => "Hermes reads only a file named {name}, in these letters";
    skill_encoding() => "Hermes reads only UTF-8; save it again in the editor";
    bad_github_address(example) => "githubUrl must be like {example}",
        en: "The address must be like {example}";
    repository_too_large() => "that repository is too large to list; download the skill and upload it";
    no_such_skill(name) => "there is no skill {name}";
    skill_installed(name) => "a skill named {name} is installed already";
    skill_changed() => "its files have changed since they were shown; look at them again";
    mcp_server_incomplete(name, field) => "the server {name} needs a {field}";
    mcp_name_taken {
        mcp_name_twice(name) => "two servers have the name {name}",
        mcp_name_taken(name) => "there is a server named {name} already",
    }
        en: "There is a server named {name} already";
    skill_link(name) => "{name} is a link to something other than a Markdown file";
    variable_reference(name) => "Hermes would take a part of {name} for the name of a variable, and leave it out";
    variable_backslash(name) => "{name} needs quotes, and Hermes cannot read a backslash before the closing one";
    hook_not_installed(why) => "Studio's hook could not be installed: {why}.";
    undo_conflict() => "a later change touched the same lines; undo that one first, or restore an earlier revision";
    page_not_listed(name) => "a page under the name {name} would not be listed";
    installer_silent() => "the installer has no output";
    first_revision() => "this is the file as it was first found, and not a change";
    earlier_revision_erased() => "the revision before it has been erased";
    setting_not_names(key) => "{key} must be a list of names";
    setting_not_text(key) => "{key} must be a text";
    setting_too_small(key, n) => "{key} must be a whole number of {n} or more";
    setting_out_of_range(key, n, limit) => "{key} must be a whole number from {n} to {limit}";
    setting_not_section(key) => "{key} must be a mapping of settings";
    several_names(name) => "Hermes would take “{name}” for one name; list each alone";
    no_such_toolset(name, nearest) => "there is no toolset {name}; the nearest is {nearest}";
    not_comparable(path) => "{path} as it is now cannot be compared with its revisions";
    skill_not_in_repository(repository, name) => "{repository} has no skill {name}";
    skill_read_only(path) => "Studio does not change the skill in {path}; change it there, or disable it";
    skill_name_shared(path) => "The skill in {path} has the same name; rename one of them";
    file_already_so(path) => "{path} is like that already";
    file_deleted_since(path) => "{path} has been deleted since; undo that first";
    change_gone(path) => "{path} no longer has this change";
    registry_timeout(service) => "{service} did not answer in time; try again later";
    mcp_not_connected() => "Hermes has not connected to it";
    mcp_command_missing
        text: "the command {name} was not found";
    mcp_settings_refused
        text: "Hermes refused its settings; see the gateway's log";
    mcp_extra_missing
        text: "Hermes was installed without its mcp extra";
    gateway_in_mid_turn() => "the gateway is in the middle of a turn; wait for it or stop it first";
    hermes_not_installed() => "Hermes is not installed; install it in Settings, or set HERMES_AGENT_PATH";
    hermes_installed(path) => "Hermes is installed already, at {path}";
    no_python() => "Hermes needs Python 3.11 to 3.13 with its venv module, and none is on the PATH";
    installation_failed(why) => "the installation failed: {why}";
    gateway_elsewhere() => "the gateway does not run beside Studio; stop it where it runs";
    gateway_starting() => "the gateway is still starting; try again";
    gateway_does_not_stop() => "the gateway does not stop; it may belong to another user";
    gateway_ended(detail) => "The gateway ended at once. {detail}";
    gateway_not_restarted() => "The gateway did not start again.";
    alias_too_long(limit) => "a model's alias has {limit} characters at most";
    key_without_provider() => "apiKey needs the provider or the baseUrl that it is for",
        en: "A key needs the provider or the address that it is for";
    provider_needs_address(name, id) => "{name} needs an address, as {id}",
        en: "{name} needs an address";
    address_overridden(name) => "{name} in Hermes's .env would be used in place of this address; remove it first";
    address_ignored(name) => "Hermes does not send {name}'s prompts to that address; leave it empty, or choose Custom";
    route_without_address(name) =>
        "{name} has no address in Hermes's settings, so the prompt would go to another provider";
    route_with_other_key(model, address) =>
        "The model {model} has no key of its own, so another provider's would go to {address}";
    route_without_key(name) => "Hermes has no key for {name}, so the prompt would go to the default model's provider";
    mend_in_settings(why) => "{why}. Put that right in Hermes's settings.";
    removed_key_in_gateway(name) => "{name} has been removed, but the gateway would send it until it restarts. Set \
            another key, or restart the gateway.";
    removed_key_in_agent() =>
        "This agent still has a key that was removed. Send it again when its other turns have ended.";
    settings_unchecked(why) => "Hermes's settings could not be checked: {why}.";
    not_sent(why) => "The prompt was not sent. {why}";
    service_unreachable(name, why) => "{name} cannot be reached: {why}";
    service_rate_limited(name, detail) => "{name} has had too many requests; try again {detail}",
        en: "{name} has had too many requests; try again later";
    service_answer_too_large(name, limit) => "{name} sent more than the limit of {limit} MB";
    service_refused(name, n, detail) => "{name} answered HTTP {n}: {detail}";
    service_garbled(name) => "{name} did not answer with JSON",
        en: "{name} sent an answer that cannot be read";
    bad_service_address(address) => "{address} is not a web address";
    profile_needs_restart() => "The prompt was not sent. Until the gateway has been restarted, it would give this \
            profile the default's folder and none of its own MCP servers.";
}
