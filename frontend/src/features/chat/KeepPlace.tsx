import { Component, type ReactNode, type RefObject } from "react";

interface Props {
  scroller: RefObject<HTMLElement | null>;
  /** Changes when turns are added or dropped above. */
  first: string | undefined;
  children: ReactNode;
}

type Place = { turn: Element; top: number } | null;

/**
 * Holds what is in view still while the list changes above it. Browsers do that by themselves, except
 * Safari, and except at the very top. Only a class can measure just before an update.
 */
export class KeepPlace extends Component<Props> {
  override getSnapshotBeforeUpdate(before: Props): Place {
    const scroller = this.props.scroller.current;
    if (!scroller || before.first === this.props.first) return null;
    const edge = scroller.getBoundingClientRect().top;
    const turn = [...scroller.querySelectorAll("article")].find((turn) => turn.getBoundingClientRect().bottom > edge);
    return turn ? { turn, top: turn.getBoundingClientRect().top } : null;
  }

  override componentDidUpdate(_: Props, __: unknown, place: Place): void {
    const moved = place?.turn.isConnected && place.turn.getBoundingClientRect().top - place.top;
    if (moved) this.props.scroller.current?.scrollBy(0, moved);
  }

  override render(): ReactNode {
    return this.props.children;
  }
}
