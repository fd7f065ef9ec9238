//! Errors of the server, its database and the operating system.

use super::problems;

problems! {
    overloaded(n, detail) => "This server has its limit of {n} {detail}. Try again shortly.",
        en: "Studio is too busy just now. Try again shortly",
        zh: "Studio 当前太忙，请稍后重试";
    contended() => "another writer changed the same thing; try again",
        en: "Something else changed this at the same moment. Try again",
        zh: "同一时刻有其他操作修改了此项，请重试";
    shutting_down() => "the server is shutting down",
        en: "Studio is shutting down",
        zh: "Studio 正在关闭";
    disk_full() =>
        "The database's disk is full, so this was not saved. Nothing else is lost. Free some space, and try again.",
        zh: "数据库所在磁盘已满，因此未能保存。其他内容没有丢失。请腾出空间后重试";
    database_away {
        database_away() => "The database is not answering. The server's log has the details.",
        no_free_connection() => "No connection to the database came free within two seconds.",
    }
        en: "The database is not answering. The server's log has the details",
        zh: "数据库没有响应，详情见服务器日志";
    database_in_use() => "a server is using this database; stop it first",
        zh: "有服务器正在使用此数据库，请先停止它";
    internal() => "Something went wrong in the server. Its log has the details.",
        zh: "服务器出错了，详情见其日志";
    secret_unreadable(id) => "the secret {id} was encrypted under another key. Put back the data folder's secret.key, \
            or set the same STUDIO_SECRET_KEY as where it was saved, or enter the secret again",
        zh: "机密 {id} 是用另一把密钥加密的。请放回数据文件夹中的 secret.key，或设置与保存时相同的 STUDIO_SECRET_KEY，或重新输入该机密";
    node_lacks_key(why) => "this node lacks the key of the others: {why}",
        zh: "此节点没有其他节点所用的密钥：{why}";
    view_behind(id) => "the {id} view is still catching up with the log; try again shortly",
        en: "Studio is still catching up. Try again shortly",
        zh: "Studio 仍在追赶最新数据，请稍后重试";
    view_halted(id, detail) => "the {id} view has stopped: {detail}",
        zh: "视图 {id} 已停止：{detail}";
    folder_is_a_file
        text: "Not a directory (os error {n})",
        en: "Part of that path is a file, not a folder",
        zh: "该路径中有一段是文件，而不是文件夹";
    file_is_a_folder
        text: "Is a directory (os error {n})",
        en: "That is a folder, not a file",
        zh: "那是文件夹，而不是文件";
    no_such_file
        text: "No such file or directory (os error {n})",
        en: "That file or folder does not exist",
        zh: "该文件或文件夹不存在";
    no_permission
        text: "Permission denied (os error {n})",
        text: "Operation not permitted (os error {n})",
        en: "The account that runs Studio has no permission for that",
        zh: "运行 Studio 的账户没有相应权限";
    file_exists
        text: "File exists (os error {n})",
        en: "Something with that name exists already",
        zh: "已存在同名的项目";
    folder_not_empty
        text: "Directory not empty (os error {n})",
        en: "That folder is not empty",
        zh: "该文件夹不是空的";
    name_too_long
        text: "File name too long (os error {n})",
        en: "That name is too long",
        zh: "该名称太长";
    no_space
        text: "No space left on device (os error {n})",
        text: "Disk quota exceeded (os error {n})",
        en: "The disk is full",
        zh: "磁盘已满";
    read_only_disk
        text: "Read-only file system (os error {n})",
        en: "That disk cannot be written to",
        zh: "该磁盘不可写入";
    link_loop
        text: "Too many levels of symbolic links (os error {n})",
        en: "Links in that path lead in a circle",
        zh: "该路径中的链接构成了循环";
    connection_refused
        text: "Connection refused (os error {n})",
        en: "Nothing is listening there",
        zh: "该地址没有服务在监听";
    connection_reset
        text: "Connection reset by peer (os error {n})",
        en: "The connection was cut",
        zh: "连接被切断";
    system_error
        text: "{detail} (os error {n})",
        en: "The system reports: {detail}",
        zh: "系统报告：{detail}";
    no_settings_folder() => "this user has no folder for settings",
        zh: "此用户没有设置文件夹";
    no_systemd() => "only Linux has systemd",
        zh: "只有 Linux 才有 systemd";
    cannot_run {
        cannot_run(name, why) => "{name} cannot be run: {why}",
        backend_cannot_run(name, why) => "{name} cannot be run: {why}.",
    }
        zh: "无法运行 {name}：{why}";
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
        en: "Something else has changed this meanwhile. Try again",
        zh: "此项刚被其他操作改变，请重试";
}
