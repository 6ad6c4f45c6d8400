/** The wheel. It only shows a result that has already been drawn. */

import { NO_SPIN } from "../game/game.js";
import { byId, svg } from "./dom.js";

const RADII = { cone: 126, numbers: 178, rim: 196 };
const SPIN_MS = 4200;
const ROTOR_TURNS = 3;
const BALL_TURNS = 6;
// The ball keeps to the outer track, then drops and bounces into its pocket.
const BALL_PATH = {
  translate: ["0 0", "0 -68px", "0 -68px", "0 -2px", "0 -22px", "0 0", "0 -7px", "0 0", "0 0"],
  offset: [0, 0.04, 0.55, 0.68, 0.73, 0.79, 0.83, 0.87, 1],
};

const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Wheel {
  #table;
  #angle = 0;

  render(table) {
    if (table === this.#table) return;
    this.#table = table;
    byId("pockets").replaceChildren(...table.wheel.map((pocket, index) => this.#drawPocket(pocket, index)));
    this.#turnTo(0);
    this.#showInHub(null);
  }

  /** Resolves when the pointer rests on `spin`, or for a no-spin on the line between two pockets. */
  async spinTo(spin) {
    const { wheel } = this.#table;
    const index =
      spin === NO_SPIN
        ? Math.floor(Math.random() * wheel.length) + 0.5
        : wheel.findIndex(({ pocket }) => pocket === spin);
    const from = this.#angle;
    this.#showInHub(null);
    this.#turnTo(-index * this.#pocketAngle);
    byId("wheel").scrollIntoView({ block: "nearest", behavior: reducedMotion.matches ? "auto" : "smooth" });
    if (!reducedMotion.matches) await this.#animate(from);
    this.#showInHub(wheel[index]);
  }

  get #pocketAngle() {
    return 360 / this.#table.wheel.length;
  }

  #animate(from) {
    const slowing = { duration: SPIN_MS, easing: "cubic-bezier(0.15, 0.45, 0.25, 1)" };
    const animations = [
      byId("rotor").animate({ rotate: [`${from + 360 * ROTOR_TURNS}deg`, `${this.#angle}deg`] }, slowing),
      byId("orbit").animate({ rotate: ["0turn", `${BALL_TURNS}turn`] }, slowing),
      byId("ball").animate(BALL_PATH, SPIN_MS),
    ];
    return Promise.allSettled(animations.map((animation) => animation.finished));
  }

  #turnTo(angle) {
    this.#angle = angle;
    byId("rotor").style.rotate = `${angle}deg`;
  }

  #showInHub(result) {
    byId("hub").setAttribute("class", result ? `hub shown ${result.color}` : "hub");
    byId("hub-text").textContent = result?.pocket ?? "";
  }

  #drawPocket({ pocket, color }, index) {
    const half = Math.PI / this.#table.wheel.length;
    const corner = (radius, side) => `${side * radius * Math.sin(half)} ${-radius * Math.cos(half)}`;
    const { cone, numbers, rim } = RADII;
    const wedge = `M${corner(cone, -1)} ${corner(rim, -1)} ${corner(rim, 1)} ${corner(cone, 1)}Z`;
    return svg(
      "g",
      { class: color, transform: `rotate(${index * this.#pocketAngle})` },
      svg("path", { d: wedge }),
      svg("text", { y: -numbers, "font-size": Math.min(19, 44 / pocket.length) }, pocket),
    );
  }
}
