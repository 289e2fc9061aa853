import { useEffect, useRef, useState } from "preact/hooks";
import { sentenceFor } from "./api/client";

/** Runs one request at a time, and keeps the sentence of its refusal to show. */
export function useAction() {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  async function act(work: () => Promise<unknown>): Promise<void> {
    if (busy) return;
    setBusy(true);
    setProblem("");
    try {
      await work();
    } catch (error) {
      setProblem(sentenceFor(error));
    } finally {
      setBusy(false);
    }
  }
  return { act, busy, problem };
}

/** The result of `load`, which is run again whenever `key` changes. The last one stays meanwhile. */
export function useLoaded<T>(load: () => Promise<T>, key: unknown) {
  const [state, setState] = useState<{ value?: T; problem?: string }>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setState({ value }),
      (error) => wanted && setState(({ value }) => ({ value, problem: sentenceFor(error) })),
    );
    return () => {
      wanted = false;
    };
  }, [key]);
  return state;
}

/** A number that goes up at that interval. */
export function useTicks(milliseconds: number): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((count) => count + 1), milliseconds);
    return () => clearInterval(timer);
  }, [milliseconds]);
  return ticks;
}

/** Shortcuts, by `KeyboardEvent.key` in lower case. They never take a key from a form field. */
export function useKeys(actions: Record<string, (() => void) | false | undefined>): void {
  const latest = useRef(actions);
  latest.current = actions;
  useEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const action = latest.current[event.key.toLowerCase()];
      const typing = event.target instanceof Element && event.target.matches("input, select");
      if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      // Holding a key must not answer the next turn as well.
      if (!event.repeat || event.key.startsWith("Arrow")) action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}
