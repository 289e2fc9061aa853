import { useState } from "preact/hooks";
import { Visibility } from "../api/messages";
import { createTable, type Options } from "../api/tables";
import { GAMES } from "../games";
import { useAction } from "../hooks";
import { Problem } from "../parts";
import { go, links } from "../routes";

const seconds = (count: number) => ({ seconds: BigInt(count) });
const CLOCKS: Record<string, Options> = {
  Standard: {},
  Relaxed: { playTime: seconds(60), respondTime: seconds(30), matchTime: seconds(0) },
  None: { playTime: seconds(0), respondTime: seconds(0), matchTime: seconds(0) },
};
const AUDIENCES: Record<string, Visibility> = {
  "By link": Visibility.UNLISTED,
  "Anyone (listed)": Visibility.PUBLIC,
  "Players only": Visibility.PRIVATE,
};

function Choice({ label, options, first }: { label: string; options: unknown[]; first?: unknown }) {
  const [chosen, setChosen] = useState(String(first ?? options[0]));
  return (
    <label class="field">
      {label}
      <select
        name={label}
        value={chosen}
        onChange={(event) => setChosen(event.currentTarget.value)}
      >
        {options.map(String).map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}

export function NewTable() {
  const [name, setName] = useState<keyof typeof GAMES>("bluff");
  const { act, busy, problem } = useAction();
  const game = GAMES[name];

  async function create(form: FormData): Promise<void> {
    const switchedOn = Object.fromEntries(
      game.switches.map(({ field }) => [field, form.has(field)]),
    );
    const view = await createTable({
      ...game.options(switchedOn),
      ...CLOCKS[String(form.get("Clocks"))],
      seats: Number(form.get("Seats")),
      visibility: AUDIENCES[String(form.get("Who can watch"))],
    } as Options);
    go(links.match(view.matchId));
  }

  return (
    <form
      class="panel"
      onSubmit={(event) => {
        event.preventDefault();
        const form = new FormData(event.currentTarget);
        act(() => create(form));
      }}
    >
      <h2>Create a table</h2>
      <div class="fields pairs">
        <label class="field">
          Game
          <select onChange={(event) => setName(event.currentTarget.value as keyof typeof GAMES)}>
            {Object.entries(GAMES).map(([key, { title }]) => (
              <option key={key} value={key}>
                {title}
              </option>
            ))}
          </select>
        </label>
        <Choice key={name} label="Seats" options={game.seatCounts} first={4} />
        <Choice label="Clocks" options={Object.keys(CLOCKS)} />
        <Choice label="Who can watch" options={Object.keys(AUDIENCES)} />
      </div>
      {game.switches.map(({ field, label }) => (
        <label key={field} class="switch">
          <input type="checkbox" name={field} /> {label}
        </label>
      ))}
      <button type="submit" disabled={busy}>
        Create table
      </button>
      <Problem text={problem} />
    </form>
  );
}
