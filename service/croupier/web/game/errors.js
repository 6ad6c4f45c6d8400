/** A move that the table does not allow. The message says why, in a player's words. */
export class IllegalMove extends Error {}

/** Another tab moved first. */
export class Overtaken extends IllegalMove {
  message = "Another tab moved at the same moment, so your last move here was not played.";
}

/** The bank would be `shortfall` short if the worst pocket came up. */
export class BankTooSmall extends IllegalMove {
  constructor(message, shortfall) {
    super(message);
    this.shortfall = shortfall;
  }
}

/** A saved game that this page cannot open. `text` is what is stored. */
export class UnreadableGame extends Error {
  constructor(message, text) {
    super(message);
    this.text = text;
  }
}
