export const dashboard = {
  dashboard: {
    active: "活跃对话",
    activeDetail: "最近 24 小时；进行中的轮次：{{count}}",
    tokensToday: "今日词元",
    costToday: "今日费用",
    overDays: "14 天共 {{figure}}",
    gateway: "网关",
    context: "最近 24 小时的上下文窗口用量",
    totals: "累计",
    activity: "最近活动",
    all: "查看全部",
    skills: "已安装的技能",
  },
};
