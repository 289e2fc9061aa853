/** What this browser remembers. Tokens live here and in request headers, and never in a URL. */

export interface Saved {
  seatToken?: string;
  hostToken?: string;
  joinCode?: string;
  /** As hex: the commitment that we saw before the deal, and the entropy that we then added. */
  commitment?: string;
  entropy?: string;
}

const MOST_MATCHES = 50;
const ifStorageIsBlocked = new Map<string, string>();

// A tab keeps its own copy, so that two tabs can hold different seats at one table.
function read(key: string): string | undefined {
  try {
    return sessionStorage.getItem(key) ?? localStorage.getItem(key) ?? undefined;
  } catch {
    return ifStorageIsBlocked.get(key);
  }
}

function write(key: string, value: string): void {
  ifStorageIsBlocked.set(key, value);
  try {
    sessionStorage.setItem(key, value);
    localStorage.setItem(key, value);
  } catch {
    // The seat then lasts until the page is closed.
  }
}

function entries(text: string | null | undefined): [string, Saved][] {
  try {
    return Object.entries(JSON.parse(text ?? "{}"));
  } catch {
    return [];
  }
}

function everyTabsMatches(): [string, Saved][] {
  try {
    return entries(localStorage.getItem("facedown.matches"));
  } catch {
    return [];
  }
}

function matches(): Map<string, Saved> {
  return new Map([...everyTabsMatches(), ...entries(read("facedown.matches"))]);
}

export function saved(matchId: string): Saved {
  return matches().get(matchId) ?? {};
}

export function save(matchId: string, more: Saved): void {
  const all = matches().set(matchId, { ...saved(matchId), ...more });
  write("facedown.matches", JSON.stringify(Object.fromEntries([...all].slice(-MOST_MATCHES))));
}

export function tokenFor(matchId: string): string | undefined {
  const { seatToken, hostToken } = saved(matchId);
  return seatToken || hostToken;
}

export function recentMatches(count: number): string[] {
  return [...matches().keys()].slice(-count).reverse();
}

export const savedName = (): string => read("facedown.name") ?? "";
export const saveName = (name: string): void => write("facedown.name", name);
