import { Delete02Icon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { AdminsOnly } from "~/components/domain/RoleGates";
import { IconButton } from "~/components/ui/Button";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call } from "~/lib/api/client";
import { translateTemplate } from "~/lib/builtInTranslations";
import { CATEGORIES, type Template, templatesQuery } from "./queries";

function TemplateCard({ template, onChoose }: { template: Template; onChoose: () => void }): ReactNode {
  const { t } = useTranslation();
  const [deleting, setDeleting] = useState(false);
  const { id, icon, name, description, category, defaultMembers, isBuiltIn } = template;

  return (
    <div className="relative min-w-0">
      <button
        type="button"
        onClick={onChoose}
        className="flex size-full flex-col gap-1 rounded-lg border bg-card p-4 text-left hover:border-muted"
      >
        <span className="w-full truncate pr-6 font-heading font-semibold">{`${icon} ${name}`}</span>
        <span className="wrap-anywhere line-clamp-2 text-muted">{description}</span>
        <span className="mt-auto flex w-full gap-3 pt-1 text-muted text-xs">
          <span className="min-w-0 flex-1 truncate capitalize">
            {defaultMembers.map((member) => member.persona).join(", ")}
          </span>
          {t(`crews.categories.${category}`)}
        </span>
      </button>
      {!isBuiltIn && (
        <AdminsOnly>
          <IconButton
            icon={Delete02Icon}
            label={t("crews.deleteTemplate", { name })}
            className="absolute top-2 right-2"
            onClick={() => setDeleting(true)}
          />
        </AdminsOnly>
      )}
      {deleting && (
        <ConfirmDialog
          label={t("crews.deleteTemplate", { name })}
          action={t("common.delete")}
          effect={t("crews.deleteTemplateEffect")}
          run={() => call(api.DELETE("/api/crews/templates/{id}", { params: { path: { id } } }))}
          onClose={() => setDeleting(false)}
        />
      )}
    </div>
  );
}

export function TemplateGallery({ onChoose }: { onChoose: (template: Template) => void }): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState<Template["category"] | "all">("all");
  const choices = (["all", ...CATEGORIES] as const).map((name) => [name, t(`crews.categories.${name}`)] as const);

  const cards = (templates: Template[]): ReactNode =>
    CATEGORIES.filter((category) => shown === "all" || shown === category)
      .flatMap((category) => templates.filter((template) => template.category === category))
      .map(translateTemplate)
      .map((template) => <TemplateCard key={template.id} template={template} onChoose={() => onChoose(template)} />);

  return (
    <section className="mt-4">
      <SectionHeader title={t("crews.templates")} />
      <div className="mb-3 flex">
        <SegmentedControl label={t("crews.fields.category")} choices={choices} value={shown} onChange={setShown} />
      </div>
      <QueryState query={useQuery(templatesQuery)}>
        {(templates) => <div className="grid grid-cols-1 gap-3 md:grid-cols-2 xl:grid-cols-3">{cards(templates)}</div>}
      </QueryState>
    </section>
  );
}
