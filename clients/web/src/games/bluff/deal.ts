import { type Event, Suit } from "../../api/messages";
import { type Draw, from1To } from "../../replay/draw";
import { secretCards } from "../game";
import { bodyOf } from "./telling";

const COPIES = [Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS, Suit.SPADES, Suit.CLUBS, Suit.DIAMONDS];

interface Card {
  rank: number;
  suit: number;
}

const sorted = (cards: Card[]) => [...cards].sort((a, b) => a.rank - b.rank || a.suit - b.suit);

/** As docs/draw.md specifies. */
export function deal(draw: Draw, seats: number) {
  const deck = from1To(13).flatMap((rank) =>
    COPIES.slice(0, seats).map((suit) => ({ rank, suit })),
  );
  const cards = draw.shuffled(sorted(deck), "deal");
  return {
    hands: from1To(seats).map((seat) => sorted(cards.slice(13 * (seat - 1), 13 * seat))),
    firstSeat: draw.choice(from1To(seats), "first_seat"),
    firstRank: draw.choice(from1To(13), "rank"),
  };
}

export function isDealtBy(draw: Draw, seats: number, events: Event[]): boolean {
  const { hands, firstSeat, firstRank } = deal(draw, seats);
  const bodies = events.map(bodyOf);
  const dealt = events.find((event) => bodyOf(event)?.case === "dealt");
  const spelt = (cards: Card[]) => cards.map(({ rank, suit }) => `${rank}/${suit}`).join();
  return (
    dealt !== undefined &&
    spelt(secretCards(dealt)) === spelt(hands.flat()) &&
    bodies.find((body) => body?.case === "dealt")?.value.firstSeat === firstSeat &&
    bodies.find((body) => body?.case === "rankCalled")?.value.rank === firstRank
  );
}
