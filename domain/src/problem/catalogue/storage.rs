//! Errors of backups.

use super::problems;

problems! {
    chain_broken(n) => "event {n} is altered, missing or out of place, so a backup could not be restored";
    no_such_backup() => "there is no such backup";
    copy_in_backups(n) => "Earlier backups in Studio's backup folder: {n}. An admin can delete them in Settings.";
}
