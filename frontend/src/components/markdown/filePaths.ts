/** Takes off the place in a file that agents add to its path: `:12`, `:12:4`, `:12-20` or `#L12`. */
export function withoutLine(path: string): string {
  return path.replace(/(:\d+([:-]\d+)?|#L\d+(-L?\d+)?)$/, "");
}

/** Whether inline code is worth looking up as a file. Most of it is commands and names from a program. */
export function looksLikePath(code: string): boolean {
  const path = withoutLine(code);
  if (path.length > 300 || /[\n*?"<>|=;:$`{}]|^-|\(.*\)$|\/$| -/.test(path)) return false;
  return (
    /\.\p{L}[\p{L}\d]{0,11}$/u.test(path) || /^\S+\/\S+$/.test(path) || /^([A-Z][a-z]+file|LICENSE|README)$/.test(path)
  );
}
