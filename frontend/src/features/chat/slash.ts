// Commands that are typed after a slash. Anything else that begins with one is an ordinary message.

export interface SlashCommand {
  name: string;
  about: string;
  /** What may follow the name, for the menu. */
  takes?: string;
  /** If that is one of a few words. */
  choices?: string[];
  /** False if it was not understood. Without this it is the agent's own, and is sent as a message. */
  run?: (argument: string) => unknown;
}

export interface Offer {
  text: string;
  hint?: string;
  /** Whether choosing it runs it, and does not only complete it. */
  isWhole: boolean;
}

export function commandIn(text: string, commands: SlashCommand[]): (() => unknown) | undefined {
  const [, name, argument = ""] = /^\/(\S+)(?:\s+([\s\S]*))?$/.exec(text.trim()) ?? [];
  const command = commands.find((known) => known.name === name?.toLowerCase());
  return command?.run && (command.takes || !argument) ? () => command.run?.(argument) : undefined;
}

export function offersFor(text: string, commands: SlashCommand[]): Offer[] {
  const [, name, argument] = /^\/([\w:.-]*)(?: (\S*))?$/.exec(text.toLowerCase()) ?? [];
  if (name === undefined) return [];
  if (argument === undefined) {
    return commands
      .filter((command) => command.name.toLowerCase().startsWith(name))
      .map(({ name, takes, about, choices, run }) => ({
        text: `/${name}`,
        hint: [takes, about].filter(Boolean).join(" · "),
        isWhole: !choices && !!run,
      }));
  }
  const choices = commands.find((command) => command.name === name)?.choices ?? [];
  const matching = choices
    .filter((choice) => choice.toLowerCase().includes(argument))
    .sort((a, b) => (argument ? a.length - b.length : 0));
  return matching.map((choice) => ({ text: `/${name} ${choice}`, isWhole: true }));
}
