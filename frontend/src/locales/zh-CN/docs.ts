export const docs = {
  manual: { search: "搜索文档（英文）" },
  reference: { download: "OpenAPI 文档", parameters: "参数", request: "请求体", reply: "响应" },
};
