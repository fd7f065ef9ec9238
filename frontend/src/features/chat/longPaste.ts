// A long paste becomes an attachment, so that the message around it stays readable.

const MAX_CHARACTERS = 4000;
const MAX_LINES = 60;

export function isLongPaste(text: string): boolean {
  return text.length > MAX_CHARACTERS || text.trimEnd().split("\n").length > MAX_LINES;
}

export function isPastedFile({ name }: File): boolean {
  return /^pasted-text(-\d+)?\.txt$/.test(name);
}

export function pastedFile(text: string, others: File[]): File {
  let name = "pasted-text.txt";
  for (let number = 2; others.some((file) => file.name === name); number += 1) name = `pasted-text-${number}.txt`;
  return new File([text], name, { type: "text/plain" });
}
