import type { BluffitView, Event, MatchView, Update } from "../../api/messages";
import { cardWords, listed, nameOf } from "../../words";
import { type Reveal, secretCards } from "../game";

export function tableOf({ game }: MatchView): BluffitView | undefined {
  return game.case === "bluffit" ? game.value : undefined;
}

export function bodyOf({ body }: Event) {
  return body.case === "bluffit" ? body.value.kind : undefined;
}

export function tell(event: Event, view: MatchView): string | undefined {
  const body = bodyOf(event);
  switch (body?.case) {
    case "roundOpened":
      return `Round ${body.value.round} is for ${listed(body.value.scoringCards.map(cardWords))}.`;
    case "cardPlayed": {
      const [card] = secretCards(event);
      return `${nameOf(view, body.value.seat)} lays ${card ? `the ${cardWords(card)}` : "a card"}.`;
    }
    case "cardClaimed":
      return `${nameOf(view, body.value.seat)} claims the ${body.value.card?.rank}.`;
    case "challengeSettled": {
      const { seat, targetSeat, winner, card } = body.value;
      const outcome = winner === seat ? "wins it" : "loses";
      return `${nameOf(view, seat)} challenges ${nameOf(view, targetSeat)} for the ${card?.rank}, and ${outcome}.`;
    }
    case "roundScored": {
      const won = body.value.won.map(({ seat, card }) => `${card?.rank} to ${nameOf(view, seat)}`);
      return `Scored: ${listed(won)}.`;
    }
  }
}

export function reveal({ events, view }: Update): Reveal | undefined {
  for (const event of events) {
    const body = bodyOf(event);
    if (body?.case !== "challengeSettled" || !view) continue;
    const { seat, targetSeat, winner, card } = body.value;
    // The two strength cards come in seat order, and are shown in the sentence's.
    const cards = seat < targetSeat ? secretCards(event) : secretCards(event).reverse();
    const loser = winner === seat ? targetSeat : seat;
    return {
      verdict: `${nameOf(view, winner)} ${winner === seat ? "takes" : "keeps"} the ${card?.rank}`,
      tone: view.you?.seat === loser ? "bad" : "good",
      sentence: `${nameOf(view, seat)} challenged ${nameOf(view, targetSeat)}.`,
      cards,
    };
  }
}
