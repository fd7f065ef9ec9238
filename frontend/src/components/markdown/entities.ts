/** Replaces `&amp;` and its like with the characters that they stand for. */
export function unescaped(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<p>${entity}`, "text/html").body.textContent,
  );
}
