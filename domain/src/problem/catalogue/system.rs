//! Errors of the server, its database and the operating system.

use super::problems;

problems! {
    overloaded(n, detail) => "This server has its limit of {n} {detail}. Try again shortly.",
        en: "Studio is too busy just now. Try again shortly";
    contended() => "another writer changed the same thing; try again",
        en: "Something else changed this at the same moment. Try again";
    shutting_down() => "the server is shutting down",
        en: "Studio is shutting down";
    disk_full() =>
        "The database's disk is full, so this was not saved. Nothing else is lost. Free some space, and try again.";
    database_away {
        database_away() => "The database is not answering. The server's log has the details.",
        no_free_connection() => "No connection to the database came free within two seconds.",
    }
        en: "The database is not answering. The server's log has the details";
    database_in_use() => "a server is using this database; stop it first";
    internal() => "Something went wrong in the server. Its log has the details.";
    secret_unreadable(id) => "the secret {id} was encrypted under another key. Put back the data folder's secret.key, \
            or set the same STUDIO_SECRET_KEY as where it was saved, or enter the secret again";
    node_lacks_key(why) => "this node lacks the key of the others: {why}";
    view_behind(id) => "the {id} view is still catching up with the log; try again shortly",
        en: "Studio is still catching up. Try again shortly";
    view_halted(id, detail) => "the {id} view has stopped: {detail}";
    folder_is_a_file
        text: "Not a directory (os error {n})",
        en: "Part of that path is a file, not a folder";
    file_is_a_folder
        text: "Is a directory (os error {n})",
        en: "That is a folder, not a file";
    no_such_file
        text: "No such file or directory (os error {n})",
        en: "That file or folder does not exist";
    no_permission
        text: "Permission denied (os error {n})",
        text: "Operation not permitted (os error {n})",
        en: "The account that runs Studio has no permission for that";
    file_exists
        text: "File exists (os error {n})",
        en: "Something with that name exists already";
    folder_not_empty
        text: "Directory not empty (os error {n})",
        en: "That folder is not empty";
    name_too_long
        text: "File name too long (os error {n})",
        en: "That name is too long";
    no_space
        text: "No space left on device (os error {n})",
        text: "Disk quota exceeded (os error {n})",
        en: "The disk is full";
    read_only_disk
        text: "Read-only file system (os error {n})",
        en: "That disk cannot be written to";
    link_loop
        text: "Too many levels of symbolic links (os error {n})",
        en: "Links in that path lead in a circle";
    connection_refused
        text: "Connection refused (os error {n})",
        en: "Nothing is listening there";
    connection_reset
        text: "Connection reset by peer (os error {n})",
        en: "The connection was cut";
    system_error
        text: "{detail} (os error {n})",
        en: "The system reports: {detail}";
    no_settings_folder() => "this user has no folder for settings";
    no_systemd() => "only Linux has systemd";
    cannot_run {
        cannot_run(name, why) => "{name} cannot be run: {why}",
        backend_cannot_run(name, why) => "{name} cannot be run: {why}.",
    };
    overtaken {
        run_exists() => "this run exists already",
        run_has_other_owner() => "this run has another owner",
        run_maybe_sent() => "this run may have been sent already",
        dispatch_exists() => "this dispatch exists already",
        step_not_due() => "this step is not due",
        step_not_under_way() => "this step is not under way",
        no_plan_awaited() => "no plan is being waited for",
        job_run_begun() => "this run of the job has begun or been stopped",
        imported_by_another() => "another importer has just read it",
        removed_during_import() => "some of it has just been removed",
        removed_during_assembly() => "some of the history was removed as the turn was put together",
        taken_over_by_node() => "another node has taken it over",
    }
        en: "Something else has changed this meanwhile. Try again";
}
