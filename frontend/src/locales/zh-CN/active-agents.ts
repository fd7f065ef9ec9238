export const activeAgents = {
  operations: {
    states: {
      all: "全部",
      working: "工作中",
      failed: "失败",
      interrupted: "已中断",
      finished: "已完成",
      stopped: "已停止",
      idle: "空闲",
    },
    noneRunning: "没有正在运行的工作。",
    moreRunning: "另有 {{number}} 项",
    empty: "还没有智能体",
    emptyDetail: "团队成员以及最近 24 小时内的工作者和对话会显示在这里。",
    filter: "状态",
    view: "视图",
    inCrew: "团队：{{name}}",
    onMission: "行动：{{goal}}",
    views: { grid: "网格", outputs: "输出" },
    orchestrator: "编排者",
  },
};
