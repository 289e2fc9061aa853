/** Puts a game, its rules and the other choices for a table into one MatchOptions. */

import {
  clone,
  create,
  createFileRegistry,
  createRegistry,
  type DescMessage,
  fromBinary,
  type JsonObject,
  type JsonValue,
  type MessageInitShape,
  mergeFromJson,
  type Registry,
} from "@bufbuild/protobuf";
import { protoCamelCase } from "@bufbuild/protobuf/reflect";
import { anyPack, type DescriptorProto } from "@bufbuild/protobuf/wkt";
import { asDuration, asName, type Time } from "./arguments.js";
import { invalid } from "./errors.js";
import {
  type GameInfo,
  type MatchOptions,
  MatchOptionsSchema,
  Talk,
  TimeBankSchema,
  Visibility,
} from "./gen/index.js";
import type { CallOptions, Session } from "./session.js";

/** A game's name, or whole options. */
export type Game = string | MessageInitShape<typeof MatchOptionsSchema>;

export interface TableOptions {
  /** Names a set of the game's own options, such as "cheat". */
  preset?: string;
  /** Single options of the game's own, as protobuf's JSON, such as `{ jokers: 2 }`. */
  rules?: JsonObject;
  seats?: number;
  /** Sets every clock, and the lobby's life, for a slow game. */
  daysPerMove?: number;
  /** For these three, zero is no limit. */
  playTime?: Time;
  respondTime?: Time;
  matchTime?: Time;
  botDelay?: Time;
  lobbyTime?: Time;
  notifyAfter?: Time;
  visibility?: "unlisted" | "public" | "private";
  waitForStart?: boolean;
  rated?: boolean;
  ratingPool?: string;
  appOnly?: boolean;
  keepSecrets?: boolean;
  talk?: "reactions" | "text";
  forfeitAfterTimeouts?: number;
  timeBank?: { initial: Time; increment?: Time };
}

const TIMES = [
  "playTime",
  "respondTime",
  "matchTime",
  "botDelay",
  "lobbyTime",
  "notifyAfter",
] as const;
const TALKS = { reactions: Talk.REACTIONS, text: Talk.TEXT };
const USUAL_SEATS = 4;
const BUILT_IN = MatchOptionsSchema.fields.filter(({ oneof, name }) => oneof && name !== "plugin");

function gameName({ game }: MatchOptions): string {
  return game.case === "plugin" ? game.value.game : (game.case ?? "");
}

export async function optionsFor(
  session: Session,
  game: Game,
  given: TableOptions & CallOptions,
  players = 0,
): Promise<MatchOptions> {
  const options = clone(
    MatchOptionsSchema,
    create(MatchOptionsSchema, typeof game === "string" ? named(asName(game)) : game),
  );
  const times = { ...slowClocks(given.daysPerMove) };
  for (const name of TIMES) options[name] = asDuration(given[name] ?? times[name]) ?? options[name];
  for (const name of ["waitForStart", "rated", "appOnly", "keepSecrets"] as const)
    options[name] = given[name] ?? options[name];
  options.ratingPool = given.ratingPool ?? options.ratingPool;
  options.seats = given.seats ?? options.seats;
  options.visibility = asVisibility(given.visibility) ?? options.visibility;
  if (given.talk) options.talk = TALKS[given.talk] ?? refuse("talk is reactions or text.");
  options.forfeitAfterTimeouts = given.forfeitAfterTimeouts ?? options.forfeitAfterTimeouts;
  if (given.timeBank) {
    const [initial, increment] = [given.timeBank.initial, given.timeBank.increment].map(asDuration);
    options.timeBank = create(TimeBankSchema, { initial, increment });
  }
  if (given.preset || given.rules) await setRules(session, options, given, players);
  return options;
}

export function asVisibility(name: TableOptions["visibility"]): Visibility | undefined {
  const found = name && Visibility[name.toUpperCase() as keyof typeof Visibility];
  if (name && !found) throw invalid("visibility is unlisted, public or private.");
  return found || undefined;
}

function refuse(message: string): never {
  throw invalid(message);
}

function named(name: string): Exclude<Game, string> {
  const builtIn = BUILT_IN.some((field) => field.name === name);
  return {
    game: builtIn
      ? { case: name as "bluff", value: {} }
      : { case: "plugin", value: { game: name } },
  };
}

function slowClocks(days?: number): TableOptions {
  if (days === undefined) return {};
  if (!(days > 0 && days <= 30)) throw invalid(`daysPerMove is above 0, up to 30, not ${days}.`);
  const each = days * 86_400_000;
  return { playTime: each, respondTime: each, lobbyTime: each, matchTime: 0 };
}

async function setRules(
  session: Session,
  options: MatchOptions,
  { preset, rules, signal }: TableOptions & CallOptions,
  players: number,
) {
  const name = gameName(options);
  const builtIn = BUILT_IN.find((field) => field.name === name)?.message;
  const info = preset || !builtIn ? await gameNamed(session, name, signal) : undefined;
  const registry = info && !builtIn ? typesOf(info) : undefined;
  const type = builtIn ?? (registry?.getMessage(info?.optionsType ?? "") as DescMessage);
  const own = fromBinary(
    type,
    preset && info ? presetOf(info, preset, options.seats, players) : new Uint8Array(),
  );
  try {
    mergeFromJson(type, own, withEnumsInFull(type, rules ?? {}), { registry });
  } catch (error) {
    const known = type.fields.map((field) => field.jsonName).join(", ") || "none";
    throw invalid(
      `Those rules cannot be used: ${(error as Error).message}. The options are: ${known}.`,
    );
  }
  if (options.game.case === "plugin") options.game.value.options = anyPack(type, own);
  else options.game = { ...options.game, value: own } as MatchOptions["game"];
}

/** "ascending" stands for RANK_RULE_ASCENDING of RankRule. */
function withEnumsInFull(type: DescMessage, rules: JsonObject): JsonObject {
  if (typeof rules !== "object" || Array.isArray(rules)) throw new TypeError("give an object");
  const entries = Object.entries(rules).map(([key, value]) => {
    const known = type.fields.find(({ name, jsonName }) => key === name || key === jsonName)?.enum;
    const inFull = (written: JsonValue) =>
      known?.values.find(({ localName }) => asName(localName) === asName(String(written)))?.name ??
      written;
    return [key, Array.isArray(value) ? value.map(inFull) : inFull(value)];
  });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** For advice: "a, b or c". */
function oneOf(things: { name: string }[]): string {
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(things.map((t) => t.name));
}

async function gameNamed(session: Session, name: string, signal?: AbortSignal): Promise<GameInfo> {
  const { games } = await session.call("listGames", {}, { signal });
  const game = games.find((each) => each.name === name);
  if (game) return game;
  const choices = oneOf(games);
  throw invalid(`There is no game "${name}". Choose ${choices}.`, "GAME_REQUIRED");
}

function presetOf(game: GameInfo, written: string, asked: number, players: number): Uint8Array {
  const preset = game.presets.find(({ name }) => name === asName(written));
  if (!preset) {
    const choices = oneOf(game.presets);
    throw invalid(
      `${game.title} has no preset "${written}". ${choices ? `Choose ${choices}` : "It has none"}.`,
    );
  }
  const seats =
    asked || Math.max(Math.min(Math.max(USUAL_SEATS, game.minSeats), game.maxSeats), players);
  const found = preset.options[seats];
  if (found) return found.value;
  const sizes = Object.keys(preset.options);
  throw invalid(
    `The preset ${preset.name} takes ${sizes[0]} to ${sizes.at(-1)} seats, not ${seats}.`,
    "INVALID_SEAT_COUNT",
  );
}

/** A game's message types, from `listGames`: to unpack its views, or write its records as JSON. */
export function typesOf(game: GameInfo): Registry {
  if (typeof game?.name !== "string")
    throw new TypeError("typesOf takes one of the games that listGames gives.");
  const { descriptors } = game;
  // Python's descriptors leave these out, and the registry would then name every field "".
  function fillJsonNames(message: DescriptorProto): void {
    for (const field of message.field) field.jsonName ||= protoCamelCase(field.name);
    message.nestedType.forEach(fillJsonNames);
  }
  for (const file of descriptors?.file ?? []) file.messageType.forEach(fillJsonNames);
  return descriptors ? createFileRegistry(descriptors) : createRegistry();
}
