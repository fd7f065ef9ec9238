export const dashboard = {
  dashboard: {
    active: "活跃对话",
    activeDetail: "最近 24 小时；进行中的轮次：{{count}}",
    gateway: "网关",
    activity: "最近活动",
    all: "查看全部",
    skills: "已安装的技能",
  },
};
