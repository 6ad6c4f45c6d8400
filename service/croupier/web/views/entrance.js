/** The card that stands in for the table when it cannot open. */

import { UnreadableGame } from "../game/errors.js";
import { byId, offerDownload, onPress } from "./dom.js";

export class Entrance {
  constructor({ onRetry, onDiscard }) {
    onPress(byId("reopen"), () => {
      byId("closed").hidden = true;
      onRetry();
    });
    onPress(byId("discard"), () => {
      onDiscard();
      location.reload();
    });
  }

  admit() {
    byId("closed").hidden = true;
    byId("game").hidden = false;
  }

  refuse(error) {
    const isUnreadable = error instanceof UnreadableGame;
    byId("game").hidden = true;
    byId("closed").hidden = false;
    byId("closed-reason").textContent = isUnreadable
      ? `The saved game cannot be opened. ${error.message} It is kept until you discard it.`
      : `The table could not open. ${error.message}`;
    byId("reopen").hidden = isUnreadable;
    byId("unreadable").hidden = !isUnreadable;
    if (isUnreadable) offerDownload(byId("download"), error.text);
  }
}
