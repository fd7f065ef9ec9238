export const work = {
  work: {
    start: "开始工作",
    submit: "开始",
    task: "任务",
    placeholder: "要完成什么？",
    noTask: "请写明要完成什么。",
    who: "由谁来做",
    nobody: "请选择由谁来做",
    agent: "智能体",
    crew: "团队",
    makeCrew: "创建团队",
    doers: { agent: "一个智能体", crew: "一个团队", plan: "替我规划" },
    effects: {
      agent: "将在看板上创建一张卡片，智能体随即开始处理。",
      crew: "将开始一次团队运行，由团队成员共同完成任务。",
      plan: "将开始一次行动。编排者把任务拆分为步骤，再由智能体完成。",
    },
    mission: "行动",
    crewRun: "团队运行",
    noRuns: "还没有行动或团队运行",
    noRunsDetail: "点击“开始工作”，把任务交给团队，或让 Studio 替你规划。",
  },
};
