import { create } from "@bufbuild/protobuf";
import { useState } from "preact/hooks";
import { CardSchema } from "../api/messages";
import { createTable, startWithBots } from "../api/tables";
import { Faces } from "../Cards";
import { GAMES } from "../games";
import type { GameLook } from "../games/game";
import { useAction } from "../hooks";
import { BotLevel, HowToPlay, NameField, Problem } from "../parts";
import { go, links } from "../routes";
import { NewTable } from "./NewTable";
import { OpenTables, YourTables } from "./Tables";

export function Home() {
  const [level, setLevel] = useState("normal");
  return (
    <div class="home">
      <section class="welcome">
        <h1>Two games of nerve</h1>
        <div class="fields">
          <NameField />
          <BotLevel value={level} onChange={setLevel} />
        </div>
      </section>
      {Object.values(GAMES).map((game) => (
        <Offer key={game.title} game={game} level={level} />
      ))}
      <section class="panel">
        <h2>Join a table</h2>
        <JoinByCode />
        <OpenTables />
        <YourTables />
      </section>
      <NewTable />
    </div>
  );
}

function Offer({ game, level }: { game: GameLook; level: string }) {
  const { act, busy, problem } = useAction();
  async function playBots(): Promise<void> {
    const view = await createTable(game.options({}));
    await startWithBots(view, level);
    go(links.match(view.matchId));
  }
  return (
    <section class="panel offer">
      <Faces cards={game.emblem.map((card) => create(CardSchema, card))} size="emblem" />
      <h2>{game.title}</h2>
      <p>{game.tagline}</p>
      <button type="button" class="big primary" disabled={busy} onClick={() => act(playBots)}>
        Play {game.title} against bots
      </button>
      <Problem text={problem} />
      <HowToPlay game={game} />
    </section>
  );
}

function JoinByCode() {
  const [code, setCode] = useState("");
  function submit(event: Event): void {
    event.preventDefault();
    // A whole link that is pasted here works too.
    go(links.join(code.trim().split("/").at(-1) ?? ""));
  }
  return (
    <form class="fields" onSubmit={submit}>
      <label class="field">
        Join code
        <input
          required
          value={code}
          placeholder="7KQ2-M9XD"
          autocomplete="off"
          autocapitalize="characters"
          spellcheck={false}
          onInput={(event) => setCode(event.currentTarget.value)}
        />
      </label>
      <button type="submit">Find table</button>
    </form>
  );
}
