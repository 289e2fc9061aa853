import { useEffect } from "preact/hooks";
import { call, service } from "../api/client";
import { MatchStatus } from "../api/messages";
import { tokenFor } from "../api/saved";
import { useLoaded } from "../hooks";
import { Lobby } from "../match/Lobby";
import { Waiting } from "../parts";
import { links } from "../routes";

/** What a join link opens: the lobby, before sitting down. */
export function Invitation({ code }: { code: string }) {
  const { value, problem } = useLoaded(() => call(service.getMatch, { joinCode: code }), code);
  const view = value?.view;
  const enter = () => view && location.replace(links.match(view.matchId));
  const nothingToJoin = view && (view.status !== MatchStatus.LOBBY || tokenFor(view.matchId));
  useEffect(() => {
    if (nothingToJoin) enter();
  });
  if (!view || nothingToJoin) return <Waiting problem={problem} />;
  return <Lobby view={view} invitedBy={code} onSeatChange={enter} />;
}
