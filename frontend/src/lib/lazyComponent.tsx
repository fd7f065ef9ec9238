import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "./store";

/**
 * Loads a component that appears only after an action, such as a menu. It is fetched at the first pointer or key event,
 * so it delays neither the first screen nor the click that shows it.
 */
export function lazyComponent<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): (props: Props) => ReactNode {
  const loaded = createStore<ComponentType<Props> | undefined>(undefined);
  const startLoading = (): void => void load().then(loaded.set, console.warn);
  for (const eventName of ["pointermove", "pointerdown", "keydown"]) {
    addEventListener(eventName, startLoading, { once: true, capture: true });
  }
  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, it is called once, at the top of a module
  return function LazyComponent(props) {
    const Component = useStore(loaded);
    useEffect(startLoading, []);
    return Component && <Component {...props} />;
  };
}
