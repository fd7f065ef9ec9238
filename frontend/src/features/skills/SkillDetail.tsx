import { PuzzleIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { ConfirmDialog } from "~/components/domain/ConfirmDialog";
import { Markdown } from "~/components/markdown/Markdown";
import { Button } from "~/components/ui/Button";
import { EmptyState } from "~/components/ui/EmptyState";
import { Notice } from "~/components/ui/Notice";
import { QueryState } from "~/components/ui/QueryState";
import { SplitView, SplitViewRow } from "~/components/ui/SplitView";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { usePerson } from "~/lib/people";
import { type Skill, skillsQuery } from "./queries";
import { SecurityWarnings } from "./SecurityWarnings";
import { SkillSwitch } from "./SkillCard";

interface Props {
  profile?: string;
  id: string;
  /** Renders an editor for a file, given its path relative to the Hermes home. */
  editor: (path: string) => ReactNode;
  onRemoved: () => void;
}

function SkillFile({ profile, id: skillId, path }: { profile?: string; id: string; path: string }): ReactNode {
  const query = useQuery({
    queryKey: ["skill-file", profile, skillId, path],
    queryFn: () => call(api.GET("/api/skills/file", { params: { query: { profile, skillId, path } } })),
    meta: refetchOn("revision."),
  });
  return (
    <QueryState query={query}>
      {({ content }) => <pre className="wrap-anywhere overflow-y-auto whitespace-pre-wrap p-4 text-xs">{content}</pre>}
    </QueryState>
  );
}

function SkillView({ skill, profile, id, editor, onRemoved }: Props & { skill: Skill }): ReactNode {
  const { t } = useTranslation();
  const { isAdmin } = usePerson();
  const [file, setFile] = useState<string>();
  const [removing, setRemoving] = useState(false);

  const list = (
    <div className="wrap-anywhere grid grid-cols-1 gap-2 overflow-y-auto">
      <div className="grid grid-cols-1 gap-2 p-2">
        <h2 className="font-heading font-semibold text-base">{skill.name}</h2>
        <p className="text-muted">{skill.description}</p>
        {skill.problem && <Notice tone="error" title={t("skills.problem")} detail={skill.problem} />}
        <SecurityWarnings security={skill.security} />
        {skill.hash && (
          <p className="text-muted text-xs">
            {t("skills.origin", { source: skill.installedFrom ?? "", hash: skill.hash.slice(0, 12) })}
          </p>
        )}
        <div className="flex items-center justify-between gap-2">
          <SkillSwitch skill={skill} profile={profile} />
          {isAdmin && !skill.readOnly && (
            <Button variant="danger" onClick={() => setRemoving(true)}>
              {t("skills.uninstall")}
            </Button>
          )}
        </div>
        {isAdmin && skill.readOnly && (
          <p className="text-muted text-xs">{t("skills.readOnly", { folder: skill.sourcePath })}</p>
        )}
      </div>
      <div>
        <SplitViewRow label={t("skills.instructions")} current={!file} onClick={() => setFile("")} />
        {skill.files.map((path) => (
          <SplitViewRow key={path} label={path} current={path === file} onClick={() => setFile(path)} />
        ))}
      </div>
    </div>
  );

  return (
    <SplitView list={list} onBack={file !== undefined && (() => setFile(undefined))}>
      {!file && (
        <div className="overflow-y-auto p-4">
          <div className="max-w-chat">
            <Markdown text={skill.content} streaming={false} />
          </div>
        </div>
      )}
      {file &&
        (/\.md$/i.test(file) && !skill.readOnly && isAdmin ? (
          editor(`skills/${id}/${file}`)
        ) : (
          <SkillFile {...{ profile, id }} path={file} />
        ))}
      {removing && (
        <ConfirmDialog
          label={t("skills.uninstallNamed", { name: skill.name })}
          action={t("skills.uninstall")}
          effect={t("skills.uninstallEffect")}
          run={() =>
            call(api.POST("/api/skills/uninstall", { params: { query: { profile } }, body: { skillId: id } })).then(
              onRemoved,
            )
          }
          onClose={() => setRemoving(false)}
        />
      )}
    </SplitView>
  );
}

export function SkillDetail(props: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <QueryState query={useQuery(skillsQuery({ profile: props.profile, id: props.id }))}>
      {({ skills: [skill] }) =>
        skill ? <SkillView skill={skill} {...props} /> : <EmptyState icon={PuzzleIcon} title={t("skills.gone")} />
      }
    </QueryState>
  );
}
