export const profiles = {
  profiles: {
    about: "每个配置档都是一个独立的 Hermes，有自己的设置、记忆和技能。Hermes 命令行和文件浏览器使用当前启用的那个。",
    one: "配置档",
    "new": "新建配置档",
    name: "名称：字母、数字、_ 和 -",
    copy: "复制设置和密钥的来源",
    blank: "不复制",
    active: "已启用",
    activate: "启用",
    unknown: "未知",
    renameEffect: "使用它的对话和团队成员需要重新选择。",
    deleteEffect: "其文件夹将移到 Hermes 主目录下的 trash。",
    unserved: "网关目前只服务默认配置档，因此无法与其他配置档对话",
    serve: "服务所有配置档",
    restart: "网关重启后即可使用其他配置档",
  },
};
