import type { ComponentType } from "preact";
import type { Card, Event, MatchView, Update } from "../api/messages";
import type { Options } from "../api/tables";
import type { Draw } from "../replay/draw";

/** The seat's four commands, each answering the turn of the view that is on the screen. */
export interface Moves {
  play(cards: Partial<Pick<Card, "rank" | "special">>[]): void;
  pass(): void;
  challenge(targetSeat: number): void;
  claim(card: Card): void;
}

/** `moves` is absent for a spectator, in a replay, and while a move is on its way. */
export interface TableProps {
  view: MatchView;
  moves?: Moves;
}

export interface Reveal {
  verdict: string;
  tone: "good" | "bad";
  sentence: string;
  cards: Card[];
}

/** How one game is drawn and told. What may be done always comes from the view's prompt. */
export interface GameLook {
  title: string;
  tagline: string;
  emblem: Partial<Pick<Card, "rank" | "suit">>[];
  howToPlay: string[];
  seatCounts: number[];
  switches: { field: string; label: string }[];
  options(switchedOn: Record<string, boolean>): Options;
  Centre: ComponentType<TableProps>;
  SeatCards: ComponentType<{ view: MatchView; seat: number }>;
  Hand: ComponentType<TableProps>;
  advice(view: MatchView): string;
  tell(event: Event, view: MatchView): string | undefined;
  reveal(update: Update): Reveal | undefined;
  /** For the replay: what the chart shows, which updates to mark, and whether the deal is true. */
  measure: string;
  measured(view: MatchView): number[] | undefined;
  mark: string;
  isMarked(update: Update): boolean;
  isDealtBy(draw: Draw, seats: number, events: Event[]): boolean;
}

export function secretCards(event: Event): Card[] {
  return event.secrets.flatMap(({ value }) => (value.case === "cards" ? value.value.cards : []));
}
