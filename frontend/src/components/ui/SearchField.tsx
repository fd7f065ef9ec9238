import type { ComponentProps, ReactNode } from "react";
import { TextField } from "./Fields";

type Props = Omit<ComponentProps<"input">, "onChange"> & { label: string; onChange?: (searchText: string) => void };

export function SearchField({ label, onChange, ...rest }: Props): ReactNode {
  return (
    <TextField
      type="search"
      aria-label={label}
      placeholder={label}
      onChange={({ target }) => onChange?.(target.value)}
      {...rest}
    />
  );
}
