import i18next from "i18next";
import type { Schemas } from "./api";

/** The server has the built-in templates in English. Other languages bring their own words. */
export function localised(template: Schemas["Template"]): Schemas["Template"] {
  const words: Partial<Schemas["Template"]> | undefined = i18next.getResource(
    i18next.language,
    "translation",
    `builtInTemplates.${template.id}`,
  );
  const steps: Record<string, string> = i18next.getResource(i18next.language, "translation", "builtInSteps") ?? {};
  const { workflow, isBuiltIn } = template;
  const tasks = workflow?.tasks.map((task) => ({ ...task, label: (isBuiltIn && steps[task.label]) || task.label }));
  return { ...template, ...words, workflow: workflow && tasks && { ...workflow, tasks } };
}

/** The same for the role of a built-in agent. */
export function roleOf({ roleLabel }: { roleLabel: string }): string {
  const roles: Record<string, string> = i18next.getResource(i18next.language, "translation", "builtInRoles") ?? {};
  return (Object.hasOwn(roles, roleLabel) && roles[roleLabel]) || roleLabel;
}
