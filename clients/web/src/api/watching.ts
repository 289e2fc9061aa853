import { type Timestamp, timestampMs } from "@bufbuild/protobuf/wkt";
import { bearer, pause, service, willPass } from "./client";
import type { MatchView, Update } from "./messages";

const SILENCE_MS = 40_000;
const EVENTS_TO_RECALL = 60;

export interface Watcher {
  /** `live` is false for an update from before the page was opened, or while it was away. */
  update(update: Update, live: boolean): void;
  view(view: MatchView): void;
  connected(connected: boolean): void;
}

let serverAheadMs = 0;

/** Deadlines count down by the server's clock, whatever this device's says. */
export function serverNow(): number {
  return Date.now() + serverAheadMs;
}

function noteTime(time?: Timestamp): void {
  if (time) serverAheadMs = timestampMs(time) - Date.now();
}

/** Follows a match to its end, through any number of broken connections. */
export async function watch(
  matchId: string,
  token: string | undefined,
  watcher: Watcher,
  stop: AbortSignal,
): Promise<void> {
  let afterVersion: number | undefined;
  while (!stop.aborted) {
    const attempt = new AbortController();
    const hangUp = () => attempt.abort();
    const options = { ...bearer(token), signal: attempt.signal };
    let silence = setTimeout(hangUp, SILENCE_MS);
    stop.addEventListener("abort", hangUp);
    try {
      // The view comes first, so that the table is drawn before the log has caught up.
      const { view, serverTime } = await service.getMatch({ matchId }, options);
      if (!view) return;
      noteTime(serverTime);
      watcher.view(view);
      watcher.connected(true);
      afterVersion ??= Math.max(view.version - EVENTS_TO_RECALL, 0);
      for await (const message of service.watchMatch({ matchId, afterVersion }, options)) {
        clearTimeout(silence);
        silence = setTimeout(hangUp, SILENCE_MS);
        noteTime(message.serverTime);
        if (message.kind.case !== "update" || !message.kind.value.view) continue;
        afterVersion = message.kind.value.view.version;
        watcher.view(message.kind.value.view);
        watcher.update(message.kind.value, afterVersion > view.version);
      }
      return;
    } catch (error) {
      if (!attempt.signal.aborted && !willPass(error)) throw error;
      if (!stop.aborted) watcher.connected(false);
    } finally {
      clearTimeout(silence);
      stop.removeEventListener("abort", hangUp);
    }
    await pause();
  }
}
