export const learning = {
  learning: {
    switch: "审核智能体学到的内容",
    switchDetail: "智能体对自身记忆和技能的更改会在此等待，直到你接受。",
    notSwitched: "设置未更改",
    waiting: "待审核的更改",
    empty: "没有待审核的更改",
    emptyDetail: "开启审核后，每项更改都会列在这里，并附上差异以及“有更改时运行”的测试集的结果。",
    stores: {
      memory: "记忆",
      skills: "技能",
    },
    profile: "配置档 {{name}}",
    trials: "包含此更改的测试结果",
    noTrials: "没有测试集试用过此更改。设为“记忆、技能或人设更改时运行”的测试集才会试用。",
    obstacle: "Hermes 无法在副本中完成此更改",
    noFiles: "它没有更改副本中的任何文件。",
    accept: "接受",
    accepted: "更改已生效",
    reject: "拒绝",
    rejectTitle: "拒绝此更改",
    rejectEffect: "此更改将被丢弃，智能体的记忆和技能保持不变。",
  },
};
