export const search = {
  search: {
    title: "搜索消息",
    messages: "消息",
    scope: "范围",
    here: "此对话",
    everywhere: "所有对话",
    found: "已找到结果。",
    none: "没有消息包含该内容。",
  },
};
