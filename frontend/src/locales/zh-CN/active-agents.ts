export const activeAgents = {
  operations: {
    empty: "还没有智能体",
    emptyDetail: "团队成员以及最近 24 小时内的工作者和对话会显示在这里。",
    filter: "状态",
    view: "视图",
    inCrew: "团队：{{name}}",
    onMission: "行动：{{goal}}",
    views: { grid: "网格", outputs: "输出" },
    states: { all: "全部", online: "在线", offline: "离线", error: "出错", unknown: "未知" },
    orchestrator: "编排者",
  },
};
