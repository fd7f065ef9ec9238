export const sessionDebugger = {
  debugger: {
    title: "调试器",
    open: "在调试器中打开",
    toChat: "返回对话",
    waterfall: "各轮耗时",
    standing: "此刻状态",
    event: "事件",
    pendingTools: "运行中的工具",
    pendingApprovals: "待审批",
    usage: "累计用量",
    none: "无",
    sent: "发送给后端的内容",
  },
};
