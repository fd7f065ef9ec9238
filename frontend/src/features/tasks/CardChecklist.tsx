import { Delete02Icon } from "@hugeicons/core-free-icons";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button, IconButton } from "~/components/ui/Button";
import { Checkbox, FormError, submitHandler, TextField } from "~/components/ui/Fields";
import { offerUndo, reportFailure } from "~/components/ui/Toasts";
import { api, call, type Schemas } from "~/lib/api/client";
import { useForm } from "~/lib/form";
import { CardSection } from "./CardSection";
import type { Task } from "./queries";
import { useCardChange } from "./useCardChange";

type Item = Schemas["ChecklistItem"];

export function CardChecklist({ task: { id, checklist }, readOnly }: { task: Task; readOnly: boolean }): ReactNode {
  const { t } = useTranslation();
  const change = useCardChange(id);
  // A tick shows at once, and goes back if it is not saved.
  const [ticks, setTicks] = useState<{ item: number; done: boolean }[]>([]);
  const add = (text: string, headers?: Record<string, string>) =>
    call(api.POST("/api/tasks/{id}/checklist", { params: { path: { id } }, headers, body: { text } }));
  const setDone = (item: number, done: boolean) =>
    call(api.PATCH("/api/tasks/{id}/checklist/{item}", { params: { path: { id, item } }, body: { done } }));
  const form = useForm({
    draft: `checklist/${id}`,
    about: id,
    saved: { text: "" },
    save: ({ values, headers }) => add(values.text, headers),
  });

  const tick = async (item: number, done: boolean): Promise<void> => {
    const mine = { item, done };
    setTicks((all) => [...all, mine]);
    await Promise.allSettled([change.mutateAsync(() => setDone(item, done))]);
    setTicks((all) => all.filter((other) => other !== mine));
  };
  const restore = async ({ text, done }: Item): Promise<void> => {
    const restored = (await add(text)).task.checklist.at(-1);
    if (restored && done) await setDone(restored.id, true);
  };
  const remove = (item: Item): void =>
    change.mutate(async () => {
      await call(api.DELETE("/api/tasks/{id}/checklist/{item}", { params: { path: { id, item: item.id } } }));
      offerUndo(t("board.checklist.removed"), () =>
        restore(item).catch((error) => reportFailure(t("board.checklist.notRestored"), error)),
      );
    });

  if (readOnly && checklist.length === 0) return null;
  const done = checklist.filter((item) => item.done).length;
  return (
    <CardSection
      title={t("board.checklist.title")}
      aside={checklist.length > 0 && <span className="font-mono text-xs">{`${done}/${checklist.length}`}</span>}
    >
      <fieldset disabled={readOnly} className="min-w-0">
        {checklist.map((item) => (
          <div key={item.id} className="flex items-center justify-between gap-2">
            <Checkbox
              label={item.text}
              checked={ticks.findLast((tick) => tick.item === item.id)?.done ?? item.done}
              onChange={(done) => tick(item.id, done)}
            />
            {!readOnly && (
              <IconButton
                icon={Delete02Icon}
                label={t("board.remove", { name: item.text })}
                onClick={() => remove(item)}
              />
            )}
          </div>
        ))}
      </fieldset>
      {!readOnly && (
        <form className="flex gap-2" onSubmit={submitHandler(() => form.submit())}>
          <TextField
            required
            autoComplete="off"
            aria-label={t("board.checklist.new")}
            placeholder={t("board.checklist.new")}
            className="flex-1"
            {...form.bind("text")}
          />
          <Button type="submit" disabled={form.busy}>
            {t("board.checklist.add")}
          </Button>
        </form>
      )}
      <FormError>{(form.error ?? change.error)?.message}</FormError>
    </CardSection>
  );
}
