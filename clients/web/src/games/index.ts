import type { MatchView } from "../api/messages";
import { bluff } from "./bluff";
import { bluffit } from "./bluffit";
import type { GameLook } from "./game";

export const GAMES = { bluff, bluffit } satisfies Record<string, GameLook>;

export function gameOf(view: MatchView): GameLook {
  return GAMES[view.options?.game.case ?? "bluff"];
}
