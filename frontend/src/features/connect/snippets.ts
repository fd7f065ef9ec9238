// What to give another program so that it reaches this Studio.

export const PROGRAMS = ["commandLine", "openai", "mcp", "mcpStdio"] as const;
export type Program = (typeof PROGRAMS)[number];

const TOKEN = "YOUR_TOKEN";

const mcpConfig = (server: object): string => JSON.stringify({ mcpServers: { "hermes-studio": server } }, null, 2);

/** `url` is Studio's address, with its base path and without a slash at the end. */
export function snippetFor(program: Program, url: string, needsToken: boolean): string {
  switch (program) {
    case "commandLine":
      return [
        `export STUDIO_URL=${url}`,
        ...(needsToken ? [`export STUDIO_TOKEN=${TOKEN}`] : []),
        'git diff | hermes-studio ask "Review this"',
      ].join("\n");
    case "openai":
      return [
        "from openai import OpenAI",
        "",
        `client = OpenAI(base_url="${url}/v1", api_key="${needsToken ? TOKEN : "none"}")`,
        'messages = [{"role": "user", "content": "Hello"}]',
        'reply = client.chat.completions.create(model="hermes", messages=messages)',
        "print(reply.choices[0].message.content)",
      ].join("\n");
    case "mcp":
      return mcpConfig({
        type: "http",
        url: `${url}/mcp`,
        headers: needsToken ? { Authorization: `Bearer ${TOKEN}` } : undefined,
      });
    case "mcpStdio":
      return mcpConfig({
        command: "hermes-studio",
        args: ["mcp"],
        env: { STUDIO_URL: url, STUDIO_TOKEN: needsToken ? TOKEN : undefined },
      });
  }
}
