export const builtInTemplates = {
  "builtin-research-team": {
    name: "研究小组",
    description: "一人调研，一人核查，一人成文。",
    defaultGoal: "调研该主题，逐条核对结论的来源，并写一份附带建议的简报。",
  },
  "builtin-deep-dive": {
    name: "深度调查",
    description: "两人从不同角度探究，第三人权衡结论。",
    defaultGoal: "从两个独立的角度调查该问题，再将结论整合为一个答案。",
  },
  "builtin-fullstack-squad": {
    name: "全栈小队",
    description: "为一个功能完成界面、服务端、部署和测试。",
    defaultGoal: "从数据模型到界面完整交付该功能，经过测试并可部署。",
  },
  "builtin-code-review": {
    name: "代码评审组",
    description: "从缺陷、设计和安全三方面审阅改动。",
    defaultGoal: "从正确性、设计和安全三方面评审该改动，并按严重程度列出问题。",
  },
  "builtin-content-studio": {
    name: "内容工作室",
    description: "策划、调研、撰写并编辑一篇内容。",
    defaultGoal: "为目标读者写一篇有据可查的文章，编辑完毕即可发布。",
  },
  "builtin-ops-team": {
    name: "运维小组",
    description: "检查、修复基础设施并留下文档。",
    defaultGoal: "找出服务的风险，修复可以安全修复的部分，并记录其余问题。",
  },
  "builtin-sprint-team": {
    name: "冲刺小组",
    description: "分配、完成并检查一小批工作。",
    defaultGoal: "按优先级完成本次冲刺的任务，每项经检查后才算完成。",
  },
  "conductor-research": {
    name: "研究",
    description: "把一个问题拆成几条线索。",
    defaultGoal: "调研以下主题，并写一份注明来源的报告：",
  },
  "conductor-build": {
    name: "构建",
    description: "先规划，再构建，最后测试。",
    defaultGoal: "构建并测试以下内容，并说明如何运行：",
  },
  "conductor-review": {
    name: "评审",
    description: "每次工具调用都由你批准的审查。",
    defaultGoal: "检查以下内容的缺陷和安全问题，不要做任何修改：",
  },
  "conductor-deploy": {
    name: "部署",
    description: "一次一步，每次工具调用都由你批准。",
    defaultGoal: "部署以下内容，确认运行正常，并说明如何回滚：",
  },
};

export const builtInSteps = {
  "Research the topic": "调研该主题",
  "Check each finding against its source": "逐条核对结论的来源",
  "Write the report": "撰写报告",
  "Investigate from the evidence": "从证据出发调查",
  "Investigate from the opposing view": "从相反的观点调查",
  "Reconcile the findings": "整合各项结论",
  "Design the feature": "设计该功能",
  "Build the interface": "实现界面",
  "Build the server side": "实现服务端",
  "Test and review the feature": "测试并评审该功能",
  "Prepare the deployment": "准备部署",
  "Plan the piece": "策划内容",
  "Research and write the piece": "调研并撰写",
  "Edit the piece": "编辑定稿",
  "Find what puts the service at risk": "找出服务面临的风险",
  "Fix what is safe to fix": "修复可安全修复的问题",
  "Write down what was done and what is left": "记录已完成和遗留的事项",
  "Share out the tasks between Roger and Sally": "把任务分给 Roger 和 Sally",
  "Do Roger's tasks": "完成 Roger 的任务",
  "Do Sally's tasks": "完成 Sally 的任务",
  "Check the work": "检查成果",
};
