"""BLUFFIT for many matches at once, with each seat's count and situation as `hard` has them.

It departs from the rules in two small ways. A seat with no score pile plays the final round with a
1, and a plain card in a score pile counts as the special of its number.
"""

import numpy as np

from facedown.games.bluffit.bots.situation import STRONG, Action, Play, Table
from facedown.games.bluffit.specials import FLIPPED_FIVE, OPTIMISTIC_ONE, challenger_wins, full_hand
from facedown.games.bluffit.state import FINAL_ROUND
from facedown.kit.policy import ANSWERING, PLAYING
from training.batch import Array, Ask, Decisions, Ending, scaled, total

RANKS = np.arange(1, 11, dtype=np.float32)
CARDS = np.eye(10, dtype=np.float32)
FREE = -1
WITH_SPECIALS = 0.15
"""The share of deals."""


class Counts:
    """`Count` for every seat: by match, observer, the seat observed, and card."""

    def __init__(self, matches: int, seats: int, takes: Array) -> None:
        self._takes = takes
        self._others = 1 - np.eye(seats, dtype=np.float32)[:, :, None]
        self._holds = np.ones((matches, seats, seats, 10), np.float32)
        self.laid: Array = scaled(self._holds)
        self._challenges = np.full((matches, seats), 1.6, np.float32)
        self._temptations = np.full((matches, seats), 4, np.float32)

    @property
    def boldness(self) -> Array:
        return self._challenges / self._temptations

    def urges(self, seat: int) -> Array:
        needed = np.round(10.5 - 10 * self.boldness[:, seat, None], 1)
        return 0.04 + 0.92 / (1 + np.exp(1.5 * (needed - RANKS)))

    def tempted(self, seat: int, tempted: Array, gave_in: Array) -> None:
        evidence = np.where(tempted[:, None], abs(self.urges(seat) - ~gave_in[:, None]), 1)
        self.laid[:, :, seat] = scaled(self.laid[:, :, seat] * evidence[:, None])
        self._temptations[:, seat] += tempted
        self._challenges[:, seat] += gave_in

    def settled(self, rows: Array, seat: int, holder: Array, won: Array, cards: Array) -> None:
        ours, theirs = self.laid[rows, :, seat], self.laid[rows, :, holder]
        beats, beaten = theirs @ self._takes.T, ours @ self._takes
        won = won[:, None, None]
        self.laid[rows, :, seat] = scaled(ours * (abs(beats - ~won) + 1e-6))
        self.laid[rows, :, holder] = scaled(theirs * (abs(beaten - ~won) + 1e-6))
        self.laid[rows, seat, holder] = CARDS[cards[rows, holder]]
        self.laid[rows, holder, seat] = CARDS[cards[rows, seat]]

    def turned_up(self, cards: Array) -> None:
        own = CARDS[cards]
        unowned = (own.sum(1, keepdims=True) - own)[:, :, None]
        shares = (self.laid + 1e-6) * (unowned > 0) * self._others
        for _ in range(2):
            shares = scaled(shares)
            shares *= unowned / (np.einsum("mosc->moc", shares)[:, :, None] + 1e-20)
        self._holds = np.maximum(self._holds - shares, 0.001)
        floor = np.maximum.reduce(list(np.moveaxis(self._holds, 3, 0)))[..., None] / 20
        self.laid = scaled(self._holds * (self._holds > floor))

    def play_from(self, piles: Array) -> None:
        self.laid[:] = scaled((piles > 0) / (5 + RANKS))[:, None]


class Bluffit:
    def __init__(self, matches: int, seats: int, random: np.random.Generator) -> None:
        self._seats, self._random, self._rows = seats, random, np.arange(matches)

    def advance(self, ask: Ask) -> Ending:
        shuffled = self._random.random((len(self._rows), 10)).argsort()
        first, specials = self._random.integers(self._seats), self._random.random() < WITH_SPECIALS
        return self.play(ask, shuffled[:, : self._seats], int(first), with_specials=specials)

    def play(self, ask: Ask, cards: Array, first: int, *, with_specials: bool) -> Ending:
        """Whole matches, from the scoring cards and the first seat of round 1."""
        matches, seats = cards.shape
        specials = (OPTIMISTIC_ONE, FLIPPED_FIVE) if with_specials else ()
        hand = full_hand(specials)
        takes = [[challenger_wins(ours, theirs, specials) for theirs in hand] for ours in hand]
        self._takes = np.array(takes, np.float32)
        self._powers: Array = self._takes.sum(1) / 10
        self._counts = Counts(matches, seats, self._takes)
        self._hands = np.ones((matches, seats, 10), np.float32)
        self._piles = np.zeros_like(self._hands)
        for self._round in range(1, FINAL_ROUND + 1):
            self._order = [(first + self._round - 1 + place) % seats for place in range(seats)]
            if self._round == FINAL_ROUND:
                self._piles[:, :, 0] += total(self._piles) == 0
                self._hands = self._piles.copy()
                self._counts.play_from(self._piles)
            cards = self._play_round(ask, np.sort(cards))
            self._counts.turned_up(cards)
        scores = self._piles @ RANKS - RANKS[cards]
        ranked = np.sort(scores)
        winners = scores == ranked[:, -1:]
        best_rival = np.where(winners, ranked[:, -2:-1], ranked[:, -1:])
        return Ending(np.ones(matches, bool), scaled(winners), (scores - best_rival) / 30)

    def _play_round(self, ask: Ask, stakes: Array) -> Array:
        self._prizes: Array = RANKS[stakes] / 10
        self._holders: Array = np.full(stakes.shape, FREE)
        self._victors = np.zeros(stakes.shape, bool)
        self._scores: Array = self._piles @ RANKS / 20
        self._laid = np.zeros_like(stakes)
        self._rank_the_stakes()
        self._laid = np.stack([ask(seat, self._plays(seat)) for seat in range(self._seats)], 1)
        self._hands -= CARDS[self._laid]
        for seat in self._order:
            self._act(seat, ask(seat, self._actions(seat)))
            self._rank_the_stakes()
        rows, slots = np.nonzero(self._holders != FREE)
        self._piles[rows, self._holders[rows, slots], stakes[rows, slots]] += 1
        return self._laid

    def _rank_the_stakes(self) -> None:
        free, none = self._holders == FREE, np.zeros((len(self._rows), 1), np.float32)
        self._free: Array = np.hstack([-np.sort(-self._prizes * free), none])
        self._held: Array = -np.sort(-self._prizes * ~free)

    def _act(self, seat: int, slots: Array) -> None:
        holders = self._holders[self._rows, slots]
        challenges = holders != FREE
        self._counts.tempted(seat, challenges | (self._held[:, 0] > self._free[:, 0]), challenges)
        rows, holder = self._rows[challenges], holders[challenges]
        won = self._takes[self._laid[rows, seat], self._laid[rows, holder]] > 0
        self._counts.settled(rows, seat, holder, won, self._laid)
        winner = np.where(won, seat, holder)
        self._victors[rows, winner] = True
        self._holders[self._rows, slots] = seat
        self._holders[rows, slots[rows]] = winner

    def _sides(self, seat: int) -> tuple[list[int], list[int]]:
        place = self._order.index(seat)
        return self._order[:place], self._order[place + 1 :]

    def _safety(self, seat: int) -> tuple[Array, Array]:
        unbeaten = unrobbed = np.ones((len(self._rows), 10), np.float32)
        for rival in self._sides(seat)[1]:
            laid = self._counts.laid[:, seat, rival]
            unbeaten = unbeaten * (1 - laid @ self._takes)
            unrobbed = unrobbed * (1 - (laid * self._counts.urges(rival)) @ self._takes)
        return unbeaten, unrobbed

    def _table(self, seat: int, *, laid: bool) -> Table:
        earlier, later = self._sides(seat)
        rivals, hand, card = earlier + later, self._hands[:, seat], self._laid[:, seat]
        strengths, boldness = self._counts.laid[:, seat] @ RANKS / 10, self._counts.boldness
        safety = [each[self._rows, card] for each in self._safety(seat)] if laid else [0, 0]
        return Table(
            round=self._round / FINAL_ROUND,
            final=self._round == FINAL_ROUND,
            fair_share=2 / self._seats,
            place=len(earlier) / self._seats,
            first=not earlier,
            last=not later,
            to_come=min(len(later), 4) / 4,
            best_free=self._free[:, 0],
            second_free=self._free[:, 1],
            third_free=self._free[:, 2],
            worst_free=self._prizes[self._rows, (self._holders == FREE).argmax(1)],
            best_held=self._held[:, 0],
            second_held=self._held[:, 1],
            mean_stake=total(self._prizes) / self._seats,
            lead=self._scores[:, seat] - self._scores[:, rivals].max(1),
            lead_on_average=self._scores[:, seat] - _mean(self._scores, rivals),
            mean_power=scaled(hand) @ self._powers,
            best_power=((hand > 0) * self._powers).max(1),
            strong_cards=hand @ (self._powers >= STRONG - 0.01) / 3,
            rivals_strength=_mean(strengths, rivals),
            rivals_boldness=_mean(boldness, rivals),
            later_strength=_mean(strengths, later),
            later_boldness=_mean(boldness, later),
            power=self._powers[card] * laid,
            unbeaten=safety[0],
            unrobbed=safety[1],
        )

    def _secrets(self, seat: int, *, laid: bool) -> list[Array]:
        earlier, later = self._sides(seat)
        powers, hands = self._powers[self._laid] * laid, scaled(self._hands) @ self._powers
        held: Array = np.zeros((len(self._rows), self._seats + 1), np.float32)
        held[self._rows[:, None], self._holders] = self._prizes
        rivals, best = earlier + later, (self._holders != FREE) * self._prizes
        return [
            _mean(hands, rivals),
            _mean(powers, earlier),
            _mean(powers, later),
            powers[:, later].max(1, initial=0),
            powers[self._rows, self._holders[self._rows, best.argmax(1)]] * bool(earlier),
            (self._scores + held[:, :-1] / 2)[:, rivals].max(1) - self._scores[:, seat],
        ]

    def _plays(self, seat: int) -> Decisions:
        hand, earlier = self._hands[:, seat], self._sides(seat)[0]
        weaker, size = hand.cumsum(1) - hand, total(hand)[:, None]
        chances = [self._counts.laid[:, seat, rival] @ self._takes.T for rival in earlier]
        unbeaten, unrobbed = self._safety(seat)
        ranks: Array = RANKS / 10
        plays = Play(
            rank=ranks,
            power=self._powers,
            weaker_cards=weaker / size,
            lowest=weaker == 0,
            highest=weaker + hand == size,
            off_the_best_stake=abs(ranks - self._free[:, :1]),
            beats_first=chances[0] if chances else 0,
            beats_earlier=sum(chances) / max(len(chances), 1),
            unbeaten=unbeaten,
            unrobbed=unrobbed,
        )
        table, secrets = self._table(seat, laid=False), self._secrets(seat, laid=False)
        return Decisions.of(PLAYING, table, plays, hand > 0, secrets)

    def _actions(self, seat: int) -> Decisions:
        prizes, held, holder = (
            self._prizes,
            self._holders != FREE,
            (self._rows[:, None], self._holders),
        )
        best = prizes == np.where(held, self._held[:, :1], self._free[:, :1])
        beaten = self._takes[self._laid[:, seat]][:, None]
        chance: Array = np.where(held, total(self._counts.laid[:, seat] * beaten)[holder], 1)
        top_score = np.delete(self._scores, seat, 1).max(1, keepdims=True)
        actions = Action(
            challenge=held,
            prize=prizes,
            over_free=prizes - np.where(best & ~held, self._free[:, 1:2], self._free[:, :1]),
            over_held=prizes - np.where(best & held, self._held[:, 1:2], self._held[:, :1]),
            best_of_its_kind=best,
            chance=chance,
            expected=chance * prizes,
            holder_lead=held * (self._scores[holder] - self._scores[:, seat, None]),
            holder_leads=held & (self._scores[holder] == top_score),
            holder_place=held * ((self._holders - self._order[0]) % self._seats) / self._seats,
            holder_boldness=held * self._counts.boldness[holder],
            holder_has_won=held & self._victors[holder],
        )
        legal = np.ones_like(held)  # Of equal free cards, only the first is offered.
        legal[:, 1:] = held[:, 1:] | held[:, :-1] | (prizes[:, 1:] != prizes[:, :-1])
        table, secrets = self._table(seat, laid=True), self._secrets(seat, laid=True)
        return Decisions.of(ANSWERING, table, actions, legal, secrets)


def _mean(values: Array, seats: list[int]) -> Array:
    return total(values[:, seats]) / len(seats) if seats else 0
