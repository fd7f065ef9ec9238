import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { TextField } from "./Fields";

interface Props extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  type: "date" | "datetime-local";
  value: string;
  /** Called only with a complete date or an empty value. */
  onChange: (value: string) => void;
}

/**
 * An uncontrolled date input. While the user types 2027 the browser reports 2, 20 and 202, and writing any of those
 * back would clear the field.
 */
export function DateField({ type, value, onChange, ...rest }: Props): ReactNode {
  const field = useRef<HTMLInputElement>(null);

  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = value;
  }, [value]);

  const emitIfValid = (input: HTMLInputElement): void => {
    if (input.validity.valid && input.value !== value) onChange(input.value);
  };

  /** Reads a two-digit year as 20xx. */
  const expandShortYear = (input: HTMLInputElement): void => {
    if (!input.value.startsWith("00")) return;
    input.value = `20${input.value.slice(2)}`;
    emitIfValid(input);
  };

  return (
    <TextField
      {...rest}
      ref={field}
      type={type}
      min={type === "date" ? "1000-01-01" : "1000-01-01T00:00"}
      max={type === "date" ? "9999-12-31" : "9999-12-31T23:59"}
      defaultValue={useRef(value).current}
      onChange={({ currentTarget }) => emitIfValid(currentTarget)}
      onBlur={({ currentTarget }) => expandShortYear(currentTarget)}
      onKeyDown={({ key, currentTarget }) => {
        if (key === "Enter") expandShortYear(currentTarget);
      }}
    />
  );
}
