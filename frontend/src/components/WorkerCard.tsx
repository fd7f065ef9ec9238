import { Link } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { Avatar } from "./Avatar";

interface Props {
  name: string;
  sessionKey: string;
  looks: Pick<ComponentProps<typeof Avatar>, "emoji" | "color">;
  subtitle: ReactNode;
  corner: ReactNode;
  children: ReactNode;
}

/** An agent at work, which leads to its session. */
export function WorkerCard({ name, sessionKey, looks, subtitle, corner, children }: Props): ReactNode {
  return (
    <article aria-label={name} className="flex min-w-0 flex-col gap-2 rounded-lg border bg-card p-3">
      <div className="flex items-center gap-3">
        <Avatar emoji={looks.emoji} color={looks.color} />
        <div className="min-w-0 flex-1">
          <Link
            to="/chat/$sessionKey"
            params={{ sessionKey }}
            className="block truncate font-heading font-semibold underline"
          >
            {name}
          </Link>
          {subtitle}
        </div>
        {corner}
      </div>
      {children}
    </article>
  );
}
