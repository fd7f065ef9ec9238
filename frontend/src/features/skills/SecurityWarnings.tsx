import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Schemas } from "~/lib/api/client";

const FLAGS = [
  "pipes_to_shell",
  "reads_credentials",
  "decodes_code",
  "uses_sudo",
  "deletes_files",
  "uses_network",
] as const;

export function SecurityWarnings({ security }: { security: Schemas["SkillSecurity"] }): ReactNode {
  const { t } = useTranslation();
  const found = FLAGS.filter((flag) => security.flags.includes(flag)).map((flag) => t(`skills.flags.${flag}`));
  return found.length > 0 && <p className="text-warning">{t("skills.warnings", { list: found.join(" · ") })}</p>;
}
