export const previews = {
  previews: {
    title: "用历史记录试算",
    toChat: "打开对话",
    rule: {
      hint: "输入命令，即可看到这条规则本会匹配的已记录调用。",
      noCalls: "没有可供试算的已记录调用。",
      matched_one: "在 {{tried}} 次已记录的调用中，它本会匹配 {{matched}} 次。",
      matched_other: "在 {{tried}} 次已记录的调用中，它本会匹配 {{matched}} 次。",
      latest: "这里是最近的 {{shown}} 次。",
    },
    suggestions: {
      title: "建议的规则",
      lead: "它们来自以往的审批。在你保存之前，不会添加任何规则。",
      saves_one: "它本可省去 {{count}} 次审批。",
      saves_other: "它本可省去 {{count}} 次审批。",
      review: "查看…",
    },
    budget: {
      hint: "输入上限，即可看到它本会在何时叫停工作。",
      stops_one: "它本会叫停工作 {{count}} 次。",
      stops_other: "它本会叫停工作 {{count}} 次。",
      noStops: "它不会叫停任何工作。",
      times: "本会叫停工作的时间",
      at: "用尽时间",
      held: "被暂缓的轮次",
      cost: "其费用",
      turns: "试算的轮次：{{turns}}",
      turnsSince: "自 {{since}} 起试算的轮次：{{turns}}",
    },
  },
} as const;
