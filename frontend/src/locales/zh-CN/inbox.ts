export const inbox = {
  inbox: {
    needsYou: "需要你处理",
    empty: "没有需要你处理的事项",
    emptyDetail: "所有对话中的审批和问题，以及待审阅的计划，都会出现在这里。",
    running: "正在运行",
    watch: "实时查看",
    today: "今日花费",
    moreFigures: "更多数据",
    noAnswers: "还没有答复",
    noAnswersDetail: "审批和问题得到答复后会列在这里。",
  },
};
