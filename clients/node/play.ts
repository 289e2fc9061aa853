// Plays one seat of a Facedown match to its end, through any broken connection.
//
//   npm run play -- [--server HOST:PORT] [--game bluff|bluffit] [--bots LEVEL] [--code JOIN_CODE]
//
// With no code it plays against bots. It knows no rules: every move comes from the view's prompt.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { MatchService } from "./gen/facedown_api/v1/service_pb.js";
import { Command, type MatchView } from "./gen/facedown_api/v1/view_pb.js";

const { server, game, bots, code } = parseArgs({
  options: {
    server: { type: "string", default: "127.0.0.1:50051" },
    game: { type: "string", default: "bluff" },
    bots: { type: "string", default: "normal" },
    code: { type: "string" },
  },
}).values;
const client = createClient(MatchService, createGrpcTransport({ baseUrl: `http://${server}` }));

/** Repeats the work until it succeeds, is refused, or has been failing for too long. */
async function retrying<T>(patienceMs: number, work: () => Promise<T>): Promise<T> {
  for (let giveUp = 0; ; await sleep(200)) {
    const began = Date.now();
    try {
      return await work();
    } catch (caught) {
      // Only the service's own refusals carry details. Anything else is a broken connection.
      const error = ConnectError.from(caught);
      if (error.details.length > 0 && error.code !== Code.Unavailable) throw error;
      if (!giveUp || Date.now() - began > 1000) giveUp = Date.now() + patienceMs;
      if (Date.now() > giveUp) throw error;
    }
  }
}

async function sitDown(requestId: string) {
  const player = { name: "TypeScript" };
  if (code) {
    const { view, seatToken } = await client.joinMatch({ joinCode: code, player, requestId });
    return { matchId: view?.matchId, token: seatToken };
  }
  const chosen =
    game === "bluff" || game === "bluffit" ? ({ case: game, value: {} } as const) : undefined;
  const { view, seatTokens } = await client.createMatch({
    options: { seats: 3, botDelay: {}, game: chosen },
    players: [player, { bot: { name: bots } }, { bot: { name: bots } }],
    requestId,
  });
  return { matchId: view?.matchId, token: seatTokens[0].token };
}

function move({ matchId, turn, you }: MatchView, headers: Record<string, string>) {
  const { commands = [], maxCards, targetSeats = [], claimableCards = [] } = you?.prompt ?? {};
  if (commands.includes(Command.PLAY)) {
    return client.play({ matchId, turn, cards: you?.hand.slice(0, maxCards) }, { headers });
  }
  if (targetSeats.length > 0 && turn % 5 === 0) {
    return client.challenge({ matchId, turn, targetSeat: targetSeats[0] }, { headers });
  }
  if (commands.includes(Command.PASS)) return client.pass({ matchId, turn }, { headers });
  return client.claim({ matchId, turn, card: claimableCards.at(-1) }, { headers });
}

async function play(): Promise<void> {
  const requestId = randomUUID(); // The same for every try, so that we sit down only once.
  const { matchId, token } = await retrying(5_000, () => sitDown(requestId));
  const headers = { authorization: `Bearer ${token}` };
  let view: MatchView | undefined;
  let moved = 0;

  async function answer(): Promise<void> {
    if (!view?.you?.prompt || view.turn === moved) return;
    await move(view, headers).catch((error) => {
      // The prompt offered the move, so this refusal means that a time-out came first.
      if (ConnectError.from(error).code !== Code.FailedPrecondition) throw error;
    });
    moved = view.turn;
  }

  await retrying(60_000, async () => {
    await answer(); // A move that was cut off may or may not have landed. Sending it again is safe.
    const request = { matchId, afterVersion: view?.version ?? 0 };
    for await (const { kind, headVersion } of client.watchMatch(request, { headers })) {
      if (kind.case !== "update") continue;
      view = kind.value.view;
      for (const event of kind.value.events) console.log("event", event.version);
      if (view && view.version >= headVersion) await answer();
    }
  });
  console.log("winners", `[${view?.result?.winners.join(" ")}]`);
}

await play().catch((error) => {
  console.error(ConnectError.from(error).rawMessage);
  process.exitCode = 1;
});
