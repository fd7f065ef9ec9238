import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Markdown } from "~/components/markdown/Markdown";
import { Card } from "~/components/ui/Card";
import { Disclosure } from "~/components/ui/Disclosure";
import { QueryState } from "~/components/ui/QueryState";
import { SectionHeader } from "~/components/ui/SectionHeader";
import { call, studioUrl } from "~/lib/api/client";
import { type ApiDocument, type Field, field, fieldsOf, type Operation } from "./openapi";

const DOCUMENT = "api/openapi.json";

async function fetchDocument() {
  const response = await fetch(studioUrl(DOCUMENT));
  return { response, data: response.ok ? ((await response.json()) as ApiDocument) : undefined };
}

function Fields({ fields }: { fields: Field[] }): ReactNode {
  return (
    <ul className="grid gap-1 border-line-subtle border-l pl-3 text-xs">
      {fields.map(({ name, type, description, fields: inner }) => (
        <li key={name + type} className="wrap-anywhere grid gap-1">
          <p>
            <code>{name}</code> <code className="text-muted">{type}</code> {description}
          </p>
          {inner.length > 0 && <Fields fields={inner} />}
        </li>
      ))}
    </ul>
  );
}

function Details({ document, operation }: { document: ApiDocument; operation: Operation }): ReactNode {
  const { t } = useTranslation();

  const body = (content: Operation["requestBody"]): Field[] =>
    Object.entries(content?.content ?? {}).flatMap(([type, { schema }]) =>
      type === "application/json" ? fieldsOf(document, schema) : [field(document, type, schema)],
    );

  const parts = {
    parameters: (operation.parameters ?? []).map(({ name, required, schema, description }) =>
      field(document, required ? name : `${name}?`, schema, description),
    ),
    request: body(operation.requestBody),
    reply: body(operation.responses["200"]),
  };

  return (
    <>
      {operation.description && <Markdown text={operation.description.replaceAll("\n", " ")} streaming={false} />}
      {(["parameters", "request", "reply"] as const).map(
        (part) =>
          parts[part].length > 0 && (
            <div key={part} className="grid gap-1">
              <h3 className="font-medium text-xs">{t(`reference.${part}`)}</h3>
              <Fields fields={parts[part]} />
            </div>
          ),
      )}
    </>
  );
}

function Routes({ document }: { document: ApiDocument }): ReactNode {
  const { t } = useTranslation();

  const routes = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, operation, tag: operation.tags[0] ?? "" })),
  );

  const row = ({ path, method, operation }: (typeof routes)[number]): ReactNode => {
    const summary = (
      <span className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-3 py-1">
        <code className="w-12 text-xs uppercase">{method}</code>
        <code className="wrap-anywhere text-text text-xs">{path}</code>
        <span className="text-xs sm:ml-auto">{operation.summary.replaceAll("`", "")}</span>
      </span>
    );
    return (
      <Disclosure key={method + path} summary={summary}>
        <Details document={document} operation={operation} />
      </Disclosure>
    );
  };

  return (
    <>
      <Markdown text={document.info.description} streaming={false} />
      <a href={DOCUMENT} download className="justify-self-start text-link underline">
        {t("reference.download")}
      </a>
      {[...new Set(routes.map((route) => route.tag))].sort().map((tag) => (
        <section key={tag} lang="en">
          <SectionHeader title={tag} />
          <Card padding="small">{routes.filter((route) => route.tag === tag).map(row)}</Card>
        </section>
      ))}
    </>
  );
}

export function ApiReference(): ReactNode {
  const query = useQuery({ queryKey: ["openapi"], queryFn: () => call(fetchDocument()) });
  return <QueryState query={query}>{(document) => <Routes document={document} />}</QueryState>;
}
