export const rooms = {
  rooms: {
    title: "此对话中的智能体",
    several: "多个智能体…",
    change: "更改…",
    end: "改回单个智能体",
    about:
      "请选择 2 到 {{limit}} 个。你或其他智能体用 @ 提及谁，谁就回答。未提及任何人的消息会交给上一个回答的智能体。",
    mention: "提及 {{name}}",
    mentions: "智能体和文件",
    placeholder: "用 @ 提及智能体，或用 @all 提及所有人",
    mentionedBy: "由 {{name}} 提及",
    stopped: "一条消息已引出 {{limit}} 个轮次，到此为止",
    stoppedDetail: "如需继续，请提及 {{names}}。",
  },
};
