import { useEffect } from "preact/hooks";
import { UNREACHABLE } from "./api/trouble";
import { loadCatalogue } from "./games";
import { useLoaded } from "./hooks";
import { MatchPage } from "./match/MatchPage";
import { Waiting } from "./parts";
import { ReplayPage } from "./replay/ReplayPage";
import type { Route } from "./routes";
import { useSite } from "./site";

/** A match or its replay, which are the pages that the element has too. */
export function TablePage({ page, subject, version, seenBy }: Route) {
  const { value: catalogue, problem } = useCatalogue();
  useOriginHint(problem);
  if (!catalogue) return <Waiting problem={problem} />;
  if (page === "replay")
    return (
      <ReplayPage
        matchId={subject}
        version={version}
        seenBy={seenBy}
        mayCreate={catalogue.mayCreate}
      />
    );
  return <MatchPage matchId={subject} mayCreate={catalogue.mayCreate} />;
}

/** A browser does not tell a page that its origin was refused, so its author must be told to look. */
function useOriginHint(problem?: string): void {
  const { embedded } = useSite();
  useEffect(() => {
    if (embedded && problem === UNREACHABLE)
      console.warn(`${problem} If it is running, start it with --cors-origin ${location.origin}`);
  }, [problem]);
}

export function useCatalogue() {
  const { client } = useSite();
  return useLoaded(() => loadCatalogue(client), client);
}
