import { Link } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";
import { Avatar } from "~/components/ui/Avatar";

interface Props {
  name: string;
  sessionKey: string;
  avatar: Pick<ComponentProps<typeof Avatar>, "emoji" | "color">;
  subtitle: ReactNode;
  corner: ReactNode;
  children: ReactNode;
}

/** A card for a working agent, linked to its session. */
export function WorkerCard({ name, sessionKey, avatar, subtitle, corner, children }: Props): ReactNode {
  return (
    <article aria-label={name} className="flex min-w-0 flex-col gap-2 rounded-lg border bg-card p-3">
      <div className="flex items-center gap-3">
        <Avatar emoji={avatar.emoji} color={avatar.color} />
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
