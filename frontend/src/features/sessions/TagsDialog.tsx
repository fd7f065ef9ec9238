import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/ui/Button";
import { Dialog } from "~/components/ui/Dialog";
import { FormError, submitHandler, TextField } from "~/components/ui/Fields";
import { changeSessions } from "./bulk";
import { type Session, tagsQuery } from "./queries";

const isSameTag = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

/** Each change is saved at once and names one tag, so it cannot overwrite a change made elsewhere. */
export function TagsDialog({ sessions, onClose }: { sessions: Session[]; onClose: () => void }): ReactNode {
  const { t } = useTranslation();
  const known = useQuery(tagsQuery).data ?? [];
  const [typed, setTyped] = useState("");
  const [changed, setChanged] = useState<ReadonlyMap<string, boolean>>(new Map());

  const change = useMutation({
    scope: { id: "tags" },
    mutationFn: ([tag, isOn]: [string, boolean]) => changeSessions(sessions, isOn ? "add_tag" : "remove_tag", tag),
    onError: (_, [tag]) => setChanged((now) => new Map([...now].filter(([name]) => name !== tag))),
  });

  const setTag = (tag: string, isOn: boolean): void => {
    setChanged(new Map([...changed, [tag, isOn]]));
    change.mutate([tag, isOn]);
  };

  const names = [...known.map(({ name }) => name), ...changed.keys()]
    .filter((name, index, all) => all.findIndex((other) => isSameTag(other, name)) === index)
    .sort((a, b) => a.localeCompare(b));
  const name = typed.trim();

  const add = (): void => {
    if (name) setTag(names.find((other) => isSameTag(other, name)) ?? name, true);
    setTyped("");
  };

  const row = (tag: string): ReactNode => {
    const holders = sessions.filter(({ tags }) => tags.some((own) => isSameTag(own, tag))).length;
    const isOn = changed.get(tag) ?? holders === sessions.length;
    return (
      <label key={tag} className="wrap-anywhere flex min-h-8 items-center gap-2">
        <input
          ref={(box) => {
            if (box) box.indeterminate = !changed.has(tag) && !isOn && holders > 0;
          }}
          type="checkbox"
          className="size-4 shrink-0 accent-accent"
          checked={isOn}
          onChange={() => setTag(tag, !isOn)}
        />
        {tag}
      </label>
    );
  };

  const title = t("tags.title", { count: sessions.length });

  return (
    <Dialog label={title} onClose={onClose}>
      <form className="grid grid-cols-1 gap-3 p-6" onSubmit={submitHandler(add)}>
        <h2 className="font-heading font-semibold text-base">{title}</h2>
        <div className="flex gap-2">
          <TextField
            aria-label={t("tags.findOrAdd")}
            placeholder={t("tags.findOrAdd")}
            autoComplete="off"
            className="flex-1"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" disabled={!name}>
            {t("tags.add")}
          </Button>
        </div>
        <div className="-m-1 max-h-64 overflow-y-auto p-1">
          {names.filter((tag) => tag.toLowerCase().includes(name.toLowerCase())).map(row)}
          {names.length === 0 && <p className="text-muted">{t("tags.none")}</p>}
        </div>
        <FormError>{change.error?.message}</FormError>
        <Button variant="primary" className="justify-self-end" onClick={onClose}>
          {t("common.close")}
        </Button>
      </form>
    </Dialog>
  );
}
