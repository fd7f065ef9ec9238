/**
 * Stops Enter and Escape from triggering anything else when they end a composition in an input method. Safari signals
 * that only with key code 229.
 */
export function ignoreCompositionKeys(): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    if (!(event.isComposing || event.keyCode === 229) || !["Enter", "Escape"].includes(event.key)) return;
    event.stopImmediatePropagation();
    if (!event.isComposing) event.preventDefault();
  };
  addEventListener("keydown", onKeyDown, true);
}
