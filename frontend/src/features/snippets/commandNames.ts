/** Gives each snippet its name in the `/` menu. A name that is taken gets a number. */
export function withCommandNames<T extends { name: string }>(snippets: T[], taken: string[]): [string, T][] {
  const used = new Set(taken);
  return snippets.map((snippet) => {
    const plain =
      snippet.name
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}_]+/gu)
        ?.join("-") ?? "snippet";
    let name = plain;
    for (let number = 2; used.has(name); number += 1) name = `${plain}-${number}`;
    used.add(name);
    return [name, snippet];
  });
}
