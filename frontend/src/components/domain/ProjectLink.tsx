import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useProject } from "~/lib/projects";

export function ProjectLink({ id }: { id: string }): ReactNode {
  return (
    <Link to="/projects/$id" params={{ id }} className="wrap-anywhere text-link underline">
      {useProject(id)?.name ?? "…"}
    </Link>
  );
}
