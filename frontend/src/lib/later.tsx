import { type ComponentType, type ReactNode, useEffect } from "react";
import { createStore, useStore } from "./store";

/**
 * A component that only an action shows, such as a menu. It is fetched at the first sign of a person,
 * so that it neither delays the first screen nor their click.
 */
export function later<Props extends object>(load: () => Promise<ComponentType<Props>>): (props: Props) => ReactNode {
  const loaded = createStore<ComponentType<Props> | undefined>(undefined);
  const fetch = (): void => void load().then(loaded.set, console.warn);
  for (const sign of ["pointermove", "pointerdown", "keydown"])
    addEventListener(sign, fetch, { once: true, capture: true });
  // biome-ignore lint/correctness/noComponentHookFactories: like `lazy`, it is called once, at the top of a module
  return function Later(props) {
    const Loaded = useStore(loaded);
    useEffect(fetch, []);
    return Loaded && <Loaded {...props} />;
  };
}
