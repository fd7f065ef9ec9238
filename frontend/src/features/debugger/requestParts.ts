// Reads the parts of a model call, in the formats of OpenAI's Chat and Responses APIs, Anthropic and Bedrock.

import { isRecord } from "~/lib/json";

export type Block =
  | { kind: "text" | "reasoning"; text: string }
  | { kind: "call"; name: string; value: unknown }
  | { kind: "result" | "other"; value: unknown }
  | { kind: "image" };

export interface Message {
  role: string;
  blocks: Block[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  parameters: { name: string; type: string; description: string; isRequired: boolean }[];
}

const fieldsOf = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});
const textOf = (value: unknown): string => (typeof value === "string" ? value : "");
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Arguments and results are usually JSON objects inside a string. */
function unwrapped(value: unknown): unknown {
  try {
    const parsed: unknown = typeof value === "string" ? JSON.parse(value) : value;
    return isRecord(parsed) ? parsed : value;
  } catch {
    return value;
  }
}

function call(name: unknown, values: unknown): Block[] {
  return [{ kind: "call", name: textOf(name), value: unwrapped(values ?? {}) }];
}

function results(content: unknown): Block[] {
  const blocks = blocksOf(content);
  if (blocks.length === 0) return [{ kind: "result", value: "" }];
  return blocks.map((block) => (block.kind === "text" ? { kind: "result", value: unwrapped(block.text) } : block));
}

function reasoning(text: unknown): Block[] {
  return [{ kind: "reasoning", text: textOf(text) }];
}

function blocksOf(content: unknown): Block[] {
  if (Array.isArray(content)) return content.flatMap(blocksOf);
  if (typeof content === "string") return content ? [{ kind: "text", text: content }] : [];
  if (!isRecord(content)) return content == null ? [] : [{ kind: "other", value: content }];

  const { type, toolUse, toolResult, reasoningContent } = content;
  if (type === "tool_use") return call(content.name, content.input);
  if (type === "function_call") return call(content.name, content.arguments);
  if (isRecord(content.function)) return call(content.function.name, content.function.arguments);
  if (isRecord(toolUse)) return call(toolUse.name, toolUse.input);
  if (type === "tool_result") return results(content.content);
  if (type === "function_call_output") return results(content.output);
  if (isRecord(toolResult)) return results(toolResult.content);
  if (type === "thinking" || type === "redacted_thinking") return reasoning(content.thinking);
  if (type === "reasoning")
    return reasoning(
      listOf(content.summary)
        .map((part) => fieldsOf(part).text)
        .join("\n\n"),
    );
  if (isRecord(reasoningContent)) return reasoning(fieldsOf(reasoningContent.reasoningText).text);
  if (textOf(type).includes("image") || "image" in content) return [{ kind: "image" }];
  if (typeof content.text === "string") return blocksOf(content.text);
  if ("json" in content) return [{ kind: "result", value: content.json }];
  return "cachePoint" in content ? [] : [{ kind: "other", value: content }];
}

/** Also reads a system prompt, which may be a text or a list of blocks. */
export function readMessage(part: unknown): Message {
  const { role, content, tool_calls: calls, reasoning_content: thoughts } = fieldsOf(part);
  if (role === "tool") return { role, blocks: results(content) };
  const hasRole = typeof role === "string";
  const blocks = hasRole ? [...(thoughts ? reasoning(thoughts) : []), ...blocksOf([content, calls])] : blocksOf(part);
  // Anthropic and Bedrock send a tool's result as the user's message.
  if (blocks.length > 0 && blocks.every(({ kind }) => kind === "result")) return { role: "tool", blocks };
  return { role: hasRole ? role : "assistant", blocks };
}

export function readTools(part: unknown): ToolDefinition[] {
  return listOf(isRecord(part) ? part.tools : part).flatMap((entry) => {
    const outer = fieldsOf(entry);
    if ("cachePoint" in outer) return [];
    const tool = fieldsOf(outer.function ?? outer.toolSpec ?? outer);
    const schema = fieldsOf(tool.parameters ?? tool.input_schema ?? fieldsOf(tool.inputSchema).json);
    const parameters = Object.entries(fieldsOf(schema.properties)).map(([name, property]) => {
      const { type, enum: choices, description } = fieldsOf(property);
      return {
        name,
        type: [choices ?? type ?? []].flat().join(" | "),
        description: textOf(description),
        isRequired: listOf(schema.required).includes(name),
      };
    });
    return { name: textOf(tool.name ?? tool.type), description: textOf(tool.description), parameters };
  });
}
