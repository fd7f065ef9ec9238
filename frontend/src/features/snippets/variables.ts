// A snippet's variables, which are written `{{name}}`.

const VARIABLE = /\{\{ *([\p{L}\p{N}_][\p{L}\p{M}\p{N}_ -]{0,60}?) *\}\}/gu;

/** Each name once, in the order of the text. */
export function variablesIn(text: string): string[] {
  return [...new Set([...text.matchAll(VARIABLE)].map(([, name = ""]) => name))];
}

export function filledIn(text: string, valueFor: (name: string) => string): string {
  return text.replace(VARIABLE, (_, name: string) => valueFor(name));
}
