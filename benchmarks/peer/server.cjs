// Four-seat Bluff on boardgame.io: node server.cjs PORT [POSTGRES_URL]. With no URL, in memory.
const { PostgresStore } = require("bgio-postgres");
const { INVALID_MOVE } = require("boardgame.io/core");
const { Server } = require("boardgame.io/server");

const SEATS = [0, 1, 2, 3];

function callAnotherRank(G, random) {
  G.rank = (G.rank + random.Die(12)) % 13;
  G.passes = 0;
}

function play({ G, playerID, events }, cards) {
  const seat = Number(playerID);
  const held = cards.every((card) => G.hands[seat].includes(card));
  if (G.last || cards.length < 1 || cards.length > 4 || !held) return INVALID_MOVE;
  G.hands[seat] = G.hands[seat].filter((card) => !cards.includes(card));
  G.pile.push(...cards);
  G.last = { seat, cards };
  events.endTurn();
}

function answered(G) {
  if (G.hands[G.last.seat].length === 0) G.winner = G.last.seat;
  G.last = null;
}

function pass({ G, random }) {
  if (!G.last) return INVALID_MOVE;
  answered(G);
  G.passes += 1;
  if (G.passes === SEATS.length) callAnotherRank(G, random);
}

function challenge({ G, playerID, random }) {
  if (!G.last) return INVALID_MOVE;
  const truthful = G.last.cards.every((card) => card % 13 === G.rank);
  G.hands[truthful ? Number(playerID) : G.last.seat].push(...G.pile);
  G.pile = [];
  answered(G);
  callAnotherRank(G, random);
}

const secret = (move) => ({ move, client: false, redact: true, undoable: false });

const bluff = {
  name: "bluff",
  disableUndo: true,
  moves: { play: secret(play), pass: secret(pass), challenge: secret(challenge) },
  setup({ random }) {
    const deck = random.Shuffle(Array.from({ length: 52 }, (_, card) => card));
    const hands = SEATS.map((seat) => deck.slice(13 * seat, 13 * (seat + 1)));
    return { hands, pile: [], last: null, rank: random.Die(13) - 1, passes: 0, winner: null };
  },
  playerView: ({ G, playerID }) => ({
    hand: G.hands[playerID],
    sizes: G.hands.map((hand) => hand.length),
    pile: G.pile.length,
    last: G.last && { seat: G.last.seat, count: G.last.cards.length },
    rank: G.rank,
  }),
  endIf: ({ G }) => (G.winner === null ? undefined : { winner: G.winner }),
};

const [port, url] = process.argv.slice(2);
const db = url ? new PostgresStore(url, { logging: false }) : undefined;
const server = Server({ games: [bluff], origins: [false], db });

// boardgame.io has no setting for the address, and would listen on every interface.
const listen = server.app.listen.bind(server.app);
server.app.listen = (number, ready) => listen(number, "127.0.0.1", ready);
server.run(Number(port), () => console.log(`serving 127.0.0.1:${port}`));
