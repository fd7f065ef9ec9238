// Translates the built-in templates and agent roles, which the server sends only in English.

import i18next from "i18next";
import type { Schemas } from "~/lib/api/client";

/** Returns the template with its texts in the current language, if it has a translation. */
export function translateTemplate(template: Schemas["Template"]): Schemas["Template"] {
  const translation: Partial<Schemas["Template"]> | undefined = i18next.getResource(
    i18next.language,
    "translation",
    `builtInTemplates.${template.id}`,
  );
  const steps: Record<string, string> = i18next.getResource(i18next.language, "translation", "builtInSteps") ?? {};
  const { workflow, isBuiltIn } = template;
  const translateLabel = (label: string): string => (isBuiltIn && steps[label]) || label;
  const tasks = workflow?.tasks.map((task) => ({ ...task, label: translateLabel(task.label) }));
  return { ...template, ...translation, workflow: workflow && tasks && { ...workflow, tasks } };
}

/** Returns an agent's role in the current language, if it is a built-in one. */
export function translatedRole({ roleLabel }: { roleLabel: string }): string {
  const roles: Record<string, string> = i18next.getResource(i18next.language, "translation", "builtInRoles") ?? {};
  return (Object.hasOwn(roles, roleLabel) && roles[roleLabel]) || roleLabel;
}
