//! Errors of files, the trash and terminals.

use super::problems;

problems! {
    outside_folder {
        outside_folder(path) => "{path} is outside the folder that it must be in",
        leads_outside_folder(path) => "{path} leads outside the folder that it must be in",
    }
        en: "{path} is outside the folder that it must be in",
        zh: "{path} 不在允许的文件夹内";
    does_not_exist(path) => "{path} does not exist",
        zh: "{path} 不存在";
    not_a_file(path) => "{path} is not a file",
        zh: "{path} 不是文件";
    not_a_folder(path) => "{path} is not a folder",
        zh: "{path} 不是文件夹";
    not_text(path) => "{path} is not a text file, or is UTF-16 without a byte-order mark; save it as UTF-8",
        zh: "{path} 不是文本文件，或是没有字节顺序标记（BOM）的 UTF-16 文件，请另存为 UTF-8";
    exists_already(path) => "{path} exists already",
        zh: "{path} 已存在";
    several_exist(paths) => "each of these exists already: {paths}",
        zh: "以下各项均已存在：{paths}";
    twice_in_upload(path) => "{path} is in this upload twice",
        zh: "{path} 在本次上传中出现了两次";
    file_changed(path) => "{path} has changed since it was read",
        zh: "{path} 在读取之后已被修改";
    bad_move() => "from and to must be two paths, the second not inside the first",
        en: "It cannot be moved to where it is, or into itself",
        zh: "不能移动到原位置或其自身内部";
    file_locked(path) => "another program has held {path} for five seconds; try again",
        zh: "另一个程序已占用 {path} 五秒，请重试";
    not_in_trash() => "there is no such item in the trash",
        zh: "回收站中没有该项";
    trash_contents_gone(path) => "its contents are no longer in {path}",
        zh: "其内容已不在 {path} 中";
    unreadable(path, why) => "{path} cannot be read: {why}.",
        zh: "无法读取 {path}：{why}";
    terminal_ended() => "there is no such terminal; it may have ended",
        zh: "该终端不存在，可能已结束";
    too_many_terminals(n) => "{n} terminals are open already; close one",
        zh: "已打开 {n} 个终端，请先关闭一个";
    terminal_not_reading() => "the terminal's program is not reading",
        zh: "终端中的程序没有读取输入";
    holds_secrets(path) => "{path} holds Studio's or Hermes's own files, which are not opened from here",
        zh: "{path} 含有 Studio 或 Hermes 自己的文件，不能从这里打开";
    path_of_folder(path) => "{path} is a folder's; add the file's name",
        en: "{path} is a folder; add the file's name",
        zh: "{path} 是文件夹的路径；请加上文件名";
    copy_in_trash(path, name) => "{path} in the trash of the profile {name}. Delete it for good under Files.",
        zh: "配置档 {name} 的回收站中的 {path}。请在“文件”中将其永久删除";
}
