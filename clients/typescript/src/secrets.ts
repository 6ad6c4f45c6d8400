/** Keeps secrets out of errors, which end up in logs. */

// Hiding every occurrence of a shorter text would garble ordinary words.
const SHORTEST_SECRET = 6;

/**
 * Hides `secrets` in the texts of an error and of its causes. The client's own words hold none, but a proxy may
 * quote a request in its answer, and Node's `fetch` attaches whatever it could not parse, an echo included.
 */
export function hideSecrets(error: unknown, secrets: string[]): void {
  const hidden = secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
  const seen = new Set<Error>();
  for (let link = error; link instanceof Error && !seen.has(link); link = link.cause) {
    seen.add(link);
    for (const name of Object.getOwnPropertyNames(link)) {
      const text: unknown = Reflect.get(link, name);
      if (typeof text !== "string") continue;
      const discreet = hidden.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
      Reflect.set(link, name, discreet);
    }
  }
}
