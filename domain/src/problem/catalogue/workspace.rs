//! Errors of files, the trash and terminals.

use super::problems;

problems! {
    outside_folder {
        outside_folder(path) => "{path} is outside the folder that it must be in",
        leads_outside_folder(path) => "{path} leads outside the folder that it must be in",
    }
        en: "{path} is outside the folder that it must be in";
    does_not_exist(path) => "{path} does not exist";
    not_a_file(path) => "{path} is not a file";
    not_a_folder(path) => "{path} is not a folder";
    not_text(path) => "{path} is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8";
    exists_already(path) => "{path} exists already";
    several_exist(paths) => "each of these exists already: {paths}";
    twice_in_upload(path) => "{path} is in this upload twice";
    file_changed(path) => "{path} has changed since it was read";
    bad_move() => "from and to must be two paths, the second not inside the first",
        en: "It cannot be moved to where it is, or into itself";
    file_locked(path) => "another program has held {path} for five seconds; try again";
    not_in_trash() => "there is no such item in the trash";
    trash_contents_gone(path) => "its contents are no longer in {path}";
    unreadable(path, why) => "{path} cannot be read: {why}.";
    terminal_ended() => "there is no such terminal; it may have ended";
    too_many_terminals(n) => "{n} terminals are open already; close one";
    terminal_not_reading() => "the terminal's program is not reading";
    holds_secrets(path) => "{path} holds Studio's or Hermes's own files, which are not opened from here";
    path_of_folder(path) => "{path} is a folder's; add the file's name",
        en: "{path} is a folder; add the file's name";
    copy_in_trash(path, name) => "{path} in the trash of the profile {name}. Delete it for good under Files.";
}
