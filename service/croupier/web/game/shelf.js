/** Several servers may stand behind one origin, each under its own path. */
export function storageKey(name) {
  return `croupier-${name}:${new URL(".", document.baseURI).pathname}`;
}

/** The game's place in the browser's storage, which every tab of this table shares. */
export class Shelf {
  /** Set while the browser refuses to store the game: its storage is blocked, or full. */
  isRefusing = false;
  #key = storageKey("game");

  read() {
    try {
      return localStorage.getItem(this.#key);
    } catch {
      return null;
    }
  }

  /** The whole game is one item, so no tab ever sees half of a move. */
  write(text) {
    try {
      localStorage.setItem(this.#key, text);
      this.isRefusing = false;
    } catch {
      this.isRefusing = true;
    }
  }

  clear() {
    localStorage.removeItem(this.#key);
  }

  /** Calls `listener` whenever another tab may have moved. */
  watch(listener) {
    addEventListener("storage", ({ key }) => key === this.#key && listener());
    // A page that comes back from the browser's history has missed those events.
    addEventListener("pageshow", ({ persisted }) => persisted && listener());
  }
}
