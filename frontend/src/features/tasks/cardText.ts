const MAX_TITLE = 120;

/** Splits a task into a card's title and description. The agent is given both, so no word may be lost. */
export function cardText(task: string): { title: string; description: string } {
  const text = task.trim();
  const [firstLine = ""] = text.split("\n");
  const characters = [...firstLine.trim()];
  if (characters.length > MAX_TITLE) return { title: `${characters.slice(0, MAX_TITLE).join("")}…`, description: text };
  return { title: characters.join(""), description: text.slice(firstLine.length).replace(/^\n+/, "") };
}
