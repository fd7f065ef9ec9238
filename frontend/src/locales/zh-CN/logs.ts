export const logs = {
  logs: {
    file: "日志",
    files: { agent: "对话", gateway: "网关", errors: "错误" },
    filter: "筛选",
    serious: "仅警告和错误",
    pause: "暂停",
    resume: "继续",
    empty: "Hermes 尚未在此写入任何内容。",
  },
};
