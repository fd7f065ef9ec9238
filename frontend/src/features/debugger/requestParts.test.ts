import { expect, test } from "vitest";
import { readMessage, readTools } from "./requestParts";

test("a call and its result read the same in every provider's format", () => {
  const input = { path: "a" };
  const encoded = JSON.stringify(input);
  const calls = [
    { role: "assistant", content: null, tool_calls: [{ function: { name: "read", arguments: encoded } }] },
    { role: "assistant", content: [{ type: "tool_use", name: "read", input }] },
    { type: "function_call", name: "read", arguments: encoded },
    { role: "assistant", content: [{ toolUse: { name: "read", input } }, { cachePoint: {} }] },
  ];
  const results = [
    { role: "tool", content: "tide" },
    { role: "user", content: [{ type: "tool_result", content: [{ type: "text", text: "tide" }] }] },
    { type: "function_call_output", output: "tide" },
    { role: "user", content: [{ toolResult: { content: [{ text: "tide" }] } }] },
  ];
  for (const message of calls) {
    expect(readMessage(message)).toEqual({ role: "assistant", blocks: [{ kind: "call", name: "read", value: input }] });
  }
  for (const message of results) {
    expect(readMessage(message)).toEqual({ role: "tool", blocks: [{ kind: "result", value: "tide" }] });
  }
});

test("a tool's definition reads the same in every provider's format", () => {
  const schema = { properties: { path: { type: "string" } }, required: ["path"] };
  const formats = [
    [{ type: "function", function: { name: "read", parameters: schema } }],
    [{ name: "read", input_schema: schema }],
    [{ type: "function", name: "read", parameters: schema }],
    { tools: [{ toolSpec: { name: "read", inputSchema: { json: schema } } }] },
  ];
  const parameters = [{ name: "path", type: "string", description: "", isRequired: true }];
  for (const tools of formats) expect(readTools(tools)).toEqual([{ name: "read", description: "", parameters }]);
});

test("a block of an unknown kind is kept", () => {
  const audio = { type: "input_audio", data: "…" };
  expect(readMessage({ role: "user", content: [audio] }).blocks).toEqual([{ kind: "other", value: audio }]);
});
