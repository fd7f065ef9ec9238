export const docs = {
  manual: { search: "Search the docs" },
  reference: { download: "OpenAPI document", parameters: "Parameters", request: "Body", reply: "Reply" },
} as const;
