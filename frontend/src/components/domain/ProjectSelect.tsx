// The controls that choose a project. Someone who has no project sees none of them.

import type { ComponentProps, ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Labelled, Select } from "~/components/ui/Fields";
import { useProject, useProjectChoices } from "~/lib/projects";

interface Props extends Omit<ComponentProps<"select">, "value" | "onChange"> {
  /** Empty for none. */
  value: string | null | undefined;
  /** What the choice of no project is called. */
  noneLabel?: string;
  onChange: (id: string) => void;
}

/** For a toolbar, where it has no visible label. */
export function ProjectSelect({ value, noneLabel, onChange, children, ...rest }: Props): ReactNode {
  const { t } = useTranslation();
  const projects = useProjectChoices(value);
  if (projects.length === 0 && !value) return null;

  return (
    <Select
      aria-label={t("projects.one")}
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value)}
      {...rest}
    >
      <option value="">{noneLabel ?? t("projects.none")}</option>
      {children}
      {projects.map(({ id, name, archived }) => (
        <option key={id} value={id}>
          {archived ? t("projects.archivedName", { name }) : name}
        </option>
      ))}
    </Select>
  );
}

/** For a form. */
export function ProjectField(props: Props): ReactNode {
  const { t } = useTranslation();
  const project = useProject(props.value);
  if (useProjectChoices(props.value).length === 0 && !props.value) return null;

  return (
    <div className="grid grid-cols-1 gap-1">
      <Labelled label={t("projects.one")}>
        <ProjectSelect {...props} />
      </Labelled>
      {project && !project.folderExists && (
        <p className="wrap-anywhere text-warning text-xs">{t("projects.missingPath", { path: project.path })}</p>
      )}
    </div>
  );
}
