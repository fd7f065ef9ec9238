export const inbox = {
  inbox: {
    needsYou: "Needs you",
    empty: "Nothing needs you",
    emptyDetail: "Approvals and questions from every chat come here, and so do plans to review.",
    running: "Running now",
    watch: "Watch live",
    today: "Spent today",
    moreFigures: "More figures",
    noAnswers: "No answers yet",
    noAnswersDetail: "Approvals and questions are listed here once they are answered.",
  },
} as const;
