import { type ReactNode, useId } from "react";

interface Props<T extends string> {
  label: string;
  /** Each choice with its name. */
  choices: readonly (readonly [T, string])[];
  value: T;
  onChange: (value: T) => void;
}

/** A few radio buttons, side by side. */
export function SegmentedControl<T extends string>({ label, choices, value, onChange }: Props<T>): ReactNode {
  const name = useId();

  return (
    <div role="radiogroup" aria-label={label} className="flex max-w-full flex-wrap gap-0.5 rounded-lg border p-0.5">
      {choices.map(([choice, text]) => (
        <label
          key={choice}
          className="relative flex h-7 items-center rounded-md px-3 text-muted outline-focus hover:text-text has-checked:bg-active has-checked:text-text has-focus-visible:outline-2 pointer-coarse:h-9"
        >
          <input
            type="radio"
            name={name}
            checked={choice === value}
            onChange={() => onChange(choice)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {text}
        </label>
      ))}
    </div>
  );
}
