import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useState } from "react";
import { useTranslation } from "react-i18next";
import { TextEditor } from "~/components/editor/TextEditor";
import { QueryState } from "~/components/ui/QueryState";
import { SegmentedControl } from "~/components/ui/SegmentedControl";
import { api, call } from "~/lib/api/client";
import { refetchOn } from "~/lib/api/queries";
import { usePerson } from "~/lib/people";

const FILES = ["user", "notes"] as const;
const PATHS = { user: "USER.md", notes: "MEMORY.md" };

function OwnFile({ file }: { file: (typeof FILES)[number] }): ReactNode {
  const { id } = usePerson();
  const params = { path: { file } };
  const query = useQuery({
    queryKey: ["own memory", file],
    queryFn: () => call(api.GET("/api/me/memory/{file}", { params })),
    staleTime: 0,
    meta: refetchOn("run.completed", "revision."),
  });
  const write = async (content: string, version: string): Promise<string> =>
    (await call(api.PUT("/api/me/memory/{file}", { params, body: { content, version } }))).version ?? "";
  return (
    <QueryState query={query}>
      {({ content, version }) => (
        <TextEditor
          id={`own-memory/${id}/${file}`}
          path={PATHS[file]}
          stored={{ content, version: version ?? "" }}
          write={write}
          reload={query.refetch}
        />
      )}
    </QueryState>
  );
}

/** The two files in which the agent keeps what it learns from the signed-in person's turns. */
export function OwnMemory(): ReactNode {
  const { t } = useTranslation();
  const [file, setFile] = useState<(typeof FILES)[number]>("user");
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2 border-line-subtle border-b p-2">
        <SegmentedControl
          label={t("ownMemory.title")}
          choices={FILES.map((id) => [id, t(`ownMemory.files.${id}`)] as const)}
          value={file}
          onChange={setFile}
        />
        <p className="text-muted text-xs">{t("ownMemory.lead")}</p>
      </div>
      <OwnFile key={file} file={file} />
    </>
  );
}
