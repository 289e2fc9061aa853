import { toJsonString } from "@bufbuild/protobuf";
import { call, service } from "../api/client";
import { type MatchView, RecordSchema } from "../api/messages";
import { saved, tokenFor } from "../api/saved";
import { gameOf } from "../games";
import { useLoaded } from "../hooks";
import { checks } from "./fairness";

export function Proof({ view }: { view: MatchView }) {
  const { matchId } = view;
  async function load() {
    const { record } = await call(service.exportMatch, { matchId }, tokenFor(matchId));
    return record && { record, found: checks(record.events, gameOf(view), saved(matchId)) };
  }
  const { value, problem } = useLoaded(load, matchId);
  if (view.fixedSeed)
    return <p class="quiet">An app fixed this deal, and only it has the record.</p>;
  if (!value) return <p class="quiet">{problem ?? "Checking the deal…"}</p>;

  const download = () => {
    const file = new Blob([toJsonString(RecordSchema, value.record)], { type: "application/json" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: `${matchId}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10_000);
  };
  return (
    <section aria-label="Checked in this browser">
      <h3>Checked in this browser</h3>
      <ul class="checks">
        {value.found.map(({ claim, holds }) => (
          <li key={claim} class={holds ? "holds" : "fails"}>
            {holds ? claim : `Not true: ${claim.toLowerCase()}`}
          </li>
        ))}
      </ul>
      <button type="button" onClick={download}>
        Download the record
      </button>
    </section>
  );
}
