import { PuzzleIcon } from "@hugeicons/core-free-icons";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { Button } from "~/components/Button";
import { ConfirmDialog } from "~/components/ConfirmDialog";
import { EmptyState } from "~/components/EmptyState";
import { Loaded } from "~/components/Loaded";
import { Markdown } from "~/components/markdown/Markdown";
import { Notice } from "~/components/Notice";
import { Split, SplitRow } from "~/components/Split";
import { api, call } from "~/lib/api";
import { following } from "~/lib/queries";
import { type Skill, skillsQuery } from "./queries";
import { SkillSwitch } from "./SkillCard";
import { Warnings } from "./Warnings";

interface Props {
  profile?: string;
  id: string;
  /** Given a file's path from the home. */
  editor: (path: string) => ReactNode;
  onRemoved: () => void;
}

function Script({ profile, id: skillId, path }: { profile?: string; id: string; path: string }): ReactNode {
  const query = useQuery({
    queryKey: ["skill-file", profile, skillId, path],
    queryFn: () => call(api.GET("/api/skills/file", { params: { query: { profile, skillId, path } } })),
    meta: following("revision."),
  });
  return (
    <Loaded query={query}>
      {({ content }) => <pre className="wrap-anywhere overflow-y-auto whitespace-pre-wrap p-4 text-xs">{content}</pre>}
    </Loaded>
  );
}

function Shown({ skill, profile, id, editor, onRemoved }: Props & { skill: Skill }): ReactNode {
  const [{ t }, [file, setFile], [removing, setRemoving]] = [useTranslation(), useState<string>(), useState(false)];
  const list = (
    <div className="wrap-anywhere grid grid-cols-1 gap-2 overflow-y-auto">
      <div className="grid grid-cols-1 gap-2 p-2">
        <h2 className="font-heading font-semibold text-base">{skill.name}</h2>
        <p className="text-muted">{skill.description}</p>
        {skill.problem && <Notice tone="error" title={t("skills.problem")} detail={skill.problem} />}
        <Warnings security={skill.security} />
        {skill.hash && (
          <p className="text-muted text-xs">
            {t("skills.origin", { source: skill.installedFrom ?? "", hash: skill.hash.slice(0, 12) })}
          </p>
        )}
        <div className="flex items-center justify-between gap-2">
          <SkillSwitch skill={skill} profile={profile} />
          {!skill.readOnly && (
            <Button look="danger" onClick={() => setRemoving(true)}>
              {t("skills.uninstall")}
            </Button>
          )}
        </div>
        {skill.readOnly && <p className="text-muted text-xs">{t("skills.readOnly", { folder: skill.sourcePath })}</p>}
      </div>
      <div>
        <SplitRow label={t("skills.instructions")} current={!file} onClick={() => setFile("")} />
        {skill.files.map((path) => (
          <SplitRow key={path} label={path} current={path === file} onClick={() => setFile(path)} />
        ))}
      </div>
    </div>
  );
  return (
    <Split list={list} onBack={file !== undefined && (() => setFile(undefined))}>
      {!file && (
        <div className="overflow-y-auto p-4">
          <div className="max-w-chat">
            <Markdown text={skill.content} growing={false} />
          </div>
        </div>
      )}
      {file &&
        (/\.md$/i.test(file) && !skill.readOnly ? (
          editor(`skills/${id}/${file}`)
        ) : (
          <Script {...{ profile, id }} path={file} />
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
    </Split>
  );
}

export function SkillDetail(props: Props): ReactNode {
  const { t } = useTranslation();
  return (
    <Loaded query={useQuery(skillsQuery({ profile: props.profile, id: props.id }))}>
      {({ skills: [skill] }) =>
        skill ? <Shown skill={skill} {...props} /> : <EmptyState icon={PuzzleIcon} title={t("skills.gone")} />
      }
    </Loaded>
  );
}
