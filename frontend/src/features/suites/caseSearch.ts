/** Fewer cases than this need no search field. */
export const SEARCHED_FROM = 10;

export function casesNamed<Case extends { name: string }>(cases: Case[], search: string): Case[] {
  const words = search.toLowerCase().split(/\s+/);
  return cases.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
}
