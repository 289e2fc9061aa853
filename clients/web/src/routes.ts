export const links = {
  home: "#/",
  join: (code: string) => `#/join/${encodeURIComponent(code)}`,
  match: (matchId: string) => `#/match/${matchId}`,
  replay: (matchId: string) => `#/replay/${matchId}`,
};

export function go(link: string): void {
  location.hash = link;
}

export function currentRoute(): { page: string; subject: string } {
  const [, page = "", subject = ""] = location.hash.split("/");
  try {
    return { page, subject: decodeURIComponent(subject) };
  } catch {
    return { page, subject };
  }
}
