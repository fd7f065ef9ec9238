// Commands that are typed after a slash. Anything else that begins with one is an ordinary message.

export interface SlashCommand {
  name: string;
  description: string;
  /** What may follow the name, for the menu. */
  argumentHint?: string;
  /** The allowed arguments, if there is a fixed list. */
  choices?: string[];
  /**
   * Returns false to leave the message box as it is, such as for an invalid argument.
   * A command without `run` belongs to the agent, and is sent as a message.
   */
  run?: (argument: string) => unknown;
  kind?: "skill" | "snippet";
}

export interface Suggestion {
  text: string;
  hint?: string;
  /** Choosing it runs the command at once. Otherwise it only completes the text. */
  runsAtOnce: boolean;
  kind?: SlashCommand["kind"];
}

export function commandIn(text: string, commands: SlashCommand[]): (() => unknown) | undefined {
  const [, name, argument = ""] = /^\/(\S+)(?:\s+([\s\S]*))?$/.exec(text.trim()) ?? [];
  const command = commands.find((known) => known.name === name?.toLowerCase());
  return command?.run && (command.argumentHint || !argument) ? () => command.run?.(argument) : undefined;
}

export function beginsWithSkill(text: string, commands: SlashCommand[]): boolean {
  const name = /^\/(\S+)/.exec(text.trim())?.[1]?.toLowerCase();
  return commands.find((known) => known.name === name)?.kind === "skill";
}

/** The whole name first, then names that begin with it, then skills and snippets that have it anywhere in theirs. */
function commandsNamed(typed: string, commands: SlashCommand[]): SlashCommand[] {
  const named = (fits: (name: string) => boolean): SlashCommand[] =>
    commands.filter(({ name }) => fits(name.toLowerCase()));
  const inside = named((name) => name.includes(typed)).filter(({ kind }) => kind);
  return [...new Set([...named((name) => name === typed), ...named((name) => name.startsWith(typed)), ...inside])];
}

export function suggestionsFor(text: string, commands: SlashCommand[]): Suggestion[] {
  const [, name, argument] = /^\/([\p{L}\p{M}\p{N}_:.-]*)(?: (\S*))?$/u.exec(text.toLowerCase()) ?? [];
  if (name === undefined) return [];
  if (argument === undefined) {
    return commandsNamed(name, commands).map(({ name, argumentHint, description, choices, run, kind }) => ({
      text: `/${name}`,
      hint: [argumentHint, description].filter(Boolean).join(" · "),
      runsAtOnce: !choices && !!run,
      kind,
    }));
  }
  const choices = commands.find((command) => command.name === name)?.choices ?? [];
  const matching = choices
    .filter((choice) => choice.toLowerCase().includes(argument))
    .sort((a, b) => (argument ? a.length - b.length : 0));
  return matching.map((choice) => ({ text: `/${name} ${choice}`, runsAtOnce: true }));
}
