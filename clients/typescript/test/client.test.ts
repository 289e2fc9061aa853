import { anyUnpack } from "@bufbuild/protobuf/wkt";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { RankRule } from "../src/gen/index.js";
import {
  bot,
  FailedPreconditionError,
  InvalidArgumentError,
  NotFoundError,
  PermissionDeniedError,
  randomId,
  type Seat,
  TurnOverError,
  typesOf,
  UnauthenticatedError,
} from "../src/index.js";
import { all, apiKey, connect, playOut, TRANSPORTS, tableOfTwo, UNTIMED } from "./server.js";

const user = (name: string) => ({ name, externalId: randomId() });

describe.each(TRANSPORTS)("over %s", (transport) => {
  test("the server answers the methods of an app, a host and a seat", async () => {
    const [app, ann] = [connect({ transport, apiKey }), user("Ann")];

    const match = await app.createMatch("bluffit", ann, {
      ...UNTIMED,
      waitForStart: true,
      reference: ann.externalId,
    });
    const { matchId } = match;
    await (await app.joinMatch(match.joinCode, "Bo")).leave();
    await match.addBot();
    await match.removePlayer(2);
    await match.start({ bot: "normal" });
    const seat = await app.openSeatLink(await app.issueSeatLink(matchId, 1));
    await playOut(app.seat(matchId, await app.issueSeatToken(matchId, 1)));
    const last = await seat.view();
    expect((await all(app.replayMatch(matchId))).at(-1)?.view?.version).toBe(last.version);
    expect((await app.exportMatch(matchId)).events).toHaveLength(last.version);
    const [{ version = 0, turn = 0 } = {}] = (await app.reviewMatch(matchId, { seat: 1 })).moves;
    const fork = await app.forkMatch(matchId, version, "Cy", { seats: [2] });
    expect([fork.seats[0]?.number, (await fork.start()).turn]).toEqual([2, turn]);
    await fork.end();
    expect((await app.listMatches({ reference: ann.externalId })).views).toHaveLength(1);
    expect((await app.listResults({ wait: "5s" })).results).not.toEqual([]);
    await Promise.all([app.listTurns(), app.listRatings("bluffit"), app.listGames()]);
    await app
      .getPlayer(ann.externalId)
      .catch((error) => expect(error).toBeInstanceOf(NotFoundError));
    await app.erasePlayer(ann.externalId);
    await app.deleteMatch(matchId);

    const casual = await connect({ transport }).createMatch("bluffit", ["Ann", bot()], UNTIMED);
    await playOut(casual.seats[0] as Seat);
    const next = await (casual.seats[0] as Seat).rematch();
    await (await app.openMatch(next.matchId, next.hostToken)).end();

    const found = await app.findMatch("bluffit", "Cy", { seats: 2, botsAfter: 1 });
    expect(found.number).toBeGreaterThan(0);
    const two = await tableOfTwo(app);
    const wrong = [
      two.ann.pass(1),
      two.ann.challenge(1, 2),
      two.ann.claim(1, 7),
      two.ann.act(1, { typeUrl: "x/y" } as never),
    ];
    await Promise.all(
      wrong.map((move) =>
        expect(move).rejects.toHaveProperty(
          "reason",
          expect.not.stringMatching(/UNAVAILABLE|UNIMPLEMENTED/),
        ),
      ),
    );
    expect(await app.replacePlayer(two.match.matchId, 2, "Di")).not.toBe("");
  });

  test("a watch has every event once and in order, with its own moves' replies", async () => {
    const match = await connect({ transport }).createMatch("bluffit", ["Ann", bot()], UNTIMED);
    const seat = match.seats[0] as Seat;
    const [updates] = await Promise.all([all(seat.watch({ afterVersion: 0 })), playOut(seat)]);
    const versions = updates.flatMap(({ events }) => events.map(({ version }) => version));
    expect(versions).toEqual(
      Array.from({ length: (await match.refresh()).version }, (_, at) => at + 1),
    );
  });

  test("a refusal has its class, its name and its reason", async () => {
    const client = connect({ transport });
    const { match, ann } = await tableOfTwo(client);
    async function refused(call: Promise<unknown>, kind: { name: string }, reason: string) {
      await expect(call).rejects.toBeInstanceOf(kind);
      await expect(call).rejects.toMatchObject({ name: kind.name, reason });
    }
    await refused(
      client.getMatch("0".repeat(match.matchId.length)),
      NotFoundError,
      "MATCH_NOT_FOUND",
    );
    await refused(
      client.createMatch("bluff", [], { seats: 99 }),
      InvalidArgumentError,
      "INVALID_SEAT_COUNT",
    );
    await refused(
      client.seat(match.matchId, "bad\ntoken").view(),
      UnauthenticatedError,
      "INVALID_TOKEN",
    );
    await refused(
      client.seat(match.matchId, "nope").turns().next(),
      UnauthenticatedError,
      "INVALID_TOKEN",
    );
    await refused(
      client.call("endMatch", { matchId: match.matchId }, ann),
      PermissionDeniedError,
      "HOST_REQUIRED",
    );
    await refused(client.joinMatch(match.joinCode, "Cy"), FailedPreconditionError, "MATCH_FULL");
    await match.end();
    await refused(ann.play(1, 7), TurnOverError, "MATCH_ENDED");
  });

  test("a signal ends a call, a watch and a search with its reason", async () => {
    const [client, stop] = [connect({ transport }), new AbortController()];
    const [{ ann }, { signal }] = [await tableOfTwo(client), stop];
    const [watch, turns] = [ann.watch({ signal }), ann.turns({ signal })];
    await Promise.all([watch.next(), turns.next()]);
    const waits = [
      watch.next(),
      turns.next(),
      client.findMatch("bluff", "Ann", { seats: 5, signal }),
      ann.view({ signal }),
    ];
    stop.abort(new Error("Enough"));
    await Promise.all(
      [...waits, ann.view({ signal })].map((wait) => expect(wait).rejects.toBe(signal.reason)),
    );
    expect((await ann.view()).turn).toBe(1);
  });

  test("closing ends a watch, and refuses later calls", async () => {
    const client = connect({ transport });
    const watch = (await tableOfTwo(client)).match.watch();
    await watch.next();
    const waiting = watch.next();
    client.close();
    await expect(waiting).rejects.toThrow("The client is closed.");
    await expect(client.listGames()).rejects.toThrow("The client is closed.");
  });

  test("rules change single options of a preset", async () => {
    const rules = { jokers: 2, ranks: "ascending" };
    const { view } = await connect({ transport }).createMatch("Bluff", [], {
      preset: "Cheat",
      rules,
      playTime: "1m30s",
    });
    expect(view.options).toMatchObject({
      playTime: { seconds: 90n },
      game: { value: { jokers: 2, ranks: RankRule.ASCENDING, anyoneChallenges: true } },
    });
  });

  test("a plugin game takes rules and is played without its package", async () => {
    const client = connect({ transport });
    const { FACEDOWN_PLUGIN: plugin, FACEDOWN_PLUGIN_TITLE: title = "" } = process.env;
    const match = await client.createMatch(title, ["Ann", bot()], {
      ...UNTIMED,
      rules: { wildOnes: true },
    });
    await playOut(match.seats[0] as Seat);
    const { options, result } = await match.refresh();
    const game = (await client.listGames()).games.find(({ name }) => name === plugin);
    const packed = options?.game.case === "plugin" ? options.game.value.options : undefined;
    expect(game && packed && anyUnpack(packed, typesOf(game))).toMatchObject({ wildOnes: true });
    expect(() => typesOf(plugin as never)).toThrow("one of the games that listGames gives");
    expect(result?.winners).toHaveLength(1);
  });

  test("a bad argument is refused with advice, and is not retried", async () => {
    const client = connect({ transport });
    const create = (options: object) => client.createMatch("bluff", [], options);
    const seat = client.seat("match", "token");
    const calls: [() => Promise<unknown>, string][] = [
      [() => create({ playTime: "1:30" }), "not a length of time"],
      [() => create({ playTime: -1 }), "not a length of time"],
      [() => create({ daysPerMove: 31 }), "up to 30"],
      [() => create({ visibility: "secret" }), "unlisted, public or private"],
      [() => create({ preset: "poker" }), "cheat"],
      [() => create({ rules: { joker: 2 } }), "jokers"],
      [() => create({ rules: "jokers" }), "give an object"],
      [() => create({ seats: 2.5 }), "CreateMatchRequest"],
      [() => client.createMatch("poker", [], { preset: "x" }), "Choose bluff"],
      [() => client.call("GetMatch" as never, {} as never), "no RPC"],
      [() => seat.play(1, ["7" as never]), "A card is"],
      [() => client.watchMatch("match", { afterVersion: 0.5 }).next(), "WatchMatchRequest"],
    ];
    for (const [call, advice] of calls) {
      await expect(call()).rejects.toMatchObject({
        name: "InvalidArgumentError",
        message: expect.stringContaining(advice),
      });
    }
  });
});

test("a client refuses settings that cannot work", () => {
  expect(() => connect({}, "127.0.0.1:8080")).toThrow("Give the server's address");
  expect(() => connect({}, [])).toThrow("Give the server's address");
  expect(() => connect({ timeout: 0 })).toThrow("above zero");
  expect(() => connect({ transport: "grpc" as never })).toThrow("auto, websocket or connect");
});

test("the server's time does not follow a wrong clock here", async () => {
  const client = connect({});
  const { match } = await tableOfTwo(client);
  vi.setSystemTime(0);
  onTestFinished(() => void vi.useRealTimers());
  expect(client.serverTime().getTime() / 1000).toBeGreaterThanOrEqual(
    Number(match.view.createTime?.seconds),
  );
});

test("rejoin gives a player the seat that they hold", async () => {
  const [app, ann] = [connect({ apiKey }), user("Ann")];
  const match = await app.createMatch("bluff", ann);
  expect((await app.joinMatch(match.joinCode, ann, { rejoin: true })).number).toBe(1);
});
