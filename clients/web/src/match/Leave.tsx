import { call, requestId, service } from "../api/client";
import { MatchStatus, type MatchView } from "../api/messages";
import { save, saved } from "../api/saved";
import { useAction } from "../hooks";
import { Problem } from "../parts";
import { go, links } from "../routes";

export function Leave({ view: { matchId, you, status, result } }: { view: MatchView }) {
  const { act, busy, problem } = useAction();
  async function leave(): Promise<void> {
    if (status === MatchStatus.PLAYING && !confirm("Leave? A bot will play on in your seat."))
      return;
    await call(service.leaveMatch, { matchId, requestId: requestId() }, saved(matchId).seatToken);
    save(matchId, { seatToken: "" });
    go(links.home);
  }
  if (!you || result) return null;
  return (
    <>
      <button type="button" class="plain" disabled={busy} onClick={() => act(leave)}>
        Leave the table
      </button>
      <Problem text={problem} />
    </>
  );
}
