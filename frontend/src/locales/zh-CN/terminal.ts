export const terminal = {
  terminal: {
    folder: "新终端的起始文件夹",
    chatFolder: "此对话的文件夹",
    "new": "打开终端",
    newTab: "新建终端",
    numbered: "终端 {{number}}",
    close: "关闭此终端？",
    closeNamed: "关闭{{name}}",
    closeEffect: "其中运行的程序将被结束。",
    empty: "没有打开的终端",
    emptyDetail: "终端是 Studio 所在机器上的 shell，离开页面后仍会继续运行。",
    hide: "隐藏终端",
    notOpened: "未能打开终端",
    reattaching: "正在重新连接…",
  },
};
