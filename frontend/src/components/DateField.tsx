import { type ComponentProps, type ReactNode, useEffect, useRef } from "react";
import { TextField } from "./Fields";

interface Props extends Omit<ComponentProps<"input">, "value" | "onChange"> {
  type: "date" | "datetime-local";
  value: string;
  /** Hears only of a whole date, or of none. */
  onChange: (value: string) => void;
}

/** While a year is typed, the browser reports 2, 20 and 202 on the way to 2027. Writing any of those back would wipe it. */
export function DateField({ type, value, onChange, ...rest }: Props): ReactNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current && field.current !== document.activeElement) field.current.value = value;
  }, [value]);
  const report = (input: HTMLInputElement): void => {
    if (input.validity.valid && input.value !== value) onChange(input.value);
  };
  /** A year of two digits is of this century. */
  const finish = (input: HTMLInputElement): void => {
    if (!input.value.startsWith("00")) return;
    input.value = `20${input.value.slice(2)}`;
    report(input);
  };
  return (
    <TextField
      {...rest}
      ref={field}
      type={type}
      min={type === "date" ? "1000-01-01" : "1000-01-01T00:00"}
      max={type === "date" ? "9999-12-31" : "9999-12-31T23:59"}
      defaultValue={useRef(value).current}
      onChange={({ currentTarget }) => report(currentTarget)}
      onBlur={({ currentTarget }) => finish(currentTarget)}
      onKeyDown={({ key, currentTarget }) => key === "Enter" && finish(currentTarget)}
    />
  );
}
