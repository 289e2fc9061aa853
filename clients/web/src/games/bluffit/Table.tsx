import { BluffitPhase, type MatchView, type ScoringCard } from "../../api/messages";
import { Backs, Face, Faces } from "../../Cards";
import { cardWords, counted, nameOf } from "../../words";
import type { TableProps } from "../game";
import { tableOf } from "./telling";

export function Centre({ view, moves }: TableProps) {
  const table = tableOf(view);
  if (!table?.scoringCards.length) return <h2>All rounds are played</h2>;
  return (
    <div class="stakes">
      <h2>{table.round > 10 ? "Final round" : `Round ${table.round} of 11`}</h2>
      <fieldset aria-label="Scoring cards" class={table.scoringCards.length > 5 ? "many" : ""}>
        {table.scoringCards.map((scoring, index) => (
          <Stake key={index} scoring={scoring} view={view} moves={moves} />
        ))}
      </fieldset>
    </div>
  );
}

function Stake({ scoring: { card, holder }, view, moves }: TableProps & { scoring: ScoringCard }) {
  if (!card) return null;
  const prompt = moves && view.you?.prompt;
  const offered = holder
    ? prompt?.targetSeats.includes(holder)
    : prompt?.claimableCards.some((free) => cardWords(free) === cardWords(card));
  const owner = holder ? nameOf(view, holder) : "Free";
  const action = holder ? `Challenge ${owner} for the` : "Claim the";
  return (
    <button
      type="button"
      class={`stake ${holder ? `held seat-${holder}` : ""}`}
      disabled={!offered}
      aria-label={offered ? `${action} ${cardWords(card)}` : `${cardWords(card)}: ${owner}`}
      onClick={() => (holder ? moves?.challenge(holder) : moves?.claim(card))}
    >
      <Face card={card} />
      <span class="owner">{owner}</span>
      <span class="verb">{offered ? (holder ? "Challenge" : "Claim") : "\u00a0"}</span>
    </button>
  );
}

export function SeatCards({ view, seat }: { view: MatchView; seat: number }) {
  const table = tableOf(view);
  if (!table) return null;
  const place = table.order.indexOf(seat) + 1;
  const choosing = table.phase === BluffitPhase.PLAY && view.waitingFor.includes(seat);
  const seen = view.you?.seen.find((shown) => shown.seat === seat)?.card;
  const own = view.you?.seat === seat ? view.you.faceDown : undefined;
  const known = view.faceDown[seat - 1]?.cards ?? own ?? (seen ? [seen] : []);
  const pile = table.scorePiles[seat - 1]?.cards.map(({ rank }) => rank).join(" ");
  return (
    <>
      {known.length ? (
        <Faces cards={known} size="tiny" />
      ) : (
        <Backs count={place && !choosing && !view.result ? 1 : 0} shape="fan" />
      )}
      <span class="tally">
        {counted(table.scores[seat - 1] ?? 0, "point")}
        <small>{view.result ? "" : place ? `acts ${ordinal(place)}` : "sits out"}</small>
      </span>
      {pile && (
        <span class="won">
          <span class="unseen">Score pile: </span>
          {pile}
        </span>
      )}
    </>
  );
}

function ordinal(place: number): string {
  return `${place}${["st", "nd", "rd"][place - 1] ?? "th"}`;
}
