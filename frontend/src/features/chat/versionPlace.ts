// Keeps a turn where it is on screen while another version of the chat takes this one's place.

interface Place {
  /** The version that is about to be shown. */
  sessionKey: string;
  /** The id of the turn before, which the versions share. Empty for a chat's first turn. */
  after: string;
  /** The `data-version-step` of the button that was pressed. Without one, the turn is being run again. */
  step?: string;
  /** From the top of the window. */
  top: number;
}

const MARGIN = 24;
let remembered: Place | undefined;

export function turnElement(runId: string): HTMLElement | null {
  return document.querySelector(`article[data-run="${runId}"]`);
}

function anchorIn(turn: Element, step: string | undefined): Element {
  return (step && turn.querySelector(`[data-version-step="${step}"]`)) || turn;
}

export function rememberPlace(sessionKey: string, runId: string, step?: string): void {
  const turn = turnElement(runId);
  if (!turn) return;
  remembered = {
    sessionKey,
    after: turn.dataset.after ?? "",
    step,
    top: anchorIn(turn, step).getBoundingClientRect().top,
  };
}

/** Call it before the version is painted. It returns how the version was reached, if its place was remembered. */
export function restorePlace(
  sessionKey: string,
  scroller: HTMLElement,
  content: HTMLElement,
): "switched" | "redone" | undefined {
  content.style.minHeight = "";
  if (remembered?.sessionKey !== sessionKey) return undefined;
  const { after, step, top } = remembered;
  remembered = undefined;
  const turn = content.querySelector(`article[data-after="${after}"]`);
  if (!turn) return undefined;

  const anchor = anchorIn(turn, step);
  // A long reply that is regenerated began above the view, where its replacement would not be seen.
  const wanted = step ? top : Math.max(top, scroller.getBoundingClientRect().top + MARGIN);
  const scrollTop = Math.max(0, scroller.scrollTop + anchor.getBoundingClientRect().top - wanted);
  // A shorter version would otherwise slide down to the end of the view. Sticking to the end stops one pixel short.
  if (scrollTop > 0) content.style.minHeight = `${scrollTop + scroller.clientHeight + 1}px`;
  scroller.scrollTop = scrollTop;
  if (step && anchor instanceof HTMLElement) anchor.focus({ preventScroll: true });
  return step ? "switched" : "redone";
}
