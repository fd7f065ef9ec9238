// What a diff cannot show about a changed file, in words.

import i18next from "i18next";
import { formatSize } from "~/lib/format";
import type { ChangedFile } from "./changeList";

const isExecutable = (mode: string): boolean => (Number.parseInt(mode, 8) & 0o100) !== 0;

function modeFact({ before, after }: ChangedFile): string | false {
  if (!before || !after || before.isLink || after.isLink || before.mode === after.mode) return false;
  const modes = { before: before.mode, after: after.mode };
  if (isExecutable(before.mode) === isExecutable(after.mode)) return i18next.t("changes.facts.mode", modes);
  return i18next.t(isExecutable(after.mode) ? "changes.facts.executable" : "changes.facts.notExecutable", modes);
}

function linkFact({ before, after }: ChangedFile): string | false {
  if (before && after && before.isLink !== after.isLink) {
    return i18next.t(after.isLink ? "changes.facts.becameLink" : "changes.facts.wasLink");
  }
  return !!(before ?? after)?.isLink && i18next.t("changes.facts.link");
}

export function isKept({ before, after }: ChangedFile): boolean {
  return before?.kept !== false && after?.kept !== false;
}

export function fileFacts(file: ChangedFile): string[] {
  const sides = [file.before, file.after].filter((side) => side != null);
  const sizes = sides.map(({ size }) => formatSize(size)).join(" → ");
  return [
    !!file.from && i18next.t("changes.facts.renamed", { path: file.from }),
    modeFact(file),
    linkFact(file),
    file.binary && i18next.t("changes.facts.binary", { sizes }),
    sides.length > 0 && sides.every(({ size }) => size === 0) && i18next.t("changes.facts.empty"),
    !isKept(file) && i18next.t("changes.facts.notKept", { sizes }),
    file.uncertain && i18next.t("changes.facts.uncertain"),
    file.mixed && i18next.t("changes.facts.mixed"),
  ].filter((fact) => fact !== false);
}
