import i18next from "i18next";
import { STATUSES } from "./queries";

/** A status that only a newer Hermes has keeps its own name. */
export function statusName(status: string): string {
  const known = STATUSES.find((name) => name === status);
  return known ? i18next.t(`hermesBoards.statuses.${known}`) : status;
}
